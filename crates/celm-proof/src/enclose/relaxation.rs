//! Bounds a goal from below by a straight line under each neuron term.
//!
//! With many inputs a proof can afford only wide cells, on which no polynomial follows a steep
//! neuron term. But any slope λ gives a line under it, the lines add up to an affine function, and that
//! has its minimum at a corner. The functions named `seek` only guess good slopes.

use super::Examined;
use super::polynomial::{ROUNDING, size};
use super::profile::Profile;
use crate::cell::point_at;
use crate::goal::{Frame, Goal};
use crate::interval::Interval;
use crate::sigmoid::ROUND_UP;

const ITERATIONS: usize = 16;

struct Relaxation {
    /// The constant, then the factor of each ξₖ.
    affine: Vec<f64>,
    error: f64,
    profiles: Vec<Profile>,
    /// τ = direction·ξ, for each neuron term in turn.
    directions: Vec<f64>,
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
    // The terms' plain ranges win where all of them pull one way.
    let natural = goal.sum_ranges(cell, relaxation.profiles.iter().map(|each| each.range));
    Examined {
        effort: 1,
        lower_bound: lower_bound.max(natural.low),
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
        let hulls: Vec<_> = self.profiles.iter().map(Profile::seek_hull).collect();
        let (mut slopes, mut at) = (vec![0.0; hulls.len()], vec![0.0; self.affine.len() - 1]);
        let mut best = f64::NEG_INFINITY;
        for iteration in 0..ITERATIONS {
            let share = 2.0 / (iteration + 2) as f64;
            for (term, direction) in self.directions().enumerate() {
                let segment = self.profiles[term].seek_segment(dot(direction, &at));
                slopes[term] += share * (hulls[term][segment] - slopes[term]);
            }
            for (x, tilt) in at.iter_mut().zip(self.tilt(&slopes)) {
                *x -= share * (tilt.signum() + *x);
            }
            if iteration % 4 == 3 {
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
            let gap = profile.seek_gap(slope, dot(direction, at));
            gains
                .iter_mut()
                .zip(direction)
                .for_each(|(gain, part)| *gain += gap * part.abs());
        }
        gains
    }
}

fn dot(direction: &[f64], at: &[f64]) -> f64 {
    direction.iter().zip(at).map(|(part, x)| part * x).sum()
}
