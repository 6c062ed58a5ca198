//! s(z) = σ(z) − ½ and its derivatives, with error bounds. No library function is trusted.
//!
//! s is odd, so all is computed at −|z|, from p = σ(−|z|) ≤ ½, where nothing cancels against 1.

use crate::constraint::MAX_ORDER;
use crate::interval::Interval;

/// Stands in for whatever underflows: it exceeds e^−`FAR` times any factor that is applied to it.
pub const UNDERFLOW: f64 = 1e-200;
/// Larger arguments are treated as this one, which keeps every intermediate a normal number.
const FAR: f64 = 600.0;
/// Covers the rounding of a short formula in positive numbers, and the error of [`exp_of_negative`].
pub const ROUND_UP: f64 = 1.0 + 1e-9;
/// The error of [`derivative`], as a part of [`size`].
///
/// p is within 2^−46 relative, so the n + 1 ≤ 10 powers of p and 2n roundings of Horner's rule
/// move each term by under 2^−42 relative. The terms' sizes add up to at most `size`.
pub const EVALUATION: f64 = 1.0 / (1u64 << 41) as f64;

/// The highest order that [`peak`] takes.
pub(crate) const MAX_PEAK_ORDER: usize = 22;

pub(crate) const FACTORIALS: [f64; MAX_PEAK_ORDER + 1] = {
    // Each is exact in f64, up to 22!.
    let mut table = [1.0; MAX_PEAK_ORDER + 1];
    let mut n = 1;
    while n <= MAX_PEAK_ORDER {
        table[n] = table[n - 1] * n as f64;
        n += 1;
    }
    table
};

/// σ⁽ⁿ⁾ = Σₖ `IN_POWERS[n][k]`·σᵏ⁺¹, because (σᵏ)′ = k·σᵏ − k·σᵏ⁺¹. The entries are small integers.
pub const IN_POWERS: [[f64; MAX_ORDER + 2]; MAX_ORDER + 2] = {
    let mut table = [[0.0; MAX_ORDER + 2]; MAX_ORDER + 2];
    table[0][0] = 1.0;
    let mut n = 0;
    while n <= MAX_ORDER {
        let mut k = 0;
        while k <= n {
            let term = (k + 1) as f64 * table[n][k];
            table[n + 1][k] += term;
            table[n + 1][k + 1] -= term;
            k += 1;
        }
        n += 1;
    }
    table
};

/// e^−a for 0 ≤ a ≤ `FAR`, within 2^−47 relative.
///
/// e^−a = 2^−k·e^r with |r| < 0.35. k·`LN_2_HIGH` is exact, so r is within 2^−53. Taylor's
/// polynomial of degree 13 leaves 5e-18, and Horner's rule on it at most 28·2^−53·e^0.7 relative.
#[inline(always)]
pub(crate) fn exp_of_negative(a: f64) -> f64 {
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    // Adding this leaves the nearest integer in the low bits.
    const INTEGER_SHIFT: f64 = (3u64 << 51) as f64;
    let a = if a > FAR { FAR } else { a };
    let shifted = a * std::f64::consts::LOG2_E + INTEGER_SHIFT;
    let k = shifted - INTEGER_SHIFT;
    let r = (k * LN_2_HIGH - a) + k * LN_2_LOW;
    let series = FACTORIALS[..13]
        .iter()
        .rfold(1.0 / FACTORIALS[13], |sum, factorial| {
            sum * r + 1.0 / factorial
        });
    series * f64::from_bits(1023u64.wrapping_sub(shifted.to_bits()) << 52)
}

/// Encloses the exponential of each member.
pub fn exp(range: Interval) -> Interval {
    let above = |a: f64| match a {
        ..=0.0 => exp_of_negative(-a) * ROUND_UP,
        ..=FAR => ROUND_UP / exp_of_negative(a),
        _ => f64::INFINITY,
    };
    // `ROUND_UP` covers this division too.
    Interval::new(1.0 / above(-range.low), above(range.high))
}

/// σ(−|z|).
#[inline(always)]
pub fn tail(z: f64) -> f64 {
    let power = exp_of_negative(z.abs());
    power / (1.0 + power)
}

/// s⁽ⁿ⁾(z) from p = [`tail`]`(z)`.
#[inline(always)]
pub(crate) fn from_tail(order: usize, z: f64, p: f64) -> f64 {
    let sum = IN_POWERS[order][..=order]
        .iter()
        .rfold(0.0, |sum, factor| (sum + factor) * p);
    let on_the_left = if order == 0 { sum - 0.5 } else { sum };
    if z > 0.0 && order.is_multiple_of(2) {
        -on_the_left
    } else {
        on_the_left
    }
}

/// s⁽ⁿ⁾(z) for n ≤ 9, within `EVALUATION`·[`size`] + `UNDERFLOW`.
pub fn derivative(order: usize, z: f64) -> f64 {
    from_tail(order, z, tail(z))
}

/// What is known of s wherever |z| is at least some distance.
#[derive(Clone, Copy)]
pub struct Beyond {
    distance: f64,
    /// At least e^−distance.
    decay: f64,
}

impl Beyond {
    pub fn new(distance: f64) -> Self {
        Self {
            distance,
            decay: exp_of_negative(distance) * ROUND_UP,
        }
    }

    /// Bounds the summed sizes of the terms of [`derivative`].
    ///
    /// Σₖ |`IN_POWERS[n][k]`|·pᵏ grows with p, and at p = ½ it is at most 1.5·n!.
    pub fn size(self, order: usize) -> f64 {
        if order == 0 {
            1.0
        } else {
            2.0 * FACTORIALS[order] * self.decay.min(0.5)
        }
    }

    /// Bounds |s⁽ⁿ⁾| for n ≥ 1, as the smaller of two bounds that both fall with |z|.
    ///
    /// By σ's partial fractions, |σ⁽ⁿ⁾|/n! ≤ Σₖ (z² + π²(2k + 1)²)^−(n+1)/2 over all integers k.
    /// That is at most (z² + π²)^−(n−1)/2 times the sum for n = 1, which is tanh(z/2)/(2z).
    ///
    /// With q = e^−|z|, σ's geometric series gives |σ⁽ⁿ⁾| ≤ Σₖ kⁿ·qᵏ ≤ q/(1 − 2ⁿq), as k ≤ 2ᵏ⁻¹.
    pub fn peak(self, order: usize) -> f64 {
        let distance = self.distance.min(FAR);
        let inverse =
            1.0 / (distance * distance + std::f64::consts::PI * std::f64::consts::PI).sqrt();
        let first = FACTORIALS[order] * 0.5 / distance.max(2.0);
        let by_poles = (1..order).fold(first, |bound, _| bound * inverse);
        let ratio = f64::from(1u32 << order) * self.decay;
        let by_series = if ratio < 0.5 {
            self.decay / (1.0 - ratio)
        } else {
            by_poles
        };
        by_poles.min(by_series) * ROUND_UP
    }
}

/// Encloses s⁽ⁿ⁾ on `z`, for n ≤ 8.
pub fn range(order: usize, z: Interval) -> Interval {
    range_beyond(order, z, Beyond::new(z.mignitude()))
}

/// As [`range`], given what holds beyond the mignitude of `z`.
pub(crate) fn range_beyond(order: usize, z: Interval, beyond: Beyond) -> Interval {
    let error = EVALUATION * beyond.size(order) + UNDERFLOW;
    let at = |z: f64| Interval::point(derivative(order, z)).widened(error);
    match order {
        // s rises.
        0 => Interval::new(at(z.low).low.max(-0.5), at(z.high).high.min(0.5)),
        // s′ is even and positive, and falls with |z|.
        1 => Interval::new(
            at(z.magnitude()).low.max(0.0),
            at(z.mignitude()).high.min(0.25),
        ),
        // The mean value theorem.
        _ => {
            let drift = beyond.peak(order + 1) * z.radius() + UNDERFLOW;
            at(z.middle())
                .widened(drift)
                .meet(Interval::ZERO.widened(beyond.peak(order)))
        }
    }
}
