//! S(z) = σ(z) − ½ and its derivatives, where σ(z) = 1/(1 + e⁻ᶻ).

use crate::*;

/// As σ′ = σ − σ², each derivative is a polynomial in σ. The coefficients are exact in f64.
/// A constraint has derivatives up to order 8, and a remainder needs five more.
static POLYNOMIALS: LazyLock<[[f64; 17]; 16]> = LazyLock::new(|| {
    let mut all = [[0.0; 17]; 16];
    (all[0][0], all[0][1]) = (-0.5, 1.0);
    for (order, power) in (1..16).flat_map(|order| (1..=order).map(move |power| (order, power))) {
        all[order][power] += power as f64 * all[order - 1][power];
        all[order][power + 1] -= power as f64 * all[order - 1][power];
    }
    all
});

/// Row n bounds the size of each derivative for |z| ≥ n/128.
/// Each derivative is even or odd, so the negative z suffice.
///
/// Across a row, a derivative changes by at most the next one's bound, divided by 128. The last
/// derivative and the last row have only a loose bound, from the range of σ.
static PEAKS: LazyLock<Vec<[f64; 16]>> = LazyLock::new(|| {
    let mut rows = vec![[0.0_f64; 16]; 4096];
    for (n, order) in (0..16 * 4096).rev().map(|index| (index / 16, index % 16)) {
        let end = sigma(exact(n as f64 / -128.0));
        let size = match order < 15 && n < 4095 {
            true => derivative(order, end).widened(exact(rows[n][order + 1] / 128.0)),
            false => derivative(order, outward(0.0, end.high)),
        };
        rows[n][order] = size.size().high.max(rows[4095.min(n + 1)][order]);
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
