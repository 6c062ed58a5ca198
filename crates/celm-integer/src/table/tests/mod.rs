//! The reference is `Model::value`, in f64 with libm, which shares no code with the enclosures.

mod constraints;
mod distance;
mod files;
mod sizes;

use super::{MaxError, Table};
use crate::{Kernel, counts};
use celm_base::error::Result;
use celm_proof::model::{Column, Model, Network, Neuron, Provenance, Scales};
use celm_proof::verify::{ProvedModel, VerifyOptions, verify};
use elm_embedded::Activation;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Seeded neurons on 0.5 to 40.5. With `rising`, each output rises along each input.
fn network(inputs: usize, outputs: usize, scales: Scales, rising: bool, seed: u64) -> Network {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut network = Network::zero_scaled(
        &vec![[0.5, 40.5]; inputs],
        outputs,
        Activation::Table,
        scales,
    );
    let mut number = |size: f32| size * random.random_range(if rising { 0.1 } else { -1.0 }..1.0);
    let steepness = |k| if scales.is_log_input(k) { 12.0 } else { 2.0 } / inputs as f32;
    for _ in 0..5 {
        network.neurons.push(Neuron {
            bias: number(16.0) - 4.0,
            weights: (0..inputs).map(|k| number(steepness(k))).collect(),
            read_out: (0..outputs).map(|_| number(1.0)).collect(),
        });
    }
    network
        .linear
        .iter_mut()
        .flatten()
        .for_each(|slope| *slope = number(1e-3));
    network
}

/// The inputs are x0, x1, … and the outputs y0, y1, ….
fn proved(network: &Network, constraints: &[&str]) -> ProvedModel {
    let column = |name: String, is_log| Column::new(&name, "", "").with_log(is_log);
    let scales = network.scales;
    let inputs = (0..network.inputs()).map(|k| column(format!("x{k}"), scales.is_log_input(k)));
    let outputs = (0..network.outputs()).map(|i| column(format!("y{i}"), scales.is_log_output(i)));
    let (inputs, outputs): (Vec<_>, Vec<_>) = (inputs.collect(), outputs.collect());
    let model = Model::new(&inputs, &outputs, network, &Provenance::default()).unwrap();
    let mut options = VerifyOptions::default();
    options.renew = true;
    options.constraints = constraints.iter().map(|&text| text.into()).collect();
    let verified = verify(&model, &options).unwrap();
    ProvedModel::check(
        &verified
            .model
            .unwrap_or_else(|| panic!("{:?}", verified.proof)),
    )
    .unwrap()
}

fn table(
    model: &ProvedModel,
    whole: &[&str],
    error: Option<MaxError>,
    bytes: Option<usize>,
) -> Result<Table> {
    let whole: Vec<_> = whole.iter().map(|&name| name.to_owned()).collect();
    Table::new(model, &counts::inputs(model, &whole)?, error, bytes)
}

fn within(model: &ProvedModel, share: f64) -> Table {
    table(model, &[], Some(MaxError::Share(share)), None).unwrap()
}

fn counts_at(table: &Table, x: &[u16]) -> Vec<i32> {
    let mut y = vec![0; table.interface.outputs.len()];
    table.counts(x, &mut y);
    y
}

fn value_at(table: &Table, output: usize, x: &[u16]) -> f64 {
    table.interface.outputs[output].quantity(counts_at(table, x)[output])
}

/// Every count of one input; or else seeded points, a tenth of whose counts are at an end.
fn points(table: &Table) -> Vec<Vec<u16>> {
    let inputs = &table.interface.inputs;
    if let [only] = inputs[..] {
        return (0..=only.max_count).map(|count| vec![count]).collect();
    }
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut count = |max: u16| match random.random_range(0..20) {
        0 => 0,
        1 => max,
        _ => random.random_range(0..=max),
    };
    (0..20_000)
        .map(|_| inputs.iter().map(|x| count(x.max_count)).collect())
        .collect()
}

/// The largest error that is found, as a share of its bound.
fn tightness(model: &Model, table: &Table) -> f64 {
    let mut worst = 0.0f64;
    for x in points(table) {
        let inputs = table.interface.inputs.iter().zip(&x);
        let place: Vec<_> = inputs
            .map(|(input, &count)| input.quantity(count))
            .collect();
        for (i, (output, count)) in table
            .interface
            .outputs
            .iter()
            .zip(counts_at(table, &x))
            .enumerate()
        {
            let error = (output.quantity(count) - model.value(i, &place)).abs();
            assert!(
                error <= output.error_bound,
                "{error} > {} at {x:?}",
                output.error_bound
            );
            worst = worst.max(error / output.error_bound);
        }
    }
    worst
}
