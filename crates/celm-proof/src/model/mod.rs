//! A model on the host: the contents of one model file.

mod codec;
mod column;
mod import;
mod json;
mod network;

pub(crate) use codec::Claim;
pub use codec::envelope;
pub use column::{Column, gap_owners, log_names, names, parse_constraint, push_gap, scales};
pub use elm_embedded::format::Scales;
pub use import::Import;
pub use network::{Network, Neuron, STEPS, f32_above, f32_below};

use crate::constraint::Constraint;
use celm_base::error::{Error, ErrorKind, Result};
use elm_embedded::check::Step;
use elm_embedded::{ARITHMETIC_REVISION, Activation};
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

/// Far more than a model at every limit takes, as a model file or as JSON.
const MAX_FILE_BYTES: u64 = 32 << 20;

/// How far the device's f32 results can be from the exact function, anywhere in the domain.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ErrorBound {
    /// For each output.
    pub values: Vec<f64>,
    /// For each output, and within it for each input.
    pub jacobian: Vec<Vec<f64>>,
}

/// Where a model came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Provenance {
    /// SHA-256 of the spec, in hexadecimal; empty for an imported network.
    pub spec_sha256: String,
    /// SHA-256 of the data or of the imported weights, in hexadecimal.
    pub data_sha256: String,
    /// The seed of the random pool.
    pub seed: u64,
    /// The version of celm that fitted or imported the model.
    pub tool_version: String,
    /// With memory: the header of the data column whose every change starts a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// If it was trimmed: SHA-256 of the model that it was made from, in hexadecimal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// If it was trimmed: the serial number of the unit, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub serial: Option<String>,
}

impl Provenance {
    #[doc(hidden)]
    pub fn new(spec_sha256: String, data_sha256: String, seed: u64) -> Self {
        let tool_version = env!("CARGO_PKG_VERSION").to_owned();
        Self {
            spec_sha256,
            data_sha256,
            seed,
            tool_version,
            ..Self::default()
        }
    }
}

/// A network with its names, domain and constraints. It is always read from the bytes of a
/// model file, so what is proved of it is proved of them.
#[derive(Clone, Debug)]
pub struct Model {
    bytes: Vec<u8>,
    inputs: Vec<Column>,
    outputs: Vec<Column>,
    domain: Vec<[f64; 2]>,
    network: Network,
    constraints: Vec<Constraint>,
    steps: Vec<Step>,
    proof: Option<(u16, ErrorBound)>,
    provenance: Option<Provenance>,
}

impl Model {
    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&read_file(path)?).map_err(|error| error.at(path.display()))
    }

    /// Reads the bytes of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        codec::decode(bytes)
    }

    /// An unproved model with no constraints.
    #[doc(hidden)]
    pub fn new(
        inputs: &[Column],
        outputs: &[Column],
        network: &Network,
        provenance: &Provenance,
    ) -> Result<Self> {
        Self::from_bytes(&codec::encode(
            (inputs, outputs),
            network,
            &[],
            None,
            Some(provenance),
        )?)
    }

    /// The same network, marked as proved. Only `verify` may let the result out.
    pub(crate) fn claiming(&self, claim: &Claim<'_>) -> Result<Self> {
        let provenance = self.provenance.as_ref();
        Self::from_bytes(&codec::encode(
            (&self.inputs, &self.outputs),
            &self.network,
            claim.constraints,
            Some(claim),
            provenance,
        )?)
    }

    /// The bytes of the model file.
    #[must_use]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.bytes.clone()
    }

    /// Writes the model file. A failure leaves any earlier file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        celm_base::file::write_atomically(path.as_ref(), &self.bytes)
    }

    /// The size of the model file, which is what it takes in flash.
    #[must_use]
    pub fn flash_bytes(&self) -> usize {
        self.bytes.len()
    }

    /// SHA-256 of the model file, in hexadecimal.
    #[must_use]
    pub fn hash(&self) -> String {
        sha256(&self.bytes)
    }

    /// The inputs that come from outside: all but the gaps.
    #[must_use]
    pub fn measured_inputs(&self) -> &[Column] {
        let measured = self.inputs.iter().filter(|x| x.gap_of.is_none()).count();
        &self.inputs[..measured]
    }

    /// The name of each input with memory, and the widths of its play operators.
    #[must_use]
    pub fn memory(&self) -> BTreeMap<&str, Vec<f64>> {
        let mut memory = BTreeMap::<_, Vec<_>>::new();
        for (gap, &[_, width]) in self.inputs.iter().zip(&self.domain) {
            if let Some(owner) = gap.gap_of {
                let name = self.inputs[owner].name.as_str();
                memory.entry(name).or_default().push(width);
            }
        }
        memory
    }

    /// The network's inputs, in order. With memory, the last ones are its gaps.
    #[must_use]
    pub fn inputs(&self) -> &[Column] {
        &self.inputs
    }

    /// The outputs, in order.
    #[must_use]
    pub fn outputs(&self) -> &[Column] {
        &self.outputs
    }

    /// The range of each input. Each end is an f32.
    #[must_use]
    pub fn domain(&self) -> &[[f64; 2]] {
        &self.domain
    }

    /// The number of hidden neurons.
    #[must_use]
    pub fn neurons(&self) -> usize {
        self.network.neurons.len()
    }

    /// How the device computes the sigmoid.
    #[must_use]
    pub fn activation(&self) -> Activation {
        self.network.activation
    }

    /// The stored constraints.
    #[must_use]
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// Reads a constraint on this model's inputs and outputs.
    pub fn parse_constraint(&self, text: &str) -> Result<Constraint> {
        parse_constraint(text, &self.inputs, &self.outputs)
    }

    /// Whether the file claims a proof for this release's arithmetic.
    /// [`ProvedModel::check`](crate::verify::ProvedModel::check) tells whether the claim stands.
    #[must_use]
    pub fn is_proved(&self) -> bool {
        self.error_bound().is_some()
    }

    /// The revision of the device's arithmetic for which the file records a proof, if any.
    #[must_use]
    pub fn proved_revision(&self) -> Option<u16> {
        self.proof.as_ref().map(|(revision, _)| *revision)
    }

    /// The recorded error bound, if it covers this release's arithmetic.
    #[must_use]
    pub fn error_bound(&self) -> Option<&ErrorBound> {
        let (revision, bound) = self.proof.as_ref()?;
        (*revision == ARITHMETIC_REVISION).then_some(bound)
    }

    /// Where the model came from, if the file says.
    #[must_use]
    pub fn provenance(&self) -> Option<&Provenance> {
        self.provenance.as_ref()
    }

    /// An output of the exact function, in f64. `x` has a number for each input, and is not clamped.
    ///
    /// # Panics
    /// If there is no such output.
    #[must_use]
    pub fn value(&self, output: usize, x: &[f64]) -> f64 {
        let value = self.network.value(output, &self.network.coordinates(x));
        if self.outputs[output].log {
            libm::exp(value)
        } else {
            value
        }
    }

    /// As [`Self::value`], for the derivative of an output along an input.
    #[must_use]
    pub fn slope(&self, output: usize, input: usize, x: &[f64]) -> f64 {
        let slope = self
            .network
            .slope(output, input, &self.network.coordinates(x));
        let above = if self.outputs[output].log {
            self.value(output, x)
        } else {
            1.0
        };
        let below = if self.inputs[input].log {
            x[input]
        } else {
            1.0
        };
        slope * above / below
    }

    #[doc(hidden)]
    pub fn network(&self) -> &Network {
        &self.network
    }

    #[doc(hidden)]
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

fn invalid(message: impl ToString) -> Error {
    Error::new(ErrorKind::Model, message.to_string())
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", path, &cause))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(
            invalid(format!("past the limit of {limit} MiB for a model")).at(path.display()),
        );
    }
    Ok(bytes)
}
