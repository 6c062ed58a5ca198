//! Looks for low points of a goal. These are estimates: no verdict rests on them.

use crate::cell::{Outline, point_at};
use crate::goal::Goal;
use crate::interval::Interval;
use crate::sigmoid::{from_tail, tail};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const MAX_STEPS: usize = 40;
const PROJECTION_SWEEPS: usize = 100;
/// As a part of the region's width: a step below this ends a descent.
const SHORTEST_STEP: f64 = 1e-7;
/// Likewise: a point this far outside a face counts as on it.
const ON_FACE: f64 = 1e-12;

/// A point, and the goal's value there.
#[derive(Clone, Debug)]
pub struct Sample {
    pub point: Vec<f64>,
    pub value: f64,
}

impl Outline {
    /// A point of `cell` near `point`, and inside each face by `inset` of the cell's width.
    pub fn pull_in(&self, point: &[f64], cell: &[Interval], inset: f64) -> Option<Vec<f64>> {
        let clamp = |x: f64, range: &Interval| x.max(range.low).min(range.high);
        let mut point: Vec<_> = point
            .iter()
            .zip(cell)
            .map(|(&x, range)| clamp(x, range))
            .collect();
        for _ in 0..PROJECTION_SWEEPS {
            let mut inside = true;
            for face in &self.faces {
                let across = face
                    .slopes
                    .iter()
                    .zip(cell)
                    .map(|(slope, x)| slope.middle() * (x.high - x.low));
                let across: Vec<_> = across.collect();
                let length = across.iter().map(|a| a * a).sum::<f64>().sqrt();
                let gap = inset * length - face.value(&point);
                let doubt = ON_FACE * length + 4.0 * f64::EPSILON * face.constant.magnitude();
                if gap > doubt {
                    inside = false;
                    // An input that stands at the end that it would move toward cannot help.
                    let can_move = |k: usize| {
                        if across[k] > 0.0 {
                            point[k] < cell[k].high
                        } else {
                            point[k] > cell[k].low
                        }
                    };
                    let moves: Vec<_> = (0..cell.len())
                        .map(|k| if can_move(k) { across[k] } else { 0.0 })
                        .collect();
                    let effect: f64 = moves.iter().map(|a| a * a).sum();
                    for ((x, range), a) in point
                        .iter_mut()
                        .zip(cell)
                        .zip(moves)
                        .filter(|(_, a)| *a != 0.0)
                    {
                        *x = clamp(*x + gap * a / effect * (range.high - range.low), range);
                    }
                }
            }
            if inside {
                return Some(point);
            }
        }
        None
    }

    /// The largest gap between two points along any input, as a part of the region's width.
    pub fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let gaps = a
            .iter()
            .zip(b)
            .zip(&self.cell)
            .map(|((a, b), x)| (a - b).abs() / (x.high - x.low));
        gaps.fold(0.0, f64::max)
    }

    /// Random points of the region. Many lie on its boundary, where fits go wrong most.
    pub fn scatter(&self, count: usize, seed: u64) -> Vec<Vec<f64>> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let points = (0..count).filter_map(|_| {
            let fractions: Vec<f64> = self
                .cell
                .iter()
                .map(|_| random.random_range(-1.4..1.4))
                .collect();
            self.pull_in(&point_at(&self.cell, &fractions), &self.cell, 0.0)
        });
        points.collect()
    }
}

impl Goal<'_> {
    /// The value of each form at `x`, and if asked each form's gradient, one after another.
    fn forms(&self, x: &[f64], gradients: Option<&mut Vec<f64>>) -> Vec<f64> {
        let offsets: Vec<f64> = x
            .iter()
            .zip(&self.centre)
            .map(|(x, centre)| x - centre)
            .collect();
        let arguments = self.neuron_terms.iter().map(|neuron_term| {
            neuron_term
                .weights
                .iter()
                .zip(&offsets)
                .fold(neuron_term.bias, |sum, (weight, u)| sum + weight * u)
        });
        let arguments: Vec<f64> = arguments.collect();
        let tails: Vec<f64> = arguments.iter().map(|&z| tail(z)).collect();
        let neuron_terms = || self.neuron_terms.iter().zip(&arguments).zip(&tails);

        let mut values: Vec<_> = self.affine.iter().map(|affine| affine.value(x)).collect();
        for ((neuron_term, &z), &p) in neuron_terms() {
            let height = from_tail(neuron_term.order, z, p);
            values
                .iter_mut()
                .zip(&neuron_term.factors)
                .for_each(|(value, factor)| *value += factor.middle() * height);
        }
        if let Some(gradients) = gradients {
            gradients.extend(
                self.affine
                    .iter()
                    .flat_map(|affine| &affine.slopes)
                    .map(|slope| slope.middle()),
            );
            for ((neuron_term, &z), &p) in neuron_terms() {
                let slope = from_tail(neuron_term.order + 1, z, p);
                for (gradient, factor) in gradients.chunks_mut(x.len()).zip(&neuron_term.factors) {
                    let gain = factor.middle() * slope;
                    gradient
                        .iter_mut()
                        .zip(&neuron_term.weights)
                        .for_each(|(sum, weight)| *sum += gain * weight);
                }
            }
        }
        values
    }

    /// The sign with which each form enters the goal at `x`.
    pub fn signs(&self, x: &[f64]) -> Vec<f64> {
        signs(&self.forms(x, None))
    }

    pub fn sample(&self, point: Vec<f64>) -> Sample {
        Sample {
            value: total(&self.forms(&point, None)),
            point,
        }
    }

    /// The sample, and the gradient per width of the region.
    fn slope_at(&self, point: Vec<f64>) -> (Sample, Vec<f64>) {
        let mut gradients = Vec::new();
        let values = self.forms(&point, Some(&mut gradients));
        let signs = signs(&values);
        let gradient = self.outline.cell.iter().enumerate().map(|(k, range)| {
            let parts = gradients
                .chunks(point.len())
                .zip(&signs)
                .map(|(gradient, sign)| sign * gradient[k]);
            parts.sum::<f64>() * (range.high - range.low)
        });
        let gradient = gradient.collect();
        (
            Sample {
                value: total(&values),
                point,
            },
            gradient,
        )
    }

    /// Walks downhill from `start`, by projected gradients with Barzilai and Borwein's step.
    pub fn descend(&self, start: Vec<f64>) -> Sample {
        let cell = &self.outline.cell;
        let (mut here, mut gradient) = self.slope_at(start);
        let mut rate = 0.02
            / gradient
                .iter()
                .fold(f64::MIN_POSITIVE, |most, g| most.max(g.abs()));
        for _ in 0..MAX_STEPS {
            let aim = here
                .point
                .iter()
                .zip(&gradient)
                .zip(cell)
                .map(|((x, g), range)| x - rate * g * (range.high - range.low));
            let Some(point) = self.outline.pull_in(&aim.collect::<Vec<_>>(), cell, 0.0) else {
                rate *= 0.25;
                continue;
            };
            if self.outline.distance(&point, &here.point) < SHORTEST_STEP {
                break;
            }
            let (there, new_gradient) = self.slope_at(point);
            if there.value < here.value {
                let (mut length, mut bend) = (0.0, 0.0);
                for (k, range) in cell
                    .iter()
                    .enumerate()
                    .filter(|(_, range)| range.high > range.low)
                {
                    let step = (there.point[k] - here.point[k]) / (range.high - range.low);
                    length += step * step;
                    bend += step * (new_gradient[k] - gradient[k]);
                }
                rate = if bend > 0.0 {
                    length / bend
                } else {
                    4.0 * rate
                };
                (here, gradient) = (there, new_gradient);
            } else {
                rate *= 0.25;
            }
        }
        here
    }

    /// The local minima below the lowest of `starts` that lie apart, lowest first.
    pub fn low_points(&self, starts: Vec<Vec<f64>>, descents: usize) -> Vec<Sample> {
        let samples = starts.into_iter().map(|point| self.sample(point)).collect();
        let starts = self.thin_out(samples, 0.15, descents);
        self.thin_out(
            starts
                .into_iter()
                .map(|start| self.descend(start.point))
                .collect(),
            1e-4,
            descents,
        )
    }

    /// Up to `count` of the lowest samples, no two within `spacing` of each other.
    pub fn thin_out(&self, mut samples: Vec<Sample>, spacing: f64, count: usize) -> Vec<Sample> {
        samples.sort_by(|a, b| a.value.total_cmp(&b.value));
        let mut kept: Vec<Sample> = Vec::new();
        for sample in samples {
            if kept.len() < count
                && kept
                    .iter()
                    .all(|other| self.outline.distance(&other.point, &sample.point) > spacing)
            {
                kept.push(sample);
            }
        }
        kept
    }
}

fn total(forms: &[f64]) -> f64 {
    forms[0] - forms[1..].iter().map(|form| form.abs()).sum::<f64>()
}

fn signs(forms: &[f64]) -> Vec<f64> {
    std::iter::once(1.0)
        .chain(forms[1..].iter().map(|form| -form.signum()))
        .collect()
}
