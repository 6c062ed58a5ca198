//! The f32 numbers of a model. With u = x − centre and s(z) = σ(z) − ½ they denote
//!
//! ```text
//! yᵢ = output_biasᵢ + linearᵢ·u + Σⱼ read_outⱼᵢ · s((biasⱼ + weightsⱼ·u) / 8)
//! ```

use elm_embedded::Activation;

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
    pub domain: Vec<[f32; 2]>,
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

    pub fn inputs(&self) -> usize {
        self.domain.len()
    }

    pub fn outputs(&self) -> usize {
        self.output_bias.len()
    }

    pub fn wide_domain(&self) -> Vec<[f64; 2]> {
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
