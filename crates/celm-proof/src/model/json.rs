//! The network as JSON, in the user's units: what `celm export --format json` prints.

use super::{Column, Model, Network, STEPS, log_names, names};
use elm_embedded::Activation;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Document {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// The weights act on the natural logarithms of these, and give those of the next.
    #[serde(default)]
    pub log_inputs: Vec<String>,
    #[serde(default)]
    pub log_outputs: Vec<String>,
    /// The last inputs are gaps. For each input that has any, their names, in the order of its chain.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub memory: BTreeMap<String, Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    pub domain: Vec<[f64; 2]>,
    /// Tells a reader that inputs are clamped to the domain. In celm they always are.
    pub clamp: Option<bool>,
    /// They are no claim of a proof.
    #[serde(default)]
    pub constraints: Vec<String>,
    pub hidden_weights: Vec<Vec<f64>>,
    pub hidden_bias: Vec<f64>,
    pub output_weights: Vec<Vec<f64>>,
    pub linear_weights: Option<Vec<Vec<f64>>>,
    pub output_bias: Vec<f64>,
    #[serde(default)]
    pub activation: Activation,
    #[serde(default)]
    pub units: BTreeMap<String, String>,
    #[serde(default)]
    pub columns: BTreeMap<String, String>,
    pub centred: Option<Centred>,
}

/// The stored numbers that the formula's biases only approximate.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Centred {
    pub centre: Vec<f32>,
    pub hidden_bias: Vec<f32>,
    pub output_bias: Vec<f32>,
}

impl Model {
    /// The network as JSON. Importing it gives the same predictions, bit for bit, and the same
    /// constraints, which are then unproved.
    #[must_use]
    pub fn to_json(&self) -> String {
        let labels = |label: fn(&Column) -> &String| {
            let columns = self.inputs.iter().chain(&self.outputs);
            let labelled = columns.filter(|column| !label(column).is_empty());
            labelled
                .map(|column| (column.name.clone(), label(column).clone()))
                .collect()
        };
        let owned = |names: Vec<&str>| names.into_iter().map(String::from).collect();
        let network = &self.network;
        let widen = |row: &[f32], scale: f64| row.iter().map(|&w| f64::from(w) / scale).collect();
        let read_out = |i: usize| {
            network
                .neurons
                .iter()
                .map(|n| n.read_out[i].into())
                .collect()
        };
        let (hidden_bias, output_bias) = biases_at_origin(network);
        let mut memory = BTreeMap::<_, Vec<_>>::new();
        for gap in &self.inputs {
            if let Some(owner) = gap.gap_of {
                let owner = self.inputs[owner].name.clone();
                memory.entry(owner).or_default().push(gap.name.clone());
            }
        }
        let document = Document {
            memory,
            run: self.provenance().and_then(|origin| origin.run.clone()),
            inputs: owned(names(&self.inputs)),
            outputs: owned(names(&self.outputs)),
            log_inputs: owned(log_names(&self.inputs)),
            log_outputs: owned(log_names(&self.outputs)),
            domain: self.domain.clone(),
            clamp: Some(true),
            constraints: owned(self.constraints.iter().map(|each| each.text()).collect()),
            hidden_weights: network
                .neurons
                .iter()
                .map(|n| widen(&n.weights, STEPS))
                .collect(),
            hidden_bias,
            output_weights: (0..network.outputs()).map(read_out).collect(),
            linear_weights: Some(network.linear.iter().map(|row| widen(row, 1.0)).collect()),
            output_bias,
            activation: network.activation,
            units: labels(|column| &column.unit),
            columns: labels(|column| &column.header),
            centred: Some(Centred {
                centre: network.centre.clone(),
                hidden_bias: network.neurons.iter().map(|neuron| neuron.bias).collect(),
                output_bias: network.output_bias.clone(),
            }),
        };
        serde_json::to_string_pretty(&document).expect("numbers and strings serialise")
    }
}

/// The hidden and output biases of the formula, which has no centre and uses σ itself.
pub(super) fn biases_at_origin(network: &Network) -> (Vec<f64>, Vec<f64>) {
    let origin = vec![0.0; network.inputs()];
    let hidden = network
        .neurons
        .iter()
        .map(|n| network.centred_sum(n.bias, &n.weights, &origin) / STEPS);
    let output = (0..network.outputs()).map(|i| {
        let halves = network
            .neurons
            .iter()
            .map(|neuron| 0.5 * f64::from(neuron.read_out[i]));
        network.centred_sum(network.output_bias[i], &network.linear[i], &origin)
            - halves.sum::<f64>()
    });
    (hidden.collect(), output.collect())
}
