//! Draws the points at which one inequality is enforced.

use crate::settings::{PaperSettings, Sampling};
use celm_proof::goal::Goal;
use celm_proof::interval::Interval;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::time::Instant;

/// How often a region is halved on every side around a violation, each time with its share of the trials.
const SEPARATIONS: usize = 16;
const TRIALS_BETWEEN_CLOCK_READINGS: usize = 1024;

pub(super) struct Sampler<'a> {
    settings: &'a PaperSettings,
    deadline: Instant,
    rng: ChaCha8Rng,
}

impl<'a> Sampler<'a> {
    /// Each `stream` has its own random numbers, so that threads never change a result.
    pub fn new(settings: &'a PaperSettings, deadline: Instant, seed: u64, stream: usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(1 + stream as u64);
        Self {
            settings,
            deadline,
            rng,
        }
    }

    /// A round's samples, or none if the trials find too few points where `goal` is below `threshold`.
    pub fn in_region(&mut self, goal: &Goal<'_>, threshold: f64) -> Vec<Vec<f64>> {
        let mut found = Vec::new();
        self.reject(
            goal,
            threshold,
            &goal.outline.cell,
            self.settings.rejection_trials,
            &mut found,
        );
        if found.len() < self.settings.samples_per_round {
            return Vec::new();
        }
        self.chosen(goal, found)
    }

    /// A round's samples from ever smaller cells around `violation`, which is itself the last resort.
    pub fn around(&mut self, goal: &Goal<'_>, threshold: f64, violation: &[f64]) -> Vec<Vec<f64>> {
        let (mut cell, mut found) = (goal.outline.cell.clone(), Vec::new());
        for _ in 0..SEPARATIONS {
            for (side, &x) in cell.iter_mut().zip(violation) {
                let cut = side.middle();
                *(if x < cut {
                    &mut side.high
                } else {
                    &mut side.low
                }) = cut;
            }
            self.reject(
                goal,
                threshold,
                &cell,
                self.settings.rejection_trials / SEPARATIONS,
                &mut found,
            );
        }
        if found.len() < self.settings.samples_per_round {
            found.push(violation.to_vec());
        }
        self.chosen(goal, found)
    }

    /// Adds violating points of `cell` to `found`, until a round has enough or the trials are spent.
    fn reject(
        &mut self,
        goal: &Goal<'_>,
        threshold: f64,
        cell: &[Interval],
        trials: usize,
        found: &mut Vec<Vec<f64>>,
    ) {
        for trial in 0..trials {
            celm_base::cancel::checkpoint();
            let is_late =
                trial % TRIALS_BETWEEN_CLOCK_READINGS == 0 && Instant::now() >= self.deadline;
            if is_late || found.len() >= self.settings.samples_per_round {
                return;
            }
            let sample = self.draw(goal, cell).map(|point| goal.sample(point));
            found.extend(
                sample
                    .filter(|sample| sample.value < threshold)
                    .map(|sample| sample.point),
            );
        }
    }

    /// The random baseline learns only that there are violations, and not where.
    fn chosen(&mut self, goal: &Goal<'_>, violations: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        match self.settings.sampling {
            Sampling::Rejection => violations,
            Sampling::Random => {
                let draws = 0..self.settings.samples_per_round;
                draws
                    .filter_map(|_| self.draw(goal, &goal.outline.cell))
                    .collect()
            }
        }
    }

    /// A uniform point of `cell`. One outside a polytope is moved onto it, which may have no volume.
    fn draw(&mut self, goal: &Goal<'_>, cell: &[Interval]) -> Option<Vec<f64>> {
        let along = |side: &Interval| side.low + self.rng.random::<f64>() * (side.high - side.low);
        let point: Vec<f64> = cell.iter().map(along).collect();
        goal.outline.pull_in(&point, cell, 0.0)
    }
}
