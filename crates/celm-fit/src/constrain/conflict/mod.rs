//! Finds a minimal set of conflicting constraints, with a checked certificate.

mod any_function;
mod certificate;
mod lattice;
mod samples;
mod touching;

pub(crate) use touching::touching;

use super::Task;
use super::cutting::CutPoint;
use super::requirement::Requirement;
use crate::basis::HiddenLayer;
use certificate::Conflict;
use std::collections::BTreeSet;
use std::time::Instant;

/// Why a fit found no room.
pub(super) enum Obstacle {
    Conflict(Conflict),
    /// The constraints at these places leave no function any room for rounding.
    TouchingBounds(BTreeSet<usize>),
}

/// Whether no function at all meets the requirements with room. Cutting planes would find that out only slowly.
pub(super) fn is_evident(task: &Task, requirements: &[Requirement]) -> bool {
    // Not `get_or_init`, which could block a thread of the pool that it waits for.
    task.conflict_is_evident.get().copied().unwrap_or_else(|| {
        let shares_output = |(place, requirement): (usize, &Requirement)| {
            requirements[..place]
                .iter()
                .any(|other| other.shares_output(requirement))
        };
        let is_evident = requirements.iter().enumerate().any(shares_output)
            && any_function::is_hopeless(task, requirements);
        *task.conflict_is_evident.get_or_init(|| is_evident)
    })
}

/// A certified obstacle from which no constraint could be dropped, if one is found in time.
pub(super) fn find(
    task: &Task,
    pool: &HiddenLayer,
    requirements: &[Requirement],
    cut_points: &[CutPoint],
) -> Option<Obstacle> {
    let at = |places: &[usize], change: fn(&Requirement) -> Requirement| -> Vec<Requirement> {
        places
            .iter()
            .map(|&place| change(&requirements[place]))
            .collect()
    };
    let pinch = |places: &[usize]| any_function::pinch(task, &at(places, Requirement::clone));
    let on_lattice = |places: &[usize]| {
        any_function::conflict(task, pool.features(), &at(places, Requirement::bare))
    };
    let on_samples = |places: &[usize]| {
        let inherited = cut_points
            .iter()
            .filter(|cut_point| cut_point.multiplier > 0.0)
            .filter_map(|cut_point| {
                Some(CutPoint {
                    requirement: places.binary_search(&cut_point.requirement).ok()?,
                    ..cut_point.clone()
                })
            });
        samples::certify(
            task,
            pool,
            at(places, Requirement::bare),
            inherited.collect(),
        )
    };
    let conflict = |places: &[usize]| on_lattice(places).or_else(|| on_samples(places));
    let all: Vec<usize> = (0..requirements.len()).collect();
    let least_conflict = |found| Obstacle::Conflict(least(found, requirements, conflict));
    // Samples come last, because they close in on a pinch without end.
    let obstacle = on_lattice(&all)
        .map(least_conflict)
        .or_else(|| {
            Some(Obstacle::TouchingBounds(
                least(pinch(&all)?, requirements, pinch).constraints,
            ))
        })
        .or_else(|| on_samples(&all).map(least_conflict))?;
    (Instant::now() < task.deadline).then_some(obstacle)
}

/// Drops each constraint in turn, for good if `certify` succeeds on the places of the other requirements.
fn least(
    mut found: Conflict,
    requirements: &[Requirement],
    certify: impl Fn(&[usize]) -> Option<Conflict>,
) -> Conflict {
    for spare in found.constraints.clone().into_iter().rev() {
        let mut rest = found.constraints.clone();
        if rest.remove(&spare) && !rest.is_empty() {
            let places = (0..requirements.len())
                .filter(|&place| rest.contains(&requirements[place].constraint));
            found = certify(&places.collect::<Vec<_>>()).unwrap_or(found);
        }
    }
    found
}
