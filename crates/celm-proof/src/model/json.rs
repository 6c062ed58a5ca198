//! The network as JSON, in the user's units: `celm export --format json` and `celm import`.

use super::{
    Column, Model, Network, Neuron, Provenance, STEPS, Scales, invalid, log_names, names,
    read_file, scales, sha256,
};
use celm_base::error::{Result, nearest};
use elm_embedded::Activation;
use elm_embedded::format::{MAX_INPUTS, MAX_NEURONS, MAX_OUTPUTS};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

const KEYS: [&str; 14] = [
    "inputs",
    "outputs",
    "domain",
    "hidden_weights",
    "hidden_bias",
    "output_weights",
    "linear_weights",
    "output_bias",
    "activation",
    "units",
    "columns",
    "centred",
    "log_inputs",
    "log_outputs",
];

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Document {
    inputs: Vec<String>,
    outputs: Vec<String>,
    /// The weights act on the natural logarithms of these, and give those of the next.
    #[serde(default)]
    log_inputs: Vec<String>,
    #[serde(default)]
    log_outputs: Vec<String>,
    domain: Vec<[f64; 2]>,
    hidden_weights: Vec<Vec<f64>>,
    hidden_bias: Vec<f64>,
    output_weights: Vec<Vec<f64>>,
    linear_weights: Option<Vec<Vec<f64>>>,
    output_bias: Vec<f64>,
    #[serde(default)]
    activation: Activation,
    #[serde(default)]
    units: BTreeMap<String, String>,
    #[serde(default)]
    columns: BTreeMap<String, String>,
    centred: Option<Centred>,
}

/// The stored numbers that the formula's biases only approximate.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Centred {
    centre: Vec<f32>,
    hidden_bias: Vec<f32>,
    output_bias: Vec<f32>,
}

/// A network from elsewhere, as an unproved model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// The network, rounded to f32.
    pub model: Model,
    /// For each output, about the most by which that rounding moves it within the domain.
    pub rounding: Vec<f64>,
    /// The keys of the JSON that mean nothing to celm.
    pub ignored_keys: Vec<String>,
}

impl Model {
    /// The network as JSON. Importing it gives the same predictions, bit for bit.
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
        let document = Document {
            inputs: owned(names(&self.inputs)),
            outputs: owned(names(&self.outputs)),
            log_inputs: owned(log_names(&self.inputs)),
            log_outputs: owned(log_names(&self.outputs)),
            domain: self.domain.clone(),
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

    /// Reads a file of weights, as [`Self::import_json`] does.
    pub fn import(path: impl AsRef<Path>) -> Result<Import> {
        let path = path.as_ref();
        let text =
            String::from_utf8(read_file(path)?).map_err(|_| invalid("this is not JSON in UTF-8"));
        text.and_then(|text| Self::import_json(&text))
            .map_err(|error| error.at(path.display()))
    }

    /// Reads a network in the form that [`Self::to_json`] writes, and rounds it to f32.
    pub fn import_json(text: &str) -> Result<Import> {
        let provenance = Provenance::new(String::new(), sha256(text.as_bytes()), 0);
        let text = text.trim_start_matches('\u{feff}');
        let ignored_keys = unknown_keys(text)?;
        let document: Document = serde_json::from_str(text).map_err(invalid)?;
        document.check_shape()?;
        document.check_log_names()?;
        let column = |name: &String| Column {
            name: name.clone(),
            unit: document.units.get(name).cloned().unwrap_or_default(),
            header: document.columns.get(name).cloned().unwrap_or_default(),
            log: document.log_inputs.contains(name) || document.log_outputs.contains(name),
        };
        let inputs: Vec<_> = document.inputs.iter().map(column).collect();
        let outputs: Vec<_> = document.outputs.iter().map(column).collect();
        let network = document.network(scales(&inputs, &outputs));
        let model = Self::new(&inputs, &outputs, &network, &provenance)?;
        let mut rounding: Vec<_> = (0..outputs.len())
            .map(|output| document.change(&network, output))
            .collect();
        if network.scales.outputs != 0 {
            for ((change, column), [_, high]) in
                rounding.iter_mut().zip(&outputs).zip(model.output_range())
            {
                if column.log {
                    *change = high * libm::expm1(*change);
                }
            }
        }
        Ok(Import {
            model,
            rounding,
            ignored_keys,
        })
    }
}

/// A misspelt optional key would silently change the function, so a near miss is refused.
fn unknown_keys(text: &str) -> Result<Vec<String>> {
    let keys: BTreeMap<String, IgnoredAny> = serde_json::from_str(text).map_err(invalid)?;
    let absent = || KEYS.into_iter().filter(|key| !keys.contains_key(*key));
    let unknown = keys.keys().filter(|key| !KEYS.contains(&key.as_str()));
    let checked = unknown.map(|key| match nearest(key, absent()) {
        // A key such as `num_inputs` is near, but no misspelling.
        Some(near) if near.starts_with("log_") && !key.starts_with(['l', 'L']) => Ok(key.clone()),
        Some(near) if near.len() > "centred".len() || key.starts_with(&near[..4]) => Err(invalid(
            format!("unknown key `{key}`; did you mean `{near}`?"),
        )),
        _ => Ok(key.clone()),
    });
    checked.collect()
}

/// The hidden and output biases of the formula, which has no centre and uses σ itself.
fn biases_at_origin(network: &Network) -> (Vec<f64>, Vec<f64>) {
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

impl Document {
    fn check_shape(&self) -> Result<()> {
        let (inputs, outputs, neurons) = (
            self.inputs.len(),
            self.outputs.len(),
            self.hidden_weights.len(),
        );
        let counts = [
            (inputs, MAX_INPUTS, "inputs"),
            (outputs, MAX_OUTPUTS, "outputs"),
            (neurons, MAX_NEURONS, "neurons"),
        ];
        for (count, limit, what) in counts {
            if count > limit {
                return Err(invalid(format!(
                    "{count} {what} are past the limit of {limit} {what}"
                )));
            }
        }
        if inputs == 0
            || outputs == 0
            || self
                .inputs
                .iter()
                .chain(&self.outputs)
                .any(String::is_empty)
        {
            return Err(invalid(
                "`inputs` and `outputs` each need at least one name, and no empty one",
            ));
        }
        let require = |key: &str, found: usize, wanted: usize, each: &str| {
            let message =
                format!("`{key}` has {found} entries, but needs {wanted}: one for each {each}");
            (found == wanted)
                .then_some(())
                .ok_or_else(|| invalid(message))
        };
        let require_rows = |key: &str, rows: &[Vec<f64>], wanted: usize, each: &str| {
            let mut rows = rows.iter().enumerate();
            rows.try_for_each(|(place, row)| {
                require(&format!("{key}[{place}]"), row.len(), wanted, each)
            })
        };
        require("domain", self.domain.len(), inputs, "input")?;
        require_rows("hidden_weights", &self.hidden_weights, inputs, "input")?;
        require("hidden_bias", self.hidden_bias.len(), neurons, "neuron")?;
        require(
            "output_weights",
            self.output_weights.len(),
            outputs,
            "output",
        )?;
        require_rows("output_weights", &self.output_weights, neurons, "neuron")?;
        require("output_bias", self.output_bias.len(), outputs, "output")?;
        if let Some(linear) = &self.linear_weights {
            require("linear_weights", linear.len(), outputs, "output")?;
            require_rows("linear_weights", linear, inputs, "input")?;
        }
        match self.domain.iter().position(|[low, high]| low >= high) {
            Some(k) => Err(invalid(format!(
                "the `domain` of `{}` must run from low to high",
                self.inputs[k]
            ))),
            None => Ok(()),
        }
    }

    fn check_log_names(&self) -> Result<()> {
        let lists = [
            ("inputs", &self.log_inputs, &self.inputs),
            ("outputs", &self.log_outputs, &self.outputs),
        ];
        for (key, logs, known) in lists {
            if let Some(name) = logs.iter().find(|name| !known.contains(name)) {
                return Err(invalid(format!(
                    "`log_{key}` names `{name}`, which is not among `{key}`"
                )));
            }
        }
        Ok(())
    }

    fn linear(&self, output: usize) -> Vec<f64> {
        let rows = self.linear_weights.as_ref();
        rows.map_or_else(|| vec![0.0; self.inputs.len()], |rows| rows[output].clone())
    }

    fn hidden_bias_at(&self, neuron: usize, centre: &[f32]) -> f64 {
        self.hidden_bias[neuron] + dot(&self.hidden_weights[neuron], centre)
    }

    fn output_bias_at(&self, output: usize, centre: &[f32]) -> f64 {
        let halves = 0.5 * self.output_weights[output].iter().sum::<f64>();
        self.output_bias[output] + dot(&self.linear(output), centre) + halves
    }

    fn network(&self, scales: Scales) -> Network {
        let outputs = 0..self.outputs.len();
        let mut network =
            Network::zero_scaled(&self.domain, outputs.len(), self.activation, scales);
        let narrow = |row: &[f64], scale: f64| row.iter().map(|w| (w * scale) as f32).collect();
        let neurons = self
            .hidden_weights
            .iter()
            .enumerate()
            .map(|(j, weights)| Neuron {
                bias: (self.hidden_bias_at(j, &network.centre) * STEPS) as f32,
                weights: narrow(weights, STEPS),
                read_out: self
                    .output_weights
                    .iter()
                    .map(|row| row[j] as f32)
                    .collect(),
            });
        network.neurons = neurons.collect();
        network.linear = outputs
            .clone()
            .map(|i| narrow(&self.linear(i), 1.0))
            .collect();
        network.output_bias = outputs
            .map(|i| self.output_bias_at(i, &network.centre) as f32)
            .collect();
        self.as_exported(&network).unwrap_or(network)
    }

    /// The network that was exported, unless the formula has been edited since.
    fn as_exported(&self, rounded: &Network) -> Option<Network> {
        let centred = self.centred.as_ref()?;
        let lengths = [&centred.centre, &centred.hidden_bias, &centred.output_bias].map(Vec::len);
        if lengths != [rounded.inputs(), rounded.neurons.len(), rounded.outputs()] {
            return None;
        }
        let (centre, output_bias) = (centred.centre.clone(), centred.output_bias.clone());
        let mut network = Network {
            centre,
            output_bias,
            ..rounded.clone()
        };
        for (neuron, &bias) in network.neurons.iter_mut().zip(&centred.hidden_bias) {
            neuron.bias = bias;
        }
        let (hidden, output) = biases_at_origin(&network);
        (hidden == self.hidden_bias && output == self.output_bias).then_some(network)
    }

    /// Bounds the effect of each weight's change, by |σ − ½| ≤ ½ and σ′ ≤ ¼.
    fn change(&self, network: &Network, output: usize) -> f64 {
        let centre = &network.centre;
        let domain = network.wide_domain();
        let reach = domain
            .iter()
            .zip(centre)
            .map(|(&[low, high], c)| f64::from((high as f32 - c).max(c - low as f32)));
        let affine = |bias: f64, weights: &[f64], stored_bias: f32, stored: &[f32], scale: f64| {
            let gap = |exact: f64, stored: f32| (exact - f64::from(stored) / scale).abs();
            let slopes = weights.iter().zip(stored).zip(reach.clone());
            slopes.fold(gap(bias, stored_bias), |sum, ((&w, &stored), reach)| {
                sum + gap(w, stored) * reach
            })
        };
        let neurons = network.neurons.iter().enumerate().map(|(j, neuron)| {
            let (bias, read_out) = (
                self.hidden_bias_at(j, centre),
                self.output_weights[output][j],
            );
            let shift = affine(
                bias,
                &self.hidden_weights[j],
                neuron.bias,
                &neuron.weights,
                STEPS,
            );
            0.5 * (read_out - f64::from(neuron.read_out[output])).abs()
                + read_out.abs() * (0.25 * shift).min(1.0)
        });
        let (bias, stored_bias) = (
            self.output_bias_at(output, centre),
            network.output_bias[output],
        );
        neurons.sum::<f64>()
            + affine(
                bias,
                &self.linear(output),
                stored_bias,
                &network.linear[output],
                1.0,
            )
    }
}

fn dot(weights: &[f64], point: &[f32]) -> f64 {
    weights
        .iter()
        .zip(point)
        .map(|(weight, &x)| weight * f64::from(x))
        .sum()
}
