//! What a proof found. It serialises to the JSON of `celm train` and `celm verify`.

use crate::model::ErrorBound;
use serde::Serialize;

/// The answer to "does it hold?". `docs/guarantee.md` says what each one promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[must_use]
pub enum Verdict {
    /// It holds at every real point of its region, and for the device's f32 results.
    Proved,
    /// There were no constraints. The error bound holds.
    Unconstrained,
    /// A witness violates it.
    Refuted,
    /// No read-out of the whole pool meets the constraints.
    Infeasible,
    /// Anything else.
    Undecided,
}

impl Verdict {
    /// Whether the model may ship.
    #[must_use]
    pub fn is_success(self) -> bool {
        matches!(self, Self::Proved | Self::Unconstrained)
    }

    /// The status with which `celm` exits.
    #[must_use]
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Proved | Self::Unconstrained => 0,
            Self::Refuted | Self::Infeasible => 1,
            Self::Undecided => 3,
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Proved => "proved",
            Self::Unconstrained => "unconstrained",
            Self::Refuted => "refuted",
            Self::Infeasible => "infeasible",
            Self::Undecided => "undecided",
        })
    }
}

/// The verdict on a model, and on each of its constraints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Proof {
    /// The verdict on the whole.
    pub verdict: Verdict,
    /// The number of hidden neurons.
    pub neurons: usize,
    /// One outcome for each constraint, in order.
    pub constraints: Vec<ConstraintOutcome>,
    /// The derived bound on the device's rounding. There is none if its arithmetic could overflow.
    pub error_bound: Option<ErrorBound>,
    /// If infeasible: a minimal set of conflicting constraints, as the user wrote them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflict: Vec<String>,
    /// If infeasible or undecided: why, and what would help.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether the proved constraints show that different inputs give different outputs.
    pub one_to_one: bool,
}

/// The verdict on one constraint. Points and sizes are in the user's units.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ConstraintOutcome {
    /// The constraint that was put to the proof.
    pub text: String,
    /// Whether it holds.
    pub verdict: Verdict,
    /// After training: how far a tolerance moved its bounds; 0 if it did not.
    pub relaxed_by: f64,
    /// The number of enclosures computed in the final proof.
    pub cells: u64,
    /// After training: whether it changed the fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub binding: Option<bool>,
    /// If refuted: a point that violates it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Vec<f64>>,
    /// If refuted: by how much it fails at the witness, at least.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violation: Option<f64>,
    /// If undecided: why, and what would help.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The tightest point that was found; if undecided, where the proof stopped.
    pub near: Vec<f64>,
    /// By how much it holds at the tightest point that was found. This is an estimate.
    pub slack: f64,
    /// The part of the slack that the device's rounding needs.
    pub rounding_margin: f64,
    /// After training: the worst violation that was found in the unconstrained fit, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unconstrained: Option<Breach>,
    /// The first few thousand cells that the proof closed, for drawing, in the network's coordinates.
    #[serde(skip)]
    #[doc(hidden)]
    pub closed_cells: Vec<Vec<[f64; 2]>>,
}

/// A point at which a constraint fails.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Breach {
    /// The inputs.
    pub point: Vec<f64>,
    /// By how much it fails.
    pub violation: f64,
}

impl Breach {
    #[doc(hidden)]
    pub fn new(point: Vec<f64>, violation: f64) -> Self {
        Self { point, violation }
    }
}
