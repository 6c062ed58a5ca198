//! The ridge read-out under the guide's penalty, by Newton's method.

use super::dense::{Cholesky, add_scaled, add_square, apply, column, column_mut, dot};
use super::guide::{Block, Guide};
use super::sums::Sums;
use crate::basis::Basis;
use nalgebra::{DMatrix, DVector};

/// Newton's method ends once the same probes are in excess twice. This many steps end it anyway.
const MOST_STEPS: usize = 25;

/// What a read-out minimises: Σ over outputs of emphasis · (squared errors + ridge), plus the penalty.
#[derive(Clone, Copy)]
pub(super) struct Objective<'a> {
    pub guide: &'a Guide,
    pub ridge: f64,
    /// The weight of each output. Their mean is about 1.
    pub emphasis: &'a [f64],
}

/// The probes of one block that a read-out exceeds.
#[derive(Clone, Debug, Default)]
pub(super) struct Excess {
    pub probes: Vec<usize>,
    pub amounts: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(super) struct ReadOut {
    /// One column for each output.
    pub weights: DMatrix<f64>,
    /// By block of the guide.
    pub excess: Vec<Excess>,
    /// Each output's sum of squared errors.
    pub errors: Vec<f64>,
    /// The guide's penalty for one row of data.
    pub penalty: f64,
    /// The objective's value.
    pub cost: f64,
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
    pub fn solve(&self, basis: &Basis, sums: &Sums, near: Option<&ReadOut>) -> ReadOut {
        let ridge = sums.penalty(basis.first_neuron(), self.ridge);
        let mut weights = sums.solve(&ridge);
        let (mut excess, mut penalty, mut cost) = (Vec::new(), 0.0, 0.0);
        for (index, block) in self.guide.blocks.iter().enumerate() {
            let guess = near.map_or(&[][..], |near| &near.excess[index].probes);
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
        basis: &Basis,
        sums: &Sums,
        ridge: &DVector<f64>,
        guess: &[usize],
        weights: &mut DMatrix<f64>,
    ) -> Excess {
        let bounds = block.bounds();
        if bounds.is_empty() {
            return Excess::default();
        }
        let design = block.design(basis);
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
        let (shift, excess) = problem.minimise(guess);
        for (&output, shift) in block
            .outputs
            .iter()
            .zip(shift.chunks_exact(basis.features()))
        {
            add_scaled(column_mut(weights, output), 1.0, shift);
        }
        let probes = exceeded(&excess);
        Excess {
            amounts: probes.iter().map(|&probe| excess[probe]).collect(),
            probes,
        }
    }
}

fn exceeded(excess: &[f64]) -> Vec<usize> {
    (0..excess.len())
        .filter(|&probe| excess[probe] > 0.0)
        .collect()
}

/// Minimise xᵀ·curvature·x + Σ max(0, start + design·x)².
struct Hinge {
    curvature: DMatrix<f64>,
    design: DMatrix<f64>,
    start: Vec<f64>,
}

impl Hinge {
    /// The minimum if exactly `probes` were in excess, and every probe's excess there.
    fn newton(&self, probes: &[usize]) -> (Vec<f64>, Vec<f64>) {
        let rows = self.design.select_rows(probes);
        let start: Vec<f64> = probes.iter().map(|&probe| self.start[probe]).collect();
        let mut x: Vec<f64> = (0..rows.ncols())
            .map(|index| -dot(column(&rows, index), &start))
            .collect();
        let mut matrix = self.curvature.clone();
        add_square(&mut matrix, rows.as_slice(), probes.len());
        Cholesky::new(matrix).solve(&mut x);
        let mut excess = apply(&self.design, &x);
        add_scaled(&mut excess, 1.0, &self.start);
        (x, excess)
    }

    fn minimise(&self, guess: &[usize]) -> (Vec<f64>, Vec<f64>) {
        let (mut x, mut excess) = match guess {
            [] => (vec![0.0; self.design.ncols()], self.start.clone()),
            _ => self.newton(guess),
        };
        let mut probes = exceeded(&excess);
        if probes == guess {
            return (x, excess);
        }
        for _ in 0..MOST_STEPS {
            let (mut step, mut change) = self.newton(&probes);
            if exceeded(&change) == probes {
                return (step, change);
            }
            add_scaled(&mut step, -1.0, &x);
            add_scaled(&mut change, -1.0, &excess);
            let length = self.best_length(&x, &step, &excess, &change);
            add_scaled(&mut x, length, &step);
            add_scaled(&mut excess, length, &change);
            probes = exceeded(&excess);
        }
        (x, excess)
    }

    /// Along a step the objective is convex and piecewise quadratic, so its slope has one root.
    fn best_length(&self, x: &[f64], step: &[f64], excess: &[f64], change: &[f64]) -> f64 {
        let bent = apply(&self.curvature, step);
        let (slope, bend) = (dot(&bent, x), dot(&bent, step));
        let pairs = excess
            .iter()
            .zip(change)
            .map(|(&excess, &change)| (excess, change));
        let involved: Vec<(f64, f64)> = pairs
            .filter(|(excess, change)| excess.max(excess + change) > 0.0)
            .collect();
        let (mut low, mut high, mut length) = (0.0, 1.0, 1.0);
        for _ in 0..MOST_STEPS {
            let (mut slope, mut bend) = (slope + length * bend, bend);
            for (excess, change) in &involved {
                let excess = excess + length * change;
                if excess > 0.0 {
                    slope += excess * change;
                    bend += change * change;
                }
            }
            *(if slope > 0.0 { &mut high } else { &mut low }) = length;
            let next = length - slope / bend;
            if (next - length).abs() <= 1e-6 * length || low == high {
                break;
            }
            length = if low < next && next < high {
                next
            } else {
                0.5 * (low + high)
            };
        }
        length
    }
}
