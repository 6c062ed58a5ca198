//! One inequality in the paper's Algorithm 1: where it is sampled, and what its samples are held to.

use super::sampler::Sampler;
use crate::constrain::requirement::Requirement;
use celm_proof::model::Network;

/// A point must clear what is to be proved by this part of ε, as no cell would close around less.
const CLEARANCE: f64 = 0.1;
/// The points, and descents from them, that look for a violation before cells are spent on finding it.
const SCATTERED: usize = 256;
const DESCENTS: usize = 8;

pub(super) struct Watch<'a> {
    /// The inequality as written.
    pub requirement: Requirement,
    sampler: Sampler<'a>,
    /// What its samples are held to: zero, unless ε is too small to cover the rounding.
    pub aim: f64,
    /// How far the f32 model falls short of the aim at the samples.
    pub drift: f64,
    /// The trials found too little, and no sample has moved its outputs since.
    pub is_settled: bool,
}

impl<'a> Watch<'a> {
    pub fn new(requirement: Requirement, sampler: Sampler<'a>) -> Self {
        Self {
            requirement,
            sampler,
            aim: 0.0,
            drift: 0.0,
            is_settled: false,
        }
    }

    /// A point below this becomes a sample. The paper samples only cells that its test leaves open,
    /// and that test accepts a violation of up to ε.
    fn threshold(&self, tolerance: f64) -> f64 {
        let target = self.requirement.margin - tolerance;
        (target + CLEARANCE * (self.aim - target)).min(self.aim - 2.0 * self.drift)
    }

    pub fn sample_region(&mut self, network: &Network, tolerance: f64) -> Vec<Vec<f64>> {
        if self.is_settled {
            return Vec::new();
        }
        let threshold = self.threshold(tolerance);
        let samples = self
            .sampler
            .in_region(&self.requirement.goal(network), threshold);
        self.is_settled = samples.is_empty();
        samples
    }

    /// Samples in the cell around `point`, if that violates the inequality.
    pub fn sample_around(
        &mut self,
        network: &Network,
        tolerance: f64,
        point: &[f64],
    ) -> Vec<Vec<f64>> {
        let (goal, threshold) = (self.requirement.goal(network), self.threshold(tolerance));
        match goal.sample(point.to_vec()).value < threshold {
            true => self.sampler.around(&goal, threshold, point),
            false => Vec::new(),
        }
    }

    /// A point that would fail the proof, if a quick search finds one.
    pub fn descend(&self, network: &Network, tolerance: f64, round: u64) -> Option<Vec<f64>> {
        let starts = self.requirement.outline.scatter(SCATTERED, round);
        let low_points = self.requirement.goal(network).low_points(starts, DESCENTS);
        let lowest = low_points.into_iter().next()?;
        (lowest.value + tolerance < self.requirement.margin).then_some(lowest.point)
    }

    /// Raises the aim if ε does not cover the rounding `margin` twice. True if it rose.
    pub fn make_room(&mut self, margin: f64, tolerance: f64) -> bool {
        self.requirement.margin = margin;
        let needed = 2.0 * margin + 4.0 * self.drift;
        let is_short = needed > self.aim + tolerance;
        if is_short {
            // A little more, as the margin moves from one read-out to the next.
            (self.aim, self.is_settled) = (1.25 * needed - tolerance, false);
        }
        is_short
    }
}
