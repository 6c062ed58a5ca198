//! Grows tracks only as far as some choice needs them, and makes the choices.

use super::folds::FoldSet;
use super::knob;
use super::price::ROUNDING_ALLOWANCE;
use super::sums::Sums;
use super::track::{Ground, Method, Rung, Track};
use rayon::prelude::*;

// A loss is the logarithm of a mean squared error, so 0.01 is half a percent of RMSE.

/// A smaller network within this of the best fits "about as well".
const AS_WELL: f64 = 0.006;
/// What refinement must gain to be used.
const REFINEMENT_HANDICAP: f64 = 0.004;
/// Growth ends after this many sizes without a gain, though not before [`ALWAYS_TRIED`] neurons.
const PATIENCE: usize = 2;
const ALWAYS_TRIED: usize = 6;
/// With fewer rows than this, one fold's error is too erratic to take its logarithm.
const STEADY_ROWS: f64 = 20.0;

/// The validation that one choice may look at: folds, each with the set held out along with it.
#[derive(Clone, Debug)]
pub(super) struct Chooser {
    /// Folds that this choice never sees, in fitting or in validation.
    pub unseen: FoldSet,
    pub validating: Vec<usize>,
}

impl Chooser {
    pub fn splits(&self) -> impl Iterator<Item = FoldSet> + '_ {
        self.validating.iter().map(|&fold| self.unseen.with(fold))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub method: Method,
    pub rung: usize,
    pub loss: f64,
}

pub(super) struct Search<'a> {
    pub ground: &'a Ground<'a>,
    /// The pool's sums outside each set of held-out folds.
    sums: &'a [(FoldSet, Sums)],
    tracks: Vec<Track<'a>>,
}

pub(super) fn best(candidates: &[Candidate]) -> Option<Candidate> {
    candidates
        .iter()
        .copied()
        .min_by(|a, b| a.loss.total_cmp(&b.loss))
}

/// The smallest candidate that is about as good as the best.
pub(super) fn smallest_good(candidates: &[Candidate]) -> Option<Candidate> {
    let limit = best(candidates)?.loss + knob("ASWELL", AS_WELL);
    let good = candidates
        .iter()
        .copied()
        .filter(|candidate| candidate.loss <= limit);
    good.min_by(|a, b| a.rung.cmp(&b.rung).then(a.loss.total_cmp(&b.loss)))
        .or(best(candidates))
}

impl<'a> Search<'a> {
    pub fn new(ground: &'a Ground<'a>, sums: &'a [(FoldSet, Sums)]) -> Self {
        Self {
            ground,
            sums,
            tracks: Vec::new(),
        }
    }

    /// Brings each track up to its rung, side by side.
    pub fn climb(&mut self, wanted: &[(FoldSet, Method, usize)]) {
        for &(held, method, _) in wanted {
            if !self
                .tracks
                .iter()
                .any(|track| (track.held, track.method) == (held, method))
            {
                let sums = self.sums.iter().filter(|(set, _)| *set == held);
                self.tracks
                    .extend(sums.map(|(_, sums)| Track::new(held, method, sums)));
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
            .for_each(|(rung, track)| track.climb_to(rung, self.ground));
    }

    pub fn rung(&self, held: FoldSet, method: Method, rung: usize) -> &Rung {
        let track = self
            .tracks
            .iter()
            .find(|track| (track.held, track.method) == (held, method));
        &track.expect("a track is climbed before it is read").rungs[rung]
    }

    /// Scores a method at one size, with the guided read-out or the free one.
    pub fn candidate(
        &self,
        chooser: &Chooser,
        method: Method,
        rung: usize,
        guided: bool,
    ) -> Candidate {
        let mut folds = Vec::new();
        let mut rounding = 0.0;
        for (&fold, held) in chooser.validating.iter().zip(chooser.splits()) {
            let Rung { marks, price, .. } = self.rung(held, method, rung);
            rounding += price.rounding / chooser.validating.len() as f64;
            for marks in marks.iter().filter(|marks| marks.fold == fold) {
                // To first order, closing the last of an excess costs twice its penalty.
                let left = 2.0 * price.penalty / marks.guided.len() as f64;
                let errors = if guided {
                    marks.guided.iter().map(|error| error + left).collect()
                } else {
                    marks.free.clone()
                };
                folds.push((marks.rows, errors));
            }
        }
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
        let error: f64 = folds
            .iter()
            .map(|(count, errors)| count / rows * super::log_error(errors, 0.1 * rounding))
            .sum();
        let handicap = if matches!(method, Method::Refined { .. }) {
            knob("HANDICAP", REFINEMENT_HANDICAP)
        } else {
            0.0
        };
        let loss = error + handicap + 4.0 * (rounding / ROUNDING_ALLOWANCE).ln().max(0.0);
        Candidate {
            method,
            rung,
            loss: if loss.is_nan() { f64::INFINITY } else { loss },
        }
    }

    /// For each chooser, grows its methods until they stop gaining, and returns what it saw.
    ///
    /// None stops short of the rung in its request while it trails the loss there.
    pub fn explore(
        &mut self,
        choosers: &[Chooser],
        requests: &[(usize, Method, Candidate)],
    ) -> Vec<Vec<Candidate>> {
        let mut seen = vec![Vec::<Candidate>::new(); requests.len()];
        let mut open: Vec<usize> = (0..requests.len()).collect();
        for rung in 0..self.ground.sizes.len() {
            let wanted = open.iter().flat_map(|&request| {
                let (chooser, method, _) = requests[request];
                choosers[chooser]
                    .splits()
                    .map(move |held| (held, method, rung))
            });
            self.climb(&wanted.collect::<Vec<_>>());
            open.retain(|&request| {
                let (chooser, method, rival) = requests[request];
                seen[request].push(self.candidate(&choosers[chooser], method, rung, true));
                let (early, late) = seen[request].split_at((rung + 1).saturating_sub(PATIENCE));
                let loss = |candidates| best(candidates).map_or(f64::INFINITY, |best| best.loss);
                loss(late) < loss(early) - AS_WELL
                    || self.ground.sizes[rung] < knob("TRIED", ALWAYS_TRIED as f64) as usize
                    || (rung < rival.rung && loss(early) > rival.loss + AS_WELL)
            });
        }
        let mut by_chooser = vec![Vec::new(); choosers.len()];
        for (request, seen) in requests.iter().zip(seen) {
            by_chooser[request.0].extend(seen);
        }
        by_chooser
    }
}
