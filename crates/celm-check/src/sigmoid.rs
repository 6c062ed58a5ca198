//! S(z) = σ(z) − ½ and its derivatives, where σ(z) = 1/(1 + e⁻ᶻ).

use crate::interval::{Interval, ONE, ZERO, exact, exp, outward};
use std::sync::LazyLock;

/// As σ′ = σ − σ², each derivative is a polynomial in σ. The coefficients are exact in f64.
/// A constraint has derivatives up to order 8, and a remainder needs three more.
static POLYNOMIALS: LazyLock<[[f64; 13]; 12]> = LazyLock::new(|| {
    let mut all = [[0.0; 13]; 12];
    (all[0][0], all[0][1]) = (-0.5, 1.0);
    for (order, power) in (1..12).flat_map(|order| (1..=order).map(move |power| (order, power))) {
        all[order][power] += power as f64 * all[order - 1][power];
        all[order][power + 1] -= power as f64 * all[order - 1][power];
    }
    all
});

/// Row n bounds the size of each derivative for |z| ≥ n/128.
/// Each derivative is even or odd, so the negative z suffice.
static PEAKS: LazyLock<Vec<[f64; 12]>> = LazyLock::new(|| {
    let (mut rows, mut peaks, mut low) = (vec![[0.0; 12]; 4096], [0.0_f64; 12], 0.0);
    for (n, row) in rows.iter_mut().enumerate().rev() {
        let end = sigma(exact(n as f64 / -128.0));
        let size = |order| derivative(order, outward(low, end.high)).size().high;
        peaks = std::array::from_fn(|order| size(order).max(peaks[order]));
        (*row, low) = (peaks, end.low);
    }
    rows
});

/// Beyond ±600, σ changes by less than the 10⁻¹⁵⁰ that every operation adds.
pub fn sigma(z: Interval) -> Interval {
    let decay = |z: f64| exp((-z).clamp(-600.0, 600.0));
    ONE / (ONE + outward(decay(z.high).low, decay(z.low).high))
}

/// The derivative of S of this order, from σ(z).
pub fn derivative(order: usize, sigma: Interval) -> Interval {
    let horner = |sum: Interval, &coefficient: &f64| sum * sigma + exact(coefficient);
    POLYNOMIALS[order][..order + 2].iter().rfold(ZERO, horner)
}

/// A bound on the size of that derivative on an interval. An unknown `z` gets the widest bound.
pub fn peak(order: usize, z: Interval) -> Interval {
    let nearest_to_zero = z.low.max(-z.high).max(0.0);
    exact(PEAKS[((nearest_to_zero * 128.0) as usize).min(4095)][order])
}
