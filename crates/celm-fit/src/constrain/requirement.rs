//! The inequalities to enforce, and how far inside each bound the fit aims.
//!
//! The programme's optimum touches its bound, where no enclosure closes. So samples are enforced
//! a little inside it, and the bound itself is proved.

use super::Task;
use celm_base::error::Result;
use celm_proof::cell::Outline;
use celm_proof::constraint::{Constraint, Inequality, Linear};
use celm_proof::goal::Goal;
use celm_proof::model::Network;
use num_traits::ToPrimitive;
use std::sync::Arc;

/// The slack starts at this part of the violation, so it adds little to what the constraint costs.
const SLACK_PER_VIOLATION: f64 = 0.01;
/// As parts of the inequality's scale. Slack on a value is an error in the fit; on a slope, hardly.
/// A fit whose error is below [`COARSE`] spreads gets less in proportion.
const MOST_SLACK_ON_VALUES: f64 = 1e-3;
const MOST_SLACK_ON_DERIVATIVES: f64 = 1e-2;
const COARSE: f64 = 0.05;
const LEAST_SLACK: f64 = 1e-7;
const SLACK_GROWTH: f64 = 1.25;
/// Slack never grows past this part of the scale, so it can never call for huge weights.
const MOST_SLACK: f64 = 0.1;
const LEAST_LOCAL_SLACK: f64 = 2e-7;
const MOST_LOCAL_SLACK: f64 = 1e-3;
/// The rounding margin moves a little from one read-out to the next.
const MARGIN_ALLOWANCE: f64 = 0.1;
/// A point counts as violated until it has this part of the way from the target to the aim.
const ACCEPTED: f64 = 0.25;

#[derive(Clone)]
pub(crate) struct Requirement {
    /// Its constraint's place in the list, and its own place in that constraint.
    pub constraint: usize,
    pub index: usize,
    pub inequality: Inequality,
    pub outline: Arc<Outline>,
    /// The size that its terms have in a typical fit.
    pub scale: f64,
    /// What the device's rounding needs.
    pub margin: f64,
    /// What the user asked to have to spare.
    safety: f64,
    slack: f64,
    /// More slack, as a part of the sum of the sizes of the terms at a point. A higher derivative
    /// can span many decades, and rounding the weights to f32 shifts it in proportion.
    local_slack: f64,
    /// Slack past this has left the programme no room.
    most_slack: f64,
}

impl Requirement {
    /// One for each inequality of `constraints`.
    pub fn all(task: &Task, constraints: &[Constraint]) -> Result<Vec<Self>> {
        let domain = task.zero().wide_domain();
        let mut requirements = Vec::new();
        for (place, constraint) in constraints.iter().enumerate() {
            let outline = Arc::new(Outline::new(constraint.region(&domain)?));
            requirements.extend(constraint.inequalities.iter().enumerate().map(
                |(index, inequality)| Self {
                    index,
                    local_slack: if inequality.is_checked_on_device() {
                        0.0
                    } else {
                        LEAST_LOCAL_SLACK
                    },
                    constraint: place,
                    inequality: inequality.clone(),
                    outline: outline.clone(),
                    scale: scale(task, inequality),
                    margin: 0.0,
                    safety: task.safety(),
                    slack: 0.0,
                    most_slack: f64::INFINITY,
                },
            ));
        }
        Ok(requirements)
    }

    pub fn goal(&self, network: &Network) -> Goal<'_> {
        Goal::new(network, &self.inequality, &self.outline)
    }

    /// Forms with no `abs` that are at least zero wherever the inequality holds.
    pub fn sides(&self) -> impl Iterator<Item = Linear> {
        let signed = self
            .inequality
            .absolutes
            .iter()
            .flat_map(|term| [term.clone(), term.negated()]);
        std::iter::once(Linear::default())
            .chain(signed)
            .map(|mut form| {
                form.add(&self.inequality.sum);
                form
            })
    }

    pub fn shares_output(&self, other: &Self) -> bool {
        let names = |output| {
            other
                .inequality
                .derivatives()
                .any(|derivative| derivative.output == output)
        };
        self.inequality
            .derivatives()
            .any(|derivative| names(derivative.output))
    }

    /// What must be proved.
    pub fn target(&self) -> f64 {
        self.margin + self.safety
    }

    /// What must be proved if rounding needs this part of the scale. Higher derivatives need none.
    pub fn target_with_rounding(&self, part: f64) -> f64 {
        match self.inequality.is_checked_on_device() {
            true => self.safety + part * self.scale,
            false => self.safety,
        }
    }

    /// What samples are held to.
    pub fn aim(&self) -> f64 {
        self.least_aim() + self.slack
    }

    /// The same at a point where the sizes of its terms add up to `size`.
    pub fn aim_at(&self, size: f64) -> f64 {
        self.aim() + self.local_slack * size
    }

    pub fn least_aim(&self) -> f64 {
        self.target() + MARGIN_ALLOWANCE * self.margin
    }

    /// A point below this becomes a sample.
    pub fn threshold(&self) -> f64 {
        self.target() + ACCEPTED * (self.aim() - self.target())
    }

    /// The same inequality with nothing to spare.
    pub fn bare(&self) -> Self {
        Self {
            margin: 0.0,
            safety: 0.0,
            slack: 0.0,
            local_slack: 0.0,
            most_slack: 0.0,
            ..self.clone()
        }
    }

    /// Sets the slack for a fit whose lowest value is `lowest`, and whose error is `error` spreads.
    pub fn note_violation(&mut self, lowest: f64, error: f64) {
        let on_values = self
            .inequality
            .derivatives()
            .all(|derivative| derivative.order() == 0);
        let most = if on_values {
            MOST_SLACK_ON_VALUES
        } else {
            MOST_SLACK_ON_DERIVATIVES
        };
        // Against flat data, the bound itself sets the scale.
        let bound = self.inequality.sum.constant().to_f64().unwrap_or(0.0).abs();
        let scale = if on_values {
            self.scale
        } else {
            self.scale.max(bound)
        };
        self.widen_to(
            (SLACK_PER_VIOLATION * (self.target() - lowest))
                .min(most * scale * (error / COARSE).min(1.0))
                .max(LEAST_SLACK * scale),
        );
    }

    /// Widens the slack of a requirement that is still violated after many rounds.
    pub fn note_persistence(&mut self) {
        self.local_slack = (2.0 * self.local_slack).min(MOST_LOCAL_SLACK);
        self.widen_to((SLACK_GROWTH * self.slack).min(MOST_SLACK * self.scale));
    }

    fn widen_to(&mut self, slack: f64) {
        self.slack = self.slack.max(slack).min(self.most_slack);
    }

    /// Forgets that slack once left no room.
    pub fn allow_slack(&mut self) {
        self.most_slack = f64::INFINITY;
    }

    /// Gives up most of the slack, if there is any left.
    pub fn narrow(&mut self) -> bool {
        let had_slack = self.slack > 0.0;
        self.slack = if self.slack > LEAST_SLACK * self.scale {
            self.slack / 4.0
        } else {
            0.0
        };
        self.most_slack = self.slack;
        self.local_slack /= 4.0;
        had_slack
    }
}

fn scale(task: &Task, inequality: &Inequality) -> f64 {
    let terms =
        inequality
            .forms()
            .flat_map(|form| form.derivatives())
            .map(|(derivative, factor)| {
                task.unit_of(&derivative) * factor.to_f64().unwrap_or(0.0).abs()
            });
    terms.fold(0.0, f64::max)
}
