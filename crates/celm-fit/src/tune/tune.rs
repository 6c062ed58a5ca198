//! Chooses the hidden layer and the ridge by cross-validation, nested so that the choice can be judged.

use super::extent::Extent;
use super::folds::{FoldSet, Folds};
use super::guide::Guide;
use super::layer::Layer;
use super::plan::{Plan, Size};
use super::price::{COSTLY_INPUTS, proof_seconds};
use super::rows::Rows;
use super::search::{Candidate, Chooser, PROOF_OVERRUN, Request, Search, best, smallest_good};
use super::sums::Sums;
use super::track::{Ground, Method, Neurons, Steering, without_idle};
use crate::basis::Basis;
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

/// What one chooser prefers.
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
        pool: &Basis,
        pool_sums: &[Sums],
        guide: &Guide,
        proof_allowance: f64,
    ) -> Tuned {
        let judged = |mut choices: Vec<Choice>| Tuned {
            choice: choices.swap_remove(self.judges.len()),
            blind: self.judges.iter().copied().zip(choices).collect(),
        };
        if let (Size::All, Some(ridge)) = (self.wishes.size, self.wishes.ridge) {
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
                self.judges.len() + 1
            ]);
        }
        let ground = Ground {
            folds: &self.folds,
            parts: self.folds.parts(),
            pool,
            pool_sums,
            guides: [
                Guide::new(all.rows.outputs.ncols(), Vec::new()),
                guide.clone(),
                guide.signed(),
            ],
            extent: Extent::of(&all.rows),
            ridge: self.wishes.ridge,
            sizes: &self.sizes,
        };
        let sums = self.sums_outside_splits(pool_sums);
        let mut search = Search::new(&ground, &sums, proof_allowance);
        let picks = self.choose(&mut search);

        // Each judge's chooser fits without its fold; the last chooser also fits with none held out.
        let blind = self
            .judges
            .iter()
            .map(|&fold| FoldSet::NONE.with(fold))
            .enumerate();
        let fits: Vec<(usize, FoldSet)> = blind
            .chain([(self.choosers.len() - 1, FoldSet::NONE)])
            .collect();
        let wanted = fits.iter().flat_map(|&(chooser, held)| {
            [picks[chooser].guided, picks[chooser].free].map(|pick| (held, pick.method, pick.rung))
        });
        search.climb(wanted.filter(|(_, method, _)| method.neurons != Neurons::Refined));
        let choice = |&(chooser, held): &(usize, FoldSet)| {
            let (
                rows,
                Picks {
                    guided,
                    free,
                    forgone,
                },
            ) = (all.without(held), &picks[chooser]);
            let layer = |pick: &Candidate, steering| {
                self.realise(
                    &search,
                    &self.choosers[chooser],
                    pick,
                    steering,
                    held,
                    &rows,
                )
            };
            let (guided, free) = rayon::join(
                || layer(guided, guided.method.steering),
                || (!guide.is_empty()).then(|| layer(free, Steering::None)),
            );
            Choice {
                free: free.unwrap_or_else(|| guided.clone()),
                guided,
                forgone: *forgone,
            }
        };
        judged(fits.par_iter().with_max_len(1).map(choice).collect())
    }

    fn sums_outside_splits(&self, pool_sums: &[Sums]) -> Vec<(FoldSet, Sums)> {
        let splits = self
            .choosers
            .iter()
            .flat_map(|chooser| chooser.splits().chain([chooser.unseen]));
        let sets: std::collections::BTreeSet<FoldSet> = splits.chain([FoldSet::NONE]).collect();
        let outside =
            |held: FoldSet| (0..pool_sums.len()).filter(move |&fold| !held.contains(fold));
        sets.par_iter()
            .map(|&held| {
                (
                    held,
                    Sums::total(outside(held).map(|fold| &pool_sums[fold])),
                )
            })
            .collect()
    }

    fn ridges(&self) -> Vec<f64> {
        self.wishes
            .ridge
            .map_or(RIDGES.to_vec(), |ridge| vec![ridge])
    }

    /// The methods worth growing, given the one that is best with neither constraints nor refinement.
    fn methods(&self, ground: &Ground<'_>, plain: Method) -> Vec<Method> {
        let steerings: &[Steering] = if ground.guide(Steering::Probes).is_empty()
            || self.wishes.size == Size::All
        {
            &[Steering::None]
        } else if ground.pool.inputs() >= COSTLY_INPUTS && ground.guide(Steering::Signs).has_signs()
        {
            &[Steering::Signs, Steering::Probes]
        } else {
            &[Steering::Probes]
        };
        let mut methods = Vec::new();
        if let (Neurons::Picked { ridge }, false) = (plain.neurons, steerings == [Steering::None]) {
            // Constraints may call for larger weights than the data does. Refinement finds that out itself.
            let (ridges, steerings) = match self.wishes.refine {
                Some(false) => (3, steerings),
                Some(true) => (0, steerings),
                None => (1, &steerings[..1]),
            };
            for ridge in self
                .ridges()
                .into_iter()
                .filter(|&other| other <= ridge)
                .step_by(2)
                .take(ridges)
            {
                methods.extend(steerings.iter().map(|&steering| Method {
                    neurons: Neurons::Picked { ridge },
                    steering,
                }));
            }
        }
        if self.wishes.refine != Some(false) {
            methods.extend(steerings.iter().map(|&steering| Method {
                neurons: Neurons::Refined,
                steering,
            }));
        }
        methods
    }

    fn choose(&self, search: &mut Search<'_>) -> Vec<Picks> {
        let last = self.sizes.len() - 1;
        let rungs = if self.wishes.size == Size::Auto {
            0..=last
        } else {
            last..=last
        };
        let plain = |ridge| Method {
            neurons: Neurons::Picked { ridge },
            steering: Steering::None,
        };
        let mut tried: Vec<_> = self
            .ridges()
            .into_iter()
            .map(|ridge| (plain(ridge), last))
            .collect();
        if self.wishes.size == Size::Auto && self.wishes.ridge.is_none() {
            tried.extend(LINEAR_RIDGES.map(|ridge| (plain(ridge), 0)));
        }
        let splits = self.choosers.iter().flat_map(Chooser::splits);
        search.climb(
            splits.flat_map(|held| tried.iter().map(move |&(method, top)| (held, method, top))),
        );
        let scan = |chooser| -> Vec<Candidate> {
            let all = tried
                .iter()
                .flat_map(|&(method, top)| (*rungs.start()..=top).map(move |rung| (method, rung)));
            all.map(|(method, rung)| search.candidate(chooser, method, rung, false))
                .collect()
        };
        let scans: Vec<Vec<Candidate>> = self.choosers.iter().map(scan).collect();

        let mut requests = Vec::new();
        for (chooser, mut rival) in scans.iter().filter_map(|scan| best(scan)).enumerate() {
            if self.wishes.size != Size::Auto {
                // No method catches up with this, so all grow to the size that was asked for.
                rival.loss = f64::NEG_INFINITY;
            }
            let methods = self.methods(search.ground, rival.method).into_iter();
            requests.extend(methods.map(|method| Request {
                chooser,
                method,
                rival,
            }));
        }
        let explored = search.explore(&self.choosers, &requests);

        let pick =
            |((chooser, mut free), mut guided): ((&Chooser, Vec<Candidate>), Vec<Candidate>)| {
                guided.retain(|candidate| rungs.contains(&candidate.rung));
                let refined = guided
                    .iter()
                    .filter(|candidate| candidate.method.neurons == Neurons::Refined);
                let freed: Vec<Candidate> = refined
                    .map(|refined| search.candidate(chooser, refined.method, refined.rung, false))
                    .collect();
                if self.wishes.refine != Some(true)
                    && guided
                        .iter()
                        .all(|candidate| candidate.method.steering == Steering::None)
                {
                    guided.extend(&free);
                }
                free.extend(freed);
                let [pick, free] = [&guided, &free].map(|candidates| {
                    smallest_good(candidates).expect("some method is always tried")
                });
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
        self.choosers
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
        chooser: &Chooser,
        pick: &Candidate,
        steering: Steering,
        held: FoldSet,
        rows: &Rows,
    ) -> Layer {
        let refiner = search.ground.refiner(rows, steering);
        let (refined, signed) = (
            pick.method.neurons == Neurons::Refined,
            steering == Steering::Signs,
        );
        let mut network = if refined {
            // The folds' networks serve as so many starts, of which the best goes on.
            let starts = chooser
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
                        + if steering == Steering::None {
                            0.0
                        } else {
                            search.for_proof(start.price.proof)
                        },
                    start,
                )
            });
            scored
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .expect("a chooser has some fold")
                .1
                .network
                .clone()
        } else {
            search.rung(held, pick.method, pick.rung).network.clone()
        };
        if refined {
            let start = network.clone();
            let steps = if steering == pick.method.steering {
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
        if signed && self.wishes.size == Size::Auto {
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
