//! An inequality at one point, as a linear condition on the read-out.

use super::Task;
use crate::basis::HiddenLayer;
use celm_proof::cell::Affine;
use celm_proof::constraint::Inequality;
use celm_proof::goal::{Frame, NeuronTerm};
use celm_proof::interval::Interval;
use celm_proof::sigmoid;
use nalgebra::DMatrix;

/// Σ weights·read-out + rest, which is at least the inequality's left side at that point.
///
/// Its entries are intervals, so that a certificate of infeasibility can be checked on it.
#[derive(Clone)]
pub struct Row {
    /// By output, and within that by feature.
    pub weights: Vec<Interval>,
    pub rest: Interval,
}

/// The features of a hidden layer, as the f32 network computes them.
pub(crate) struct Features<'a> {
    task: &'a Task,
    first_neuron: usize,
    centre: Vec<f64>,
    neurons: Vec<NeuronTerm>,
}

impl<'a> Features<'a> {
    pub fn new(task: &'a Task, basis: &HiddenLayer) -> Self {
        let network = task.hidden_layer(basis);
        Self {
            task,
            first_neuron: basis.first_neuron(),
            centre: network.centre.iter().map(|&x| x.into()).collect(),
            neurons: network
                .neurons
                .iter()
                .map(|neuron| NeuronTerm::new(neuron, 0, Vec::new()))
                .collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.first_neuron + self.neurons.len()
    }

    /// `signs` has 1 for the sum and ±1 for each `abs`. Any choice is valid, as −|a| ≤ ±a.
    pub fn row(&self, inequality: &Inequality, signs: &[f64], point: &[f64]) -> Row {
        let cell: Vec<_> = point.iter().map(|&x| Interval::point(x)).collect();
        self.row_on(inequality, signs, &cell)
    }

    /// Encloses the row of every point of a tiny cell.
    pub fn row_on(&self, inequality: &Inequality, signs: &[f64], cell: &[Interval]) -> Row {
        let scaling = &self.task.scaling;
        let frame = Frame::new(cell, &self.centre);
        let mut weights = vec![Interval::ZERO; self.count() * self.task.outputs.len()];
        let mut rest = Interval::ZERO;
        let mut heights = std::collections::BTreeMap::new();
        for (form, &sign) in inequality.forms().zip(signs) {
            let sign = Interval::point(sign);
            rest = rest + sign * Affine::new(form, cell.len()).range(cell);
            for (derivative, factor) in form.derivatives() {
                let (output, order) = (derivative.output, derivative.order());
                let factor = sign * Interval::enclosing(factor);
                let gain = factor * Interval::point(scaling.output_scale[output]);
                let weights = &mut weights[output * self.count()..][..self.count()];
                let mut add = |feature: usize, value: Interval| {
                    weights[feature] = weights[feature] + gain * value
                };
                if order == 0 {
                    rest = rest + factor * Interval::point(scaling.output_offset[output]);
                    add(0, Interval::ONE);
                }
                for (input, &x) in cell.iter().enumerate().take(self.first_neuron - 1) {
                    let slope = Interval::point(1.0 / scaling.half_width(input));
                    if order == 0 {
                        add(
                            1 + input,
                            slope * (x - Interval::point(scaling.middle(input))),
                        );
                    } else if derivative.along().eq([input]) {
                        add(1 + input, slope);
                    }
                }
                let heights: &Vec<_> = heights.entry(order).or_insert_with(|| {
                    self.neurons
                        .iter()
                        .map(|neuron| sigmoid::range(order, neuron.span(&frame).range()))
                        .collect()
                });
                for (place, (neuron, &height)) in self.neurons.iter().zip(heights).enumerate() {
                    add(
                        self.first_neuron + place,
                        neuron.chain_factor(&derivative) * height,
                    );
                }
            }
        }
        Row { weights, rest }
    }
}

impl Row {
    /// The weights, with one row per feature and one column per output.
    pub fn matrix(&self, features: usize) -> DMatrix<f64> {
        let middles = self.weights.iter().map(|weight| weight.middle());
        DMatrix::from_iterator(features, self.weights.len() / features, middles)
    }
}
