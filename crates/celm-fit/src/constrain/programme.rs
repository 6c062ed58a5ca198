//! Ridge regression under linear conditions on the read-out.
//!
//! With gram + penalty = L·Lᵀ and v = Lᵀ·(read-out − free read-out), the cost is |v|². So the
//! factor is found once, and each solve is a small problem in the conditions that may bind.

use super::least_distance::{self, Shortest};
use super::row::Row;
use crate::basis::RidgeProblem;
use celm_base::error::{Error, ErrorKind, Result};
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

/// A condition is tried again next time if it is met by less than this part of the step's length.
const NEARLY_BINDING: f64 = 1e-4;

pub(crate) struct Programme {
    /// L; none for the identity.
    factor: Option<DMatrix<f64>>,
    /// The read-out under no conditions.
    pub free: DMatrix<f64>,
    conditions: Vec<Condition>,
    /// The sum of squared errors of the free read-out, the sum that the latest step adds, and the
    /// number of values that they are over.
    errors: [f64; 3],
}

/// A row's value is `at_free + length · direction·v`.
struct Condition {
    direction: DMatrix<f64>,
    length: f64,
    at_free: f64,
    /// One bit for each output that it names.
    outputs: u16,
    is_tried: bool,
}

pub(crate) struct Solution {
    /// None if the conditions conflict, or the solver failed.
    pub read_out: Option<DMatrix<f64>>,
    /// For each row, how hard it pulls; zero where it does not bind. With no read-out, the rows
    /// with these factors should add up to a contradiction.
    pub multipliers: Vec<f64>,
}

impl Programme {
    pub fn new(ridge: &RidgeProblem) -> Result<Self> {
        let largest = ridge.gram.diagonal().max();
        // Too few rows, or no ridge, leave the matrix singular.
        let jitters = [0.0, 1e-14, 1e-12, 1e-10, 1e-8];
        let factored = jitters.into_iter().find_map(|jitter| {
            let mut matrix = ridge.gram.clone();
            matrix.set_diagonal(
                &(ridge.gram.diagonal() + &ridge.penalty).add_scalar(jitter * largest),
            );
            matrix
                .cholesky()
                .filter(|found| found.l_dirty().diagonal().min().powi(2) > 1e-15 * largest)
        });
        let message = "the least-squares problem has no solution; set `ridge` under [model]";
        let factored = factored.ok_or_else(|| Error::new(ErrorKind::Data, message))?;
        let free = factored.solve(&ridge.cross);
        let values = ridge.rows * free.ncols() as f64;
        Ok(Self {
            errors: [
                (ridge.squares - free.dot(&ridge.cross)).max(0.0),
                0.0,
                values,
            ],
            free,
            factor: Some(factored.unpack()),
            conditions: Vec::new(),
        })
    }

    /// Seeks the smallest read-out, whatever the data.
    pub fn smallest(features: usize, outputs: usize) -> Self {
        Self {
            factor: None,
            errors: [1.0, 0.0, 1.0],
            free: DMatrix::zeros(features, outputs),
            conditions: Vec::new(),
        }
    }

    /// The root-mean-square error of the latest read-out, in output spreads.
    pub fn error(&self) -> f64 {
        let [free, added, values] = self.errors;
        ((free + added) / values).sqrt()
    }

    pub fn add(&mut self, rows: &[Row]) {
        let conditions: Vec<_> = rows.par_iter().map(|row| self.condition(row)).collect();
        self.conditions.extend(conditions);
    }

    fn condition(&self, row: &Row) -> Condition {
        let mut direction = row.matrix(self.free.nrows());
        let at_free = direction.dot(&self.free) + row.rest.middle();
        let mut outputs = 0;
        for (output, mut column) in direction
            .column_iter_mut()
            .enumerate()
            .filter(|(_, c)| c.amax() > 0.0)
        {
            outputs |= 1 << output;
            if let Some(factor) = &self.factor {
                factor.solve_lower_triangular_unchecked_mut(&mut column);
            }
        }
        let length = direction.norm();
        Condition {
            direction: direction.unscale(length.max(f64::MIN_POSITIVE)),
            length,
            at_free,
            outputs,
            is_tried: true,
        }
    }

    /// The best read-out with which each row, in the order added, is at least its aim.
    pub fn solve(&mut self, aims: &[f64]) -> Solution {
        let lower_bounds: Vec<_> = self
            .conditions
            .iter()
            .zip(aims)
            .map(|(c, aim)| (aim - c.at_free) / c.length)
            .collect();
        let mut multipliers = vec![0.0; lower_bounds.len()];
        // A row that no weight moves, and that is not met.
        if let Some(stuck) = lower_bounds
            .iter()
            .position(|&lower_bound| lower_bound == f64::INFINITY)
        {
            multipliers[stuck] = 1.0;
            return Solution {
                read_out: None,
                multipliers,
            };
        }
        let groups = self.independent_groups();
        let solved: Vec<_> = groups
            .par_iter()
            .map(|&group| self.solve_group(group, &lower_bounds))
            .collect();
        let feasible = solved.iter().all(|(step, _)| step.is_some());
        let mut total = DMatrix::zeros(self.free.nrows(), self.free.ncols());
        for (step, tried) in solved
            .into_iter()
            .filter(|(step, _)| step.is_some() == feasible)
        {
            let length = step.as_ref().map_or(0.0, DMatrix::norm);
            for (place, multiplier) in tried {
                let condition = &mut self.conditions[place];
                multipliers[place] = multiplier / condition.length;
                let spare = step.as_ref().map_or(0.0, |step| {
                    condition.direction.dot(step) - lower_bounds[place]
                });
                condition.is_tried = multiplier > 0.0 || spare < NEARLY_BINDING * length;
            }
            total += step.unwrap_or_else(|| total.scale(0.0));
        }
        if feasible {
            self.errors[1] = total.norm_squared();
        }
        if let Some(factor) = &self.factor {
            factor.tr_solve_lower_triangular_unchecked_mut(&mut total);
        }
        Solution {
            read_out: feasible.then(|| total + &self.free),
            multipliers,
        }
    }

    /// Sets of outputs, as bits, that no condition ties to one another.
    fn independent_groups(&self) -> Vec<u16> {
        let mut groups: Vec<u16> = Vec::new();
        for condition in self
            .conditions
            .iter()
            .filter(|condition| condition.outputs != 0)
        {
            let tied = groups
                .iter()
                .filter(|&group| group & condition.outputs != 0);
            let merged = tied.fold(condition.outputs, |merged, group| merged | group);
            groups.retain(|group| group & merged == 0);
            groups.push(merged);
        }
        groups
    }

    /// Solves for the conditions that bound last time, and adds others as they prove to be broken.
    fn solve_group(
        &self,
        group: u16,
        lower_bounds: &[f64],
    ) -> (Option<DMatrix<f64>>, Vec<(usize, f64)>) {
        let (features, outputs) = self.free.shape();
        let outputs: Vec<_> = (0..outputs)
            .filter(|output| group >> output & 1 == 1)
            .collect();
        let members =
            (0..lower_bounds.len()).filter(|&place| self.conditions[place].outputs & group != 0);
        let (mut tried, mut waiting): (Vec<_>, Vec<_>) =
            members.partition(|&place| self.conditions[place].is_tried);
        loop {
            let columns = tried.iter().map(|&place| &self.conditions[place].direction);
            let entries = columns.flat_map(|direction| {
                outputs
                    .iter()
                    .flat_map(|&y| &direction.as_slice()[y * features..][..features])
            });
            let directions =
                DMatrix::from_iterator(features * outputs.len(), tried.len(), entries.copied());
            let tried_lower_bounds: Vec<_> =
                tried.iter().map(|&place| lower_bounds[place]).collect();
            let Shortest { step, multipliers } =
                least_distance::solve(directions, &tried_lower_bounds);
            let step = step.map(|step| self.spread(&step, &outputs));
            let is_broken = |place: &mut usize| {
                step.as_ref().is_some_and(|step| {
                    self.conditions[*place].direction.dot(step) < lower_bounds[*place]
                })
            };
            let broken: Vec<_> = waiting.extract_if(.., is_broken).collect();
            if broken.is_empty() {
                return (step, tried.into_iter().zip(multipliers).collect());
            }
            tried.extend(broken);
        }
    }

    fn spread(&self, step: &DVector<f64>, outputs: &[usize]) -> DMatrix<f64> {
        let mut spread = DMatrix::zeros(self.free.nrows(), self.free.ncols());
        for (&output, part) in outputs
            .iter()
            .zip(step.as_slice().chunks(self.free.nrows()))
        {
            spread.column_mut(output).copy_from_slice(part);
        }
        spread
    }
}
