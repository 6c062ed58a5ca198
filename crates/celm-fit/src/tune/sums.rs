//! All that a least-squares fit needs to know of its rows: sums of products.

use super::dense::{Cholesky, add_square, apply, column, column_mut, dot};
use super::features::fill;
use super::prior::Prior;
use super::rows::Rows;
use crate::basis::{HiddenLayer, RidgeProblem};
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use std::ops::Range;

/// Rows whose features are held at once: few enough to stay in the cache.
pub(super) const BLOCK: usize = 256;
/// Rows in one thread's share of a sum. It is fixed, so that threads never change the result.
const SHARE: usize = 8 * BLOCK;
/// The least ridge for each row. Below it, weights grow until f32 rounding outweighs what they gain.
const LEAST_RIDGE: f64 = 1e-12;
/// The linear term's share of the ridge: next to nothing, but it settles collinear inputs.
const LINEAR_SHARE: f64 = 1e-4;

/// With H the features of some rows and Y their outputs: HᵀH, HᵀY and the diagonal of YᵀY.
#[derive(Clone, Debug)]
pub struct NormalEquations {
    pub gram: DMatrix<f64>,
    pub cross: DMatrix<f64>,
    pub squares: DVector<f64>,
    pub rows: f64,
}

/// Adds up `part` of each share of the rows, in a fixed order, with few matrices alive at once.
pub(super) fn sum_shares(
    rows: Range<usize>,
    part: &(impl Fn(Range<usize>) -> DMatrix<f64> + Sync),
) -> DMatrix<f64> {
    if rows.len() <= SHARE {
        return part(rows);
    }
    let middle = rows.start + (rows.len() / 2).next_multiple_of(BLOCK);
    let (first, second) = rayon::join(
        || sum_shares(rows.start..middle, part),
        || sum_shares(middle..rows.end, part),
    );
    first + second
}

pub(super) fn blocks(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone()
        .step_by(BLOCK)
        .map(move |start| start..rows.end.min(start + BLOCK))
}

/// Writes some features at a block of the points, one feature after another.
pub(super) trait Fill: Fn(&DMatrix<f64>, Range<usize>, &mut [f64]) + Sync {}
impl<F: Fn(&DMatrix<f64>, Range<usize>, &mut [f64]) + Sync> Fill for F {}

/// AᵀA, where `fill` writes a block of A's rows, one column after another.
fn sum_of_squares(
    rows: usize,
    width: usize,
    fill: impl Fn(Range<usize>, &mut [f64]) + Sync,
) -> DMatrix<f64> {
    let mut all = sum_shares(0..rows, &|share| {
        let mut sum = DMatrix::zeros(width, width);
        let mut buffer = vec![0.0; width * BLOCK.min(share.len())];
        for block in blocks(share) {
            let columns = &mut buffer[..width * block.len()];
            fill(block.clone(), columns);
            add_square(&mut sum, columns, block.len());
        }
        sum
    });
    all.fill_lower_triangle_with_upper_triangle();
    all
}

/// Multiplies each row of `columns` by the root of its weight.
pub(super) fn weigh(columns: &mut [f64], weights: &[f64]) {
    if weights.iter().any(|&weight| weight != 1.0) {
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        for column in columns.chunks_exact_mut(roots.len()) {
            column
                .iter_mut()
                .zip(&roots)
                .for_each(|(value, root)| *value *= root);
        }
    }
}

/// The matrix of the quadratic form that is a read-out's cost under the prior.
pub(super) fn bending(basis: &HiddenLayer, prior: &Prior) -> DMatrix<f64> {
    sum_of_squares(prior.len(), basis.features(), |block, columns| {
        prior.fill(block, columns, |points, block, columns| {
            fill(basis, points, block, columns)
        });
    })
}

impl NormalEquations {
    pub fn new(basis: &HiddenLayer, rows: &Rows) -> Self {
        Self::with_prior(basis, rows, &Prior::none(basis.inputs()))
    }

    pub(super) fn with_prior(basis: &HiddenLayer, rows: &Rows, prior: &Prior) -> Self {
        let fill =
            |points: &DMatrix<f64>, block, columns: &mut [f64]| fill(basis, points, block, columns);
        Self::of_features(basis.features(), rows, prior, fill)
    }

    /// The sums of each set of rows.
    pub fn of_each(basis: &HiddenLayer, parts: &[Rows]) -> Vec<Self> {
        parts
            .par_iter()
            .map(|rows| Self::new(basis, rows))
            .collect()
    }

    /// `fill` writes the `count` features of a block of points, one feature after another.
    pub(super) fn of_features(count: usize, rows: &Rows, prior: &Prior, fill: impl Fill) -> Self {
        let outputs = rows.outputs.ncols();
        let width = count + outputs;
        let all = sum_of_squares(rows.len(), width, |block, columns| {
            let (features, targets) = columns.split_at_mut(count * block.len());
            fill(&rows.inputs, block.clone(), features);
            for (output, target) in targets.chunks_exact_mut(block.len()).enumerate() {
                target.copy_from_slice(&column(&rows.outputs, output)[block.clone()]);
            }
            weigh(columns, &rows.weights[block]);
        });
        let sums = Self {
            gram: all.view((0, 0), (count, count)).into_owned(),
            cross: all.view((0, count), (count, outputs)).into_owned(),
            squares: DVector::from_fn(outputs, |output, _| all[(count + output, count + output)]),
            rows: rows.count,
        };
        match prior.len() {
            0 => sums,
            sags => sums.with(&sum_of_squares(sags, count, |block, columns| {
                prior.fill(block, columns, &fill)
            })),
        }
    }

    /// Adds a prior's [`bending`] for each row. The errors then include its cost.
    pub(super) fn with(mut self, bending: &DMatrix<f64>) -> Self {
        self.gram += bending * self.rows;
        self
    }

    pub fn add(&mut self, other: &Self) {
        self.gram += &other.gram;
        self.cross += &other.cross;
        self.squares += &other.squares;
        self.rows += other.rows;
    }

    /// The sums over all of `parts`, of which there is at least one.
    pub fn total<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut parts = parts.into_iter();
        let mut total = parts.next().expect("a fit has some rows").clone();
        parts.for_each(|part| total.add(part));
        total
    }

    /// The sums of some of the features.
    pub fn select(&self, features: &[usize]) -> Self {
        let count = features.len();
        Self {
            gram: DMatrix::from_fn(count, count, |i, j| self.gram[(features[i], features[j])]),
            cross: self.cross.select_rows(features),
            squares: self.squares.clone(),
            rows: self.rows,
        }
    }

    /// Each output's sum of squared errors under a read-out.
    pub fn squared_errors(&self, read_out: &DMatrix<f64>) -> Vec<f64> {
        let error = |output| {
            let weights = column(read_out, output);
            let fitted = dot(weights, &apply(&self.gram, weights));
            (self.squares[output] - 2.0 * dot(weights, column(&self.cross, output)) + fitted)
                .max(0.0)
        };
        (0..read_out.ncols()).map(error).collect()
    }

    pub fn mean_squared_errors(&self, read_out: &DMatrix<f64>) -> Vec<f64> {
        self.squared_errors(read_out)
            .iter()
            .map(|errors| errors / self.rows)
            .collect()
    }

    /// The mean over the outputs.
    pub fn mean_squared_error(&self, read_out: &DMatrix<f64>) -> f64 {
        self.mean_squared_errors(read_out).iter().sum::<f64>() / read_out.ncols() as f64
    }

    /// The ridge that is used when `ridge` is asked for.
    pub fn usable_ridge(&self, ridge: f64) -> f64 {
        ridge.max(LEAST_RIDGE * self.rows)
    }

    /// The ridge on each feature. The constant is free, and the linear term nearly so.
    pub fn penalty(&self, first_neuron: usize, ridge: f64) -> DVector<f64> {
        DVector::from_fn(self.gram.nrows(), |feature, _| match feature {
            0 => 0.0,
            _ if feature < first_neuron => self.usable_ridge(LINEAR_SHARE * ridge),
            _ => self.usable_ridge(ridge),
        })
    }

    pub fn problem(&self, basis: &HiddenLayer, ridge: f64) -> RidgeProblem {
        RidgeProblem {
            gram: self.gram.clone(),
            cross: self.cross.clone(),
            penalty: self.penalty(basis.first_neuron(), ridge),
            squares: self.squares.sum(),
            rows: self.rows,
        }
    }

    /// HᵀH plus the ridge.
    pub(super) fn curvature(&self, penalty: &DVector<f64>) -> DMatrix<f64> {
        let mut matrix = self.gram.clone();
        matrix.set_diagonal(&(self.gram.diagonal() + penalty));
        matrix
    }

    /// The unconstrained read-out, one column for each output.
    pub fn solve(&self, penalty: &DVector<f64>) -> DMatrix<f64> {
        let factor = Cholesky::new(self.curvature(penalty));
        let mut read_out = self.cross.clone();
        for output in 0..read_out.ncols() {
            factor.solve(column_mut(&mut read_out, output));
        }
        read_out
    }
}
