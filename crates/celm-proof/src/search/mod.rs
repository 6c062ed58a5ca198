//! Branch and bound: splits a region until every cell's floor reaches a target.
//!
//! Each cell is closed by its floor, excluded by a face, replaced by its two halves, or reported
//! as open. Nothing else removes one, so a search with nothing open has covered the region.

pub mod decide;

use crate::cell::{Cell, halves, middle};
use crate::enclose::Examined;
use crate::goal::Goal;
use crate::hints::descent::Sample;
use crate::interval::Interval;
use rayon::prelude::*;
use std::collections::BinaryHeap;
use std::time::Instant;

/// Cells are examined this many at a time on any number of threads, which keeps results the same.
const BATCH: usize = 32;
/// Past this many waiting cells the search goes depth first, which bounds its memory.
pub(crate) const MAX_WAITING: usize = 1 << 15;
/// A cell is not split below this part of the region's width.
const FINEST: f64 = 1e-13;
/// The most closed cells that are kept for the report.
pub const KEPT_CELLS: usize = 4096;

/// Bounds a goal on a cell. The number is the floor that would close it.
pub(crate) type Examiner = dyn Fn(&Goal<'_>, &[Interval], f64) -> Examined + Sync;

/// When to give up.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub cells: u64,
    /// Stop after finding this many points that fall short.
    pub shortfalls: usize,
    pub deadline: Instant,
}

#[derive(Debug)]
pub struct Search {
    pub cells: u64,
    /// The goal is at least this on the whole region.
    pub floor: f64,
    /// Points where the goal seems to be below the target, or too near it for f64 to tell.
    pub shortfalls: Vec<Sample>,
    /// The middle of the open cell with the lowest floor, if any is open.
    pub open: Option<Vec<f64>>,
    /// Some of the closed cells.
    pub closed: Vec<Cell>,
}

enum Finding {
    Closed,
    Short(f64, Sample),
    Split(f64, usize),
}

/// A cell, and the floor of the one that it came from.
struct Waiting(f64, Cell);

pub fn search(goal: &Goal<'_>, target: f64, limits: Limits, examine: &Examiner) -> Search {
    let mut result = Search {
        cells: 0,
        floor: target,
        shortfalls: Vec::new(),
        open: None,
        closed: Vec::new(),
    };
    let (mut lowest_first, mut deepest_first) = (BinaryHeap::new(), Vec::new());
    let mut batch = vec![goal.outline.cell.clone()];
    while !batch.is_empty() {
        let findings: Vec<_> = batch
            .par_iter()
            .map(|cell| judge(goal, cell, target, examine))
            .collect();
        result.cells += batch.len() as u64;
        for (cell, finding) in batch.into_iter().zip(findings) {
            match finding {
                Finding::Closed if result.closed.len() < KEPT_CELLS => result.closed.push(cell),
                Finding::Closed => {}
                Finding::Short(floor, sample) => {
                    result.leave_open(floor, &cell);
                    result.shortfalls.push(sample);
                }
                Finding::Split(floor, axis) => {
                    for half in halves(&cell, axis)
                        .into_iter()
                        .filter(|half| !goal.outline.excludes(half))
                    {
                        if lowest_first.len() < MAX_WAITING {
                            lowest_first.push(Waiting(floor, half));
                        } else {
                            deepest_first.push(Waiting(floor, half));
                        }
                    }
                }
            }
        }
        let spent = result.cells >= limits.cells || Instant::now() >= limits.deadline;
        if spent || result.shortfalls.len() >= limits.shortfalls {
            break;
        }
        let waiting = std::iter::from_fn(|| deepest_first.pop().or_else(|| lowest_first.pop()));
        batch = waiting.take(BATCH).map(|Waiting(_, cell)| cell).collect();
    }
    for Waiting(floor, cell) in lowest_first.iter().chain(&deepest_first) {
        result.leave_open(*floor, cell);
    }
    result
}

impl Search {
    fn leave_open(&mut self, floor: f64, cell: &[Interval]) {
        if self.open.is_none() || floor < self.floor {
            (self.floor, self.open) = (floor, Some(middle(cell)));
        }
    }
}

fn judge(goal: &Goal<'_>, cell: &[Interval], target: f64, examine: &Examiner) -> Finding {
    let Examined {
        floor,
        noise,
        probe,
        gain,
    } = examine(goal, cell, target);
    if floor >= target {
        return Finding::Closed;
    }
    let floor = floor.max(f64::NEG_INFINITY);
    if let Some(point) = goal.outline.pull_in(&probe, cell, 0.0) {
        let sample = goal.sample(point);
        // The noise of a wide cell overstates that of its parts, so it counts only once it rules.
        let hopeless = sample.value - floor <= 4.0 * noise && sample.value < target + noise;
        if sample.value < target || hopeless {
            return Finding::Short(floor, sample);
        }
    }
    match best_axis(goal, cell, &gain, target - floor) {
        Some(axis) => Finding::Split(floor, axis),
        None => Finding::Short(floor, goal.sample(probe)),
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
