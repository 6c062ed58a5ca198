//! Decides one inequality: a closed search, a checked witness, or neither.

use super::{Examiner, Limits, Search, search};
use crate::cell::{Cell, cell_around, middle};
use crate::goal::Goal;
use crate::hints::descent::Sample;
use num_traits::ToPrimitive;
use std::time::Instant;

const SCATTERED: usize = 48;
const DESCENTS: usize = 4;
const MAX_SHORTFALLS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Decision {
    /// The goal is at least the margin on the whole region.
    Holds,
    /// The goal is at most −`violation` at a point of the region that rounds to `witness`.
    Fails {
        witness: Vec<f64>,
        violation: f64,
    },
    /// The goal is never negative, but comes within the margin.
    WithinMargin,
    /// The goal comes too near zero for f64 to tell, or its bounds overflow.
    Touches,
    OutOfTime,
}

pub(crate) struct Decided {
    pub decision: Decision,
    pub cells: u64,
    /// The lowest point that was found; or, out of time, the worst open cell.
    pub tightest: Sample,
    pub closed: Vec<Cell>,
}

pub(crate) fn decide(
    goal: &Goal<'_>,
    margin: f64,
    deadline: Instant,
    examine: &Examiner,
) -> Decided {
    let mut starts = goal.outline.scatter(SCATTERED, 0);
    starts.extend(goal.outline.some_point());
    let mut lowest = goal.low_points(starts, DESCENTS);
    let (mut cells, mut closed) = (0, Vec::new());
    let mut run = |target: f64, lowest: &mut Vec<Sample>| {
        let limits = Limits {
            cells: u64::MAX,
            shortfalls: MAX_SHORTFALLS,
            deadline,
        };
        let Search {
            cells: count,
            shortfalls,
            open,
            closed: drawn,
            ..
        } = search(goal, target, limits, examine);
        (cells, closed) = (cells + count, drawn);
        let fell_short = !shortfalls.is_empty();
        lowest.extend(
            shortfalls
                .into_iter()
                .map(|sample| goal.descend(sample.point)),
        );
        lowest.sort_by(|a, b| a.value.total_cmp(&b.value));
        open.map(|place| (place, fell_short))
    };
    let refute = |lowest: &[Sample]| {
        lowest
            .iter()
            .filter(|sample| sample.value < 0.0)
            .find_map(|sample| witness(goal, &sample.point))
    };

    let mut stopped_at = None;
    let decision = 'decision: {
        if let Some(failure) = refute(&lowest) {
            break 'decision failure;
        }
        let Some(mut open) = run(margin, &mut lowest) else {
            break 'decision Decision::Holds;
        };
        // The points that fell short of the margin may hide one that falls short of zero.
        if margin > 0.0 && open.1 && refute(&lowest).is_none() {
            match run(0.0, &mut lowest) {
                None => break 'decision Decision::WithinMargin,
                Some(still_open) => open = still_open,
            }
        }
        refute(&lowest).unwrap_or_else(|| match open {
            (_, true) => Decision::Touches,
            (place, false) => {
                stopped_at = Some(goal.sample(place));
                Decision::OutOfTime
            }
        })
    };
    let tightest = stopped_at.or(lowest.into_iter().next());
    let tightest = tightest.unwrap_or_else(|| goal.sample(middle(&goal.outline.cell)));
    // A witness takes an enclosure too.
    cells += u64::from(matches!(decision, Decision::Fails { .. }));
    Decided {
        decision,
        cells,
        tightest,
        closed,
    }
}

/// Moves `near` into the region exactly, and encloses the goal there.
fn witness(goal: &Goal<'_>, near: &[f64]) -> Option<Decision> {
    let outline = goal.outline;
    // A point just inside the faces is still inside once it is printed.
    let inside = outline.pull_in(near, &outline.cell, 1e-9);
    inside
        .iter()
        .map(Vec::as_slice)
        .chain([near])
        .find_map(|near| {
            let point = outline.exact_point_near(near)?;
            let highest = goal.range(&cell_around(&point)).high;
            let witness = point
                .iter()
                .map(ToPrimitive::to_f64)
                .collect::<Option<_>>()?;
            (highest < 0.0).then_some(Decision::Fails {
                witness,
                violation: -highest,
            })
        })
}
