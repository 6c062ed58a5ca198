//! What a user should know about a fit, though it went through.

use serde::Serialize;

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarningKind {
    /// The rows look like a log in time, and the spec names no group.
    TimeOrdered,
    /// There are too few groups or runs to split by.
    FewGroups,
    /// There are too few rows to trust the fit or its reported error.
    FewRows,
    /// An output never changes.
    ConstantOutput,
    /// Some rows lie outside the spec's domain, and were left out.
    OutsideDomain,
    /// The data covers a small part of an input's domain.
    SparseDomain,
    /// The constraints raise the error markedly.
    ConstraintsFightData,
    /// The most accurate network could not be proved, and a simpler one was.
    ProofCost,
    /// A tolerance relaxed the constraints, so less is proved than was written.
    Relaxed,
    /// The device's rounding is large beside a column's range.
    Rounding,
    /// The model explains little of an output.
    PoorFit,
    /// Some rows lie far from the rest. [`Warning::lines`] names them.
    Outliers,
    /// More neurons than the default allows would fit better.
    NeuronCap,
    /// A log scale would halve the error, or win back some of what the proof cost.
    LogScale,
    /// Refits on parts of the rows differ widely in part of the domain.
    Uncertain,
    /// The `test` file is the data itself, or has rows outside the domain.
    TestFile,
    /// The errors follow the direction of travel, or an input under `[memory]` got no play.
    Memory,
    /// The time limit cut the search short, and the best model so far was proved.
    TimeLimit,
}

/// Something to know before relying on a model. It displays as its message.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about.
    pub kind: WarningKind,
    /// What was seen, and what to do about it.
    pub message: String,
    /// The lines of the data file that it is about, if any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<u64>,
    /// The file of each of those lines, if the data has several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

impl Warning {
    pub(super) fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            lines: Vec::new(),
            files: Vec::new(),
        }
    }
}

impl std::fmt::Display for Warning {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}
