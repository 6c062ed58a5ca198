//! What tuning hands over.

use super::dense::{column, dot};
use super::features::features;
use super::penalty::Penalty;
use super::prior::Prior;
use super::read_out::{Objective, ReadOut};
use super::rows::Rows;
use super::sums::{NormalEquations, bending};
use crate::basis::HiddenLayer;
use nalgebra::{DMatrix, DVector};
use std::time::Instant;

/// The relative error of one f32 operation.
const UNIT_ROUNDING: f64 = f32::EPSILON as f64 / 2.0;
/// Roughly the error of the device's σ.
const ACTIVATION_ERROR: f64 = 1.3e-7;
/// The rounding estimate, in units of an output's spread, past which the loss rises quickly.
/// A range is at least two spreads, so this is at most 0.05% of it.
pub(super) const ROUNDING_ALLOWANCE: f64 = 1e-3;

/// A hidden layer, and the ridge and the prior for its read-out.
#[derive(Clone, Debug)]
pub struct Layer {
    pub basis: HiddenLayer,
    pub ridge: f64,
    pub(crate) prior: Prior,
    /// Where the device measures each input from.
    pub(crate) centre: Vec<f64>,
    pub refined: bool,
    /// Whether its read-out is to have weights of fixed sign.
    pub signed: bool,
    /// The penalty that has its worst points, which its read-out is then to start from.
    pub(crate) hardened: Option<Penalty>,
    /// What those points added to the loss of its candidate.
    pub(crate) excess: f64,
}

/// An estimate of the largest rounding bound on an output. The real bound comes with the proof.
pub(super) fn rounding(basis: &HiddenLayer, read_out: &DMatrix<f64>, centre: &[f64]) -> f64 {
    let (inputs, neurons) = (basis.inputs() as f64, basis.neurons() as f64);
    // A neuron errs by its activation, by its argument at a slope of up to ¼, and in the sums after it.
    let error = |neuron: usize| {
        let weights = basis.weights.row(neuron);
        let bias = (basis.bias[neuron]
            + weights.iter().zip(centre).map(|(w, u)| w * u).sum::<f64>())
        .abs();
        // Its argument's error counts only where σ is not yet flat.
        let size = bias + weights.abs().sum().min(bias + 8.0 * inputs);
        ACTIVATION_ERROR + UNIT_ROUNDING * (0.25 * (inputs + 1.0) * size + neurons.sqrt())
    };
    let errors: Vec<f64> = (0..basis.neurons()).map(error).collect();
    let sizes = read_out.abs();
    let of_output = |output| dot(&column(&sizes, output)[basis.first_neuron()..], &errors);
    (0..read_out.ncols()).map(of_output).fold(0.0, f64::max)
}

impl Layer {
    pub(crate) fn with_prior(&self, sums: NormalEquations) -> NormalEquations {
        match self.prior.len() {
            0 => sums,
            _ => sums.with(&bending(&self.basis, &self.prior)),
        }
    }

    /// The read-out with the constraints as a penalty.
    pub(crate) fn penalised_read_out(
        &self,
        sums: &NormalEquations,
        constraints: &Penalty,
    ) -> ReadOut {
        let emphasis = &vec![1.0; sums.cross.ncols()];
        let constraints = if self.signed {
            &constraints.signed()
        } else {
            let own = self.hardened.as_ref();
            own.filter(|_| !constraints.is_empty())
                .unwrap_or(constraints)
        };
        Objective {
            constraints,
            ridge: self.ridge,
            emphasis,
        }
        .solve(&self.basis, sums, None)
    }

    /// The sums under row weights with which least squares has about the least largest error.
    ///
    /// Lawson's algorithm multiplies each weight by its row's error, again and again.
    pub(crate) fn levelled(
        &self,
        rows: &Rows,
        constraints: &Penalty,
        deadline: Instant,
    ) -> NormalEquations {
        const ROUNDS: usize = 60;
        /// A row whose weight has died out must be able to come back.
        const LEAST_WEIGHT: f64 = 1e-4;
        let (values, mut weighted) = (features(&self.basis, &rows.inputs), rows.clone());
        let (mut factors, mut best) = (DVector::repeat(rows.len(), 1.0), None);
        for _ in 0..ROUNDS {
            weighted.weights = rows
                .weights
                .iter()
                .zip(&factors)
                .map(|(a, b)| a * b)
                .collect();
            let sums = self.with_prior(NormalEquations::new(&self.basis, &weighted));
            let residuals =
                &rows.outputs - &values * self.penalised_read_out(&sums, constraints).weights;
            let errors = DVector::from_fn(rows.len(), |row, _| {
                residuals.row(row).amax() * rows.weights[row].sqrt()
            });
            if best.as_ref().is_none_or(|(least, _)| errors.max() < *least) {
                best = Some((errors.max(), sums));
            }
            factors.component_mul_assign(&errors);
            celm_base::cancel::checkpoint();
            if !factors.mean().is_normal() || Instant::now() >= deadline {
                break;
            }
            factors = (&factors / factors.mean()).add_scalar(LEAST_WEIGHT);
        }
        best.expect("there is a first round").1
    }

    /// The mean squared error that the search expected of exact constraints.
    pub(crate) fn expected_error(&self, sums: &NormalEquations, constraints: &Penalty) -> f64 {
        if !constraints.is_quick(self.basis.features()) {
            return f64::INFINITY;
        }
        let read_out = self.penalised_read_out(sums, constraints);
        sums.mean_squared_error(&read_out.weights) + read_out.left_to_pay()
    }

    /// Normal equations whose ridge read-out has the layer's signs, or its margins, so that the
    /// exact constraints start from it.
    ///
    /// Their multipliers are added to `cross`. They are not for measuring errors.
    pub fn pulled(&self, sums: &NormalEquations, constraints: &Penalty) -> NormalEquations {
        let mut pulled = sums.clone();
        if self.signed || self.hardened.is_some() {
            let curvature = sums.curvature(&sums.penalty(self.basis.first_neuron(), self.ridge));
            pulled.cross = curvature * self.penalised_read_out(sums, constraints).weights;
        }
        pulled
    }

    /// Raises the ridge while that brings the rounding estimate down toward its allowance.
    ///
    /// The ridge was chosen on fewer rows, and the same ridge lets weights grow as rows are added.
    pub fn limit_rounding(&mut self, sums: &NormalEquations, constraints: &Penalty) {
        let none = Penalty::none(0);
        let constraints = if constraints.is_quick(self.basis.features()) {
            constraints
        } else {
            &none
        };
        let estimate = |layer: &Self| {
            rounding(
                &layer.basis,
                &layer.penalised_read_out(sums, constraints).weights,
                &layer.centre,
            )
        };
        let mut current = estimate(self);
        while current > ROUNDING_ALLOWANCE {
            let firmer = Self {
                ridge: 4.0 * sums.usable_ridge(self.ridge),
                ..self.clone()
            };
            let next = estimate(&firmer);
            if next.is_nan() || next > 0.95 * current {
                break;
            }
            (*self, current) = (firmer, next);
        }
    }
}
