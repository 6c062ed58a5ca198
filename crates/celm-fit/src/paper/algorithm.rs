//! The paper's Algorithm 1: sample violations, solve the programme again, and verify.
//!
//! Samples are held to the bounds as written, and the bounds relaxed by ε are proved. Nothing here
//! can make a false "proved": the verdict comes from [`prove`].

use super::sampler::Sampler;
use super::taylor::examine;
use super::watch::Watch;
use crate::basis::{HiddenLayer, RidgeProblem};
use crate::constrain::programme::Programme;
use crate::constrain::requirement::Requirement;
use crate::constrain::row::Features;
use crate::constrain::{CutPoint, Enforced, Task, explain_failure, give_up};
use crate::settings::PaperSettings;
use celm_base::error::Result;
use celm_proof::constraint::Constraint;
use celm_proof::model::Model;
use celm_proof::model::Network;
use celm_proof::outcome::Proof;
use celm_proof::outcome::Verdict;
use celm_proof::rounding::Rounding;
use celm_proof::rounding::online_check;
use celm_proof::verify::{OUT_OF_TIME, ProvedModel, prove, try_with};
use nalgebra::DMatrix;
use rayon::prelude::*;
use std::time::{Duration, Instant};

const MAX_ROUNDS: usize = 1000;
/// The most numbers in the programme's rows, which bounds its memory.
const MAX_ENTRIES: usize = 1 << 24;

const NO_ROOM: &str = "no read-out of these neurons meets the bounds as written at every sample, with room for the device's rounding; loosen a bound, or raise `tolerance` under [proof] or `neurons` under [model]";
const OUT_OF_SAMPLES: &str = "the paper's sampling was still finding violations at its limit; raise `tolerance` under [proof], or use `sampling = \"rejection\"` or the default method";
const UNCONFIRMED: &str = "the default prover does not confirm the paper's proof; raise `tolerance` under [proof], or use the default method";

/// One fit of the paper's Algorithm 1. The first is plain ridge regression.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Round {
    /// The points that were added to the programme for this fit.
    pub samples: Vec<Vec<f64>>,
    /// The fit. It is not proved.
    pub model: Model,
}

struct Learner<'a> {
    task: &'a Task,
    basis: &'a HiddenLayer,
    features: Features<'a>,
    programme: Programme,
    watches: Vec<Watch<'a>>,
    cut_points: Vec<CutPoint>,
    read_out: DMatrix<f64>,
    network: Network,
    rounds: Vec<Round>,
    proof_time: Duration,
}

/// For each inequality, some points.
type Samples = Vec<Vec<Vec<f64>>>;

/// The read-out by the paper's method, its proof, and the fits on the way.
pub fn enforce(
    task: &Task,
    basis: &HiddenLayer,
    ridge: &RidgeProblem,
    settings: &PaperSettings,
) -> Result<(Enforced, Vec<Round>)> {
    let relaxed = task.relaxed_constraints()?;
    let mut learner = Learner::new(task, basis, ridge, settings)?;
    let (mut proof, model) = match learner.learn(&relaxed)? {
        Ok(proof) => learner.confirmed(proof, &relaxed)?,
        Err(reason) => (learner.failure(&relaxed, reason)?, None),
    };
    for outcome in &mut proof.constraints {
        outcome.binding = Some(false);
    }
    for cut_point in learner
        .cut_points
        .iter()
        .filter(|cut_point| cut_point.multiplier > 0.0)
    {
        proof.constraints[learner.watches[cut_point.requirement]
            .requirement
            .constraint]
            .binding = Some(true);
    }
    let enforced = Enforced {
        proof,
        model: model.map_or_else(|| learner.candidate().clone(), Model::from),
        read_out: learner.read_out,
        failure: None,
        proof_time: learner.proof_time,
    };
    Ok((enforced, learner.rounds))
}

impl<'a> Learner<'a> {
    fn new(
        task: &'a Task,
        basis: &'a HiddenLayer,
        ridge: &RidgeProblem,
        settings: &'a PaperSettings,
    ) -> Result<Self> {
        let programme = Programme::new(ridge)?;
        let watch = |(place, requirement)| {
            Watch::new(
                requirement,
                Sampler::new(settings, task.deadline, task.provenance.seed, place),
            )
        };
        let read_out = programme.free.clone();
        Ok(Self {
            task,
            basis,
            features: Features::new(task, basis),
            programme,
            watches: Requirement::all(task, &task.constraints)?
                .into_iter()
                .enumerate()
                .map(watch)
                .collect(),
            cut_points: Vec::new(),
            network: task.network(basis, &read_out),
            rounds: vec![Round {
                samples: Vec::new(),
                model: task.model(basis, &read_out)?,
            }],
            read_out,
            proof_time: Duration::ZERO,
        })
    }

    fn candidate(&self) -> &Model {
        &self.rounds[self.rounds.len() - 1].model
    }

    /// The last proof, or why the fit stopped short of one.
    fn learn(
        &mut self,
        relaxed: &[Constraint],
    ) -> Result<std::result::Result<Proof, &'static str>> {
        let is_empty = |samples: &Samples| samples.iter().all(Vec::is_empty);
        loop {
            let mut samples = self.sample_regions();
            let aims_rose = is_empty(&samples) && self.make_room_for_rounding();
            if is_empty(&samples) && !aims_rose {
                samples = self.sample_around(&self.descend());
            }
            if is_empty(&samples) && !aims_rose && !self.is_late() {
                let proof = self.verify(relaxed, self.task.deadline)?;
                samples = self.sample_around(&self.open_points(&proof));
                if is_empty(&samples) && proof.verdict != Verdict::Refuted {
                    return Ok(Ok(proof));
                }
            }
            // Checked before any sample is used, so that the clock cannot change a read-out.
            if self.is_late() {
                return Ok(Err(OUT_OF_TIME));
            }
            if aims_rose && self.cut_points.is_empty() {
                continue;
            }
            let rows = self.cut_points.len() + samples.iter().map(Vec::len).sum::<usize>();
            if self.rounds.len() > MAX_ROUNDS || rows * self.read_out.len() > MAX_ENTRIES {
                return Ok(Err(OUT_OF_SAMPLES));
            }
            self.add(&samples);
            if !self.solve() {
                return Ok(Err(NO_ROOM));
            }
            let model = self.task.model(self.basis, &self.read_out)?;
            self.rounds.push(Round {
                samples: samples.concat(),
                model,
            });
        }
    }

    /// With no constraints there is nothing that the time limit could cut short.
    fn is_late(&self) -> bool {
        !self.watches.is_empty() && Instant::now() >= self.task.deadline
    }

    fn sample_regions(&mut self) -> Samples {
        let sample =
            |watch: &mut Watch<'_>| watch.sample_region(&self.network, self.task.tolerance);
        self.watches.par_iter_mut().map(sample).collect()
    }

    /// Moves samples inside their bounds where ε does not cover the rounding twice. True if any moved.
    fn make_room_for_rounding(&mut self) -> bool {
        // The proof refuses a network that could overflow.
        let Some(rounding) = Rounding::derive(&self.network) else {
            return false;
        };
        let mut rose = false;
        for watch in &mut self.watches {
            let margin = online_check::margin(
                &watch.requirement.inequality,
                &rounding,
                &self.network.domain,
            );
            rose |= watch.make_room(margin, self.task.tolerance);
        }
        rose
    }

    /// For each inequality, a point that would fail the proof, if a quick search finds one.
    fn descend(&self) -> Vec<Option<Vec<f64>>> {
        let round = self.rounds.len() as u64;
        let lowest = |watch: &Watch<'_>| watch.descend(&self.network, self.task.tolerance, round);
        self.watches.par_iter().map(lowest).collect()
    }

    fn verify(&mut self, relaxed: &[Constraint], deadline: Instant) -> Result<Proof> {
        let start = Instant::now();
        let proof = try_with(
            self.candidate(),
            relaxed,
            self.task.safety(),
            deadline,
            &examine,
        );
        self.proof_time += start.elapsed();
        proof
    }

    /// The guarantee rests on the default cell test alone, so that must agree with a success. The
    /// cell counts stay the paper's.
    fn confirmed(
        &self,
        proof: Proof,
        relaxed: &[Constraint],
    ) -> Result<(Proof, Option<ProvedModel>)> {
        if !proof.verdict.is_success() {
            return Ok((proof, None));
        }
        let (safety, deadline) = (self.task.safety(), self.task.deadline);
        let (mut second, model) = prove(self.candidate(), relaxed, safety, deadline)?;
        if model.is_some() {
            return Ok((proof, model));
        }
        let reason = if self.is_late() {
            OUT_OF_TIME
        } else {
            UNCONFIRMED
        };
        give_up(&mut second, reason);
        Ok((second, None))
    }

    /// For each inequality, where the proof of its constraint failed, if it did.
    fn open_points(&self, proof: &Proof) -> Vec<Option<Vec<f64>>> {
        let open = |watch: &Watch<'_>| {
            let outcome = &proof.constraints[watch.requirement.constraint];
            (outcome.verdict != Verdict::Proved)
                .then(|| outcome.witness.as_ref().unwrap_or(&outcome.near).clone())
        };
        self.watches.iter().map(open).collect()
    }

    /// Samples in the cells around those of `points` that violate their inequality.
    fn sample_around(&mut self, points: &[Option<Vec<f64>>]) -> Samples {
        let sample = |(watch, point): (&mut Watch<'_>, &Option<Vec<f64>>)| {
            point.as_ref().map_or(Vec::new(), |point| {
                watch.sample_around(&self.network, self.task.tolerance, point)
            })
        };
        self.watches
            .par_iter_mut()
            .zip(points)
            .map(sample)
            .collect()
    }

    /// As in Eq. 4, a sample binds every inequality that applies there, but for those on other
    /// outputs. So a contradiction shows at once.
    fn add(&mut self, samples: &Samples) {
        let first = self.cut_points.len();
        for place in 0..self.watches.len() {
            let is_related = |&other: &usize| {
                other == place
                    || self.watches[place]
                        .requirement
                        .shares_output(&self.watches[other].requirement)
            };
            let sampled = (0..samples.len()).filter(|&other| !samples[other].is_empty());
            let related: Vec<_> = sampled.filter(is_related).collect();
            let watch = &mut self.watches[place];
            let (goal, outline) = (
                watch.requirement.goal(&self.network),
                &watch.requirement.outline,
            );
            for (other, point) in related
                .into_iter()
                .flat_map(|other| samples[other].iter().map(move |point| (other, point)))
            {
                watch.is_settled = false;
                if other == place
                    || outline.pull_in(point, &outline.cell, 0.0).as_ref() == Some(point)
                {
                    self.cut_points.push(CutPoint {
                        requirement: place,
                        signs: goal.signs(point),
                        point: point.clone(),
                        multiplier: 0.0,
                    });
                }
            }
        }
        let row = |cut_point: &CutPoint| {
            self.features.row(
                &self.watches[cut_point.requirement].requirement.inequality,
                &cut_point.signs,
                &cut_point.point,
            )
        };
        let rows: Vec<_> = self.cut_points[first..].par_iter().map(row).collect();
        self.programme.add(&rows);
    }

    /// Eq. 3 and 4. False if no read-out meets the samples.
    fn solve(&mut self) -> bool {
        let aims: Vec<_> = self
            .cut_points
            .iter()
            .map(|cut_point| self.watches[cut_point.requirement].aim)
            .collect();
        let solution = self.programme.solve(&aims);
        for (cut_point, multiplier) in self.cut_points.iter_mut().zip(solution.multipliers) {
            cut_point.multiplier = multiplier;
        }
        let Some(read_out) = solution.read_out else {
            return false;
        };
        (self.network, self.read_out) = (self.task.network(self.basis, &read_out), read_out);
        for (place, watch) in self.watches.iter_mut().enumerate() {
            let goal = watch.requirement.goal(&self.network);
            let binding = self
                .cut_points
                .iter()
                .filter(|cut_point| cut_point.requirement == place && cut_point.multiplier > 0.0);
            // Where an `abs` has changed sign, the sample's row no longer speaks for the inequality.
            let current =
                binding.filter(|cut_point| goal.signs(&cut_point.point) == cut_point.signs);
            watch.drift = current
                .map(|cut_point| watch.aim - goal.sample(cut_point.point.clone()).value)
                .fold(0.0, f64::max);
        }
        true
    }

    /// `infeasible` if the relaxed constraints provably conflict, and else `undecided` for `reason`.
    fn failure(&mut self, relaxed: &[Constraint], reason: &str) -> Result<Proof> {
        // No cells are spent: this proof only shows where the last candidate stands.
        let mut proof = self.verify(relaxed, Instant::now())?;
        if !self.is_late() {
            let requirements = Requirement::all(self.task, relaxed)?;
            explain_failure(
                &mut proof,
                self.task,
                self.basis,
                &requirements,
                &self.cut_points,
            );
        }
        if proof.verdict != Verdict::Infeasible {
            give_up(&mut proof, reason);
        }
        Ok(proof)
    }
}
