//! Chooses the hidden layer and the ridge by cross-validation, nested so that the choice can be judged.

use super::extent::Extent;
use super::folds::{FoldSet, Folds};
use super::guide::Penalty;
use super::layer::Layer;
use super::plan::{Plan, Size};
use super::price::{COSTLY_INPUTS, proof_seconds};
use super::rows::Rows;
use super::search::{Candidate, InnerSplit, PROOF_OVERRUN, Request, Search, best, smallest_good};
use super::sums::NormalEquations;
use super::track::{ConstraintMode, Method, Neurons, SearchContext, without_idle};
use crate::basis::HiddenLayer;
use rayon::prelude::*;

/// The ridges that are tried on neurons as the pool has them.
const RIDGES: [f64; 11] = [
    10.0, 1.0, 0.3, 0.1, 0.03, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8,
];
/// Those tried on the linear term alone, which takes a small share of them. They serve noisy data
/// whose inputs are nearly collinear.
const LINEAR_RIDGES: [f64; 8] = [3e5, 1e5, 3e4, 1e4, 3e3, 1e3, 300.0, 100.0];
/// Refinement steps on all the rows, from the best network of the folds.
const FINAL_STEPS: usize = 24;
/// The comparison that ignores the constraints gets fewer.
const FREE_STEPS: usize = 8;

/// The layers chosen with the constraints in view, and without.
#[derive(Clone, Debug)]
pub struct Choice {
    pub guided: Layer,
    pub free: Layer,
    /// The factor by which the validation error exceeds that of a layer too costly to prove; at least 1.
    pub forgone: f64,
}

pub struct Tuned {
    /// Made from all the folds.
    pub choice: Choice,
    /// Choices made in the same way, each without any use of one fold's outputs.
    pub blind: Vec<(usize, Choice)>,
}

/// What one inner split prefers.
struct Picks {
    guided: Candidate,
    free: Candidate,
    forgone: f64,
}

impl Plan {
    /// `pool_sums` are those of each of the plan's folds, and `all` holds every row that they came from.
    /// A proof should take no more than `proof_allowance` of the prover's nominal seconds.
    pub fn tune(
        &self,
        all: &Folds,
        pool: &HiddenLayer,
        pool_sums: &[NormalEquations],
        guide: &Penalty,
        proof_allowance: f64,
    ) -> Tuned {
        let judged = |mut choices: Vec<Choice>| Tuned {
            choice: choices.swap_remove(self.outer_folds.len()),
            blind: self.outer_folds.iter().copied().zip(choices).collect(),
        };
        if let (Size::All, Some(ridge)) = (self.overrides.size, self.overrides.ridge) {
            let layer = Layer {
                basis: pool.clone(),
                ridge,
                refined: false,
                signed: false,
            };
            return judged(vec![
                Choice {
                    guided: layer.clone(),
                    free: layer,
                    forgone: 1.0
                };
                self.outer_folds.len() + 1
            ]);
        }
        let context = SearchContext {
            folds: &self.folds,
            parts: self.folds.parts(),
            pool,
            pool_sums,
            guides: [
                Penalty::new(all.rows.outputs.ncols(), Vec::new()),
                guide.clone(),
                guide.signed(),
            ],
            extent: Extent::of(&all.rows),
            ridge: self.overrides.ridge,
            sizes: &self.sizes,
        };
        let sums = self.sums_outside_splits(pool_sums);
        let mut search = Search::new(&context, &sums, proof_allowance);
        let picks = self.choose(&mut search);

        // Each judge's inner split fits without its fold; the last inner split also fits with none held out.
        let blind = self
            .outer_folds
            .iter()
            .map(|&fold| FoldSet::NONE.with(fold))
            .enumerate();
        let fits: Vec<(usize, FoldSet)> = blind
            .chain([(self.inner_splits.len() - 1, FoldSet::NONE)])
            .collect();
        let wanted = fits.iter().flat_map(|&(inner_split, held)| {
            [picks[inner_split].guided, picks[inner_split].free]
                .map(|pick| (held, pick.method, pick.rung))
        });
        search.grow(wanted.filter(|(_, method, _)| method.neurons != Neurons::Refined));
        let choice = |&(inner_split, held): &(usize, FoldSet)| {
            let (
                rows,
                Picks {
                    guided,
                    free,
                    forgone,
                },
            ) = (all.without(held), &picks[inner_split]);
            let layer = |pick: &Candidate, mode| {
                self.realise(
                    &search,
                    &self.inner_splits[inner_split],
                    pick,
                    mode,
                    held,
                    &rows,
                )
            };
            let (guided, free) = rayon::join(
                || layer(guided, guided.method.mode),
                || (!guide.is_empty()).then(|| layer(free, ConstraintMode::None)),
            );
            Choice {
                free: free.unwrap_or_else(|| guided.clone()),
                guided,
                forgone: *forgone,
            }
        };
        judged(fits.par_iter().with_max_len(1).map(choice).collect())
    }

    fn sums_outside_splits(
        &self,
        pool_sums: &[NormalEquations],
    ) -> Vec<(FoldSet, NormalEquations)> {
        let splits = self
            .inner_splits
            .iter()
            .flat_map(|inner_split| inner_split.splits().chain([inner_split.unseen]));
        let sets: std::collections::BTreeSet<FoldSet> = splits.chain([FoldSet::NONE]).collect();
        let outside =
            |held: FoldSet| (0..pool_sums.len()).filter(move |&fold| !held.contains(fold));
        sets.par_iter()
            .map(|&held| {
                (
                    held,
                    NormalEquations::total(outside(held).map(|fold| &pool_sums[fold])),
                )
            })
            .collect()
    }

    fn ridges(&self) -> Vec<f64> {
        self.overrides
            .ridge
            .map_or(RIDGES.to_vec(), |ridge| vec![ridge])
    }

    /// The methods worth growing, given the one that is best with neither constraints nor refinement.
    fn methods(&self, context: &SearchContext<'_>, plain: Method) -> Vec<Method> {
        let modes: &[ConstraintMode] = if context.guide(ConstraintMode::Probes).is_empty()
            || self.overrides.size == Size::All
        {
            &[ConstraintMode::None]
        } else if context.pool.inputs() >= COSTLY_INPUTS
            && context.guide(ConstraintMode::Signs).has_signs()
        {
            &[ConstraintMode::Signs, ConstraintMode::Probes]
        } else {
            &[ConstraintMode::Probes]
        };
        let mut methods = Vec::new();
        if let (Neurons::Picked { ridge }, false) = (plain.neurons, modes == [ConstraintMode::None])
        {
            // Constraints may call for larger weights than the data does. Refinement finds that out itself.
            let (ridges, modes) = match self.overrides.refine {
                Some(false) => (3, modes),
                Some(true) => (0, modes),
                None => (1, &modes[..1]),
            };
            for ridge in self
                .ridges()
                .into_iter()
                .filter(|&other| other <= ridge)
                .step_by(2)
                .take(ridges)
            {
                methods.extend(modes.iter().map(|&mode| Method {
                    neurons: Neurons::Picked { ridge },
                    mode,
                }));
            }
        }
        if self.overrides.refine != Some(false) {
            methods.extend(modes.iter().map(|&mode| Method {
                neurons: Neurons::Refined,
                mode,
            }));
        }
        methods
    }

    fn choose(&self, search: &mut Search<'_>) -> Vec<Picks> {
        let last = self.sizes.len() - 1;
        let rungs = if self.overrides.size == Size::Auto {
            0..=last
        } else {
            last..=last
        };
        let plain = |ridge| Method {
            neurons: Neurons::Picked { ridge },
            mode: ConstraintMode::None,
        };
        let mut tried: Vec<_> = self
            .ridges()
            .into_iter()
            .map(|ridge| (plain(ridge), last))
            .collect();
        if self.overrides.size == Size::Auto && self.overrides.ridge.is_none() {
            tried.extend(LINEAR_RIDGES.map(|ridge| (plain(ridge), 0)));
        }
        let splits = self.inner_splits.iter().flat_map(InnerSplit::splits);
        search.grow(
            splits.flat_map(|held| tried.iter().map(move |&(method, top)| (held, method, top))),
        );
        let scan = |inner_split| -> Vec<Candidate> {
            let all = tried
                .iter()
                .flat_map(|&(method, top)| (*rungs.start()..=top).map(move |rung| (method, rung)));
            all.map(|(method, rung)| search.candidate(inner_split, method, rung, false))
                .collect()
        };
        let scans: Vec<Vec<Candidate>> = self.inner_splits.iter().map(scan).collect();

        let mut requests = Vec::new();
        for (inner_split, mut rival) in scans.iter().filter_map(|scan| best(scan)).enumerate() {
            if self.overrides.size != Size::Auto {
                // No method catches up with this, so all grow to the size that was asked for.
                rival.loss = f64::NEG_INFINITY;
            }
            let methods = self.methods(search.context, rival.method).into_iter();
            requests.extend(methods.map(|method| Request {
                inner_split,
                method,
                rival,
            }));
        }
        let explored = search.explore(&self.inner_splits, &requests);

        let pick = |((inner_split, mut free), mut guided): (
            (&InnerSplit, Vec<Candidate>),
            Vec<Candidate>,
        )| {
            guided.retain(|candidate| rungs.contains(&candidate.rung));
            let refined = guided
                .iter()
                .filter(|candidate| candidate.method.neurons == Neurons::Refined);
            let freed: Vec<Candidate> = refined
                .map(|refined| search.candidate(inner_split, refined.method, refined.rung, false))
                .collect();
            if self.overrides.refine != Some(true)
                && guided
                    .iter()
                    .all(|candidate| candidate.method.mode == ConstraintMode::None)
            {
                guided.extend(&free);
            }
            free.extend(freed);
            let [pick, free] = [&guided, &free]
                .map(|candidates| smallest_good(candidates).expect("some method is always tried"));
            let costlier = guided
                .iter()
                .filter(|candidate| candidate.for_proof > pick.for_proof);
            let gains = costlier.map(|candidate| {
                (pick.loss - pick.for_proof) - (candidate.loss - candidate.for_proof)
            });
            Picks {
                guided: pick,
                free,
                forgone: (0.5 * gains.fold(0.0, f64::max)).exp(),
            }
        };
        self.inner_splits
            .iter()
            .zip(scans)
            .zip(explored)
            .map(pick)
            .collect()
    }

    /// The layer that a candidate stands for, on `rows`: all those outside `held`.
    fn realise(
        &self,
        search: &Search<'_>,
        inner_split: &InnerSplit,
        pick: &Candidate,
        mode: ConstraintMode,
        held: FoldSet,
        rows: &Rows,
    ) -> Layer {
        let refiner = search.context.refiner(rows, mode);
        let (refined, signed) = (
            pick.method.neurons == Neurons::Refined,
            mode == ConstraintMode::Signs,
        );
        let mut network = if refined {
            // The folds' networks serve as so many starts, of which the best goes on.
            let starts = inner_split
                .splits()
                .map(|split| search.rung(split, pick.method, pick.rung));
            let scored = starts.map(|start| {
                let read_out = refiner
                    .solve(&start.network, &start.network.basis, None)
                    .read_out;
                let error = super::log_error(
                    &read_out.errors,
                    (read_out.penalty * rows.len() as f64).sqrt(),
                );
                (
                    error
                        + if mode == ConstraintMode::None {
                            0.0
                        } else {
                            search.for_proof(start.price.proof)
                        },
                    start,
                )
            });
            scored
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .expect("an inner split has some fold")
                .1
                .network
                .clone()
        } else {
            search.rung(held, pick.method, pick.rung).network.clone()
        };
        if refined {
            let start = network.clone();
            let steps = if mode == pick.method.mode {
                FINAL_STEPS
            } else {
                FREE_STEPS
            };
            let read_out = refiner.refine(&mut network, steps, None).read_out;
            // More rows may have made the neurons too steep to prove.
            let seconds = proof_seconds(&network.basis, &read_out.weights, refiner.guide);
            if search.for_proof(seconds) > pick.for_proof + PROOF_OVERRUN {
                network = start;
            }
        }
        if signed && self.overrides.size == Size::Auto {
            network.basis = without_idle(
                &network.basis,
                &refiner.solve(&network, &network.basis, None).read_out,
            )
            .0;
        }
        Layer {
            refined: refined && network.basis.neurons() > 0,
            signed,
            basis: network.basis,
            ridge: network.ridge,
        }
    }
}
