//! What the integer formats share: the map between quantities and counts, and the file around them.
//!
//! `docs/integer.md` specifies the file. It has the envelope of a model file with another magic, so
//! a loader of f32 models refuses it.

use crate::format::{LoadError, MAX_INPUTS, MAX_OUTPUTS, open_envelope};
use core::fmt;

/// The first bytes of every file of an integer format.
pub const MAGIC: [u8; 4] = *b"CELI";

/// Three f64 describe an input or an output.
const RECORD_LENGTH: usize = 24;

/// How a model is computed in integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Format {
    /// A lookup table, which [`crate::table`] runs.
    Table = 1,
    /// A network in fixed point, which [`crate::fixed`] runs.
    Fixed = 2,
}

/// An input is `offset + scale * count`, in the user's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input {
    /// The quantity at count 0.
    pub offset: f64,
    /// The size of one count. It is positive.
    pub scale: f64,
    /// The count at the domain's upper end. A larger one is taken as this.
    pub max_count: u16,
}

/// An output is `offset + scale * count`, in the user's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Output {
    /// The quantity at count 0.
    pub offset: f64,
    /// The size of one count. It is positive.
    pub scale: f64,
    /// The largest distance from the model's exact function, at any input counts.
    pub error_bound: f64,
}

impl Input {
    /// The nearest count in the domain, or none for NaN.
    #[must_use]
    pub fn count(&self, quantity: f64) -> Option<u16> {
        // The cast saturates.
        let nearest = ((quantity - self.offset) / self.scale + 0.5) as u16;
        (!quantity.is_nan()).then_some(nearest.min(self.max_count))
    }

    /// The quantity that `count` stands for.
    #[must_use]
    pub fn quantity(&self, count: u16) -> f64 {
        self.offset + self.scale * f64::from(count.min(self.max_count))
    }
}

impl Output {
    /// The quantity that `count` stands for.
    #[must_use]
    pub fn quantity(&self, count: i32) -> f64 {
        self.offset + self.scale * f64::from(count)
    }
}

/// Why a file of an integer format is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FileError {
    /// The file is erased, truncated, damaged or of a later version, or there is no room for it.
    Load(LoadError),
    /// The file is not of the format that was asked for.
    OtherFormat,
    /// The file has other numbers of inputs and outputs than were asked for.
    OtherShape,
    /// The CRC matches, but the contents make no sense.
    Malformed,
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Load(error) => return error.fmt(f),
            Self::OtherFormat => "the file is of another format; see `celm export --binary`",
            Self::OtherShape => "the file has another number of inputs or outputs",
            Self::Malformed => "the file is malformed",
        })
    }
}

impl core::error::Error for FileError {}

/// An intact file of an integer format. Its payload is for that format's loader to check.
#[derive(Clone, Copy, Debug)]
pub struct File<'a> {
    model_sha256: &'a [u8; 64],
    inputs: &'a [[u8; RECORD_LENGTH]],
    outputs: &'a [[u8; RECORD_LENGTH]],
    payload: &'a [u8],
}

impl<'a> File<'a> {
    /// Checks the file at the start of `bytes`, such as a flash sector. It uses no floating point.
    pub fn parse(bytes: &'a [u8], format: Format) -> Result<Self, FileError> {
        let (_, body) = open_envelope(bytes, MAGIC).map_err(|error| match error {
            LoadError::NotAModel => FileError::OtherFormat,
            error => FileError::Load(error),
        })?;
        let (&[found, inputs, outputs, 0], rest) =
            body.split_first_chunk().ok_or(FileError::Malformed)?
        else {
            return Err(FileError::Malformed);
        };
        if found != format as u8 {
            return Err(FileError::OtherFormat);
        }
        Self::split(rest, inputs.into(), outputs.into()).ok_or(FileError::Malformed)
    }

    fn split(bytes: &'a [u8], inputs: usize, outputs: usize) -> Option<Self> {
        let fits = (1..=MAX_INPUTS).contains(&inputs) && (1..=MAX_OUTPUTS).contains(&outputs);
        let (model_sha256, rest) = bytes.split_first_chunk()?;
        let (inputs, rest) = rest.split_at_checked(inputs * RECORD_LENGTH)?;
        let (outputs, payload) = rest.split_at_checked(outputs * RECORD_LENGTH)?;
        fits.then_some(Self {
            model_sha256,
            inputs: inputs.as_chunks().0,
            outputs: outputs.as_chunks().0,
            payload,
        })
    }

    /// SHA-256 of the model file that this one was made from, in hexadecimal.
    #[must_use]
    pub fn model_sha256(&self) -> &'a [u8; 64] {
        self.model_sha256
    }

    /// The inputs, in order.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = Input> + use<'a> {
        let input = |[offset, scale, max_count]: [u64; 3]| Input {
            offset: f64::from_bits(offset),
            scale: f64::from_bits(scale),
            max_count: max_count as u16,
        };
        self.inputs.iter().map(words).map(input)
    }

    /// The outputs, in order.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = Output> + use<'a> {
        let output = |[offset, scale, error_bound]: [u64; 3]| Output {
            offset: f64::from_bits(offset),
            scale: f64::from_bits(scale),
            error_bound: f64::from_bits(error_bound),
        };
        self.outputs.iter().map(words).map(output)
    }

    /// The format's own data. It starts at a multiple of 8 bytes into the file.
    #[must_use]
    pub fn payload(&self) -> &'a [u8] {
        self.payload
    }
}

fn words(record: &[u8; RECORD_LENGTH]) -> [u64; 3] {
    let mut words = [0; 3];
    for (word, bytes) in words.iter_mut().zip(record.as_chunks().0) {
        *word = u64::from_le_bytes(*bytes);
    }
    words
}
