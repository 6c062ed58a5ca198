//! The one way in which the cost of a proof is weighed: the real prover gets each of a few
//! candidates in turn, with a budget, in the order of their loss. The last is a linear model.

use crate::basis::HiddenLayer;
use crate::clock::{Clock, Phase};
use crate::constrain::{self, Budget, Enforced, Failure, Task};
use crate::exchange::{exchange, turns};
use crate::method::Fit;
use crate::paper::Round;
use crate::tune::{Candidate, Layer, NormalEquations, Ranking, Tuner, pool, smallest_good};
use celm_base::error::Result;
use celm_proof::outcome::Verdict;
use std::time::Instant;

const FIRST: Budget = Budget::Share { failures: 0 };
/// A proved model gives way only to a candidate whose loss is lower by this much.
const WORTH_A_TRY: f64 = 0.1;
/// This part of the time limit is kept for the candidates that are easy to prove.
const LAST_RESORT: f64 = 0.15;
/// How much worse than the simplest model a fit may be, for the sake of its margins.
const MARGINS: f64 = 1.02;
/// A scaled squared error below this is rounding.
const NEGLIGIBLE: f64 = 1e-10;

/// Sums a layer over all the rows, where the folds hold only a sample of them.
pub type SumEveryRow<'a> = &'a (dyn Fn(&HiddenLayer) -> Result<NormalEquations> + Sync);

#[derive(Clone, Copy)]
pub(crate) struct ShortList<'a> {
    pub fit: Fit<'a>,
    pub tuner: &'a Tuner<'a>,
    pub ranking: &'a Ranking<'a>,
    pub pool: &'a HiddenLayer,
    pub every_row: Option<SumEveryRow<'a>>,
}

/// The candidate that was kept: a proved one, if there is any.
pub(crate) struct Winner {
    /// With the relaxations that were proved, and a deadline that leaves out the time for reading.
    pub task: Task,
    pub enforced: Enforced,
    pub layer: Layer,
    pub rounds: Vec<Round>,
    /// The more complex candidates that were passed over for it.
    pub simpler_than: Vec<Candidate>,
    pub forgone: f64,
    /// Whether it was hardened as [`Ranking::without_leaning`] has it.
    pub drops_leaning: bool,
    /// Its mean squared error in scaled units, with the prior's cost.
    pub error: f64,
    sums: NormalEquations,
}

impl Winner {
    pub fn is_proved(&self) -> bool {
        self.enforced.proof.verdict.is_success()
    }
}

/// The candidates that have had their turn, each with whether its proof was too costly.
#[derive(Default)]
struct Tried<'a>(Vec<(&'a Candidate, bool)>);

impl Tried<'_> {
    /// A candidate much like one that was tried would fare the same. More neurons may make exact
    /// constraints cheaper, but not a proof.
    fn is_new(&self, candidate: &Candidate) -> bool {
        self.0.iter().all(|(other, was_costly)| {
            candidate.is_simpler_than(other) || (!was_costly && 2 * candidate.size > 3 * other.size)
        })
    }

    fn has_easy(&self) -> bool {
        self.0.iter().any(|(other, _)| other.is_easy())
    }

    fn budget(&self) -> Budget {
        let costly = self.0.iter().filter(|(_, was_costly)| *was_costly);
        Budget::Share {
            failures: costly.count() as i32,
        }
    }

    fn more_complex_than(&self, candidate: &Candidate) -> Vec<Candidate> {
        let others = self.0.iter().map(|(other, _)| *other);
        let complex = others.filter(|other| candidate.is_simpler_than(other));
        complex.cloned().collect()
    }
}

impl<'a> ShortList<'a> {
    /// `first` is the best candidate's layer.
    pub fn prove(&self, task: &Task, first: &Layer, clock: &mut Clock<'_>) -> Result<Winner> {
        let (mut winner, mut excess) =
            self.attempt(task, self.fit.shaped(first), FIRST, true, clock)?;
        if task.constraints.is_empty() || !self.fit.is_default() {
            return Ok(winner);
        }
        for turn in 0..turns(self.fit) {
            if winner.enforced.failure == Some(Failure::NoRoom) {
                let layer = exchange(self.fit, &winner.task, self.pool, turn, &winner.layer)?;
                (winner, excess) = self.attempt(&winner.task, layer, FIRST, true, clock)?;
            }
        }
        if self.ranking.leans() && winner.is_proved() && winner.layer.excess > WORTH_A_TRY {
            (winner, excess) = self.try_without_leaning(winner, excess, clock)?;
        }
        winner = self.try_others(winner, excess, clock)?;
        if winner.enforced.failure == Some(Failure::TooCostly) {
            let layer = winner.layer.clone();
            (winner, _) = self.attempt(&winner.task, layer, Budget::AllTheTime, true, clock)?;
        }
        Ok(winner)
    }

    /// Leaning toward fixed signs only serves the proof. So where hardening was dear, and the proof
    /// has ended, the best candidate gets a turn without it.
    fn try_without_leaning(
        &self,
        mut leaning: Winner,
        excess: f64,
        clock: &mut Clock<'_>,
    ) -> Result<(Winner, f64)> {
        let (unleaned, cutoff) = (
            self.ranking.without_leaning(),
            leaning.task.leaving(LAST_RESORT),
        );
        let layer = clock.time(Phase::Selection, || {
            self.tuner.realise(&unleaned, unleaned.best(), cutoff)
        });
        if clock.cuts_at(cutoff) || layer.excess >= leaning.layer.excess - WORTH_A_TRY {
            return Ok((leaning, excess));
        }
        let (mut other, own) =
            self.attempt(&leaning.task, self.fit.shaped(&layer), FIRST, false, clock)?;
        (leaning.task.deadline, other.drops_leaning) = (other.task.deadline, true);
        Ok(match own < excess {
            true => (other, own),
            false => (leaning, excess),
        })
    }

    /// Goes down the list from the best candidate, to whose loss the exact constraints added `excess`.
    fn try_others(&self, mut winner: Winner, excess: f64, clock: &mut Clock<'_>) -> Result<Winner> {
        let mut candidate = self.ranking.best();
        let (best_loss, mut loss) = (candidate.loss, candidate.loss + excess);
        let (mut tried, mut failure) = (Tried::default(), winner.enforced.failure);
        let easy = self.ranking.eligible().filter(|each| each.is_easy());
        let easy_loss = easy.map(|each| each.loss).fold(f64::INFINITY, f64::min);
        while failure != Some(Failure::Final) && Instant::now() < winner.task.deadline {
            let was_costly = failure == Some(Failure::TooCostly);
            tried.0.push((candidate, was_costly));
            let cutoff = winner.task.leaving(LAST_RESORT);
            let next = match self.next(&tried, loss, |_| true) {
                Some(next) if !next.is_easy() && clock.cuts_at(cutoff) => {
                    self.next(&tried, loss, Candidate::is_easy)
                }
                next => next,
            };
            let Some(next) = next else { break };
            candidate = next;
            let layer = clock.time(Phase::Selection, || {
                self.tuner.realise(self.ranking, candidate, cutoff)
            });
            clock.cuts_at(cutoff);
            // Its worst points have already shown that an easy candidate does as well.
            if layer.excess > 0.0 && candidate.loss + layer.excess > easy_loss && !tried.has_easy()
            {
                failure = None;
                continue;
            }
            let layer = self.fit.shaped(&layer);
            let (other, excess) =
                self.attempt(&winner.task, layer, tried.budget(), false, clock)?;
            (winner.task.deadline, failure) = (other.task.deadline, other.enforced.failure);
            if candidate.loss + excess < loss || (other.is_proved() && !winner.is_proved()) {
                loss = candidate.loss + excess;
                winner = Winner {
                    simpler_than: tried.more_complex_than(candidate),
                    forgone: (0.5 * (candidate.loss - best_loss)).exp(),
                    ..other
                };
            }
        }
        Ok(winner)
    }

    /// The best new candidate that `admits` takes, if it promises markedly less than `loss`.
    fn next(
        &self,
        tried: &Tried<'_>,
        loss: f64,
        admits: fn(&Candidate) -> bool,
    ) -> Option<&'a Candidate> {
        // Only a failure overrules the size that was asked for.
        let mut offered: Vec<_> = match loss.is_finite() {
            true => self.ranking.eligible().collect(),
            false => self.ranking.candidates.iter().collect(),
        };
        offered.retain(|each| admits(each) && tried.is_new(each));
        smallest_good(offered, None).filter(|next| next.loss < loss - WORTH_A_TRY)
    }

    /// The winner's neurons under another task.
    pub fn retry(&self, task: &Task, winner: &Winner, clock: &mut Clock<'_>) -> Result<Winner> {
        let (layer, sums) = (winner.layer.clone(), winner.sums.clone());
        let (again, _) =
            self.attempt_on(task.clone(), (layer, sums), Budget::FewRounds, false, clock)?;
        Ok(Winner {
            simpler_than: winner.simpler_than.clone(),
            forgone: winner.forgone,
            drops_leaning: winner.drops_leaning,
            ..again
        })
    }

    /// Fits and proves one layer. The number is what the exact constraints added to its loss:
    /// infinite if it is unproved, or worse than the simplest model that obeys them.
    fn attempt(
        &self,
        task: &Task,
        mut layer: Layer,
        budget: Budget,
        explains: bool,
        clock: &mut Clock<'_>,
    ) -> Result<(Winner, f64)> {
        let (mut task, start) = (task.clone(), Instant::now());
        let sums = clock.time(Phase::Gram, || -> Result<_> {
            let Some(every_row) = self.every_row else {
                return Ok(self.fit.sums(&mut layer));
            };
            let sums = every_row(&layer.basis)?;
            // The time limit is not for reading.
            task.deadline += start.elapsed();
            Ok(self.fit.completed(&mut layer, sums))
        })?;
        self.attempt_on(task, (layer, sums), budget, explains, clock)
    }

    fn attempt_on(
        &self,
        task: Task,
        (layer, sums): (Layer, NormalEquations),
        budget: Budget,
        explains: bool,
        clock: &mut Clock<'_>,
    ) -> Result<(Winner, f64)> {
        let is_easy = layer.signed || layer.basis.neurons() <= self.fit.shapes.neurons();
        let is_free = task.constraints.is_empty() || !self.fit.is_default();
        let has_successor = matches!(budget, Budget::Share { .. }) && !is_easy && !is_free;
        let until_cutoff = Task {
            deadline: task.leaving(f64::from(has_successor) * LAST_RESORT),
            ..task.clone()
        };
        let fit = Fit {
            task: &until_cutoff,
            ..self.fit
        };
        let pool = explains.then_some(self.pool);
        let (mut enforced, rounds) =
            clock.time(Phase::ReadOut, || fit.proved(&layer, &sums, budget, pool))?;
        let was_cut = has_successor && clock.cuts_at(until_cutoff.deadline);
        if was_cut && enforced.proof.verdict == Verdict::Undecided {
            enforced.failure = Some(Failure::TooCostly);
        }
        clock.transfer(enforced.proof_time, Phase::ReadOut, Phase::Proof);

        let error = sums.mean_squared_error(&enforced.read_out) + NEGLIGIBLE;
        let excess = if !enforced.proof.verdict.is_success() {
            f64::INFINITY
        } else if is_free {
            0.0
        } else if layer.basis.neurons() > fit.shapes.neurons()
            && error > MARGINS * (simplest_error(fit, &layer, &sums)? + NEGLIGIBLE)
        {
            f64::INFINITY
        } else {
            (error / (layer.expected_error(&sums, fit.penalty) + NEGLIGIBLE))
                .ln()
                .max(0.0)
                + layer.excess
        };
        let winner = Winner {
            enforced,
            layer,
            rounds,
            simpler_than: Vec::new(),
            forgone: 1.0,
            drops_leaning: false,
            error,
            task,
            sums,
        };
        Ok((winner, excess))
    }
}

/// The error of the best linear model that obeys the constraints; infinite if none does.
fn simplest_error(fit: Fit<'_>, layer: &Layer, sums: &NormalEquations) -> Result<f64> {
    let line = pool::affine(layer.basis.inputs());
    let sums = sums.select(&(0..line.features()).collect::<Vec<_>>());
    let sampled = constrain::fit_sampled(fit.task, &line, &sums.problem(&line, layer.ridge))?;
    Ok(match sampled.feasible {
        true => sums.mean_squared_error(&sampled.read_out),
        false => f64::INFINITY,
    })
}
