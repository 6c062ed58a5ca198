//! Decides each inequality: a closed search, a checked witness, or neither.

use super::{Examiner, Limits, Searching};
use crate::cell::{Cell, cell_around, middle};
use crate::goal::Goal;
use crate::hints::descent::Sample;
use num_traits::ToPrimitive;
use rayon::prelude::*;
use std::time::Instant;

const SCATTERED: usize = 48;
const DESCENTS: usize = 4;
const MAX_SHORTFALLS: usize = 64;
/// The cells that an inequality gets before the others have their turn.
const TURN: u64 = 1024;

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

/// Decides each goal, with its margin. They take turns, so a hard one starves no other of time.
pub(crate) fn decide(
    goals: &[(Goal<'_>, f64)],
    deadline: Instant,
    examine: &Examiner,
) -> Vec<Decided> {
    let mut all: Vec<_> = goals.par_iter().map(Deciding::new).collect();
    while all.iter().any(|each| each.decision.is_none()) {
        let open: Vec<_> = all
            .iter_mut()
            .filter(|each| each.decision.is_none())
            .collect();
        let open = open.into_par_iter().with_max_len(1);
        open.for_each(|each| each.decision = each.take_turn(deadline, examine));
    }
    all.into_iter().map(Deciding::finish).collect()
}

struct Deciding<'a> {
    goal: &'a Goal<'a>,
    margin: f64,
    searching: Searching,
    /// Whether the search for the margin has failed, and this one is for zero.
    is_second: bool,
    /// Lowest first.
    lowest: Vec<Sample>,
    cells: u64,
    closed: Vec<Cell>,
    decision: Option<Decision>,
}

impl<'a> Deciding<'a> {
    fn new((goal, margin): &'a (Goal<'a>, f64)) -> Self {
        let mut starts = goal.outline.scatter(SCATTERED, 0);
        starts.extend(goal.outline.some_point());
        let lowest = goal.low_points(starts, DESCENTS);
        Self {
            goal,
            margin: *margin,
            searching: Searching::new(goal, *margin),
            is_second: false,
            decision: refute(goal, &lowest),
            lowest,
            cells: 0,
            closed: Vec::new(),
        }
    }

    fn take_turn(&mut self, deadline: Instant, examine: &Examiner) -> Option<Decision> {
        let goal = self.goal;
        let limits = Limits {
            cells: self.searching.so_far.effort + TURN,
            shortfalls: MAX_SHORTFALLS,
            deadline,
        };
        if self.searching.advance(goal, limits, examine) {
            return None;
        }
        let found = std::mem::replace(&mut self.searching, Searching::new(goal, 0.0)).finish();
        let is_first = !std::mem::replace(&mut self.is_second, true);
        (self.cells, self.closed) = (self.cells + found.cells, found.closed);
        let Some(place) = found.open else {
            return Some(if is_first {
                Decision::Holds
            } else {
                Decision::WithinMargin
            });
        };
        if found.shortfalls.is_empty() {
            self.lowest = vec![goal.sample(place)];
            return Some(Decision::OutOfTime);
        }
        let minima = found
            .shortfalls
            .into_iter()
            .map(|sample| goal.descend(sample.point));
        self.lowest.extend(minima);
        self.lowest.sort_by(|a, b| a.value.total_cmp(&b.value));
        // The points that fell short of the margin may hide one that falls short of zero.
        let goes_on = is_first && self.margin > 0.0;
        refute(goal, &self.lowest).or((!goes_on).then_some(Decision::Touches))
    }

    fn finish(self) -> Decided {
        let decision = self.decision.unwrap_or(Decision::OutOfTime);
        let centre = || self.goal.sample(middle(&self.goal.outline.cell));
        Decided {
            // A witness takes an enclosure too.
            cells: self.cells + u64::from(matches!(decision, Decision::Fails { .. })),
            decision,
            tightest: self.lowest.into_iter().next().unwrap_or_else(centre),
            closed: self.closed,
        }
    }
}

fn refute(goal: &Goal<'_>, lowest: &[Sample]) -> Option<Decision> {
    let mut negative = lowest.iter().filter(|sample| sample.value < 0.0);
    negative.find_map(|sample| witness(goal, &sample.point))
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
