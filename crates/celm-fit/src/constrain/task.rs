//! What is to be enforced, and how a read-out in the fit's coordinates becomes a model.

use crate::basis::{HiddenLayer, Scaling};
use celm_base::error::Result;
use celm_proof::constraint::{Constraint, Derivative};
use celm_proof::model::{Column, Model, Network, Neuron, Provenance, STEPS, scales};
use elm_embedded::Activation;
use nalgebra::DMatrix;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// Everything that the constrained fit needs beside the hidden layer and the data's moments.
#[derive(Clone, Debug)]
pub struct Task {
    pub inputs: Vec<Column>,
    pub outputs: Vec<Column>,
    /// In the user's units. All else here is in the network's coordinates.
    pub domain: Vec<[f64; 2]>,
    pub scaling: Scaling,
    /// Where the device measures each scaled input from. Its rounding is least there.
    pub centre: Vec<f64>,
    /// As the user wrote them.
    pub constraints: Vec<Constraint>,
    /// How far each is relaxed.
    pub relaxed_by: Vec<f64>,
    pub activation: Activation,
    /// Positive: relaxes each bound. Negative: a safety margin.
    pub tolerance: f64,
    /// Sets how many cells a proof may take, which the clock must not.
    pub time_limit: Duration,
    /// Past this the verdict is undecided.
    pub deadline: Instant,
    pub provenance: Provenance,
    /// Found once, when first needed.
    pub conflict_is_evident: OnceLock<bool>,
}

impl Task {
    /// The moment at which this part of the time limit is left.
    pub(crate) fn leaving(&self, part: f64) -> Instant {
        let (now, kept) = (Instant::now(), self.time_limit.mul_f64(part));
        now + self
            .deadline
            .saturating_duration_since(now)
            .saturating_sub(kept)
    }

    /// What each constraint must have to spare, beside the device's rounding.
    pub fn safety(&self) -> f64 {
        (-self.tolerance).max(0.0)
    }

    /// One output spread, for each half-width of the inputs that it is differentiated by.
    pub(crate) fn unit_of(&self, derivative: &Derivative) -> f64 {
        let spread = self.scaling.output_scale[derivative.output];
        derivative
            .along()
            .fold(spread, |size, input| size / self.scaling.half_width(input))
    }

    pub(crate) fn relax(&mut self, by: Vec<f64>) {
        (self.relaxed_by, self.conflict_is_evident) = (by, OnceLock::new());
    }

    /// The constraints to prove and store.
    pub fn relaxed_constraints(&self) -> Result<Vec<Constraint>> {
        self.constraints
            .iter()
            .zip(&self.relaxed_by)
            .map(|(constraint, &by)| constraint.relaxed(by))
            .collect()
    }

    /// An unproved model from a read-out, which has a row per feature and a column per output.
    pub fn model(&self, basis: &HiddenLayer, read_out: &DMatrix<f64>) -> Result<Model> {
        Model::new(
            &self.inputs,
            &self.outputs,
            &self.network(basis, read_out),
            &self.provenance,
        )
    }

    /// The zero function on the domain.
    pub fn zero(&self) -> Network {
        let scales = scales(&self.inputs, &self.outputs);
        let mut network =
            Network::zero_scaled(&self.domain, self.outputs.len(), self.activation, scales);
        for (input, (centre, shift)) in network.centre.iter_mut().zip(&self.centre).enumerate() {
            *centre = self.scaling.unscale_input(input, *shift) as f32;
        }
        network
    }

    /// The hidden layer in f32, with a read-out of zero.
    pub fn hidden_layer(&self, basis: &HiddenLayer) -> Network {
        let (scaling, outputs) = (&self.scaling, self.outputs.len());
        let mut network = self.zero();
        let centre = self.scaled_centre(&network);
        let neurons = basis
            .weights
            .row_iter()
            .zip(&basis.bias)
            .map(|(weights, bias)| {
                let shift: f64 = weights.iter().zip(&centre).map(|(w, u)| w * u).sum();
                let weights = weights.iter().enumerate();
                Neuron {
                    bias: (STEPS * (bias + shift)) as f32,
                    weights: weights
                        .map(|(k, w)| (STEPS * w / scaling.half_width(k)) as f32)
                        .collect(),
                    read_out: vec![0.0; outputs],
                }
            });
        network.neurons = neurons.collect();
        network
    }

    pub fn network(&self, basis: &HiddenLayer, read_out: &DMatrix<f64>) -> Network {
        let mut network = self.hidden_layer(basis);
        let centre = self.scaled_centre(&network);
        for (output, weights) in read_out.column_iter().enumerate() {
            let scale = self.scaling.output_scale[output];
            let mut bias = weights[0];
            for input in 0..basis.first_neuron() - 1 {
                let weight = weights[1 + input];
                bias += weight * centre[input];
                network.linear[output][input] =
                    (scale * weight / self.scaling.half_width(input)) as f32;
            }
            network.output_bias[output] =
                (self.scaling.output_offset[output] + scale * bias) as f32;
            for (neuron, weight) in network
                .neurons
                .iter_mut()
                .zip(weights.iter().skip(basis.first_neuron()))
            {
                neuron.read_out[output] = (scale * weight) as f32;
            }
        }
        network
    }

    /// The f32 centre is not quite the domain's middle; the biases make up for it.
    fn scaled_centre(&self, network: &Network) -> Vec<f64> {
        let centre = network.centre.iter().enumerate();
        centre
            .map(|(input, &x)| self.scaling.scale_input(input, x.into()))
            .collect()
    }
}
