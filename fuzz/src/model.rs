//! Model files, on the host and on the device, and imported weights.

use elm_embedded::ModelFile;
use elm_embedded::format::{HEADER_LENGTH, TRAILER_LENGTH, checksum};
use elm_host_trainer::predict::Predictor;
use elm_host_trainer::{Model, VerifyOptions, c_export, verify};

const WEIGHTS: &str = r#"{"inputs": ["a", "b"], "outputs": ["y"], "domain": [[0, 1], [0, 5]],
"hidden_weights": [[1.5, -2.0], [0.5, 0.25]], "hidden_bias": [0.3, -1],
"output_weights": [[4.0, 1e-2]], "linear_weights": [[1.0, 0.1]], "output_bias": [1.0]}"#;

/// Whatever opens can be evaluated and exported, and the host opens nothing that the device's
/// reader refuses.
pub fn check(bytes: &[u8]) -> bool {
    if bytes.starts_with(b"{") {
        let import = Model::import_json(&String::from_utf8_lossy(bytes));
        return import.is_ok_and(|import| {
            assert!(
                check_file(&import.model.to_bytes()),
                "an import is a valid file"
            );
            let exported =
                Model::import_json(&import.model.to_json()).expect("an export can be imported");
            let weights = |model: &Model| {
                ModelFile::parse(&model.to_bytes()).map(|file| file.weights().collect::<Vec<_>>())
            };
            assert_eq!(weights(&exported.model), weights(&import.model));
            true
        });
    }
    let sealed = sealed(bytes);
    assert!(
        sealed == bytes || !check_file(bytes),
        "a wrong length or CRC is refused"
    );
    check_file(&sealed)
}

/// With its length and CRC put right, as no mutation would get past those.
fn sealed(bytes: &[u8]) -> Vec<u8> {
    let mut file = bytes.to_vec();
    if file.len() >= HEADER_LENGTH + TRAILER_LENGTH {
        file[HEADER_LENGTH - 4..HEADER_LENGTH].copy_from_slice(&(bytes.len() as u32).to_le_bytes());
        let (covered, crc) = file.split_at_mut(bytes.len() - TRAILER_LENGTH);
        crc.copy_from_slice(&checksum(covered).to_le_bytes());
    }
    file
}

fn check_file(bytes: &[u8]) -> bool {
    let file = ModelFile::parse(bytes);
    let on_device = file.and_then(|file| elm_embedded::Model::<3, 3, 8>::from_unproved_file(&file));
    if let Ok(model) = on_device {
        for x in [0.5, -1e30] {
            let _ = model
                .evaluate(&vec![x; model.inputs()])
                .map(|point| model.check(&point));
        }
    }
    let Ok(model) = Model::from_bytes(bytes) else {
        return false;
    };
    assert!(file.is_ok());
    assert_eq!(model.to_bytes(), bytes);
    let corner: Vec<f32> = model.domain().iter().map(|[low, _]| *low as f32).collect();
    if let Ok(point) = Predictor::new(&model)
        .expect("a model that opens loads")
        .evaluate(&corner)
    {
        assert!(!point.clamped && point.values.len() == model.outputs().len());
    }
    assert!(!model.to_json().is_empty());
    let _ = c_export::header(&model);
    true
}

/// Weights, their unproved file, and a proved one.
pub fn seeds() -> Vec<Vec<u8>> {
    let model = Model::import_json(WEIGHTS)
        .expect("the weights are valid")
        .model;
    let mut options = VerifyOptions::default();
    options.constraints = vec![
        "d(y, a) >= 0.1*abs(d(y, b))".into(),
        "0 <= y <= 9 + a where b <= 2".into(),
    ];
    options.renew = true;
    let proved = verify(&model, &options)
        .ok()
        .and_then(|done| done.model)
        .expect("the constraints hold");
    vec![WEIGHTS.into(), model.to_bytes(), proved.to_bytes()]
}
