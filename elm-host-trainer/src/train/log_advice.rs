//! Tries log scales on the columns that span decades, and says if they would halve the error.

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

/// Whether the values are positive, and crowd at the low end of a wide range.
fn spans_decades(values: Vec<f64>) -> bool {
    let [low, high] = extent(values.iter().copied());
    low > 0.0 && high >= WIDE * low && median(values) < 0.3 * high
}

pub(super) fn log_advice(
    spec: &Spec,
    rows: &[&[f64]],
    deadline: Instant,
    rng: &mut impl Rng,
) -> Option<Warning> {
    let names: Vec<_> = spec.inputs.iter().chain(&spec.outputs).collect();
    let (inputs, given) = (
        spec.inputs.len(),
        names.iter().map(|name| spec.log_scaled.contains(*name)),
    );
    let given: Vec<bool> = given.collect();
    let mut rows: Vec<_> = rows
        .iter()
        .copied()
        .step_by(rows.len().div_ceil(*ROWS.end()))
        .collect();
    let values =
        |rows: &[&[f64]], column: usize| rows.iter().map(|row| row[column]).collect::<Vec<_>>();
    let wide =
        (0..names.len()).filter(|&column| !given[column] && spans_decades(values(&rows, column)));
    let wide: Vec<_> = wide.collect();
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
    (then < 0.5 * now).then(|| {
        let keys = choice.iter().map(|&column| format!("`{} = \"log\"`", names[column]));
        let message = format!(
            "on a log scale, a trial fit without constraints had 1/{} of the error. Try {} under [scale]",
            digits(now / then.max(0.1 * NEGLIGIBLE), 2),
            keys.collect::<Vec<_>>().join(" and ")
        );
        Warning::new(WarningKind::LogScale, message)
    })
}
