//! From rows in the user's units to the fit's: logarithms, scaling and weights.

use super::survey::Survey;
use crate::spec::{Loss, Spec};
use celm_base::number::extent;
use celm_fit::basis::{Scaling, snap};
use celm_fit::outliers::{Robust, centre_and_spread};
use celm_fit::tune::Rows;
use nalgebra::DMatrix;
use rand::Rng;
use std::time::Instant;

pub(super) struct Coordinates {
    /// It applies after the logarithms.
    pub scaling: Scaling,
    /// For each input, and then each output.
    logs: Vec<bool>,
    /// The mean of the weight column, which follows the outputs, if there is one.
    mean_weight: Option<f64>,
    /// Under the relative loss, each output's smallest size that f32 can tell from zero beside its
    /// largest. A zero counts as that.
    least_sizes: Vec<f64>,
    /// Under the robust loss, the weights, and the coordinates that they were fitted in.
    robust: Option<Box<(Robust, Self)>>,
}

impl Coordinates {
    /// `domain` is in the user's units.
    pub fn new(
        spec: &Spec,
        survey: &Survey,
        domain: &[[f64; 2]],
        deadline: Instant,
        rng: &mut impl Rng,
    ) -> Self {
        let sample: Vec<&[f64]> = survey.sample_rows().collect();
        let names = spec.inputs.iter().chain(&spec.outputs);
        let logs: Vec<_> = names.map(|name| spec.log_scaled.contains(name)).collect();
        let suited_to = |rows: &[&[f64]]| Self::suited_to(spec, &logs, rows, domain);
        if spec.model.loss != Loss::Robust {
            let mut coordinates = suited_to(&sample);
            // The sample may have missed the few rows in which an output moves.
            for (output, column) in (domain.len()..logs.len()).enumerate() {
                let [low, high] = survey.ranges[column].map(|end| coordinates.logged(column, end));
                let Scaling {
                    output_scale,
                    output_range,
                    ..
                } = &mut coordinates.scaling;
                output_scale[output] = output_scale[output].max(1e-3 * (high - low));
                output_range[output] = output_range[output].max(high - low);
            }
            return coordinates;
        }
        // One wild reading would set the mean and the spread.
        let mut first = suited_to(&sample);
        for (output, column) in (domain.len()..logs.len()).enumerate() {
            let values: Vec<_> = sample
                .iter()
                .map(|row| first.logged(column, row[column]))
                .collect();
            if let (centre, spread @ f64::MIN_POSITIVE..) = centre_and_spread(&values) {
                (
                    first.scaling.output_offset[output],
                    first.scaling.output_scale[output],
                ) = (centre, spread);
            }
        }
        let rows = first.scaled(&sample);
        let robust = Robust::new(&rows, deadline, rng);
        let weights = sample.iter().zip(robust.weights(&rows));
        let sound: Vec<_> = weights
            .filter(|(_, weight)| *weight > 0.0)
            .map(|(row, _)| *row)
            .collect();
        Self {
            robust: Some(Box::new((robust, first))),
            ..suited_to(&sound)
        }
    }

    /// With each output at a mean of 0 and a spread of 1 over `rows`.
    pub fn suited_to(spec: &Spec, logs: &[bool], rows: &[&[f64]], domain: &[[f64; 2]]) -> Self {
        let logged = |column: usize, value: f64| {
            if logs[column] {
                libm::log(value)
            } else {
                value
            }
        };
        let (count, outputs) = (rows.len() as f64, domain.len()..logs.len());
        let mut scaling = Scaling {
            domain: domain
                .iter()
                .enumerate()
                .map(|(input, ends)| ends.map(|end| logged(input, end)))
                .collect(),
            ..Scaling::default()
        };
        for column in outputs.clone() {
            let values = || rows.iter().map(|row| logged(column, row[column]));
            let [low, high] = extent(values());
            let mean = low + values().map(|value| value - low).sum::<f64>() / count;
            let spread = (values().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
            let size = if mean == 0.0 { 1.0 } else { mean.abs() };
            let is_constant = high - low <= mean.abs() * f64::from(f32::EPSILON);
            scaling.output_offset.push(mean);
            scaling
                .output_scale
                .push(if is_constant { size } else { spread });
            scaling
                .output_range
                .push(if is_constant { size } else { high - low });
        }
        let least_size = |column: usize| {
            let sizes = || rows.iter().map(|row| row[column].abs());
            let zero = extent(sizes())[1] * f64::from(f32::EPSILON);
            extent(sizes().filter(|&size| size > zero))[0]
        };
        Self {
            scaling,
            logs: logs.to_vec(),
            mean_weight: spec
                .weight
                .as_ref()
                .map(|_| rows.iter().map(|row| row[logs.len()] / count).sum()),
            least_sizes: outputs
                .filter(|_| spec.model.loss == Loss::Relative)
                .map(least_size)
                .collect(),
            robust: None,
        }
    }

    fn logged(&self, column: usize, value: f64) -> f64 {
        if self.logs[column] {
            libm::log(value)
        } else {
            value
        }
    }

    /// The weight that the user gave a row, as a multiple of the mean.
    pub fn given_weight(&self, row: &[f64]) -> f64 {
        self.mean_weight
            .map_or(1.0, |mean| row[self.logs.len()] / mean)
    }

    /// The rows in the fit's units, and the places of those that the loss keeps.
    pub fn rows(&self, rows: &[&[f64]]) -> (Rows, Vec<usize>) {
        let scaled = self.scaled(rows);
        let Some((robust, first)) = self.robust.as_deref() else {
            return (scaled, (0..rows.len()).collect());
        };
        let weights = robust.weights(&first.scaled(rows));
        let kept = (0..rows.len()).filter(|&row| weights[row] > 0.0);
        (scaled.reweighted(&weights), kept.collect())
    }

    /// All the rows in the fit's units, whatever the robust loss thinks of them.
    pub fn scaled(&self, rows: &[&[f64]]) -> Rows {
        let (scaling, inputs) = (&self.scaling, self.scaling.domain.len());
        let columns = |first: usize, maps: Vec<(f64, f64)>| {
            let mut values = Vec::with_capacity(rows.len() * maps.len());
            for (column, (offset, scale)) in (first..).zip(&maps) {
                let start = values.len();
                values.extend(rows.iter().map(|row| self.logged(column, row[column])));
                // In a pass of its own, the division uses vector instructions.
                for value in &mut values[start..] {
                    *value = snap((*value - offset) / scale);
                }
            }
            DMatrix::from_vec(rows.len(), maps.len(), values)
        };
        let of_inputs = (0..inputs).map(|input| (scaling.middle(input), scaling.half_width(input)));
        let of_outputs = scaling
            .output_offset
            .iter()
            .copied()
            .zip(scaling.output_scale.iter().copied());
        let mut scaled = Rows::new(
            columns(0, of_inputs.collect()),
            columns(inputs, of_outputs.collect()),
        );
        if self.mean_weight.is_some() || !self.least_sizes.is_empty() {
            scaled.weights = rows
                .iter()
                .map(|row| self.given_weight(row) * self.relative_weight(row))
                .collect();
        }
        scaled
    }

    /// The weight that makes a scaled error a relative one. All outputs share a row's weight.
    fn relative_weight(&self, row: &[f64]) -> f64 {
        let inputs = self.scaling.domain.len();
        let sizes = self.least_sizes.iter().enumerate();
        // An error in a logarithm is relative already, and an output of zeros has no size.
        let sizes =
            sizes.filter(|(output, least)| !self.logs[inputs + output] && least.is_finite());
        let weights = sizes.map(|(output, least)| {
            (self.scaling.output_scale[output] / row[inputs + output].abs().max(*least)).powi(2)
        });
        weights.reduce(f64::max).unwrap_or(1.0)
    }

    /// An output in the user's units, from the fit's.
    pub fn unscaled(&self, output: usize, value: f64) -> f64 {
        let value = self.scaling.output_offset[output] + self.scaling.output_scale[output] * value;
        if self.logs[self.scaling.domain.len() + output] {
            libm::exp(value)
        } else {
            value
        }
    }

    /// By how much `predicted` misses an output of `row`, in the fit's units.
    pub fn residual(&self, output: usize, row: &[f64], predicted: f64) -> f64 {
        let column = self.scaling.domain.len() + output;
        let miss = self.logged(column, row[column]) - self.logged(column, predicted);
        miss / self.scaling.output_scale[output]
    }
}
