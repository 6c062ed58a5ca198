//! Rows dealt into folds for cross-validation.

use super::rows::Rows;
use rand::Rng;
use rand::seq::SliceRandom;

/// A set of folds, one bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FoldSet(u16);

impl FoldSet {
    pub const NONE: Self = Self(0);

    pub fn with(self, fold: usize) -> Self {
        Self(self.0 | 1 << fold)
    }

    pub fn contains(self, fold: usize) -> bool {
        self.0 & 1 << fold != 0
    }
}

#[derive(Clone, Debug)]
pub struct Folds {
    pub rows: Rows,
    /// The fold of each row.
    fold_of: Vec<usize>,
    count: usize,
}

impl Folds {
    /// One fold to fit, one to choose by and one to score the choice.
    pub const FEWEST: usize = 3;
    const MOST: usize = 5;

    /// Deals the rows at random, keeping together those of one unit. Units are numbered from 0 with no gap.
    pub fn deal(rows: Rows, unit_of: &[usize], rng: &mut impl Rng) -> Self {
        let mut sizes = vec![0_usize; unit_of.iter().max().map_or(0, |last| last + 1)];
        unit_of.iter().for_each(|&unit| sizes[unit] += 1);
        let count = sizes.len().min(Self::MOST);
        let mut units: Vec<usize> = (0..sizes.len()).collect();
        units.shuffle(rng);
        // Large units go first, so that the small ones can even the folds out.
        units.sort_by_key(|&unit| {
            std::cmp::Reverse((sizes[unit] * 4 * count / unit_of.len()).min(2))
        });
        let (mut filled, mut fold_of_unit) = (vec![0; count], vec![0; sizes.len()]);
        for unit in units {
            let emptiest = (0..count).min_by_key(|&fold| filled[fold]).unwrap_or(0);
            filled[emptiest] += sizes[unit];
            fold_of_unit[unit] = emptiest;
        }
        // The largest unit lands in the last fold, which is the least often held out.
        let fold_of = unit_of
            .iter()
            .map(|&unit| count - 1 - fold_of_unit[unit])
            .collect();
        Self {
            rows,
            fold_of,
            count,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    fn matching(&self, wanted: impl Fn(usize) -> bool) -> Rows {
        let indices: Vec<usize> = (0..self.rows.len())
            .filter(|&row| wanted(self.fold_of[row]))
            .collect();
        self.rows.select(&indices)
    }

    /// The places of a fold's rows.
    pub(crate) fn members(&self, fold: usize) -> Vec<usize> {
        (0..self.rows.len())
            .filter(|&row| self.fold_of[row] == fold)
            .collect()
    }

    /// Keeps the rows at each input's ends out of every fold. Without them a fit has to
    /// extrapolate, which the model itself never does, and one steep end would drown all else.
    /// With so few rows that they could empty a fold, they stay where they are.
    pub fn keep_ends(&mut self, unit_of: &[usize]) {
        let mut sizes = vec![0; self.rows.len()];
        unit_of.iter().for_each(|&unit| sizes[unit] += 1);
        let ends = self
            .rows
            .inputs
            .column_iter()
            .flat_map(|input| [input.imin(), input.imax()]);
        let ends: Vec<usize> = ends.map(|row| unit_of[row]).collect();
        let smallest = (0..self.count).map(|fold| self.members(fold).len()).min();
        if Some(ends.iter().map(|&unit| sizes[unit]).sum()) < smallest {
            for (fold, _) in self
                .fold_of
                .iter_mut()
                .zip(unit_of)
                .filter(|(_, unit)| ends.contains(unit))
            {
                *fold = self.count;
            }
        }
    }

    pub fn part(&self, fold: usize) -> Rows {
        self.matching(|other| other == fold)
    }

    /// Each fold, and then the rows of none.
    pub fn parts(&self) -> Vec<Rows> {
        (0..=self.count).map(|fold| self.part(fold)).collect()
    }

    pub(crate) fn without(&self, held: FoldSet) -> Rows {
        self.matching(|fold| !held.contains(fold))
    }

    /// About `most` of the rows, drawn at random, and at least one of each fold.
    pub fn thinned(&self, most: usize, rng: &mut impl Rng) -> Self {
        let share = most as f64 / self.rows.len() as f64;
        let mut started = vec![false; self.count + 1];
        let mut keeps = |row: usize| {
            let fold = self.fold_of[row];
            !std::mem::replace(&mut started[fold], true)
                || fold == self.count
                || rng.random::<f64>() < share
        };
        let indices: Vec<usize> = (0..self.rows.len()).filter(|&row| keeps(row)).collect();
        Self {
            rows: self.rows.select(&indices),
            fold_of: indices.iter().map(|&row| self.fold_of[row]).collect(),
            count: self.count,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tune::number;
    use nalgebra::DMatrix;
    use rand::SeedableRng;

    #[test]
    fn a_unit_stays_in_one_fold_and_the_folds_are_even() {
        let (units, count) = number((0..1000).map(|row| row * row % 101));
        let inputs = DMatrix::from_fn(1000, 1, |row, _| units[row] as f64);
        let rows = Rows::new(inputs.clone(), inputs);
        let folds = Folds::deal(rows, &units, &mut rand_chacha::ChaCha8Rng::seed_from_u64(0));
        let distinct = |part: &Rows| number(part.inputs.iter().map(|x| x.to_bits())).1;
        assert_eq!(folds.parts().iter().map(distinct).sum::<usize>(), count);
        assert!(
            folds.parts()[..5]
                .iter()
                .all(|part| part.len().abs_diff(200) < 25)
        );
    }
}
