//! Inverse models of the simulated segment, from the built-in example's data.

use crate::networks;
use anyhow::Result;
use elm_host_trainer::train::{TrainOptions, train};
use elm_host_trainer::{Model, example};
use nalgebra::DMatrix;
use serde_json::json;
use std::sync::OnceLock;

/// The built-in example, trained with its defaults.
pub fn example() -> Result<Model> {
    static TRAINED: OnceLock<elm_host_trainer::Result<Model>> = OnceLock::new();
    let train = || Ok(train(&example::spec(), &TrainOptions::default())?.model);
    Ok(TRAINED.get_or_init(train).clone()?)
}

/// The least-squares plane through the same data, proved to meet the same constraints.
pub fn linear() -> Result<Model> {
    let mut rows = Vec::new();
    example::spec().open_data(None)?.read(|block| {
        rows.extend_from_slice(block.values());
        Ok(())
    })?;
    let weights = plane(&DMatrix::from_row_slice(rows.len() / 6, 6, &rows))?;
    let slopes = |output| [0, 1, 2].map(|input| weights[(input, output)]);
    let plane = json!({
        "inputs": ["l1", "l2", "l3"],
        "outputs": ["p1", "p2", "p3"],
        "units": example::spec().units,
        "domain": example::spec().domain,
        "hidden_weights": [],
        "hidden_bias": [],
        "output_weights": [[], [], []],
        "linear_weights": ([0, 1, 2].map(slopes)),
        "output_bias": ([0, 1, 2].map(|output| weights[(3, output)])),
    });
    let constraints = example::spec().constraints;
    networks::proved(&Model::import_json(&plane.to_string())?.model, &constraints)
}

/// Fits the last three columns to the first three. A column has an output's slopes, then its offset.
pub fn plane(data: &DMatrix<f64>) -> Result<DMatrix<f64>> {
    let regressors = data.columns(0, 3).insert_column(3, 1.0).svd(true, true);
    let weights = regressors.solve(&data.columns(3, 3), 0.0);
    weights.map_err(anyhow::Error::msg)
}
