//! Bounds a goal from below on one cell.
//!
//! Each neuron term becomes a polynomial with a bounded error. The polynomials are summed first, so
//! that large read-out weights cancel, and only the sum is bounded.

mod elimination;
pub(crate) mod interpolation;
pub mod monomials;
pub mod polynomial;
pub(crate) mod profile;
pub mod relaxation;

use crate::cell::point_at;
use crate::goal::{Frame, Goal};
use crate::interval::Interval;
use crate::sigmoid::{Beyond, ROUND_UP, UNDERFLOW};
use elm_embedded::format::MAX_INPUTS;
use interpolation::Interpolation;
use monomials::LANES;
use polynomial::{LowerBound, Polynomials, ROUNDING, size};
use std::sync::OnceLock;

/// By the number of inputs. A higher degree allows wider cells, but has many more monomials.
const DEGREES: [usize; MAX_INPUTS] = [9, 9, 8, 6, 5, 4, 4, 4, 3, 3, 3, 3];
/// From this many inputs on, lines under the neuron terms are tried first.
const MANY_INPUTS: usize = 4;
/// How many `abs` terms of unknown sign are tried both ways. Others are bounded by their size.
const MAX_BRANCHES: usize = 4;
/// So many terms of an elimination take about as long as the rest of a cell.
const TERMS_PER_CELL: u64 = 15_000;

/// What is known of a goal on one cell.
pub struct Examined {
    /// The goal is at least this at each point of the cell that is in the region.
    pub lower_bound: f64,
    /// Roughly the part of the lower bound's looseness that no split would remove.
    pub noise: f64,
    /// A point of the cell where the goal is probably low.
    pub probe: Vec<f64>,
    /// For each input, how much a split along it would help.
    pub gain: Vec<f64>,
    /// The work that it took, counted in plain cells.
    pub effort: u64,
}

/// One linear form on a cell: within `error` of a polynomial in ξ.
struct Forms {
    polynomials: Vec<Vec<f64>>,
    /// Bounds the summed errors of all the polynomials.
    error: f64,
    noise: f64,
    /// For each input, roughly the part of the error that is due to the cell's width along it.
    blame: Vec<f64>,
    /// Encloses the goal, neuron term by neuron term. It wins where all neuron terms pull one way.
    natural: Interval,
}

pub(crate) struct Encloser {
    interpolation: Interpolation,
    polynomials: Polynomials,
}

/// The default way to examine a cell. `enough` is the lower bound past which no effort is spent.
pub fn examine(goal: &Goal<'_>, cell: &[Interval], enough: f64) -> Examined {
    let by_polynomial = || Encloser::for_inputs(cell.len()).examine(goal, cell, enough);
    if !has_lines(goal) {
        return by_polynomial();
    }
    let by_lines = relaxation::examine(goal, cell, enough);
    if by_lines.lower_bound >= enough {
        return by_lines;
    }
    // While some terms are too steep for it, the polynomial's own error leaves it no chance.
    let room = goal.sample(by_lines.probe.clone()).value - by_lines.lower_bound;
    if Encloser::for_inputs(cell.len()).truncation(goal, cell) > room {
        return by_lines;
    }
    let by_polynomial = by_polynomial();
    let cost = by_polynomial.effort as f64 * cost_of_polynomial(goal);
    let (noise, effort) = (
        by_polynomial.noise,
        1 + (cost / cost_of_cell(goal)).ceil() as u64,
    );
    let higher = match by_lines.lower_bound > by_polynomial.lower_bound {
        true => by_lines,
        false => by_polynomial,
    };
    Examined {
        noise,
        effort,
        ..higher
    }
}

fn has_lines(goal: &Goal<'_>) -> bool {
    goal.centre.len() >= MANY_INPUTS && goal.affine.len() == 1
}

/// Roughly the nanoseconds in one unit of [`Examined::effort`]. It sets budgets, which the clock must not.
pub fn cost_of_cell(goal: &Goal<'_>) -> f64 {
    match has_lines(goal) {
        true => 1200.0 * (goal.neuron_terms.len() + 2) as f64,
        false => cost_of_polynomial(goal),
    }
}

fn cost_of_polynomial(goal: &Goal<'_>) -> f64 {
    let monomials = Encloser::for_inputs(goal.centre.len())
        .polynomials
        .monomials
        .list
        .len() as f64;
    let (neuron_terms, forms) = (
        goal.neuron_terms.len().next_multiple_of(LANES) as f64,
        goal.affine.len() as f64,
    );
    neuron_terms * (400.0 + 0.3 * monomials * (1.0 + forms)) + 40.0 * monomials * forms
}

impl Encloser {
    pub fn new(inputs: usize, degree: usize) -> Self {
        Self {
            interpolation: Interpolation::new(degree),
            polynomials: Polynomials::new(inputs, degree),
        }
    }

    fn for_inputs(inputs: usize) -> &'static Self {
        static ENCLOSERS: [OnceLock<Encloser>; MAX_INPUTS] =
            [const { OnceLock::new() }; MAX_INPUTS];
        ENCLOSERS[inputs - 1].get_or_init(|| Self::new(inputs, DEGREES[inputs - 1]))
    }

    pub fn examine(&self, goal: &Goal<'_>, cell: &[Interval], enough: f64) -> Examined {
        let Forms {
            polynomials,
            error,
            noise,
            mut blame,
            natural,
        } = self.expand(goal, cell);
        let merging = ROUNDING
            * polynomials
                .iter()
                .map(|polynomial| size(polynomial))
                .sum::<f64>();
        let error = (error + merging) * ROUND_UP;
        let crossing = goal
            .outline
            .faces
            .iter()
            .filter(|face| face.range(cell).low < 0.0);
        let faces: Vec<_> = crossing.map(|face| face.on(cell)).collect();

        let branches = self.resolve_absolutes(polynomials, &mut blame);
        let lower_bounds = branches
            .into_iter()
            .map(|branch| self.lower_bound_within(branch, &faces, enough + error));
        let mut terms = 0;
        let lowest = lower_bounds
            .inspect(|each| terms += each.terms)
            .min_by(|a, b| a.value.total_cmp(&b.value))
            .expect("there is always a branch");
        let summed = (Interval::point(lowest.value) - Interval::point(error)).low;
        Examined {
            lower_bound: summed.max(natural.low),
            noise: noise + 2.0 * merging,
            effort: 1 + terms / TERMS_PER_CELL,
            probe: point_at(cell, &lowest.at),
            gain: blame
                .iter()
                .zip(&lowest.looseness)
                .map(|(a, b)| a + b)
                .collect(),
        }
    }

    /// Roughly the error of the polynomial that [`Self::examine`] would find, at a small part of the work.
    fn truncation(&self, goal: &Goal<'_>, cell: &[Interval]) -> f64 {
        let frame = Frame::new(cell, &goal.centre);
        let errors = goal.neuron_terms.iter().map(|neuron_term| {
            let (order, span) = (neuron_term.order, neuron_term.span(&frame));
            let beyond = Beyond::new(span.range().mignitude());
            let error = self.interpolation.truncation(order, span, beyond);
            neuron_term.factors[0].magnitude() * error.min(0.5 * beyond.peak(order.max(1)))
        });
        errors.sum()
    }

    fn expand(&self, goal: &Goal<'_>, cell: &[Interval]) -> Forms {
        let monomials = &self.polynomials.monomials;
        let frame = Frame::new(cell, &goal.centre);
        let (mut error, mut noise, mut blame) = (0.0, 0.0, vec![0.0; cell.len()]);
        let mut polynomials = Vec::new();
        for affine in &goal.affine {
            let (coefficients, inexact) = affine.on(cell);
            let mut polynomial = vec![0.0; monomials.list.len()];
            self.add_affine(&mut polynomial, 1.0, &coefficients);
            error += inexact + ROUNDING * size(&coefficients);
            polynomials.push(polynomial);
        }
        noise += error;

        let mut ranges = Vec::with_capacity(goal.neuron_terms.len());
        for neuron_terms in goal.neuron_terms.chunks(LANES) {
            let mut directions = vec![[0.0; LANES]; cell.len()];
            let mut weights = vec![vec![[0.0; LANES]; monomials.degree + 1]; polynomials.len()];
            for (lane, neuron_term) in neuron_terms.iter().enumerate() {
                let span = neuron_term.span(&frame);
                let near = self.interpolation.approximate(neuron_term.order, span);
                let (mut strength, mut doubt) = (0.0, 0.0);
                for (weights, factor) in weights.iter_mut().zip(&neuron_term.factors) {
                    strength += factor.middle().abs();
                    doubt += factor.radius();
                    for (weight, coefficient) in weights.iter_mut().zip(near.coefficients) {
                        weight[lane] = factor.middle() * coefficient;
                    }
                }
                // The directions' sizes add up to at most 1, so a neuron term's terms add up to at
                // most its coefficients' sizes.
                let rounding = strength * ROUNDING * size(&near.coefficients)
                    + doubt * near.range.magnitude()
                    + UNDERFLOW;
                error += strength * near.error + rounding;
                noise += strength * near.noise + rounding;
                for (k, direction) in neuron_term.directions(&frame, span).enumerate() {
                    directions[k][lane] = direction;
                    blame[k] += strength * near.error * direction.abs();
                }
                ranges.push(near.range);
            }
            monomials.add_neuron_terms(&mut polynomials, &weights, &directions);
        }
        let natural = goal.sum_ranges(cell, ranges.into_iter());
        Forms {
            polynomials,
            error,
            noise,
            blame,
            natural,
        }
    }

    /// Polynomials whose least is at most P₀ − Σ|Pₖ| at each point, since −|P| = min(P, −P).
    fn resolve_absolutes(
        &self,
        mut polynomials: Vec<Vec<f64>>,
        blame: &mut [f64],
    ) -> Vec<Vec<f64>> {
        let mut absolutes = polynomials.split_off(1);
        absolutes.sort_by(|a, b| size(b).total_cmp(&size(a)));
        let mut branches = polynomials;
        for term in absolutes {
            let negated: Vec<f64> = term.iter().map(|coefficient| -coefficient).collect();
            let (low, high) = (
                self.polynomials.rough_lower_bound(&term),
                -self.polynomials.rough_lower_bound(&negated),
            );
            // Rounding moves these by under 2^−41 of the term's size, which `merging` covers.
            let choices = if low >= 0.0 {
                vec![negated]
            } else if high <= 0.0 {
                vec![term]
            } else if branches.len() < 1 << MAX_BRANCHES {
                vec![term, negated]
            } else {
                for (blame, &place) in blame.iter_mut().zip(&self.polynomials.monomials.linear) {
                    *blame += term[place].abs();
                }
                let mut constant = vec![0.0; term.len()];
                constant[0] = -high.max(-low);
                vec![constant]
            };
            let sums = branches.iter().flat_map(|branch| {
                choices
                    .iter()
                    .map(|choice| branch.iter().zip(choice).map(|(a, b)| a + b).collect())
            });
            branches = sums.collect();
        }
        branches
    }

    /// Where no face is negative, P ≥ P − Σ λ·face for any λ ≥ 0. A good λ removes P's slope
    /// across a face, so that what lies outside does not count.
    fn lower_bound_within(
        &self,
        mut polynomial: Vec<f64>,
        faces: &[(Vec<f64>, f64)],
        enough: f64,
    ) -> LowerBound {
        let slopes: Vec<_> = self
            .polynomials
            .monomials
            .linear
            .iter()
            .map(|&place| polynomial[place])
            .collect();
        let mut error = 0.0;
        for ((face, inexact), multiplier) in faces
            .iter()
            .zip(crate::hints::multipliers::choose(&slopes, faces))
        {
            let multiplier = multiplier.max(0.0);
            self.add_affine(&mut polynomial, -multiplier, face);
            error += multiplier * (inexact + ROUNDING * size(face));
        }
        let mut lower_bound = self.polynomials.lower_bound(polynomial, enough + error);
        lower_bound.value = (Interval::point(lower_bound.value) - Interval::point(error)).low;
        lower_bound
    }

    fn add_affine(&self, polynomial: &mut [f64], factor: f64, affine: &[f64]) {
        let places = std::iter::once(&0).chain(&self.polynomials.monomials.linear);
        for (&place, coefficient) in places.zip(affine) {
            polynomial[place] += factor * coefficient;
        }
    }
}
