//! Runs proved celm models on microcontrollers: `no_std`, no heap, no panic.
#![no_std]
#![cfg_attr(
    not(test),
    deny(
        clippy::unwrap_used,
        clippy::expect_used,
        clippy::panic,
        clippy::indexing_slicing
    )
)]

pub mod activation;
pub mod check;
pub mod control;
pub mod format;
pub mod kernel;
#[cfg(feature = "nalgebra")]
mod linalg;
pub mod link;
mod model;
pub mod rig;

pub use activation::Activation;
pub use check::Violation;
pub use format::{LoadError, ModelFile};
pub use kernel::{ARITHMETIC_REVISION, Evaluation, EvaluationError, Values};
pub use model::Model;
