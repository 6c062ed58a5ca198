//! The constrained read-out: a quadratic programme, fed by the prover's worst points.

mod task;

pub(crate) use task::Task;

use crate::basis::{Basis, RidgeProblem};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Model;
use crate::outcome::Proof;
use nalgebra::DMatrix;

/// A read-out that meets the constraints wherever a search looked. Nothing is proved of it.
pub(crate) struct Sampled {
    /// One row per feature, one column per output.
    pub read_out: DMatrix<f64>,
    /// False if these neurons cannot meet the constraints.
    pub feasible: bool,
    /// How the constraints pull on the fit.
    pub pull: Pull,
}

/// The binding samples and their multipliers.
pub(crate) struct Pull;

impl Pull {
    /// Whether no constraint binds.
    pub fn is_empty(&self) -> bool {
        true
    }

    /// What the constraints add to `cross` for these features, one column per output.
    ///
    /// At the constrained optimum, (gram + penalty)·read_out = cross + pull. For a neuron that is
    /// not yet in the fit, cross + pull − gram·read_out thus says how much it would help. If the
    /// constraints could not be met, only the direction counts.
    pub fn on(&self, task: &Task, basis: &Basis) -> DMatrix<f64> {
        DMatrix::zeros(basis.features(), task.outputs.len())
    }
}

/// The outcome of fitting and proving.
pub(crate) struct Enforced {
    pub proof: Proof,
    /// Proved if the verdict is a success; else the last candidate, unproved.
    pub model: Model,
    pub read_out: DMatrix<f64>,
    /// The read-out before margin or structure was spent on a quicker proof, if any was.
    pub before_purchase: Option<DMatrix<f64>>,
    /// The kept neurons leave the constraints no room, but more of the pool might.
    pub needs_more_neurons: bool,
    /// The time spent on enclosures; the rest went on the programme and its samples.
    pub proof_time: std::time::Duration,
}

/// Gentle neurons with which any one-sided bound on a higher derivative can be met.
pub(crate) fn shape_neurons(task: &Task) -> Basis {
    Basis {
        weights: DMatrix::zeros(0, task.inputs.len()),
        bias: nalgebra::DVector::zeros(0),
        linear: true,
    }
}

/// A quick constrained read-out, for comparing hidden layers.
pub(crate) fn fit_sampled(_task: &Task, _basis: &Basis, _ridge: &RidgeProblem) -> Result<Sampled> {
    Err(Error::new(ErrorKind::Spec, "not built yet"))
}

/// The constrained read-out and its proof. `infeasible` is said of `pool` and `basis` together.
pub(crate) fn fit_and_prove(
    _task: &Task,
    _basis: &Basis,
    _ridge: &RidgeProblem,
    _pool: &Basis,
) -> Result<Enforced> {
    Err(Error::new(ErrorKind::Spec, "not built yet"))
}
