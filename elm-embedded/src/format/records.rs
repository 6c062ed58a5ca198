//! The records within sections. Their fields are frozen: new data goes in a new section.

use crate::activation::Activation;
use core::marker::PhantomData;
use serde::{Deserialize, Serialize};

/// The size of the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Shape {
    /// The number of inputs.
    pub inputs: u8,
    /// The number of outputs.
    pub outputs: u8,
    /// The number of hidden neurons.
    pub neurons: u16,
    /// The sigmoid that the error bounds cover.
    pub activation: Activation,
}

/// One input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input<'a> {
    /// The name that constraints use.
    pub name: &'a str,
    /// The unit's label, or empty.
    pub unit: &'a str,
    /// The data column's header, or empty if it is the name.
    pub header: &'a str,
    /// The domain's lower end.
    pub low: f32,
    /// The domain's upper end.
    pub high: f32,
    /// What the kernel subtracts from the input.
    pub centre: f32,
}

/// One output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output<'a> {
    /// The name that constraints use.
    pub name: &'a str,
    /// The unit's label, or empty.
    pub unit: &'a str,
    /// The data column's header, or empty if it is the name.
    pub header: &'a str,
}

/// Which inputs and outputs are on a log scale. The network takes or gives their logarithms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scales {
    /// Bit k is set if input k is.
    pub inputs: u16,
    /// Bit i is set if output i is.
    pub outputs: u16,
}

impl Scales {
    /// No log scale.
    pub const LINEAR: Self = Self {
        inputs: 0,
        outputs: 0,
    };

    /// Whether this input is on a log scale.
    #[must_use]
    pub fn is_log_input(self, input: usize) -> bool {
        input < u16::BITS as usize && self.inputs >> input & 1 == 1
    }

    /// Whether this output is on a log scale.
    #[must_use]
    pub fn is_log_output(self, output: usize) -> bool {
        output < u16::BITS as usize && self.outputs >> output & 1 == 1
    }
}

/// Where a model came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance<'a> {
    /// SHA-256 of the spec, in hexadecimal; empty for an imported network.
    pub spec_sha256: &'a str,
    /// SHA-256 of the data or of the imported weights, in hexadecimal.
    pub data_sha256: &'a str,
    /// The seed of the random pool.
    pub seed: u64,
    /// The version of celm that fitted or imported it.
    pub tool_version: &'a str,
}

/// What a trimmed model was made from, and for which unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trim<'a> {
    /// SHA-256 of the parent's file, in hexadecimal.
    pub parent_sha256: &'a str,
    /// The unit's serial number, or empty.
    pub serial: &'a str,
}

/// The step of the grid on which an input with memory and this domain moves: twice the spacing of
/// f32 at the larger end.
#[doc(hidden)]
#[must_use]
pub fn grid_step([low, high]: [f32; 2]) -> f32 {
    const EXPONENT: u32 = 0x7f80_0000;
    f32::from_bits((low.to_bits() & EXPONENT).max(high.to_bits() & EXPONENT)) * (2.0 * f32::EPSILON)
}

/// Decodes records until the bytes end or one is malformed.
#[derive(Clone)]
pub(super) struct Records<'a, T> {
    rest: &'a [u8],
    record: PhantomData<T>,
}

impl<'a, T: Deserialize<'a>> Records<'a, T> {
    pub(super) fn new(rest: &'a [u8]) -> Self {
        Self {
            rest,
            record: PhantomData,
        }
    }

    /// The number of records, if each is `valid` and no byte is left over.
    pub(super) fn count_valid(mut self, mut valid: impl FnMut(T) -> bool) -> Option<usize> {
        let mut count = 0;
        for record in self.by_ref() {
            valid(record).then_some(())?;
            count += 1;
        }
        self.rest.is_empty().then_some(count)
    }
}

impl<'a, T: Deserialize<'a>> Iterator for Records<'a, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let (record, rest) = postcard::take_from_bytes(self.rest).ok()?;
        self.rest = rest;
        Some(record)
    }
}
