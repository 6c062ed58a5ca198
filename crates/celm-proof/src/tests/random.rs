//! Seeded networks, constraints and cells, and small networks written out by hand.

use crate::cell::{Cell, Outline};
use crate::constraint::Constraint;
use crate::interval::Interval;
use crate::model::{Column, Model, Network, Neuron, Provenance};
use elm_embedded::Activation;
use rand::{Rng, SeedableRng};

pub struct Random(rand_chacha::ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(SeedableRng::seed_from_u64(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count as u32) as usize
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        (low + self.0.random::<f64>() * (high - low)).min(high)
    }

    /// A positive number whose decimal exponent is uniform.
    pub fn size(&mut self, least: f64, most: f64) -> f64 {
        libm::exp10(self.between(least, most))
    }

    pub fn signed(&mut self, least: f64, most: f64) -> f64 {
        self.size(least, most) * [-1.0, 1.0][self.below(2)]
    }

    /// Gentle and steep neurons, some in pairs that nearly cancel, on a domain in odd units.
    pub fn network(&mut self, inputs: usize, outputs: usize, neurons: usize) -> Network {
        let widths: Vec<_> = (0..inputs).map(|_| self.size(-1.0, 1.0)).collect();
        let ends = widths.iter().map(|width| {
            let middle = width * self.signed(-1.0, 1.5);
            [middle - width, middle + width]
        });
        let mut network = Network::zero(&ends.collect::<Vec<_>>(), outputs, Activation::Table);
        let steepest = self.between(0.0, 2.0);
        while network.neurons.len() < neurons {
            let steepness = 8.0 * self.size(-0.5, steepest);
            let neuron = Neuron {
                bias: (steepness * self.between(-1.0, 1.0)) as f32,
                weights: widths
                    .iter()
                    .map(|width| (steepness * self.between(-1.0, 1.0) / width) as f32)
                    .collect(),
                read_out: (0..outputs)
                    .map(|_| self.signed(-1.0, 2.0) as f32)
                    .collect(),
            };
            if self.below(3) == 0 {
                let read_out = neuron.read_out.iter().map(|weight| -weight).collect();
                network.neurons.push(Neuron {
                    bias: neuron.bias + 0.3,
                    read_out,
                    ..neuron.clone()
                });
            }
            network.neurons.push(neuron);
        }
        for weight in network
            .output_bias
            .iter_mut()
            .chain(network.linear.iter_mut().flatten())
        {
            *weight = self.signed(-1.0, 1.0) as f32;
        }
        network
    }

    pub fn form(&mut self, network: &Network, order: usize) -> String {
        let (inputs, outputs) = (network.inputs(), network.outputs());
        let mut form = format!(
            "{:.2} + {:.2}*x{}",
            self.signed(-1.0, 1.0),
            self.signed(-1.0, 0.0),
            self.below(inputs)
        );
        for order in [order, self.below(order + 1)]
            .into_iter()
            .take(1 + self.below(2))
        {
            let along: String = (0..order)
                .map(|_| format!(", x{}", self.below(inputs)))
                .collect();
            let output = format!("y{}", self.below(outputs));
            let term = if order == 0 {
                output
            } else {
                format!("d({output}{along})")
            };
            form += &format!(" + {:.5}*{term}", self.signed(-1.0, 0.5));
        }
        form
    }

    /// Half-spaces that each pass near the domain's middle and keep it inside.
    pub fn region(&mut self, network: &Network, faces: usize) -> String {
        let faces = (0..faces).map(|place| {
            let terms = network.domain.iter().zip(&network.centre).enumerate().map(
                |(k, ([low, high], centre))| {
                    format!(
                        "{:.4}*(x{k} - {centre:.4}) + ",
                        self.signed(-0.5, 0.0) / f64::from(high - low)
                    )
                },
            );
            let terms: String = terms.collect();
            format!(
                " {} {terms}{:.3} >= 0",
                if place == 0 { "where" } else { "and" },
                self.between(0.01, 0.1)
            )
        });
        faces.collect()
    }

    pub fn constraint(
        &mut self,
        network: &Network,
        order: usize,
        absolutes: usize,
        faces: usize,
    ) -> Constraint {
        let larger = self.form(network, order);
        let smaller: String = (0..absolutes)
            .map(|_| format!(" + abs({})", self.form(network, order)))
            .collect();
        parse(
            network,
            &format!("{larger} >= 0{smaller}{}", self.region(network, faces)),
        )
    }

    /// A part of `whole`, down to `10^least` of its width.
    pub fn cell(&mut self, whole: &[Interval], least: f64) -> Cell {
        let part = self.size(least, 0.0);
        let range = |x: &Interval| {
            let width = part * self.between(0.3, 1.0) * (x.high - x.low);
            let low = self.between(x.low, x.high - width);
            Interval::new(low, (low + width).min(x.high))
        };
        whole.iter().map(range).collect()
    }

    /// A point of `cell`, often on its boundary.
    pub fn point(&mut self, cell: &[Interval]) -> Vec<f64> {
        let along = |x: &Interval| {
            (x.low + self.between(-0.2, 1.2) * (x.high - x.low)).clamp(x.low, x.high)
        };
        cell.iter().map(along).collect()
    }
}

/// The network, with inputs x0, x1, … and outputs y0, y1, ….
pub fn model(network: &Network) -> Model {
    let columns = |letter: char, count: usize, logs: u16| -> Vec<_> {
        (0..count)
            .map(|place| {
                Column::new(&format!("{letter}{place}"), "", "").with_log(logs >> place & 1 == 1)
            })
            .collect()
    };
    let (inputs, outputs) = (
        columns('x', network.inputs(), network.scales.inputs),
        columns('y', network.outputs(), network.scales.outputs),
    );
    Model::new(&inputs, &outputs, network, &Provenance::default()).unwrap()
}

pub fn parse(network: &Network, text: &str) -> Constraint {
    model(network).parse_constraint(text).unwrap()
}

pub fn outline(network: &Network, constraint: &Constraint) -> Outline {
    Outline::new(constraint.region(&network.wide_domain()).unwrap())
}

/// linear·x + Σ read_out·(σ(weights·x + bias) − ½) on [−1, 1] in each input.
pub fn by_hand(linear: &[f32], neurons: &[(f32, &[f32], f32)]) -> Network {
    let mut network = Network::zero(&vec![[-1.0, 1.0]; linear.len()], 1, Activation::Table);
    network.linear[0] = linear.to_vec();
    let neurons = neurons.iter().map(|&(read_out, weights, bias)| Neuron {
        bias: 8.0 * bias,
        weights: weights.iter().map(|weight| 8.0 * weight).collect(),
        read_out: vec![read_out],
    });
    network.neurons = neurons.collect();
    network
}
