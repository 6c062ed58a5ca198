//! Seeded problems whose truth is a known law that obeys its constraints.

use elm_host_trainer::data::Source;
use elm_host_trainer::predict::Predictor;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, Training, WarningKind, train};
use elm_host_trainer::{Result, Verdict};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const FRESH_POINTS: usize = 400;
const INPUTS: [&str; 3] = ["x", "v", "w"];

/// Each input runs over `range`. The constraints are separated by semicolons, and some touch.
struct Law {
    name: &'static str,
    inputs: usize,
    range: [f64; 2],
    truth: fn(&[f64]) -> f64,
    constraints: &'static str,
}

const fn law(
    name: &'static str,
    inputs: usize,
    range: [f64; 2],
    truth: fn(&[f64]) -> f64,
    constraints: &'static str,
) -> Law {
    Law {
        name,
        inputs,
        range,
        truth,
        constraints,
    }
}

#[rustfmt::skip]
const LAWS: [Law; 19] = [
    law("spring", 1, [0.0, 0.2], |x| 450.0 * x[0], "increasing(y, x); d(y, x, x) = 0; y = 0 where x = 0"),
    law("orifice", 1, [0.0, 6.0], |x| 12.0 * x[0].sqrt(), "increasing(y, x); concave(y, x); y >= 0; y = 0 where x = 0"),
    law("diode", 1, [1e-3, 1.0], |x| 0.8 + 0.05 * x[0].ln(), "increasing(y, x); concave(y, x)"),
    law("Boyle", 1, [0.2, 5.0], |x| 100.0 / x[0], "decreasing(y, x); convex(y, x); y >= 0"),
    law("drag", 1, [0.0, 40.0], |x| 0.4 * x[0] * x[0], "increasing(y, x); convex(y, x); y >= 0; y = 0 where x = 0"),
    law("radiation", 1, [300.0, 1200.0], |x| 5.67e-8 * x[0].powi(4), "increasing(y, x); convex(y, x)"),
    law("charging", 1, [0.0, 6.0], |x| 5.0 - 5.0 * (-x[0]).exp(), "increasing(y, x); concave(y, x); 0 <= y <= 5; y = 0 where x = 0"),
    law("decay", 1, [0.0, 30.0], |x| 80.0 * (-0.2 * x[0]).exp(), "decreasing(y, x); convex(y, x); y >= 0"),
    law("saturation", 1, [0.0, 8.0], |x| (x[0] - 3.0).tanh(), "increasing(y, x); -1 <= y <= 1; convex(y, x) where x <= 3; concave(y, x) where x >= 3"),
    law("dead band", 1, [0.0, 1.0], |x| 60.0 * (x[0] - 0.37).max(0.0), "increasing(y, x); y >= 0; y = 0 where x <= 0.3"),
    law("limiter", 1, [0.0, 10.0], |x| (2.0 * x[0] - 3.1).clamp(0.0, 12.0), "increasing(y, x); 0 <= y <= 12"),
    law("matched load", 1, [0.0, 6.0], |x| x[0] / (1.0 + x[0]).powi(2), "increasing(y, x) where x <= 1; decreasing(y, x) where x >= 1; y >= 0"),
    law("enzyme", 1, [0.0, 40.0], |x| 7.0 * x[0] / (3.0 + x[0]), "increasing(y, x); concave(y, x); y <= 7"),
    law("thermistor", 1, [200.0, 1e5], |x| 1.0 / (1.0 / 298.15 + (x[0] / 1e4).ln() / 3435.0), "decreasing(y, x); convex(y, x)"),
    law("pendulum", 1, [0.0, 3.0], |x| x[0].sin(), "concave(y, x); 0 <= y <= 1"),
    law("valve", 2, [0.0, 1.0], |x| x[0] * (0.2 + x[1]).sqrt(), "increasing(y, x); increasing(y, v); concave(y, v); y = 0 where x = 0"),
    law("heating", 2, [1.0, 5.0], |x| x[0] * x[0] * x[1], "increasing(y, x); increasing(y, v); convex(y, x); y >= 0"),
    law("gas", 3, [1.0, 3.0], |x| x[0] * x[1] / x[2], "increasing(y, x); increasing(y, v); decreasing(y, w); convex(y, w)"),
    law("energy", 3, [0.0, 2.0], |x| x[0] * x[0] + x[1] * x[1] + 9.8 * x[2], "convex(y, x); increasing(y, v); d(y, w) = 9.8; y >= 0"),
];

/// What came of one problem.
pub struct Outcome {
    /// The problem, in a line.
    pub description: String,
    /// The run.
    pub training: Training,
    /// The RMS error on fresh points, as a share of the truth's range.
    pub error: f64,
    /// With one input: the same for straight lines through the rows.
    pub lines: Option<f64>,
}

impl Outcome {
    /// Whether the verdict is `proved`.
    pub fn is_proved(&self) -> bool {
        self.training.proof.verdict == Verdict::Proved
    }

    /// Whether the error is past the whole range of the truth. Any constant in that range does better.
    pub fn blew_up(&self) -> bool {
        self.error.is_nan() || self.error > 1.0
    }

    /// With one input: whether it is about as good as straight lines.
    pub fn matches_lines(&self) -> Option<bool> {
        self.lines.map(|lines| self.error <= 1.1 * lines + 1e-4)
    }

    /// Whether a warning blames the constraints, which are true.
    pub fn doubts_the_law(&self) -> bool {
        let mut kinds = self.training.warnings.iter().map(|warning| warning.kind);
        kinds.any(|kind| kind == WarningKind::ConstraintsFightData)
    }
}

/// The value at `x` of straight lines through rows of one input and one output, in rising order.
pub fn straight_lines(rows: &[Vec<f64>], x: f64) -> f64 {
    let next = rows
        .partition_point(|row| row[0] <= x)
        .clamp(1, rows.len() - 1);
    let (a, b) = (&rows[next - 1], &rows[next]);
    a[1] + (b[1] - a[1]) * (x - a[0]) / (b[0] - a[0])
}

/// Draws a problem of 2 to 300 rows, and trains on it under the automatic tolerance.
pub fn solve(seed: u64) -> Result<Outcome> {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let law = &LAWS[seed as usize % LAWS.len()];
    let count = (2.0 * 150_f64.powf(rng.random())).round() as usize;
    let (is_geometric, noise) = (
        rng.random_bool(0.4),
        *[0.0, 0.0, 0.0, 0.001, 0.01, 0.05]
            .choose(rng)
            .unwrap_or(&0.0),
    );
    let [low, high] = law.range;
    let ratio = if low > 0.0 { high / low } else { 100.0 };
    let place = |share: f64| match is_geometric {
        true => low + (high - low) * (ratio.powf(share) - 1.0) / (ratio - 1.0),
        false => low + (high - low) * share,
    };
    let mut draw = |count: usize| -> Vec<Vec<f64>> {
        let row = |row: usize| {
            let share = |_| {
                if law.inputs == 1 {
                    row as f64 / (count - 1) as f64
                } else {
                    rng.random()
                }
            };
            let x: Vec<f64> = (0..law.inputs).map(share).map(place).collect();
            [&x[..], &[(law.truth)(&x)]].concat()
        };
        (0..count).map(row).collect()
    };
    let (mut rows, fresh) = (draw(count), draw(FRESH_POINTS));
    let truths = || fresh.iter().map(|row| row[law.inputs]);
    let range = truths().fold(f64::MIN, f64::max) - truths().fold(f64::MAX, f64::min);
    for row in &mut rows {
        row[law.inputs] += noise * range * rng.sample::<f64, _>(StandardNormal);
    }
    let all = law.constraints.split("; ").enumerate();
    let constraints: Vec<_> = all
        .filter(|(place, _)| *place == 0 || rng.random_bool(0.7))
        .map(|(_, text)| text)
        .collect();

    let inputs = &INPUTS[..law.inputs];
    let domain: String = inputs
        .iter()
        .map(|name| format!("domain.{name} = [{low:e}, {high:e}]\n"))
        .collect();
    let spec = format!(
        "inputs = {inputs:?}\noutputs = ['y']\nconstraints = {constraints:?}\nproof.tolerance = 'auto'\n{domain}"
    );
    let mut options = TrainOptions::default();
    options.data = Some(Source::rows(&[inputs, &["y"]].concat(), &rows));
    let training = train(&Spec::parse(&spec, ".")?, &options)?;

    let device = Predictor::new(&training.model)?;
    let error = |model: &dyn Fn(&[f64]) -> f64| {
        let squares = fresh
            .iter()
            .map(|row| (model(&row[..law.inputs]) - row[law.inputs]).powi(2));
        (squares.sum::<f64>() / FRESH_POINTS as f64).sqrt() / range
    };
    let on_device = |x: &[f64]| {
        let x: Vec<f32> = x.iter().map(|&x| x as f32).collect();
        device
            .values(&x)
            .map_or(f64::NAN, |point| point.values[0].into())
    };
    let spacing = if is_geometric { "geometric" } else { "even" };
    Ok(Outcome {
        description: format!(
            "{seed}: {}, {count} rows, {spacing}, noise {noise}, {}",
            law.name,
            constraints.join("; ")
        ),
        error: error(&on_device),
        lines: (law.inputs == 1).then(|| error(&|x| straight_lines(&rows, x[0]))),
        training,
    })
}
