//! Bounds a goal from below by a straight line under each neuron term.
//!
//! With many inputs a proof can afford only wide cells, on which no polynomial follows a steep
//! neuron term. But any slope λ gives a line under it, the lines add up to an affine function, and that
//! has its minimum at a corner. The functions named `seek` only guess good slopes.

use super::Examined;
use super::polynomial::{ROUNDING, size};
use crate::cell::point_at;
use crate::goal::{Frame, Goal, NeuronTerm, Span};
use crate::interval::Interval;
use crate::sigmoid::{self, Beyond, EVALUATION, ROUND_UP, UNDERFLOW};

/// A power of two, so that the nodes are exact.
pub(crate) const SEGMENTS: usize = 16;
const STEP: f64 = 2.0 / SEGMENTS as f64;
const ITERATIONS: usize = 8;

/// A neuron term times its factor is at least the broken line through `heights`, less `error`.
pub(crate) struct Profile {
    /// At τ = −1, −1 + `STEP`, … 1, where z ≈ middle + reach·τ.
    pub heights: [f64; SEGMENTS + 1],
    pub error: f64,
}

struct Relaxation {
    /// The constant, then the factor of each ξₖ.
    affine: Vec<f64>,
    error: f64,
    profiles: Vec<Profile>,
    /// τ = direction·ξ, for each neuron term in turn.
    directions: Vec<f64>,
}

fn node(place: usize) -> f64 {
    STEP * place as f64 - 1.0
}

impl Profile {
    /// Between two nodes h apart, a function leaves its chord by at most |g″|·h²/8.
    pub fn new(neuron_term: &NeuronTerm, span: Span) -> Self {
        let (order, factor, z) = (neuron_term.order, neuron_term.factors[0], span.range());
        let beyond = Beyond::new(z.mignitude());
        let width = STEP * span.reach;
        let bend = beyond.peak(order + 2) * width * width / 8.0;
        // A node's argument slips, and so does the true one.
        let noise =
            EVALUATION * beyond.size(order) + 2.0 * beyond.peak(order + 1) * span.slip + UNDERFLOW;
        let range = sigmoid::range_beyond(order, z, beyond);
        if bend + noise < 0.5 * range.radius() {
            let arguments: [f64; SEGMENTS + 1] =
                std::array::from_fn(|place| span.middle + span.reach * node(place));
            let tails = arguments.map(sigmoid::tail);
            let heights = std::array::from_fn(|place| {
                factor.middle() * sigmoid::from_tail(order, arguments[place], tails[place])
            });
            return Self {
                heights,
                error: factor.middle().abs() * (bend + noise)
                    + factor.radius() * range.magnitude()
                    + UNDERFLOW,
            };
        }
        Self {
            heights: [(factor * range).low; SEGMENTS + 1],
            error: 0.0,
        }
    }

    /// The broken line is at least this plus slope·τ, as that holds at each node.
    fn intercept(&self, slope: f64) -> f64 {
        let gaps = self
            .heights
            .iter()
            .enumerate()
            .map(|(place, height)| height - slope * node(place));
        gaps.fold(f64::INFINITY, f64::min)
    }
}

/// For a goal with no `abs`. Faces are ignored, which can only lower the lower bound.
pub fn examine(goal: &Goal<'_>, cell: &[Interval], enough: f64) -> Examined {
    let frame = Frame::new(cell, &goal.centre);
    let (affine, error) = goal.affine[0].on(cell);
    let mut relaxation = Relaxation {
        affine,
        error,
        profiles: Vec::new(),
        directions: Vec::new(),
    };
    for neuron_term in &goal.neuron_terms {
        let span = neuron_term.span(&frame);
        relaxation.profiles.push(Profile::new(neuron_term, span));
        relaxation
            .directions
            .extend(neuron_term.directions(&frame, span));
    }
    let (lower_bound, slopes, at) = relaxation.seek_slopes(enough);
    Examined {
        effort: 1,
        lower_bound,
        noise: 0.0,
        probe: point_at(cell, &at),
        gain: relaxation.seek_gains(&slopes, &at),
    }
}

impl Relaxation {
    fn directions(&self) -> impl Iterator<Item = &[f64]> {
        self.directions.chunks(self.affine.len() - 1)
    }

    /// The factors of ξ in the sum of the affine part and the lines.
    fn tilt(&self, slopes: &[f64]) -> Vec<f64> {
        let mut tilt = self.affine[1..].to_vec();
        for (slope, direction) in slopes.iter().zip(self.directions()) {
            tilt.iter_mut()
                .zip(direction)
                .for_each(|(sum, part)| *sum += slope * part);
        }
        tilt
    }

    fn lower_bound(&self, slopes: &[f64]) -> f64 {
        let (mut lower_bound, mut error, mut terms) =
            (self.affine[0], self.error, size(&self.affine));
        for (profile, &slope) in self.profiles.iter().zip(slopes) {
            lower_bound += profile.intercept(slope);
            error += profile.error;
            terms += size(&profile.heights) + 2.0 * slope.abs();
        }
        let lower_bound = Interval::point(lower_bound - size(&self.tilt(slopes)));
        // Anything infinite or NaN has reached `terms`, and gives no lower bound.
        lower_bound
            .widened((error + ROUNDING * terms) * ROUND_UP)
            .low
    }

    /// Frank and Wolfe's method on the neuron terms' convex hulls: the best lower bound, the slopes, and ξ.
    fn seek_slopes(&self, enough: f64) -> (f64, Vec<f64>, Vec<f64>) {
        let hulls: Vec<_> = self
            .profiles
            .iter()
            .map(|profile| seek_hull(&profile.heights))
            .collect();
        let (mut slopes, mut at) = (vec![0.0; hulls.len()], vec![0.0; self.affine.len() - 1]);
        let mut best = f64::NEG_INFINITY;
        for iteration in 0..ITERATIONS {
            let share = 2.0 / (iteration + 2) as f64;
            for ((slope, hull), direction) in slopes.iter_mut().zip(&hulls).zip(self.directions()) {
                *slope += share * (hull[seek_segment(direction, &at).0] - *slope);
            }
            for (x, tilt) in at.iter_mut().zip(self.tilt(&slopes)) {
                *x -= share * (tilt.signum() + *x);
            }
            if iteration % 2 == 1 {
                best = best.max(self.lower_bound(&slopes));
            }
            if best >= enough {
                break;
            }
        }
        (best, slopes, at)
    }

    /// Shares out each neuron term's height above its line among the inputs that it spans.
    fn seek_gains(&self, slopes: &[f64], at: &[f64]) -> Vec<f64> {
        let mut gains = vec![0.0; at.len()];
        for ((profile, &slope), direction) in
            self.profiles.iter().zip(slopes).zip(self.directions())
        {
            let (segment, tau) = seek_segment(direction, at);
            let height = 0.5 * (profile.heights[segment] + profile.heights[segment + 1]);
            let gap = (height - slope * tau - profile.intercept(slope)).abs() + profile.error;
            gains
                .iter_mut()
                .zip(direction)
                .for_each(|(gain, part)| *gain += gap * part.abs());
        }
        gains
    }
}

/// The segment in which a neuron term is at ξ, and τ at that segment's middle.
fn seek_segment(direction: &[f64], at: &[f64]) -> (usize, f64) {
    let tau: f64 = direction.iter().zip(at).map(|(part, x)| part * x).sum();
    let segment = (((tau + 1.0) / STEP) as usize).min(SEGMENTS - 1);
    (segment, node(segment) + 0.5 * STEP)
}

/// The slope of the lower convex hull on each segment.
fn seek_hull(heights: &[f64; SEGMENTS + 1]) -> [f64; SEGMENTS] {
    let (mut corners, mut last) = ([0; SEGMENTS + 1], 0);
    let rise = |from: usize, to: usize| heights[to] - heights[from];
    for next in 1..=SEGMENTS {
        while last > 0 {
            let (a, b) = (corners[last - 1], corners[last]);
            if rise(a, b) * ((next - b) as f64) < rise(b, next) * (b - a) as f64 {
                break;
            }
            last -= 1;
        }
        last += 1;
        corners[last] = next;
    }
    let mut slopes = [0.0; SEGMENTS];
    for pair in corners[..=last].windows(2) {
        slopes[pair[0]..pair[1]].fill(rise(pair[0], pair[1]) / (STEP * (pair[1] - pair[0]) as f64));
    }
    slopes
}
