//! One pass from the pool to a verdict: tune, sum every row, enforce, prove and validate.

use crate::basis::HiddenLayer;
use crate::clock::{Clock, Phase, deadline};
use crate::constrain::{self, Enforced, Task};
use crate::exchange::NeuronExchange;
use crate::held_out::{self, HeldOut};
use crate::method::Fit;
use crate::paper::Round;
use crate::settings::{ProofSettings, Settings};
use crate::tune::{Choice, FoldSet, Folds, Layer, NormalEquations, Overrides, Penalty, Plan, Size};
use celm_base::error::Result;
use nalgebra::DMatrix;

/// The share of the time limit that a proof is expected to take, at most.
const PROOF_SHARE: f64 = 0.025;
/// If buying the proof raised the squared error by this factor, neurons are chosen again for a
/// proof that is this many times cheaper.
const OVERPAID: f64 = 1.1;
const THRIFT: f64 = 300.0;
/// A rise in the scaled squared error below this is not worth a second choice.
const TRIFLE: f64 = 1e-6;

type SumEveryRow<'a> = dyn Fn(&HiddenLayer) -> Result<NormalEquations> + Sync + 'a;

/// What every attempt starts from.
pub struct Setup<'a> {
    pub settings: &'a Settings,
    pub task: &'a Task,
    pub overrides: Overrides,
    pub folds: &'a Folds,
    /// Sums a layer over all the rows, if the folds hold only a sample of them.
    pub every_row: Option<&'a SumEveryRow<'a>>,
    pub guide: Penalty,
    pub pool: HiddenLayer,
    pub plan: Plan,
    /// For each of the plan's folds.
    pub pool_sums: Vec<NormalEquations>,
}

pub struct Attempt {
    pub choice: Choice,
    pub held_out: HeldOut,
    /// Of the final layer, over every row.
    pub sums: NormalEquations,
    pub enforced: Enforced,
    pub rounds: Vec<Round>,
    is_late: bool,
}

/// The fit that ignores the constraints.
pub struct Unconstrained {
    pub basis: HiddenLayer,
    pub read_out: DMatrix<f64>,
    /// Mean squared training errors, in scaled units.
    pub errors: Vec<f64>,
}

impl Attempt {
    fn training_error(&self, read_out: &DMatrix<f64>) -> f64 {
        self.sums.mean_squared_errors(read_out).iter().sum()
    }

    fn has_overpaid(&self) -> bool {
        let Enforced {
            proof,
            read_out,
            before_purchase,
            ..
        } = &self.enforced;
        let is_dear = |before| {
            self.training_error(read_out) > OVERPAID * self.training_error(before) + TRIFLE
        };
        proof.verdict.is_success() && before_purchase.as_ref().is_some_and(is_dear)
    }
}

impl Setup<'_> {
    /// The proof's cost is only estimated while neurons are chosen. If it turns out far higher,
    /// other neurons do better than a stiffer read-out of these.
    pub fn best_attempt(&self, clock: &mut Clock<'_>) -> Result<Attempt> {
        let allowance = PROOF_SHARE * self.task.time_limit.as_secs_f64();
        let first = self.attempt(allowance, clock)?;
        if self.overrides.size == Size::All || !first.has_overpaid() {
            return Ok(first);
        }
        let second = self.attempt(allowance / THRIFT, clock)?;
        let error = |attempt: &Attempt| attempt.training_error(&attempt.enforced.read_out);
        let is_better =
            second.enforced.proof.verdict.is_success() && error(&second) < error(&first);
        // Falling back after a time-out would let the clock choose between two models.
        let is_late = second.is_late;
        Ok(if is_better || is_late { second } else { first })
    }

    /// The pool's sums, if every layer is the whole pool.
    fn whole_pool(&self) -> Option<&[NormalEquations]> {
        (self.overrides.size == Size::All).then_some(&self.pool_sums)
    }

    fn sums_of_sample(&self, layer: &Layer) -> NormalEquations {
        self.whole_pool().map_or_else(
            || NormalEquations::new(&layer.basis, &self.folds.rows),
            NormalEquations::total,
        )
    }

    fn attempt(&self, proof_allowance: f64, clock: &mut Clock<'_>) -> Result<Attempt> {
        let Self {
            settings,
            folds,
            pool,
            guide,
            ..
        } = self;
        let room = NeuronExchange::new(self.overrides.size, pool);
        let tuned = clock.time(Phase::Selection, || {
            self.plan
                .tune(folds, pool, &self.pool_sums, guide, proof_allowance)
        });
        let (mut choice, mut blind) = (tuned.choice, tuned.blind);
        let mut task = self.task.clone();
        task.deadline = deadline(task.time_limit);
        let mut exchanges = 0;
        if room.exchanges() > 0 && constrain::needs_shape_neurons(&task) {
            choice.guided = room.exchange(0, &task, &choice.guided, &folds.rows)?;
            exchanges = 1;
        }
        let (sums, enforced, rounds) = loop {
            let (layer, start) = (&mut choice.guided, std::time::Instant::now());
            let sums = clock.time(Phase::Gram, || match self.every_row {
                None => Ok(self.sums_of_sample(layer)),
                Some(sums) => sums(&layer.basis),
            })?;
            // The time limit is not for reading.
            task.deadline += start.elapsed();
            if self.overrides.ridge.is_none() {
                layer.limit_rounding(&sums, guide);
            }
            let fit = Fit {
                settings,
                task: &task,
                layer,
                sums: &layer.with_signs(&sums, guide),
            };
            let (enforced, rounds) = clock.time(Phase::ReadOut, || fit.proved(pool))?;
            clock.transfer(enforced.proof_time, Phase::ReadOut, Phase::Proof);
            if !enforced.needs_more_neurons || exchanges == room.exchanges() {
                break (sums, enforced, rounds);
            }
            *layer = room.exchange(exchanges, &task, layer, &folds.rows)?;
            exchanges += 1;
        };

        let is_late =
            !enforced.proof.verdict.is_success() && std::time::Instant::now() >= task.deadline;

        // A short limit is meant for the proof, and must not spoil the reported errors.
        task.deadline = deadline(task.time_limit.max(ProofSettings::default().time_limit));
        let held_out = clock.time(Phase::Validation, || {
            // The fits that judge the model go the way that it went.
            for exchange in (0..exchanges).filter(|_| enforced.proof.verdict.is_success()) {
                for (fold, choice) in &mut blind {
                    let rows = folds.without(FoldSet::NONE.with(*fold));
                    choice.guided = room.exchange(exchange, &task, &choice.guided, &rows)?;
                }
            }
            held_out::measure(settings, &task, folds, &blind, guide, self.whole_pool())
        })?;
        Ok(Attempt {
            choice,
            held_out,
            sums,
            enforced,
            rounds,
            is_late,
        })
    }

    pub fn unconstrained(&self, attempt: &Attempt) -> Unconstrained {
        let (layer, sums) = match self.task.constraints[..] {
            [] => (&attempt.choice.guided, &attempt.sums),
            _ => (
                &attempt.choice.free,
                &self.sums_of_sample(&attempt.choice.free),
            ),
        };
        let read_out = Fit {
            settings: self.settings,
            task: self.task,
            layer,
            sums,
        }
        .free();
        Unconstrained {
            basis: layer.basis.clone(),
            errors: sums.mean_squared_errors(&read_out),
            read_out,
        }
    }
}
