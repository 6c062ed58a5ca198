//! The device's logarithm and exponential, for log scales.
//!
//! They use only basic f32 operations, so every target and the C export give the same bits. Their
//! error bounds come from `cargo xtask sweep`, which tries every f32, and not from the derivations.

use core::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

/// [`ln`] is off by at most this part of its result.
pub const LN_ERROR: f64 = 1e-7;
/// [`exp`] is off by at most this part of the exact result.
pub const EXP_ERROR: f64 = 1e-7;
/// The arguments of [`exp`]. Their results are normal numbers.
pub const EXP_DOMAIN: [f32; 2] = [-87.0, 88.0];

/// ln 2 in two parts. The first has 15 bits, so its product with any exponent is exact.
const LN_2_HIGH: f32 = 22_713.0 / 32_768.0;
const LN_2_LOW: f32 = 1.428_606_8e-6;
const FRACTION_BITS: u32 = 23;

/// The natural logarithm of a positive normal number. Any other gives NaN.
#[must_use]
pub fn ln(x: f32) -> f32 {
    if !(f32::MIN_POSITIVE..=f32::MAX).contains(&x) {
        return f32::NAN;
    }
    // x = 2ᵏ·(1 + f), with 1 + f between √½ and √2.
    let k = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i32 >> FRACTION_BITS;
    let f = f32::from_bits(x.to_bits().wrapping_sub((k << FRACTION_BITS) as u32)) - 1.0;
    // ln(1 + f) = 2·artanh(s) = 2s + s·tail. With 2s = f − s·f, the leading term is exact.
    let s = f / (2.0 + f);
    let z = s * s;
    let tail = (((2.0 / 9.0 * z + 2.0 / 7.0) * z + 2.0 / 5.0) * z + 2.0 / 3.0) * z;
    let k = k as f32;
    k * LN_2_HIGH + (f - (s * (f - tail) - k * LN_2_LOW))
}

/// The exponential of a number in [`EXP_DOMAIN`]. Any other gives NaN.
#[must_use]
pub fn exp(v: f32) -> f32 {
    // Adding this rounds to a whole number.
    const SHIFT: f32 = 12_582_912.0;
    let [low, high] = EXP_DOMAIN;
    if !(low..=high).contains(&v) {
        return f32::NAN;
    }
    // eᵛ = 2ᵏ·eʳ, with |r| < 0.35.
    let k = (v * LOG2_E + SHIFT) - SHIFT;
    let r = (v - k * LN_2_HIGH) - k * LN_2_LOW;
    let tail = ((1.0 / 5040.0 * r + 1.0 / 720.0) * r + 1.0 / 120.0) * r + 1.0 / 24.0;
    let tail = (tail * r + 1.0 / 6.0) * r + 0.5;
    (1.0 + (r + tail * r * r)) * f32::from_bits(((k as i32 + 127) as u32) << FRACTION_BITS)
}
