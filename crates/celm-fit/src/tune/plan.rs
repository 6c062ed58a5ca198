//! What to try, and on how many folds: as much as the rows allow in about a second.

use super::folds::{FoldSet, Folds};
use super::rows::Rows;
use crate::basis::HiddenLayer;
use rand::Rng;

/// The most neurons that are kept unasked.
pub const MOST_KEPT: usize = 32;
/// Rows × (columns of a refinement step)² × growth paths that tuning may spend.
/// It is counted and not timed, so that a machine's speed does not change a model.
const BUDGET: f64 = 6e8;
/// Each split keeps the sums of the whole pool, so a pool past this size gets few splits.
const LARGE_POOL: usize = 1200;
const SPLITS_OF_A_LARGE_POOL: usize = 2;
/// Whatever the budget, a choice is validated on this many rows, or on all of them.
/// On one small fold, chance picks the winner among a hundred candidates.
const LEAST_VALIDATING_ROWS: f64 = 600.0;
/// Tuning looks at no fewer rows than this, if there are as many.
const LEAST_ROWS: f64 = 6000.0;

const MOST_SWAPS: usize = 6;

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
    /// The papers' methods have none.
    pub has_prior: bool,
    /// A trial fit is not, and tries only one regime of weights.
    pub is_thorough: bool,
}

impl Overrides {
    pub const NONE: Self = Self {
        size: Size::Auto,
        refine: None,
        ridge: None,
        has_prior: true,
        is_thorough: false,
    };

    /// The most neurons that a layer may have.
    pub(crate) fn most(self, pool: &HiddenLayer) -> usize {
        match self.size {
            Size::Auto => MOST_KEPT.min(pool.neurons()),
            Size::Exactly(size) => size.min(pool.neurons()),
            Size::All => pool.neurons(),
        }
    }

    pub(super) fn at_full_size(self, pool: &HiddenLayer) -> Self {
        let size = Size::Exactly(self.most(pool));
        Self { size, ..self }
    }

    pub(super) fn refines(self, pool: &HiddenLayer) -> bool {
        self.size != Size::All && self.refine.unwrap_or(self.most(pool) <= 2 * MOST_KEPT)
    }

    /// 0, 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on, leaving room for `reserved` more neurons.
    pub(super) fn sizes(self, pool: &HiddenLayer, reserved: usize) -> Vec<usize> {
        let most = self.most(pool) - reserved;
        let next =
            |&size: &usize| (self.size != Size::All).then(|| size + (1 << size.max(2).ilog2()) / 2);
        let below = std::iter::successors(Some(0), next).take_while(|&size| size < most);
        below.chain([most]).collect()
    }
}

/// The rows of the prior that refinement can afford. Each costs as much as a row of data.
pub(super) fn sags(inputs: usize) -> usize {
    (BUDGET / ((MOST_KEPT * (inputs + 2)) as f64).powi(2)) as usize
}

/// How often a network of this size can try to swap neurons on these rows.
pub(super) fn swaps(rows: &Rows, size: usize) -> usize {
    let step = rows.len() as f64 * ((size * (rows.inputs.ncols() + 2)) as f64).powi(2);
    ((0.2 * BUDGET / step) as usize).min(MOST_SWAPS)
}

/// The rows to grow on, and the folds that each growth path holds out. Two folds are the fewest:
/// each is scored with the choice that the others make.
pub(super) fn splits(
    folds: &Folds,
    pool: &HiddenLayer,
    overrides: Overrides,
    rng: &mut impl Rng,
) -> (Folds, Vec<FoldSet>) {
    let (rows, most) = (folds.rows.len() as f64, overrides.most(pool));
    // Without refinement a path only factors sums, whatever the number of rows.
    let (path, folds) = if overrides.refines(pool) {
        let each_row = ((most * (pool.inputs() + 2)) as f64).powi(2);
        (
            rows * each_row,
            folds.thinned((BUDGET / each_row).max(LEAST_ROWS) as usize, rng),
        )
    } else {
        ((most as f64).powi(3), folds.clone())
    };
    let needed = (LEAST_VALIDATING_ROWS * folds.count() as f64 / rows).ceil() as usize;
    let mut paths = needed.max((BUDGET / path) as usize).min(folds.count());
    if pool.neurons() > LARGE_POOL {
        paths = paths.min(SPLITS_OF_A_LARGE_POOL);
    }
    let held = match paths {
        1 => vec![FoldSet::NONE.with(0).with(1)],
        _ => (0..paths).map(|fold| FoldSet::NONE.with(fold)).collect(),
    };
    (folds, held)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tune::pool;
    use nalgebra::DMatrix;
    use rand::SeedableRng;

    fn validating_rows(rows: usize, inputs: usize) -> usize {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let mut draw = |width| DMatrix::from_fn(rows, width, |_, _| rng.random_range(-1.0..1.0));
        let table = Rows::new(draw(inputs), draw(1));
        let pool = pool::draw(&table, MOST_KEPT, &mut rng);
        let folds = Folds::deal(table, &(0..rows).collect::<Vec<_>>(), &mut rng);
        let (folds, splits) = splits(&folds, &pool, Overrides::NONE, &mut rng);
        splits
            .iter()
            .map(|&held| rows - folds.without(held).len())
            .sum()
    }

    #[test]
    fn many_inputs_never_leave_the_choice_to_a_few_rows() {
        assert_eq!(validating_rows(280, 50), 280);
        assert_eq!(validating_rows(1600, 12), 640);
        assert_eq!(validating_rows(5000, 12), 2000);
    }
}
