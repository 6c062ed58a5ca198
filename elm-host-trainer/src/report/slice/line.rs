//! A model along a line through its domain, with derivatives of any order.

use crate::report::rule::{Form, Rule};
use celm_proof::constraint::MAX_ORDER;
use celm_proof::model::{Model, Network, STEPS};
use celm_proof::sigmoid_derivatives::IN_POWERS;

/// The points that equal `through`, but for `input`, which takes each of `places`.
pub(super) struct Line<'a> {
    network: &'a Network,
    points: Vec<Vec<f64>>,
    /// σ − ½ of each neuron at each point, neuron by neuron. Every derivative is a polynomial in it.
    activity: Vec<f64>,
}

impl<'a> Line<'a> {
    pub fn new(model: &'a Model, through: &[f64], input: usize, places: &[f64]) -> Self {
        let network = model.network();
        let mut activity = Vec::with_capacity(network.neurons.len() * places.len());
        for neuron in &network.neurons {
            let start = network.centred_sum(neuron.bias, &neuron.weights, through) / STEPS;
            let (slope, origin) = (f64::from(neuron.weights[input]) / STEPS, through[input]);
            activity.extend(
                places
                    .iter()
                    .map(|x| 1.0 / (1.0 + (-start - slope * (x - origin)).exp()) - 0.5),
            );
        }
        let point = |&x: &f64| {
            let mut point = through.to_vec();
            point[input] = x;
            point
        };
        Self {
            network,
            points: places.iter().map(point).collect(),
            activity,
        }
    }

    /// The form's value at each point.
    pub fn curve(&self, form: &Form) -> Vec<f64> {
        let mut curve: Vec<_> = self
            .points
            .iter()
            .map(|point| self.linear_part(form, point))
            .collect();
        let terms = form
            .terms
            .iter()
            .map(|(derivative, factor)| (derivative.output, derivative.along().collect(), *factor));
        let terms: Vec<(usize, Vec<usize>, f64)> = terms.collect();
        let Some(highest) = terms.iter().map(|(_, along, _)| along.len()).max() else {
            return curve;
        };
        for (neuron, activity) in self
            .network
            .neurons
            .iter()
            .zip(self.activity.chunks(curve.len().max(1)))
        {
            let mut powers = [0.0; MAX_ORDER + 2];
            for (output, along, factor) in &terms {
                let chain: f64 = along
                    .iter()
                    .map(|&input| f64::from(neuron.weights[input]) / STEPS)
                    .product();
                let gain = factor * f64::from(neuron.read_out[*output]) * chain;
                for (power, coefficient) in powers.iter_mut().zip(&IN_POWERS[along.len()]) {
                    *power += gain * coefficient;
                }
            }
            // The usual case has a loop of its own, which the compiler vectorises.
            let pairs = curve.iter_mut().zip(activity);
            match highest {
                0 | 1 => pairs.for_each(|(y, s)| *y += powers[0] + s * (powers[1] + s * powers[2])),
                _ => pairs.for_each(|(y, s)| {
                    *y += powers[..highest + 2]
                        .iter()
                        .rfold(0.0, |sum, c| sum * s + c)
                }),
            }
        }
        curve
    }

    /// By how much the rule holds at each point, whether or not it applies there.
    pub fn room(&self, rule: &Rule) -> Vec<f64> {
        self.difference(&rule.sum, rule.absolutes.iter())
    }

    /// `sum − Σ |absolutes|` at each point.
    pub fn difference<'f>(
        &self,
        sum: &Form,
        absolutes: impl Iterator<Item = &'f Form>,
    ) -> Vec<f64> {
        let mut room = self.curve(sum);
        for form in absolutes {
            room.iter_mut()
                .zip(self.curve(form))
                .for_each(|(room, size)| *room -= size.abs());
        }
        room
    }

    fn linear_part(&self, form: &Form, point: &[f64]) -> f64 {
        let network = self.network;
        form.terms
            .iter()
            .fold(form.affine_at(point), |sum, (derivative, factor)| {
                let (output, mut along) = (derivative.output, derivative.along());
                let part = match (along.next(), along.next()) {
                    (None, _) => network.centred_sum(
                        network.output_bias[output],
                        &network.linear[output],
                        point,
                    ),
                    (Some(input), None) => network.linear[output][input].into(),
                    _ => 0.0,
                };
                sum + factor * part
            })
    }
}
