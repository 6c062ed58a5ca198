//! Reads a network from JSON, and rounds it to f32: `celm import`.

use super::json::{Document, biases_at_origin};
use super::{
    Column, Model, Network, Neuron, Provenance, STEPS, Scales, codec, invalid, parse_constraint,
    read_file, scales, sha256,
};
use crate::constraint::Constraint;
use celm_base::error::{Result, nearest};
use elm_embedded::format::{MAX_CONSTRAINTS, MAX_INPUTS, MAX_NEURONS, MAX_OUTPUTS};
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use std::path::Path;

const KEYS: [&str; 18] = [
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
    "memory",
    "run",
    "clamp",
    "constraints",
];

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
        let mut provenance = Provenance::new(String::new(), sha256(text.as_bytes()), 0);
        let text = text.trim_start_matches('\u{feff}');
        let ignored_keys = unknown_keys(text)?;
        let document: Document = serde_json::from_str(text).map_err(invalid)?;
        document.check_shape()?;
        document.check_log_names()?;
        document.check_memory()?;
        if document.clamp == Some(false) {
            return Err(invalid(
                "`clamp` is false, but a model always clamps its inputs to the `domain`; widen that instead",
            ));
        }
        provenance.run.clone_from(&document.run);
        let column = |name: &String| Column {
            name: name.clone(),
            unit: document.units.get(name).cloned().unwrap_or_default(),
            header: document.columns.get(name).cloned().unwrap_or_default(),
            log: document.log_inputs.contains(name) || document.log_outputs.contains(name),
            gap_of: document.owner_of(name),
        };
        let inputs: Vec<_> = document.inputs.iter().map(column).collect();
        let outputs: Vec<_> = document.outputs.iter().map(column).collect();
        let network = document.network(scales(&inputs, &outputs));
        let constraints = document.constraints(&inputs, &outputs)?;
        let columns = (inputs.as_slice(), outputs.as_slice());
        let bytes = codec::encode(columns, &network, &constraints, None, Some(&provenance))?;
        let model = Self::from_bytes(&bytes)?;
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
        Some("run" | "clamp") => Ok(key.clone()),
        Some("constraints") if !key.to_lowercase().starts_with("constr") => Ok(key.clone()),
        Some(near) if near.len() > "centred".len() || key.starts_with(&near[..4]) => Err(invalid(
            format!("unknown key `{key}`; did you mean `{near}`?"),
        )),
        _ => Ok(key.clone()),
    });
    checked.collect()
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
            (self.constraints.len(), MAX_CONSTRAINTS, "constraints"),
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

    fn constraints(&self, inputs: &[Column], outputs: &[Column]) -> Result<Vec<Constraint>> {
        let parse = |(place, text): (usize, &String)| {
            parse_constraint(text, inputs, outputs)
                .map_err(|error| error.at(format!("`constraints[{place}]`")))
        };
        self.constraints.iter().enumerate().map(parse).collect()
    }

    fn owner_of(&self, gap: &String) -> Option<usize> {
        let (owner, _) = self.memory.iter().find(|(_, gaps)| gaps.contains(gap))?;
        self.inputs.iter().position(|input| input == owner)
    }

    fn check_memory(&self) -> Result<()> {
        let gaps = self.memory.values().map(Vec::len).sum();
        let (measured, gaps) = self.inputs.split_at(self.inputs.len().saturating_sub(gaps));
        for (owner, own) in &self.memory {
            if !measured.contains(owner) || gaps.iter().filter(|gap| own.contains(gap)).ne(own) {
                return Err(invalid(format!(
                    "`memory` of `{owner}` must belong to an input, and list gaps from the end of `inputs`, in their order"
                )));
            }
        }
        match gaps.iter().find(|gap| self.owner_of(gap).is_none()) {
            Some(gap) => Err(invalid(format!("`memory` does not list the gap `{gap}`"))),
            None => Ok(()),
        }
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
