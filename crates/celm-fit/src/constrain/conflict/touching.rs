//! Finds the constraints that leave no room: some function meets them, but none with any to spare.

use super::{any_function, least};
use crate::constrain::Task;
use crate::constrain::programme::Programme;
use crate::constrain::requirement::Requirement;
use crate::constrain::row::Row;
use celm_base::error::Result;
use celm_proof::cell::{Affine, cell_around};
use celm_proof::constraint::{Derivative, Linear, exactly};
use celm_proof::interval::Interval;
use num_rational::BigRational;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

/// Room as a part of an inequality's scale that the solver can tell from none.
const ROOM: f64 = 1e-6;

/// For each constraint, its `widest` relaxation if it needs any, and otherwise zero. There is no
/// answer if the constraints conflict, because a relaxation must not hide that.
pub(crate) fn touching(task: &Task, widest: &[f64]) -> Result<Option<Vec<f64>>> {
    let written = Requirement::all(task, &task.constraints)?;
    let bare: Vec<_> = written.iter().map(Requirement::bare).collect();
    if any_function::conflict(task, any_function::MAX_FEATURES, &bare).is_some()
        || at_one_point(task, &bare, -0.01 * ROOM).is_some()
    {
        return Ok(None);
    }
    let equalities = task.constraints.iter().enumerate();
    let mut found: BTreeSet<_> = equalities
        .filter(|(_, each)| each.is_exact_equality())
        .map(|(place, _)| place)
        .collect();
    let (mut task, mut relaxed_by) = (task.clone(), vec![0.0; widest.len()]);
    loop {
        found
            .iter()
            .for_each(|&place| relaxed_by[place] = widest[place]);
        task.relax(relaxed_by.clone());
        let all = Requirement::all(&task, &task.relaxed_constraints()?)?;
        let some = |places: &[usize]| {
            places
                .iter()
                .map(|&place| all[place].clone())
                .collect::<Vec<_>>()
        };
        let on_lattice = |places: &[usize]| any_function::pinch(&task, &some(places));
        let pinched = any_function::pinch(&task, &all)
            .map(|found| least(found, &all, on_lattice).constraints);
        found = at_one_point(&task, &all, ROOM)
            .or(pinched)
            .unwrap_or_default();
        if found
            .iter()
            .all(|&place| relaxed_by[place] == widest[place])
        {
            return Ok(Some(relaxed_by));
        }
    }
}

/// Constraints that cannot all have `room` at a point where their regions meet, whatever the
/// function's value and derivatives are there. A lattice cannot see a derivative at a point.
fn at_one_point(task: &Task, requirements: &[Requirement], room: f64) -> Option<BTreeSet<usize>> {
    let mut points = BTreeSet::new();
    for (place, first) in requirements.iter().enumerate() {
        for second in requirements[..place]
            .iter()
            .filter(|other| other.shares_output(first))
        {
            let ends = first
                .outline
                .exact
                .bounds
                .iter()
                .zip(&second.outline.exact.bounds);
            let middle = ends.map(|([a, b], [c, d])| (a.max(c) + b.min(d)) / exactly(2));
            points.insert(middle.collect::<Vec<BigRational>>());
        }
    }
    let mut groups = BTreeMap::new();
    for point in points
        .into_iter()
        .take_while(|_| Instant::now() < task.deadline)
    {
        let inside = (0..requirements.len())
            .filter(|&other| requirements[other].outline.exact.contains(&point));
        groups.entry(inside.collect::<Vec<_>>()).or_insert(point);
    }
    groups.into_iter().find_map(|(mut group, point)| {
        let has_room = |group: &[usize]| {
            has_room(
                task,
                group.iter().map(|&place| &requirements[place]),
                &point,
                room,
            )
        };
        if has_room(&group) {
            return None;
        }
        for index in (0..group.len()).rev() {
            let spare = group.remove(index);
            if has_room(&group) {
                group.insert(index, spare);
            }
        }
        Some(
            group
                .iter()
                .map(|&place| requirements[place].constraint)
                .collect(),
        )
    })
}

fn has_room<'a>(
    task: &Task,
    group: impl Iterator<Item = &'a Requirement> + Clone,
    point: &[BigRational],
    room: f64,
) -> bool {
    let named: BTreeSet<Derivative> = group
        .clone()
        .flat_map(|each| each.inequality.derivatives())
        .collect();
    let row = |form: &Linear| {
        let mut row = Row {
            weights: vec![Interval::ZERO; named.len()],
            rest: Affine::new(form, point.len()).range(&cell_around(point)),
        };
        for (derivative, factor) in form.derivatives() {
            let factor = Interval::enclosing(factor);
            if derivative.order() == 0 {
                row.rest = row.rest
                    + factor * Interval::point(task.scaling.output_offset[derivative.output]);
            }
            row.weights[named.range(..derivative).count()] =
                factor * Interval::point(task.unit_of(&derivative));
        }
        row
    };
    let rows = group.flat_map(|each| each.sides().map(|form| (row(&form), room * each.scale)));
    let (rows, aims): (Vec<_>, Vec<_>) = rows.unzip();
    let mut programme = Programme::smallest(named.len(), 1);
    programme.add(&rows);
    programme.solve(&aims).read_out.is_some()
}
