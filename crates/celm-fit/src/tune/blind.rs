//! The layers that the reported error is measured on.

use super::folds::{FoldSet, Folds};
use super::layer::Layer;
use super::path::ConstraintMode;
use super::ranking::Ranking;
use super::search::{Candidate, smallest_good};
use super::tuner::Tuner;
use rayon::prelude::*;
use std::time::Instant;

impl Tuner<'_> {
    /// For each validating fold, layers that it neither fitted nor chose, as [`Self::best_layers`]
    /// gives them, and the folds that they never saw. The first is of the candidates that `admits`.
    pub fn blind_layers(
        &self,
        ranking: &Ranking<'_>,
        admits: &(dyn Fn(&Candidate) -> bool + Sync),
        deadline: Instant,
    ) -> Vec<(usize, FoldSet, [Layer; 2])> {
        let choose = |ranking: &Ranking<'_>, is_free: bool, unseen| {
            let admitted = ranking
                .eligible()
                .filter(|candidate| is_free || admits(candidate));
            let simplest = ranking
                .candidates
                .iter()
                .filter(|candidate| candidate.size == 0);
            let chosen =
                smallest_good(admitted, unseen).or_else(|| smallest_good(simplest, unseen));
            chosen.expect("some candidate has no neurons").clone()
        };
        if let (Some(folds), Some(_)) = (self.folds, self.noise) {
            let without = |fold: usize| {
                let held = FoldSet::NONE.with(fold);
                let tuner =
                    Self::for_table(&folds.without(held), self.pool, self.overrides, deadline);
                let again = tuner.rank(
                    ranking.context.penalty(ConstraintMode::Probes),
                    ranking.context.seeker,
                    ranking.reserved,
                );
                (
                    fold,
                    held,
                    Self::both(&again, |again, is_free| {
                        tuner.realise_with(again, &choose(again, is_free, None), 0, deadline)
                    }),
                )
            };
            let count = if folds.count() < Folds::FEWEST {
                0
            } else {
                folds.count()
            };
            return (0..count)
                .into_par_iter()
                .with_max_len(1)
                .map(without)
                .collect();
        }
        let mut layers = Vec::new();
        for (place, split) in self.splits.iter().enumerate() {
            let held = split
                .held
                .iter()
                .fold(FoldSet::NONE, |set, (fold, ..)| set.with(*fold));
            layers.extend(split.held.iter().map(|&(fold, ..)| {
                let layer = |ranking: &Ranking<'_>, is_free| {
                    let chosen = choose(ranking, is_free, Some(fold));
                    let mut network = chosen.steps[place].network.clone();
                    if network.hardened.is_none() {
                        let context = ranking.context.until(deadline);
                        network = context.hardened(network, &split.rows, chosen.method);
                    }
                    self.layer(&chosen, network)
                };
                (fold, held, Self::both(ranking, layer))
            }));
        }
        layers
    }
}
