//! The same function, in the form that each baseline takes.

use super::measure::domain;
use anyhow::Result;
use celm_harness::{install_wheel, root, to_bytes};
use elm_host_trainer::Model;
use elm_host_trainer::predict::Predictor;
use std::path::PathBuf;

pub const EMLEARN_VERSION: &str = "0.23.2";

/// The folder of emlearn's C headers, from its PyPI package.
pub fn emlearn_headers() -> Result<PathBuf> {
    let package = root().join(format!("target/emlearn-{EMLEARN_VERSION}"));
    let headers = package.join("emlearn");
    if !headers.join("eml_net.h").exists() {
        install_wheel(&format!("emlearn=={EMLEARN_VERSION}"), &package)?;
    }
    Ok(headers)
}

/// A network with no linear term, as the usual two layers. It reads the JSON of `celm import`.
#[derive(serde::Deserialize)]
pub struct Layers {
    /// By neuron.
    hidden_weights: Vec<Vec<f32>>,
    hidden_bias: Vec<f32>,
    /// By output.
    output_weights: Vec<Vec<f32>>,
    output_bias: Vec<f32>,
}

impl Layers {
    /// The `network.h` of `boards/testing/c/bench.c`. emlearn stores a layer's weights by input.
    pub fn for_emlearn(&self) -> String {
        let transposed = |rows: &[Vec<f32>]| -> Vec<f32> {
            let columns = (0..rows[0].len()).map(|k| rows.iter().map(move |row| row[k]));
            columns.flatten().collect()
        };
        let arrays = [
            ("hidden_weights", &transposed(&self.hidden_weights)),
            ("hidden_bias", &self.hidden_bias),
            ("output_weights", &transposed(&self.output_weights)),
            ("output_bias", &self.output_bias),
        ];
        let arrays = arrays.map(|(name, numbers)| {
            let numbers: Vec<String> = numbers.iter().map(|n| format!("{n:e}f")).collect();
            format!(
                "static const float {name}[] = {{{}}};\n",
                numbers.join(", ")
            )
        });
        format!(
            "#define NEURONS {}\n{}",
            self.hidden_bias.len(),
            arrays.concat()
        )
    }

    /// The flash image of `plain_libm`.
    pub fn for_plain_rust(&self) -> Vec<u8> {
        let mut numbers = self.output_bias.clone();
        for (j, weights) in self.hidden_weights.iter().enumerate() {
            numbers.push(self.hidden_bias[j]);
            numbers.extend(weights);
            numbers.extend(self.output_weights.iter().map(|row| row[j]));
        }
        to_bytes(&numbers)
    }
}

/// The flash image of `lookup`: the values of `model` at `side` points along each input.
pub fn lookup_table(model: &Model, side: usize) -> Result<Vec<u8>> {
    let (domain, predictor) = (domain(model)?, Predictor::new(model)?);
    let low = domain.map(|[low, _]| low);
    let scale = domain.map(|[low, high]| (side - 1) as f32 / (high - low));
    let mut numbers = [[side as f32; 3], low, scale].concat();
    for index in 0..side.pow(3) {
        let place = [index / side / side, index / side % side, index % side];
        numbers.extend(
            predictor
                .values(&[0, 1, 2].map(|k| low[k] + place[k] as f32 / scale[k]))?
                .values,
        );
    }
    Ok(to_bytes(&numbers))
}
