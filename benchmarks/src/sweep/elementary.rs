//! Establishes the error bounds of the device's logarithm and exponential.

use super::{BLOCK, PARTIAL_STRIDE, REFERENCE_ERROR};
use anyhow::{Result, ensure};
use elm_embedded::elementary::{EXP_DOMAIN, EXP_ERROR, LN_ERROR, exp, ln};
use rayon::prelude::*;

pub(super) fn run(partial: bool) -> Result<()> {
    check("ln", |x| ln_error(x, ln(x)), LN_ERROR, partial)?;
    check("exp", |v| exp_error(v, exp(v)), EXP_ERROR, partial)
}

/// As a part of the result.
fn ln_error(x: f32, result: f32) -> f64 {
    if !(x.is_normal() && x > 0.0) {
        return unless_nan(result);
    }
    match f64::from(result) - f64::from(x).ln() {
        0.0 => 0.0,
        error => error / f64::from(result),
    }
}

/// As a part of the exact result.
fn exp_error(v: f32, result: f32) -> f64 {
    if !(EXP_DOMAIN[0]..=EXP_DOMAIN[1]).contains(&v) {
        return unless_nan(result);
    }
    f64::from(result) / f64::from(v).exp() - 1.0
}

/// Outside its domain a function must give NaN, on which the kernel and the on-line check fail.
fn unless_nan(result: f32) -> f64 {
    if result.is_nan() { 0.0 } else { f64::INFINITY }
}

fn check(name: &str, error: impl Fn(f32) -> f64 + Sync, bound: f64, partial: bool) -> Result<()> {
    // Sizes are ordered as their bits are, with NaN the largest.
    let size = |bits: u32| (error(f32::from_bits(bits)).abs().to_bits(), bits);
    let stride = if partial { PARTIAL_STRIDE } else { 1 };
    let blocks = (0..=u32::MAX / BLOCK).into_par_iter().filter_map(|block| {
        let offsets = (0..BLOCK).step_by(stride);
        offsets.map(|offset| size(block * BLOCK + offset)).max()
    });
    let (worst, at) = blocks.max().unwrap_or_default();
    let (worst, at) = (f64::from_bits(worst), f32::from_bits(at));
    println!("{name}: worst relative error {worst:.5e} at {at:e}, bound {bound:e}");
    ensure!(
        worst + REFERENCE_ERROR <= bound,
        "the error of {name} at {at:e} exceeds the bound"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_wrong_result_is_found() {
        for (place, wrong) in [
            (2.0, 0.693_147_3),
            (2.0, f32::NAN),
            (1.0, 1e-30),
            (-2.0, 0.0),
        ] {
            let error = |x| if x == place { ln_error(x, wrong) } else { 0.0 };
            let complaint = check("ln", error, LN_ERROR, true).unwrap_err().to_string();
            assert!(complaint.contains(&format!("at {place:e} exceeds")));
        }
        assert!(exp_error(1.0, 2.718_282_5) > EXP_ERROR && exp_error(89.0, 1.0) > EXP_ERROR);
    }
}
