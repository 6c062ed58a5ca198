//! Grows tracks only as far as some choice needs them, and scores what they reach.
//!
//! A loss is the logarithm of a mean squared error, so 0.01 is half a percent of RMSE.

use super::folds::FoldSet;
use super::price::ROUNDING_ALLOWANCE;
use super::sums::NormalEquations;
use super::track::{ConstraintMode, GrowthPath, Method, Neurons, SearchContext, Step};
use rayon::prelude::*;

/// A smaller network within this of the best fits "about as well".
const AS_WELL: f64 = 0.006;
/// What refinement must gain to be used.
const REFINEMENT_HANDICAP: f64 = 0.004;
/// Growth ends after this many sizes without a gain, though not before [`ALWAYS_TRIED`] neurons.
const PATIENCE: usize = 2;
const ALWAYS_TRIED: usize = 6;
/// With fewer rows than this, one fold's error is too erratic to take its logarithm.
const STEADY_ROWS: f64 = 20.0;
/// The loss for each factor of e by which rounding or the proof exceeds its allowance.
const ROUNDING_OVERRUN: f64 = 4.0;
pub(super) const PROOF_OVERRUN: f64 = 2.0;
/// Within its allowance, a proof costs this much for each factor of e past a wait that nobody notices.
const WAITING: f64 = 0.015;
const UNNOTICED_SECONDS: f64 = 0.1;

/// The validation that one choice may look at: folds, each with the set held out along with it.
#[derive(Clone, Debug)]
pub(super) struct InnerSplit {
    /// Folds that this choice never sees, in fitting or in validation.
    pub unseen: FoldSet,
    pub validating: Vec<usize>,
}

impl InnerSplit {
    pub fn splits(&self) -> impl Iterator<Item = FoldSet> + '_ {
        self.validating.iter().map(|&fold| self.unseen.with(fold))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub method: Method,
    pub rung: usize,
    pub loss: f64,
    /// The part of the loss that is for the proof's work.
    pub for_proof: f64,
}

/// A method that an inner split wants grown. It goes on to the rival's rung while it trails the rival.
pub(super) struct Request {
    pub inner_split: usize,
    pub method: Method,
    pub rival: Candidate,
}

pub(super) struct Search<'a> {
    pub context: &'a SearchContext<'a>,
    /// The pool's sums outside each set of held-out folds.
    sums: &'a [(FoldSet, NormalEquations)],
    /// The work that a proof may take, in nominal seconds.
    proof_allowance: f64,
    tracks: Vec<GrowthPath<'a>>,
}

pub(super) fn best(candidates: &[Candidate]) -> Option<Candidate> {
    candidates
        .iter()
        .copied()
        .min_by(|a, b| a.loss.total_cmp(&b.loss))
}

/// The smallest candidate that is about as good as the best.
pub(super) fn smallest_good(candidates: &[Candidate]) -> Option<Candidate> {
    let limit = best(candidates)?.loss + AS_WELL;
    let good = candidates
        .iter()
        .copied()
        .filter(|candidate| candidate.loss <= limit);
    good.min_by(|a, b| a.rung.cmp(&b.rung).then(a.loss.total_cmp(&b.loss)))
}

/// The logarithm of the error over folds, each given as its rows and its errors by output.
fn log_error(mut folds: Vec<(f64, Vec<f64>)>, floor: f64) -> f64 {
    let rows: f64 = folds.iter().map(|(rows, _)| rows).sum();
    if folds.iter().any(|(rows, _)| *rows < STEADY_ROWS) {
        let pooled = |output: usize| {
            folds
                .iter()
                .map(|(count, errors)| count * errors[output])
                .sum::<f64>()
                / rows
        };
        folds = vec![(rows, (0..folds[0].1.len()).map(pooled).collect())];
    }
    // In a mean of logarithms, one fold that has to extrapolate cannot decide alone.
    folds
        .iter()
        .map(|(count, errors)| count / rows * super::log_error(errors, floor))
        .sum()
}

impl<'a> Search<'a> {
    pub fn new(
        context: &'a SearchContext<'a>,
        sums: &'a [(FoldSet, NormalEquations)],
        proof_allowance: f64,
    ) -> Self {
        Self {
            context,
            sums,
            proof_allowance,
            tracks: Vec::new(),
        }
    }

    fn track(&self, held: FoldSet, method: Method) -> Option<&GrowthPath<'a>> {
        self.tracks
            .iter()
            .find(|track| (track.held, track.method) == (held, method))
    }

    /// Brings each track up to its rung, side by side.
    pub fn grow(&mut self, wanted: impl Iterator<Item = (FoldSet, Method, usize)>) {
        let wanted: Vec<_> = wanted.collect();
        for &(held, method, _) in &wanted {
            if self.track(held, method).is_none() {
                let sums = self.sums.iter().filter(|(set, _)| *set == held);
                self.tracks
                    .extend(sums.map(|(_, sums)| GrowthPath::new(held, method, sums)));
            }
        }
        let jobs = self.tracks.iter_mut().filter_map(|track| {
            let own = wanted
                .iter()
                .filter(|(held, method, _)| (track.held, track.method) == (*held, *method));
            Some((own.map(|wanted| wanted.2).max()?, track))
        });
        let jobs: Vec<_> = jobs.collect();
        jobs.into_par_iter()
            .with_max_len(1)
            .for_each(|(rung, track)| track.grow_to(rung, self.context));
    }

    pub fn rung(&self, held: FoldSet, method: Method, rung: usize) -> &Step {
        &self
            .track(held, method)
            .expect("a track is climbed before it is read")
            .rungs[rung]
    }

    /// The loss for a proof of so many nominal seconds.
    pub fn for_proof(&self, seconds: f64) -> f64 {
        WAITING * (seconds / UNNOTICED_SECONDS).ln_1p()
            + PROOF_OVERRUN * (seconds / self.proof_allowance).ln().max(0.0)
    }

    /// Scores a method at one size, with its own read-out or with one that ignores the constraints.
    pub fn candidate(
        &self,
        inner_split: &InnerSplit,
        method: Method,
        rung: usize,
        is_guided: bool,
    ) -> Candidate {
        let (mut folds, mut rounding, mut for_proof) = (Vec::new(), 0.0, 0.0);
        let share = 1.0 / inner_split.validating.len() as f64;
        for (&fold, held) in inner_split.validating.iter().zip(inner_split.splits()) {
            let Step { marks, price, .. } = self.rung(held, method, rung);
            rounding += share * price.rounding;
            for marks in marks.iter().filter(|marks| marks.fold == fold) {
                if is_guided {
                    // To first order, closing the last of an excess costs twice its penalty.
                    let left = 2.0 * price.penalty / marks.guided.len() as f64;
                    folds.push((
                        marks.rows,
                        marks.guided.iter().map(|error| error + left).collect(),
                    ));
                    for_proof += share * self.for_proof(price.proof);
                } else {
                    folds.push((marks.rows, marks.free.clone()));
                }
            }
        }
        let handicap = if method.neurons == Neurons::Refined {
            REFINEMENT_HANDICAP
        } else {
            0.0
        };
        // The device's real rounding is about a tenth of its bound.
        let error = log_error(folds, 0.1 * rounding);
        let loss = error
            + handicap
            + for_proof
            + ROUNDING_OVERRUN * (rounding / ROUNDING_ALLOWANCE).ln().max(0.0);
        Candidate {
            method,
            rung,
            loss: if loss.is_nan() { f64::INFINITY } else { loss },
            for_proof,
        }
    }

    /// Grows each request until it stops gaining, and returns what each inner split saw.
    pub fn explore(
        &mut self,
        inner_splits: &[InnerSplit],
        requests: &[Request],
    ) -> Vec<Vec<Candidate>> {
        let mut seen = vec![Vec::<Candidate>::new(); requests.len()];
        let mut open: Vec<usize> = (0..requests.len()).collect();
        for (rung, &size) in self.context.sizes.iter().enumerate() {
            self.grow(open.iter().flat_map(|&request| {
                let Request {
                    inner_split,
                    method,
                    ..
                } = requests[request];
                inner_splits[inner_split]
                    .splits()
                    .map(move |held| (held, method, rung))
            }));
            open.retain(|&request| {
                let Request {
                    inner_split,
                    method,
                    rival,
                } = requests[request];
                let latest = self.candidate(
                    &inner_splits[inner_split],
                    method,
                    rung,
                    method.mode != ConstraintMode::None,
                );
                seen[request].push(latest);
                let (early, late) = seen[request].split_at((rung + 1).saturating_sub(PATIENCE));
                let loss = |candidates| best(candidates).map_or(f64::INFINITY, |best| best.loss);
                let is_worth_trying = loss(late) < loss(early) - AS_WELL
                    || size < ALWAYS_TRIED
                    || (rung < rival.rung && loss(early) > rival.loss + AS_WELL);
                rival.loss == f64::NEG_INFINITY
                    || (is_worth_trying && latest.for_proof < PROOF_OVERRUN)
            });
        }
        let mut by_inner_split = vec![Vec::new(); inner_splits.len()];
        for (request, seen) in requests.iter().zip(seen) {
            by_inner_split[request.inner_split].extend(seen);
        }
        by_inner_split
    }
}
