//! Suggests `[memory]` where a fit's errors follow the direction of travel.

use super::time_order::{FEWEST_ORDERED, NEGLIGIBLE, moves_smoothly};
use super::{Warning, WarningKind};
use crate::spec::Spec;
use celm_base::number::percent;
use celm_fit::plays::follow;
use celm_fit::tune::Rows;
use celm_proof::constraint::quote_name;
use nalgebra::{DMatrix, DVector};

/// The plays that stand for the direction, over inputs that span ±1. The smallest ignores noise.
const RADII: [f64; 3] = [1.0 / 64.0, 1.0 / 16.0, 1.0 / 4.0];
/// The share of an error's variance that the direction must explain.
const TELLING: f64 = 0.25;

/// The share of the variance of `errors` that the gap of a play on `x` explains.
fn explained(x: &[f64], radius: f64, errors: &[f64]) -> f64 {
    let gaps = x.iter().scan(f64::NAN, |play, &x| {
        *play = follow(*play, radius, x);
        Some(x - *play)
    });
    let gaps = DVector::from_iterator(x.len(), gaps);
    if gaps.min() > -0.5 * radius || gaps.max() < 0.5 * radius {
        return 0.0;
    }
    let [gaps, errors] =
        [gaps, DVector::from_column_slice(errors)].map(|each| each.add_scalar(-each.mean()));
    gaps.dot(&errors).powi(2) / (gaps.norm_squared() * errors.norm_squared())
}

/// `head` holds successive rows, and `errors` a fit's residuals there.
pub(super) fn memory_advice(spec: &Spec, head: &Rows, errors: &DMatrix<f64>) -> Option<Warning> {
    let rows = errors.nrows();
    if rows < FEWEST_ORDERED || !spec.memory.is_empty() {
        return None;
    }
    let mut best = None;
    for (name, x) in spec.inputs.iter().zip(head.inputs.as_slice().chunks(rows)) {
        if spec.log_scaled.contains(name) || !moves_smoothly(x) {
            continue;
        }
        for (output, errors) in spec.outputs.iter().zip(errors.column_iter()) {
            let shares = RADII.map(|radius| explained(x, radius, errors.as_slice()));
            let share = shares.into_iter().fold(0.0, f64::max);
            let is_large = errors.norm() > NEGLIGIBLE * (rows as f64).sqrt();
            if is_large && share > best.map_or(TELLING, |(share, _, _)| share) {
                best = Some((share, name, output));
            }
        }
    }
    best.map(|(share, input, output)| {
        let key = if quote_name(input) == *input { input.clone() } else { format!("{input:?}") };
        let message = format!(
            "the direction in which `{input}` last moved explains {} of the squared error of `{output}`. That is hysteresis, or a lag. Try `{key} = \"auto\"` under [memory]",
            percent(share)
        );
        Warning::new(WarningKind::Memory, message)
    })
}
