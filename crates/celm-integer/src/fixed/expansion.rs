//! One value or slope of a network as a function of the words, and proved bounds on its size.

use super::axis::{Axis, HALF};
use celm_proof::cell::{Affine, Outline};
use celm_proof::enclose::cost_of_cell;
use celm_proof::goal::{Frame, Goal, NeuronTerm};
use celm_proof::interval::Interval;
use celm_proof::model::{Network, STEPS};
use celm_proof::sigmoid;

/// Bounds both |s′| and |s″|.
pub const STEEPEST: f64 = 0.25;
/// A search is content with a bound that is this many times the largest size that it has seen.
const SPARE: f64 = 1.1;

/// An output, and the input along which it is differentiated, if any.
pub type Entry = (usize, Option<usize>);

/// The function is within `slip` of `affine + Σ terms`. It is in the user's units.
#[derive(Clone, Debug)]
pub struct Expansion {
    pub affine: Affine,
    /// One for each neuron, in order, with one factor each.
    pub terms: Vec<NeuronTerm>,
    slip: f64,
}

impl Expansion {
    /// Of the model, whose coordinates are the user's.
    pub fn of_model(network: &Network, axes: &[Axis], entry: Entry) -> Self {
        let centres = network.centre.iter().map(|&centre| Interval::point(centre));
        let map = axes.iter().zip(centres);
        let map = map.map(|(axis, centre)| (axis.origin() - centre, axis.step));
        Self::new(network, &map.collect::<Vec<_>>(), [0.0, 1.0], axes, entry)
    }

    /// Of the rounded network, which takes words and gives counts of this offset and scale.
    pub fn of_rounded(network: &Network, unit: [f64; 2], axes: &[Axis], entry: Entry) -> Self {
        let map = vec![(Interval::ZERO, 1.0); axes.len()];
        Self::new(network, &map, unit, axes, entry)
    }

    /// `map` has each input less its centre at word 0, and its step for each word.
    fn new(
        network: &Network,
        map: &[(Interval, f64)],
        [offset, scale]: [f64; 2],
        axes: &[Axis],
        (output, along): Entry,
    ) -> Self {
        let point = |number: f64| Interval::point(number);
        let in_words = |bias: f32, weights: &[f32], factor: Interval| {
            let weights = || weights.iter().map(|&w| Interval::point(w)).zip(map);
            let shift: Interval = weights().map(|(w, &(origin, _))| w * origin).sum();
            let slopes = weights().map(|(w, &(_, step))| w * point(step) * factor);
            Affine {
                constant: (Interval::point(bias) + shift) * factor,
                slopes: slopes.collect(),
            }
        };
        let slope = |of: &Affine, k: usize| of.slopes[k] * axes[k].words_per_unit();

        let (bias, linear) = (network.output_bias[output], &network.linear[output]);
        let mut affine = in_words(bias, linear, point(scale));
        affine.constant = along.map_or(affine.constant + point(offset), |k| slope(&affine, k));
        if along.is_some() {
            affine.slopes.fill(Interval::ZERO);
        }
        let mut slip = Interval::ZERO;
        let terms = network.neurons.iter().map(|neuron| {
            let z = in_words(neuron.bias, &neuron.weights, point(1.0 / STEPS));
            let read_out = Interval::point(neuron.read_out[output]) * point(scale);
            let factor = along.map_or(read_out, |k| read_out * slope(&z, k));
            // A term's weights are points, so what their intervals leave open goes to the slip.
            let drift = reach(z.constant.radius(), z.slopes.iter().map(|w| w.radius()));
            slip = slip + factor.abs() * point(STEEPEST) * drift;
            NeuronTerm {
                order: along.map_or(0, |_| 1),
                bias: z.constant.middle(),
                weights: z.slopes.iter().map(|weight| weight.middle()).collect(),
                factors: vec![factor],
            }
        });
        Self {
            affine,
            terms: terms.collect(),
            slip: slip.high,
        }
    }

    /// A guess at the middle of its range.
    pub fn middle(&self, outline: &Outline) -> f64 {
        let [low, negated_high] = self.goals(outline).map(|goal| goal.estimate_minimum());
        0.5 * (low - negated_high)
    }

    /// Its size is at most this on `outline`. The search takes about `effort` nanoseconds at most,
    /// and does not try to get below `enough`.
    pub fn size(&self, outline: &Outline, enough: f64, effort: f64) -> f64 {
        let goals = self.goals(outline);
        let estimates = goals.each_ref().map(Goal::estimate_minimum);
        let seen = estimates[0].min(estimates[1]);
        let target = |lowest: f64| (SPARE * lowest.min(seen)).min(-enough);
        let cells = (0.5 * effort / cost_of_cell(&goals[0])) as u64;
        let [a, b] = [0, 1].map(|side| {
            let goal = &goals[side];
            let natural = goal.range(&outline.cell).low;
            goal.lower_bound(estimates[side], target, cells)
                .max(natural)
        });
        (Interval::point(self.slip) - Interval::point(a.min(b))).high
    }

    /// It is within this of `other`, which has as many terms. The arguments are those of `size`.
    ///
    /// The search sees that errors cancel and that a steep neuron matters only where it switches.
    /// With many inputs it may not finish, and comparing term with term is then the better bound.
    pub fn distance(&self, other: &Self, outline: &Outline, enough: f64, effort: f64) -> f64 {
        let mut difference = other.negated();
        let affine = &mut difference.affine;
        affine.constant = affine.constant + self.affine.constant;
        for (slope, &own) in affine.slopes.iter_mut().zip(&self.affine.slopes) {
            *slope = *slope + own;
        }
        difference.terms.extend_from_slice(&self.terms);
        difference.slip = (Interval::point(self.slip) + Interval::point(other.slip)).high;

        let frame = Frame::new(&outline.cell, &vec![0.0; outline.cell.len()]);
        let pairs = self.terms.iter().zip(&other.terms);
        let by_terms = pairs.map(|(a, b)| term_difference(a, b, &frame));
        let by_terms = by_terms.sum::<Interval>() + difference.affine.range(&outline.cell);
        let by_terms = by_terms.widened(difference.slip).magnitude();
        if by_terms <= enough {
            return by_terms;
        }
        by_terms.min(difference.size(outline, enough, effort))
    }

    fn negated(&self) -> Self {
        let mut negated = self.clone();
        let factors = negated.terms.iter_mut().flat_map(|term| &mut term.factors);
        let affine = &mut negated.affine;
        for number in (factors.chain(&mut affine.slopes)).chain([&mut affine.constant]) {
            *number = -*number;
        }
        negated
    }

    /// The function and its negative.
    fn goals<'a>(&self, outline: &'a Outline) -> [Goal<'a>; 2] {
        [self.clone(), self.negated()].map(|side| Goal {
            outline,
            centre: vec![0.0; outline.cell.len()],
            affine: vec![side.affine],
            neuron_terms: side.terms,
        })
    }
}

/// Bounds an affine function of the words, from the sizes of its constant and its slopes.
fn reach(constant: f64, slopes: impl Iterator<Item = f64>) -> Interval {
    let slopes: Interval = slopes.map(Interval::point).sum();
    Interval::point(constant) + slopes * Interval::point(HALF)
}

/// Encloses f·s(z) − g·s(w) = (f − g)·s(z) + g·(s(z) − s(w)), and likewise with s′.
fn term_difference(a: &NeuronTerm, b: &NeuronTerm, frame: &Frame) -> Interval {
    let gap = |a: f64, b: f64| (Interval::point(a) - Interval::point(b)).magnitude();
    let weights = a.weights.iter().zip(&b.weights);
    let drift = reach(gap(a.bias, b.bias), weights.map(|(&a, &b)| gap(a, b)));
    let [of_a, of_b] = [a, b].map(|term| sigmoid::range(term.order, term.span(frame).range()));
    let moved = Interval::ZERO.widened((drift * Interval::point(STEEPEST)).high);
    (a.factors[0] - b.factors[0]) * of_a + b.factors[0] * moved.meet(of_a - of_b)
}
