//! The sums over the neurons, in safe Rust.

use super::Neuron;
use crate::activation::{Activation, micromath_sigmoid, table};

/// Σⱼ read_outⱼᵢ·sⱼ for each output i.
// Inlined, its registers would be saved on the path to the assembly too.
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn sum_values<const INPUTS: usize, const OUTPUTS: usize>(
    activation: Activation,
    neurons: &[Neuron<INPUTS, OUTPUTS>],
    offsets: &[f32; INPUTS],
) -> [f32; OUTPUTS] {
    match activation {
        Activation::Table => sum(neurons, offsets, table::centred_sigmoid, |_, _| ()),
        Activation::Micromath => sum(neurons, offsets, micromath_sigmoid, |_, _| ()),
    }
}

/// The same, and Σⱼ read_outⱼᵢ·(σ′ⱼ·weightsⱼₖ) for each output i and input k.
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn sum_with_slopes<const INPUTS: usize, const OUTPUTS: usize>(
    activation: Activation,
    neurons: &[Neuron<INPUTS, OUTPUTS>],
    offsets: &[f32; INPUTS],
) -> ([f32; OUTPUTS], [[f32; INPUTS]; OUTPUTS]) {
    let mut slopes = [[0.0; INPUTS]; OUTPUTS];
    let add_slopes = |neuron: &Neuron<INPUTS, OUTPUTS>, s: f32| {
        // σ′ = ¼ − s² reuses the forward pass, so the slope costs no second look-up.
        let steepness = 0.25 - s * s;
        for (row, read_out) in slopes.iter_mut().zip(&neuron.read_out) {
            for (slope, weight) in row.iter_mut().zip(&neuron.weights) {
                *slope += read_out * (steepness * weight);
            }
        }
    };
    let values = match activation {
        Activation::Table => sum(neurons, offsets, table::centred_sigmoid, add_slopes),
        Activation::Micromath => sum(neurons, offsets, micromath_sigmoid, add_slopes),
    };
    (values, slopes)
}

#[inline(always)]
fn sum<const INPUTS: usize, const OUTPUTS: usize>(
    neurons: &[Neuron<INPUTS, OUTPUTS>],
    offsets: &[f32; INPUTS],
    centred_sigmoid: impl Fn(f32) -> f32,
    mut visit: impl FnMut(&Neuron<INPUTS, OUTPUTS>, f32),
) -> [f32; OUTPUTS] {
    let mut values = [0.0; OUTPUTS];
    for neuron in neurons {
        let s = centred_sigmoid(accumulate(neuron.bias, &neuron.weights, offsets));
        for (value, read_out) in values.iter_mut().zip(&neuron.read_out) {
            *value += read_out * s;
        }
        visit(neuron, s);
    }
    values
}

/// `start + Σ weights·offsets`, from left to right, with no fused operation.
#[inline(always)]
pub(super) fn accumulate<const INPUTS: usize>(
    start: f32,
    weights: &[f32; INPUTS],
    offsets: &[f32; INPUTS],
) -> f32 {
    let pairs = weights.iter().zip(offsets);
    pairs.fold(start, |sum, (weight, offset)| sum + weight * offset)
}
