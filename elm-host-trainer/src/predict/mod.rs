//! Predictions by `elm-embedded`'s own f32 kernel: the very numbers that a device computes.

mod history;
mod integer;
mod solve;
mod table;

pub(crate) use history::{History, Points};
pub use solve::{Solution, Solver};
pub use table::{Options, Summary, write_csv, write_csv_with, write_solutions};

use crate::data::Selection;
use crate::{Column, Error, ErrorKind, Model, Result};
use elm_embedded::format::{MAX_INPUTS, MAX_OUTPUTS};
use elm_embedded::kernel::{Kernel, Neuron};
use elm_embedded::memory::{self, Memory};
use elm_embedded::{Evaluation, EvaluationError, LoadError, ModelFile};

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
pub struct Predictor {
    network: Box<dyn Network>,
    memory: Memory<MAX_INPUTS>,
}

/// What a model with memory remembers of the path so far. Start each run from `State::default()`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State(memory::State<MAX_INPUTS>);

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
        Ok(Self {
            network: network.map_err(model_error)?,
            memory: memory_of(&file)?,
        })
    }

    /// The outputs at `x`, which is clamped to the domain. NaN is an error.
    ///
    /// With memory, `x` ends with the gaps; [`Self::advance`] keeps those for the caller.
    pub fn values(&self, x: &[f32]) -> Result<Prediction> {
        self.network.values(x).map_err(point_error)
    }

    /// The same outputs, and the analytic Jacobian.
    pub fn evaluate(&self, x: &[f32]) -> Result<Prediction> {
        self.network.evaluate(x).map_err(point_error)
    }

    /// Moves `state` to the measured inputs `x`. Gives the outputs there, and their slopes along
    /// those inputs for going on in the last direction.
    pub fn advance(&self, state: &mut State, x: &[f32]) -> Result<Prediction> {
        let inputs = self.memory.advance(&mut state.0, x).map_err(point_error)?;
        let mut prediction = self
            .network
            .along_path(inputs.as_slice())
            .map_err(point_error)?;
        prediction.clamped |= inputs.clamped;
        Ok(prediction)
    }

    pub(crate) fn history(&self) -> History {
        History::new(self.memory)
    }
}

/// Selects `columns` of a model, by header or by name. With memory, also its column of runs, and
/// the rows of which only some cells can be read.
pub(crate) fn selection<'a>(
    model: &Model,
    columns: impl IntoIterator<Item = &'a Column>,
) -> Selection {
    let add = |selection: Selection, column: &Column| {
        selection.column_or_name(&column.name, column.data_header())
    };
    let selection = columns.into_iter().fold(Selection::default(), add);
    if model.memory().is_empty() {
        return selection;
    }
    match model.provenance().and_then(|origin| origin.run.as_ref()) {
        Some(run) => selection.keep_left_out().run_if_present(run, run),
        None => selection.keep_left_out(),
    }
}

pub(crate) fn memory_of(file: &ModelFile<'_>) -> Result<Memory<MAX_INPUTS>> {
    Memory::from_file(file).map_err(model_error)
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

type Outcome<T = Prediction> = std::result::Result<T, EvaluationError>;

/// Hides the capacity.
trait Network: std::fmt::Debug + Send + Sync {
    fn values(&self, x: &[f32]) -> Outcome;
    fn evaluate(&self, x: &[f32]) -> Outcome;
    /// As `evaluate`, with the slopes along the path in place of the partial ones.
    fn along_path(&self, x: &[f32]) -> Outcome;
    /// As `values`, with no allocation.
    fn padded_values(&self, x: &[f32]) -> Outcome<([f32; MAX_OUTPUTS], bool)>;
}

#[derive(Debug)]
struct Loaded<const INPUTS: usize, const OUTPUTS: usize> {
    kernel: Kernel<INPUTS, OUTPUTS>,
    neurons: Vec<Neuron<INPUTS, OUTPUTS>>,
    memory: Memory<INPUTS>,
    outputs: usize,
}

impl<const INPUTS: usize, const OUTPUTS: usize> Loaded<INPUTS, OUTPUTS> {
    fn boxed(file: &ModelFile<'_>) -> std::result::Result<Box<dyn Network>, LoadError> {
        let mut neurons = Vec::new();
        Ok(Box::new(Self {
            kernel: Kernel::load(file, |neuron| neurons.push(neuron))?,
            neurons,
            memory: Memory::from_file(file)?,
            outputs: file.shape().outputs.into(),
        }))
    }

    fn with_slopes(&self, point: &Evaluation<INPUTS, OUTPUTS>, inputs: usize) -> Prediction {
        let rows = point.jacobian[..self.outputs].iter();
        Prediction {
            values: point.values[..self.outputs].to_vec(),
            jacobian: rows.flat_map(|row| &row[..inputs]).copied().collect(),
            clamped: point.clamped,
        }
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
        Ok(self.with_slopes(&self.kernel.evaluate(&self.neurons, x)?, x.len()))
    }

    fn along_path(&self, x: &[f32]) -> Outcome {
        let mut point = self.kernel.evaluate(&self.neurons, x)?;
        point.jacobian = self.memory.slopes(&point);
        Ok(self.with_slopes(&point, self.memory.measured_inputs()))
    }

    fn padded_values(&self, x: &[f32]) -> Outcome<([f32; MAX_OUTPUTS], bool)> {
        let (point, mut values) = (self.kernel.values(&self.neurons, x)?, [0.0; MAX_OUTPUTS]);
        values[..OUTPUTS].copy_from_slice(&point.values);
        Ok((values, point.clamped))
    }
}
