//! Rigs of other kinds: with measured inputs, log scales, and keys named by their role.
//!
//! `--nocapture` shows the tracking errors.

use crate::bench::{Bench, Inputs, MIDDLE, rig_file, rig_text};
use crate::models::{import, plane, proved};
use celm_plant::{ChangingLoad, settled_lengths};
use elm_embedded::ModelFile;
use elm_embedded::control::{Quantity, SetPoint, State, TICK_HZ, TICK_SECONDS, Trip};
use elm_embedded::rig::{ModelError, Record, Rig, RigError};
use elm_host_trainer::device::{
    CollectOptions, Device, EmulateOptions, Emulator, HoldOptions, RigFile,
};
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, train};
use elm_host_trainer::{Model, VerifyOptions, verify};
use serde_json::json;
use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The default rig, with its example of a measured input in force.
fn loaded_rig() -> RigFile {
    let keys = ["[[measured]]", "name =", "unit =", "sensor =", "valid ="];
    let commented = keys.map(|key| format!("# {key}"));
    let edits: Vec<_> = commented.iter().map(String::as_str).zip(keys).collect();
    rig_file(3, &edits)
}

fn emulated(rig: &RigFile, model: Option<&Model>, load: bool) -> Device {
    let mut options = EmulateOptions::default();
    options.load = load;
    let board = Emulator::new(&rig.image(model).unwrap(), &options);
    Device::over(board, "emulator", Duration::from_secs(60)).unwrap()
}

/// Collects the default grid into `folder`, and returns the spec.
fn collected(rig: &RigFile, load: bool, folder: &Path) -> PathBuf {
    let mut device = emulated(rig, None, load);
    let collected = device.collect(folder.join("data.csv"), &CollectOptions::default());
    collected.unwrap().spec
}

/// Trains the spec that `collect` wrote, after `edit`.
fn trained(spec: &Path, edit: impl FnOnce(String) -> String) -> Model {
    let edited = spec.with_file_name("edited.toml");
    std::fs::write(&edited, edit(std::fs::read_to_string(spec).unwrap())).unwrap();
    train(&Spec::load(edited).unwrap(), &TrainOptions::default())
        .unwrap()
        .model
}

/// The RMS error of the true lengths in mm, along the sines of `docs/control.md` about `centre`.
fn tracking_error(mut bench: Bench, centre: f32) -> f32 {
    const WAYPOINT_TICKS: u32 = 20;
    const SPREAD: f32 = 0.05;
    let wanted = |t: f32| {
        let load = |i: f32| {
            centre
                + 0.2 * (TAU * (0.1 * t + i / 3.0)).sin()
                + 0.1 * (TAU * (0.23 * t + i / 7.0)).sin()
        };
        settled_lengths([0.0, 1.0, 2.0].map(load))
    };
    let waypoint = |t: f32| {
        let [before, now, after] = [t - SPREAD, t, t + SPREAD].map(wanted);
        [0, 1, 2].map(|i| SetPoint {
            length: now[i],
            rate: (after[i] - before[i]) / (2.0 * SPREAD),
            acceleration: ((after[i] - now[i]) - (now[i] - before[i])) / (SPREAD * SPREAD),
        })
    };
    bench.controller.hold().unwrap();
    let (leg, mut sent, mut squares) = (WAYPOINT_TICKS as f32 * TICK_SECONDS, 0.0, Vec::new());
    for tick in 1..=70 * TICK_HZ {
        while bench.controller.queued() < 3 {
            sent += 1.0;
            bench
                .controller
                .push_waypoint(waypoint(sent * leg), leg)
                .unwrap();
        }
        bench.run(1);
        let pairs = bench
            .segment
            .lengths()
            .into_iter()
            .zip(bench.controller.snapshot().set_points);
        squares.extend(
            pairs
                .filter(|_| tick > 10 * TICK_HZ)
                .map(|(length, wanted)| (length - wanted).powi(2)),
        );
    }
    1e3 * (squares.iter().sum::<f32>() / squares.len() as f32).sqrt()
}

/// The model is the built-in example as the release trained it, so no change of the fit counts.
#[test]
fn the_released_rig_keeps_its_tracking_error() {
    let model = Model::from_bytes(include_bytes!("../../golden/segment.v1.celm")).unwrap();
    let error = tracking_error(Bench::new(&rig_file(3, &[]), Some(&model)), 0.5);
    assert!(error < 1.0, "{error} mm");
}

#[test]
fn measuring_a_changing_load_halves_the_tracking_error() {
    // The heaviest load acts as a fifth of full pressure. Below that, no command could reach the
    // set-point, so the sines are centred on what remains.
    const CENTRE: f32 = 0.6;
    const RUNS: u32 = 6;
    let (folder, rig) = (tempfile::tempdir().unwrap(), loaded_rig());
    let spec = collected(&rig, true, folder.path());
    let aware = trained(&spec, |text| text);
    let blind = trained(&spec, |text| {
        text.replace(", \"load\"]", "]").replace("load = \"N\"", "")
    });
    let [with, without] = [(&rig, &aware), (&rig_file(3, &[]), &blind)].map(|(rig, model)| {
        // The training data had the levels of seed 0.
        let squares = (1..=RUNS).map(|seed| {
            let mut bench = Bench::new(rig, Some(model));
            bench.load = Some(ChangingLoad::new(seed));
            tracking_error(bench, CENTRE).powi(2)
        });
        (squares.sum::<f32>() / RUNS as f32).sqrt()
    });
    println!(
        "RMS error under a changing load: {with:.2} mm if it is measured, {without:.2} mm if not"
    );
    assert!(with <= without / 2.0);
}

#[test]
fn a_model_with_memory_makes_up_for_friction_though_less_well_than_the_gain() {
    let folder = tempfile::tempdir().unwrap();
    let spec = collected(&rig_file(3, &[]), false, folder.path());
    let plain = trained(&spec, |text| text);
    let with_memory = trained(&spec, |text| {
        text + "[memory]\nl1 = 'auto'\nl2 = 'auto'\nl3 = 'auto'\n"
    });
    let [[neither, gain], [memory, both]] = [plain, with_memory].map(|model| {
        ["friction = 0", "friction = 35"].map(|friction| {
            let rig = rig_file(3, &[("friction = 35", friction)]);
            tracking_error(Bench::new(&rig, Some(&model)), 0.5)
        })
    });
    println!(
        "RMS error: {gain:.2} mm with the friction gain, {memory:.2} mm with memory, \
         {neither:.2} mm with neither, {both:.2} mm with both"
    );
    assert!(memory < 0.75 * neither);
    assert!(
        gain < memory && memory < both,
        "docs/control.md ranks them otherwise"
    );
}

/// A plane with the load as a fourth input.
fn loaded_plane(unit: &str) -> Model {
    let mut weights = plane(3);
    let push = |list: &mut serde_json::Value, item| list.as_array_mut().unwrap().push(item);
    push(&mut weights["inputs"], json!("load"));
    push(&mut weights["domain"], json!([-5, 45]));
    (0..3).for_each(|output| push(&mut weights["linear_weights"][output], json!(-4)));
    weights["units"]["load"] = json!(unit);
    proved(&weights, 2000)
}

#[test]
fn a_measured_input_is_matched_logged_and_never_misread() {
    let (rig, model) = (loaded_rig(), loaded_plane("N"));
    let image = rig.image(Some(&model)).unwrap();
    assert_eq!(
        Rig::<3>::decode(&image).unwrap_err(),
        RigError::UnknownVersion(2)
    );
    let (record, _) = Record::<3>::decode(&image).unwrap();
    for (other, on_host, on_device) in [
        (
            loaded_plane("kg"),
            "unit of `load`",
            ModelError::WrongMeasured(0),
        ),
        (
            proved(&plane(3), 2000),
            "l1, l2, l3, load",
            ModelError::WrongShape,
        ),
    ] {
        let error = rig.image(Some(&other)).unwrap_err().to_string();
        assert!(error.contains(on_host), "{error}");
        assert_eq!(
            record.accepts(&ModelFile::parse(&other.to_bytes()).unwrap()),
            Err(on_device)
        );
    }

    let (mut device, log) = (
        emulated(&rig, Some(&model), true),
        tempfile::NamedTempFile::new().unwrap(),
    );
    let mut options = HoldOptions::default();
    (options.seconds, options.log) = (Some(0.5), Some(log.path().into()));
    let _ = device.move_to(&MIDDLE, &options).unwrap().ending;
    let (log, load) = (
        std::fs::read_to_string(log).unwrap(),
        device.measurements().unwrap().values[0],
    );
    let logged: f32 = log.trim_end().rsplit(',').next().unwrap().parse().unwrap();
    assert!(log.contains(",clamped,load\n") && load > 1.0 && (logged - load).abs() < 1.0);
}

#[test]
fn a_measured_input_that_is_out_of_range_or_missing_trips() {
    for (readings, cause) in [
        (Some([0.0; 2]), Trip::SensorRange(3)),
        (None, Trip::NotFinite(Quantity::Reading)),
    ] {
        let mut bench = Bench::new(&loaded_rig(), Some(&loaded_plane("N")));
        bench.load = Some(ChangingLoad::new(0));
        bench.controller.move_to(MIDDLE).unwrap();
        bench.run(300);
        assert!(!bench.is_safe());
        bench.tick(|inputs: &mut Inputs| inputs.measured = readings);
        assert!(bench.is_safe() && bench.controller.state() == State::Tripped(cause));
    }
}

#[test]
fn a_model_on_a_log_scale_tracks_and_meets_only_constraints_on_that_scale() {
    let mut weights = plane(1);
    weights["log_inputs"] = json!(["l1"]);
    (weights["linear_weights"], weights["output_bias"]) = (json!([[1100]]), json!([1950]));
    let mut options = VerifyOptions::default();
    (options.constraints, options.renew) = (vec!["d(p1, log(l1)) >= 1000".into()], true);
    let model = verify(&import(&weights), &options).unwrap().model.unwrap();
    let requiring = |text| rig_file(1, &[("d(p1, l1) >= 2000", text)]);
    assert!(requiring("d(p1, l1) >= 1000").image(Some(&model)).is_err());
    assert!(requiring("increasing(p1, l1)").image(Some(&model)).is_ok());

    let mut bench = Bench::new(&requiring("d(p1, log(l1)) >= 900"), Some(&model));
    bench.controller.move_to([0.24; 3]).unwrap();
    bench.run(2000);
    assert!(bench.controller.state() == State::Tracking && bench.distance_to(&[0.24]) < 1e-3);
}

#[test]
fn keys_named_by_their_role_give_the_same_rig() {
    let roles = [
        ("length_unit =", "controlled_unit ="),
        ("pressure_unit =", "command_unit ="),
        ("length =", "controlled ="),
        ("pressure =", "command ="),
        ("valid_lengths =", "valid ="),
        ("pressures =", "commands ="),
        ("pressure_rate =", "command_rate ="),
    ];
    assert_eq!(rig_file(3, &roles).rig(), rig_file(3, &[]).rig());
    for (edit, cause) in [
        (("[0, 800]", "[800, 0]"), "channel 1: `commands` must"),
        (("= 8000", "= 0"), "`limits.command_rate` must"),
        (
            ("controlled =", "controled ="),
            "did you mean `controlled`?",
        ),
        (
            ("pwm_hz", "length_unit = \"m\"\npwm_hz"),
            "`length_unit` is another name for `controlled_unit`",
        ),
    ] {
        let text = rig_text(3, &[&roles[..], &[edit]].concat());
        let error = RigFile::parse(&text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
