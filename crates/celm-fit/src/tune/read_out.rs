//! The ridge read-out under the constraints' penalty.

use super::dense::{add_scaled, apply, column, column_mut, dot};
use super::hinge::{Hinge, exceeded};
use super::penalty::{Block, Penalty};
use super::sums::NormalEquations;
use crate::basis::HiddenLayer;
use nalgebra::{DMatrix, DVector};

/// The weight of an excess over a fixed sign: so large that cutting off what remains costs nothing.
pub(super) const PINNING: f64 = 100.0;

/// What a read-out minimises: Σ over outputs of emphasis · (squared errors + ridge), plus the penalty.
#[derive(Clone, Copy)]
pub(super) struct Objective<'a> {
    pub constraints: &'a Penalty,
    pub ridge: f64,
    /// The weight of each output. Their mean is about 1.
    pub emphasis: &'a [f64],
}

/// The probes of one block that a read-out exceeds.
#[derive(Clone, Debug, Default)]
pub(super) struct Excess {
    pub probes: Vec<usize>,
    pub amounts: Vec<f64>,
    /// The places, among the block's stacked weights, of those that a fixed sign holds back.
    pub pinned: Vec<usize>,
    /// Where the next search starts.
    active: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct ReadOut {
    /// One column for each output.
    pub weights: DMatrix<f64>,
    /// By block of the penalty.
    pub(super) excess: Vec<Excess>,
    /// Each output's sum of squared errors.
    pub errors: Vec<f64>,
    /// The constraints' penalty for one row of data.
    pub penalty: f64,
    /// The objective's value.
    pub cost: f64,
}

impl ReadOut {
    /// What exact constraints will add to an output's mean squared error. To first order, closing
    /// the last of an excess costs twice its penalty.
    pub fn left_to_pay(&self) -> f64 {
        2.0 * self.penalty / self.errors.len() as f64
    }
}

impl Objective<'_> {
    /// The weight of a block's penalty beside its errors.
    pub fn stiffness(&self, block: &Block, rows: f64) -> f64 {
        rows * block
            .outputs
            .iter()
            .map(|&output| self.emphasis[output])
            .fold(0.0, f64::max)
    }

    /// The curvature of the errors and the ridge along a block's stacked read-outs.
    pub fn block_curvature(&self, block: &Block, curvature: &DMatrix<f64>) -> DMatrix<f64> {
        let width = curvature.nrows();
        let mut matrix = DMatrix::zeros(width * block.outputs.len(), width * block.outputs.len());
        for (place, &output) in block.outputs.iter().enumerate() {
            let mut part = matrix.view_mut((place * width, place * width), (width, width));
            part.copy_from(&(curvature * self.emphasis[output]));
        }
        matrix
    }

    /// `near` is a read-out of a like basis with as many features or fewer. It only saves steps.
    pub fn solve(
        &self,
        basis: &HiddenLayer,
        sums: &NormalEquations,
        near: Option<&ReadOut>,
    ) -> ReadOut {
        let ridge = sums.penalty(basis.first_neuron(), self.ridge);
        let mut weights = sums.solve(&ridge);
        let (mut excess, mut penalty, mut cost) = (Vec::new(), 0.0, 0.0);
        for (index, block) in self.constraints.blocks.iter().enumerate() {
            let guess = near.map_or(&[][..], |near| &near.excess[index].active);
            let found = self.constrain(block, basis, sums, &ridge, guess, &mut weights);
            let squares = dot(&found.amounts, &found.amounts);
            penalty += squares;
            cost += self.stiffness(block, sums.rows) * squares;
            excess.push(found);
        }
        let errors = sums.squared_errors(&weights);
        for (output, weights) in weights.column_iter().enumerate() {
            cost += self.emphasis[output]
                * (errors[output] + weights.component_mul(&weights).dot(&ridge));
        }
        ReadOut {
            weights,
            excess,
            errors,
            penalty,
            cost,
        }
    }

    /// Moves the block's columns of `weights` from the free optimum to the penalised one.
    fn constrain(
        &self,
        block: &Block,
        basis: &HiddenLayer,
        sums: &NormalEquations,
        ridge: &DVector<f64>,
        guess: &[usize],
        weights: &mut DMatrix<f64>,
    ) -> Excess {
        let (mut bounds, signs) = (block.bounds(), &self.constraints.signs);
        let is_signed = block.outputs.iter().any(|&output| signs.concern(output));
        if bounds.is_empty() && !is_signed {
            return Excess::default();
        }
        // Two more rows for each weight hold its range. They go feature by feature, so that a guess
        // still fits after the basis has grown.
        let (width, count) = (basis.features(), block.outputs.len());
        let ranges: Vec<_> = block
            .outputs
            .iter()
            .filter(|_| is_signed)
            .map(|&output| signs.on_read_out(basis, output))
            .collect();
        let places: Vec<usize> = (0..ranges.len() * width)
            .map(|index| index % count * width + index / count)
            .collect();
        let mut design = block.design(basis, 2 * places.len());
        for &place in &places {
            let [low, high] = ranges[place / width][place % width];
            for (side, end) in [(-PINNING, low), (PINNING, high)] {
                design[(bounds.len(), place)] = if end.is_finite() { side } else { 0.0 };
                bounds.push(if end.is_finite() { side * end } else { 1.0 });
            }
        }
        let free: Vec<f64> = block
            .outputs
            .iter()
            .flat_map(|&output| column(weights, output))
            .copied()
            .collect();
        let mut start = apply(&design, &free);
        add_scaled(&mut start, -1.0, &bounds);
        if exceeded(&start).is_empty() {
            return Excess::default();
        }
        let problem = Hinge {
            curvature: self.block_curvature(block, &sums.curvature(ridge))
                / self.stiffness(block, sums.rows),
            design,
            start,
        };
        let (shift, excess) =
            problem.minimise(&guess[..guess.partition_point(|&row| row < bounds.len())]);
        for (&output, shift) in block
            .outputs
            .iter()
            .zip(shift.chunks_exact(basis.features()))
        {
            add_scaled(column_mut(weights, output), 1.0, shift);
        }
        for (&output, ranges) in block.outputs.iter().zip(&ranges) {
            for (weight, &[low, high]) in column_mut(weights, output).iter_mut().zip(ranges) {
                *weight = weight.max(low).min(high);
            }
        }
        let active = exceeded(&excess);
        let (probes, ends) = active.split_at(active.partition_point(|&row| row < block.probes()));
        Excess {
            probes: probes.to_vec(),
            amounts: probes.iter().map(|&probe| excess[probe]).collect(),
            pinned: ends
                .iter()
                .map(|row| places[(row - block.probes()) / 2])
                .collect(),
            active,
        }
    }
}
