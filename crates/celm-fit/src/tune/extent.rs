//! The box that the rows fill, and how finely they resolve each input.

use super::dense::{column, dot};
use super::rows::Rows;

/// An input that barely moves in a sample of the rows must not make neurons arbitrarily steep.
const LEAST_REACH: f64 = 0.01;
/// The finest feature worth a neuron spans one gap, or this share of an input's distinct values.
const FINEST_SHARE: f64 = 0.01;
/// How far a neuron's argument moves across such a feature.
const ACROSS_A_FEATURE: f64 = 6.0;
/// With any number of inputs, refinement may make a neuron this steep.
const STEEPEST_ANYWAY: f64 = 100.0;

/// Slopes are measured in this box, which may be a small part of the domain.
#[derive(Clone, Debug)]
pub(crate) struct Extent {
    /// Where the rows resolve each input most finely, on average. Steep neurons will lie near it,
    /// so their biases stay small if they are measured from it.
    pub middle: Vec<f64>,
    pub reach: Vec<f64>,
    /// Each input's distinct values, rising.
    values: Vec<Vec<f64>>,
    /// The steepest that refinement may make a neuron.
    steepest: f64,
}

impl Extent {
    pub fn of(rows: &Rows) -> Self {
        let inputs = rows.inputs.ncols();
        let distinct = |input| {
            let mut values = column(&rows.inputs, input).to_vec();
            values.sort_unstable_by(f64::total_cmp);
            values.dedup();
            values
        };
        let values: Vec<_> = (0..inputs).map(distinct).collect();
        let ends = || {
            values
                .iter()
                .map(|values| (values[0], values[values.len() - 1]))
        };
        let mut extent = Self {
            middle: Vec::new(),
            reach: ends()
                .map(|(low, high)| (0.5 * (high - low)).max(LEAST_REACH))
                .collect(),
            values,
            steepest: STEEPEST_ANYWAY,
        };
        for input in 0..inputs {
            let (mut sum, mut total) = (0.0, 0.0);
            for (place, value) in extent.values[input].iter().enumerate() {
                let resolved = extent.resolved_at(input, place);
                (sum, total) = (sum + resolved * value, total + resolved);
                extent.steepest = extent
                    .steepest
                    .max(4.0 * resolved.powf(1.0 / inputs as f64));
            }
            extent.middle.push(sum / total);
        }
        extent
    }

    /// The steepest slope along `input` that the rows near `value` resolve.
    pub fn resolved(&self, input: usize, value: f64) -> f64 {
        let place = self.values[input].partition_point(|&other| other < value);
        self.resolved_at(input, place.min(self.values[input].len() - 1))
    }

    fn resolved_at(&self, input: usize, place: usize) -> f64 {
        let values = &self.values[input];
        let each_side = (FINEST_SHARE * values.len() as f64).ceil() as usize;
        let (low, high) = (
            place.saturating_sub(each_side),
            (place + each_side).min(values.len() - 1),
        );
        let width = (values[high] - values[low]) * each_side as f64 / (high - low) as f64;
        // With a single value the width is NaN, and the slope 1.
        (ACROSS_A_FEATURE * self.reach[input] / width).max(1.0)
    }

    /// Shrinks a neuron's bias and slopes, as measured in the box, until it is no steeper than allowed.
    pub fn limit(&self, neuron: &mut [f64]) {
        let shrink = (self.steepest / dot(&neuron[1..], &neuron[1..]).sqrt()).min(1.0);
        neuron.iter_mut().for_each(|parameter| *parameter *= shrink);
    }

    /// Whether a neuron's slopes are as steep as allowed.
    pub fn is_steepest(&self, slopes: &[f64]) -> bool {
        dot(slopes, slopes).sqrt() > 0.999 * self.steepest
    }
}
