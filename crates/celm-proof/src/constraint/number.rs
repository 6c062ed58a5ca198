//! Decimal numbers, read and written exactly.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

/// Keeps exact arithmetic quick, and is far past anything that f64 can tell apart.
const MAX_DIGITS: usize = 400;
const MAX_EXPONENT: u32 = 400;
const MAX_BITS: u64 = 4096;

/// The value of a literal such as `-1.5e-3`, unless it is malformed or absurdly long.
pub(super) fn parse_decimal(text: &str) -> Option<BigRational> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: i32 = exponent.parse().ok()?;
    if mantissa.len() > MAX_DIGITS || exponent.unsigned_abs() > MAX_EXPONENT {
        return None;
    }
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits: BigInt = format!("{whole}{fraction}").parse().ok()?;
    Some(BigRational::from(digits) * ten().pow(exponent - fraction.len() as i32))
}

/// The literal for `number`, if it has a short enough one.
pub(super) fn write_decimal(number: &BigRational) -> Option<String> {
    let mut scaled = number.abs();
    for places in 0..MAX_DIGITS / 2 {
        if scaled.is_integer() {
            let digits = format!(
                "{:0>width$}",
                scaled.numer().to_string(),
                width = places + 1
            );
            let (whole, fraction) = digits.split_at(digits.len() - places);
            let sign = if number.is_negative() { "-" } else { "" };
            let point = if places == 0 { "" } else { "." };
            return Some(format!("{sign}{whole}{point}{fraction}"));
        }
        scaled *= ten();
    }
    None
}

pub(super) fn is_manageable(number: &BigRational) -> bool {
    number.numer().bits() <= MAX_BITS && number.denom().bits() <= MAX_BITS
}

pub(super) fn ten() -> BigRational {
    BigRational::from(BigInt::from(10))
}

/// The exact value of a finite float. Any other gives zero.
pub fn exactly(number: impl Into<f64>) -> BigRational {
    BigRational::from_float(number.into()).unwrap_or_default()
}

/// The nearest finite f64 on either side. The conversion is checked in exact arithmetic, not trusted.
pub(crate) fn f64_around(number: &BigRational) -> Option<[f64; 2]> {
    let near = number.to_f64()?;
    let candidates = [
        [near, near],
        [near.next_down(), near],
        [near, near.next_up()],
    ];
    candidates.into_iter().find(|&[low, high]| {
        low.is_finite() && high.is_finite() && exactly(low) <= *number && *number <= exactly(high)
    })
}
