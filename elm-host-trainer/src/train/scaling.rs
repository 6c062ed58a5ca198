//! The domain and the fit's units, and the data that allows neither.

use super::survey::{Outside, Survey};
use super::{Warning, WarningKind};
use crate::spec::Spec;
use celm_base::error::{Error, ErrorKind, Result};
use celm_base::number::exact;
use celm_fit::basis::{Scaling, snap};
use celm_fit::tune::Rows;
use nalgebra::DMatrix;

/// An input with fewer f32 values than this in its range is as good as constant on the device.
const FEWEST_STEPS: f64 = 16.0;
/// With fewer than this, the device's input is visibly coarse.
const COARSE_STEPS: f64 = 256.0;
/// Slopes are ratios of spans and must fit f32 too, so spans stay well inside its range.
const LARGEST: f64 = 1e30;
/// Data that covers less than this share of an input's domain leaves most of it to guesswork.
const SPARSE: f64 = 0.5;

/// Rows of inputs and then outputs, in the fit's units.
pub(super) fn scaled<'a>(scaling: &Scaling, rows: impl Iterator<Item = &'a [f64]>) -> Rows {
    let rows: Vec<&[f64]> = rows.collect();
    let columns = |first: usize, maps: Vec<(f64, f64)>| {
        let mut values = Vec::with_capacity(rows.len() * maps.len());
        for (column, (offset, scale)) in (first..).zip(&maps) {
            values.extend(rows.iter().map(|row| snap((row[column] - offset) / scale)));
        }
        DMatrix::from_vec(rows.len(), maps.len(), values)
    };
    let inputs =
        (0..scaling.domain.len()).map(|input| (scaling.middle(input), scaling.half_width(input)));
    let outputs = scaling
        .output_offset
        .iter()
        .copied()
        .zip(scaling.output_scale.iter().copied());
    Rows {
        inputs: columns(0, inputs.collect()),
        outputs: columns(scaling.domain.len(), outputs.collect()),
    }
}

fn describe_outside(spec: &Spec, survey: &Survey, outside: &Outside) -> String {
    let [low, high] = spec.domain[outside.input].unwrap_or_default().map(exact);
    format!(
        "{} of {} rows lie outside the spec's [domain]; the first is line {}, where `{}` is {}, not from {low} to {high}",
        outside.rows,
        survey.summary.rows,
        outside.line,
        spec.inputs[outside.input],
        exact(outside.value),
    )
}

/// How many f32 values lie in a range, about.
fn steps([low, high]: [f64; 2]) -> f64 {
    (high - low) / (low.abs().max(high.abs()) * f64::from(f32::EPSILON)).max(f64::MIN_POSITIVE)
}

pub(super) fn choose(spec: &Spec, survey: &Survey, warnings: &mut Vec<Warning>) -> Result<Scaling> {
    let refuse =
        |message: String| Err(Error::new(ErrorKind::Data, message).at(&survey.summary.source));
    let mut warn = |kind, message: String| warnings.push(Warning::new(kind, message));
    if let Some(outside) = &survey.outside {
        let found = describe_outside(spec, survey, outside);
        if outside.rows > survey.rows {
            return refuse(format!("{found}; check the units, or widen the domain"));
        }
        warn(
            WarningKind::OutsideDomain,
            format!("{found}. They were left out; widen the domain to use them"),
        );
    }
    if survey.rows < celm_fit::tune::Folds::FEWEST as u64 {
        return refuse(format!(
            "a fit needs at least 3 rows, and there are {}",
            survey.rows
        ));
    }
    for (name, &[low, high]) in spec.inputs.iter().chain(&spec.outputs).zip(&survey.ranges) {
        let is_tiny = low < high && high - low < 1.0 / LARGEST;
        if is_tiny || low.abs().max(high.abs()) > LARGEST {
            let (low, high) = (exact(low), exact(high));
            return refuse(format!(
                "`{name}` runs from {low} to {high}, which the device's f32 cannot work with; change its unit, or remove faulty rows"
            ));
        }
    }

    let mut domain = Vec::new();
    for ((name, &range), given) in spec.inputs.iter().zip(&survey.ranges).zip(&spec.domain) {
        let [low, high] = range.map(exact);
        let advice = "subtract its offset, here and on the device";
        if range[0] == range[1] {
            return refuse(format!(
                "the input `{name}` is constant (always {low}), so its effect cannot be learnt; remove it from `inputs`, or log rows in which it varies"
            ));
        } else if steps(range) < FEWEST_STEPS {
            return refuse(format!(
                "the input `{name}` is constant as far as the device's f32 can tell (from {low} to {high}); remove it from `inputs`, or {advice}"
            ));
        } else if steps(range) < COARSE_STEPS {
            let steps = steps(range).round();
            warn(
                WarningKind::Rounding,
                format!(
                    "the device's f32 has only about {steps} values of `{name}` from {low} to {high}; {advice}"
                ),
            );
        }
        let whole = given.unwrap_or(range);
        if range[1] - range[0] < SPARSE * (whole[1] - whole[0]) {
            let [from, to] = whole.map(exact);
            warn(
                WarningKind::SparseDomain,
                format!(
                    "the data has `{name}` only from {low} to {high}, of a domain from {from} to {to}. The constraints hold on all of it, but the reported error says nothing of the rest"
                ),
            );
        }
        domain.push(whole);
    }

    let (mut output_offset, mut output_scale) = (Vec::new(), Vec::new());
    for (column, name) in (spec.inputs.len()..).zip(&spec.outputs) {
        let values = || survey.sample_rows().map(|row| row[column]);
        let (count, [low, high]) = (values().len() as f64, survey.ranges[column]);
        let mean = low + values().map(|value| value - low).sum::<f64>() / count;
        let spread = (values().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
        output_offset.push(mean);
        if steps([low, high]) < 1.0 {
            warn(
                WarningKind::ConstantOutput,
                format!("the output `{name}` is constant (always {})", mean as f32),
            );
            output_scale.push(if mean == 0.0 { 1.0 } else { mean.abs() });
        } else {
            // The sample may have missed the few rows in which the output moves.
            output_scale.push(spread.max(1e-3 * (high - low)));
        }
    }
    Ok(Scaling {
        domain,
        output_offset,
        output_scale,
    })
}
