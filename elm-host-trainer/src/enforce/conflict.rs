//! Shows that constraints conflict, by a certificate that is checked in interval arithmetic.
//!
//! Each sample says aᵢ·w + restᵢ ≥ 0 of any read-out w that meets the constraints. So for any
//! λ ≥ 0, (Σ λᵢaᵢ)·w ≥ −Σ λᵢ·restᵢ. If that is positive while Σ λᵢaᵢ all but vanishes, w is huge.

use super::Task;
use super::cutting::{Cutting, Site};
use super::demand::Demand;
use super::programme::Programme;
use super::row::Row;
use crate::basis::Basis;
use crate::proof::Interval;
use crate::proof::cell::cell_around;
use nalgebra::{DMatrix, DVector};
use std::collections::BTreeSet;
use std::time::Instant;

/// In output spreads. At this size f32 rounding alone is about a hundredth of the spread.
const ABSURD_WEIGHT: f64 = 1e4;
/// A weight must also be this many times what any one of the samples needs.
const ABSURD_EXCESS: f64 = 100.0;
const MAX_ROUNDS: usize = 60;
/// The search ends once the smallest read-out has grown by less than this for a few rounds.
const SETTLED_GROWTH: f64 = 1.01;
const SETTLED_ROUNDS: usize = 4;

pub(super) struct Conflict {
    /// Places in the list of constraints.
    pub constraints: BTreeSet<usize>,
    /// No read-out with weights below this many output spreads meets them.
    pub weight_limit: f64,
}

/// A certified conflict from which no constraint could be dropped, if one is found in time.
pub(super) fn find(
    task: &Task,
    pool: &Basis,
    demands: &[Demand],
    sites: &[Site],
) -> Option<Conflict> {
    let all = demands.iter().map(|demand| demand.constraint).collect();
    let mut conflict = certify(task, pool, demands, sites, &all)?;
    for spare in conflict.constraints.clone().into_iter().rev() {
        let mut rest = conflict.constraints.clone();
        if rest.remove(&spare) {
            conflict = certify(task, pool, demands, sites, &rest).unwrap_or(conflict);
        }
    }
    (Instant::now() < task.deadline).then_some(conflict)
}

/// Seeks the smallest read-out of the pool that meets the `chosen` constraints with no margin.
fn certify(
    task: &Task,
    pool: &Basis,
    demands: &[Demand],
    sites: &[Site],
    chosen: &BTreeSet<usize>,
) -> Option<Conflict> {
    let places: Vec<_> = (0..demands.len())
        .filter(|&place| chosen.contains(&demands[place].constraint))
        .collect();
    let bare = places.iter().map(|&place| demands[place].bare()).collect();
    let mut cutting = Cutting::new(
        task,
        pool,
        Programme::smallest(pool.features(), task.outputs.len()),
        bare,
    );
    let inherited = sites
        .iter()
        .filter(|site| site.multiplier > 0.0)
        .filter_map(|site| {
            Some(Site {
                demand: places.binary_search(&site.demand).ok()?,
                ..site.clone()
            })
        });
    cutting.add_sites(inherited.collect());

    let mut sizes = Vec::new();
    while sizes.len() < MAX_ROUNDS && Instant::now() < task.deadline {
        let feasible = cutting.solve();
        let size = cutting.read_out.norm();
        if (!feasible || size > ABSURD_WEIGHT)
            && let Some(conflict) = check(&cutting)
        {
            return Some(conflict);
        }
        sizes.push(size);
        let settled = sizes
            .iter()
            .rev()
            .nth(SETTLED_ROUNDS)
            .is_some_and(|before| size < before * SETTLED_GROWTH);
        let network = cutting.network();
        let violations = cutting.violations(&network);
        if !feasible || settled || violations.iter().all(Vec::is_empty) {
            break;
        }
        cutting.cut(&network, violations);
    }
    None
}

/// Checks the solver's multipliers, on points that are exactly in their regions.
fn check(cutting: &Cutting<'_>) -> Option<Conflict> {
    let exact_row = |site: &Site| {
        let demand = &cutting.demands[site.demand];
        let cell = cell_around(&demand.outline.exact_point_near(&site.point)?);
        Some((
            cutting
                .features
                .row_on(&demand.inequality, &site.signs, &cell),
            site.multiplier,
            demand.constraint,
        ))
    };
    let mut terms: Vec<_> = cutting
        .sites
        .iter()
        .filter(|site| site.multiplier > 0.0)
        .filter_map(exact_row)
        .collect();
    let strength = |(row, multiplier, _): &(Row, f64, usize)| {
        multiplier * largest_weight(row).max(f64::MIN_POSITIVE)
    };
    terms.sort_by(|a, b| strength(b).total_cmp(&strength(a)));

    // An interior-point solver leaves a little on every row. The fewest rows that do are the clearest.
    [1e-2, 1e-5, 0.0].into_iter().find_map(|share| {
        let count = terms.partition_point(|term| strength(term) >= share * strength(&terms[0]));
        let (rows, multipliers): (Vec<_>, Vec<_>) = terms[..count]
            .iter()
            .map(|(row, lambda, _)| (row, *lambda))
            .unzip();
        let polished =
            polish(&rows, &multipliers).map_or(0.0, |better| weight_limit(&rows, &better));
        let weight_limit = weight_limit(&rows, &multipliers).max(polished);
        let needs = rows
            .iter()
            .map(|row| -row.rest.low / largest_weight(row))
            .filter(|need| need.is_finite());
        let absurd = needs.fold(ABSURD_WEIGHT, |most, need| most.max(ABSURD_EXCESS * need));
        let constraints = terms[..count].iter().map(|term| term.2).collect();
        (weight_limit >= absurd).then_some(Conflict {
            constraints,
            weight_limit: weight_limit.min(1e6 * absurd),
        })
    })
}

fn largest_weight(row: &Row) -> f64 {
    row.weights
        .iter()
        .map(|weight| weight.magnitude())
        .fold(0.0, f64::max)
}

/// Multipliers, with the first as it is, under which the rows cancel best.
fn polish(rows: &[&Row], multipliers: &[f64]) -> Option<Vec<f64>> {
    let column = |place: usize| {
        let weights = &rows[place].weights;
        DVector::from_iterator(
            weights.len(),
            weights.iter().map(|w| w.middle() * multipliers[place]),
        )
    };
    let others: Vec<_> = (1..rows.len()).map(column).collect();
    let residual = others
        .iter()
        .fold(rows.get(1).map(|_| column(0))?, |sum, column| sum + column);
    let decomposed = DMatrix::from_columns(&others).try_svd(true, true, f64::EPSILON, 1000)?;
    let excess = decomposed
        .solve(&residual, 1e-9 * decomposed.singular_values.max())
        .ok()?;
    let factors = std::iter::once(1.0).chain(excess.iter().map(|excess| 1.0 - excess));
    Some(
        multipliers
            .iter()
            .zip(factors)
            .map(|(multiplier, factor)| multiplier * factor)
            .collect(),
    )
}

/// Any read-out that meets all the rows has a weight of at least this size.
pub(super) fn weight_limit(rows: &[&Row], multipliers: &[f64]) -> f64 {
    let combined = |entry: &dyn Fn(&Row) -> Interval| -> Interval {
        rows.iter()
            .zip(multipliers)
            .map(|(row, &lambda)| Interval::point(lambda.max(0.0)) * entry(row))
            .sum()
    };
    let gap = -combined(&|row| row.rest).high;
    let features = rows.first().map_or(0, |row| row.weights.len());
    let residual: Interval = (0..features)
        .map(|place| combined(&|row| row.weights[place]).abs())
        .sum();
    if gap > 0.0 {
        (gap / residual.high).next_down()
    } else {
        0.0
    }
}
