//! `method = "paper"` and the second paper's solvers, through the library's public calls.

mod comparison;
mod failures;
mod forms;
mod solvers;

use elm_host_trainer::data::Source;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, Training, train};

/// Waves in `y` and `z` on a grid of `a` and `b` from 0 to 1, both lifted by `offset`.
fn waves(offset: f64) -> Source {
    let row = |place: u32| {
        let (a, b) = (f64::from(place / 12) / 11.0, f64::from(place % 12) / 11.0);
        [
            a,
            b,
            offset + (5.0 * a).sin() + 0.5 * b,
            offset + (3.0 * (a + b)).cos(),
        ]
    };
    Source::rows(&["a", "b", "y", "z"], (0..144).map(row))
}

fn train_on(data: Source, settings: &str, threads: usize) -> Training {
    let text = format!("inputs = [\"a\", \"b\"]\noutputs = [\"y\", \"z\"]\n{settings}");
    let mut options = TrainOptions::default();
    (options.data, options.threads) = (Some(data), Some(threads));
    train(&Spec::parse(&text, "").unwrap(), &options).unwrap()
}

/// The settings of a small fit by the paper's method.
fn by_paper(constraints: &[&str], tolerance: f64) -> String {
    format!(
        "constraints = {constraints:?}\nmodel = {{ method = \"paper\", neurons = 30, ridge = 1e-3 }}\nproof.tolerance = {tolerance:e}\n"
    )
}
