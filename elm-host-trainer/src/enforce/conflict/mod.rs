//! Finds constraints that conflict, with a checked certificate and with none to spare.

mod certificate;
mod lattice;
mod samples;

use super::Task;
use super::cutting::Site;
use super::demand::Demand;
use crate::basis::Basis;
use certificate::Conflict;
use elm_embedded::format::{MAX_INPUTS, MAX_NEURONS};
use std::collections::BTreeSet;
use std::time::Instant;

const MAX_FEATURES: usize = 1 + MAX_INPUTS + MAX_NEURONS;

/// Whether no function at all meets the demands. Cutting planes would find that out only slowly.
pub(super) fn is_evident(task: &Task, demands: &[Demand]) -> bool {
    // Not `get_or_init`, which could block a thread of the pool that it waits for.
    task.conflict_is_evident.get().copied().unwrap_or_else(|| {
        let shares_output = |(place, demand): (usize, &Demand)| {
            demands[..place]
                .iter()
                .any(|other| other.shares_output(demand))
        };
        let is_evident = demands.iter().enumerate().any(shares_output)
            && lattice::certify(task, MAX_FEATURES, demands).is_some();
        *task.conflict_is_evident.get_or_init(|| is_evident)
    })
}

/// A certified conflict from which no constraint could be dropped, if one is found in time.
pub(super) fn find(
    task: &Task,
    pool: &Basis,
    demands: &[Demand],
    sites: &[Site],
) -> Option<Conflict> {
    let certify = |chosen: &BTreeSet<usize>| {
        let places: Vec<_> = (0..demands.len())
            .filter(|&place| chosen.contains(&demands[place].constraint))
            .collect();
        let bare: Vec<_> = places.iter().map(|&place| demands[place].bare()).collect();
        let inherited = sites
            .iter()
            .filter(|site| site.multiplier > 0.0)
            .filter_map(|site| {
                Some(Site {
                    demand: places.binary_search(&site.demand).ok()?,
                    ..site.clone()
                })
            });
        lattice::certify(task, pool.features(), &bare)
            .or_else(|| samples::certify(task, pool, bare, inherited.collect()))
    };
    let mut conflict = certify(&demands.iter().map(|demand| demand.constraint).collect())?;
    for spare in conflict.constraints.clone().into_iter().rev() {
        let mut rest = conflict.constraints.clone();
        if rest.remove(&spare) && !rest.is_empty() {
            conflict = certify(&rest).unwrap_or(conflict);
        }
    }
    (Instant::now() < task.deadline).then_some(conflict)
}
