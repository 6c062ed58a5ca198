//! What a candidate costs beside its error: rounding on the device, and work for the prover.

use super::dense::column;
use super::read_out::ReadOut;
use crate::basis::Basis;

/// The relative error of one f32 operation.
const UNIT_ROUNDING: f64 = f32::EPSILON as f64 / 2.0;
/// Roughly the error of the device's σ.
const ACTIVATION_ERROR: f64 = 1.3e-7;

/// The rounding estimate, in units of an output's spread, past which the loss rises quickly.
/// A range is at least two spreads, so this is at most 0.05% of it.
pub(super) const ROUNDING_ALLOWANCE: f64 = 1e-3;

#[derive(Clone, Debug)]
pub(super) struct Price {
    /// An estimate of the largest rounding bound on an output, in scaled units.
    pub rounding: f64,
    /// The guide's penalty that is left, which exact constraints will turn into error.
    pub penalty: f64,
}

impl Price {
    pub fn new(basis: &Basis, read_out: &ReadOut) -> Self {
        Self {
            rounding: Self::rounding(basis, &read_out.weights),
            penalty: read_out.penalty,
        }
    }

    pub fn rounding(basis: &Basis, read_out: &nalgebra::DMatrix<f64>) -> f64 {
        let (first, inputs) = (basis.first_neuron(), basis.inputs() as f64);
        // A neuron errs by its activation, by its pre-activation at a slope of up to ¼, and in the sums after it.
        let errors: Vec<f64> = (0..basis.neurons())
            .map(|neuron| {
                let size = basis.weights.row(neuron).abs().sum() + basis.bias[neuron].abs();
                ACTIVATION_ERROR
                    + UNIT_ROUNDING
                        * (0.25 * (inputs + 1.0) * size + (basis.neurons() as f64).sqrt())
            })
            .collect();
        let rounding = |output| -> f64 {
            column(read_out, output)[first..]
                .iter()
                .zip(&errors)
                .map(|(weight, error)| weight.abs() * error)
                .sum()
        };
        (0..read_out.ncols()).map(rounding).fold(0.0, f64::max)
    }
}
