//! A proved lower bound that is close to a goal's minimum, within a count of cells.

use super::{Limits, deadline_after, search};
use crate::enclose::examine;
use crate::goal::Goal;
use std::time::Duration;

impl Goal<'_> {
    /// A guess at the minimum.
    pub fn estimate_minimum(&self) -> f64 {
        self.low_points(self.outline.scatter(64, 0), 4)[0].value
    }

    /// The goal is at least the result. It aims for the `target` of the lowest value that is known.
    pub fn lower_bound(&self, mut estimate: f64, target: impl Fn(f64) -> f64, cells: u64) -> f64 {
        let limits = Limits {
            cells,
            shortfalls: 1,
            deadline: deadline_after(Duration::MAX),
        };
        loop {
            let mut found = search(self, target(estimate), limits, &examine);
            // Each shortfall leads to a lower minimum than was known.
            match found.shortfalls.pop() {
                Some(lower) if lower.value < target(estimate) => {
                    estimate = self.descend(lower.point).value;
                }
                _ => return found.lower_bound,
            }
        }
    }
}
