//! Interval arithmetic in f64.
//!
//! IEEE 754 rounds each result to a neighbour of the exact one, so one step outward encloses it.
//! Exact sums and products with zero are left as they are, so that a term that vanishes is seen to.

use crate::constraint::f64_around;
use num_rational::BigRational;
use std::ops::{Add, Mul, Neg, Sub};

/// The reals from `low` to `high`. Neither is ever NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ZERO: Self = Self {
        low: 0.0,
        high: 0.0,
    };
    pub const ONE: Self = Self {
        low: 1.0,
        high: 1.0,
    };
    pub const ENTIRE: Self = Self {
        low: f64::NEG_INFINITY,
        high: f64::INFINITY,
    };

    /// Ends that are NaN, or that enclose no real, give every real.
    pub fn new(low: f64, high: f64) -> Self {
        if low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY {
            Self { low, high }
        } else {
            Self::ENTIRE
        }
    }

    pub fn point(number: impl Into<f64>) -> Self {
        let number = number.into();
        Self::new(number, number)
    }

    pub fn enclosing(number: &BigRational) -> Self {
        f64_around(number).map_or(Self::ENTIRE, |[low, high]| Self { low, high })
    }

    pub fn widened(self, by: f64) -> Self {
        self + Self::new(-by, by)
    }

    pub fn middle(self) -> f64 {
        0.5 * self.low + 0.5 * self.high
    }

    /// The interval lies within this distance of its computed middle.
    pub fn radius(self) -> f64 {
        (self - Self::point(self.middle())).magnitude()
    }

    /// The largest size of a member.
    pub fn magnitude(self) -> f64 {
        self.high.max(-self.low)
    }

    /// The smallest size of a member.
    pub fn mignitude(self) -> f64 {
        self.low.max(-self.high).max(0.0)
    }

    pub fn abs(self) -> Self {
        Self {
            low: self.mignitude(),
            high: self.magnitude(),
        }
    }

    /// What two enclosures of one quantity have in common.
    pub fn meet(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }
}

/// The largest f64 that is at most a + b, by Knuth's two-sum, which finds the rounding error exactly.
fn sum_below(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let b_part = sum - a;
    let error = (a - (sum - b_part)) + (b - b_part);
    // After an overflow the error is NaN, and the step is taken.
    if error >= 0.0 { sum } else { sum.next_down() }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            low: sum_below(self.low, other.low),
            high: -sum_below(-self.high, -other.high),
        }
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self {
            low: -self.high,
            high: -self.low,
        }
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        if self == Self::ZERO || other == Self::ZERO {
            return Self::ZERO;
        }
        if self == Self::ONE {
            return other;
        }
        // The products of the ends are the extremes. `min` and `max` skip the NaN of 0·∞, whose
        // limit is 0; another corner is then 0 or infinite on each side that the product reaches.
        let (a, b) = (self.low * other.low, self.low * other.high);
        let (c, d) = (self.high * other.low, self.high * other.high);
        let mut low = a.min(b).min(c.min(d)).next_down();
        if self.low >= 0.0 && other.low >= 0.0 || self.high <= 0.0 && other.high <= 0.0 {
            low = low.max(0.0);
        }
        Self::new(low, a.max(b).max(c.max(d)).next_up())
    }
}

impl std::iter::Sum for Interval {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}
