//! What the firmware makes of its flash sector.

use super::*;
use celm_harness::TIME_LIMIT;
use elm_embedded::LoadError;
use elm_embedded::control::{Refusal, State};
use elm_embedded::link::{Info, Reply};
use elm_embedded::rig::{ModelError, RigError};
use elm_host_trainer::Model;

/// Boots, is asked to track, and checks the log. Returns its info, its answer and its trace.
fn boot(image: &[u8], logged: &str) -> (Info, Option<Refusal>, Vec<TraceRow>) {
    let mut script = Script::default();
    script
        .send(Command::Info, 0)
        .pass(5)
        .send(Command::MoveTo([0.24; 3]), 0)
        .pass(150);
    let board = Board::scripted(image, &script, None).unwrap();
    let log = board.qemu("file:replies").unwrap().run(TIME_LIMIT).unwrap();
    assert!(has_logged(&board, &log, logged), "{logged}");
    assert_eq!(
        has_logged(&board, &log, "model loaded"),
        logged == "model loaded"
    );
    let (replies, trace) = (board.replies().unwrap(), board.trace().unwrap());
    assert!(
        trace[..6]
            .iter()
            .all(|row| is_safe(row) && row.state == State::Disabled)
    );
    match replies[..3] {
        [Reply::Info(_, info, _), _, Reply::Refused(_, refusal)] => (info, Some(refusal), trace),
        [Reply::Info(_, info, _), ..] => (info, None, trace),
        _ => panic!("{replies:?}"),
    }
}

#[test]
fn a_good_model_is_loaded_reported_by_its_hash_and_drives_the_valves() {
    let (info, refusal, trace) = boot(&image(), "model loaded");
    let hash = info
        .model
        .unwrap()
        .sha256
        .map(|byte| format!("{byte:02x}"))
        .concat();
    assert_eq!((hash, refusal), (models::example().unwrap().hash(), None));
    assert!(is_driven(&trace[150]));
}

#[test]
fn a_bad_model_is_refused_with_the_reason_and_the_valves_stay_off() {
    let example = models::example().unwrap();
    let bytes = example.to_bytes();
    let changed = |at: usize| {
        let mut bytes = bytes.clone();
        bytes[at] ^= 2;
        bytes
    };
    let unproved = Model::import_json(&example.to_json())
        .unwrap()
        .model
        .to_bytes();
    let lenient = RIG_TEMPLATE.replace("    \"d(p", "#");
    let cases: [(&str, &[u8], ModelError); 8] = [
        (
            &lenient,
            &changed(bytes.len() / 2),
            LoadError::Damaged.into(),
        ),
        (
            &lenient,
            &bytes[..bytes.len() - 9],
            LoadError::Damaged.into(),
        ),
        (&lenient, &changed(0), LoadError::NotAModel.into()),
        (&lenient, &changed(4), LoadError::UnknownVersion(3).into()),
        (&lenient, &unproved, LoadError::Unproved.into()),
        (
            &lenient.replace("\"p3\"", "\"q3\""),
            &bytes,
            ModelError::WrongName(2),
        ),
        (
            &lenient.replace("\"m\"", "\"mm\""),
            &bytes,
            ModelError::WrongUnit(0),
        ),
        (RIG_TEMPLATE, &bytes, ModelError::MissingConstraint(0)),
    ];
    for (rig, model, cause) in cases {
        let image = unchecked_image(&RigFile::parse(rig).unwrap(), model);
        let (info, refusal, trace) = boot(&image, "model refused");
        assert_eq!((info.model, refusal), (Err(cause), Some(Refusal::NoModel)));
        assert!(trace.iter().all(is_safe));
    }
}

#[test]
fn with_no_rig_or_a_damaged_one_nothing_is_driven() {
    let mut damaged = image();
    damaged[40] ^= 1;
    for (image, cause) in [
        (vec![0xFF; 64], RigError::Missing),
        (damaged, RigError::Damaged),
    ] {
        let (info, refusal, trace) = boot(&image, "rig refused");
        assert_eq!((info.rig, refusal), (Err(cause), Some(Refusal::NoRig)));
        assert!(trace.iter().all(is_safe));
    }
}

#[test]
fn with_no_model_the_same_firmware_offers_manual_pressure_to_any_rig() {
    let one_channel = RIG_TEMPLATE
        .split_inclusive("\n\n")
        .filter(|part| !part.contains("length = \"l2\"") && !part.contains("length = \"l3\""));
    let one_channel = one_channel
        .collect::<String>()
        .replace("    \"d(p", "#")
        .replace("4000", "250");
    for (rig, duties) in [
        (RIG_TEMPLATE, [0.2, 0.8, 0.5]),
        (&one_channel, [0.2, 0.0, 0.0]),
    ] {
        let image = RigFile::parse(rig).unwrap().image(None).unwrap();
        let mut script = Script::default();
        script
            .send(Command::SetPressures([200.0, 800.0, 500.0]), 20)
            .send(Command::Stop, 1);
        let trace = Board::scripted(&image, &script, None)
            .unwrap()
            .run()
            .unwrap();
        assert_eq!(
            (trace[20].state, trace[20].enable, trace[20].duties),
            (State::Manual, true, duties)
        );
        assert!(is_safe(&trace[21]));
        assert_eq!(boot(&image, "no model").1, Some(Refusal::NoModel));
    }
}
