//! The second paper's regression, in memory and with any number of inputs.

use super::solvers;
use crate::basis::HiddenLayer;
use crate::pilot::Pilot;
use crate::settings::Solver;
use crate::tune::{Folds, NormalEquations, Overrides, Rows, Size, features};
use celm_base::error::{Error, ErrorKind, Result};
use celm_proof::verify::deadline_after;
use elm_embedded::format::MAX_NEURONS;
use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::time::Duration;

/// What [`regress`] fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recipe {
    /// A classic extreme learning machine, whose hidden weights and biases are uniform in ±1.
    /// One seed gives every solver the same neurons.
    Classic {
        /// The number of hidden neurons.
        neurons: usize,
        /// How the read-out is found. [`Solver::Qp`] is ridge regression, cross-validated.
        solver: Solver,
    },
    /// The pool, selection, refinement and ridge that a spec with no settings gets.
    Default,
}

/// Fits `targets` to the rows of `inputs`, and predicts them at the rows of `queries`.
///
/// It makes no model file, so it has no limit on inputs, and no constraints or proof. Inputs are
/// used as they are, and should lie within about ±1.
///
/// ```
/// # use celm_fit::paper::{Recipe, regress};
/// # use celm_fit::settings::Solver;
/// let inputs: Vec<_> = (-20..=20).map(|step| vec![f64::from(step) / 20.0]).collect();
/// let targets: Vec<_> = inputs.iter().map(|x| x[0] * x[0]).collect();
/// let recipe = Recipe::Classic { neurons: 15, solver: Solver::Pinv };
/// let predicted = regress(recipe, &inputs, &targets, &[vec![0.33]], 0)?;
/// assert!((predicted[0] - 0.33 * 0.33).abs() < 1e-3);
/// # Ok::<(), celm_base::error::Error>(())
/// ```
///
/// # Errors
/// If there are under three rows, their lengths differ, a number is not finite or is past 1e30, or
/// the number of neurons is not from 1 to 4,096.
pub fn regress(
    recipe: Recipe,
    inputs: &[Vec<f64>],
    targets: &[f64],
    queries: &[Vec<f64>],
    seed: u64,
) -> Result<Vec<f64>> {
    check(recipe, inputs, targets, queries).map_err(|fault| Error::new(ErrorKind::Data, fault))?;
    let width = inputs[0].len();
    let matrix =
        |rows: &[Vec<f64>]| DMatrix::from_fn(rows.len(), width, |row, input| rows[row][input]);
    let targets = DMatrix::from_column_slice(targets.len(), 1, targets);
    let (mean, spread) = (
        targets.mean(),
        targets.variance().sqrt().max(f64::MIN_POSITIVE),
    );
    let rows = Rows::new(matrix(inputs), targets.add_scalar(-mean) / spread);

    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (never, queries) = (deadline_after(Duration::MAX), matrix(queries));
    if queries.is_empty() {
        return Ok(Vec::new());
    }
    let scaled = match recipe {
        Recipe::Default => Pilot::new(&rows, never, &mut rng).at(&queries),
        Recipe::Classic { neurons, solver } => {
            let basis = classic(neurons, width, &mut rng);
            if solver == Solver::Qp {
                let all = Overrides {
                    size: Size::All,
                    has_prior: false,
                    ..Overrides::NONE
                };
                Pilot::from_pool(&rows, &basis, all, never, &mut rng).at(&queries)
            } else {
                let problem = NormalEquations::new(&basis, &rows).problem(&basis, 0.0);
                features(&basis, &queries) * solvers::read_out(solver, &problem, seed)
            }
        }
    };
    Ok(scaled.iter().map(|y| mean + spread * y).collect())
}

fn check(
    recipe: Recipe,
    inputs: &[Vec<f64>],
    targets: &[f64],
    queries: &[Vec<f64>],
) -> std::result::Result<(), String> {
    /// Squares of such numbers can be summed in f64.
    const LARGEST: f64 = 1e30;
    let is_usable = |number: &f64| number.abs() <= LARGEST;
    if matches!(recipe, Recipe::Classic { neurons, .. } if !(1..=MAX_NEURONS).contains(&neurons)) {
        return Err(format!("`neurons` must be from 1 to {MAX_NEURONS}"));
    }
    if inputs.len() < Folds::FEWEST || inputs.len() != targets.len() {
        return Err(format!(
            "a fit needs at least {} rows and a target for each, and there are {} rows and {} targets",
            Folds::FEWEST,
            inputs.len(),
            targets.len()
        ));
    }
    let width = inputs[0].len().max(1);
    for (name, rows) in [("inputs", inputs), ("queries", queries)] {
        if let Some(row) = rows
            .iter()
            .position(|row| row.len() != width || !row.iter().all(is_usable))
        {
            return Err(format!(
                "{name}[{row}] must be {width} finite numbers, none past {LARGEST:e}"
            ));
        }
    }
    match targets.iter().position(|target| !is_usable(target)) {
        Some(row) => Err(format!(
            "targets[{row}] must be finite, and not past {LARGEST:e}"
        )),
        None => Ok(()),
    }
}

fn classic(neurons: usize, inputs: usize, rng: &mut impl Rng) -> HiddenLayer {
    HiddenLayer {
        weights: DMatrix::from_fn(neurons, inputs, |_, _| rng.random_range(-1.0..1.0)),
        bias: DVector::from_fn(neurons, |_, _| rng.random_range(-1.0..1.0)),
        linear: false,
    }
}
