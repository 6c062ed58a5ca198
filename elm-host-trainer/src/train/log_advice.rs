//! Tries log scales on the columns that span decades, and says if they would much lower the error.

use super::coordinates::Coordinates;
use super::{Warning, WarningKind};
use crate::spec::Spec;
use celm_base::number::{digits, extent};
use celm_fit::outliers::median;
use celm_fit::pilot::Pilot;
use rand::Rng;
use std::time::Instant;

/// The least ratio of a column's ends at which a logarithm is tried.
const WIDE: f64 = 20.0;
const ROWS: std::ops::RangeInclusive<usize> = 5..=900;
/// An error below this share of the spread leaves nothing worth gaining.
const NEGLIGIBLE: f64 = 1e-4;

/// The share of a trial fit's error that a log scale must get below.
const MUCH_LOWER: f64 = 0.5;
/// The same for an output whose proof was costly. A product's logarithm is a sum, whose slopes keep
/// their signs at little cost, so the proved model gains more than the trial does.
const LOWER: f64 = 0.9;

/// Whether positive values crowd at the low end of a wide range.
fn spans_decades(values: Vec<f64>) -> bool {
    let [low, high] = extent(values.iter().copied());
    high >= WIDE * low && median(values) < 0.3 * high
}

/// `was_costly` says that the proof of the model cost accuracy.
pub(super) fn log_advice(
    spec: &Spec,
    rows: &[&[f64]],
    was_costly: bool,
    deadline: Instant,
    rng: &mut impl Rng,
) -> Option<Warning> {
    let names: Vec<_> = spec.inputs.iter().chain(&spec.outputs).collect();
    let (inputs, given) = (
        spec.inputs.len(),
        names.iter().map(|name| spec.log_scaled.contains(*name)),
    );
    let given: Vec<bool> = given.collect();
    let is_positive = |column: usize| rows.iter().all(|row| row[column] > 0.0);
    let mut rows: Vec<_> = rows
        .iter()
        .copied()
        .step_by(rows.len().div_ceil(*ROWS.end()))
        .collect();
    let values =
        |rows: &[&[f64]], column: usize| rows.iter().map(|row| row[column]).collect::<Vec<_>>();
    let is_suspect = |column: usize| was_costly && column >= inputs;
    let is_wide = |&column: &usize| is_suspect(column) || spans_decades(values(&rows, column));
    let open = (0..names.len()).filter(|&column| !given[column] && is_positive(column));
    let wide: Vec<_> = open.filter(is_wide).collect();
    let first = *wide.first().filter(|_| ROWS.contains(&rows.len()))?;

    // Every third row is held out, and never an end.
    rows.sort_by(|a, b| a[first].total_cmp(&b[first]));
    let part = |is_held: bool| {
        let places =
            (0..rows.len()).filter(|&row| (row % 3 == 1 && row + 1 < rows.len()) == is_held);
        places.map(|row| rows[row]).collect::<Vec<_>>()
    };
    let (fitted, held) = (part(false), part(true));
    let domain: Vec<_> = (0..inputs)
        .map(|input| extent(values(&rows, input)))
        .collect();
    if domain.iter().any(|[low, high]| low == high) {
        return None;
    }
    let linear = Coordinates::suited_to(spec, &vec![false; names.len()], &rows, &domain);
    let mut error = |added: &[usize]| {
        let logs: Vec<_> = (0..names.len())
            .map(|column| given[column] || added.contains(&column))
            .collect();
        let coordinates = Coordinates::suited_to(spec, &logs, &fitted, &domain);
        let predicted = Pilot::quick(&coordinates.scaled(&fitted), deadline, rng)
            .at(&coordinates.scaled(&held).inputs);
        let residuals = predicted.map_with_location(|row, output, value| {
            linear.residual(output, held[row], coordinates.unscaled(output, value))
        });
        residuals.norm() / (residuals.len() as f64).sqrt()
    };
    let now = Some(error(&[])).filter(|&now| now > NEGLIGIBLE)?;
    let (of_inputs, of_outputs) = wide.split_at(wide.partition_point(|&column| column < inputs));
    let mut choices = vec![of_inputs, &wide, of_outputs];
    choices.retain(|choice| !choice.is_empty());
    choices.dedup();
    let (choice, then) = choices
        .into_iter()
        .map(|choice| (choice, error(choice)))
        .min_by(|a, b| a.1.total_cmp(&b.1))?;
    let is_remedy = choice.iter().any(|&column| is_suspect(column));
    (then < now * if is_remedy { LOWER } else { MUCH_LOWER }).then(|| {
        let keys = choice.iter().map(|&column| format!("`{} = \"log\"`", names[column]));
        let message = format!(
            "on a log scale, a trial fit without constraints had 1/{} of the error{}. Try {} under [scale]",
            digits(now / then.max(0.1 * NEGLIGIBLE), 2),
            if is_remedy { ", and constraints tend to cost less there" } else { "" },
            keys.collect::<Vec<_>>().join(" and ")
        );
        Warning::new(WarningKind::LogScale, message)
    })
}
