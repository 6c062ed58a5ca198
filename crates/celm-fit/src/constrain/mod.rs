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
pub mod trim;

pub(crate) use conflict::touching;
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
pub(crate) use rounds::Budget;
use rounds::{Ending, Rounds};
use row::Features;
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
    pub failure: Option<Failure>,
    /// The time spent on enclosures; the rest went on the programme and its samples.
    pub proof_time: Duration,
}

/// Why a layer was not proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// These neurons leave the constraints no room, but others might.
    NoRoom,
    /// The proof ran past its budget.
    TooCostly,
    /// No other layer would do better: the constraints conflict or touch, or time is up.
    Final,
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
        celm_base::cancel::checkpoint();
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

/// For each constraint, the worst violation that a search finds in this model, if any.
pub(crate) fn breaches(task: &Task, model: &Model) -> Result<Vec<Option<Breach>>> {
    const SCATTERED: usize = 256;
    const DESCENTS: usize = 6;
    let constraints = task.relaxed_constraints()?;
    let mut worst: Vec<Option<Breach>> = vec![None; constraints.len()];
    for requirement in Requirement::all(task, &constraints)? {
        let (constraint, known) = (
            &constraints[requirement.constraint],
            &mut worst[requirement.constraint],
        );
        let starts = requirement.outline.scatter(SCATTERED, 0);
        let samples = requirement
            .goal(model.network())
            .low_points(starts, DESCENTS);
        for sample in samples.iter().filter(|sample| sample.value < 0.0) {
            let breach = model.breach(constraint, requirement.index, &sample.point, -sample.value);
            if breach.violation > known.as_ref().map_or(0.0, |known| known.violation) {
                *known = Some(breach);
            }
        }
    }
    Ok(worst)
}

/// For each constraint, the root-mean-square violation of `model` at the rows, as a part of the
/// constraint's scale. A row outside the constraint's region counts at the nearest point inside.
pub(crate) fn violations_at(task: &Task, model: &Model, rows: &DMatrix<f64>) -> Result<Vec<f64>> {
    const MOST_ROWS: usize = 500;
    let (scaling, mut worst) = (&task.scaling, vec![0.0_f64; task.constraints.len()]);
    let point = |row: usize| {
        let inputs = 0..rows.ncols();
        inputs
            .map(|input| scaling.unscale_input(input, rows[(row, input)]))
            .collect()
    };
    let points: Vec<Vec<f64>> = (0..rows.nrows())
        .step_by(rows.nrows().div_ceil(MOST_ROWS))
        .map(point)
        .collect();
    for requirement in Requirement::all(task, &task.relaxed_constraints()?)? {
        let (goal, outline) = (requirement.goal(model.network()), &requirement.outline);
        let inside = points
            .iter()
            .filter_map(|point| outline.pull_in(point, &outline.cell, 0.0));
        let squares: f64 = inside
            .map(|point| goal.sample(point).value.min(0.0).powi(2))
            .sum();
        let known = &mut worst[requirement.constraint];
        *known = known.max((squares / points.len() as f64).sqrt() / requirement.scale);
    }
    Ok(worst)
}

/// The constrained read-out and its proof. With a `pool`, a failure is traced to its cause, and
/// `infeasible` is said of it and `basis` together.
pub(crate) fn fit_and_prove(
    task: &Task,
    basis: &HiddenLayer,
    ridge: &RidgeProblem,
    budget: Budget,
    pool: Option<&HiddenLayer>,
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
        rounds.run(budget)?
    };
    let Rounds {
        cutting,
        proof_time,
        ..
    } = rounds;

    let candidate = task.model(basis, &cutting.read_out)?;
    let start = Instant::now();
    // After a failure the proof only has to show where the last candidate stands.
    let deadline = match ending {
        Ending::Closed => task.deadline,
        Ending::TooCostly => start,
        _ => task.deadline.min(start + Duration::from_millis(500)),
    };
    let (mut proof, model) = prove(&candidate, &constraints, task.safety(), deadline)?;
    let proof_time = proof_time + start.elapsed();

    let binding = cutting.pulling_requirements();
    for (place, requirement) in cutting.requirements.iter().enumerate() {
        let outcome = &mut proof.constraints[requirement.constraint];
        *outcome.binding.get_or_insert(false) |= binding.contains(&place);
    }
    let failure = match (ending, pool) {
        (Ending::Closed, _) => (!proof.verdict.is_success()).then_some(Failure::NoRoom),
        (Ending::OutOfTime | Ending::TooCostly, _) => {
            give_up(&mut proof, OUT_OF_TIME);
            Some(if ending == Ending::TooCostly {
                Failure::TooCostly
            } else {
                Failure::Final
            })
        }
        (Ending::NoRoom, None) => {
            give_up(
                &mut proof,
                "no read-out of these neurons meets the constraints",
            );
            Some(Failure::NoRoom)
        }
        (Ending::NoRoom, Some(pool)) => {
            let (requirements, cut_points) = (&cutting.requirements, &cutting.cut_points);
            Some(explain_failure(
                &mut proof,
                task,
                &joined(pool, basis),
                requirements,
                cut_points,
            ))
        }
    };
    Ok(Enforced {
        failure,
        model: model
            .filter(|_| proof.verdict.is_success())
            .map_or(candidate, Model::from),
        proof,
        read_out: cutting.read_out,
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
