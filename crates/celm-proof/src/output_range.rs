//! The range of each output over the domain, by the prover's search.

use crate::cell::Outline;
use crate::constraint::{Bound, Derivative, Inequality, Linear, Quantity, Region};
use crate::enclose::examine;
use crate::goal::Goal;
use crate::interval::Interval;
use crate::model::Model;
use crate::search::{Limits, deadline_after, search};
use crate::sigmoid::exp;
use rayon::prelude::*;
use std::time::Duration;

impl Model {
    /// The constant bounds on an output that the file claims. They only suggest what to prove.
    fn claimed_bounds(&self, output: usize) -> impl Iterator<Item = Bound> {
        let everywhere = self.constraints().iter();
        everywhere
            .filter(|constraint| constraint.conditions.is_empty())
            .flat_map(|constraint| &constraint.inequalities)
            .filter_map(Inequality::as_bound)
            .filter(move |bound| bound.on == Derivative::new(output, &[]))
    }

    /// For each output, a range that the exact function provably stays in on the whole domain.
    ///
    /// It is wider than the true range by about a thousandth, or by more with many inputs.
    #[must_use]
    pub fn output_range(&self) -> Vec<[f64; 2]> {
        const SPARE: f64 = 1e-3;
        const CELLS: u64 = 4096;
        let outline = Outline::new(Region::whole(&self.network().wide_domain()));
        let limits = Limits {
            cells: CELLS,
            shortfalls: 1,
            deadline: deadline_after(Duration::MAX),
        };
        let range = |output: usize| {
            let is_log = self.outputs()[output].is_log();
            let value = Linear::of(Quantity::Derivative(Derivative::new(output, &[])));
            let goals = [value.clone(), value.negated()]
                .map(|sum| Goal::new(self.network(), &sum.into(), &outline));
            let estimates = goals.each_ref().map(Goal::estimate_minimum);
            let width = (estimates[0] + estimates[1]).abs();
            let spare = SPARE * if is_log { width.min(1.0) } else { width };
            let [low, high] = [0, 1].map(|side| {
                let goal = &goals[side];
                let found = goal.lower_bound(estimates[side], |lowest| lowest - spare, CELLS);
                let claims = self.claimed_bounds(output);
                claims
                    .filter(|bound| bound.is_lower == (side == 0))
                    .map(|bound| [bound.value, -bound.value][side])
                    .filter(|&claim| claim > found)
                    .map(|claim| search(goal, claim, limits, &examine).lower_bound)
                    .fold(found, f64::max)
            });
            if !is_log {
                return [low, 0.0 - high];
            }
            let range = exp(Interval::new(low, -high));
            [range.low, range.high]
        };
        (0..self.outputs().len())
            .into_par_iter()
            .map(range)
            .collect()
    }
}
