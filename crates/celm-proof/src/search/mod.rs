//! Branch and bound: splits a region until every cell's lower bound reaches a target.
//!
//! Each cell is closed by its lower bound, excluded by a face, replaced by its two halves, or reported
//! as open. Nothing else removes one, so a search with nothing open has covered the region.

pub mod decide;
pub(crate) mod minimum;

use crate::cell::{Cell, halves, middle};
use crate::enclose::Examined;
use crate::goal::Goal;
use crate::hints::descent::Sample;
use crate::interval::Interval;
use rayon::prelude::*;
use std::collections::BinaryHeap;
use std::time::{Duration, Instant};

/// Cells are examined this many at a time on any number of threads, which keeps results the same.
const BATCH: usize = 32;
/// Past this many waiting cells the search goes depth first, which bounds its memory.
pub(crate) const MAX_WAITING: usize = 1 << 15;
/// A cell is not split below this part of the region's width.
const FINEST: f64 = 1e-13;
/// The most closed cells that are kept for the report.
pub const KEPT_CELLS: usize = 4096;

/// Bounds a goal on a cell. The number is the lower bound that would close it.
pub(crate) type Examiner = dyn Fn(&Goal<'_>, &[Interval], f64) -> Examined + Sync;

/// When to give up.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// A cell that takes more effort counts as several.
    pub cells: u64,
    /// Stop after finding this many points that fall short.
    pub shortfalls: usize,
    pub deadline: Instant,
}

pub fn deadline_after(limit: Duration) -> Instant {
    Instant::now() + limit.min(LONGEST_WAIT)
}

/// A longer one could overflow the clock.
pub const LONGEST_WAIT: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Debug)]
pub struct Search {
    pub cells: u64,
    /// What counts against [`Limits::cells`].
    pub effort: u64,
    /// The goal is at least this on the whole region.
    pub lower_bound: f64,
    /// Points where the goal seems to be below the target, or too near it for f64 to tell.
    pub shortfalls: Vec<Sample>,
    /// The middle of the open cell with the lowest lower bound, if any is open.
    pub open: Option<Vec<f64>>,
    /// Some of the closed cells.
    pub closed: Vec<Cell>,
}

enum Finding {
    Closed,
    Short(f64, Sample),
    Split(f64, usize),
}

/// A cell, and the lower bound of the one that it came from.
struct Waiting(f64, Cell);

/// A search that can be paused.
pub(crate) struct Searching {
    target: f64,
    lowest_first: BinaryHeap<Waiting>,
    deepest_first: Vec<Waiting>,
    pub so_far: Search,
}

pub fn search(goal: &Goal<'_>, target: f64, limits: Limits, examine: &Examiner) -> Search {
    let mut searching = Searching::new(goal, target);
    searching.advance(goal, limits, examine);
    searching.finish()
}

impl Searching {
    pub fn new(goal: &Goal<'_>, target: f64) -> Self {
        Self {
            target,
            lowest_first: BinaryHeap::new(),
            deepest_first: vec![Waiting(f64::NEG_INFINITY, goal.outline.cell.clone())],
            so_far: Search {
                cells: 0,
                effort: 0,
                lower_bound: target,
                shortfalls: Vec::new(),
                open: None,
                closed: Vec::new(),
            },
        }
    }

    /// Goes on until no cell waits or a limit is reached. True if more cells would let it go on.
    pub fn advance(&mut self, goal: &Goal<'_>, limits: Limits, examine: &Examiner) -> bool {
        loop {
            let next = || self.deepest_first.pop().or_else(|| self.lowest_first.pop());
            let batch: Vec<_> = std::iter::from_fn(next).take(BATCH).collect();
            if batch.is_empty() {
                return false;
            }
            let findings = batch.into_par_iter().map(|Waiting(_, cell)| {
                let examined = examine(goal, &cell, self.target);
                (
                    examined.effort,
                    judge(goal, &cell, self.target, examined),
                    cell,
                )
            });
            for (effort, finding, cell) in findings.collect::<Vec<_>>() {
                self.so_far.cells += 1;
                self.so_far.effort += effort;
                self.record(goal, cell, finding);
            }
            celm_base::cancel::checkpoint();
            if self.so_far.shortfalls.len() >= limits.shortfalls
                || Instant::now() >= limits.deadline
            {
                return false;
            }
            if self.so_far.effort >= limits.cells {
                return true;
            }
        }
    }

    fn record(&mut self, goal: &Goal<'_>, cell: Cell, finding: Finding) {
        let result = &mut self.so_far;
        match finding {
            Finding::Closed if result.closed.len() < KEPT_CELLS => result.closed.push(cell),
            Finding::Closed => {}
            Finding::Short(lower_bound, sample) => {
                result.leave_open(lower_bound, &cell);
                result.shortfalls.push(sample);
            }
            Finding::Split(lower_bound, axis) => {
                let halves = halves(&cell, axis).into_iter();
                for half in halves.filter(|half| !goal.outline.excludes(half)) {
                    if self.lowest_first.len() < MAX_WAITING {
                        self.lowest_first.push(Waiting(lower_bound, half));
                    } else {
                        self.deepest_first.push(Waiting(lower_bound, half));
                    }
                }
            }
        }
    }

    /// Whatever still waits is open.
    pub fn finish(mut self) -> Search {
        for Waiting(lower_bound, cell) in self.lowest_first.iter().chain(&self.deepest_first) {
            self.so_far.leave_open(*lower_bound, cell);
        }
        self.so_far
    }
}

impl Search {
    fn leave_open(&mut self, lower_bound: f64, cell: &[Interval]) {
        if self.open.is_none() || lower_bound < self.lower_bound {
            (self.lower_bound, self.open) = (lower_bound, Some(middle(cell)));
        }
    }
}

fn judge(goal: &Goal<'_>, cell: &[Interval], target: f64, examined: Examined) -> Finding {
    let Examined {
        lower_bound,
        noise,
        probe,
        gain,
        ..
    } = examined;
    if lower_bound >= target {
        return Finding::Closed;
    }
    let lower_bound = lower_bound.max(f64::NEG_INFINITY);
    if let Some(point) = goal.outline.pull_in(&probe, cell, 0.0) {
        let sample = goal.sample(point);
        // The noise of a wide cell overstates that of its parts, so it counts only once it rules.
        let hopeless = sample.value - lower_bound <= 4.0 * noise && sample.value < target + noise;
        if sample.value < target || hopeless {
            return Finding::Short(lower_bound, sample);
        }
    }
    match best_axis(goal, cell, &gain, target - lower_bound) {
        Some(axis) => Finding::Split(lower_bound, axis),
        None => Finding::Short(lower_bound, goal.sample(probe)),
    }
}

/// A little of the deficit goes to each axis by its width, so that none is passed over for ever.
fn best_axis(goal: &Goal<'_>, cell: &[Interval], gain: &[f64], deficit: f64) -> Option<usize> {
    let crossed = goal
        .outline
        .faces
        .iter()
        .any(|face| face.range(cell).low < 0.0);
    let share = if crossed { 0.1 } else { 1e-4 };
    let scores =
        cell.iter()
            .zip(&goal.outline.cell)
            .enumerate()
            .filter_map(|(axis, (range, whole))| {
                let width = (range.high - range.low) / (whole.high - whole.low);
                let divisible =
                    width > FINEST && range.low < range.middle() && range.middle() < range.high;
                let score = gain[axis] / deficit + share * width;
                divisible.then_some((axis, if score.is_finite() { score } else { width }))
            });
    scores
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(axis, _)| axis)
}

impl Ord for Waiting {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        other.0.total_cmp(&self.0)
    }
}

impl PartialOrd for Waiting {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Waiting {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Waiting {}
