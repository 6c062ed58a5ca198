//! The derivatives of s = σ − ½ that Eq. 7 and Eq. 10 need, up to three past a constraint's own.

use celm_proof::interval::Interval;
use celm_proof::sigmoid::{self, Beyond};
use celm_proof::sigmoid_derivatives::{HIGHEST, IN_POWERS};
use std::sync::OnceLock;

/// The error of [`at`], as a part of [`size`].
///
/// s is within 2^−41, which moves a term cₖ·sᵏ with k ≤ 12 by under 25·2^−41 of |cₖ|·2^−k.
/// The 24 roundings of Horner's rule add under 2^−48.
pub(super) const EVALUATION: f64 = 1.0 / (1u64 << 36) as f64;
/// A power of two, so that the bins' edges and a number's bin are exact.
const BINS_PER_UNIT: f64 = 32.0;
const BINS: usize = 512;

/// s⁽ⁿ⁾(z), given s(z) from [`sigmoid::derivative`].
#[inline]
pub(super) fn at(order: usize, s: f64) -> f64 {
    let factors = IN_POWERS[order][..order + 2].iter();
    factors.rfold(0.0, |sum, factor| sum * s + factor)
}

/// The summed sizes of the terms of [`at`] where |s| = ½. It bounds |s⁽ⁿ⁾| everywhere.
pub(super) fn size(order: usize) -> f64 {
    let factors = IN_POWERS[order].iter();
    factors.rfold(0.0, |sum, factor| sum * 0.5 + factor.abs())
}

/// Bounds |s⁽ⁿ⁾| on `z`, for n ≥ 1. It is within a few hundredths of the derivative's peak.
pub(super) fn largest(order: usize, z: Interval) -> f64 {
    static TABLES: [OnceLock<Vec<f64>>; HIGHEST + 1] = [const { OnceLock::new() }; HIGHEST + 1];
    let bins = TABLES[order].get_or_init(|| tabulate(order));
    // |s⁽ⁿ⁾| is even.
    let bin = |distance: f64| ((distance * BINS_PER_UNIT) as usize).min(BINS);
    let touched = &bins[bin(z.mignitude())..=bin(z.magnitude())];
    touched.iter().fold(0.0, |most, &bound| bound.max(most))
}

/// A bound on each bin of |z|, by the mean value theorem, and a last one for all that lies beyond.
fn tabulate(order: usize) -> Vec<f64> {
    let half_width = 0.5 / BINS_PER_UNIT;
    let beyond = |bin: usize| Beyond::new(bin as f64 / BINS_PER_UNIT);
    let bound = |bin: usize| {
        let middle = bin as f64 / BINS_PER_UNIT + half_width;
        Interval::point(at(order, sigmoid::derivative(0, middle)))
            .widened(EVALUATION * size(order))
            .widened(beyond(bin).peak(order + 1) * half_width)
            .magnitude()
    };
    (0..BINS)
        .map(bound)
        .chain([beyond(BINS).peak(order)])
        .collect()
}
