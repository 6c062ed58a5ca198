//! The range of each output over the domain, by the prover's search.

use crate::cell::Outline;
use crate::constraint::{Bound, Derivative, Inequality, Linear, Quantity, Region};
use crate::enclose::examine;
use crate::goal::Goal;
use crate::model::Model;
use crate::search::{Limits, search};
use crate::verify::deadline_after;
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
        let outline = Outline::new(Region::whole(self.domain()));
        let limits = Limits {
            cells: CELLS,
            shortfalls: 1,
            deadline: deadline_after(Duration::MAX),
        };
        let range = |output| {
            let value = Linear::of(Quantity::Derivative(Derivative::new(output, &[])));
            let goals = [value.clone(), value.negated()].map(|sum| {
                Goal::new(
                    self.network(),
                    &Inequality {
                        sum,
                        absolutes: Vec::new(),
                    },
                    &outline,
                )
            });
            let lowest = |goal: &Goal<'_>| goal.low_points(outline.scatter(64, 0), 4)[0].value;
            let estimates = goals.each_ref().map(lowest);
            let spare = SPARE * (estimates[0] + estimates[1]).abs();
            let [low, high] = [0, 1].map(|side| {
                let (goal, mut estimate) = (&goals[side], estimates[side]);
                let mut found = search(goal, estimate - spare, limits, &examine);
                // Each shortfall leads to a lower minimum than was known.
                while let Some(lower) = found
                    .shortfalls
                    .pop()
                    .filter(|sample| sample.value < estimate - spare)
                {
                    estimate = goal.descend(lower.point).value;
                    found = search(goal, estimate - spare, limits, &examine);
                }
                let claims = self.claimed_bounds(output);
                claims
                    .filter(|bound| bound.is_lower == (side == 0))
                    .map(|bound| [bound.value, -bound.value][side])
                    .filter(|&claim| claim > found.lower_bound)
                    .map(|claim| search(goal, claim, limits, &examine).lower_bound)
                    .fold(found.lower_bound, f64::max)
            });
            [low, 0.0 - high]
        };
        (0..self.outputs().len())
            .into_par_iter()
            .map(range)
            .collect()
    }
}
