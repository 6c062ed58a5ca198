//! Seeks the smallest read-out of the whole pool that meets the constraints with no margin.
//!
//! If there is none, the samples that the search gathers make a certificate.

use super::certificate::{ABSURD_WEIGHT, Conflict, Term, check};
use crate::basis::HiddenLayer;
use crate::constrain::Task;
use crate::constrain::cutting::{CutPoint, Cutting};
use crate::constrain::programme::Programme;
use crate::constrain::requirement::Requirement;
use celm_proof::cell::cell_around;
use std::time::Instant;

const MAX_ROUNDS: usize = 60;
/// The search ends once the smallest read-out has grown by less than this for a few rounds.
const SETTLED_GROWTH: f64 = 1.01;
const SETTLED_ROUNDS: usize = 4;

/// `cut_points` are samples of `requirements` to start from.
pub(super) fn certify(
    task: &Task,
    pool: &HiddenLayer,
    requirements: Vec<Requirement>,
    cut_points: Vec<CutPoint>,
) -> Option<Conflict> {
    let mut cutting = Cutting::new(
        task,
        pool,
        Programme::smallest(pool.features(), task.outputs.len()),
        requirements,
        super::is_evident,
    );
    cutting.add_cut_points(cut_points);
    let mut sizes = Vec::new();
    while sizes.len() < MAX_ROUNDS && Instant::now() < task.deadline {
        celm_base::cancel::checkpoint();
        let feasible = cutting.solve();
        let size = cutting.read_out.norm();
        if (!feasible || size > ABSURD_WEIGHT)
            && let Some(conflict) = check(exact_terms(&cutting), 1.0)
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

/// The rows that pull, at points that are exactly in their regions.
fn exact_terms(cutting: &Cutting<'_>) -> Vec<Term> {
    let terms = cutting
        .cut_points
        .iter()
        .filter(|cut_point| cut_point.multiplier > 0.0)
        .filter_map(|cut_point| {
            let requirement = &cutting.requirements[cut_point.requirement];
            let cell = cell_around(&requirement.outline.exact_point_near(&cut_point.point)?);
            let row = cutting
                .features
                .row_on(&requirement.inequality, &cut_point.signs, &cell);
            Some(Term {
                row,
                multiplier: cut_point.multiplier,
                constraint: requirement.constraint,
            })
        });
    terms.collect()
}
