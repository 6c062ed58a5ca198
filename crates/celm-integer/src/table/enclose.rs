//! Encloses a model's values and second derivatives on a box, in the user's units.
//!
//! The prover bounds one inequality at a time, in the network's coordinates. A table needs every
//! output on many small boxes, so this shares each neuron's work between them.

use celm_proof::goal::{Frame, NeuronTerm};
use celm_proof::interval::Interval;
use celm_proof::model::Network;
use celm_proof::sigmoid::{self, Beyond, ROUND_UP, UNDERFLOW};

/// Bounds the error of a sum over neurons, as a part of the summed sizes of their factors.
///
/// A derivative of s up to the third is below 1, and is computed within 6·2⁻⁴¹. The at most 4,096
/// additions and the few products in each term add under 2⁻⁴⁰.
const ROUNDING: f64 = 1.0 / (1u64 << 37) as f64;

pub(super) struct Encloser<'a> {
    pub network: &'a Network,
    centre: Vec<f64>,
    neurons: Vec<NeuronTerm>,
}

/// s⁽ⁿ⁾ of one neuron on a box is within `rest` of `value + slope·Σₖ wₖ·radiusₖ·ξₖ`.
struct Line {
    value: f64,
    slope: f64,
    rest: f64,
}

impl<'a> Encloser<'a> {
    pub fn new(network: &'a Network) -> Self {
        let term = |neuron| NeuronTerm::new(neuron, 0, Vec::new());
        Self {
            network,
            centre: network.centre.iter().map(|&x| x.into()).collect(),
            neurons: network.neurons.iter().map(term).collect(),
        }
    }

    /// Encloses each output on `x`. It is tight only on a tiny box.
    pub fn values(&self, x: &[Interval]) -> Vec<Interval> {
        let mut values = self.network_values(&self.coordinates(x));
        for (output, value) in values.iter_mut().enumerate() {
            if self.network.scales.is_log_output(output) {
                *value = sigmoid::exp(*value);
            }
        }
        values
    }

    /// Encloses ∂²y/∂xₖ∂xₗ on `x`: for each output, each of [`pairs`].
    ///
    /// Let F be the network and u its inputs. If y = exp F, then yₖₗ = y·(Fₖₗ + Fₖ·Fₗ) in u. If
    /// uₖ = ln xₖ, a derivative along it is divided by xₖ, and a second one loses the first.
    pub fn second_derivatives(&self, x: &[Interval]) -> Vec<Vec<Interval>> {
        let (scales, u) = (self.network.scales, self.coordinates(x));
        let frame = Frame::new(&u, &self.centre);
        let has_logs = scales != Default::default();
        let (firsts, seconds) = (
            has_logs.then(|| self.lines(1, &frame)),
            self.lines(2, &frame),
        );
        let of_output = |output: usize| {
            let plain = pairs(x.len()).map(|pair| self.derivative(output, &pair, &seconds, &frame));
            let Some(firsts) = &firsts else {
                return plain.collect();
            };
            let linear = self.network.linear[output].iter().enumerate();
            let slopes: Vec<_> = linear
                .map(|(k, &own)| {
                    Interval::point(own) + self.derivative(output, &[k], firsts, &frame)
                })
                .collect();
            let y = scales.is_log_output(output).then(|| {
                // The mean value theorem.
                let middle: Vec<_> = u.iter().map(|u| Interval::point(u.middle())).collect();
                let drifts = slopes.iter().zip(&frame.radius);
                let drift = drifts.map(|(&slope, &radius)| slope * Interval::ZERO.widened(radius));
                sigmoid::exp(self.network_values(&middle)[output] + drift.sum())
            });
            let chain = |([k, l], mut second): ([usize; 2], Interval)| {
                if k == l && scales.is_log_input(k) {
                    second = second - slopes[k];
                }
                if let Some(y) = y {
                    second = y * (second + slopes[k] * slopes[l]);
                }
                let logs = [k, l]
                    .into_iter()
                    .filter(|&input| scales.is_log_input(input));
                logs.fold(second, |second, input| second * reciprocal(x[input]))
            };
            pairs(x.len()).zip(plain).map(chain).collect()
        };
        (0..self.network.outputs()).map(of_output).collect()
    }

    fn coordinates(&self, x: &[Interval]) -> Vec<Interval> {
        let convert =
            |(input, &x): (usize, &Interval)| match self.network.scales.is_log_input(input) {
                true => ln(x),
                false => x,
            };
        x.iter().enumerate().map(convert).collect()
    }

    fn network_values(&self, u: &[Interval]) -> Vec<Interval> {
        let frame = Frame::new(u, &self.centre);
        let mut sums = vec![(0.0, UNDERFLOW); self.network.outputs()];
        for (term, neuron) in self.neurons.iter().zip(&self.network.neurons) {
            let span = term.span(&frame);
            // The slope of s is at most ¼.
            let rest = 0.25 * (span.reach + span.slip) + ROUNDING;
            let s = sigmoid::derivative(0, span.middle);
            for ((sum, error), &factor) in sums.iter_mut().zip(&neuron.read_out) {
                *sum += f64::from(factor) * s;
                *error += f64::from(factor).abs() * rest;
            }
        }
        let value = |(output, (sum, error)): (usize, (f64, f64))| {
            let linear = self.network.linear[output].iter().zip(u).zip(&self.centre);
            let linear = linear.map(|((&w, &u), &c)| Interval::point(w) * (u - Interval::point(c)));
            let bias = Interval::point(self.network.output_bias[output]);
            Interval::point(sum).widened(error * ROUND_UP) + linear.sum() + bias
        };
        sums.into_iter().enumerate().map(value).collect()
    }

    /// Taylor's theorem for s⁽ᵒʳᵈᵉʳ⁾ of each neuron, about the middle of its span.
    fn lines(&self, order: usize, frame: &Frame) -> Vec<Line> {
        let line = |term: &NeuronTerm| {
            let span = term.span(frame);
            let (peak, far) = (
                Beyond::new(span.range().mignitude()).peak(order + 2),
                span.reach + span.slip,
            );
            Line {
                value: sigmoid::derivative(order, span.middle),
                slope: sigmoid::derivative(order + 1, span.middle),
                rest: 0.5 * peak * far * far + span.slip + ROUNDING * (1.0 + far),
            }
        };
        self.neurons.iter().map(line).collect()
    }

    /// The neurons' part of a derivative of F. The lines are summed first, so that they can cancel.
    fn derivative(
        &self,
        output: usize,
        along: &[usize],
        lines: &[Line],
        frame: &Frame,
    ) -> Interval {
        let (mut value, mut rest) = (0.0, UNDERFLOW);
        let mut gradient = [0.0; super::MAX_INPUTS];
        for ((term, neuron), line) in self.neurons.iter().zip(&self.network.neurons).zip(lines) {
            let chain: f64 = along.iter().map(|&input| term.weights[input]).product();
            let factor = f64::from(neuron.read_out[output]) * chain;
            value += factor * line.value;
            rest += factor.abs() * line.rest;
            for (sum, weight) in gradient.iter_mut().zip(&term.weights) {
                *sum += factor * line.slope * weight;
            }
        }
        let drifts = gradient
            .iter()
            .zip(&frame.radius)
            .map(|(slope, radius)| slope.abs() * radius);
        Interval::point(value).widened((drifts.sum::<f64>() + rest) * ROUND_UP)
    }
}

/// Each [k, l] with k ≤ l.
pub(super) fn pairs(inputs: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..inputs).flat_map(move |k| (k..inputs).map(move |l| [k, l]))
}

/// The library's logarithm is only a guess, which the prover's exponential confirms.
fn ln(x: Interval) -> Interval {
    let spare = 2.0 * (ROUND_UP - 1.0);
    let guess = Interval::new(libm::log(x.low) - spare, libm::log(x.high) + spare);
    let [below, above] = [guess.low, guess.high].map(|end| sigmoid::exp(Interval::point(end)));
    if below.high <= x.low && x.high <= above.low {
        guess
    } else {
        Interval::ENTIRE
    }
}

fn reciprocal(x: Interval) -> Interval {
    match x.low > 0.0 {
        true => Interval::new((1.0 / x.high).next_down(), (1.0 / x.low).next_up()),
        false => Interval::ENTIRE,
    }
}
