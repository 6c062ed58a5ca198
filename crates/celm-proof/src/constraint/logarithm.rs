//! The natural logarithm of a rational number, between two rationals. No library is trusted.

use super::number::{exactly, f64_around};
use elm_embedded::format::Scales;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

/// The binary places of the arithmetic.
const PLACES: usize = 128;
/// [`artanh`] is off by less than this, in the last place.
const ARTANH_ERROR: i64 = 128;
/// Exceeds the distance between the ends of [`ln`], for any number of under a million bits.
pub(crate) const LN_WIDTH: f64 = 1e-29;

/// A box in the network's coordinates that holds `domain`, unless a log scale is not positive on it.
pub(crate) fn network_domain(domain: &[[f64; 2]], scales: Scales) -> Option<Vec<[f64; 2]>> {
    let range = |(input, &[low, high]): (usize, &[f64; 2])| {
        if !scales.is_log_input(input) {
            return Some([low, high]);
        }
        let ([low, _], [_, high]) = (ln(&exactly(low))?, ln(&exactly(high))?);
        Some([f64_around(&low)?[0], f64_around(&high)?[1]])
    };
    domain.iter().enumerate().map(range).collect()
}

/// A lower and an upper bound on the logarithm of `x`, if that is positive.
pub(crate) fn ln(x: &BigRational) -> Option<[BigRational; 2]> {
    if !x.is_positive() {
        return None;
    }
    if x.is_one() {
        return Some(Default::default());
    }
    // x = 2ᵏ·a/b with a/b between ½ and 2, and ln(a/b) = 2·artanh((a − b)/(a + b)).
    let k = x.numer().bits() as i64 - x.denom().bits() as i64;
    let (a, b) = (x.numer() << (-k).max(0), x.denom() << k.max(0));
    let gap = &a - &b;
    let fraction = gap.signum() * artanh(&gap.abs(), &(a + b));
    let half = fraction + k * artanh(&1.into(), &3.into());
    let error = ARTANH_ERROR * (1 + k.abs());
    Some([-error, error].map(|by| BigRational::new(2 * (&half + by), BigInt::one() << PLACES)))
}

/// Σ s²ⁿ⁺¹/(2n + 1) for s = `above`/`below` from 0 to ⅓, in units of the last place.
///
/// Each power is short by under 2: a ninth of the shortfall before, under ⅓ from s², and 1 from
/// rounding down. So each of at most 41 terms is short by under 3, and those left out add under 3.
fn artanh(above: &BigInt, below: &BigInt) -> BigInt {
    let mut power = (above << PLACES) / below;
    let square = &power * &power;
    let (mut sum, mut odd) = (BigInt::zero(), 1u32);
    while !power.is_zero() {
        sum += &power / odd;
        power = (power * &square) >> (2 * PLACES);
        odd += 2;
    }
    sum
}
