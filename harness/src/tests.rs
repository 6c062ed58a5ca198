//! Firmware that misbehaves must never pass.

use super::{Qemu, c, run};
use std::time::Duration;

/// Runs a C firmware with this body of `main`, with and without a trace.
fn outcomes(body: &str, time_limit: Duration) -> [anyhow::Result<()>; 2] {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("main.c");
    let program = format!("void host_write(const void *, unsigned);\nint main(void) {{ {body} }}");
    std::fs::write(&source, program).unwrap();
    run(&mut c::for_stm32(source.to_str().unwrap(), folder.path()).unwrap()).unwrap();
    let qemu = || Qemu::new(&folder.path().join("program")).unwrap();
    [
        qemu().run(time_limit).map(drop),
        qemu().trace(time_limit).map(drop),
    ]
}

#[test]
fn firmware_that_fails_faults_hangs_or_prints_nothing_is_red() {
    let (ample, short) = (Duration::from_secs(60), Duration::from_millis(500));
    for outcome in outcomes(r#"host_write("ok", 2); return 0;"#, ample) {
        outcome.unwrap();
    }
    let cases = [
        (r#"host_write("ok", 2); return 1;"#, ample, "failed"),
        (r#"host_write("ok", 2); __builtin_trap();"#, ample, "failed"),
        (r#"host_write("ok", 2); for (;;) {}"#, short, "hangs"),
        ("return 0;", ample, "printed nothing"),
    ];
    for (body, time_limit, cause) in cases {
        for outcome in outcomes(body, time_limit) {
            let complaint = outcome.unwrap_err().to_string();
            assert!(complaint.contains(cause), "{body}: {complaint}");
        }
    }
}
