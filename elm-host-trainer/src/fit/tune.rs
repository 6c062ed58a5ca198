//! Chooses the hidden layer and the ridge by cross-validation, nested so that the choice can be judged.

use super::extent::Extent;
use super::folds::{FoldSet, Folds};
use super::guide::Guide;
use super::knob;
use super::layer::Layer;
use super::refine::Refiner;
use super::rows::Rows;
use super::search::{Candidate, Chooser, Search, best, smallest_good};
use super::sums::Sums;
use super::track::{Ground, Method};
use crate::basis::Basis;
use rand::Rng;
use rayon::prelude::*;

/// The most neurons that are kept unasked.
pub(crate) const MOST_KEPT: usize = 32;
/// The ridges that are tried on neurons as the pool has them.
const RIDGES: [f64; 11] = [
    10.0, 1.0, 0.3, 0.1, 0.03, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8,
];
/// Refinement steps on all the rows, from the best network of the folds.
const FINAL_STEPS: usize = 24;
/// Rows × (columns of a refinement step)² × tracks that tuning may spend: about a second.
/// It is counted and not timed, so that the clock never changes a model.
const BUDGET: f64 = 1.2e9;
/// Tuning looks at no fewer rows than this, if there are as many.
const LEAST_ROWS: usize = 6000;

/// How many of the pool's neurons to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    Auto,
    Exactly(usize),
    /// The whole pool, as it is.
    All,
}

/// What the user has fixed. `None` leaves a setting to cross-validation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wishes {
    pub size: Size,
    pub refine: Option<bool>,
    pub ridge: Option<f64>,
}

/// The layers chosen with the constraints in view, and without.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub guided: Layer,
    pub free: Layer,
}

pub(crate) struct Tuned {
    /// Made from all the folds.
    pub choice: Choice,
    /// Choices made in the same way, each without any use of one fold's outputs.
    pub blind: Vec<(usize, Choice)>,
}

/// How much of the nested cross-validation fits the budget.
pub(crate) struct Plan {
    wishes: Wishes,
    sizes: Vec<usize>,
    /// The rows that tracks grow on.
    pub folds: Folds,
    /// The folds that judge, in the order of their choosers. The last chooser makes the final choice.
    judges: Vec<usize>,
    choosers: Vec<Chooser>,
}

/// 0, 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on, up to `most`.
fn ladder(most: usize) -> Vec<usize> {
    let next = |&size: &usize| Some(size + (1 << size.max(2).ilog2()) / 2);
    let below = std::iter::successors(Some(0), next).take_while(|&size| size < most);
    below.chain([most]).collect()
}

impl Plan {
    pub fn new(folds: &Folds, pool: &Basis, mut wishes: Wishes, rng: &mut impl Rng) -> Self {
        let sizes = match wishes.size {
            Size::Auto => ladder(MOST_KEPT.min(pool.neurons())),
            Size::Exactly(size) => ladder(size.min(pool.neurons())),
            Size::All => vec![pool.neurons()],
        };
        let most = sizes[sizes.len() - 1];
        if wishes.size == Size::All || (wishes.refine.is_none() && most > 2 * MOST_KEPT) {
            wishes.refine = Some(false);
        }
        let (rows, count) = (folds.rows.len() as f64, folds.count());
        // The work of a track, in rows × columns². A factorisation counts as some rows.
        let (columns, overhead) = match wishes.refine {
            Some(false) => (most as f64, 0.1 * most as f64 - rows),
            _ => ((most * (pool.inputs() + 2)) as f64, 0.0),
        };
        let affordable = knob("BUDGET", BUDGET) / ((rows + overhead) * columns * columns).max(1.0);
        let chooser = |unseen: FoldSet, most: usize| Chooser {
            unseen,
            validating: (0..count)
                .filter(|&fold| !unseen.contains(fold))
                .take(most)
                .collect(),
        };
        let (judges, choosers, kept): (Vec<usize>, _, _) =
            if affordable >= (count * (count + 1) / 2) as f64 {
                let blind = (0..count).map(|fold| FoldSet::NONE.with(fold));
                (
                    (0..count).collect(),
                    blind
                        .chain([FoldSet::NONE])
                        .map(|unseen| chooser(unseen, count))
                        .collect(),
                    rows,
                )
            } else {
                // One fold is rows enough to judge by. The final choice is then the one that it judged.
                let tracks = (0.5 * affordable) as usize;
                let kept = if wishes.refine == Some(false) {
                    rows
                } else {
                    (0.5 * affordable * rows).max(LEAST_ROWS as f64)
                };
                (
                    vec![0],
                    vec![chooser(
                        FoldSet::NONE.with(0),
                        if tracks == 3 { 2 } else { tracks.max(1) },
                    )],
                    kept,
                )
            };
        Self {
            wishes,
            sizes,
            folds: folds.thinned(kept as usize, rng),
            judges,
            choosers,
        }
    }

    /// For a caller that measures the error itself.
    pub fn without_judges(mut self) -> Self {
        self.judges.clear();
        self.choosers.drain(..self.choosers.len() - 1);
        self
    }

    /// `pool_sums` are those of each of the plan's folds, and `all` holds every row that they came from.
    pub fn tune(&self, all: &Folds, pool: &Basis, pool_sums: &[Sums], guide: &Guide) -> Tuned {
        if let (Size::All, Some(ridge)) = (self.wishes.size, self.wishes.ridge) {
            let layer = Layer {
                basis: pool.clone(),
                ridge,
                refined: false,
            };
            let choice = Choice {
                guided: layer.clone(),
                free: layer,
            };
            return Tuned {
                blind: self
                    .judges
                    .iter()
                    .map(|&fold| (fold, choice.clone()))
                    .collect(),
                choice,
            };
        }
        let ground = Ground {
            folds: &self.folds,
            parts: &self.folds.parts(),
            pool,
            pool_sums,
            guide,
            no_guide: &Guide::new(all.rows.outputs.ncols(), Vec::new()),
            extent: &Extent::of(&all.rows),
            ridge: self.wishes.ridge,
            sizes: &self.sizes,
        };
        let mut sets: Vec<FoldSet> = self
            .choosers
            .iter()
            .flat_map(|chooser| chooser.splits().chain([chooser.unseen]))
            .collect();
        sets.push(FoldSet::NONE);
        sets.sort();
        sets.dedup();
        let outside = |held: FoldSet| {
            Sums::total(
                (0..all.count())
                    .filter(|&fold| !held.contains(fold))
                    .map(|fold| &pool_sums[fold]),
            )
        };
        let sums: Vec<(FoldSet, Sums)> =
            sets.par_iter().map(|&held| (held, outside(held))).collect();
        let mut search = Search::new(&ground, &sums);
        let picks = self.choose(&mut search);

        // Each judge's chooser fits without its fold; the last chooser also fits with none held out.
        let blind = self
            .judges
            .iter()
            .enumerate()
            .map(|(chooser, &fold)| (chooser, FoldSet::NONE.with(fold)));
        let fits: Vec<(usize, FoldSet)> = blind
            .chain([(self.choosers.len() - 1, FoldSet::NONE)])
            .collect();
        let wanted = fits
            .iter()
            .flat_map(|&(chooser, held)| picks[chooser].map(|pick| (held, pick.method, pick.rung)));
        search.climb(
            &wanted
                .filter(|wanted| matches!(wanted.1, Method::Picked { .. }))
                .collect::<Vec<_>>(),
        );
        let realise = |&(chooser, held): &(usize, FoldSet)| {
            let rows = all.without(held);
            let layer =
                |pick, guide| realise(&search, &self.choosers[chooser], pick, held, &rows, guide);
            let [guided, free] = picks[chooser];
            if guide.is_empty() {
                let guided = layer(guided, guide);
                return Choice {
                    free: guided.clone(),
                    guided,
                };
            }
            let (guided, free) =
                rayon::join(|| layer(guided, guide), || layer(free, ground.no_guide));
            Choice { guided, free }
        };
        let mut choices: Vec<Choice> = fits.par_iter().with_max_len(1).map(realise).collect();
        let choice = choices.swap_remove(self.judges.len());
        Tuned {
            choice,
            blind: self.judges.iter().copied().zip(choices).collect(),
        }
    }

    /// For each chooser, its pick with the guide and its pick without.
    fn choose(&self, search: &mut Search<'_>) -> Vec<[Candidate; 2]> {
        let (last, guide) = (self.sizes.len() - 1, search.ground.guide);
        let ridges = self
            .wishes
            .ridge
            .map_or(RIDGES.to_vec(), |ridge| vec![ridge]);
        let methods: Vec<Method> = ridges
            .iter()
            .map(|&ridge| Method::Picked {
                ridge,
                guided: false,
            })
            .collect();
        let splits = self.choosers.iter().flat_map(Chooser::splits);
        search.climb(
            &splits
                .flat_map(|held| methods.iter().map(move |&method| (held, method, last)))
                .collect::<Vec<_>>(),
        );
        let rungs = if self.wishes.size == Size::Auto {
            0..=last
        } else {
            last..=last
        };
        let scan = |chooser| -> Vec<Candidate> {
            let all = methods
                .iter()
                .flat_map(|&method| rungs.clone().map(move |rung| (method, rung)));
            all.map(|(method, rung)| search.candidate(chooser, method, rung, false))
                .collect()
        };
        let free: Vec<Vec<Candidate>> = self.choosers.iter().map(scan).collect();

        let is_guided = !guide.is_empty() && self.wishes.size != Size::All;
        let mut requests = Vec::new();
        for (chooser, free) in free.iter().enumerate() {
            let Some(
                mut rival @ Candidate {
                    method: Method::Picked { ridge, .. },
                    ..
                },
            ) = best(free)
            else {
                continue;
            };
            if self.wishes.size != Size::Auto {
                rival.loss = f64::NEG_INFINITY;
            }
            if is_guided && self.wishes.refine != Some(true) {
                // Constraints may call for larger weights than the data does. Refinement finds that out itself.
                let lower = ridges.iter().filter(|&&other| other <= ridge).step_by(2);
                let tried = if self.wishes.refine == Some(false) {
                    3
                } else {
                    1
                };
                requests.extend(lower.take(tried).map(|&ridge| {
                    (
                        chooser,
                        Method::Picked {
                            ridge,
                            guided: true,
                        },
                        rival,
                    )
                }));
            }
            if self.wishes.refine != Some(false) {
                requests.push((
                    chooser,
                    Method::Refined {
                        caution: knob("CAUTION", 1.0),
                    },
                    rival,
                ));
                if knob("CAUTION2", 0.0) > 0.0 {
                    requests.push((
                        chooser,
                        Method::Refined {
                            caution: knob("CAUTION2", 0.0),
                        },
                        rival,
                    ));
                }
            }
        }
        let explored = search.explore(&self.choosers, &requests);

        let pick =
            |((chooser, mut free), mut guided): ((&Chooser, Vec<Candidate>), Vec<Candidate>)| {
                guided.retain(|candidate| rungs.contains(&candidate.rung));
                let refined = guided
                    .iter()
                    .filter(|candidate| matches!(candidate.method, Method::Refined { .. }));
                let freed: Vec<Candidate> = refined
                    .map(|candidate| {
                        search.candidate(chooser, candidate.method, candidate.rung, false)
                    })
                    .collect();
                if !is_guided && self.wishes.refine != Some(true) {
                    guided.extend(&free);
                }
                if chooser.unseen == self.choosers[self.choosers.len() - 1].unseen
                    && knob("SHOW", 0.0) > 0.0
                {
                    eprintln!("free {:?}", best(&free));
                    guided
                        .iter()
                        .filter(|c| !matches!(c.method, Method::Picked { guided: false, .. }))
                        .for_each(|c| {
                            eprintln!(
                                "{c:?} {:?}",
                                search
                                    .rung(chooser.splits().next().unwrap(), c.method, c.rung)
                                    .price
                            )
                        });
                }
                free.extend(freed);
                [guided, free].map(|candidates| {
                    smallest_good(&candidates).expect("some method is always tried")
                })
            };
        self.choosers
            .iter()
            .zip(free)
            .zip(explored)
            .map(pick)
            .collect()
    }
}

/// The layer that a candidate stands for, on `rows`: all those outside `held`.
fn realise(
    search: &Search<'_>,
    chooser: &Chooser,
    pick: Candidate,
    held: FoldSet,
    rows: &Rows,
    guide: &Guide,
) -> Layer {
    let Method::Refined { caution } = pick.method else {
        let network = &search.rung(held, pick.method, pick.rung).network;
        return Layer {
            basis: network.basis.clone(),
            ridge: network.ridge,
            refined: false,
        };
    };
    // The folds' networks serve as so many starts, of which the best goes on.
    let starts = chooser.splits().map(|split| {
        let network = &search.rung(split, pick.method, pick.rung).network;
        if chooser.validating.len() == 1 {
            return (network, 0.0);
        }
        let read_out =
            network
                .objective(guide)
                .solve(&network.basis, &Sums::new(&network.basis, rows), None);
        (
            network,
            super::log_error(
                &read_out.errors,
                (read_out.penalty * rows.len() as f64).sqrt(),
            ),
        )
    });
    let (start, _) = starts
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .expect("a chooser has some fold");
    let mut network = start.clone();
    let Ground { extent, ridge, .. } = *search.ground;
    Refiner {
        rows,
        guide,
        extent,
        ridge,
        caution,
    }
    .refine(
        &mut network,
        knob("FINAL", FINAL_STEPS as f64) as usize,
        None,
    );
    Layer {
        refined: network.basis.neurons() > 0,
        basis: network.basis,
        ridge: network.ridge,
    }
}
