//! What a training run hands back.

use super::Warning;
use crate::score::Score;
use crate::{Model, Proof, data};
use celm_base::number::extent;
use celm_fit::clock::Timing;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The result of [`train`](super::train). It serialises to what `celm train --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Training {
    /// The verdict, overall and for each constraint.
    #[serde(flatten)]
    pub proof: Proof,
    /// Whether every limit of `[accept]` is met. `None` if the spec sets none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<bool>,
    /// Each limit of `[accept]` beside its error. Empty if the constraints are infeasible.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub limits: Vec<LimitOutcome>,
    /// The errors on the spec's `test` file, in the device's arithmetic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<Score>,
    /// The model. Unless the verdict is a success, it is the last candidate and is not proved.
    #[serde(skip)]
    pub model: Model,
    /// A fit to the same rows that ignores the constraints, for comparison. It is not proved.
    #[serde(skip)]
    pub unconstrained: Model,
    /// Refits on resampled rows, which differ where the data does not pin the model. None is proved.
    #[serde(skip)]
    pub ensemble: Vec<Model>,
    /// The errors of each output.
    pub errors: Vec<OutputErrors>,
    /// Where the held-out errors come from.
    pub validation: Validation,
    /// The settings that were used, whether given or chosen.
    pub settings: Settings,
    /// What the user should know before relying on the model.
    pub warnings: Vec<Warning>,
    /// What was read.
    pub data: data::Summary,
    /// Up to [`Sample::MAX_ROWS`] of the rows, for plots.
    #[serde(skip)]
    pub sample: Sample,
    /// Where the time went, in order.
    pub timings: Vec<Timing>,
    /// With `method = "paper"`, each fit of its Algorithm 1. Otherwise empty.
    #[serde(skip)]
    pub rounds: Vec<crate::paper::Round>,
}

/// One limit of `[accept]`, and the error that was held against it, in the output's units.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LimitOutcome {
    /// The output's name.
    pub output: String,
    /// The limit's key: `rms` or `worst`.
    pub measure: &'static str,
    /// The largest acceptable error.
    pub limit: f64,
    /// The error on the `test` file, or else on held-out rows.
    pub error: f64,
    /// Whether the error is at most the limit.
    pub met: bool,
}

/// The errors of one output, in its own units. All but one are root-mean-square errors.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OutputErrors {
    /// The output's name.
    pub output: String,
    /// Of the constrained fit, on rows that it was neither fitted to nor chosen by.
    /// NaN if there are too few rows to hold any out.
    pub held_out: f64,
    /// The largest absolute error on those rows.
    pub held_out_worst: f64,
    /// Of the unconstrained fit, on the same rows.
    pub unconstrained: f64,
    /// Of a linear fit without constraints, on the same rows.
    pub linear: f64,
    /// Of the model itself, on the rows that it was fitted to. This flatters it.
    pub training: f64,
}

/// How rows were held out. It displays as a phrase, such as "625 held-out rows, from 5 folds by `trial`".
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// The number of parts that the rows were split into.
    pub folds: usize,
    /// The number of rows behind the held-out errors.
    pub rows: usize,
    /// The column whose groups were kept together, if any.
    pub group: Option<String>,
    /// Whether whole runs were kept together, as they are if the spec has no `group`.
    pub by_run: bool,
    /// False where there are too few rows for the held-out errors to mean anything.
    pub meaningful: bool,
    /// The inputs that the data has at only a few levels. The errors hold only at those levels.
    pub only_at_levels: Vec<String>,
}

impl Validation {
    /// A sentence on what the held-out errors cannot tell, if anything.
    #[must_use]
    pub fn caveat(&self) -> Option<String> {
        if !self.meaningful {
            return Some("There are too few rows for a held-out error.".into());
        }
        (!self.only_at_levels.is_empty()).then(|| {
            format!(
                "The held-out error holds only at the few levels of `{}` that the data has, not between them.",
                self.only_at_levels.join("` and `")
            )
        })
    }
}

impl std::fmt::Display for Validation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} held-out rows, from {} folds", self.rows, self.folds)?;
        match &self.group {
            Some(group) => write!(f, " by `{group}`"),
            None if self.by_run => f.write_str(" by file"),
            None => Ok(()),
        }
    }
}

/// The settings behind a model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Settings {
    /// The number of random neurons that the model's were chosen from.
    pub pool: usize,
    /// The weight α of the squared read-out, beside the sum of squared errors.
    pub ridge: f64,
    /// Whether the kept neurons' slopes and centres were adjusted.
    pub refined: bool,
    /// Whether weights were given fixed signs, which makes monotone constraints quick to prove.
    pub fixed_signs: bool,
    /// The seed of every random draw.
    pub seed: u64,
    /// The widths of the play operators of each input that has any.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub memory: BTreeMap<String, Vec<f64>>,
}

/// Rows drawn evenly from the data, in the file's order and the user's units.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sample {
    /// The inputs of each row.
    pub inputs: Vec<Vec<f64>>,
    /// The measured outputs of each row.
    pub outputs: Vec<Vec<f64>>,
    /// With memory: the first rows that were fitted, each with its inputs and then its outputs.
    pub(crate) successive: Vec<Vec<f64>>,
}

impl Sample {
    /// The most rows that a sample holds.
    pub const MAX_ROWS: usize = 2000;

    /// The greatest less the least value of an output. The reader's own range takes in rows
    /// outside the domain, which would flatter an error that is given as a share of it.
    pub(crate) fn output_span(&self, output: usize) -> f64 {
        let [low, high] = extent(self.outputs.iter().map(|row| row[output]));
        high - low
    }
}

/// The files that [`Training::save`] wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saved {
    /// `model.celm`, unless training failed.
    pub model: Option<PathBuf>,
    /// `report.html`, or `report.failed.html`.
    pub report: PathBuf,
}

impl Training {
    /// Whether the model may be used: the verdict is `proved` or `unconstrained`, and no limit of
    /// `[accept]` is missed.
    #[must_use]
    pub fn succeeded(&self) -> bool {
        self.exit_code() == 0
    }

    /// The exit status of `celm train`: 1 if the model is not accepted, or else the verdict's.
    #[must_use]
    pub fn exit_code(&self) -> u8 {
        match self.accepted {
            Some(false) => 1,
            _ => self.proof.verdict.exit_code(),
        }
    }
}
