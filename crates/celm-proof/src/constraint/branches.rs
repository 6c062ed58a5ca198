//! What a derivative along an input with memory means.
//!
//! While x moves, at most one of its gaps moves, and at x's own rate. So along a path the slope of
//! y is ∂y/∂x, or ∂y/∂x + ∂y/∂gᵢ for one gap gᵢ. These are the *branches*. An inequality that holds
//! on each of them, for all values of the gaps, holds at every point of every path.

use super::linear::{Inequality, Linear, Quantity};
use super::names::Names;

/// Each inequality on every branch on which a gap moves, with the place of the inequality itself.
pub(super) fn with_moving_gaps(written: &[Inequality], names: &Names) -> Vec<(usize, Inequality)> {
    let mut all: Vec<_> = written.iter().cloned().enumerate().collect();
    // Inputs take their branches independently, so each multiplies the list so far.
    for input in 0..names.inputs.len() {
        let names_it = |(_, inequality): &&(usize, Inequality)| {
            (inequality.derivatives()).any(|derivative| derivative.orders[input] > 0)
        };
        let branches = all.iter().filter(names_it).flat_map(|(place, inequality)| {
            names.gaps_of(input).map(move |gap| {
                let along = |form| along_both(form, input, gap);
                let sum = along(&inequality.sum);
                let absolutes = inequality.absolutes.iter().map(along).collect();
                (*place, Inequality { sum, absolutes })
            })
        });
        all.extend(branches.collect::<Vec<_>>());
    }
    all.split_off(written.len())
}

/// Puts ∂/∂input + ∂/∂gap in place of ∂/∂input, which the parser allows once in a derivative.
fn along_both(form: &Linear, input: usize, gap: usize) -> Linear {
    let mut sum = form.clone();
    for (mut derivative, factor) in form.derivatives() {
        if derivative.orders[input] > 0 {
            derivative.orders.swap(input, gap);
            sum.add_term(Quantity::Derivative(derivative), factor.clone());
        }
    }
    sum
}
