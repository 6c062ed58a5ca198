//! Spaces the nodes of an axis: closest where the model bends most. Nothing here is trusted.

use super::axis::Axis;
use super::enclose::Encloser;
use super::grid::lattice;
use crate::Input;
use celm_base::number::extent;
use celm_proof::interval::Interval;
use rayon::prelude::*;
use std::cell::RefCell;
use std::collections::HashMap;

/// An input is crossed in this many steps, on each of about this many lines, to see where the model
/// bends. A curve has one line, and more steps.
const STEPS: usize = 512;
const LINES: usize = 9;
const CURVE_STEPS: usize = 4 * STEPS;
/// A line of the position has its slope in the bits below the shift, and 9 hold one cell a segment.
const SHIFTS: std::ops::Range<u32> = 9..16;
/// The code that finds a segment takes about as much flash as this many words.
const CODE_WORDS: usize = 10;
/// Every part of an axis gets at least this share of the mean density, in case a bend was missed.
const MIN_DENSITY: f64 = 0.1;

/// The axes of every size for one input.
pub(super) struct Spacing {
    input: Input,
    /// The other inputs, and the outputs. They make a cell dearer than a segment.
    others: (u32, usize),
    density: Vec<f64>,
    /// The cells that an even axis needs, up to a factor that all needs share.
    even_need: f64,
    layouts: Vec<Layout>,
    known: RefCell<HashMap<usize, Option<Axis>>>,
}

/// The ways to join segments of one length into runs.
struct Layout {
    shift: u32,
    /// For each segment, the runs that can start there: their segments, and the cells that they need.
    runs: Vec<Vec<(usize, f64)>>,
}

impl Spacing {
    pub fn new(model: &Encloser<'_>, inputs: &[Input], along: usize, tolerances: &[f64]) -> Self {
        let others = (inputs.len() as u32 - 1, tolerances.len());
        Self::with_density(
            inputs[along],
            others,
            density(model, inputs, along, tolerances),
        )
    }

    /// Moves cells from where `axis` had small errors to where it had large ones.
    pub fn corrected(&self, axis: &Axis, errors: &[f64]) -> Self {
        let (steps, worst) = (self.density.len() - 1, extent(errors.iter().copied())[1]);
        let mut cell = 0;
        let correct = |(step, density): (usize, &f64)| {
            let count = f64::from(self.input.max_count) * step as f64 / steps as f64;
            while cell + 1 < axis.cells && axis.count(cell, 1.0).low < count {
                cell += 1;
            }
            // Half of the step that would level the errors, as the other axes move too.
            density * (errors[cell] / worst).max(0.25).sqrt().sqrt()
        };
        let density = self.density.iter().enumerate().map(correct).collect();
        Self::with_density(self.input, self.others, density)
    }

    fn with_density(input: Input, others: (u32, usize), density: Vec<f64>) -> Self {
        let steps = density.len() - 1;
        let top = usize::from(input.max_count << input.max_count.leading_zeros());
        let need = |start: usize, end: usize| {
            let within = &density[start * steps / top..=(end * steps).div_ceil(top)];
            (end - start) as f64 * extent(within.iter().copied())[1]
        };
        let layout = |shift: u32| {
            let segments = (top >> shift) + 1;
            let runs_from = |first: usize| {
                // Only over a power of two is the slope of the position a whole number.
                let lengths = (0..16)
                    .map(|power| 1 << power)
                    .take_while(|length| first + length < segments);
                let run = |length: usize| {
                    (
                        length,
                        need(first << shift, top.min((first + length) << shift)),
                    )
                };
                lengths.chain([segments - first]).map(run).collect()
            };
            Layout {
                shift,
                runs: (0..segments).map(runs_from).collect(),
            }
        };
        Self {
            input,
            others,
            even_need: need(0, top),
            layouts: SHIFTS.rev().map(layout).collect(),
            known: RefCell::default(),
            density,
        }
    }

    /// The best axis that takes about as much flash as `size` even cells.
    pub fn axis(&self, size: usize) -> Option<Axis> {
        let mut known = self.known.borrow_mut();
        known
            .entry(size)
            .or_insert_with(|| self.best_axis(size))
            .clone()
    }

    fn best_axis(&self, size: usize) -> Option<Axis> {
        let (mut best, mut finest) = (Axis::even(self.input, size)?, size as f64 / self.even_need);
        let words_a_cell = (size + 1)
            .saturating_pow(self.others.0)
            .saturating_mul(self.others.1);
        for layout in &self.layouts {
            let room =
                size.saturating_sub((2 * layout.runs.len() + CODE_WORDS).div_ceil(words_a_cell));
            let fitting = |factor: f64| layout.plan(factor).filter(|(cells, _)| *cells <= room);
            if !finest.is_finite() || fitting(finest).is_none() {
                continue;
            }
            // Bisection in logarithms. No density is further from the highest than this ratio.
            let (mut factor, mut ratio) = (finest, CURVE_STEPS as f64 / MIN_DENSITY);
            for _ in 0..14 {
                ratio = ratio.sqrt();
                factor *= if fitting(factor * ratio).is_some() {
                    ratio
                } else {
                    1.0
                };
            }
            let stretch = self.input.max_count.leading_zeros();
            if let Some(axis) = Axis::new(self.input, stretch, layout.shift, &fitting(factor)?.1) {
                (best, finest) = (axis, factor);
            }
        }
        Some(best)
    }
}

impl Layout {
    /// The fewest cells that meet `factor` times each need, and their runs as `[segments, cells]`.
    fn plan(&self, factor: f64) -> Option<(usize, Vec<[usize; 2]>)> {
        // From each segment to the end: the fewest cells, and the first run.
        let mut best = vec![None; self.runs.len()];
        best.push(Some((0, [0, 0])));
        for (first, runs) in self.runs.iter().enumerate().rev() {
            let totals = runs.iter().filter_map(|&(segments, need)| {
                let cells = ((need * factor).ceil() as usize).max(1);
                let is_gentle = cells < segments << (2 * self.shift - 16);
                let (after, _) = best[first + segments].filter(|_| is_gentle)?;
                Some((after + cells, [segments, cells]))
            });
            best[first] = totals.min();
        }
        let (mut plan, mut first) = (Vec::new(), 0);
        while first < self.runs.len() {
            let (_, run) = best[first]?;
            plan.push(run);
            first += run[0];
        }
        Some((best[0]?.0, plan))
    }
}

/// The cells needed at each step along an input, up to a factor. A line's error grows with the
/// curvature and the square of its length.
fn density(model: &Encloser<'_>, inputs: &[Input], along: usize, tolerances: &[f64]) -> Vec<f64> {
    let others = inputs.len() - 1;
    let (steps, each) = (
        if others == 0 { CURVE_STEPS } else { STEPS },
        per_axis(LINES, others),
    );
    let mut density = vec![0.0f64; steps + 1];
    let lines = lattice(each, others).step_by((each.pow(others as u32) / LINES) | 1);
    for mut place in lines {
        place.insert(along, 0);
        let at = |step: usize| {
            values_at(model, inputs, |k| match k == along {
                true => step as f64 / steps as f64,
                false => place[k] as f64 / (each - 1) as f64,
            })
        };
        let line: Vec<_> = (0..=steps).into_par_iter().map(at).collect();
        for (density, three) in density[1..].iter_mut().zip(line.windows(3)) {
            for (y, tolerance) in tolerances.iter().enumerate() {
                let bend = three[0][y] - 2.0 * three[1][y] + three[2][y];
                *density = density.max((bend.abs() / tolerance).sqrt());
            }
        }
    }
    let floor = MIN_DENSITY * density.iter().sum::<f64>() / steps as f64;
    density.into_iter().map(|each| each.max(floor)).collect()
}

/// The side of a lattice of about `points` points. It includes both ends.
fn per_axis(points: usize, axes: usize) -> usize {
    (libm::pow(points as f64, 1.0 / axes.max(1) as f64).round() as usize).max(2)
}

/// The width of each output's range, from samples, so it errs low. It is positive.
pub(super) fn output_widths(model: &Encloser<'_>, inputs: &[Input]) -> Vec<f64> {
    let each = per_axis(CURVE_STEPS, inputs.len());
    let at = |steps: Vec<usize>| values_at(model, inputs, |k| steps[k] as f64 / (each - 1) as f64);
    let samples: Vec<_> = lattice(each, inputs.len()).map(at).collect();
    let width = |output: usize| {
        let [low, high] = extent(samples.iter().map(|values| values[output]));
        // A constant output counts as wide as its rounding in f32.
        let rounding = f64::from(f32::EPSILON) * low.abs().max(high.abs());
        (high - low).max(rounding).max(f32::MIN_POSITIVE.into())
    };
    (0..model.network.outputs()).map(width).collect()
}

/// The outputs where input k is at `share(k)` of its range.
fn values_at(model: &Encloser<'_>, inputs: &[Input], share: impl Fn(usize) -> f64) -> Vec<f64> {
    let place = |(k, x): (usize, &Input)| {
        Interval::point(x.offset + x.scale * f64::from(x.max_count) * share(k))
    };
    let x: Vec<_> = inputs.iter().enumerate().map(place).collect();
    model.values(&x).into_iter().map(Interval::middle).collect()
}
