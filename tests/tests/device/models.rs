//! Models of the simulated segment: true, forged and damaged.

use elm_embedded::format::checksum;
use elm_host_trainer::train::{TrainOptions, train};
use elm_host_trainer::{Model, VerifyOptions, example, verify};
use serde_json::{Value, json};
use std::sync::LazyLock;

/// In mbar per metre. No other number of a plane has these bits.
const SLOPE: f32 = 4567.0;

pub static EXAMPLE: LazyLock<Model> = LazyLock::new(|| {
    train(&example::spec(), &TrainOptions::default())
        .unwrap()
        .model
});

/// A rough linear model of the first `channels` channels, in the form of `celm import`.
pub fn plane(channels: usize) -> Value {
    let names = |letter| (1..=channels).map(move |n| format!("{letter}{n}"));
    let units = names('l').map(|name| (name, json!("m")));
    let units: serde_json::Map<_, _> = units
        .chain(names('p').map(|name| (name, json!("mbar"))))
        .collect();
    let row = |output| {
        (0..channels)
            .map(|input| if input == output { SLOPE } else { 0.0 })
            .collect::<Vec<_>>()
    };
    json!({
        "inputs": names('l').collect::<Vec<_>>(),
        "outputs": names('p').collect::<Vec<_>>(),
        "units": units,
        "domain": vec![[0.16, 0.32]; channels],
        "hidden_weights": [],
        "hidden_bias": [],
        "output_weights": vec![[0; 0]; channels],
        "linear_weights": (0..channels).map(row).collect::<Vec<_>>(),
        "output_bias": vec![-700; channels],
    })
}

pub fn import(weights: &Value) -> Model {
    Model::import_json(&weights.to_string()).unwrap().model
}

/// With `d(pN, lN) >= floor` proved for each channel.
pub fn proved(weights: &Value, floor: u32) -> Model {
    let model = import(weights);
    let pairs = model.outputs().iter().zip(model.inputs());
    let mut options = VerifyOptions::default();
    options.constraints = pairs
        .map(|(p, l)| format!("d({}, {}) >= {floor}", p.name, l.name))
        .collect();
    options.renew = true;
    verify(&model, &options).unwrap().model.unwrap()
}

/// An intact file that claims a proof, although its last output slopes the wrong way.
pub fn wrong_slope() -> Vec<u8> {
    let mut bytes = proved(&plane(3), 2000).to_bytes();
    let at = bytes
        .windows(4)
        .rposition(|word| word == SLOPE.to_le_bytes())
        .unwrap();
    bytes[at..at + 4].copy_from_slice(&(-SLOPE).to_le_bytes());
    let (covered, crc) = bytes.split_last_chunk_mut().unwrap();
    *crc = checksum(covered).to_le_bytes();
    bytes
}
