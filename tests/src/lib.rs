//! Helpers that the tests share.

pub mod reference;

/// The folder of third-party tasks, or a note that the test is skipped.
pub fn tasks() -> Option<std::path::PathBuf> {
    let folder = std::env::var_os("CELM_DATA").map(Into::into);
    if folder.is_none() {
        // The test harness would swallow `eprintln!`.
        use std::io::Write;
        let test = std::thread::current();
        let _ = writeln!(
            std::io::stderr(),
            "skipped {}: CELM_DATA is not set",
            test.name().unwrap_or("a test")
        );
    }
    folder
}
