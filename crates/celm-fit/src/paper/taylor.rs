//! The paper's test of one cell (Eq. 6 to 12): a second-order Taylor polynomial and a remainder.
//!
//! Eq. 8 and Eq. 10 lack absolute values as printed, so that terms could cancel. Here each neuron
//! adds |γ·W| · max |f⁽ᴹ⁺³⁾| · width³ / 6, where width is the whole range of its pre-activation.
//! Lagrange's remainder about the middle needs only half that range; the paper's width is kept.

use super::derivatives::{self, EVALUATION};
use super::quadratic::{LowerBound, Quadratic};
use celm_proof::cell::point_at;
use celm_proof::enclose::Examined;
use celm_proof::goal::{Frame, Goal};
use celm_proof::interval::Interval;
use celm_proof::sigmoid;
use celm_proof::sigmoid_derivatives::HIGHEST;

/// The error of the summed coefficients, as a part of the summed sizes of their terms.
///
/// Each term has the error of a derivative and under ten roundings. Adding up at most 9·4,096
/// neuron terms costs under 2^−37 more.
const ROUNDING: f64 = 2.0 * EVALUATION;
/// Covers the rounding of as long a sum of short products of positive numbers.
const ROUND_UP: f64 = 1.0 + 1e-9;
/// Covers whatever underflows, for each unit of a neuron term's factor.
const UNDERFLOW: f64 = 1e-200;
/// The most polynomials that `abs` terms of unknown sign may fork into.
const MAX_BRANCHES: usize = 16;

/// Each linear form of a goal as a polynomial on a cell.
struct Expansion {
    forms: Vec<Quadratic>,
    /// Bounds the summed distances of the forms from their polynomials.
    error: f64,
    /// The part of the error that is due to rounding.
    noise: f64,
}

/// A [`celm_proof::search::Examiner`] that has each open cell halved along its longest side.
pub(super) fn examine(goal: &Goal<'_>, cell: &[Interval], _enough: f64) -> Examined {
    let Expansion {
        forms,
        error,
        noise,
    } = expand(goal, cell);
    let crossing = goal
        .outline
        .faces
        .iter()
        .filter(|face| face.range(cell).low < 0.0);
    let faces: Vec<_> = crossing
        .map(|face| {
            let (terms, error) = face.on(cell);
            Quadratic::affine(&terms, error)
        })
        .collect();
    let lower_bounds = branches(forms)
        .into_iter()
        .map(|branch| lower_bound_within(&branch, &faces));
    let lowest = lower_bounds
        .reduce(LowerBound::lower)
        .expect("there is always a branch");
    // Sides are measured as parts of the region's, so that units do not matter.
    let sides = cell.iter().zip(&goal.outline.cell);
    Examined {
        effort: 1,
        lower_bound: Interval::point(lowest.value).widened(error).low,
        noise,
        probe: point_at(cell, &lowest.at),
        gain: sides
            .map(|(side, whole)| side.radius() / whole.radius().max(f64::MIN_POSITIVE))
            .collect(),
    }
}

/// The goal is at most this on the whole cell: the second case of Eq. 12.
pub(super) fn upper_bound(goal: &Goal<'_>, cell: &[Interval]) -> f64 {
    let Expansion { forms, error, .. } = expand(goal, cell);
    let absolutes = forms[1..].iter().map(|form| form.range().abs());
    (forms[0].range() - absolutes.sum()).widened(error).high
}

/// With t = Σₖ stepₖ·ξₖ, a neuron term of order M is f⁽ᴹ⁾(middle + t), but for the span's slip.
fn expand(goal: &Goal<'_>, cell: &[Interval]) -> Expansion {
    let (frame, inputs) = (Frame::new(cell, &goal.centre), cell.len());
    let sizes: [f64; HIGHEST + 1] = std::array::from_fn(derivatives::size);
    // For each form: the constant, the slopes, and the lower triangle of half the Hessian.
    let terms = 1 + inputs + inputs * (inputs + 1) / 2;
    let mut sums = vec![0.0; goal.affine.len() * terms];
    let (mut steps, mut own) = (vec![0.0; inputs], vec![0.0; terms]);
    let (mut remainder, mut noise) = (0.0, 0.0);
    for neuron_term in &goal.neuron_terms {
        let (span, order) = (neuron_term.span(&frame), neuron_term.order);
        let s = sigmoid::derivative(0, span.middle);
        let [value, slope, bend] = [0, 1, 2].map(|more| derivatives::at(order + more, s));
        own[0] = value;
        let mut place = 1 + inputs;
        for k in 0..inputs {
            steps[k] = neuron_term.weights[k] * frame.radius[k];
            own[1 + k] = slope * steps[k];
            for l in 0..=k {
                own[place] = 0.5 * bend * steps[k] * steps[l];
                place += 1;
            }
        }
        let (mut strength, mut doubt) = (0.0, 0.0);
        for (sums, factor) in sums.chunks_exact_mut(terms).zip(&neuron_term.factors) {
            let middle = factor.middle();
            sums.iter_mut()
                .zip(&own)
                .for_each(|(sum, term)| *sum += middle * term);
            strength += middle.abs();
            doubt += (factor.high - middle).max(middle - factor.low);
        }
        let width = 2.0 * span.reach;
        remainder += strength
            * derivatives::largest(order + 3, span.range())
            * (width * width * width / 6.0);
        let size = sizes[order] + span.reach * (sizes[order + 1] + span.reach * sizes[order + 2]);
        noise += strength * (ROUNDING * size + span.slip * sizes[order + 1] + UNDERFLOW)
            + doubt * sizes[order]
            + UNDERFLOW;
    }
    let forms = goal
        .affine
        .iter()
        .zip(sums.chunks_exact(terms))
        .map(|(affine, sums)| {
            let (linear, error) = affine.on(cell);
            Quadratic::affine(&linear, error).plus(1.0, &unpacked(sums, inputs))
        });
    Expansion {
        forms: forms.collect(),
        error: (remainder + noise) * ROUND_UP,
        noise,
    }
}

fn unpacked(sums: &[f64], inputs: usize) -> Quadratic {
    let (linear, triangle) = sums.split_at(1 + inputs);
    let mut quadratic = Quadratic::affine(linear, 0.0);
    let places = (0..inputs).flat_map(|k| (0..=k).map(move |l| (k, l)));
    for ((k, l), &bend) in places.zip(triangle) {
        quadratic.bends[k * inputs + l] = Interval::point(bend);
        quadratic.bends[l * inputs + k] = Interval::point(bend);
    }
    quadratic
}

/// Polynomials whose least is at most form₀ − Σ |other forms| at each point: −|P| = min(P, −P).
fn branches(mut forms: Vec<Quadratic>) -> Vec<Quadratic> {
    let absolutes = forms.split_off(1);
    absolutes.iter().fold(forms, |mut branches, term| {
        let range = term.range();
        let signs: &[f64] = if range.low >= 0.0 {
            &[-1.0]
        } else if range.high <= 0.0 {
            &[1.0]
        } else if branches.len() < MAX_BRANCHES {
            &[-1.0, 1.0]
        } else {
            for branch in &mut branches {
                branch.constant = branch.constant - range.abs();
            }
            return branches;
        };
        let signed = signs
            .iter()
            .flat_map(|&sign| branches.iter().map(move |branch| branch.plus(sign, term)));
        signed.collect()
    })
}

/// In the region no face is negative, so P ≥ P − λ·face for any λ ≥ 0. The λ that removes P's slope
/// across a face keeps what lies outside from counting.
fn lower_bound_within(polynomial: &Quadratic, faces: &[Quadratic]) -> LowerBound {
    let dot = |a: &Quadratic, b: &Quadratic| -> f64 {
        a.slopes
            .iter()
            .zip(&b.slopes)
            .map(|(a, b)| a.middle() * b.middle())
            .sum()
    };
    faces.iter().fold(polynomial.lower_bound(), |best, face| {
        let multiplier = (dot(polynomial, face) / dot(face, face)).max(0.0);
        let value = polynomial.plus(-multiplier, face).lower_bound().value;
        LowerBound {
            value: value.max(best.value),
            ..best
        }
    })
}
