//! Proves a model afresh, from its file alone.

use crate::error::{Error, ErrorKind, Result};
use crate::model::Model;
use crate::outcome::Proof;
use std::time::Duration;

/// What to prove, and for how long to try.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// The constraints to prove. If there are none, the stored ones are proved.
    pub constraints: Vec<String>,
    /// Make a new model file, which holds the stored constraints and the given ones, all proved.
    pub renew: bool,
    /// With `renew`: drop the stored constraints.
    pub replace: bool,
    /// Past this the verdict is undecided.
    pub time_limit: Duration,
}

impl Default for VerifyOptions {
    fn default() -> Self {
        let time_limit = Duration::from_secs(60);
        Self {
            constraints: Vec::new(),
            renew: false,
            replace: false,
            time_limit,
        }
    }
}

/// The result of [`verify`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// The verdicts.
    pub proof: Proof,
    /// With `renew`, and only on success: the model with those constraints, marked as proved.
    pub model: Option<Model>,
}

/// Proves constraints of a model, trusting nothing that its file claims.
pub fn verify(_model: &Model, _options: &VerifyOptions) -> Result<Verification> {
    Err(Error::new(ErrorKind::Spec, "not built yet"))
}

impl Model {
    /// For each output, a range that it provably stays in, anywhere in the domain.
    #[must_use]
    pub fn output_range(&self) -> Vec<[f64; 2]> {
        vec![[f64::NEG_INFINITY, f64::INFINITY]; self.outputs().len()]
    }
}
