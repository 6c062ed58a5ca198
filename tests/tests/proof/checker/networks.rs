//! Seeded networks: gentle, steep, and with large read-outs that cancel.

use celm_tests::reference::Reference;
use elm_host_trainer::Model;
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

/// Its inputs are x0, x1, … and its outputs y0 and y1. Only x0 and y0 can have a log scale.
pub struct Network {
    pub model: Model,
    /// Works in the network's coordinates, where x0 and y0 may stand for their logarithms.
    pub reference: Reference,
    pub log_input: bool,
    pub log_output: bool,
}

impl Network {
    pub fn draw(random: &mut ChaCha8Rng) -> Self {
        let inputs = [1, 1, 2, 2, 2, 3, 3, 4, 6, 12][random.random_range(0..10)];
        let (log_input, log_output) = (random.random_bool(0.3), random.random_bool(0.2));
        let mut domain: Vec<[f64; 2]> = (0..inputs)
            .map(|k| {
                let decades = if k == 0 && log_input {
                    0.0..0.7
                } else {
                    -2.0..2.0
                };
                let width = 10f64.powf(random.random_range(decades));
                let low = width * random.random_range(-3.0..3.0);
                [low, low + width]
            })
            .collect();
        let is_narrow = inputs <= 2;
        let (mut weights, mut biases, mut read_outs) = (vec![], vec![], [vec![], vec![]]);
        for _ in 0..random.random_range(1..=if inputs <= 3 { 8 } else { 3 }) {
            let steepness = 10f64.powf(random.random_range(0.0..if is_narrow { 1.7 } else { 0.8 }));
            let weight = |[low, high]: &[f64; 2]| {
                steepness * random.random_range(-1.0..1.0) / (high - low) / (inputs as f64).sqrt()
            };
            let row: Vec<f64> = domain.iter().map(weight).collect();
            let at_centre =
                |(w, [low, high]): (&f64, &[f64; 2])| w * random.random_range(*low..*high);
            let bias = -row.iter().zip(&domain).map(at_centre).sum::<f64>();
            let twins = match is_narrow && random.random_bool(0.3) {
                true => vec![(0.0, 100.0), (0.01, -100.0)],
                false => vec![(0.0, 1.0)],
            };
            let sizes = [0; 2].map(|_| random.random_range(-1.0..1.0));
            for (shift, gain) in twins {
                weights.push(row.clone());
                biases.push(bias + shift);
                (0..2).for_each(|output| read_outs[output].push(gain * sizes[output]));
            }
        }
        let mut slope = |[low, high]: &[f64; 2]| random.random_range(-0.3..0.3) / (high - low);
        let linear: [Vec<f64>; 2] = [0; 2].map(|_| domain.iter().map(&mut slope).collect());
        if log_input {
            domain[0] = domain[0].map(f64::exp);
        }
        Self::import(json!({
            "inputs": Vec::from_iter((0..inputs).map(|k| format!("x{k}"))),
            "outputs": ["y0", "y1"],
            "log_inputs": Vec::from_iter(log_input.then_some("x0")),
            "log_outputs": Vec::from_iter(log_output.then_some("y0")),
            "domain": domain,
            "hidden_weights": weights,
            "hidden_bias": biases,
            "output_weights": read_outs,
            "linear_weights": linear,
            "output_bias": [0.5, -2.0],
        }))
    }

    fn import(weights: Value) -> Self {
        let model = Model::import_json(&weights.to_string()).unwrap().model;
        let mut reference = Reference::from_json(&model.to_json());
        let [log_input, log_output] =
            ["log_inputs", "log_outputs"].map(|key| weights[key][0].is_string());
        if log_input {
            reference.domain[0] = reference.domain[0].map(f64::ln);
        }
        Self {
            model,
            reference,
            log_input,
            log_output,
        }
    }

    /// The same network, with this much added to the slope of y0 along x0.
    pub fn tilted(&self, by: f64) -> Self {
        let mut weights: Value = serde_json::from_str(&self.model.to_json()).unwrap();
        let slope = &mut weights["linear_weights"][0][0];
        *slope = json!(slope.as_f64().unwrap() + by);
        Self::import(weights)
    }

    /// Turns a constraint in the network's coordinates into what a user would write.
    pub fn with_logs(&self, text: &str) -> String {
        let x = if self.log_input { "log(x0)" } else { "x0" };
        let y = if self.log_output { "log(y0)" } else { "y0" };
        text.replace("x0", x).replace("y0", y)
    }
}
