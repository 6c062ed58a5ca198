//! Proves the constraints of the rounded network, and finds what follows for the integers.
//!
//! The rounded network takes words and gives counts, so each constraint is restated in those, in
//! exact fractions. The search is the one that proves the model.

use super::axis::{Axis, HALF};
use super::expansion::Entry;
use crate::Status;
use celm_proof::cell::Outline;
use celm_proof::constraint::{Constraint, Inequality, Linear, Quantity, Region, exactly};
use celm_proof::enclose::cost_of_cell;
use celm_proof::goal::Goal;
use celm_proof::interval::Interval;
use celm_proof::model::Network;
use num_rational::BigRational;

/// Nanoseconds, as `cost_of_cell` reckons them: what `celm verify` allows the model.
const PROOF_EFFORT: f64 = 60e9;
/// For a bound that is only nice to have.
const SMALL_EFFORT: f64 = 1e9;
/// Where an inequality fails, this many times the worst failure seen is a good enough bound.
const SPARE: f64 = 1.1;

const HIGHER: &str = "the integers have no higher derivatives";
const UNBOUNDED: &str = "the search found no bound for the rounded network";

pub struct Claims<'a> {
    pub rounded: &'a Network,
    pub axes: &'a [Axis],
    /// Each output's offset and scale.
    pub units: &'a [[f64; 2]],
    /// The model's, in the user's units.
    pub domain: &'a [[f64; 2]],
    /// How far the device's result can be from the rounded network's.
    pub arithmetic_error: &'a (dyn Fn(Entry) -> f64 + Sync),
}

impl Claims<'_> {
    /// Whether the rounded network provably meets `constraint`, and its status for the integers.
    pub fn prove(&self, constraint: &Constraint) -> (bool, Status) {
        let Some(outline) = self.outline(constraint) else {
            return (false, Status::NotProved(UNBOUNDED));
        };
        let (mut is_proved, mut worst) = (true, 0.0f64);
        for inequality in &constraint.inequalities {
            let in_words = Inequality {
                sum: self.restate(&inequality.sum),
                absolutes: self.restate_all(&inequality.absolutes),
            };
            let goal = Goal::new(self.rounded, &in_words, &outline);
            let lowest = lower_bound(&goal, 0.0, PROOF_EFFORT);
            is_proved &= lowest >= 0.0;
            worst = worst.max(self.shortfall(inequality, &goal, lowest));
        }
        let inequalities = || constraint.inequalities.iter();
        let mut derivatives = inequalities().flat_map(Inequality::derivatives);
        let status = if !inequalities().all(Inequality::is_checked_on_device) {
            Status::NotProved(HIGHER)
        } else if !worst.is_finite() {
            Status::NotProved(UNBOUNDED)
        } else if worst == 0.0 && derivatives.all(|derivative| derivative.order() == 0) {
            Status::Exact
        } else {
            Status::Within(worst)
        };
        (is_proved, status)
    }

    /// The most by which the integers can fail `inequality`, whose goal is at least `lowest`.
    fn shortfall(&self, inequality: &Inequality, goal: &Goal<'_>, lowest: f64) -> f64 {
        let point = |number: f64| Interval::point(number);
        if let Some((output, input, factor)) = direction(inequality) {
            // Between two points of a convex region the rounded network falls by at most its
            // slope's deficit times the width, and the device is near it at both.
            let [low, high] = self.domain[input];
            let per_slope = point(Interval::enclosing(factor).mignitude().recip().next_up());
            let fall = point((-lowest).max(0.0)) * per_slope * (point(high) - point(low));
            return (fall + point(2.0 * (self.arithmetic_error)((output, None)))).high;
        }
        let terms = inequality.forms().flat_map(Linear::derivatives);
        let errors = terms.map(|(derivative, factor)| {
            let error = (self.arithmetic_error)((derivative.output, derivative.along().next()));
            Interval::enclosing(factor).abs() * point(error)
        });
        let margin = errors.sum::<Interval>().high;
        // A slope that is exact in the Jacobian would still not keep the values from stepping
        // back, so only a constraint on values earns the search for a margin.
        let on_values = inequality.derivatives().all(|each| each.order() == 0);
        let lowest = match on_values && lowest >= 0.0 {
            true => lowest.max(lower_bound(goal, margin, SMALL_EFFORT)),
            false => lowest,
        };
        (point(margin) - point(lowest)).high
    }

    /// The region in words. It covers all of the model's domain, between the counts too.
    fn outline(&self, constraint: &Constraint) -> Option<Outline> {
        let in_words = |(axis, &[low, high]): (&Axis, &[f64; 2])| {
            let words = (Interval::new(low, high) - axis.origin()) * axis.words_per_unit();
            [words.low, words.high]
        };
        let domain: Vec<_> = self.axes.iter().zip(self.domain).map(in_words).collect();
        Region::new(&self.restate_all(&constraint.conditions), &domain).map(Outline::new)
    }

    fn restate_all(&self, forms: &[Linear]) -> Vec<Linear> {
        forms.iter().map(|form| self.restate(form)).collect()
    }

    /// The same quantity, in the same units, as a form in words and counts.
    fn restate(&self, form: &Linear) -> Linear {
        let mut restated = Linear::default();
        for (quantity, factor) in form.terms() {
            let (offset, scale) = match quantity {
                Quantity::One => (exactly(0.0), exactly(1.0)),
                Quantity::Input(input) => {
                    let Axis { offset, step, .. } = self.axes[input];
                    (exactly(offset) + exactly(step * HALF), exactly(step))
                }
                Quantity::Derivative(derivative) => {
                    let [offset, scale] = self.units[derivative.output];
                    let steps = derivative.along().map(|k| exactly(self.axes[k].step));
                    let offset = if derivative.order() == 0 { offset } else { 0.0 };
                    (
                        exactly(offset),
                        exactly(scale) / steps.product::<BigRational>(),
                    )
                }
            };
            restated.add_term(quantity, factor * scale);
            restated.add_term(Quantity::One, factor * offset);
        }
        restated
    }
}

/// The goal is at least the result, which is `wanted` if that can be shown.
fn lower_bound(goal: &Goal<'_>, wanted: f64, effort: f64) -> f64 {
    let target = |lowest: f64| wanted + SPARE * (lowest - wanted).min(0.0);
    let cells = (effort / cost_of_cell(goal)) as u64;
    goal.lower_bound(goal.estimate_minimum(), target, cells)
}

/// The output, the input and the factor, if `inequality` gives a slope's sign and nothing else.
fn direction(inequality: &Inequality) -> Option<(usize, usize, &BigRational)> {
    let (derivative, factor) = inequality.sum.derivatives().next()?;
    let is_alone = inequality.absolutes.is_empty() && inequality.sum.terms().len() == 1;
    let input = derivative.along().next()?;
    (is_alone && derivative.order() == 1).then_some((derivative.output, input, factor))
}
