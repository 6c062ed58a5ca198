//! Sets up the search for some rows, and turns its candidates into layers.

use super::extent::Extent;
use super::folds::{FoldSet, Folds};
use super::layer::Layer;
use super::network::Network;
use super::path::{ConstraintMode, GrowthPath, Neurons, Split, without_idle};
use super::plan::{self, Overrides, Size};
use super::prior::Prior;
use super::ranking::Ranking;
use super::rows::Rows;
use super::search::Candidate;
use super::sums::{NormalEquations, bending};
use super::table::Table;
use crate::basis::HiddenLayer;
use nalgebra::DMatrix;
use rand::Rng;
use rayon::prelude::*;
use std::time::Instant;

/// Refinement steps on all the rows, from the best network of the folds.
const FINAL_STEPS: usize = 24;
/// A fall in the loss, over the last step in size, that shows more neurons would help.
const STILL_GAINING: f64 = 0.2;
/// A scaled squared error that no swap of neurons is worth lowering.
const CLOSE_ENOUGH: f64 = 1e-8;
/// Beside many rows: the sag, in output spreads, that has to earn its place by dividing the
/// squared error by e. The repeats at a level say much about that level and nothing about the gap.
const COSTLY_SAG: f64 = 0.025;

pub(crate) struct Tuner<'a> {
    pub(super) folds: Option<&'a Folds>,
    pub(super) pool: &'a HiddenLayer,
    pub(super) overrides: Overrides,
    pub(super) deadline: Instant,
    pub extent: Extent,
    pub(super) prior: Prior,
    /// Known for a table, which needs no validation.
    pub(super) noise: Option<f64>,
    /// All the rows, and the splits that validate.
    pub(super) whole: Split,
    pub(super) splits: Vec<Split>,
}

impl<'a> Tuner<'a> {
    pub fn new(
        folds: &'a Folds,
        pool: &'a HiddenLayer,
        overrides: Overrides,
        deadline: Instant,
        rng: &mut impl Rng,
    ) -> Self {
        // Whoever sets the ridge, or keeps the whole pool, asks for no interpolation of a table.
        let is_plain = overrides.ridge.is_some() || overrides.size == Size::All;
        if folds.count() < Folds::FEWEST || (!is_plain && Table::suits(&folds.rows)) {
            return Self {
                folds: Some(folds),
                ..Self::for_table(&folds.rows, pool, overrides, deadline)
            };
        }
        let (sample, held) = plan::splits(folds, pool, overrides, rng);
        let parts = sample.parts();
        let sums = NormalEquations::of_each(pool, &parts);
        let mut prior = match overrides.has_prior {
            true => Prior::across_wide_gaps(&folds.rows, plan::sags(pool.inputs())),
            false => Prior::none(pool.inputs()),
        };
        let mut bending = bending(pool, &prior);
        if prior.len() > 0 {
            let strength =
                noise(pool, &NormalEquations::total(&sums), &bending) / COSTLY_SAG.powi(2);
            prior = prior.times(strength);
            bending *= strength;
        }
        let split = |rows: Rows, held: FoldSet| {
            let (inside, outside): (Vec<_>, Vec<_>) =
                (0..parts.len()).partition(|&fold| held.contains(fold));
            let fold = |fold: usize| (fold, parts[fold].clone(), sums[fold].clone());
            Split {
                rows,
                sums: NormalEquations::total(outside.iter().map(|&fold| &sums[fold]))
                    .with(&bending),
                held: inside.into_iter().map(fold).collect(),
            }
        };
        Self {
            whole: split(folds.rows.clone(), FoldSet::NONE),
            splits: held
                .par_iter()
                .map(|&held| split(sample.without(held), held))
                .collect(),
            folds: Some(folds),
            pool,
            overrides,
            deadline,
            extent: Extent::of(&folds.rows),
            prior,
            noise: None,
        }
    }

    pub(super) fn for_table(
        rows: &Rows,
        pool: &'a HiddenLayer,
        overrides: Overrides,
        deadline: Instant,
    ) -> Self {
        let Table { rows, noise, prior } = Table::new(rows);
        Self {
            folds: None,
            pool,
            overrides,
            deadline,
            extent: Extent::of(&rows),
            whole: Split {
                sums: NormalEquations::with_prior(pool, &rows, &prior),
                rows,
                held: Vec::new(),
            },
            splits: Vec::new(),
            prior,
            noise: Some(noise),
        }
    }

    /// The best layer, and the best with no constraints in view.
    pub fn best_layers(&self, ranking: &Ranking<'_>) -> [Layer; 2] {
        Self::both(ranking, |ranking, is_free| match is_free {
            true => self.realise_with(ranking, ranking.best(), 0, self.deadline),
            false => self.realise(ranking, ranking.best(), self.deadline),
        })
    }

    /// The layers that `make` gives for a ranking, and then for its free one, which it is told.
    pub(super) fn both(
        ranking: &Ranking<'_>,
        make: impl Fn(&Ranking<'_>, bool) -> Layer + Sync,
    ) -> [Layer; 2] {
        let free = || ranking.free.as_deref().map(|free| make(free, true));
        let (own, free) = rayon::join(|| make(ranking, false), free);
        [own.clone(), free.unwrap_or(own)]
    }

    /// The layer that a candidate stands for, on all the rows.
    pub fn realise(
        &self,
        ranking: &Ranking<'_>,
        candidate: &Candidate,
        deadline: Instant,
    ) -> Layer {
        let swaps = plan::swaps(&self.whole.rows, candidate.size);
        self.realise_with(ranking, candidate, swaps, deadline)
    }

    /// A layer that serves only for comparison needs no `swaps`.
    pub(super) fn realise_with(
        &self,
        ranking: &Ranking<'_>,
        candidate: &Candidate,
        swaps: usize,
        deadline: Instant,
    ) -> Layer {
        let (context, method) = (&ranking.context.until(deadline), candidate.method);
        let refiner = context.refiner(&self.whole.rows, method.mode);
        let mut excess = 0.0;
        let mut network = if method.neurons == Neurons::Refined {
            // The folds' networks serve as so many starts, of which the best goes on.
            let scored = candidate.steps.iter().map(|start| {
                (
                    refiner
                        .solve(&start.network, &start.network.basis, None)
                        .loss(),
                    &start.network,
                )
            });
            let best = scored.min_by(|a, b| a.0.total_cmp(&b.0));
            let (loss, start) = best.expect("there is always a split");
            let mut network = start.clone();
            // An adopted network settles on the new rows as it grew: free, before it is hardened.
            let mode = match start.hardened {
                Some(_) => ConstraintMode::None,
                _ => method.mode,
            };
            context
                .refiner(&self.whole.rows, mode)
                .refine(&mut network, FINAL_STEPS, None);
            // Where the cap on neurons limits the fit, each of them has to count.
            let is_capped = ranking.last_gain() > STILL_GAINING
                && candidate.loss > CLOSE_ENOUGH.ln()
                && context.sizes.last() == Some(&candidate.size);
            let rounds = if is_capped && !candidate.is_signed() {
                swaps
            } else {
                0
            };
            let network = GrowthPath::new(method, &self.whole).swap(network, rounds, context);
            let network = context.hardened(network, &self.whole.rows, method);
            if let (None, Some(hardened)) = (&start.hardened, &network.hardened) {
                excess = (hardened.loss - loss).max(0.0);
            }
            network
        } else {
            let mut path = GrowthPath::new(method, &self.whole);
            let sizes = context.sizes.iter().filter(|&&size| size <= candidate.size);
            let last = sizes.map(|&size| path.grow(size, context)).last();
            last.expect("growth starts from no neurons").network
        };
        if candidate.is_signed() && self.overrides.size == Size::Auto {
            let read_out = refiner.solve(&network, &network.basis, None).read_out;
            network.basis = without_idle(&network.basis, &read_out).0;
        }
        Layer {
            excess,
            ..self.layer(candidate, network)
        }
    }

    pub(super) fn layer(&self, candidate: &Candidate, network: Network) -> Layer {
        Layer {
            refined: candidate.method.neurons == Neurons::Refined && network.basis.neurons() > 0,
            signed: candidate.is_signed(),
            prior: self.prior.clone(),
            centre: self.extent.middle.clone(),
            basis: network.basis,
            ridge: network.ridge,
            hardened: network.hardened.map(|hardened| hardened.penalty),
            excess: 0.0,
        }
    }
}

/// The error of the whole pool under a prior that is as strong as that error makes it. The search
/// starts from a linear fit's error, so that it settles on the smooth answer and not on a staircase.
fn noise(pool: &HiddenLayer, sums: &NormalEquations, bending: &DMatrix<f64>) -> f64 {
    const RIDGE: f64 = 1e-2;
    let line = sums.select(&(0..pool.first_neuron()).collect::<Vec<_>>());
    let start = line.mean_squared_error(&line.solve(&line.penalty(pool.first_neuron(), 0.0)));
    (0..4).fold(start, |noise, _| {
        let firm = sums.clone().with(&(bending * noise / COSTLY_SAG.powi(2)));
        sums.mean_squared_error(&firm.solve(&sums.penalty(pool.first_neuron(), RIDGE * noise)))
    })
}
