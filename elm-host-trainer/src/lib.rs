//! Fits extreme learning machines to data, and proves that physical constraints hold.
//!
//! ```
//! use elm_host_trainer::data::Source;
//! use elm_host_trainer::spec::Spec;
//! use elm_host_trainer::train::{TrainOptions, train};
//! use elm_host_trainer::{Model, Verdict, VerifyOptions, verify};
//!
//! let spec = r#"
//!     inputs = ["length"]
//!     outputs = ["pressure"]
//!     constraints = ["d(pressure, length) >= 100"]
//! "#;
//! let rows = (0..=50).map(|step| 0.1 + 0.004 * f64::from(step)).map(|l| [l, 9e3 * l * l]);
//! let mut options = TrainOptions::default();
//! options.data = Some(Source::rows(&["length", "pressure"], rows));
//! let training = train(&Spec::parse(spec, ".")?, &options)?;
//! assert_eq!(training.proof.verdict, Verdict::Proved);
//!
//! // Anyone can put another question to the file alone.
//! let model = Model::from_bytes(&training.model.to_bytes())?;
//! let mut question = VerifyOptions::default();
//! question.constraints.push("pressure <= 800".into());
//! let answer = verify(&model, &question)?.proof;
//! assert_eq!(answer.verdict, Verdict::Refuted);
//! assert!(answer.constraints[0].witness.as_ref().is_some_and(|x| x[0] > 0.29));
//! # Ok::<(), elm_host_trainer::Error>(())
//! ```
//!
//! All that the `celm` command does is a call here, and none of them prints. Bad input is an
//! [`Error`]; an unwelcome [`Verdict`] is a result.

// The command is here so that the Python wheel can hold it. It uses the library as anyone would.
extern crate self as elm_host_trainer;

pub mod c_export;
#[doc(hidden)]
pub mod cli;
pub mod constraint;
pub mod cost;
pub mod data;
pub mod device;
pub mod example;
pub mod init;
pub mod integer;
pub mod onnx;
pub mod paper;
pub mod predict;
pub mod report;
pub mod score;
pub mod spec;
pub mod train;
pub mod trim;

pub use celm_base::error::{Error, ErrorKind, Result};
pub use celm_proof::model::{Column, ErrorBound, Import, Model, Provenance};
pub use celm_proof::outcome::{Breach, ConstraintOutcome, Proof, Verdict};
pub use celm_proof::verify::{ProvedModel, Verification, VerifyOptions, verify};
pub use constraint::Constraint;
pub use elm_embedded::Activation;
