//! Finds what no function at all escapes, from the conditions on a lattice.
//!
//! A minimum slope within a narrow band is a *conflict*. A band of no width is a *pinch*: some
//! function meets it, but none with room for the device's rounding.

use super::certificate::{Conflict, Term, check};
use super::lattice::Lattice;
use crate::constrain::Task;
use crate::constrain::programme::Programme;
use crate::constrain::requirement::Requirement;
use crate::constrain::row::Row;
use celm_proof::interval::Interval;
use elm_embedded::format::{MAX_INPUTS, MAX_NEURONS};
use std::time::Instant;

const MAX_ROWS: usize = 2000;
pub(super) const MAX_FEATURES: usize = 1 + MAX_INPUTS + MAX_NEURONS;
/// Room as a part of an inequality's scale: what the solver is asked for, which it can tell from
/// none, and what its certificate must rule out, which is far less than any f32 model needs.
const ROOM_SOUGHT: f64 = 1e-4;
const LEAST_ROOM: f64 = 1e-9;

/// The requirements as linear conditions on the outputs' values at a lattice's nodes.
struct Conditions<'a> {
    rows: Vec<(Row, &'a Requirement)>,
    programme: Programme,
}

/// A conflict for read-outs of so many features.
pub(super) fn conflict(
    task: &Task,
    features: usize,
    requirements: &[Requirement],
) -> Option<Conflict> {
    let gain = gain(task, features, requirements);
    Conditions::each(task, requirements).find_map(|mut conditions| conditions.conflict(gain))
}

/// A pinch or a conflict. It only ever explains an `undecided`.
pub(super) fn pinch(task: &Task, requirements: &[Requirement]) -> Option<Conflict> {
    Conditions::each(task, requirements).find_map(|mut conditions| {
        let multipliers = conditions.objection(ROOM_SOUGHT)?;
        conditions.pinch(multipliers)
    })
}

/// Whether there is either. Demands with room to spare take one solve for each lattice.
pub(super) fn is_hopeless(task: &Task, requirements: &[Requirement]) -> bool {
    let gain = gain(task, MAX_FEATURES, requirements);
    Conditions::each(task, requirements).any(|mut conditions| {
        let objection = conditions.objection(ROOM_SOUGHT);
        objection.is_some_and(|multipliers| {
            conditions.pinch(multipliers).is_some() || conditions.conflict(gain).is_some()
        })
    })
}

/// A scaled output is a sum of features. Only an input can exceed 1, by the domain's rounding.
fn gain(task: &Task, features: usize, requirements: &[Requirement]) -> f64 {
    let ends = requirements
        .iter()
        .flat_map(|requirement| requirement.outline.cell.iter().enumerate());
    let sizes = ends.flat_map(|(input, x)| {
        [x.low, x.high].map(|end| task.scaling.scale_input(input, end).abs())
    });
    1.01 * sizes.fold(1.0, f64::max) * features as f64
}

impl<'a> Conditions<'a> {
    fn each(task: &'a Task, requirements: &'a [Requirement]) -> impl Iterator<Item = Self> {
        let lattices = Lattice::each(requirements, task.inputs.len());
        let timely = lattices.take_while(|_| Instant::now() < task.deadline);
        timely.map(|lattice| {
            let rows = requirements.iter().flat_map(|requirement| {
                let rows = lattice.rows(task, requirement).into_iter();
                rows.map(move |row| (row, requirement))
            });
            let (rows, requirements): (Vec<_>, Vec<_>) = rows.take(MAX_ROWS).unzip();
            let mut programme = Programme::smallest(lattice.nodes(), task.outputs.len());
            programme.add(&rows);
            Self {
                rows: rows.into_iter().zip(requirements).collect(),
                programme,
            }
        })
    }

    /// The solver's multipliers, if it finds no values that meet each row with `aim` to spare.
    fn multipliers(&mut self, aim: impl Fn(&Requirement) -> f64) -> Option<Vec<f64>> {
        let aims: Vec<_> = self
            .rows
            .iter()
            .map(|(_, requirement)| aim(requirement))
            .collect();
        let solution = self.programme.solve(&aims);
        solution.read_out.is_none().then_some(solution.multipliers)
    }

    fn objection(&mut self, room: f64) -> Option<Vec<f64>> {
        self.multipliers(|requirement| requirement.target_with_rounding(room))
    }

    fn conflict(&mut self, gain: f64) -> Option<Conflict> {
        let multipliers = self.multipliers(|_| 0.0)?;
        check(self.terms(multipliers), gain)
    }

    fn pinch(&self, multipliers: Vec<f64>) -> Option<Conflict> {
        let mut terms = self.terms(multipliers);
        for (Term { row, .. }, (_, requirement)) in terms.iter_mut().zip(&self.rows) {
            row.rest = row.rest - Interval::point(requirement.target_with_rounding(LEAST_ROOM));
        }
        // The limit is on the function's values, not on a read-out.
        check(terms, 1.0)
    }

    fn terms(&self, multipliers: Vec<f64>) -> Vec<Term> {
        let term = |((row, requirement), multiplier): (&(Row, &Requirement), f64)| Term {
            row: row.clone(),
            multiplier,
            constraint: requirement.constraint,
        };
        self.rows.iter().zip(multipliers).map(term).collect()
    }
}
