//! A basis evaluated at many points at once.

use super::dense::{add_applied, add_scaled, column};
use crate::basis::HiddenLayer;
use celm_proof::sigmoid_derivatives::IN_POWERS;
use multiversion::multiversion;
use nalgebra::DMatrix;
use std::ops::Range;

/// Replaces each z with σ(z) − ½, to within 1e-14. It has no branch, so it vectorises.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(super) fn centred_sigmoid(values: &mut [f64]) {
    /// Past this, σ rounds to 0 or 1.
    const SATURATED: f64 = 40.0;
    /// Adding 1.5·2⁵² rounds to an integer, and leaves that integer in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    for value in values {
        let z = value.clamp(-SATURATED, SATURATED);
        let shifted = z * std::f64::consts::LOG2_E + ROUNDER;
        let rest = z - (shifted - ROUNDER) * std::f64::consts::LN_2;
        let power = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
        // The [5/5] Padé approximant of exp(rest) is (even + odd) / (even − odd).
        let square = rest * rest;
        let even = 30240.0 + square * (3360.0 + square * 30.0);
        let odd = rest * (15120.0 + square * (420.0 + square));
        let (above, below) = (power * (even + odd), even - odd);
        *value = 0.5 * (above - below) / (above + below);
    }
}

/// Writes the basis's features at some rows of `points` into `columns`, one feature after another.
pub(super) fn fill(
    basis: &HiddenLayer,
    points: &DMatrix<f64>,
    rows: Range<usize>,
    columns: &mut [f64],
) {
    let input = |index| &column(points, index)[rows.clone()];
    let (affine, neurons) = columns.split_at_mut(basis.first_neuron() * rows.len());
    let (length, weights) = (rows.len().max(1), basis.weights.transpose());
    for (feature, values) in affine.chunks_exact_mut(length).enumerate() {
        match feature {
            0 => values.fill(1.0),
            _ => values.copy_from_slice(input(feature - 1)),
        }
    }
    for (neuron, values) in neurons
        .chunks_exact_mut(length)
        .take(basis.neurons())
        .enumerate()
    {
        values.fill(basis.bias[neuron]);
        add_applied(values, points, rows.start, column(&weights, neuron));
        centred_sigmoid(values);
    }
}

/// The matrix H: one row for each row of `points`, one column for each feature.
pub fn features(basis: &HiddenLayer, points: &DMatrix<f64>) -> DMatrix<f64> {
    let mut matrix = DMatrix::zeros(points.nrows(), basis.features());
    fill(basis, points, 0..points.nrows(), matrix.as_mut_slice());
    matrix
}

/// A derivative of σ − ½, as a polynomial in s = σ − ½.
#[derive(Clone, Debug)]
pub(super) struct Derivative(&'static [f64]);

impl Derivative {
    pub fn new(order: usize) -> Self {
        Self(&IN_POWERS[order][..order + 2])
    }

    pub fn at(&self, s: f64) -> f64 {
        self.0
            .iter()
            .rev()
            .fold(0.0, |sum, coefficient| sum * s + coefficient)
    }

    /// sum += factor · the derivative at each s.
    pub fn add_to(&self, sum: &mut [f64], factor: f64, s: &[f64]) {
        match self.0[..] {
            [_, _] => add_scaled(sum, factor, s),
            [_, _, _] => add_slopes(sum, factor, s),
            _ => sum
                .iter_mut()
                .zip(s)
                .for_each(|(sum, &s)| *sum += factor * self.at(s)),
        }
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn add_slopes(sum: &mut [f64], factor: f64, s: &[f64]) {
    for (sum, s) in sum.iter_mut().zip(s) {
        *sum += factor * (0.25 - s * s);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exact(z: f64) -> f64 {
        0.5 * (0.5 * z).tanh()
    }

    #[test]
    fn the_sigmoid_matches_the_standard_library() {
        let mut arguments: Vec<f64> = (-60_000..60_000).map(|i| f64::from(i) * 1e-3).collect();
        arguments.extend([1e300, -1e300]);
        let mut values = arguments.clone();
        centred_sigmoid(&mut values);
        for (z, value) in arguments.iter().zip(values) {
            assert!((value - exact(*z)).abs() < 1e-14, "at {z}");
        }
    }

    #[test]
    fn each_derivative_is_the_slope_of_the_one_before() {
        for order in 0..9 {
            let (lower, higher) = (Derivative::new(order), Derivative::new(order + 1));
            for z in [-3.0, -0.4, 0.0, 1.7] {
                let slope = (lower.at(exact(z + 1e-5)) - lower.at(exact(z - 1e-5))) / 2e-5;
                let mut sum = [0.0];
                higher.add_to(&mut sum, 1.0, &[exact(z)]);
                assert!((slope - sum[0]).abs() < 1e-7);
            }
        }
    }
}
