//! Runs proved celm models on microcontrollers: `no_std`, no heap, no panic.
//!
//! ```
//! use elm_embedded::Model;
//!
//! // An invented valve, from its opening to its flow, with `increasing(flow, opening)` proved.
//! static FILE: &[u8] = include_bytes!("../doc/valve.celm");
//!
//! // Room for one input, one output and eight neurons. A damaged or unproved file is refused.
//! let model = Model::<1, 1, 8>::load(FILE)?;
//!
//! let point = model.evaluate(&[0.5])?;
//! model.check(&point)?;
//! let (flow, slope) = (point.values[0], point.jacobian[0][0]);
//! assert_eq!((flow, slope), (11.0, 42.0));
//!
//! assert!(model.evaluate(&[1.2])?.clamped);
//! assert!(model.evaluate(&[f32::NAN]).is_err());
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! `celm train` writes such files. [`Model`] is all that most firmware needs. [`memory`] keeps
//! the state of a model with hysteresis, and [`inverse`] solves for an input. [`control`], [`rig`] and
//! [`link`] make a valve controller.
//!
//! # Arithmetic
//!
//! Every target gives the bits of `celm predict`, provided that its FPU rounds to nearest and keeps
//! subnormal numbers, as a Cortex-M's does from reset. [`kernel`] lists the operations.
//!
//! On hard-float ARM, a `Model<3, 3, _>` with the table activation runs in assembly, whatever
//! smaller shape it holds. Other capacities run safe Rust: build them with `opt-level = 3` and,
//! on a Cortex-M4, `-Ctarget-cpu=cortex-m4`.
//!
//! [`Model::load`] returns the model by value, which can put three copies on the stack. Where RAM
//! is short, start from [`Model::EMPTY`] and call [`Model::replace`].
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `defmt` | `defmt::Format` for results, states and errors |
//! | `nalgebra` | `vector()` and `jacobian_matrix()` on results |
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
mod arithmetic;
pub mod check;
pub mod control;
pub mod counts;
#[doc(hidden)]
pub mod elementary;
pub mod fixed;
pub mod format;
pub mod inverse;
pub mod kernel;
#[cfg(feature = "nalgebra")]
mod linalg;
pub mod link;
pub mod memory;
mod model;
pub mod rig;
pub mod table;

pub use activation::Activation;
pub use check::Violation;
pub use format::{LoadError, ModelFile};
pub use kernel::{ARITHMETIC_REVISION, Evaluation, EvaluationError, Values};
pub use model::Model;
