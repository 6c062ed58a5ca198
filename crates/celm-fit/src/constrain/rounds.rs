//! Alternates between the programme and the prover until a read-out can be proved.

use super::cutting::Cutting;
use super::programme::Programme;
use super::requirement::Requirement;
use crate::basis::{HiddenLayer, RidgeProblem};
use celm_base::error::Result;
use celm_proof::enclose::{cost_of_cell, examine};
use celm_proof::hints::descent::Sample;
use celm_proof::model::Network;
use celm_proof::rounding::Rounding;
use celm_proof::rounding::online_check;
use celm_proof::search::{Limits, search};
use rayon::prelude::*;
use std::time::{Duration, Instant};

const MAX_ROUNDS: u64 = 150;
const FEW_ROUNDS: u64 = 16;
const STALLED_ROUNDS: u64 = 25;
const MAX_RETRIES: i32 = 5;
const SHORTFALLS_PER_SEARCH: usize = 8;
/// The part of the time limit, counted in cells, that the proof of one candidate among several may take.
const BUDGET_SHARE: f64 = 0.2;
/// A first pass with this part of the budget finds most violations, and closes easy requirements.
const FIRST_PASS: f64 = 1.0 / 32.0;
/// One requirement may take this many times its even share of the budget.
const OVERDRAFT: f64 = 3.0;
const LEAST_CELLS: u64 = 64;

/// The work that one attempt at a proof may take.
#[derive(Clone, Copy)]
pub(crate) enum Budget {
    /// For a fit that is only an improvement on one that is already proved.
    FewRounds,
    /// After so many candidates have run out of theirs. Each halves it, which bounds their sum.
    Share {
        failures: i32,
    },
    AllTheTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// The prover closed every region.
    Closed,
    NoRoom,
    TooCostly,
    OutOfTime,
}

pub(super) struct Rounds<'a> {
    pub cutting: Cutting<'a>,
    basis: &'a HiddenLayer,
    ridge: &'a RidgeProblem,
    retries: i32,
    /// The nominal nanoseconds that earlier rounds gave to whole attempts at a proof.
    spent: f64,
    pub proof_time: Duration,
}

/// What the prover made of one requirement.
enum Attempt {
    Closed,
    Violated(Vec<Sample>),
    /// The cells ran out.
    TooCostly,
}

impl<'a> Rounds<'a> {
    pub fn new(cutting: Cutting<'a>, basis: &'a HiddenLayer, ridge: &'a RidgeProblem) -> Self {
        Self {
            cutting,
            basis,
            ridge,
            retries: 0,
            spent: 0.0,
            proof_time: Duration::ZERO,
        }
    }

    pub fn run(&mut self, budget: Budget) -> Result<Ending> {
        let rounds = if matches!(budget, Budget::FewRounds) {
            FEW_ROUNDS
        } else {
            MAX_ROUNDS
        };
        while self.cutting.round < rounds {
            let network = self.cutting.network();
            let is_first = self.cutting.round == 0;
            if is_first {
                self.update_margins(&network);
            }
            let mut violations = self.cutting.violations(&network);
            let mut attempts = Vec::new();
            if violations.iter().all(Vec::is_empty) {
                if !is_first {
                    self.update_margins(&network);
                }
                attempts = self.attempt_proof(&network, budget);
            }
            celm_base::cancel::checkpoint();
            // Checked before any decision, so that the clock cannot change a read-out.
            if Instant::now() >= self.cutting.task.deadline {
                return Ok(Ending::OutOfTime);
            }
            let mut ending = Ending::Closed;
            for (place, attempt) in attempts.into_iter().enumerate() {
                match attempt {
                    Attempt::Closed => {}
                    Attempt::Violated(samples) => violations[place] = samples,
                    Attempt::TooCostly => ending = Ending::TooCostly,
                }
            }
            if violations.iter().all(Vec::is_empty) {
                return Ok(ending);
            }
            self.cutting.cut(&network, violations);
            // A high derivative of a steep neuron dwarfs all else, which stalls the solver.
            let is_high_order = self.highest_order() > 2;
            let is_stalled =
                self.cutting.round.is_multiple_of(STALLED_ROUNDS) || self.cutting.is_blurred();
            if is_high_order && is_stalled && self.retries < MAX_RETRIES {
                self.stiffen()?;
            }
            while !self.cutting.solve() {
                if !is_high_order || self.retries >= MAX_RETRIES {
                    return Ok(Ending::NoRoom);
                }
                self.stiffen()?;
            }
        }
        Ok(Ending::NoRoom)
    }

    /// A network that could overflow keeps its margins: the final proof will refuse it.
    fn update_margins(&mut self, network: &Network) {
        let Some(rounding) = Rounding::derive(network) else {
            return;
        };
        for requirement in &mut self.cutting.requirements {
            let needed = online_check::margin(&requirement.inequality, &rounding, &network.domain);
            // Following each small fall would keep the samples moving.
            if needed > requirement.margin || needed < 0.5 * requirement.margin {
                requirement.margin = needed;
            }
        }
    }

    fn attempt_proof(&mut self, network: &Network, budget: Budget) -> Vec<Attempt> {
        let start = Instant::now();
        let (task, requirements) = (self.cutting.task, &self.cutting.requirements);
        let share = BUDGET_SHARE * task.time_limit.as_nanos() as f64;
        let attempt = |place: usize, budget: f64| {
            let (goal, target) = (
                requirements[place].goal(network),
                requirements[place].target(),
            );
            let cells = ((budget / cost_of_cell(&goal)) as u64).max(LEAST_CELLS);
            let limits = Limits {
                cells,
                shortfalls: SHORTFALLS_PER_SEARCH,
                deadline: task.deadline,
            };
            let found = search(&goal, target, limits, &examine);
            let attempt = if found.open.is_none() {
                Attempt::Closed
            } else if found.shortfalls.is_empty() {
                Attempt::TooCostly
            } else {
                let minima = found
                    .shortfalls
                    .into_iter()
                    .map(|sample| goal.descend(sample.point));
                Attempt::Violated(goal.thin_out(minima.collect(), 1e-6, usize::MAX))
            };
            (attempt, found.effort as f64 * cost_of_cell(&goal))
        };
        let first_budget = FIRST_PASS * share / requirements.len() as f64;
        let mut attempts: Vec<_> = (0..requirements.len())
            .into_par_iter()
            .map(|place| attempt(place, first_budget).0)
            .collect();
        if !attempts
            .iter()
            .any(|attempt| matches!(attempt, Attempt::Violated(_)))
        {
            let whole = match budget {
                Budget::FewRounds => share,
                Budget::Share { failures } => share * 0.5_f64.powi(failures),
                Budget::AllTheTime => f64::INFINITY,
            };
            let is_open = |place: &usize| !matches!(attempts[*place], Attempt::Closed);
            let open: Vec<_> = (0..attempts.len()).filter(is_open).collect();
            for (done, &place) in open.iter().enumerate() {
                // What an easy requirement leaves goes to the rest, and a hopeless one shows early.
                let part = (OVERDRAFT / (open.len() - done) as f64).min(1.0);
                let cost;
                (attempts[place], cost) = attempt(place, part * (whole - self.spent));
                self.spent += cost;
                if !matches!(attempts[place], Attempt::Closed) {
                    break;
                }
            }
        }
        self.proof_time += start.elapsed();
        attempts
    }

    fn highest_order(&self) -> usize {
        let derivatives = self
            .cutting
            .requirements
            .iter()
            .flat_map(|requirement| requirement.inequality.derivatives());
        derivatives
            .map(|derivative| derivative.order())
            .max()
            .unwrap_or(0)
    }

    /// Raises each neuron's ridge by the square of its highest constrained derivative, roughly.
    fn stiffen(&mut self) -> Result<()> {
        const FIRST_STIFFNESS: f64 = 1e-9;
        const STIFFNESS_GROWTH: f64 = 30.0;
        self.retries += 1;
        self.cutting
            .requirements
            .iter_mut()
            .for_each(Requirement::allow_slack);
        let stiffness = self.ridge.rows * FIRST_STIFFNESS * STIFFNESS_GROWTH.powi(self.retries);
        let extra_power = 2 * self.highest_order().saturating_sub(2) as i32;
        let mut stiffer = self.ridge.clone();
        let penalties = stiffer.penalty.iter_mut().skip(self.basis.first_neuron());
        for (penalty, weights) in penalties.zip(self.basis.weights.row_iter()) {
            let steepness = weights.lp_norm(1);
            *penalty += stiffness * (1.0 + steepness.powi(4) * (steepness / 4.0).powi(extra_power));
        }
        self.cutting.replace_programme(Programme::new(&stiffer)?);
        Ok(())
    }
}
