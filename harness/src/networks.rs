//! The networks that are measured and replayed.

use anyhow::{Context, Result};
use elm_embedded::Activation;
use elm_host_trainer::spec::Keep;
use elm_host_trainer::train::{TrainOptions, train};
use elm_host_trainer::{Constraint, Model, Verification, VerifyOptions, example, verify};
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

/// Seeded weights on the domain ±1, with no linear term, in the form that `celm import` reads.
pub fn random(inputs: usize, neurons: usize, outputs: usize, steepness: f64) -> Value {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(neurons as u64);
    let mut matrix = |rows: usize, columns: usize, size: f64| -> Vec<Vec<f64>> {
        let mut number = || f64::from(random.random_range(-size..size) as f32);
        (0..rows)
            .map(|_| (0..columns).map(|_| number()).collect())
            .collect()
    };
    let names = |letter, count| {
        (1..=count)
            .map(|n| format!("{letter}{n}"))
            .collect::<Vec<_>>()
    };
    json!({
        "inputs": names('x', inputs),
        "outputs": names('y', outputs),
        "domain": vec![[-1, 1]; inputs],
        "hidden_weights": matrix(neurons, inputs, steepness),
        "hidden_bias": matrix(1, neurons, steepness)[0],
        "output_weights": matrix(outputs, neurons, 1.0),
        "output_bias": matrix(1, outputs, 1.0)[0],
    })
}

/// Imports `weights`, as `celm import` does.
pub fn import(weights: &Value, activation: Activation) -> Result<Model> {
    let mut weights = weights.clone();
    weights["activation"] = json!(activation);
    let model = Model::import_json(&weights.to_string())?.model;
    anyhow::ensure!(
        model.activation() == activation,
        "the import ignored the activation"
    );
    Ok(model)
}

/// With `constraints` proved and its error bound derived, as firmware requires.
pub fn proved(model: &Model, constraints: &[Constraint]) -> Result<Model> {
    let mut options = VerifyOptions::default();
    options.renew = true;
    options.constraints = constraints.iter().map(|each| each.text().into()).collect();
    let Verification { model, proof, .. } = verify(model, &options)?;
    model.with_context(|| format!("the model is {}", proof.verdict))
}

/// The built-in example, trained with the most neurons that the default keeps.
pub fn example() -> Result<Model> {
    let mut spec = example::spec();
    spec.model.keep = Keep::Count(32);
    let training = train(&spec, &TrainOptions::default())?;
    anyhow::ensure!(training.succeeded(), "the example is not proved");
    anyhow::ensure!(
        training.model.neurons() == 32,
        "the example kept fewer than 32 neurons"
    );
    Ok(training.model)
}
