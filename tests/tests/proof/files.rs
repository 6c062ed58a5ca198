//! The model file's pinned bytes, and the JSON of `export` and `import`.

use crate::EXAMPLE;
use celm_tests::reference::Reference;
use elm_embedded::format::{HEADER_LENGTH, TRAILER_LENGTH, checksum};
use elm_host_trainer::{Model, Verdict, VerifyOptions, verify};
use serde_json::{Value, json};

const WEIGHTS: &str = include_str!("../../golden/two_neurons.json");
/// Never rewrite this file: every later release must open it.
const GOLDEN: &[u8] = include_bytes!("../../golden/two_neurons.v1.celm");
const CONSTRAINTS: [&str; 3] = [
    "0 <= pressure <= 900",
    "d(pressure, length) >= abs(d(pressure, load)) + 100 where load >= 1 and 10*length + load <= 6",
    "d(pressure, length, length) <= 1e5",
];

fn edited(key: &str, value: Value) -> String {
    let mut document: Value = serde_json::from_str(WEIGHTS).unwrap();
    document[key] = value;
    document.to_string()
}

#[test]
fn the_golden_file_opens_whole_and_is_still_proved() {
    let model = Model::from_bytes(GOLDEN).unwrap();
    assert_eq!(
        model
            .constraints()
            .iter()
            .map(|c| c.text())
            .collect::<Vec<_>>(),
        CONSTRAINTS
    );
    assert_eq!(
        [&model.inputs()[0].header, &model.outputs()[0].unit],
        ["Length [m]", "mbar"]
    );
    assert_eq!(model.provenance().unwrap().tool_version, "0.1.0");
    assert_eq!(
        verify(&model, &VerifyOptions::default())
            .unwrap()
            .proof
            .verdict,
        Verdict::Proved
    );

    let device = elm_embedded::Model::<2, 1, 2>::load(GOLDEN).unwrap();
    let point = device.evaluate(&[0.25, 2.0]).unwrap();
    let expected = Reference::from_json(WEIGHTS).derivative(0, &[], &[0.25, 2.0]);
    assert!((f64::from(point.values[0]) - expected).abs() < 1e-3 && device.check(&point).is_ok());
}

#[test]
fn the_same_model_is_written_as_the_same_bytes() {
    let mut options = VerifyOptions::default();
    (options.constraints, options.renew) = (CONSTRAINTS.map(String::from).to_vec(), true);
    let written = verify(&Model::import_json(WEIGHTS).unwrap().model, &options)
        .unwrap()
        .model
        .unwrap()
        .to_bytes();
    // The tool's version ends the last section.
    let end = GOLDEN.len() - TRAILER_LENGTH - "0.1.0".len() - 1;
    assert_eq!(written[HEADER_LENGTH..end], GOLDEN[HEADER_LENGTH..end]);
    assert_eq!(written[..8], *b"CELM\x01\0\0\0");
}

/// The golden file with other sections, in a sound envelope.
fn resealed(edit: impl Fn(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = GOLDEN[..GOLDEN.len() - TRAILER_LENGTH].to_vec();
    edit(&mut bytes);
    let length = (bytes.len() + TRAILER_LENGTH) as u32;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    bytes.extend(checksum(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_later_section_is_skipped_unless_it_is_required() {
    let with_section = |required| {
        Model::from_bytes(&resealed(|bytes| {
            bytes.extend([99, required, 2, 0xab, 0xcd])
        }))
    };
    assert!(with_section(0).unwrap().is_proved());
    assert!(
        with_section(1)
            .unwrap_err()
            .to_string()
            .contains("later celm")
    );
}

#[test]
fn a_proof_for_other_arithmetic_counts_only_once_renewed() {
    let revision = GOLDEN
        .windows(6)
        .position(|bytes| bytes == [7, 1, 1, 1, 8, 1])
        .unwrap()
        + 3;
    let bytes = resealed(|bytes| bytes[revision] = 0);
    let stale = Model::from_bytes(&bytes).unwrap();
    assert!(!stale.is_proved() && stale.error_bound().is_none() && stale.constraints().len() == 3);
    assert!(elm_embedded::Model::<2, 1, 2>::load(&bytes).is_err());
    let mut options = VerifyOptions::default();
    options.renew = true;
    assert_eq!(
        verify(&stale, &options).unwrap().model.unwrap().to_bytes(),
        GOLDEN
    );
}

#[test]
fn an_export_imports_to_the_same_numbers_unless_it_is_edited() {
    for model in [&EXAMPLE.model, &Model::from_bytes(GOLDEN).unwrap()] {
        let again = Model::import_json(&model.to_json()).unwrap().model;
        assert!(!again.is_proved());
        assert_eq!(again.to_json(), model.to_json());

        let mut document: Value = serde_json::from_str(&model.to_json()).unwrap();
        document["output_bias"][0] = json!(document["output_bias"][0].as_f64().unwrap() + 5.0);
        let (raised, x) = (
            Model::import_json(&document.to_string()).unwrap().model,
            [0.2; 3],
        );
        assert!((raised.value(0, &x) - model.value(0, &x) - 5.0).abs() < 1e-3);
    }
}

#[test]
fn json_keeps_the_constraints_but_not_their_proof() {
    let log_scales = include_bytes!("../../golden/log_scales.v1.celm");
    let golden = [GOLDEN, log_scales].map(|bytes| Model::from_bytes(bytes).unwrap());
    for model in golden.iter().chain([&EXAMPLE.model]) {
        let mut document: Value = serde_json::from_str(&model.to_json()).unwrap();
        assert_eq!(document["clamp"], true);
        let verdict = |document: &Value| {
            let again = Model::import_json(&document.to_string()).unwrap().model;
            assert!(!again.is_proved() && !again.constraints().is_empty());
            assert_eq!(again.constraints(), model.constraints());
            assert_eq!(again.inputs(), model.inputs());
            assert_eq!(again.outputs(), model.outputs());
            verify(&again, &VerifyOptions::default())
                .unwrap()
                .proof
                .verdict
        };
        assert_eq!(verdict(&document), Verdict::Proved);
        for key in ["output_weights", "linear_weights"] {
            for weight in document[key][0].as_array_mut().unwrap() {
                *weight = json!(-weight.as_f64().unwrap());
            }
        }
        assert_eq!(verdict(&document), Verdict::Refuted);
    }
}

#[test]
fn an_import_says_by_how_much_it_rounds() {
    let (import, reference) = (
        Model::import_json(WEIGHTS).unwrap(),
        Reference::from_json(WEIGHTS),
    );
    let grid = (0..121).map(|place| {
        [
            0.1 + 0.02 * f64::from(place / 11),
            0.5 * f64::from(place % 11),
        ]
    });
    let gaps = grid.map(|x| (import.model.value(0, &x) - reference.derivative(0, &[], &x)).abs());
    let worst = gaps.fold(0.0, f64::max);
    assert!(
        worst <= import.rounding[0] && import.rounding[0] < 10.0 * worst,
        "{worst} {:?}",
        import.rounding
    );
    assert!(import.model.domain()[0][0] <= 0.1 && import.model.domain()[0][1] >= 0.3);
}

#[test]
fn bad_weights_are_refused_with_the_place() {
    for (text, cause) in [
        (
            edited("hidden_weights", json!([[1, 2], [3]])),
            "`hidden_weights[1]` has 1 entries, but needs 2",
        ),
        (edited("output_bias", json!([])), "`output_bias`"),
        (edited("domain", json!([[0, 1], [5, 5]])), "`load`"),
        (edited("outputs", json!(["load"])), "two columns"),
        (edited("hidden_bias", json!([1e300, 0])), "f32"),
        (edited("clamp", json!(false)), "always clamps"),
        (edited("constraints", json!(["z >= 0"])), "`constraints[0]`"),
        (
            edited("constraints", json!(vec![""; 257])),
            "256 constraints",
        ),
        (edited("constraint", json!([])), "`constraints`?"),
        (edited("activation", json!("tanh")), "tanh"),
        (
            edited("hidden_weights", json!(vec![[0, 0]; 4097])),
            "4096 neurons",
        ),
        (
            WEIGHTS.replace("linear_weights", "linear_weight"),
            "`linear_weights`",
        ),
        (WEIGHTS.replace("400.0", "NaN"), "line 7"),
    ] {
        let message = Model::import_json(&text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    for key in ["comment", "constants", "class"] {
        let import = Model::import_json(&edited(key, json!("x"))).unwrap();
        assert_eq!(import.ignored_keys, [key]);
    }
}

#[test]
fn the_golden_file_with_log_scales_is_still_proved_and_gives_the_same_bits() {
    // Never rewrite this file either.
    let bytes = include_bytes!("../../golden/log_scales.v1.celm");
    let model = Model::from_bytes(bytes).unwrap();
    let verdict = verify(&model, &VerifyOptions::default())
        .unwrap()
        .proof
        .verdict;
    assert_eq!((verdict, model.constraints().len()), (Verdict::Proved, 4));

    let device = elm_embedded::Model::<2, 2, 2>::load(bytes).unwrap();
    let point = device.evaluate(&[4700.0, 0.5]).unwrap();
    assert_eq!(device.check(&point), Ok(()));
    assert_eq!(
        (point.values, point.jacobian),
        (
            [41.306587, 6.5956054],
            [[-0.004929609, -0.21818185], [0.0008520654, 6.385793]]
        )
    );
}
