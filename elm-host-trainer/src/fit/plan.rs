//! How much of a nested cross-validation the rows allow in about a second.

use super::folds::{FoldSet, Folds};
use super::search::Chooser;
use crate::basis::Basis;
use rand::Rng;

/// The most neurons that are kept unasked.
pub(crate) const MOST_KEPT: usize = 32;
/// Rows × (columns of a refinement step)² × tracks that tuning may spend.
/// It is counted and not timed, so that the clock never changes a model.
const BUDGET: f64 = 1.2e9;
/// Each split keeps the sums of the whole pool, so a pool past this size gets few splits.
const LARGE_POOL: usize = 1200;
/// Tuning looks at no fewer rows than this, if there are as many.
const LEAST_ROWS: f64 = 6000.0;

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

pub(crate) struct Plan {
    /// The rows that tracks grow on.
    pub folds: Folds,
    pub(super) wishes: Wishes,
    pub(super) sizes: Vec<usize>,
    /// The folds that judge, in the order of their choosers. The last chooser makes the final choice.
    pub(super) judges: Vec<usize>,
    pub(super) choosers: Vec<Chooser>,
}

/// 0, 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on, up to `most`.
fn ladder(most: usize) -> Vec<usize> {
    let next = |&size: &usize| Some(size + (1 << size.max(2).ilog2()) / 2);
    let below = std::iter::successors(Some(0), next).take_while(|&size| size < most);
    below.chain([most]).collect()
}

impl Plan {
    pub fn new(folds: &Folds, pool: &Basis, mut wishes: Wishes, rng: &mut impl Rng) -> Self {
        let (most, sizes) = match wishes.size {
            Size::Auto => (
                MOST_KEPT.min(pool.neurons()),
                ladder(MOST_KEPT.min(pool.neurons())),
            ),
            Size::Exactly(size) => (size, ladder(size.min(pool.neurons()))),
            Size::All => (pool.neurons(), vec![pool.neurons()]),
        };
        if wishes.size == Size::All || (wishes.refine.is_none() && most > 2 * MOST_KEPT) {
            wishes.refine = Some(false);
        }
        let (rows, count) = (folds.rows.len() as f64, folds.count());
        // Without refinement a track only factors sums, whatever the number of rows.
        let track = match wishes.refine {
            Some(false) => (most as f64).powi(3),
            _ => rows * ((most * (pool.inputs() + 2)) as f64).powi(2),
        };
        let mut affordable = BUDGET / track.max(1.0);
        if pool.neurons() > LARGE_POOL {
            affordable = affordable.min(4.0);
        }
        let chooser = |unseen: FoldSet, most: usize| Chooser {
            unseen,
            validating: (0..count)
                .filter(|&fold| !unseen.contains(fold))
                .take(most)
                .collect(),
        };
        let without = |fold: usize| FoldSet::NONE.with(fold);
        // Two choosers share each pair of held-out folds.
        if affordable >= (count * (count + 1) / 2) as f64 {
            let unseen = (0..count).map(without).chain([FoldSet::NONE]);
            let choosers = unseen.map(|unseen| chooser(unseen, count)).collect();
            return Self {
                folds: folds.clone(),
                wishes,
                sizes,
                judges: (0..count).collect(),
                choosers,
            };
        }
        // One fold has rows enough to judge by. The final choice is then the one that it judged.
        let tracks = 1 << ((0.5 * affordable) as usize).max(1).ilog2();
        let folds = match wishes.refine {
            Some(false) => folds.clone(),
            _ => folds.thinned((0.5 * affordable * rows).max(LEAST_ROWS) as usize, rng),
        };
        Self {
            folds,
            wishes,
            sizes,
            judges: vec![0],
            choosers: vec![chooser(without(0), tracks)],
        }
    }

    /// For a caller that measures the error itself.
    pub fn without_judges(mut self) -> Self {
        self.judges.clear();
        self.choosers.drain(..self.choosers.len() - 1);
        self
    }
}
