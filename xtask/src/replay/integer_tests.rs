//! The headers of the integer formats against the host, on the emulated Cortex-M0 and Cortex-M4.

use super::c_export_tests::{network, strict};
use celm_harness::{Core, Qemu, c, counts, networks, run};
use celm_integer::fixed::Fixed;
use celm_integer::table::{MaxError, Table};
use celm_integer::{Input, Kernel};
use elm_host_trainer::{Model, ProvedModel};
use std::process::Command;
use std::time::Duration;

const POINTS: usize = 400;
/// `None` is the host's own compiler and processor.
const EVERYWHERE: [Option<Core>; 3] = [None, Some(Core::M0Plus), Some(Core::M4F)];

/// With `narrow`, the last input has only 1,001 counts, so the header clamps and shifts it.
fn inputs(model: &Model, narrow: bool) -> Vec<Input> {
    let mut inputs = celm_integer::counts::inputs(model, &[]).unwrap();
    if let Some(last) = inputs.last_mut().filter(|_| narrow) {
        (last.scale, last.max_count) = (64.0 * last.scale, 1000);
    }
    inputs
}

/// `record` is what `replay_counts.c` should print for a row.
fn assert_same_bits(
    (model, kernel): (&Model, &dyn Kernel),
    (core, flags): (Option<Core>, &str),
    record: impl Fn(&[u16]) -> Vec<i32>,
) {
    let (folder, inputs) = (tempfile::tempdir().unwrap(), model.inputs().len());
    let points = counts::points(inputs, POINTS);
    let header = celm_integer::header(model, kernel, "celm").unwrap();
    std::fs::write(folder.path().join("model.h"), header).unwrap();
    std::fs::write(folder.path().join("rows"), counts::to_bytes(&points)).unwrap();
    let gcc = match core {
        Some(core) => c::for_core(core, "replay_counts.c", folder.path()),
        None => c::for_host("replay_counts.c", folder.path()),
    };
    run(strict(&mut gcc.unwrap(), flags).arg("-std=c99")).unwrap();
    let program = folder.path().join("program");
    let printed = if let Some(core) = core {
        let qemu = Qemu::with_core(core, &program).unwrap();
        let qemu = qemu.in_folder(folder.path());
        qemu.run(Duration::from_secs(60)).unwrap()
    } else {
        let finished = Command::new(program).current_dir(&folder).output().unwrap();
        assert!(finished.status.success(), "{finished:?}");
        finished.stdout
    };
    let expected = points.chunks(inputs).flat_map(record);
    assert!(
        expected.flat_map(i32::to_le_bytes).eq(printed),
        "{inputs} inputs and {} neurons, {core:?}, {flags}",
        model.neurons()
    );
}

fn assert_fixed_agrees(model: &Model, narrow: bool, builds: &[(Option<Core>, &str)]) {
    let fixed = Fixed::new(model, &inputs(model, narrow)).unwrap();
    let record = |x: &[u16]| {
        let mut y = vec![0; model.outputs().len()];
        let mut jacobian = vec![0; fixed.jacobian().len()];
        fixed.counts_and_jacobian(x, &mut y, &mut jacobian);
        [&y[..], &y, &jacobian].concat()
    };
    for &build in builds {
        assert_same_bits((model, &fixed), build, record);
    }
}

/// The assembly is written for each shape. These have no loop, whole turns and a short first turn,
/// neurons that saturate, and too many inputs or outputs for one tuned path or another.
#[test]
fn fixed_has_the_same_bits_on_every_core() {
    let shapes = [
        (1, 0, 1, 1.0),
        (1, 16, 2, 300.0),
        (2, 9, 1, 30.0),
        (2, 3, 3, 0.01),
        (3, 22, 3, 8.0),
        (5, 2, 2, 8.0),
        (7, 2, 1, 1.0),
        (4, 2, 5, 1.0),
    ];
    for (place, (inputs, neurons, outputs, steepness)) in shapes.into_iter().enumerate() {
        let model = network(inputs, neurons, outputs, steepness);
        assert_fixed_agrees(
            &model,
            place % 3 == 2,
            &EVERYWHERE.map(|core| (core, "-O2")),
        );
    }
}

#[test]
fn no_flag_changes_the_bits_of_fixed() {
    let (m0, m4) = (Some(Core::M0Plus), Some(Core::M4F));
    let builds = [
        (None, "-O1 -fsanitize=undefined -fno-sanitize-recover=all"),
        (m0, "-O0"),
        (m4, "-O0"),
        (m4, "-Os -flto"),
        (m0, "-O2 -DCELM_PORTABLE"),
        (m4, "-O3 -DCELM_PORTABLE"),
    ];
    assert_fixed_agrees(&network(3, 10, 2, 12.0), true, &builds);
}

#[test]
fn tables_have_the_same_bits_on_every_core() {
    let shapes = [(1, 1, 40.0), (2, 2, 6.0), (3, 3, 1.0), (4, 1, 0.5)];
    for (width, outputs, steepness) in shapes {
        let model = networks::proved(&network(width, 3, outputs, steepness), &[]).unwrap();
        let model = ProvedModel::check(&model).unwrap();
        let max_error = (width > 1).then_some(MaxError::Share(0.01));
        let table = Table::new(&model, &inputs(&model, width == 2), max_error, None).unwrap();
        let record = |x: &[u16]| {
            let mut y = vec![0; outputs];
            table.counts(x, &mut y);
            y
        };
        for core in EVERYWHERE {
            assert_same_bits((&model, &table), (core, "-O2"), record);
        }
    }
}
