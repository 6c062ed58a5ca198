//! Follows the device's f32 arithmetic over a whole range of inputs at once.
//!
//! Rounding to nearest is monotone, so the same f32 operation on the ends of the operands' ranges
//! gives the ends of the result's range. It is off by at most half the spacing of f32 there.

use crate::interval::Interval;
use crate::model::{f32_above, f32_below};

/// The device's number lies from `low` to `high`, and within `error` of the exact one.
///
/// Errors are sums of products of positive f64, so [`Self::bound`] covers their own rounding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tracked {
    pub low: f32,
    pub high: f32,
    pub error: f64,
}

impl Tracked {
    pub const ZERO: Self = Self {
        low: 0.0,
        high: 0.0,
        error: 0.0,
    };

    pub fn exact(low: f32, high: f32) -> Self {
        Self {
            low,
            high,
            error: 0.0,
        }
    }

    pub fn constant(number: f32) -> Self {
        Self::exact(number, number)
    }

    /// An f32 that is within `error` of some real in `range`.
    pub fn near(range: Interval, error: f64) -> Self {
        let range = range.widened(error);
        Self {
            low: f32_above(range.low),
            high: f32_below(range.high),
            error,
        }
    }

    pub fn magnitude(self) -> f64 {
        self.high.max(-self.low).into()
    }

    /// The error, or infinity if anything on the way could overflow.
    pub fn bound(self) -> f64 {
        // An overflow makes an error infinite, and each later operation keeps it so or makes it NaN.
        if self.error.is_nan() {
            f64::INFINITY
        } else {
            self.error * (1.0 + 1e-9)
        }
    }

    fn is(self, number: f32) -> bool {
        self.low == number && self.high == number
    }

    /// Half the spacing of f32 at the result's largest size; zero among the subnormals.
    fn half_spacing(self) -> f64 {
        const EXPONENT: u32 = 0xff << 23;
        let power =
            f32::from_bits((self.low.to_bits() & EXPONENT).max(self.high.to_bits() & EXPONENT));
        f64::from(power) * (f64::from(f32::EPSILON) / 2.0)
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        let mut sum = Self {
            low: self.low + other.low,
            high: self.high + other.high,
            error: self.error + other.error,
        };
        // A sum with zero is exact, and so is any subnormal sum.
        if !self.is(0.0) && !other.is(0.0) {
            sum.error += sum.half_spacing();
        }
        sum
    }

    /// With computed a and b: |ab − a′b′| ≤ |a|·δb + |b|·δa + δa·δb.
    #[inline]
    pub fn times(self, other: Self) -> Self {
        let (a, b) = (self.low * other.low, self.low * other.high);
        let (c, d) = (self.high * other.low, self.high * other.high);
        let error = self.magnitude() * other.error
            + other.magnitude() * self.error
            + self.error * other.error;
        let mut product = Self {
            low: a.min(b).min(c.min(d)),
            high: a.max(b).max(c.max(d)),
            error,
        };
        if self.is(self.low) && other.is(other.low) {
            // The product of two f32 is exact in f64.
            product.error += (f64::from(self.low) * f64::from(other.low) - f64::from(a)).abs();
        } else if !(self.is(0.0) || other.is(0.0) || self.is(1.0) || self.is(-1.0)) {
            product.error += product
                .half_spacing()
                .max(f64::from(f32::from_bits(1)) / 2.0);
        }
        product
    }

    pub fn squared(self) -> Self {
        let size = self.abs();
        size.times(size)
    }

    pub fn negated(self) -> Self {
        Self {
            low: -self.high,
            high: -self.low,
            ..self
        }
    }

    pub fn abs(self) -> Self {
        Self {
            low: self.low.max(-self.high).max(0.0),
            high: self.high.max(-self.low),
            ..self
        }
    }

    /// What holds of both.
    pub fn hull(self, other: Self) -> Self {
        let error = if self.error.is_nan() || self.error > other.error {
            self.error
        } else {
            other.error
        };
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            error,
        }
    }
}
