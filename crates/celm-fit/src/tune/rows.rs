//! Rows in memory, in the fit's scaled units.

use nalgebra::DMatrix;
use std::collections::HashMap;
use std::hash::Hash;

/// Numbers the distinct keys in the order that they appear. Returns each key's number, and their count.
pub fn number<Key: Hash + Eq>(keys: impl IntoIterator<Item = Key>) -> (Vec<usize>, usize) {
    let mut seen = HashMap::new();
    let numbers = keys.into_iter().map(|key| {
        let next = seen.len();
        *seen.entry(key).or_insert(next)
    });
    (numbers.collect(), seen.len())
}

/// One matrix row for each data row. Inputs lie within ±1, and outputs have about unit spread.
#[derive(Clone, Debug)]
pub struct Rows {
    pub inputs: DMatrix<f64>,
    pub outputs: DMatrix<f64>,
    /// The weight of each row's squared error. They are positive, and typically near 1.
    pub weights: Vec<f64>,
    /// How many rows of data these stand for.
    pub(super) count: f64,
}

impl Rows {
    /// Rows of equal weight.
    pub fn new(inputs: DMatrix<f64>, outputs: DMatrix<f64>) -> Self {
        Self {
            weights: vec![1.0; inputs.nrows()],
            count: inputs.nrows() as f64,
            inputs,
            outputs,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.inputs.nrows()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn select(&self, indices: &[usize]) -> Self {
        Self {
            inputs: self.inputs.select_rows(indices),
            outputs: self.outputs.select_rows(indices),
            weights: indices.iter().map(|&row| self.weights[row]).collect(),
            count: indices.len() as f64,
        }
    }

    /// With each weight multiplied by a factor, and without the rows whose factor is zero.
    pub fn reweighted(&self, factors: &[f64]) -> Self {
        let kept: Vec<usize> = (0..self.len()).filter(|&row| factors[row] > 0.0).collect();
        let mut rows = self.select(&kept);
        rows.weights
            .iter_mut()
            .zip(kept)
            .for_each(|(weight, row)| *weight *= factors[row]);
        rows
    }

    /// Numbers the distinct points. Returns each row's number, and their count.
    pub fn points(&self) -> (Vec<usize>, usize) {
        let by_row = self.inputs.transpose().map(|x| (x + 0.0).to_bits());
        number(by_row.as_slice().chunks_exact(self.inputs.ncols()))
    }

    /// One row for each point, with the mean and the total weight of its repeats; and the
    /// variance among repeats, which is zero if there are none.
    pub(super) fn merged(&self) -> (Self, f64) {
        let (point_of, count) = self.points();
        let mut merged = self.select(&vec![0; count]);
        merged.weights.fill(0.0);
        merged.count = self.count;
        let mut scatter = 0.0;
        for (row, (&point, &weight)) in point_of.iter().zip(&self.weights).enumerate() {
            let (before, step) = (
                merged.weights[point],
                self.outputs.row(row) - merged.outputs.row(point),
            );
            let share = weight / (before + weight);
            scatter += before * share * step.norm_squared();
            let mean = merged.outputs.row(point) + step * share;
            merged.outputs.set_row(point, &mean);
            merged.inputs.set_row(point, &self.inputs.row(row));
            merged.weights[point] += weight;
        }
        let repeats = (self.len() - count) * self.outputs.ncols();
        (merged, scatter / repeats.max(1) as f64)
    }
}
