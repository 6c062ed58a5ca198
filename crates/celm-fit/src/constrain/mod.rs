//! The constrained read-out: a quadratic programme, fed by the prover's worst points.
//!
//! Nothing here can make a false "proved": the verdict comes from [`prove`], afterwards.

mod conflict;
mod cutting;
mod failure;
mod least_distance;
pub(crate) mod programme;
pub(crate) mod requirement;
mod rounds;
pub mod row;
mod task;

pub(crate) use cutting::CutPoint;
pub(crate) use failure::{explain_failure, give_up};
pub use task::Task;

use crate::basis::{HiddenLayer, RidgeProblem};
use celm_base::error::Result;
use celm_proof::constraint::Inequality;
use celm_proof::model::Model;
use celm_proof::outcome::{Breach, Proof};
use celm_proof::verify::{OUT_OF_TIME, prove};
use cutting::Cutting;
use nalgebra::{DMatrix, DVector};
use programme::Programme;
use requirement::Requirement;
use rounds::{Ending, Rounds};
use row::Features;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// A read-out that meets the constraints wherever a search looked. Nothing is proved of it.
pub(crate) struct Sampled {
    /// One row per feature, one column per output.
    pub read_out: DMatrix<f64>,
    /// False if these neurons cannot meet the constraints.
    pub feasible: bool,
    /// How the constraints pull on the fit.
    pub pull: Multipliers,
}

/// The binding samples and their multipliers.
pub(crate) struct Multipliers(Vec<(Inequality, CutPoint)>);

impl Multipliers {
    fn of(cutting: &Cutting<'_>) -> Self {
        let binding = cutting
            .cut_points
            .iter()
            .filter(|cut_point| cut_point.multiplier > 0.0);
        Self(
            binding
                .map(|cut_point| {
                    (
                        cutting.requirements[cut_point.requirement]
                            .inequality
                            .clone(),
                        cut_point.clone(),
                    )
                })
                .collect(),
        )
    }

    /// What the constraints add to `cross` for these features, one column per output.
    ///
    /// At the constrained optimum, (gram + penalty)·read_out = cross + pull. For a neuron that is
    /// not yet in the fit, cross + pull − gram·read_out thus says how much it would help. If the
    /// constraints could not be met, only the direction counts.
    pub fn on(&self, task: &Task, basis: &HiddenLayer) -> DMatrix<f64> {
        let features = Features::new(task, basis);
        self.0.iter().fold(
            DMatrix::zeros(features.count(), task.outputs.len()),
            |sum, (inequality, cut_point)| {
                sum + features
                    .row(inequality, &cut_point.signs, &cut_point.point)
                    .matrix(features.count())
                    * cut_point.multiplier
            },
        )
    }
}

/// The outcome of fitting and proving.
pub struct Enforced {
    pub proof: Proof,
    /// Proved if the verdict is a success; else the last candidate, unproved.
    pub model: Model,
    pub read_out: DMatrix<f64>,
    /// The read-out before margin or structure was spent on a quicker proof, if any was.
    pub before_purchase: Option<DMatrix<f64>>,
    /// The kept neurons leave the constraints no room, but more of the pool might.
    pub needs_more_neurons: bool,
    /// The time spent on enclosures; the rest went on the programme and its samples.
    pub proof_time: Duration,
}

/// Whether a fit with no [`shape_neurons`] is too unlikely to succeed to be worth its time.
pub(crate) fn needs_shape_neurons(task: &Task) -> bool {
    const HIGH_ORDER: usize = 4;
    task.derivatives()
        .any(|derivative| derivative.order() >= HIGH_ORDER)
}

/// Gentle neurons with which any one-sided bound on a higher derivative can be met.
///
/// Each stays in σ's left tail, where no derivative up to the order in question changes sign.
/// Its steepness makes that derivative's least value as large as it can be.
pub(crate) fn shape_neurons(task: &Task) -> HiddenLayer {
    let higher = task
        .derivatives()
        .filter(|derivative| derivative.order() > 1);
    let shapes: Vec<_> = higher
        .map(|derivative| derivative.orders)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let order = |neuron: usize| f64::from(shapes[neuron].iter().sum::<u8>());
    let weight = |neuron: usize, input: usize| 0.5 * f64::from(shapes[neuron][input]);
    HiddenLayer {
        weights: DMatrix::from_fn(shapes.len(), task.inputs.len(), weight),
        bias: DVector::from_fn(shapes.len(), |neuron, _| {
            -order(neuron) * (0.5 + std::f64::consts::LN_2)
        }),
        linear: true,
    }
}

/// A quick constrained read-out, for comparing hidden layers.
pub(crate) fn fit_sampled(
    task: &Task,
    basis: &HiddenLayer,
    ridge: &RidgeProblem,
) -> Result<Sampled> {
    const ROUNDS: u64 = 8;
    let requirements = Requirement::all(task, &task.relaxed_constraints()?)?;
    let mut cutting = Cutting::new(
        task,
        basis,
        Programme::new(ridge)?,
        requirements,
        conflict::is_evident,
    );
    let mut feasible = true;
    while feasible && cutting.round < ROUNDS && Instant::now() < task.deadline {
        let network = cutting.network();
        let violations = cutting.violations(&network);
        if violations.iter().all(Vec::is_empty) {
            break;
        }
        cutting.cut(&network, violations);
        feasible = cutting.solve();
    }
    Ok(Sampled {
        pull: Multipliers::of(&cutting),
        read_out: cutting.read_out,
        feasible,
    })
}

/// For each constraint, the worst violation that a search finds in this read-out, if any.
pub fn breaches(
    task: &Task,
    basis: &HiddenLayer,
    read_out: &DMatrix<f64>,
) -> Result<Vec<Option<Breach>>> {
    const SCATTERED: usize = 256;
    const DESCENTS: usize = 6;
    let network = task.network(basis, read_out);
    let mut worst: Vec<Option<Breach>> = vec![None; task.constraints.len()];
    for requirement in Requirement::all(task, &task.relaxed_constraints()?)? {
        let known = &mut worst[requirement.constraint];
        for sample in requirement
            .goal(&network)
            .low_points(requirement.outline.scatter(SCATTERED, 0), DESCENTS)
        {
            if -sample.value > known.as_ref().map_or(0.0, |breach| breach.violation) {
                *known = Some(Breach::new(sample.point, -sample.value));
            }
        }
    }
    Ok(worst)
}

/// The constrained read-out and its proof. `infeasible` is said of `pool` and `basis` together.
pub(crate) fn fit_and_prove(
    task: &Task,
    basis: &HiddenLayer,
    ridge: &RidgeProblem,
    pool: &HiddenLayer,
) -> Result<Enforced> {
    let constraints = task.relaxed_constraints()?;
    let requirements = Requirement::all(task, &constraints)?;
    let mut rounds = Rounds::new(
        Cutting::new(
            task,
            basis,
            Programme::new(ridge)?,
            requirements,
            conflict::is_evident,
        ),
        basis,
        ridge,
    );
    let ending = if constraints.is_empty() {
        Ending::Closed
    } else {
        rounds.run()?
    };
    let Rounds {
        cutting,
        before_purchase,
        proof_time,
        ..
    } = rounds;

    let candidate = task.model(basis, &cutting.read_out)?;
    let start = Instant::now();
    // After a failure the proof only has to show where the last candidate stands.
    let deadline = if ending == Ending::Closed {
        task.deadline
    } else {
        start + Duration::from_millis(500)
    };
    let (mut proof, model) = prove(&candidate, &constraints, task.safety(), deadline)?;
    let proof_time = proof_time + start.elapsed();

    let binding = cutting.pulling_requirements();
    for (place, requirement) in cutting.requirements.iter().enumerate() {
        let outcome = &mut proof.constraints[requirement.constraint];
        *outcome.binding.get_or_insert(false) |= binding.contains(&place);
    }
    let mut needs_more_neurons = false;
    match ending {
        Ending::Closed => {}
        Ending::OutOfTime => give_up(&mut proof, OUT_OF_TIME),
        Ending::NoRoom | Ending::OutOfRounds => {
            needs_more_neurons = explain_failure(
                &mut proof,
                task,
                &joined(pool, basis),
                &cutting.requirements,
                &cutting.cut_points,
            );
        }
    }
    Ok(Enforced {
        needs_more_neurons,
        model: model
            .filter(|_| proof.verdict.is_success())
            .map_or(candidate, Model::from),
        proof,
        read_out: cutting.read_out,
        before_purchase,
        proof_time,
    })
}

/// The neurons of `pool`, and those of `kept` that it lacks.
fn joined(pool: &HiddenLayer, kept: &HiddenLayer) -> HiddenLayer {
    let neurons = |basis: &HiddenLayer| {
        let rows = basis.weights.row_iter().zip(&basis.bias);
        rows.map(|(weights, &bias)| (weights.into_owned(), bias))
            .collect::<Vec<_>>()
    };
    let mut all = neurons(pool);
    let added: Vec<_> = neurons(kept)
        .into_iter()
        .filter(|neuron| !all.contains(neuron))
        .collect();
    all.extend(added);
    HiddenLayer {
        weights: DMatrix::from_fn(all.len(), kept.inputs(), |neuron, input| {
            all[neuron].0[input]
        }),
        bias: DVector::from_fn(all.len(), |neuron, _| all[neuron].1),
        linear: kept.linear,
    }
}
