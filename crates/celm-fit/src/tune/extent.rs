//! The box that the rows fill, and how steep a neuron they can vouch for.
//!
//! Cross-validation cannot see what a network does where there are no rows. Between the levels of
//! a designed experiment there are none, so a staircase through the levels would win it.

use super::dense::{column, dot};
use super::folds::number;
use super::rows::Rows;
use super::signs::Allowed;
use nalgebra::DVector;

/// An input that barely moves in a sample of the rows must not make neurons arbitrarily steep.
const LEAST_REACH: f64 = 0.01;
/// How far a neuron's argument may move between the two closest values of an input.
const ACROSS_A_GAP: f64 = 3.0;
/// With any number of inputs, refinement may make a neuron this steep.
const STEEPEST_ANYWAY: f64 = 100.0;
/// An output looks set, not measured, if it takes this many values, each about as often.
const SET_LEVELS: std::ops::RangeInclusive<usize> = 3..=16;
const FEWEST_ROWS_AT_A_LEVEL: usize = 8;

/// Slopes are measured in this box, which may be a small part of the domain.
#[derive(Clone, Debug)]
pub(super) struct Extent {
    pub middle: Vec<f64>,
    pub reach: Vec<f64>,
    /// The steepest that a neuron may be along each input, and in any direction.
    steepest_along: Vec<f64>,
    steepest: f64,
}

/// The steepest slope worth drawing along so many inputs. Rows lie further apart as inputs are added.
pub(super) fn steepest_drawn(inputs: usize) -> f64 {
    300_f64.powf(1.0 / inputs as f64).max(4.0)
}

impl Extent {
    pub fn of(rows: &Rows) -> Self {
        let inputs = rows.inputs.ncols();
        let mut extent = Self {
            middle: Vec::new(),
            reach: Vec::new(),
            steepest_along: Vec::new(),
            steepest: 0.0,
        };
        for input in 0..inputs {
            let mut values = column(&rows.inputs, input).to_vec();
            values.sort_unstable_by(f64::total_cmp);
            values.dedup();
            let (low, high) = (values[0], values[values.len() - 1]);
            let reach = (0.5 * (high - low)).max(LEAST_REACH);
            let gap = values
                .windows(2)
                .map(|pair| pair[1] - pair[0])
                .fold(f64::INFINITY, f64::min);
            extent.middle.push(0.5 * (low + high));
            extent.reach.push(reach);
            // A switch has nothing between its two values.
            extent.steepest_along.push(if values.len() > 2 {
                ACROSS_A_GAP * reach / gap
            } else {
                f64::INFINITY
            });
        }
        let allowed =
            (0..rows.outputs.ncols()).map(|output| extent.steepest_between_levels(rows, output));
        let anyway = (4.0 * steepest_drawn(inputs)).max(STEEPEST_ANYWAY);
        extent.steepest = allowed.fold(0.0, f64::max).min(anyway);
        extent
    }

    /// An inverse model's outputs are the experiment's settings. No neuron may then tell one level
    /// sharply from the next.
    fn steepest_between_levels(&self, rows: &Rows, output: usize) -> f64 {
        let values = column(&rows.outputs, output);
        let (level_of, count) = number(values.iter().map(|value| value.to_bits()));
        if !SET_LEVELS.contains(&count) {
            return f64::INFINITY;
        }
        let mut levels = vec![(0.0, 0, DVector::zeros(self.reach.len())); count];
        for (row, &level) in level_of.iter().enumerate() {
            let (value, members, sum) = &mut levels[level];
            (*value, *members) = (values[row], *members + 1);
            *sum += DVector::from_fn(sum.len(), |input, _| {
                rows.inputs[(row, input)] / self.reach[input]
            });
        }
        let fewest = levels.iter().map(|level| level.1).min().unwrap_or(0);
        if fewest < FEWEST_ROWS_AT_A_LEVEL || levels.iter().any(|level| level.1 > 3 * fewest) {
            return f64::INFINITY;
        }
        levels.sort_by(|a, b| a.0.total_cmp(&b.0));
        let centres: Vec<DVector<f64>> = levels
            .iter()
            .map(|(_, members, sum)| sum / *members as f64)
            .collect();
        let closest = centres
            .windows(2)
            .map(|pair| (&pair[1] - &pair[0]).norm())
            .fold(f64::INFINITY, f64::min);
        closest.recip().max((count - 1) as f64)
    }

    /// Shrinks a neuron's bias and slopes, as measured in the box, until it is no steeper than allowed.
    pub fn limit(&self, neuron: &mut [f64]) {
        let shrink = (self.steepest / dot(&neuron[1..], &neuron[1..]).sqrt()).min(1.0);
        neuron.iter_mut().for_each(|parameter| *parameter *= shrink);
        for (slope, steepest) in neuron[1..].iter_mut().zip(&self.steepest_along) {
            *slope = slope.clamp(-steepest, *steepest);
        }
    }

    /// Whether a neuron's slopes are as steep as allowed.
    pub fn is_steepest(&self, slopes: &[f64]) -> bool {
        dot(slopes, slopes).sqrt() > 0.999 * self.steepest
    }

    /// Narrows the ranges of each neuron's bias and slopes to what is allowed along each input.
    pub fn narrow(&self, allowed: &mut [Allowed]) {
        for neuron in allowed.chunks_exact_mut(self.reach.len() + 1) {
            for ([low, high], steepest) in neuron[1..].iter_mut().zip(&self.steepest_along) {
                (*low, *high) = (low.max(-steepest), high.min(*steepest));
            }
        }
    }

    pub fn steepest(&self) -> f64 {
        self.steepest
    }
}
