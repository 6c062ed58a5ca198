//! The report, read back as a browser would read it.

mod contents;
mod extremes;
mod log_scales;
mod page;

use elm_host_trainer::data::Source;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, Training, train};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Trains on `count` rows, each made by `row` from a source of numbers in [0, 1).
fn trained(
    spec: &str,
    count: usize,
    mut row: impl FnMut(&mut dyn FnMut() -> f64) -> Vec<f64>,
) -> Training {
    let spec = Spec::parse(spec, ".").unwrap();
    let headers = [spec.inputs.clone(), spec.outputs.clone()].concat();
    let mut random = ChaCha8Rng::seed_from_u64(6);
    let rows: Vec<_> = (0..count).map(|_| row(&mut || random.random())).collect();
    let mut options = TrainOptions::default();
    options.data = Some(Source::rows(&headers, rows));
    train(&spec, &options).unwrap()
}

/// A valve whose flow rises with its duty, but for a dip.
fn valve(constraints: &str) -> Training {
    let spec = format!(
        "inputs = ['duty']\noutputs = ['flow']\nconstraints = [{constraints}]\n\
         units = {{ duty = '%', flow = 'L' }}\ndomain.duty = [0, 100]\n\
         model = {{ neurons = 30, keep = 6 }}"
    );
    trained(&spec, 150, |random| {
        let duty = 80.0 * random();
        vec![
            duty,
            0.1 * duty + 2.0 * (duty / 12.0).sin() + 0.05 * random(),
        ]
    })
}
