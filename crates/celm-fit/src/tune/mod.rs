//! Chooses a hidden layer and a ridge for rows in scaled units. It knows nothing of files or proofs.
//!
//! A random pool is drawn once. Growth paths add neurons from it on some folds and are scored on
//! the others, and the search ranks what they reach. One prior speaks for the gaps between rows.

mod blind;
mod decay;
mod dense;
mod extent;
mod features;
mod folds;
mod harden;
mod hinge;
mod layer;
mod network;
mod path;
mod penalty;
mod plan;
pub(crate) mod pool;
mod prior;
mod quadratic;
mod rank;
mod ranking;
mod read_out;
mod refine;
mod rows;
mod search;
mod seek;
mod select;
mod signs;
mod sums;
mod table;
mod tuner;

pub(crate) use extent::Extent;
pub use features::features;
pub(crate) use folds::FoldSet;
pub use folds::Folds;
pub use layer::Layer;
pub(crate) use penalty::{Penalty, STIFF, SampledInequality, Term, margin_on};
pub use plan::MOST_KEPT;
pub(crate) use plan::{Overrides, Size};
pub(crate) use ranking::Ranking;
pub use rows::{Rows, number};
pub(crate) use search::{Candidate, smallest_good};
pub(crate) use seek::Query;
pub(crate) use select::pulled_neurons;
pub use sums::NormalEquations;
pub(crate) use tuner::Tuner;

/// An output whose squared error is below this share of the mean has little left to gain.
const SATISFIED: f64 = 0.02;

/// The mean over outputs of the logarithm of their squared errors, none counted below `least`².
///
/// So a clean output matters beside a noisy one, but cannot take every neuron.
fn log_error(errors: &[f64], least: f64) -> f64 {
    let count = errors.len() as f64;
    let least = SATISFIED * errors.iter().sum::<f64>() / count + least * least + 1e-13;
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
