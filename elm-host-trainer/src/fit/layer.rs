//! What tuning hands over.

use super::guide::Guide;
use super::price::{Price, ROUNDING_ALLOWANCE};
use super::read_out::Objective;
use super::sums::Sums;
use crate::basis::Basis;
use nalgebra::DMatrix;

/// A hidden layer and the ridge for its read-out.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub basis: Basis,
    pub ridge: f64,
    pub refined: bool,
}

impl Layer {
    /// The read-out under the guide's penalty.
    pub fn guided_read_out(&self, sums: &Sums, guide: &Guide) -> DMatrix<f64> {
        let emphasis = &vec![1.0; sums.cross.ncols()];
        Objective {
            guide,
            ridge: self.ridge,
            emphasis,
        }
        .solve(&self.basis, sums, None)
        .weights
    }

    /// Raises the ridge while that brings the rounding estimate down toward its allowance.
    ///
    /// The ridge was chosen on fewer rows, and the same ridge lets weights grow as rows are added.
    pub fn limit_rounding(&mut self, sums: &Sums, guide: &Guide) {
        let rounding =
            |layer: &Self| Price::rounding(&layer.basis, &layer.guided_read_out(sums, guide));
        let mut current = rounding(self);
        while current > ROUNDING_ALLOWANCE {
            let firmer = Self {
                ridge: 4.0 * sums.usable_ridge(self.ridge),
                ..self.clone()
            };
            let next = rounding(&firmer);
            if next.is_nan() || next > 0.95 * current {
                break;
            }
            (*self, current) = (firmer, next);
        }
    }
}
