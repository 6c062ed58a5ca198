//! Greedy forward selection from the pool: orthogonal least squares with a ridge.

use super::dense::{Cholesky, add_product, add_scaled, column, column_mut, dot};
use super::features::fill;
use super::layer::Layer;
use super::prior::Prior;
use super::read_out::{Objective, ReadOut};
use super::rows::Rows;
use super::signs::Signs;
use super::sums::{BLOCK, NormalEquations, blocks, sum_shares, weigh};
use crate::basis::HiddenLayer;
use nalgebra::DMatrix;
use std::ops::Range;

/// A neuron with less than this share of itself outside the kept ones adds only rounding noise.
const LEAST_NOVELTY: f64 = 1e-13;

/// What the kept features leave unexplained of each feature of the pool.
pub(super) struct Selector<'a> {
    pool: &'a HiddenLayer,
    sums: &'a NormalEquations,
    /// For each kept feature, made orthogonal to those before it: its product with each of the pool's.
    directions: Vec<Vec<f64>>,
    /// The squared length, ridge included, of what is left of each feature.
    novelty: Vec<f64>,
    taken: Vec<bool>,
}

/// The products of the pool's features (rows) with those of `basis` (columns).
pub(super) fn overlap(
    pool: &HiddenLayer,
    basis: &HiddenLayer,
    rows: &Rows,
    prior: &Prior,
) -> DMatrix<f64> {
    type Fill<'a> = &'a (dyn Fn(&HiddenLayer, Range<usize>, &mut [f64]) + Sync);
    let products = |count, fill: Fill<'_>| {
        sum_shares(0..count, &|share| {
            let mut sum = DMatrix::zeros(pool.features(), basis.features());
            let mut offered = vec![0.0; BLOCK * pool.features()];
            let mut kept = vec![0.0; BLOCK * basis.features()];
            for block in blocks(share) {
                let offered = &mut offered[..block.len() * pool.features()];
                let kept = &mut kept[..block.len() * basis.features()];
                fill(pool, block.clone(), offered);
                fill(basis, block.clone(), kept);
                add_product(&mut sum, offered, kept, block.len());
            }
            sum
        })
    };
    let at_rows = products(rows.len(), &|layer, block, columns| {
        fill(layer, &rows.inputs, block.clone(), columns);
        weigh(columns, &rows.weights[block]);
    });
    let between = products(prior.len(), &|layer, block, columns| {
        prior.fill(block, columns, |points, block, columns| {
            fill(layer, points, block, columns)
        });
    });
    at_rows + between * rows.count
}

/// The `count` neurons of the pool that would help a layer most, given what the constraints add to
/// the pool's `cross`. Without a `read_out` the constraints cannot be met yet, and only their pull counts.
pub(crate) fn pulled_neurons(
    pool: &HiddenLayer,
    pool_sums: &NormalEquations,
    layer: &Layer,
    rows: &Rows,
    read_out: Option<&DMatrix<f64>>,
    mut pull: DMatrix<f64>,
    count: usize,
) -> Vec<usize> {
    let overlap = overlap(pool, &layer.basis, rows, &Prior::none(pool.inputs()));
    if let Some(read_out) = read_out {
        pull += &pool_sums.cross - &overlap * read_out;
    }
    let emphasis = vec![1.0; pull.ncols()];
    let mut selector = Selector::new(
        pool,
        pool_sums,
        &NormalEquations::new(&layer.basis, rows),
        &overlap,
        layer.ridge,
    );
    selector.follow(pull, &emphasis, &Signs::default(), count)
}

impl<'a> Selector<'a> {
    /// `sums` are the pool's and `kept` those of the features so far, with their `overlap`.
    pub fn new(
        pool: &'a HiddenLayer,
        sums: &'a NormalEquations,
        kept: &NormalEquations,
        overlap: &DMatrix<f64>,
        ridge: f64,
    ) -> Self {
        let factor = Cholesky::new(kept.curvature(&kept.penalty(pool.first_neuron(), ridge)));
        let whitened = factor.whiten(&overlap.transpose());
        let ridge = sums.usable_ridge(ridge);
        let novelty = |feature| {
            sums.gram[(feature, feature)] + ridge - whitened.column(feature).norm_squared()
        };
        Self {
            pool,
            sums,
            directions: whitened
                .row_iter()
                .map(|row| row.iter().copied().collect())
                .collect(),
            novelty: (0..pool.features()).map(novelty).collect(),
            taken: (0..pool.features())
                .map(|feature| feature < pool.first_neuron())
                .collect(),
        }
    }

    /// How steeply the objective falls along each feature of the pool, for each output.
    fn descent(
        &self,
        objective: &Objective<'_>,
        overlap: &DMatrix<f64>,
        read_out: &ReadOut,
    ) -> DMatrix<f64> {
        let mut descent = &self.sums.cross - overlap * &read_out.weights;
        let width = self.pool.features();
        for (block, excess) in objective.constraints.blocks.iter().zip(&read_out.excess) {
            if excess.probes.is_empty() {
                continue;
            }
            let design = block.at(&excess.probes).design(self.pool, 0);
            for (place, &output) in block.outputs.iter().enumerate() {
                let stiffness =
                    objective.stiffness(block, self.sums.rows) / objective.emphasis[output];
                for feature in 0..width {
                    descent[(feature, output)] -=
                        stiffness * dot(column(&design, place * width + feature), &excess.amounts);
                }
            }
        }
        descent
    }

    /// The `count` neurons that lower the objective most, one after another, from `read_out` on.
    pub fn pick(
        &mut self,
        count: usize,
        objective: &Objective<'_>,
        overlap: &DMatrix<f64>,
        read_out: &ReadOut,
    ) -> Vec<usize> {
        self.follow(
            self.descent(objective, overlap, read_out),
            objective.emphasis,
            &objective.constraints.signs,
            count,
        )
    }

    fn follow(
        &mut self,
        mut descent: DMatrix<f64>,
        emphasis: &[f64],
        signs: &Signs,
        count: usize,
    ) -> Vec<usize> {
        let allowed: Vec<_> = (0..emphasis.len())
            .map(|output| signs.on_read_out(self.pool, output))
            .collect();
        let mut picked = Vec::new();
        for _ in 0..count {
            let is_novel = |feature: usize| {
                self.novelty[feature] > LEAST_NOVELTY * self.sums.gram[(feature, feature)]
            };
            let gain = |feature: usize| {
                let slopes = emphasis.iter().enumerate();
                let squares: f64 = slopes
                    .map(|(output, emphasis)| {
                        let [low, high] = allowed[output][feature];
                        emphasis * descent[(feature, output)].max(low).min(high).powi(2)
                    })
                    .sum();
                if is_novel(feature) {
                    squares / self.novelty[feature]
                } else {
                    0.0
                }
            };
            let gains = (0..self.taken.len())
                .filter(|&feature| !self.taken[feature])
                .map(|feature| (feature, gain(feature)));
            let Some((best, _)) = gains.max_by(|a, b| a.1.total_cmp(&b.1)) else {
                break;
            };
            if is_novel(best) {
                self.remove(best, &mut descent);
            }
            self.taken[best] = true;
            picked.push(best - self.pool.first_neuron());
        }
        picked
    }

    /// Takes what is new in `feature` out of all the others.
    fn remove(&mut self, feature: usize, descent: &mut DMatrix<f64>) {
        let mut direction = column(&self.sums.gram, feature).to_vec();
        for earlier in &self.directions {
            add_scaled(&mut direction, -earlier[feature], earlier);
        }
        let length = self.novelty[feature].sqrt();
        for (share, novelty) in direction.iter_mut().zip(&mut self.novelty) {
            *share /= length;
            *novelty -= *share * *share;
        }
        for output in 0..descent.ncols() {
            let explained = descent[(feature, output)] / length;
            add_scaled(column_mut(descent, output), -explained, &direction);
        }
        self.directions.push(direction);
    }
}
