//! One entry of the Jacobian: its integers, and how far they are from the rounded network's slope.
//!
//! That slope is linear + Σ factor·s′(z). The device has the square q of each sigmoid, where
//! `STEEPEST` − q is within `STEEPNESS_ERROR` of 2¹⁶·s′(z). So it adds up base + Σ weight·q, with
//! each weight near −factor / (2¹⁶·scale).

use super::expansion::{self, Expansion};
use super::round::scale_for;
use super::weights::ONE;
use celm_proof::cell::Outline;
use celm_proof::interval::Interval;
use elm_embedded::fixed::sigmoid::{STEEPEST, STEEPNESS_ERROR};

#[derive(Clone, Debug)]
pub struct Slope {
    pub scale: f64,
    /// The rounded network's slope is at most this.
    pub size: f64,
    /// Modulo 2³².
    pub base: i32,
    /// One for each neuron.
    pub weights: Vec<i16>,
    /// The device's slope is within this of the rounded network's, if its sum fits an i32.
    pub arithmetic_error: f64,
}

impl Slope {
    /// `rounded` is the rounded network's slope.
    pub fn new(rounded: &Expansion, outline: &Outline, effort: f64) -> Self {
        let factors = || rounded.terms.iter().map(|term| term.factors[0]);
        let largest = factors().map(Interval::magnitude).fold(0.0, f64::max);
        let (scale, size) = scale_for(rounded, largest, outline, effort);
        let weight = |factor: Interval| (-factor.middle() / (ONE * scale)).round() as i16;
        let weights: Vec<_> = factors().map(weight).collect();
        let linear = (rounded.affine.constant.middle() / scale).round();

        let point = |number: f64| Interval::point(number);
        let errors = factors().zip(&weights).map(|(factor, &weight)| {
            let weight = Interval::point(weight) * point(scale);
            let missed = (factor + weight * point(ONE)).abs();
            missed * point(expansion::STEEPEST) + weight.abs() * point(STEEPNESS_ERROR)
        });
        let missed = (rounded.affine.constant - point(linear) * point(scale)).abs();
        let total: i64 = weights.iter().map(|&weight| i64::from(weight)).sum();
        Self {
            scale,
            size,
            base: (linear as i64 - i64::from(STEEPEST) * total) as i32,
            arithmetic_error: (missed + errors.sum()).high,
            weights,
        }
    }
}
