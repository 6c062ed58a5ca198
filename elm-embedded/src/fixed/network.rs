//! The payload of a file of the `fixed` format, and the arithmetic that its proof covers.
//!
//! Sums wrap. The proof shows that each finished sum fits an i32, so it is exact in any order.

use super::sigmoid::{sigmoid, square};
use crate::counts::{FileError, Output};
use crate::format::LoadError;

/// Rises whenever a result's bits or the layout change.
pub const REVISION: u16 = 1;

/// How far an input's counts are shifted left, so that the largest fills 16 bits.
#[must_use]
pub fn lift(max_count: u16) -> u8 {
    (max_count | 1).leading_zeros() as u8
}

/// The signed word that the weights multiply.
#[inline(always)]
#[must_use]
pub fn word(count: u16, lift: u8) -> i16 {
    (count.wrapping_shl(lift.into()) ^ 0x8000).cast_signed()
}

/// The bytes of an i32 followed by `weights` i16, padded to whole words.
#[must_use]
pub const fn record_length(weights: usize) -> usize {
    4 + 4 * weights.div_ceil(2)
}

/// The parts of a payload, in their order.
#[derive(Clone, Copy, Debug)]
pub struct Network<'a> {
    /// For each entry of the Jacobian: its scale and its error bound, as f64.
    slope_units: &'a [u8],
    /// For each output: its bias and its linear weights.
    lines: &'a [u8],
    /// For each neuron: its bias, whose low byte is also its shift, its weights and its read-out.
    neurons: &'a [u8],
    /// An i32 for each entry of the Jacobian.
    slope_bases: &'a [u8],
    /// For each pair of neurons, and within it for each entry: two i16.
    slope_weights: &'a [u8],
}

impl<'a> Network<'a> {
    /// `inputs` and `outputs` are within the limits of a model.
    pub fn parse(payload: &'a [u8], inputs: usize, outputs: usize) -> Result<Self, FileError> {
        let (&[a, b, c, d], mut rest) = payload.split_first_chunk().ok_or(FileError::Malformed)?;
        if u16::from_le_bytes([a, b]) != REVISION {
            return Err(FileError::Load(LoadError::Unproved));
        }
        let (pairs, entries) = (usize::from(u16::from_le_bytes([c, d])), inputs * outputs);
        let mut take = |length: usize| rest.split_off(..length).ok_or(FileError::Malformed);
        let network = Self {
            slope_units: take(16 * entries)?,
            lines: take(outputs * record_length(inputs))?,
            neurons: take(2 * pairs * record_length(inputs + outputs))?,
            slope_bases: take(4 * entries)?,
            slope_weights: take(4 * pairs * entries)?,
        };
        rest.is_empty()
            .then_some(network)
            .ok_or(FileError::Malformed)
    }

    pub(super) fn slope(&self, entry: usize) -> Option<Output> {
        let numbers = self.slope_units.as_chunks().0;
        let number = |place: usize| numbers.get(place).copied().map(f64::from_le_bytes);
        Some(Output {
            offset: 0.0,
            scale: number(2 * entry)?,
            error_bound: number(2 * entry + 1)?,
        })
    }

    /// The slices have the shape that was parsed. Inlining makes their lengths constants.
    #[inline(always)]
    pub fn run(&self, words: &[i16], y: &mut [i32], jacobian: Option<&mut [i32]>) {
        let lines = self.lines.chunks_exact(record_length(words.len()));
        for (sum, line) in y.iter_mut().zip(lines) {
            *sum = affine(line, words);
        }
        let length = record_length(words.len() + y.len());
        let mut neurons = self.neurons.chunks_exact(length);
        let Some(jacobian) = jacobian else {
            for neuron in neurons {
                add_neuron(neuron, words, y);
            }
            return;
        };
        for (sum, base) in jacobian.iter_mut().zip(self.slope_bases.as_chunks().0) {
            *sum = i32::from_le_bytes(*base);
        }
        let mut pairs = self.slope_weights.as_chunks().0;
        while let (Some(first), Some(second), Some(weights)) = (
            neurons.next(),
            neurons.next(),
            pairs.split_off(..jacobian.len()),
        ) {
            let first = square(add_neuron(first, words, y));
            let second = square(add_neuron(second, words, y));
            for (sum, &[a, b, c, d]) in jacobian.iter_mut().zip(weights) {
                *sum = sum.wrapping_add(weight([a, b]) * first + weight([c, d]) * second);
            }
        }
    }
}

#[inline(always)]
fn weight(bytes: [u8; 2]) -> i32 {
    i16::from_le_bytes(bytes).into()
}

/// A record's bias, plus its first weights times `words`.
#[inline(always)]
fn affine(record: &[u8], words: &[i16]) -> i32 {
    let (bias, weights) = record.split_first_chunk().unwrap_or((&[0; 4], &[]));
    let terms = words.iter().zip(weights.as_chunks().0);
    terms.fold(i32::from_le_bytes(*bias), |sum, (&word, &bytes)| {
        sum.wrapping_add(weight(bytes) * i32::from(word))
    })
}

/// Adds the neuron's share to each output, and returns its sigmoid.
#[inline(always)]
fn add_neuron(neuron: &[u8], words: &[i16], y: &mut [i32]) -> i16 {
    let shift = neuron.first().copied().unwrap_or(0);
    let s = sigmoid(affine(neuron, words).wrapping_shr(shift.into()));
    let read_out = neuron.get(4 + 2 * words.len()..).unwrap_or(&[]);
    for (sum, &bytes) in y.iter_mut().zip(read_out.as_chunks().0) {
        *sum = sum.wrapping_add(weight(bytes) * i32::from(s));
    }
    s
}
