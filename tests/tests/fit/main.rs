//! The automatic fit: its accuracy, its honesty, and data that is awkward to fit.

mod accuracy;
mod awkward;
mod honesty;
mod integers;
mod large;
mod losses;
mod memory;
mod scale;
mod settings;
mod tables;
mod time_limit;
mod tolerance;
mod warnings;
mod wide;

use elm_host_trainer::data::{Format, Source};
use elm_host_trainer::score::score;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, Training, WarningKind, train};
use elm_host_trainer::{Model, Result};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// Rows of inputs `x1`, `x2` and so on, and then the output `y`.
#[derive(Clone)]
struct Data(Vec<Vec<f64>>);

impl Data {
    /// Inputs uniform from 0 to 1, and Gaussian noise on the output.
    fn draw(
        rows: usize,
        inputs: usize,
        noise: f64,
        seed: u64,
        truth: impl Fn(&[f64]) -> f64,
    ) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let row = |_| {
            let mut row: Vec<f64> = (0..inputs).map(|_| rng.random()).collect();
            row.push(truth(&row) + noise * rng.sample::<f64, _>(StandardNormal));
            row
        };
        Self((0..rows).map(row).collect())
    }

    /// One input in even steps from end to end, with no noise.
    fn even(rows: usize, [low, high]: [f64; 2], truth: impl Fn(f64) -> f64) -> Self {
        let places = (0..rows).map(|row| low + (high - low) * row as f64 / (rows - 1) as f64);
        Self(places.map(|x| vec![x, truth(x)]).collect())
    }

    fn noisy(mut self, noise: f64, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        for y in self.0.iter_mut().filter_map(|row| row.last_mut()) {
            *y += noise * rng.sample::<f64, _>(StandardNormal);
        }
        self
    }

    fn with(&self, column: usize, change: impl Fn(f64) -> f64) -> Self {
        let mut changed = self.clone();
        changed
            .0
            .iter_mut()
            .for_each(|row| row[column] = change(row[column]));
        changed
    }

    fn inputs(&self) -> Vec<String> {
        (1..self.0[0].len())
            .map(|input| format!("x{input}"))
            .collect()
    }

    fn source(&self) -> Source {
        Source::rows(&[self.inputs(), vec!["y".to_owned()]].concat(), &self.0)
    }

    /// `rest` is the spec after its lists of inputs and outputs.
    fn spec(&self, rest: &str) -> Result<Spec> {
        let columns = format!("inputs = {:?}\noutputs = ['y']", self.inputs());
        Spec::parse(&format!("{columns}\n{rest}"), ".")
    }

    /// The part of a spec that gives each input the domain from 0 to 1.
    fn unit_domain(&self) -> String {
        let line = |name| format!("domain.{name} = [0, 1]\n");
        self.inputs().into_iter().map(line).collect()
    }

    /// The same, with `y` rising along every input.
    fn all_rising(&self) -> String {
        let rising = |name| format!("increasing(y, {name})");
        let constraints: Vec<_> = self.inputs().into_iter().map(rising).collect();
        format!("constraints = {constraints:?}\n{}", self.unit_domain())
    }

    fn try_train(&self, rest: &str, threads: Option<usize>) -> Result<Training> {
        let mut options = TrainOptions::default();
        (options.data, options.threads) = (Some(self.source()), threads);
        train(&self.spec(rest)?, &options)
    }

    #[track_caller]
    fn train(&self, rest: &str) -> Training {
        let training = self.try_train(rest, None).unwrap();
        assert!(training.succeeded(), "{:?}", training.proof.reason);
        training
    }

    #[track_caller]
    fn refusal(&self, rest: &str) -> String {
        self.try_train(rest, None)
            .map(drop)
            .unwrap_err()
            .to_string()
    }

    fn error_of(&self, model: &Model) -> f64 {
        score(model, &self.source(), &Format::default())
            .unwrap()
            .rmse
    }
}

/// Rises along both inputs, with a bend and an interaction.
fn hill(x: &[f64]) -> f64 {
    (4.0 * x[0] - 2.0).tanh() + x[0] * x[1] + 0.5 * x[1] * x[1]
}

const RISING: &str = "constraints = ['increasing(y, x1)', 'increasing(y, x2)']\n";

fn warning(training: &Training, kind: WarningKind) -> Option<&str> {
    let found = training
        .warnings
        .iter()
        .find(|warning| warning.kind == kind);
    found.map(|warning| warning.message.as_str())
}

#[track_caller]
fn assert_confirmed(model: &Model) {
    let end = std::time::Instant::now() + std::time::Duration::from_secs(300);
    let verdict = celm_check::check(&model.to_bytes(), &[], end, drop).unwrap();
    assert_eq!(verdict, celm_check::Verdict::Confirmed);
}
