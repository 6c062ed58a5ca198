//! Finds what no function at all escapes, from the conditions on a lattice.
//!
//! A slope floor within a narrow band is a *conflict*. A band of no width is a *pinch*: some
//! function meets it, but none with room for the device's rounding.

use super::certificate::{Conflict, Term, check};
use super::lattice::Lattice;
use crate::constrain::Task;
use crate::constrain::demand::Demand;
use crate::constrain::programme::Programme;
use crate::constrain::row::Row;
use celm_proof::interval::Interval;
use elm_embedded::format::{MAX_INPUTS, MAX_NEURONS};
use std::time::Instant;

const MAX_ROWS: usize = 2000;
const MAX_FEATURES: usize = 1 + MAX_INPUTS + MAX_NEURONS;
/// Room as a part of an inequality's scale: what the solver is asked for, which it can tell from
/// none, and what its certificate must rule out, which is far less than any f32 model needs.
const ROOM_SOUGHT: f64 = 1e-4;
const LEAST_ROOM: f64 = 1e-9;

/// The demands as linear conditions on the outputs' values at a lattice's nodes.
struct Conditions<'a> {
    rows: Vec<(Row, &'a Demand)>,
    programme: Programme,
}

/// A conflict for read-outs of so many features.
pub(super) fn conflict(task: &Task, features: usize, demands: &[Demand]) -> Option<Conflict> {
    let gain = gain(task, features, demands);
    Conditions::each(task, demands).find_map(|mut conditions| conditions.conflict(gain))
}

/// A pinch or a conflict. It only ever explains an `undecided`.
pub(super) fn pinch(task: &Task, demands: &[Demand]) -> Option<Conflict> {
    Conditions::each(task, demands).find_map(|mut conditions| {
        let multipliers = conditions.objection(ROOM_SOUGHT)?;
        conditions.pinch(multipliers)
    })
}

/// Whether there is either. Demands with room to spare take one solve for each lattice.
pub(super) fn is_hopeless(task: &Task, demands: &[Demand]) -> bool {
    let gain = gain(task, MAX_FEATURES, demands);
    Conditions::each(task, demands).any(|mut conditions| {
        let objection = conditions.objection(ROOM_SOUGHT);
        objection.is_some_and(|multipliers| {
            conditions.pinch(multipliers).is_some() || conditions.conflict(gain).is_some()
        })
    })
}

/// A scaled output is a sum of features. Only an input can exceed 1, by the domain's rounding.
fn gain(task: &Task, features: usize, demands: &[Demand]) -> f64 {
    let ends = demands
        .iter()
        .flat_map(|demand| demand.outline.cell.iter().enumerate());
    let sizes = ends.flat_map(|(input, x)| {
        [x.low, x.high].map(|end| task.scaling.scale_input(input, end).abs())
    });
    1.01 * sizes.fold(1.0, f64::max) * features as f64
}

impl<'a> Conditions<'a> {
    fn each(task: &'a Task, demands: &'a [Demand]) -> impl Iterator<Item = Self> {
        let lattices = Lattice::each(demands, task.inputs.len());
        let timely = lattices.take_while(|_| Instant::now() < task.deadline);
        timely.map(|lattice| {
            let rows = demands.iter().flat_map(|demand| {
                let rows = lattice.rows(task, demand).into_iter();
                rows.map(move |row| (row, demand))
            });
            let (rows, demands): (Vec<_>, Vec<_>) = rows.take(MAX_ROWS).unzip();
            let mut programme = Programme::smallest(lattice.nodes(), task.outputs.len());
            programme.add(&rows);
            Self {
                rows: rows.into_iter().zip(demands).collect(),
                programme,
            }
        })
    }

    /// The solver's multipliers, if it finds no values that meet each row with `aim` to spare.
    fn multipliers(&mut self, aim: impl Fn(&Demand) -> f64) -> Option<Vec<f64>> {
        let aims: Vec<_> = self.rows.iter().map(|(_, demand)| aim(demand)).collect();
        let solution = self.programme.solve(&aims);
        solution.read_out.is_none().then_some(solution.multipliers)
    }

    fn objection(&mut self, room: f64) -> Option<Vec<f64>> {
        self.multipliers(|demand| demand.target_with_rounding(room))
    }

    fn conflict(&mut self, gain: f64) -> Option<Conflict> {
        let multipliers = self.multipliers(|_| 0.0)?;
        check(self.terms(multipliers), gain)
    }

    fn pinch(&self, multipliers: Vec<f64>) -> Option<Conflict> {
        let mut terms = self.terms(multipliers);
        for (Term { row, .. }, (_, demand)) in terms.iter_mut().zip(&self.rows) {
            row.rest = row.rest - Interval::point(demand.target_with_rounding(LEAST_ROOM));
        }
        // The limit is on the function's values, not on a read-out.
        check(terms, 1.0)
    }

    fn terms(&self, multipliers: Vec<f64>) -> Vec<Term> {
        let term = |((row, demand), multiplier): (&(Row, &Demand), f64)| Term {
            row: row.clone(),
            multiplier,
            constraint: demand.constraint,
        };
        self.rows.iter().zip(multipliers).map(term).collect()
    }
}
