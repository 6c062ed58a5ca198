//! The f32 numbers of a model. With u = x − centre and s(z) = σ(z) − ½ they denote
//!
//! ```text
//! yᵢ = output_biasᵢ + linearᵢ·u + Σⱼ read_outⱼᵢ · s((biasⱼ + weightsⱼ·u) / 8)
//! ```
//!
//! Here x and y are the *network's coordinates*: on a log scale, the natural logarithm of the
//! user's input or output. Only the field `domain` is in the user's units.

use crate::constraint::network_domain;
use elm_embedded::Activation;
use elm_embedded::format::Scales;

/// The stored pre-activation is this many times the sigmoid's argument.
pub const STEPS: f64 = elm_embedded::activation::STEPS_PER_UNIT as f64;

#[derive(Clone, Debug, PartialEq)]
pub struct Neuron {
    pub bias: f32,
    pub weights: Vec<f32>,
    pub read_out: Vec<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// In the user's units.
    pub domain: Vec<[f32; 2]>,
    pub scales: Scales,
    pub centre: Vec<f32>,
    pub activation: Activation,
    pub output_bias: Vec<f32>,
    /// One row per output.
    pub linear: Vec<Vec<f32>>,
    pub neurons: Vec<Neuron>,
}

impl Network {
    /// The zero function on `domain`, which is rounded outward.
    pub fn zero(domain: &[[f64; 2]], outputs: usize, activation: Activation) -> Self {
        Self {
            domain: domain
                .iter()
                .map(|&[low, high]| [f32_below(low), f32_above(high)])
                .collect(),
            scales: Scales::LINEAR,
            centre: domain
                .iter()
                .map(|[low, high]| (0.5 * low + 0.5 * high) as f32)
                .collect(),
            activation,
            output_bias: vec![0.0; outputs],
            linear: vec![vec![0.0; domain.len()]; outputs],
            neurons: Vec::new(),
        }
    }

    /// As [`Self::zero`], with log scales. `domain` is in the user's units.
    pub fn zero_scaled(
        domain: &[[f64; 2]],
        outputs: usize,
        activation: Activation,
        scales: Scales,
    ) -> Self {
        let mut network = Self {
            scales,
            ..Self::zero(domain, outputs, activation)
        };
        for (input, [low, high]) in network.wide_domain().into_iter().enumerate() {
            if scales.is_log_input(input) {
                network.centre[input] = (0.5 * low + 0.5 * high) as f32;
            }
        }
        network
    }

    pub fn inputs(&self) -> usize {
        self.domain.len()
    }

    pub fn outputs(&self) -> usize {
        self.output_bias.len()
    }

    /// The domain in the network's coordinates, rounded outward.
    ///
    /// If a log scale is not positive on it, it is all NaN, and no model can be made.
    pub fn wide_domain(&self) -> Vec<[f64; 2]> {
        network_domain(&self.user_domain(), self.scales)
            .unwrap_or_else(|| vec![[f64::NAN; 2]; self.inputs()])
    }

    /// A point in the network's coordinates, from one in the user's units.
    pub fn coordinates(&self, x: &[f64]) -> Vec<f64> {
        let convert = |(input, &x): (usize, &f64)| match self.scales.is_log_input(input) {
            true => libm::log(x),
            false => x,
        };
        x.iter().enumerate().map(convert).collect()
    }

    pub(super) fn user_domain(&self) -> Vec<[f64; 2]> {
        self.domain
            .iter()
            .map(|range| range.map(f64::from))
            .collect()
    }

    /// The weights, in the order of the model file.
    pub fn weights(&self) -> impl Iterator<Item = f32> + '_ {
        let neurons = self.neurons.iter().flat_map(|neuron| {
            std::iter::once(&neuron.bias)
                .chain(&neuron.weights)
                .chain(&neuron.read_out)
        });
        self.output_bias
            .iter()
            .chain(self.linear.iter().flatten())
            .chain(neurons)
            .copied()
    }

    pub fn value(&self, output: usize, x: &[f64]) -> f64 {
        let term = |neuron: &Neuron| f64::from(neuron.read_out[output]) * self.activity(neuron, x);
        let linear = self.centred_sum(self.output_bias[output], &self.linear[output], x);
        linear + self.neurons.iter().map(term).sum::<f64>()
    }

    pub fn slope(&self, output: usize, input: usize, x: &[f64]) -> f64 {
        let term = |neuron: &Neuron| {
            let gain = f64::from(neuron.read_out[output]) * f64::from(neuron.weights[input]);
            gain / STEPS * (0.25 - self.activity(neuron, x).powi(2))
        };
        f64::from(self.linear[output][input]) + self.neurons.iter().map(term).sum::<f64>()
    }

    /// `start + weights·(x − centre)`.
    pub fn centred_sum(&self, start: f32, weights: &[f32], x: &[f64]) -> f64 {
        let offsets = x
            .iter()
            .zip(&self.centre)
            .map(|(x, &centre)| x - f64::from(centre));
        offsets
            .zip(weights)
            .fold(start.into(), |sum, (u, &weight)| {
                sum + f64::from(weight) * u
            })
    }

    fn activity(&self, neuron: &Neuron, x: &[f64]) -> f64 {
        let z = self.centred_sum(neuron.bias, &neuron.weights, x) / STEPS;
        1.0 / (1.0 + libm::exp(-z)) - 0.5
    }
}

/// The largest f32 that is at most `number`.
pub fn f32_below(number: f64) -> f32 {
    let near = number as f32;
    if f64::from(near) > number {
        near.next_down()
    } else {
        near
    }
}

/// The smallest f32 that is at least `number`.
pub fn f32_above(number: f64) -> f32 {
    let near = number as f32;
    if f64::from(near) < number {
        near.next_up()
    } else {
        near
    }
}
