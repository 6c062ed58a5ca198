//! Finds constraints that conflict, with a checked certificate and with none to spare.

mod any_function;
mod certificate;
mod lattice;
mod samples;

use super::Task;
use super::cutting::Site;
use super::demand::Demand;
use crate::basis::Basis;
use certificate::Conflict;
use std::collections::BTreeSet;
use std::time::Instant;

/// Why a fit found no room.
pub(super) enum Obstacle {
    Conflict(Conflict),
    /// The constraints at these places leave no function any room for rounding.
    Pinch(BTreeSet<usize>),
}

/// Whether no function at all meets the demands with room. Cutting planes would find that out only slowly.
pub(super) fn is_evident(task: &Task, demands: &[Demand]) -> bool {
    // Not `get_or_init`, which could block a thread of the pool that it waits for.
    task.conflict_is_evident.get().copied().unwrap_or_else(|| {
        let shares_output = |(place, demand): (usize, &Demand)| {
            demands[..place]
                .iter()
                .any(|other| other.shares_output(demand))
        };
        let is_evident = demands.iter().enumerate().any(shares_output)
            && any_function::is_hopeless(task, demands);
        *task.conflict_is_evident.get_or_init(|| is_evident)
    })
}

/// A certified obstacle from which no constraint could be dropped, if one is found in time.
pub(super) fn find(
    task: &Task,
    pool: &Basis,
    demands: &[Demand],
    sites: &[Site],
) -> Option<Obstacle> {
    let at = |places: &[usize], change: fn(&Demand) -> Demand| -> Vec<Demand> {
        places
            .iter()
            .map(|&place| change(&demands[place]))
            .collect()
    };
    let pinch = |places: &[usize]| any_function::pinch(task, &at(places, Demand::clone));
    let on_lattice =
        |places: &[usize]| any_function::conflict(task, pool.features(), &at(places, Demand::bare));
    let on_samples = |places: &[usize]| {
        let inherited = sites
            .iter()
            .filter(|site| site.multiplier > 0.0)
            .filter_map(|site| {
                Some(Site {
                    demand: places.binary_search(&site.demand).ok()?,
                    ..site.clone()
                })
            });
        samples::certify(task, pool, at(places, Demand::bare), inherited.collect())
    };
    let conflict = |places: &[usize]| on_lattice(places).or_else(|| on_samples(places));
    let all: Vec<usize> = (0..demands.len()).collect();
    let least_conflict = |found| Obstacle::Conflict(least(found, demands, conflict));
    // Samples come last, because they close in on a pinch without end.
    let obstacle = on_lattice(&all)
        .map(least_conflict)
        .or_else(|| {
            Some(Obstacle::Pinch(
                least(pinch(&all)?, demands, pinch).constraints,
            ))
        })
        .or_else(|| on_samples(&all).map(least_conflict))?;
    (Instant::now() < task.deadline).then_some(obstacle)
}

/// Drops each constraint in turn, for good if `certify` succeeds on the places of the other demands.
fn least(
    mut found: Conflict,
    demands: &[Demand],
    certify: impl Fn(&[usize]) -> Option<Conflict>,
) -> Conflict {
    for spare in found.constraints.clone().into_iter().rev() {
        let mut rest = found.constraints.clone();
        if rest.remove(&spare) && !rest.is_empty() {
            let places =
                (0..demands.len()).filter(|&place| rest.contains(&demands[place].constraint));
            found = certify(&places.collect::<Vec<_>>()).unwrap_or(found);
        }
    }
    found
}
