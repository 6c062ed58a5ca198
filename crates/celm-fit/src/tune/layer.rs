//! What tuning hands over.

use super::guide::Penalty;
use super::price::{ROUNDING_ALLOWANCE, rounding};
use super::read_out::Objective;
use super::sums::NormalEquations;
use crate::basis::HiddenLayer;
use nalgebra::DMatrix;

/// A hidden layer and the ridge for its read-out.
#[derive(Clone, Debug)]
pub struct Layer {
    pub basis: HiddenLayer,
    pub ridge: f64,
    pub refined: bool,
    /// Whether its read-out is to have weights of fixed sign.
    pub signed: bool,
}

impl Layer {
    /// The read-out under the guide's penalty.
    pub fn guided_read_out(&self, sums: &NormalEquations, guide: &Penalty) -> DMatrix<f64> {
        let emphasis = &vec![1.0; sums.cross.ncols()];
        let guide = if self.signed { &guide.signed() } else { guide };
        Objective {
            guide,
            ridge: self.ridge,
            emphasis,
        }
        .solve(&self.basis, sums, None)
        .weights
    }

    /// NormalEquations whose ridge read-out has the layer's signs, so that the exact constraints start from it.
    ///
    /// The multipliers of the signs are added to `cross`. They are not for measuring errors.
    pub fn with_signs(&self, sums: &NormalEquations, guide: &Penalty) -> NormalEquations {
        let mut pulled = sums.clone();
        if self.signed {
            let curvature = sums.curvature(&sums.penalty(self.basis.first_neuron(), self.ridge));
            pulled.cross = curvature * self.guided_read_out(sums, guide);
        }
        pulled
    }

    /// Raises the ridge while that brings the rounding estimate down toward its allowance.
    ///
    /// The ridge was chosen on fewer rows, and the same ridge lets weights grow as rows are added.
    pub fn limit_rounding(&mut self, sums: &NormalEquations, guide: &Penalty) {
        let none = Penalty::new(sums.cross.ncols(), Vec::new());
        let guide = if guide.is_quick(self.basis.features()) {
            guide
        } else {
            &none
        };
        let estimate = |layer: &Self| rounding(&layer.basis, &layer.guided_read_out(sums, guide));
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
