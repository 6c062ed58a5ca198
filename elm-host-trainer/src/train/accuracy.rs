//! Is the model accurate enough? The answer is separate from the verdict of the proof.

use super::{LimitOutcome, Training, WarningKind};
use crate::{Column, Verdict};
use celm_base::number::{about, counted, digits, exact, percent, rounded};

/// Whether a model is accurate enough. It displays as a word or two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Accuracy {
    /// Every limit of `[accept]` is met. The user's limits outrank a warning of a poor fit.
    Accepted,
    /// A limit is missed.
    NotAccepted,
    /// The spec sets no limits, and there is a warning of a poor fit.
    Poor,
    /// The spec sets no limits, so the user must judge the error.
    NoLimits,
}

impl Accuracy {
    /// Whether the fit is known to be inadequate, so that even a proof is no good news.
    #[must_use]
    pub fn is_inadequate(self) -> bool {
        matches!(self, Self::NotAccepted | Self::Poor)
    }
}

impl std::fmt::Display for Accuracy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Accepted => "accepted",
            Self::NotAccepted => "not accepted",
            Self::Poor => "poor fit",
            Self::NoLimits => "no limits given",
        })
    }
}

impl Training {
    /// Whether the model is accurate enough.
    #[must_use]
    pub fn accuracy(&self) -> Accuracy {
        let mut kinds = self.warnings.iter().map(|warning| warning.kind);
        match self.accepted {
            Some(true) => Accuracy::Accepted,
            Some(false) => Accuracy::NotAccepted,
            None if kinds.any(|kind| kind == WarningKind::PoorFit) => Accuracy::Poor,
            None => Accuracy::NoLimits,
        }
    }

    /// What [`accuracy`](Self::accuracy) rests on, in a sentence or two.
    #[must_use]
    pub fn accuracy_in_words(&self) -> String {
        if self.proof.verdict == Verdict::Infeasible {
            return "There is no model to judge.".into();
        }
        let (rows, caveat) = match &self.test {
            Some(test) => (
                format!("{} of {}", counted(test.rows, "row"), test.data.source),
                None,
            ),
            None if self.validation.meaningful => (
                counted(self.validation.rows, "held-out row"),
                self.validation.caveat(),
            ),
            None => {
                return "There are too few rows for a held-out error. Name a `test` file in the spec to measure the error.".into();
            }
        };
        let missed: Vec<_> = self.limits.iter().filter(|limit| !limit.met).collect();
        let finding = match missed.as_slice() {
            [] if self.limits.is_empty() => self.largest_error(),
            [] => format!("every limit is met, and {}", self.largest_error()),
            [only] => self.miss(only),
            [first, ..] => format!("{} limits are missed: {}", missed.len(), self.miss(first)),
        };
        let whose = match self.proof.verdict.is_success() {
            true => "On",
            false => "For the last candidate, on",
        };
        let caveat = caveat.map(|caveat| format!(" {caveat}"));
        format!("{whose} {rows}, {finding}.{}", caveat.unwrap_or_default())
    }

    /// An output's RMS error and largest error, on the `test` file or else on held-out rows.
    pub(crate) fn judged_errors(&self, output: usize) -> [f64; 2] {
        match &self.test {
            Some(test) => [test.outputs[output].rmse, test.outputs[output].worst],
            None => [
                self.errors[output].held_out,
                self.errors[output].held_out_worst,
            ],
        }
    }

    /// The RMS error that is the largest share of its output's range.
    fn largest_error(&self) -> String {
        let rms = |output| self.judged_errors(output)[0];
        let shares = (0..self.errors.len())
            .map(|output| (output, rms(output) / self.sample.output_span(output)));
        // A constant output has no range to compare with.
        let largest = shares
            .filter(|(_, share)| share.is_finite())
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let output = largest.map_or(0, |(output, _)| output);
        let column = &self.model.outputs()[output];
        let share = largest.map(|(_, share)| format!(", {} of its range", percent(share)));
        format!(
            "the RMS error of `{}` is {}{}{}",
            column.name,
            with_unit(about(rms(output)), Some(column)),
            share.unwrap_or_default(),
            if self.errors.len() > 1 {
                "; no output does worse"
            } else {
                ""
            }
        )
    }

    fn miss(&self, missed: &LimitOutcome) -> String {
        let column = self
            .model
            .outputs()
            .iter()
            .find(|column| column.name == missed.output);
        format!(
            "the error of `{}` is {}, over its limit of {} = {}",
            missed.output,
            with_unit(missed.error_in_digits(), column),
            missed.measure,
            exact(missed.limit)
        )
    }
}

impl LimitOutcome {
    /// The error, with enough digits to show on which side of the limit it lies.
    #[must_use]
    pub fn error_in_digits(&self) -> String {
        let tells = |&count: &usize| (rounded(self.error, count) <= self.limit) == self.met;
        (3..17)
            .find(tells)
            .map_or_else(|| exact(self.error), |count| digits(self.error, count))
    }
}

fn with_unit(number: String, column: Option<&Column>) -> String {
    match column {
        Some(column) if !column.unit.is_empty() => format!("{number} {}", column.unit),
        _ => number,
    }
}
