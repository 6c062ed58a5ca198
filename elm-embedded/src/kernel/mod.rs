//! Values and the analytic Jacobian in f32: the one kernel of host and device.
//!
//! With u = clamp(x) − centre, and every sum taken from left to right:
//!
//! ```text
//! tⱼ  = biasⱼ + Σₖ weightsⱼₖ·uₖ                     sⱼ = σ(tⱼ/8) − ½
//! yᵢ  = 0 + Σⱼ read_outⱼᵢ·sⱼ + Σₖ linearᵢₖ·uₖ + biasᵢ
//! Jᵢₖ = (0 + Σⱼ read_outⱼᵢ·((¼ − sⱼ·sⱼ)·weightsⱼₖ))·⅛ + linearᵢₖ
//! ```
//!
//! An input on a log scale has uₖ = ln(clamp(xₖ)) − centreₖ, and such an output is exp(yᵢ). Each
//! Jᵢₖ is then multiplied by (output i, or 1 if it is linear) / (input k, or 1 if it is linear).
//!
//! A proof's error bound covers exactly these operations in this order. A change that alters
//! any result must change the bound too, and raise [`ARITHMETIC_REVISION`].
//!
//! A network smaller than the capacity is padded with zeros, which changes no bit of a result:
//! the sums start from +0, so none of them ends as −0.

#[cfg(all(target_arch = "arm", target_os = "none", target_abi = "eabihf"))]
mod cortex_m4;
mod logarithmic;
mod portable;

#[cfg(all(target_arch = "arm", target_os = "none", target_abi = "eabihf"))]
use cortex_m4::{sum_values, sum_with_slopes};
#[cfg(not(all(target_arch = "arm", target_os = "none", target_abi = "eabihf")))]
use portable::{sum_values, sum_with_slopes};

pub use crate::arithmetic::ARITHMETIC_REVISION;

use crate::activation::{Activation, STEPS_PER_UNIT};
use crate::format::{LoadError, ModelFile, Scales};
use logarithmic::{convert_slopes, exponentials, logarithms};

/// Why there is no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum EvaluationError {
    /// The number of inputs is not the model's.
    WrongInputCount,
    /// The input with this index is NaN.
    NanInput(usize),
    /// A result overflowed, which no proved model does.
    NotFinite,
}

impl core::fmt::Display for EvaluationError {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self {
            Self::WrongInputCount => f.write_str("the number of inputs is not the model's"),
            Self::NanInput(index) => write!(f, "input {index} is NaN"),
            Self::NotFinite => f.write_str("a result overflows f32"),
        }
    }
}

impl core::error::Error for EvaluationError {}

/// The outputs at one point. Entries past the model's shape are zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Values<const OUTPUTS: usize> {
    /// The outputs, in the user's units.
    pub values: [f32; OUTPUTS],
    /// Whether an input lay outside the domain and was clamped to it.
    pub clamped: bool,
}

/// The outputs and their slopes at one point. Entries past the model's shape are zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Evaluation<const INPUTS: usize, const OUTPUTS: usize> {
    /// The point, after clamping.
    pub inputs: [f32; INPUTS],
    /// The outputs, in the user's units.
    pub values: [f32; OUTPUTS],
    /// `jacobian[i][k]` is ∂output i / ∂input k.
    pub jacobian: [[f32; INPUTS]; OUTPUTS],
    /// Whether an input lay outside the domain and was clamped to it.
    pub clamped: bool,
}

/// One hidden neuron, laid out in the order that the kernel reads it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Neuron<const INPUTS: usize, const OUTPUTS: usize> {
    pub(crate) bias: f32,
    pub(crate) weights: [f32; INPUTS],
    pub(crate) read_out: [f32; OUTPUTS],
}

impl<const INPUTS: usize, const OUTPUTS: usize> Neuron<INPUTS, OUTPUTS> {
    pub(crate) const ZERO: Self = Self {
        bias: 0.0,
        weights: [0.0; INPUTS],
        read_out: [0.0; OUTPUTS],
    };
}

/// Everything but the neurons, which the caller stores. Firmware uses [`Model`](crate::Model).
#[derive(Clone, Copy, Debug)]
pub struct Kernel<const INPUTS: usize, const OUTPUTS: usize> {
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    pub(crate) activation: Activation,
    pub(crate) scales: Scales,
    pub(crate) low: [f32; INPUTS],
    pub(crate) high: [f32; INPUTS],
    pub(crate) centre: [f32; INPUTS],
    pub(crate) linear: [[f32; INPUTS]; OUTPUTS],
    pub(crate) bias: [f32; OUTPUTS],
}

impl<const INPUTS: usize, const OUTPUTS: usize> Kernel<INPUTS, OUTPUTS> {
    pub(crate) const EMPTY: Self = Self {
        inputs: 0,
        outputs: 0,
        activation: Activation::Table,
        scales: Scales::LINEAR,
        low: [0.0; INPUTS],
        high: [0.0; INPUTS],
        centre: [0.0; INPUTS],
        linear: [[0.0; INPUTS]; OUTPUTS],
        bias: [0.0; OUTPUTS],
    };

    /// Reads the kernel's constants, and hands each neuron to `store`.
    pub fn load(
        file: &ModelFile<'_>,
        mut store: impl FnMut(Neuron<INPUTS, OUTPUTS>),
    ) -> Result<Self, LoadError> {
        let shape = file.shape();
        let (inputs, outputs) = (usize::from(shape.inputs), usize::from(shape.outputs));
        if inputs > INPUTS {
            return Err(LoadError::TooManyInputs);
        }
        if outputs > OUTPUTS {
            return Err(LoadError::TooManyOutputs);
        }
        let mut kernel = Self {
            inputs,
            outputs,
            activation: shape.activation,
            scales: file.scales(),
            ..Self::EMPTY
        };
        fill(&mut kernel.low, inputs, &mut file.inputs().map(|x| x.low));
        fill(&mut kernel.high, inputs, &mut file.inputs().map(|x| x.high));
        fill(
            &mut kernel.centre,
            inputs,
            &mut file.inputs().map(|x| x.centre),
        );

        let mut weights = file.weights();
        fill(&mut kernel.bias, outputs, &mut weights);
        for row in kernel.linear.iter_mut().take(outputs) {
            fill(row, inputs, &mut weights);
        }
        while let Some(bias) = weights.next() {
            let mut neuron = Neuron {
                bias,
                ..Neuron::ZERO
            };
            fill(&mut neuron.weights, inputs, &mut weights);
            fill(&mut neuron.read_out, outputs, &mut weights);
            store(neuron);
        }
        Ok(kernel)
    }

    /// The outputs at `x`, with the same bits as [`Self::evaluate`] gives.
    pub fn values(
        &self,
        neurons: &[Neuron<INPUTS, OUTPUTS>],
        x: &[f32],
    ) -> Result<Values<OUTPUTS>, EvaluationError> {
        let (inputs, clamped) = self.clamp(x)?;
        let offsets = self.offsets(&logarithms(self.scales.inputs, inputs));
        let sums = sum_values(self.activation, neurons, &offsets);
        let values = exponentials(self.scales.outputs, self.add_linear_part(sums, &offsets));
        require_finite(&values)?;
        Ok(Values { values, clamped })
    }

    /// The outputs and the Jacobian at `x`.
    pub fn evaluate(
        &self,
        neurons: &[Neuron<INPUTS, OUTPUTS>],
        x: &[f32],
    ) -> Result<Evaluation<INPUTS, OUTPUTS>, EvaluationError> {
        self.evaluate_on(self.scales, neurons, x)
    }

    /// With constant `scales`, the code for any others is left out.
    #[inline(always)]
    pub(crate) fn evaluate_on(
        &self,
        scales: Scales,
        neurons: &[Neuron<INPUTS, OUTPUTS>],
        x: &[f32],
    ) -> Result<Evaluation<INPUTS, OUTPUTS>, EvaluationError> {
        let (inputs, clamped) = self.clamp(x)?;
        let offsets = self.offsets(&logarithms(scales.inputs, inputs));
        let (sums, mut jacobian) = sum_with_slopes(self.activation, neurons, &offsets);
        let mut values = self.add_linear_part(sums, &offsets);
        for (slopes, linear) in jacobian.iter_mut().zip(&self.linear) {
            for (slope, weight) in slopes.iter_mut().zip(linear) {
                *slope = *slope * (1.0 / STEPS_PER_UNIT) + weight;
            }
        }
        if scales != Scales::LINEAR {
            values = exponentials(scales.outputs, values);
            jacobian = convert_slopes(scales, (inputs, values), jacobian, |slope, gain| {
                slope * gain
            });
        }
        require_finite(&values)?;
        require_finite(jacobian.as_flattened())?;
        Ok(Evaluation {
            inputs,
            values,
            jacobian,
            clamped,
        })
    }

    /// `point` with the logarithm of each column that is on a log scale, and the slopes to match.
    ///
    /// The steps of the on-line check are written for this. It starts from the results that the
    /// caller got, so the check covers the exponential too.
    #[must_use]
    pub fn in_logarithms(
        &self,
        point: &Evaluation<INPUTS, OUTPUTS>,
    ) -> Evaluation<INPUTS, OUTPUTS> {
        let (scales, place) = (self.scales, (point.inputs, point.values));
        Evaluation {
            inputs: logarithms(scales.inputs, point.inputs),
            values: logarithms(scales.outputs, point.values),
            jacobian: convert_slopes(scales, place, point.jacobian, |slope, gain| slope / gain),
            clamped: point.clamped,
        }
    }

    #[inline(always)]
    fn clamp(&self, x: &[f32]) -> Result<([f32; INPUTS], bool), EvaluationError> {
        if x.len() != self.inputs {
            return Err(EvaluationError::WrongInputCount);
        }
        let mut inside = [0.0; INPUTS];
        let mut clamped = false;
        let limits = self.low.iter().zip(&self.high);
        for (index, ((slot, &x), (&low, &high))) in inside.iter_mut().zip(x).zip(limits).enumerate()
        {
            if x.is_nan() {
                return Err(EvaluationError::NanInput(index));
            }
            let raised = if x < low { low } else { x };
            *slot = if raised > high { high } else { raised };
            clamped |= *slot != x;
        }
        Ok((inside, clamped))
    }

    #[inline(always)]
    fn offsets(&self, inputs: &[f32; INPUTS]) -> [f32; INPUTS] {
        let mut offsets = *inputs;
        for (offset, centre) in offsets.iter_mut().zip(&self.centre) {
            *offset -= centre;
        }
        offsets
    }

    /// The bias comes last, so that a large offset costs one rounding.
    #[inline(always)]
    fn add_linear_part(&self, mut sums: [f32; OUTPUTS], offsets: &[f32; INPUTS]) -> [f32; OUTPUTS] {
        for ((sum, linear), bias) in sums.iter_mut().zip(&self.linear).zip(&self.bias) {
            *sum = portable::accumulate(*sum, linear, offsets) + bias;
        }
        sums
    }
}

fn fill(slots: &mut [f32], count: usize, source: &mut impl Iterator<Item = f32>) {
    for (slot, value) in slots.iter_mut().take(count).zip(source) {
        *slot = value;
    }
}

#[inline(always)]
fn require_finite(numbers: &[f32]) -> Result<(), EvaluationError> {
    // Zero times a finite number is zero; anything else gives NaN, which the sum keeps.
    let probe = numbers.iter().fold(-0.0, |sum, number| sum + number * 0.0);
    if probe == 0.0 {
        Ok(())
    } else {
        Err(EvaluationError::NotFinite)
    }
}
