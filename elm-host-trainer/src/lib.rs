//! Fits extreme learning machines to data, and proves that physical constraints hold.

mod basis;
pub mod c_export;
pub mod constraint;
pub mod data;
pub mod device;
mod enforce;
mod error;
pub mod example;
mod files;
mod fit;
pub mod init;
mod model;
mod outcome;
mod output_range;
pub mod paper;
pub mod predict;
mod proof;
pub mod report;
pub mod score;
pub mod spec;
pub mod train;
mod verify;

pub use constraint::Constraint;
pub use elm_embedded::Activation;
pub use error::{Error, ErrorKind, Result};
pub use model::{Column, ErrorBound, Import, Model, Provenance};
pub use outcome::{Breach, ConstraintOutcome, Proof, Verdict};
pub use verify::{Verification, VerifyOptions, verify};
