//! The domain, and the data that allows no fit.

use super::survey::{Outside, Survey};
use super::{Warning, WarningKind};
use crate::spec::Spec;
use celm_base::error::{Error, ErrorKind, Result};
use celm_base::number::exact;

/// An input with fewer f32 values than this in its range is as good as constant on the device.
const FEWEST_STEPS: f64 = 16.0;
/// With fewer than this, the device's input is visibly coarse.
const COARSE_STEPS: f64 = 256.0;
/// Slopes are ratios of spans and must fit f32 too, so spans stay well inside its range.
const LARGEST: f64 = 1e30;
/// Data that covers less than this share of an input's domain leaves most of it to guesswork.
const SPARSE: f64 = 0.5;

fn describe_outside(spec: &Spec, survey: &Survey, outside: &Outside) -> String {
    let [low, high] = spec.domain[outside.input].unwrap_or_default().map(exact);
    format!(
        "{} of {} rows lie outside the spec's [domain]; the first is {}, where `{}` is {}, not from {low} to {high}",
        outside.rows,
        survey.summary.rows,
        outside.place,
        spec.inputs[outside.input],
        exact(outside.value),
    )
}

/// How many f32 values lie in a range, about.
fn steps([low, high]: [f64; 2]) -> f64 {
    (high - low) / (low.abs().max(high.abs()) * f64::from(f32::EPSILON)).max(f64::MIN_POSITIVE)
}

pub(super) fn choose(
    spec: &Spec,
    survey: &Survey,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<[f64; 2]>> {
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
    if survey.rows < 2 {
        return refuse(format!(
            "a fit needs at least 2 rows, and there are {}",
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
        let width = |[low, high]: [f64; 2]| match spec.log_scaled.contains(name) {
            true => (high / low).ln(),
            false => high - low,
        };
        if width(range) < SPARSE * width(whole) {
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

    for (name, &range) in spec.outputs.iter().zip(&survey.ranges[spec.inputs.len()..]) {
        if steps(range) < 1.0 {
            let message = format!(
                "the output `{name}` is constant (always {})",
                range[0] as f32
            );
            warn(WarningKind::ConstantOutput, message);
        }
    }
    Ok(domain)
}
