//! The rig file, its record, and the models that a rig refuses.

use crate::bench::{Controller, rig_file, rig_text};
use crate::models::{self, import, plane, proved};
use elm_embedded::rig::{ModelError, Rig, RigError};
use elm_embedded::{LoadError, ModelFile};
use elm_host_trainer::Model;
use elm_host_trainer::device::{RIG_TEMPLATE, RigFile, SECTOR_BYTES};
use serde_json::json;

#[test]
fn a_bad_rig_file_gets_an_error_with_the_cause() {
    let fourth = rig_text(
        3,
        &[(
            "# `celm device tune`",
            "[[channel]]\nlength = \"l4\"\npressure = \"p4\"\nsensor = [[0, 0], [1, 1]]\nvalid_lengths = [0, 1]\npressures = [0, 1]\nduty = [[0, 0], [1, 1]]\n#",
        )],
    );
    assert!(
        RigFile::parse(&fourth)
            .unwrap_err()
            .to_string()
            .contains("at most 3 channels")
    );
    for (from, to, expected) in [
        ("kp = 2 ", "kq = 2 ", "did you mean `kp`?"),
        ("kp = 2 ", "# ", "the key `kp` is missing"),
        (
            "kp = 2 ",
            "kp = -2 ",
            "`gains.kp` must be finite and not negative",
        ),
        ("ki = 1 ", "ki = nan ", "`ki` must be a finite number"),
        ("ki = 1 ", "ki = 1e39 ", "`ki` must be a finite number"),
        ("pwm_hz = 4000", "pwm_hz = 0", "from 250 to 40000"),
        (
            "host_timeout = 1",
            "host_timeout = 0",
            "\"off\", or at least 0.5 s",
        ),
        (
            "host_timeout = 1",
            "host_timeout = false",
            "seconds, or \"off\"",
        ),
        ("[4095, 0.40]", "[0, 0.40]", "channel 1: `sensor`"),
        ("[0.14, 0.35]", "[0.35, 0.14]", "channel 1: `valid_lengths`"),
        ("[1000, 1]]", "[700, 1]]", "channel 1: `duty`"),
        ("[[0, 0], [1000, 1]]", "[[0, 1], [1000, 0]]", "must rise"),
        ("[0, 800]", "[800]", "[low, high]"),
        ("\"l2\"", "\"L1\"", "`L1` is taken"),
        ("\"l2\"", "\"=1+1\"", "a letter and then"),
        ("d(p2, l2)", "d(p2, l9)", "l9"),
    ] {
        let error = RigFile::parse(&rig_text(3, &[(from, to)]))
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("rig:") && error.contains(expected),
            "{to}: {error}"
        );
    }
}

#[test]
fn a_duty_line_that_just_spans_the_pressures_survives_its_rounding() {
    for (low, high) in
        (-9..40).flat_map(|low| (5..60).map(move |span| (7 * low, 7 * low + 37 * span)))
    {
        let (range, points) = (
            format!("[{low}, {high}]"),
            format!("[[{low}, 0], [{high}, 1]]"),
        );
        let file = rig_file(1, &[("[0, 800]", &range), ("[[0, 0], [1000, 1]]", &points)]);
        let duty = file.rig().channels[0].duty;
        assert!(duty.at(low as f32) < 1e-6 && duty.at(high as f32) > 1.0 - 1e-5);
    }
}

#[test]
fn saving_gains_changes_nothing_else() {
    let (folder, file) = (tempfile::tempdir().unwrap(), rig_file(3, &[]));
    let (path, mut gains) = (folder.path().join("rig.toml"), file.rig().gains);
    gains.lead = 0.55;
    file.save_with_gains(&gains, &path).unwrap();
    gains.kp = f32::NAN;
    assert!(file.save_with_gains(&gains, &path).is_err());
    assert_eq!(
        std::fs::read_to_string(path).unwrap(),
        RIG_TEMPLATE.replace("lead = 0.7", "lead = 0.55")
    );
}

#[test]
fn any_cut_or_flipped_bit_of_the_record_is_refused() {
    let file = rig_file(3, &[]);
    let mut image = file.image(None).unwrap();
    let (rig, rest) = Rig::<3>::decode(&image).unwrap();
    assert_eq!(rig, file.rig());
    drop(rig);
    assert_eq!(ModelFile::parse_prefix(rest).err(), Some(LoadError::Erased));
    let length = SECTOR_BYTES - rest.len();
    assert_eq!(Rig::<2>::decode(&image).err(), Some(RigError::TooLarge));
    assert_eq!(Rig::<3>::decode(&[0xFF; 64]).err(), Some(RigError::Missing));
    for cut in 0..length {
        assert!(Rig::<3>::decode(&image[..cut]).is_err(), "cut at {cut}");
    }
    for bit in 0..8 * length {
        image[bit / 8] ^= 1 << (bit % 8);
        assert!(Rig::<3>::decode(&image).is_err(), "bit {bit}");
        image[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn the_bytes_of_the_record_are_pinned() {
    let text = rig_text(1, &[]);
    let image = RigFile::parse(&text).unwrap().image(None).unwrap();
    let length = SECTOR_BYTES - Rig::<3>::decode(&image).unwrap().1.len();
    let hex: String = image[..length]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    assert_eq!(
        hex,
        concat!(
            "4352494701007800016d046d62617201026c3102703134a39938cdcccc3d295c0f3e3333b33e00000000",
            "000048446f12833a00000000a01f000000400000803f3333333fcdcc4c3ecdcccc3d00000c420000f041",
            "0000fa45cdcc4c3dcdcc4c3d0ad7a33c00004040010000803f0111642870312c206c3129203e3d203230",
            "303013c66150"
        )
    );
}

#[test]
fn host_and_firmware_refuse_a_model_that_does_not_match_the_rig() {
    let edited = |key: &str, value| {
        let mut weights = plane(3);
        weights[key] = value;
        weights
    };
    let mut wide = edited("hidden_weights", json!(vec![[1, 1, 1]; 33]));
    (wide["hidden_bias"], wide["output_weights"]) =
        (json!(vec![0; 33]), json!(vec![vec![0; 33]; 3]));
    let mut in_bar = plane(3);
    in_bar["units"]["p2"] = json!("bar");

    let file = rig_file(3, &[]);
    let swapped = edited("inputs", json!(["l1", "l3", "l2"]));
    for (model, on_host, on_device) in [
        (
            proved(&plane(2), 2000),
            "the rig needs l1, l2, l3",
            ModelError::WrongShape,
        ),
        (
            proved(&swapped, 2000),
            "in that order",
            ModelError::WrongName(1),
        ),
        (
            proved(&in_bar, 2000),
            "unit of `p2` is \"bar\"",
            ModelError::WrongUnit(1),
        ),
        (
            proved(&plane(3), 1999),
            "requires `d(p1, l1) >= 2000`",
            ModelError::MissingConstraint(0),
        ),
        (
            proved(&wide, 2000),
            "33 neurons",
            LoadError::TooManyNeurons.into(),
        ),
    ] {
        let error = file.image(Some(&model)).unwrap_err().to_string();
        assert!(error.contains(on_host), "{error}");
        assert_eq!(load(&file, &model), Err(on_device));
    }

    let lenient = rig_text(3, &[("    \"d(p", "#")]);
    let (lenient, unproved) = (RigFile::parse(&lenient).unwrap(), import(&plane(3)));
    assert!(
        lenient
            .image(Some(&unproved))
            .unwrap_err()
            .to_string()
            .contains("not proved")
    );
    assert_eq!(load(&lenient, &unproved), Err(LoadError::Unproved.into()));

    let forged = Model::from_bytes(&models::wrong_slope()).unwrap();
    assert!(
        file.image(Some(&forged))
            .unwrap_err()
            .to_string()
            .contains("refuted")
    );
}

fn load(file: &RigFile, model: &Model) -> Result<(), ModelError> {
    let (rig, _) = Rig::decode(file.image(None).unwrap().leak()).unwrap();
    let mut controller = Controller::new(rig).unwrap();
    let loaded = controller.load(&ModelFile::parse(&model.to_bytes()).unwrap());
    assert_eq!(controller.model().is_some(), loaded.is_ok());
    loaded
}

#[test]
fn stronger_constraints_satisfy_a_rig_and_its_record_names_them() {
    let image = rig_file(3, &[]).image(Some(&models::EXAMPLE)).unwrap();
    let (rig, rest) = Rig::<3>::decode(&image).unwrap();
    assert!(
        rig.constraints
            .iter()
            .copied()
            .eq(models::EXAMPLE.constraints().iter().map(|each| each.text()))
    );
    assert_eq!(
        ModelFile::parse_prefix(rest).unwrap().bytes(),
        models::EXAMPLE.to_bytes()
    );
}
