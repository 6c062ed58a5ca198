//! Chooses a hidden layer and a ridge for rows in scaled units. It knows nothing of files or proofs.
//!
//! A random pool is drawn once. Tracks grow networks from it on some folds and score them on others;
//! the search picks among them; and the whole choice is repeated without each judging fold.

mod dense;
mod extent;
mod features;
mod folds;
mod guide;
mod hinge;
mod layer;
mod network;
mod plan;
pub mod pool;
mod price;
mod quadratic;
mod read_out;
mod refine;
mod rows;
mod search;
mod select;
mod signs;
mod sums;
mod track;
#[expect(clippy::module_inception, reason = "it holds the function `tune`")]
mod tune;

pub use features::features;
pub(crate) use folds::FoldSet;
pub use folds::{Folds, number};
pub use guide::Penalty;
pub(crate) use guide::{SampledInequality, Term};
pub use layer::Layer;
pub(crate) use plan::MOST_KEPT;
pub use plan::{Overrides, Plan, Size};
pub use rows::Rows;
pub(crate) use select::pulled_neurons;
pub use sums::NormalEquations;
pub use tune::Choice;

use crate::basis::HiddenLayer;
use nalgebra::DMatrix;
use rand::Rng;

/// Tunes with no constraints, for any number of inputs: the hidden layer, and its ridge read-out.
///
/// There must be at least [`Folds::FEWEST`] rows.
pub fn unconstrained(
    rows: &Rows,
    pool: &HiddenLayer,
    overrides: Overrides,
    rng: &mut impl Rng,
) -> (HiddenLayer, DMatrix<f64>) {
    let folds = Folds::deal(rows.clone(), &(0..rows.len()).collect::<Vec<_>>(), rng);
    let plan = Plan::new(&folds, pool, overrides, rng).without_outer_folds();
    let pool_sums = NormalEquations::of_each(pool, &plan.folds.parts());
    let guide = Penalty::new(rows.outputs.ncols(), Vec::new());
    let layer = plan
        .tune(&folds, pool, &pool_sums, &guide, f64::INFINITY)
        .choice
        .guided;
    let read_out = layer.guided_read_out(&NormalEquations::new(&layer.basis, rows), &guide);
    (layer.basis, read_out)
}

/// An output whose squared error is below this share of the mean has little left to gain.
const SATISFIED: f64 = 0.02;

/// The mean over outputs of the logarithm of their squared errors, none counted below `floor`².
///
/// So a clean output matters beside a noisy one, but cannot take every neuron.
fn log_error(errors: &[f64], floor: f64) -> f64 {
    let count = errors.len() as f64;
    let least = SATISFIED * errors.iter().sum::<f64>() / count + floor * floor + 1e-13;
    errors.iter().map(|error| (error + least).ln()).sum::<f64>() / count
}

/// The weights on squared errors that lower [`log_error`] fastest, with a mean of 1.
fn emphasis(errors: &[f64]) -> Vec<f64> {
    let count = errors.len() as f64;
    let least = SATISFIED * errors.iter().sum::<f64>() / count;
    let mean = errors
        .iter()
        .map(|error| (error + least).recip())
        .sum::<f64>()
        / count;
    errors
        .iter()
        .map(|error| (error + least).recip() / mean)
        .collect()
}
