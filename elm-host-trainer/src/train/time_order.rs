//! Tells a log in time from a table or a shuffled file.

use super::{Warning, WarningKind};
use celm_fit::tune::Rows;
use nalgebra::DMatrix;

/// Fewer successive rows than this show no order.
pub(super) const FEWEST_ORDERED: usize = 30;
/// A series whose successive values correlate more than this moves smoothly.
const SMOOTH_INPUT: f64 = 0.8;
const SMOOTH_ERROR: f64 = 0.5;
/// Errors below this share of an output's spread drift harmlessly.
pub(super) const NEGLIGIBLE: f64 = 0.005;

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

pub(super) fn moves_smoothly(input: &[f64]) -> bool {
    smoothness(input).is_some_and(|smoothness| smoothness > SMOOTH_INPUT)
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

/// `head` holds successive rows, and `errors` a fit's residuals there.
/// A log's inputs all move smoothly; so may a table's, but its errors do not.
pub(super) fn time_order(head: &Rows, errors: &DMatrix<f64>) -> Option<Warning> {
    let of_columns = |matrix: &DMatrix<f64>| -> Vec<f64> {
        matrix
            .as_slice()
            .chunks_exact(head.inputs.nrows())
            .filter_map(smoothness)
            .collect()
    };
    if head.inputs.nrows() < FEWEST_ORDERED {
        return None;
    }
    let inputs = of_columns(&head.inputs);
    let smooth = inputs.iter().filter(|&&input| input > SMOOTH_INPUT).count();
    if smooth == 0 && !inputs.is_empty() {
        return None;
    }
    let drifts = errors.norm() > NEGLIGIBLE * (errors.len() as f64).sqrt()
        && of_columns(errors).iter().any(|&error| error > SMOOTH_ERROR);
    (drifts || (smooth == inputs.len() && !is_table(&head.inputs))).then(|| Warning::new(
        WarningKind::TimeOrdered,
        "the rows look ordered in time, and the spec has no `group`. Each held-out row then has near copies among the fitted ones, so the reported error may be too low and the model may follow drift. Set `group` to a column that numbers the trials, or stretches of time",
    ))
}
