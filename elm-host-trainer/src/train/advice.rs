//! Warnings that come from the fit itself.

use super::scaling::short;
use super::{OutputErrors, Warning, WarningKind};
use crate::basis::Basis;
use crate::fit::{Rows, features};
use crate::outcome::Proof;
use nalgebra::DMatrix;

/// Fewer successive rows than this show no order.
const FEWEST_ORDERED: usize = 30;
/// A series whose successive values correlate more than this moves smoothly.
const SMOOTH_INPUT: f64 = 0.8;
const SMOOTH_ERROR: f64 = 0.5;
/// Constraints fight the data when they raise the error by this factor, held out and in training.
const FIGHT: f64 = 1.1;
/// A proof's cost in error is worth a word from this factor on.
const PAID: f64 = 1.005;
/// A difference in error below this share of an output's spread is no reason to worry.
const NEGLIGIBLE: f64 = 0.005;
/// The share of an output's range that its rounding bound should stay under.
const ROUNDING_SHARE: f64 = 1e-3;

/// The correlation of each value with the next, from the size of the steps between them.
fn smoothness(values: &[f64]) -> Option<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let steps: f64 = values
        .windows(2)
        .map(|pair| (pair[1] - pair[0]).powi(2))
        .sum();
    (squares > 1e-12).then(|| 1.0 - 0.5 * steps / squares)
}

/// Whether the inputs step through a table: never repeated, with one sorted and the rest sorted within it.
fn is_table(inputs: &DMatrix<f64>) -> bool {
    let mut runs = vec![true; inputs.nrows() - 1];
    let mut left: Vec<usize> = (0..inputs.ncols()).collect();
    while runs.contains(&true) {
        let steps = |input: usize| {
            (0..runs.len())
                .filter(|&row| runs[row])
                .map(move |row| inputs[(row + 1, input)] - inputs[(row, input)])
        };
        let is_sorted = |&input: &usize| {
            steps(input).all(|step| step >= 0.0) || steps(input).all(|step| step <= 0.0)
        };
        let Some(place) = left.iter().position(is_sorted) else {
            return false;
        };
        let input = left.remove(place);
        runs.iter_mut()
            .enumerate()
            .for_each(|(row, run)| *run &= inputs[(row + 1, input)] == inputs[(row, input)]);
    }
    true
}

/// `head` holds successive rows. A log's inputs all move smoothly; so may a table's, but its errors do not.
pub(super) fn time_order(head: &Rows, basis: &Basis, read_out: &DMatrix<f64>) -> Option<Warning> {
    let of_columns = |matrix: &DMatrix<f64>| -> Vec<f64> {
        matrix
            .as_slice()
            .chunks_exact(head.len())
            .filter_map(smoothness)
            .collect()
    };
    if head.len() < FEWEST_ORDERED {
        return None;
    }
    let inputs = of_columns(&head.inputs);
    let smooth = inputs.iter().filter(|&&input| input > SMOOTH_INPUT).count();
    if smooth == 0 && !inputs.is_empty() {
        return None;
    }
    let errors = &head.outputs - features(basis, &head.inputs) * read_out;
    let drifts = errors.norm() > NEGLIGIBLE * (errors.len() as f64).sqrt()
        && of_columns(&errors)
            .iter()
            .any(|&error| error > SMOOTH_ERROR);
    (drifts || (smooth == inputs.len() && !is_table(&head.inputs))).then(|| Warning {
        kind: WarningKind::TimeOrdered,
        message: "the rows look ordered in time, and the spec has no `group`. Each held-out row then has near copies among the fitted ones, so the reported error may be too low and the model may follow drift. Set `group` to a column that numbers the trials, or stretches of time".to_owned(),
    })
}

/// What is known of one output's fit, in its own units.
pub(super) struct Account<'a> {
    pub errors: &'a OutputErrors,
    pub unit: &'a str,
    pub spread: f64,
    pub range: f64,
    /// Training errors: without the constraints, and before anything was spent on the proof.
    pub free: f64,
    pub before_purchase: Option<f64>,
}

impl Account<'_> {
    fn rise(&self, from: f64, to: f64) -> String {
        let unit = if self.unit.is_empty() {
            String::new()
        } else {
            format!(" {}", self.unit)
        };
        format!(
            "of `{}` from {} to {}{unit}",
            self.errors.output,
            short(from),
            short(to)
        )
    }

    fn is_marked(&self, from: f64, to: f64, factor: f64) -> bool {
        to > factor * from && to - from > (factor - 1.0) / (FIGHT - 1.0) * NEGLIGIBLE * self.spread
    }

    /// `binding` has the texts of the binding constraints that name this output.
    pub fn fight(&self, binding: &[&str]) -> Option<Warning> {
        let &OutputErrors {
            held_out,
            unconstrained,
            training,
            ..
        } = self.errors;
        let fights = self.is_marked(unconstrained, held_out, FIGHT)
            && self.is_marked(self.free, self.before_purchase.unwrap_or(training), FIGHT);
        (fights && !binding.is_empty()).then(|| Warning {
            kind: WarningKind::ConstraintsFightData,
            message: format!(
                "the constraints fight the data: they raise the held-out error {}. Check that the plant really obeys `{}`",
                self.rise(unconstrained, held_out),
                binding.join("` and `")
            ),
        })
    }

    pub fn purchase(&self) -> Option<Warning> {
        let before = self
            .before_purchase
            .filter(|&before| self.is_marked(before, self.errors.training, PAID))?;
        Some(Warning {
            kind: WarningKind::ProofCost,
            message: format!(
                "to finish in time, the proof needed a wider margin or weights of fixed sign, which raised the training error {}. A larger `time_limit_s` may win that back",
                self.rise(before, self.errors.training)
            ),
        })
    }

    pub fn rounding(&self, proof: &Proof, output: usize) -> Option<Warning> {
        let share = proof.error_bound.as_ref()?.values[output] / self.range;
        (share > ROUNDING_SHARE && self.range > 0.0).then(|| Warning {
            kind: WarningKind::Rounding,
            message: format!(
                "the device's rounding of `{}` may reach {}% of its range in the data. A larger `ridge`, fewer neurons or a smaller offset would lower that",
                self.errors.output,
                short(100.0 * share)
            ),
        })
    }
}
