//! How much of a nested cross-validation the rows allow in about a second.

use super::folds::{FoldSet, Folds};
use super::search::InnerSplit;
use crate::basis::HiddenLayer;
use rand::Rng;

/// The most neurons that are kept unasked.
pub(crate) const MOST_KEPT: usize = 32;
/// Rows × (columns of a refinement step)² × tracks that tuning may spend.
/// It is counted and not timed, so that the clock never changes a model.
const BUDGET: f64 = 1.2e9;
/// Each split keeps the sums of the whole pool, so a pool past this size gets few splits.
const LARGE_POOL: usize = 1200;
const SPLITS_OF_A_LARGE_POOL: usize = 2;
/// Whatever the budget, a choice is validated on this many rows, or on all that it may see.
/// On one small fold, chance picks the winner among a hundred candidates.
const LEAST_VALIDATING_ROWS: f64 = 600.0;
/// Tuning looks at no fewer rows than this, if there are as many.
const LEAST_ROWS: f64 = 6000.0;

/// How many of the pool's neurons to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Auto,
    Exactly(usize),
    /// The whole pool, as it is.
    All,
}

/// What the user has fixed. `None` leaves a setting to cross-validation.
#[derive(Clone, Copy, Debug)]
pub struct Overrides {
    pub size: Size,
    pub refine: Option<bool>,
    pub ridge: Option<f64>,
}

pub struct Plan {
    /// The rows that tracks grow on.
    pub folds: Folds,
    pub(super) overrides: Overrides,
    pub(super) sizes: Vec<usize>,
    /// The folds that judge, in the order of their inner splits. The last inner split makes the final choice.
    pub(super) outer_folds: Vec<usize>,
    pub(super) inner_splits: Vec<InnerSplit>,
}

/// 0, 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on, up to `most`.
fn ladder(most: usize) -> Vec<usize> {
    let next = |&size: &usize| Some(size + (1 << size.max(2).ilog2()) / 2);
    let below = std::iter::successors(Some(0), next).take_while(|&size| size < most);
    below.chain([most]).collect()
}

impl Plan {
    pub fn new(
        folds: &Folds,
        pool: &HiddenLayer,
        mut overrides: Overrides,
        rng: &mut impl Rng,
    ) -> Self {
        let (most, sizes) = match overrides.size {
            Size::Auto => (
                MOST_KEPT.min(pool.neurons()),
                ladder(MOST_KEPT.min(pool.neurons())),
            ),
            Size::Exactly(size) => (size, ladder(size.min(pool.neurons()))),
            Size::All => (pool.neurons(), vec![pool.neurons()]),
        };
        if overrides.size == Size::All || (overrides.refine.is_none() && most > 2 * MOST_KEPT) {
            overrides.refine = Some(false);
        }
        let (rows, count) = (folds.rows.len() as f64, folds.count());
        // Without refinement a track only factors sums, whatever the number of rows.
        let track = match overrides.refine {
            Some(false) => (most as f64).powi(3),
            _ => rows * ((most * (pool.inputs() + 2)) as f64).powi(2),
        };
        let mut affordable = BUDGET / track.max(1.0);
        let mut needed = (LEAST_VALIDATING_ROWS * count as f64 / rows).ceil() as usize;
        if pool.neurons() > LARGE_POOL {
            affordable = affordable.min(2.0 * SPLITS_OF_A_LARGE_POOL as f64);
            needed = needed.min(SPLITS_OF_A_LARGE_POOL);
        }
        let inner_split = |unseen: FoldSet, most: usize| InnerSplit {
            unseen,
            validating: (0..count)
                .filter(|&fold| !unseen.contains(fold))
                .take(most)
                .collect(),
        };
        let without = |fold: usize| FoldSet::NONE.with(fold);
        // Two inner splits share each pair of held-out folds.
        if affordable >= (count * (count + 1) / 2) as f64 {
            let unseen = (0..count).map(without).chain([FoldSet::NONE]);
            let inner_splits = unseen.map(|unseen| inner_split(unseen, count)).collect();
            return Self {
                folds: folds.clone(),
                overrides,
                sizes,
                outer_folds: (0..count).collect(),
                inner_splits,
            };
        }
        // There is one outer fold. The final choice is then the one that it judged.
        let tracks = needed.max(1 << ((0.5 * affordable) as usize).max(1).ilog2());
        let folds = match overrides.refine {
            Some(false) => folds.clone(),
            _ => folds.thinned((0.5 * affordable * rows).max(LEAST_ROWS) as usize, rng),
        };
        Self {
            folds,
            overrides,
            sizes,
            outer_folds: vec![0],
            inner_splits: vec![inner_split(without(0), tracks)],
        }
    }

    /// For a caller that measures the error itself. A fold that was kept to judge validates instead.
    pub fn without_outer_folds(mut self) -> Self {
        self.inner_splits.drain(..self.inner_splits.len() - 1);
        let InnerSplit { unseen, validating } = &mut self.inner_splits[0];
        validating.extend(
            self.outer_folds
                .drain(..)
                .filter(|&fold| unseen.contains(fold)),
        );
        *unseen = FoldSet::NONE;
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tune::{Rows, pool};
    use nalgebra::DMatrix;
    use rand::SeedableRng;

    fn plan(rows: usize, inputs: usize) -> Plan {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let mut draw = |width| DMatrix::from_fn(rows, width, |_, _| rng.random_range(-1.0..1.0));
        let table = Rows {
            inputs: draw(inputs),
            outputs: draw(1),
        };
        let pool = pool::draw(&table, MOST_KEPT, &mut rng);
        let folds = Folds::deal(table, &(0..rows).collect::<Vec<_>>(), &mut rng);
        let overrides = Overrides {
            size: Size::Auto,
            refine: None,
            ridge: None,
        };
        Plan::new(&folds, &pool, overrides, &mut rng)
    }

    fn validating_rows(plan: &Plan) -> usize {
        let folds = &plan.inner_splits.last().unwrap().validating;
        folds.iter().map(|&fold| plan.folds.part(fold).len()).sum()
    }

    #[test]
    fn many_inputs_never_leave_the_choice_to_a_few_rows() {
        assert_eq!(validating_rows(&plan(280, 50)), 224);
        assert_eq!(validating_rows(&plan(1600, 12)), 640);
        assert_eq!(validating_rows(&plan(5000, 12)), 1000);
    }

    #[test]
    fn with_no_judge_every_fold_validates_once() {
        for inputs in [2, 50] {
            let plan = plan(280, inputs).without_outer_folds();
            assert_eq!(validating_rows(&plan), 280);
            assert_eq!(plan.inner_splits[0].unseen, FoldSet::NONE);
        }
    }
}
