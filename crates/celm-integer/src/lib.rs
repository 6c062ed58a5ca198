//! Turns a model into a lookup table or an integer network, with proved bounds.
//!
//! Programs should use `elm-host-trainer`, whose interface is stable.

#![allow(missing_docs, reason = "most items serve only celm's other crates")]

pub mod counts;
mod file;
pub mod fixed;
mod header;
mod status;
pub mod table;

pub use elm_embedded::counts::{Format, Input, Output};
pub use file::file;
pub use header::{Source, header};
pub use status::Status;

/// What users see of either format. All of it was proved in this process.
#[derive(Clone, Debug)]
pub struct Interface {
    pub format: Format,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    /// One for each of the model's constraints, in order.
    pub constraints: Vec<Status>,
    /// The header's constant data, shared tables included.
    pub data_bytes: usize,
}

/// A model in an integer format.
pub trait Kernel: std::fmt::Debug + Send + Sync {
    fn interface(&self) -> &Interface;

    /// What `celm_counts` gives. `x` has a count for each input, and `y` room for each output.
    fn counts(&self, x: &[u16], y: &mut [i32]);

    /// The format's part of the C header.
    fn source(&self) -> Source;

    /// The format's part of the file that `elm-embedded` loads.
    fn payload(&self) -> Vec<u8>;
}

/// The chips for which costs are modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Chip {
    /// It has no FPU.
    CortexM0Plus,
    /// It has an FPU.
    CortexM4F,
}

/// What the values of a header take on a chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    /// Code and constant data.
    pub flash_bytes: usize,
    /// Modelled, for the slowest input.
    pub cycles: usize,
}
