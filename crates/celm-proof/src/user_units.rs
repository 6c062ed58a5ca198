//! Puts points and amounts from the network's coordinates into the user's units.

use crate::constraint::{Constraint, LN_WIDTH, LN_ZERO};
use crate::goal::Goal;
use crate::interval::Interval;
use crate::model::{Column, Model, Scales};
use crate::outcome::Breach;
use crate::search::decide::{Decided, Decision};
use crate::sigmoid::ROUND_UP;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

/// A logarithm u is taken for an edge of the region if it is within this part of 1 + |u| of it.
/// That is far more than any edge is rounded outward.
const ON_EDGE: f64 = 1e-14;

impl Model {
    /// A point of the network's coordinates in the user's units, and in the domain.
    ///
    /// A point on an edge of the domain, or of a range after the `where` of `within`, stays on it.
    #[doc(hidden)]
    pub fn user_point(&self, point: &[f64], within: Option<&Constraint>) -> Vec<f64> {
        let region = within.and_then(|constraint| constraint.bare_region(self.domain()));
        let convert = |(input, &u): (usize, &f64)| {
            if !self.inputs()[input].is_log() {
                return u;
            }
            let edges = region
                .as_ref()
                .map(|region| region.bounds[input].each_ref().map(nearest));
            let [low, high] = edges.unwrap_or(self.domain()[input]);
            let is_at = |edge: &f64| (libm::log(*edge) - u).abs() <= ON_EDGE * (1.0 + u.abs());
            let edge = [low, high].into_iter().find(is_at);
            edge.unwrap_or_else(|| libm::exp(u).max(low).min(high))
        };
        point.iter().enumerate().map(convert).collect()
    }

    /// Inequality `index` of `constraint` fails by `violation` at `point`, in the network's coordinates.
    #[doc(hidden)]
    pub fn breach(
        &self,
        constraint: &Constraint,
        index: usize,
        point: &[f64],
        violation: f64,
    ) -> Breach {
        let point = self.user_point(point, Some(constraint));
        let violation = -self.slack_as_written(constraint, index, &point, -violation);
        Breach::new(point, violation.min(f64::MAX))
    }

    /// By how much the written form holds at `x`, where inequality `index` holds by `slack`.
    fn slack_as_written(
        &self,
        constraint: &Constraint,
        index: usize,
        x: &[f64],
        slack: f64,
    ) -> f64 {
        let Some(claim) = &constraint.bare_claim else {
            return slack;
        };
        let (side, on) = (&claim.sides[constraint.written_place(index)], claim.on);
        let (factor, bound) = (nearest(&side.factor), nearest(&side.bound));
        match on.order() {
            0 if side.bound.is_positive() => factor * bound * libm::expm1(factor.signum() * slack),
            0 => factor * (libm::exp(LN_ZERO + slack) - bound),
            _ => {
                let is_bare = claim.columns.is_log_output(on.output);
                let above = if is_bare {
                    self.value(on.output, x)
                } else {
                    1.0
                };
                let below = on
                    .along()
                    .filter(|&input| claim.columns.is_log_input(input));
                below.fold(factor.abs() * slack * above, |slack, input| {
                    slack / x[input]
                })
            }
        }
    }

    /// The decision on inequality `index` of `constraint`, and its margin, in the user's units.
    pub(crate) fn in_user_units(
        &self,
        (constraint, index): (&Constraint, usize),
        goal: &Goal<'_>,
        (mut decided, margin): (Decided, f64),
    ) -> (Decided, f64) {
        if self.network().scales == Scales::LINEAR {
            return (decided, margin);
        }
        if let Decision::Fails { witness, .. } = &decided.decision {
            let violation = self.certain_violation(goal, witness);
            decided.decision = if violation > 0.0 && !constraint.is_always_met(index) {
                let Breach { point, violation } =
                    self.breach(constraint, index, witness, violation);
                Decision::Fails {
                    witness: point,
                    violation: violation / ROUND_UP,
                }
            } else {
                Decision::Touches
            };
        }
        let near = self.user_point(&decided.tightest.point, Some(constraint));
        let written = |slack| self.slack_as_written(constraint, index, &near, slack);
        let margin = written(margin) - written(0.0);
        decided.tightest.value = written(decided.tightest.value);
        decided.tightest.point = near;
        (decided, margin)
    }

    /// The bounds were rounded inward and the region outward, which favours a refutation. So the
    /// goal is enclosed again, on a cell that holds the printed witness, and the rounding taken off.
    fn certain_violation(&self, goal: &Goal<'_>, witness: &[f64]) -> f64 {
        let around = |(&u, input): (&f64, &Column)| match input.is_log() {
            true => Interval::point(u).widened(2.0 * ON_EDGE * (1.0 + u.abs())),
            false => Interval::new(u.next_down(), u.next_up()),
        };
        let cell: Vec<_> = witness.iter().zip(self.inputs()).map(around).collect();
        -goal.range(&cell).widened(LN_WIDTH).high
    }
}

fn nearest(number: &BigRational) -> f64 {
    number.to_f64().unwrap_or(f64::NAN)
}
