//! Intervals of real numbers. The result of an operation contains every exact result.

use std::{f64::consts::LN_2, ops::*};

/// Both ends are finite, or else both are NaN, which means that nothing is known.
/// NaN spreads through every operation and fails every comparison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

pub const ZERO: Interval = exact(0.0);
pub const ONE: Interval = exact(1.0);
pub const UNKNOWN: Interval = exact(f64::NAN);

pub const fn exact(x: f64) -> Interval {
    Interval { low: x, high: x }
}

/// Moves each end outward by at least one step of f64, which undoes one rounding.
/// The added constant covers underflow, and keeps clear of the slow subnormal numbers.
pub fn outward(low: f64, high: f64) -> Interval {
    let step = |x: f64| x.abs() * f64::EPSILON + 1e-150;
    let (low, high) = (low - step(low), high + step(high));
    let is_known = low.is_finite() && high.is_finite();
    [UNKNOWN, Interval { low, high }][usize::from(is_known)]
}

impl Interval {
    /// The largest absolute value, as an interval of no width.
    pub fn size(self) -> Interval {
        exact(self.low.abs().max(self.high.abs()))
    }

    pub fn widened(self, by: Interval) -> Interval {
        outward(self.low - by.high, self.high + by.high)
    }

    /// Unknown unless positive. The platform's logarithm is only a guess, which `exp` tests.
    pub fn ln(self) -> Interval {
        let guess = outward(self.low.ln(), self.high.ln());
        let guess = guess.widened((guess.size() + exact(10.0)) * exact(2e-15));
        let encloses = exp(guess.low).high <= self.low && self.high <= exp(guess.high).low;
        if encloses { guess } else { UNKNOWN }
    }
}

/// eˣ = 2ᵏ·eʳ, where r = x − k·ln 2 lies within ±0.35. It is unknown unless |x| ≤ 700.
///
/// In units of 2⁻⁵³, the error of r is below 2·|x| + 2. Each step of Horner's rule rounds three
/// times at a size below 0.5 and once below 1.5, and multiplies the earlier error by at most 0.35.
/// That leaves less than 5, and the terms after r¹⁴/14! add less than 1. As eʳ > 0.7, the relative
/// error is below 2·|x| + 10. The allowance is more than four times that.
pub fn exp(x: f64) -> Interval {
    let exponent = (x / LN_2 + 1023.5) as u16;
    let r = x - (f64::from(exponent) - 1023.0) * LN_2;
    let horner = |sum: f64, n: i32| 1.0 + sum * (r * (1.0 / f64::from(n)));
    let result = (1..15).rfold(1.0, horner) * f64::from_bits(u64::from(exponent) << 52);
    let result = exact(result).widened(exact(result * (x.abs() + 5.0) * 1e-15));
    if x.abs() <= 700.0 { result } else { UNKNOWN }
}

impl Add for Interval {
    type Output = Interval;
    fn add(self, other: Interval) -> Interval {
        outward(self.low + other.low, self.high + other.high)
    }
}

impl Sub for Interval {
    type Output = Interval;
    fn sub(self, other: Interval) -> Interval {
        outward(self.low - other.high, self.high - other.low)
    }
}

impl Mul for Interval {
    type Output = Interval;
    fn mul(self, other: Interval) -> Interval {
        let (a, b) = (self.low * other.low, self.low * other.high);
        let (c, d) = (self.high * other.low, self.high * other.high);
        outward(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))
    }
}

impl Div for Interval {
    type Output = Interval;
    fn div(self, other: Interval) -> Interval {
        let has_sign = other.low > 0.0 || other.high < 0.0;
        let inverse = outward(1.0 / other.high, 1.0 / other.low);
        if has_sign { self * inverse } else { UNKNOWN }
    }
}

/// The sum of no intervals is exactly zero.
pub fn sum(terms: impl Iterator<Item = Interval>) -> Interval {
    terms.fold(ZERO, Add::add)
}
