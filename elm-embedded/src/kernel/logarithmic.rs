//! The kernel of a model with log scales: the network, between logarithms and exponentials.
//!
//! Nothing here is inlined, so that it costs other models one test.

use super::{Evaluation, EvaluationError, Kernel, Neuron, Values, require_finite};
use crate::elementary::{exp, ln};

impl<const INPUTS: usize, const OUTPUTS: usize> Kernel<INPUTS, OUTPUTS> {
    #[inline(never)]
    pub(super) fn logarithmic_values(
        &self,
        neurons: &[Neuron<INPUTS, OUTPUTS>],
        x: &[f32],
    ) -> Result<Values<OUTPUTS>, EvaluationError> {
        let (inputs, clamped) = self.clamp(x)?;
        let values = self.network_values(neurons, &apply(ln, self.scales.inputs, inputs));
        let values = apply(exp, self.scales.outputs, values);
        require_finite(&values)?;
        Ok(Values { values, clamped })
    }

    #[inline(never)]
    pub(super) fn evaluate_logarithmic(
        &self,
        neurons: &[Neuron<INPUTS, OUTPUTS>],
        x: &[f32],
    ) -> Result<Evaluation<INPUTS, OUTPUTS>, EvaluationError> {
        let (inputs, clamped) = self.clamp(x)?;
        let (values, jacobian) =
            self.network_with_slopes(neurons, &apply(ln, self.scales.inputs, inputs));
        let mut point = Evaluation {
            inputs,
            values: apply(exp, self.scales.outputs, values),
            jacobian,
            clamped,
        };
        self.convert_slopes(&mut point, |slope, gain| slope * gain);
        require_finite(&point.values)?;
        require_finite(point.jacobian.as_flattened())?;
        Ok(point)
    }

    /// `point` with the logarithm of each column that is on a log scale, and the slopes to match.
    ///
    /// The steps of the on-line check are written for this. It starts from the results that the
    /// caller got, so the check covers the exponential too.
    #[inline(never)]
    #[must_use]
    pub fn in_logarithms(
        &self,
        point: &Evaluation<INPUTS, OUTPUTS>,
    ) -> Evaluation<INPUTS, OUTPUTS> {
        let mut point = *point;
        self.convert_slopes(&mut point, |slope, gain| slope / gain);
        point.inputs = apply(ln, self.scales.inputs, point.inputs);
        point.values = apply(ln, self.scales.outputs, point.values);
        point
    }

    /// The chain rule: a slope in the user's units is the network's, times a gain.
    #[inline(always)]
    fn convert_slopes(
        &self,
        point: &mut Evaluation<INPUTS, OUTPUTS>,
        convert: impl Fn(f32, f32) -> f32,
    ) {
        for (i, (slopes, &y)) in point.jacobian.iter_mut().zip(&point.values).enumerate() {
            let above = if self.scales.is_log_output(i) { y } else { 1.0 };
            for (k, (slope, &x)) in slopes.iter_mut().zip(&point.inputs).enumerate() {
                let below = if self.scales.is_log_input(k) { x } else { 1.0 };
                *slope = convert(*slope, above / below);
            }
        }
    }
}

/// Applies `function` to each number whose bit is set in `chosen`.
#[inline(always)]
fn apply<const COUNT: usize>(
    function: fn(f32) -> f32,
    mut chosen: u16,
    mut numbers: [f32; COUNT],
) -> [f32; COUNT] {
    for number in &mut numbers {
        if chosen & 1 == 1 {
            *number = function(*number);
        }
        chosen >>= 1;
    }
    numbers
}
