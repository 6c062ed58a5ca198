//! The integers of a network, the function that they denote, and how far the arithmetic is from it.
//!
//! With the words u, and each neuron's argument z = (bias + weights·u) / 2^(16 + shift), an output is
//!
//! ```text
//! count = bias + weights·u + Σ read_out · 2¹⁶ · s(z)
//! ```

use super::axis::{Axis, HALF};
use celm_proof::model::{self, Network, STEPS};
use elm_embedded::Activation;
use elm_embedded::fixed::sigmoid::{REACH, SIGMOID_ERROR};

/// The counts in one unit of a sigmoid's argument or result.
pub const ONE: f64 = 65536.0;
/// A neuron's bias is a multiple of this, which leaves its low byte to the shift and makes it an f32.
pub const BIAS_STEP: f64 = 256.0;
/// The largest size of a neuron's sum. The rest of an i32 holds the shift and the table's offset.
pub const MAX_SUM: f64 = ((1 << 31) - 2 * REACH) as f64;

/// A bias and weights, as the device stores them.
#[derive(Clone, Debug)]
pub struct Record {
    pub bias: i32,
    pub weights: Vec<i16>,
}

#[derive(Clone, Debug)]
pub struct Neuron {
    pub bias: i32,
    pub shift: u8,
    pub weights: Vec<i16>,
    pub read_out: Vec<i16>,
}

/// An output's constant and linear part.
#[derive(Clone, Debug)]
pub struct Line {
    /// A whole number. It may be past an i32, as only the finished sum must fit one.
    pub bias: f32,
    pub weights: Vec<i16>,
}

#[derive(Clone, Debug)]
pub struct Weights {
    pub lines: Vec<Line>,
    pub neurons: Vec<Neuron>,
}

impl Neuron {
    /// Whether its sum stays within [`MAX_SUM`] at all words. These few integers add exactly in f64.
    pub fn fits(bias: f64, weights: &[f64]) -> bool {
        let sizes = || weights.iter().map(|weight| weight.abs());
        sizes().all(|size| size <= i16::MAX.into())
            && bias.abs() + HALF * sizes().sum::<f64>() <= MAX_SUM
    }

    /// The sigmoid's argument, in f64.
    pub fn argument(&self, words: &[f64]) -> f64 {
        let terms = self.weights.iter().zip(words);
        let sum: f64 = terms.map(|(&weight, word)| f64::from(weight) * word).sum();
        (f64::from(self.bias) + sum) * self.unit()
    }

    fn unit(&self) -> f64 {
        libm::ldexp(1.0 / ONE, -i32::from(self.shift))
    }
}

impl Record {
    /// The record as the 32-bit words of a little-endian processor.
    pub fn words(&self) -> impl Iterator<Item = u32> + '_ {
        let half = |pair: &[i16], place| u32::from(pair.get(place).map_or(0, |&w: &i16| w as u16));
        let pairs = self.weights.chunks(2);
        let pairs = pairs.map(move |pair| half(pair, 0) | half(pair, 1) << 16);
        std::iter::once(self.bias.cast_unsigned()).chain(pairs)
    }
}

impl Weights {
    /// The rounded network. Each of its numbers has at most 24 bits, so it is exact in f32.
    pub fn network(&self, axes: &[Axis]) -> Network {
        let scaled = |weights: &[i16], unit: f64| -> Vec<f32> {
            let scaled = weights.iter().map(|&weight| f64::from(weight) * unit);
            scaled.map(|weight| weight as f32).collect()
        };
        let neuron = |neuron: &Neuron| model::Neuron {
            bias: (f64::from(neuron.bias) * STEPS * neuron.unit()) as f32,
            weights: scaled(&neuron.weights, STEPS * neuron.unit()),
            read_out: scaled(&neuron.read_out, ONE),
        };
        let words: Vec<_> = axes.iter().map(|axis| axis.words()).collect();
        let lines = || self.lines.iter();
        Network {
            centre: vec![0.0; axes.len()],
            output_bias: lines().map(|line| line.bias).collect(),
            linear: lines().map(|line| scaled(&line.weights, 1.0)).collect(),
            neurons: self.neurons.iter().map(neuron).collect(),
            ..Network::zero(&words, self.lines.len(), Activation::Table)
        }
    }

    /// The device's count is within this many of the rounded network's, modulo 2³².
    ///
    /// A neuron's sum is exact, but for the shift that rides in its low byte. That adds
    /// shift / 2^shift ≤ ½ to the argument, and shifting drops less than 1. So the exact argument is
    /// from half a count below the device's to one above, which is what `SIGMOID_ERROR` covers. The
    /// half count that each sigmoid lacks is added to the bias, where an odd total loses a half.
    /// All other products and sums are exact.
    pub fn arithmetic_error(&self, output: usize) -> f64 {
        let sizes: i64 = self.read_out(output).map(i64::abs).sum();
        let lost = self.read_out(output).sum::<i64>().rem_euclid(2);
        SIGMOID_ERROR * sizes as f64 + 0.5 * lost as f64
    }

    /// What the device stores: a record for each output, and then one for each neuron. Neurons with
    /// no read-out make up whole pairs, at least one.
    pub fn records(&self) -> Vec<Record> {
        let lines = self.lines.iter().enumerate().map(|(output, line)| Record {
            bias: (line.bias as i64 + self.read_out(output).sum::<i64>() / 2) as i32,
            weights: line.weights.clone(),
        });
        let neurons = self.neurons.iter().map(|neuron| Record {
            bias: neuron.bias + i32::from(neuron.shift),
            weights: [&neuron.weights[..], &neuron.read_out].concat(),
        });
        let spare = Record {
            bias: 0,
            weights: vec![0; self.inputs() + self.lines.len()],
        };
        let mut records: Vec<_> = lines.chain(neurons).collect();
        records.resize(self.lines.len() + 2 * self.pairs(), spare);
        records
    }

    pub fn inputs(&self) -> usize {
        self.lines[0].weights.len()
    }

    pub fn pairs(&self) -> usize {
        self.neurons.len().div_ceil(2).max(1)
    }

    fn read_out(&self, output: usize) -> impl Iterator<Item = i64> {
        let neurons = self.neurons.iter();
        neurons.map(move |neuron| neuron.read_out[output].into())
    }
}
