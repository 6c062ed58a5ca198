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
pub struct Wishes {
    pub size: Size,
    pub refine: Option<bool>,
    pub ridge: Option<f64>,
}

pub struct Plan {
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
        let mut needed = (LEAST_VALIDATING_ROWS * count as f64 / rows).ceil() as usize;
        if pool.neurons() > LARGE_POOL {
            affordable = affordable.min(2.0 * SPLITS_OF_A_LARGE_POOL as f64);
            needed = needed.min(SPLITS_OF_A_LARGE_POOL);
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
        // One fold judges. The final choice is then the one that it judged.
        let tracks = needed.max(1 << ((0.5 * affordable) as usize).max(1).ilog2());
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

    /// For a caller that measures the error itself. A fold that was kept to judge validates instead.
    pub fn without_judges(mut self) -> Self {
        self.choosers.drain(..self.choosers.len() - 1);
        let Chooser { unseen, validating } = &mut self.choosers[0];
        validating.extend(self.judges.drain(..).filter(|&fold| unseen.contains(fold)));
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
        let wishes = Wishes {
            size: Size::Auto,
            refine: None,
            ridge: None,
        };
        Plan::new(&folds, &pool, wishes, &mut rng)
    }

    fn validating_rows(plan: &Plan) -> usize {
        let folds = &plan.choosers.last().unwrap().validating;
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
            let plan = plan(280, inputs).without_judges();
            assert_eq!(validating_rows(&plan), 280);
            assert_eq!(plan.choosers[0].unseen, FoldSet::NONE);
        }
    }
}
