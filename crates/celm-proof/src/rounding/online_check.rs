//! Compiles constraints into the device's check, and finds the margin that rules out false alarms.
//!
//! The check works in the network's coordinates, to which the device takes its results back.

use super::tracked::Tracked;
use super::{Rounding, coordinates};
use crate::constraint::{Inequality, Linear, Quantity, Region, exactly};
use crate::interval::Interval;
use crate::model::{Network, f32_above, f32_below};
use elm_embedded::check::{Operation, Step};
use num_rational::BigRational;

/// The steps that check one inequality of constraint `index`, wherever it surely applies.
pub fn steps(index: u8, inequality: &Inequality, region: &Region, network: &Network) -> Vec<Step> {
    if !inequality.is_checked_on_device() {
        return Vec::new();
    }
    let mut steps = guards(region, network);
    for term in &inequality.absolutes {
        steps.extend(terms(term).chain([step(Operation::SUBTRACT_ABS, 0, 0, 0.0)]));
    }
    steps.extend(terms(&inequality.sum).chain([step(Operation::REQUIRE, index.into(), 0, 0.0)]));
    steps
}

/// If the exact function meets `inequality` by this much, the device's results meet it, and so
/// does the check's own f32 sum of them. `domain` is the network's field of that name.
pub fn margin(inequality: &Inequality, rounding: &Rounding, domain: &[[f32; 2]]) -> f64 {
    if !inequality.is_checked_on_device() {
        return 0.0;
    }
    let inputs = coordinates(domain, rounding.scales);
    let follow = |form| follow_sum(form, &inputs, |output, along| rounding.entry(output, along));
    let threshold = inequality
        .absolutes
        .iter()
        .fold(Tracked::ZERO, |threshold, term| {
            threshold.plus(follow(term).abs())
        });
    // The comparison of sum and threshold is exact.
    follow(&inequality.sum).bound() + threshold.bound()
}

/// Conditions that an f32 point passes only if it is in the region.
fn guards(region: &Region, network: &Network) -> Vec<Step> {
    let (domain, inputs) = (
        network.wide_domain(),
        coordinates(&network.domain, network.scales),
    );
    let only_if = step(Operation::ONLY_IF, 0, 0, 0.0);
    let constant = |number: f32| step(Operation::CONSTANT, 0, 0, number);
    let mut steps = Vec::new();
    // The difference of two f32 has the exact sign, so an edge is just rounded inward, once it
    // has moved inward by the error of any logarithm.
    for (input, ([low, high], [start, end])) in region.bounds.iter().zip(domain).enumerate() {
        let around = |edge| Interval::enclosing(edge).widened(inputs[input].error);
        if *low > exactly(start) {
            let edge = f32_above(around(low).high);
            steps.extend([
                step(Operation::INPUT, 0, input, 1.0),
                constant(-edge),
                only_if,
            ]);
        }
        if *high < exactly(end) {
            let edge = f32_below(around(high).low);
            steps.extend([
                step(Operation::INPUT, 0, input, -1.0),
                constant(edge),
                only_if,
            ]);
        }
    }
    // So has the last sum of a face: its constant is lowered by the error of the rest.
    for face in &region.faces {
        let mut slant = face.clone();
        slant.add_term(Quantity::One, -face.constant());
        let error = follow_sum(&slant, &inputs, |_, _| Tracked::ZERO).bound();
        let lowered = f32_below(Interval::enclosing(&face.constant()).widened(error).low);
        if lowered.is_finite() {
            steps.extend(terms(&slant).chain([constant(lowered), only_if]));
        } else {
            steps.extend([constant(-1.0), only_if]);
        }
    }
    steps
}

fn step(operation: Operation, row: usize, column: usize, factor: f32) -> Step {
    Step {
        operation,
        row: row as u8,
        column: column as u8,
        factor,
    }
}

fn terms(form: &Linear) -> impl Iterator<Item = Step> + '_ {
    form.terms().map(|(quantity, factor)| {
        let factor = rounded(factor).low;
        match quantity {
            Quantity::One => step(Operation::CONSTANT, 0, 0, factor),
            Quantity::Input(input) => step(Operation::INPUT, 0, input, factor),
            Quantity::Derivative(derivative) => match derivative.along().next() {
                None => step(Operation::VALUE, derivative.output, 0, factor),
                Some(input) => step(Operation::SLOPE, derivative.output, input, factor),
            },
        }
    })
}

/// The f32 that stands for an exact factor.
fn rounded(factor: &BigRational) -> Tracked {
    let exact = Interval::enclosing(factor);
    let stored = exact.middle() as f32;
    Tracked {
        error: (exact - Interval::point(stored)).magnitude(),
        ..Tracked::constant(stored)
    }
}

/// Repeats `elm_embedded::check::run` on the [`terms`] of `form`.
fn follow_sum(
    form: &Linear,
    inputs: &[Tracked],
    result: impl Fn(usize, Option<usize>) -> Tracked,
) -> Tracked {
    form.terms().fold(Tracked::ZERO, |sum, (quantity, factor)| {
        let operand = match quantity {
            Quantity::One => Tracked::constant(1.0),
            Quantity::Input(input) => inputs[input],
            Quantity::Derivative(derivative) => {
                result(derivative.output, derivative.along().next())
            }
        };
        sum.plus(rounded(factor).times(operand))
    })
}
