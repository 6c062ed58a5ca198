//! Predictions by `elm-embedded`'s own f32 kernel: the very numbers that a device computes.

mod table;

pub use table::{Options, Summary, write_csv, write_csv_with};

use crate::{Error, ErrorKind, Model, Result};
use elm_embedded::format::{MAX_INPUTS, MAX_OUTPUTS};
use elm_embedded::kernel::{Kernel, Neuron};
use elm_embedded::{EvaluationError, LoadError, ModelFile};

/// The results at one point, in the user's units.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The outputs.
    pub values: Vec<f32>,
    /// ∂output i / ∂input k is at `i * inputs + k`. Empty unless it was asked for.
    pub jacobian: Vec<f32>,
    /// Whether an input lay outside the domain and was clamped to it.
    pub clamped: bool,
}

/// A model of any shape, proved or not, loaded into the kernel.
#[derive(Debug)]
pub struct Predictor(Box<dyn Network>);

impl Predictor {
    /// Loads `model` from its bytes, as a device does.
    pub fn new(model: &Model) -> Result<Self> {
        let bytes = model.to_bytes();
        let file = parse(&bytes)?;
        // Padding changes no bit, so the capacity decides only the speed.
        let network = match (file.shape().inputs, file.shape().outputs) {
            (..=3, ..=3) => Loaded::<3, 3>::boxed(&file),
            (_, 1) => Loaded::<MAX_INPUTS, 1>::boxed(&file),
            _ => Loaded::<MAX_INPUTS, MAX_OUTPUTS>::boxed(&file),
        };
        network.map(Self).map_err(model_error)
    }

    /// The outputs at `x`, which is clamped to the domain. NaN is an error.
    pub fn values(&self, x: &[f32]) -> Result<Prediction> {
        self.0.values(x).map_err(point_error)
    }

    /// The same outputs, and the analytic Jacobian.
    pub fn evaluate(&self, x: &[f32]) -> Result<Prediction> {
        self.0.evaluate(x).map_err(point_error)
    }
}

pub(crate) fn parse(bytes: &[u8]) -> Result<ModelFile<'_>> {
    ModelFile::parse(bytes).map_err(model_error)
}

fn model_error(cause: LoadError) -> Error {
    Error::new(ErrorKind::Model, cause.to_string())
}

fn point_error(cause: EvaluationError) -> Error {
    Error::new(ErrorKind::Data, cause.to_string())
}

type Outcome = std::result::Result<Prediction, EvaluationError>;

/// Hides the capacity.
trait Network: std::fmt::Debug + Send + Sync {
    fn values(&self, x: &[f32]) -> Outcome;
    fn evaluate(&self, x: &[f32]) -> Outcome;
}

#[derive(Debug)]
struct Loaded<const INPUTS: usize, const OUTPUTS: usize> {
    kernel: Kernel<INPUTS, OUTPUTS>,
    neurons: Vec<Neuron<INPUTS, OUTPUTS>>,
    outputs: usize,
}

impl<const INPUTS: usize, const OUTPUTS: usize> Loaded<INPUTS, OUTPUTS> {
    fn boxed(file: &ModelFile<'_>) -> std::result::Result<Box<dyn Network>, LoadError> {
        let mut neurons = Vec::new();
        Ok(Box::new(Self {
            kernel: Kernel::load(file, |neuron| neurons.push(neuron))?,
            neurons,
            outputs: file.shape().outputs.into(),
        }))
    }
}

impl<const INPUTS: usize, const OUTPUTS: usize> Network for Loaded<INPUTS, OUTPUTS> {
    fn values(&self, x: &[f32]) -> Outcome {
        let point = self.kernel.values(&self.neurons, x)?;
        Ok(Prediction {
            values: point.values[..self.outputs].to_vec(),
            jacobian: Vec::new(),
            clamped: point.clamped,
        })
    }

    fn evaluate(&self, x: &[f32]) -> Outcome {
        let point = self.kernel.evaluate(&self.neurons, x)?;
        let rows = point.jacobian[..self.outputs].iter();
        Ok(Prediction {
            values: point.values[..self.outputs].to_vec(),
            jacobian: rows.flat_map(|row| &row[..x.len()]).copied().collect(),
            clamped: point.clamped,
        })
    }
}
