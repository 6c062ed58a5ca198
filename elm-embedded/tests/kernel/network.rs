//! Seeded random networks: as a model file, and as the exact function in f64.

use elm_embedded::format::{self, Input, Output, Section, Shape, tag};
use elm_embedded::{Activation, Model, ModelFile};

pub const LOW: f32 = -1.5;
pub const HIGH: f32 = 2.5;
const CENTRE: f32 = 0.5;

pub struct Random(pub u64);

impl Random {
    /// Uniform in `low..=high`, from Knuth's linear congruential generator.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005);
        self.0 = self.0.wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * ((self.0 >> 40) as f32 / (1 << 24) as f32)
    }

    pub fn numbers(&mut self, count: usize, low: f32, high: f32) -> Vec<f32> {
        (0..count).map(|_| self.between(low, high)).collect()
    }
}

pub struct Network {
    pub shape: Shape,
    /// In the file's order.
    pub weights: Vec<f32>,
}

impl Network {
    /// Hidden weights are within ±`steepness` table steps, and all others within ±1.
    pub fn random(sizes: (u8, u16, u8), activation: Activation, steepness: f32) -> Self {
        let (inputs, neurons, outputs) = sizes;
        let shape = Shape {
            inputs,
            outputs,
            neurons,
            activation,
        };
        let (inputs, outputs) = (usize::from(inputs), usize::from(outputs));
        let mut random = Random(neurons.into());
        let mut weights = random.numbers(outputs * (1 + inputs), -1.0, 1.0);
        for _ in 0..neurons {
            weights.extend(random.numbers(1 + inputs, -steepness, steepness));
            weights.extend(random.numbers(outputs, -1.0, 1.0));
        }
        Self { shape, weights }
    }

    pub fn load<const INPUTS: usize, const OUTPUTS: usize>(&self) -> Model<INPUTS, OUTPUTS, 300> {
        Model::from_unproved_file(&ModelFile::parse(&self.file()).unwrap()).unwrap()
    }

    pub fn exact(&self, output: usize, x: &[f64]) -> f64 {
        let (inputs, outputs) = (x.len(), usize::from(self.shape.outputs));
        let dot = |weights: &[f32]| -> f64 {
            let terms = weights.iter().zip(x);
            let terms = terms.map(|(&weight, x)| f64::from(weight) * (x - f64::from(CENTRE)));
            terms.sum()
        };
        let (biases, rest) = self.weights.split_at(outputs);
        let (linear, neurons) = rest.split_at(outputs * inputs);
        let hidden = neurons.chunks(1 + inputs + outputs).map(|neuron| {
            let z = (f64::from(neuron[0]) + dot(&neuron[1..])) / 8.0;
            f64::from(neuron[1 + inputs + output]) * (1.0 / (1.0 + (-z).exp()) - 0.5)
        });
        f64::from(biases[output]) + dot(&linear[output * inputs..]) + hidden.sum::<f64>()
    }

    pub fn file(&self) -> Vec<u8> {
        seal(&self.sections())
    }

    /// The sections that every file has, each with its tag.
    pub fn sections(&self) -> Vec<(u16, Vec<u8>)> {
        let (name, unit, header) = ("column", "", "");
        let input = Input {
            name,
            unit,
            header,
            low: LOW,
            high: HIGH,
            centre: CENTRE,
        };
        let output = Output { name, unit, header };
        let (inputs, outputs) = (self.shape.inputs.into(), self.shape.outputs.into());
        vec![
            (tag::SHAPE, encode(&self.shape)),
            (tag::INPUTS, encode(&input).repeat(inputs)),
            (tag::OUTPUTS, encode(&output).repeat(outputs)),
            (tag::WEIGHTS, self.weights.iter().flat_map(encode).collect()),
        ]
    }
}

/// A file of required sections.
pub fn seal(sections: &[(u16, Vec<u8>)]) -> Vec<u8> {
    let body = sections.iter().flat_map(|(tag, records)| {
        encode(&Section {
            tag: *tag,
            required: true,
            records,
        })
    });
    envelope(format::VERSION, &body.collect::<Vec<u8>>())
}

/// Puts a true header and CRC around any bytes.
pub fn envelope(version: u32, body: &[u8]) -> Vec<u8> {
    let length = (format::HEADER_LENGTH + body.len() + format::TRAILER_LENGTH) as u32;
    let header = [format::MAGIC, version.to_le_bytes(), length.to_le_bytes()];
    let mut file = [header.as_flattened(), body].concat();
    file.extend(format::checksum(&file).to_le_bytes());
    file
}

pub fn encode(record: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_extend(record, Vec::new()).unwrap()
}
