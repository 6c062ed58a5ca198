//! The Gauss–Newton model of the objective along the hidden parameters, with the read-out at its best.

use super::dense::{Cholesky, add_product, add_scaled, add_square, column, column_mut, dot};
use super::extent::Extent;
use super::features::fill;
use super::prior::Prior;
use super::read_out::{Objective, PINNING, ReadOut};
use super::rows::Rows;
use super::sums::NormalEquations;
use crate::basis::HiddenLayer;
use multiversion::multiversion;
use nalgebra::DMatrix;
use std::ops::Range;

/// A step s lowers the objective by about 2·descentᵀs − sᵀ·curvature·s.
pub(super) struct Quadratic {
    /// Its upper triangle.
    pub curvature: DMatrix<f64>,
    pub descent: Vec<f64>,
}

/// Writes σ′, and then σ′ times each input as measured in `extent`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn fill_slopes(activity: &[f64], points: &[f64], extent: &Extent, columns: &mut [f64]) {
    let (slopes, columns) = columns.split_at_mut(activity.len());
    for (slope, s) in slopes.iter_mut().zip(activity) {
        *slope = 0.25 - s * s;
    }
    let inputs = points
        .chunks_exact(activity.len())
        .zip(columns.chunks_exact_mut(activity.len()));
    for (input, (values, column)) in inputs.enumerate() {
        let (middle, stretch) = (extent.middle[input], extent.reach[input].recip());
        for ((entry, slope), value) in column.iter_mut().zip(&*slopes).zip(values) {
            *entry = slope * (value - middle) * stretch;
        }
    }
}

/// The sums of the features and, after them, of each neuron's slope along each of its parameters.
///
/// They serve every output, which differ only by their read-out weights.
pub(super) fn extended_sums(
    basis: &HiddenLayer,
    rows: &Rows,
    prior: &Prior,
    extent: &Extent,
) -> NormalEquations {
    let (width, inputs) = (basis.features(), basis.inputs());
    NormalEquations::of_features(
        width + basis.neurons() * (inputs + 1),
        rows,
        prior,
        |points: &DMatrix<f64>, block: Range<usize>, columns: &mut [f64]| {
            let length = block.len();
            let (values, slopes) = columns.split_at_mut(width * length);
            fill(basis, points, block, values);
            let (points, activity) = values[length..].split_at(inputs * length);
            for (s, slopes) in activity
                .chunks_exact(length)
                .zip(slopes.chunks_exact_mut((inputs + 1) * length))
            {
                fill_slopes(s, points, extent, slopes);
            }
        },
    )
}

impl Quadratic {
    /// Each block's read-out is eliminated by its Schur complement.
    pub fn new(
        basis: &HiddenLayer,
        objective: &Objective<'_>,
        extended: &NormalEquations,
        read_out: &ReadOut,
        extent: &Extent,
    ) -> Self {
        let (width, each) = (basis.features(), basis.inputs() + 1);
        let count = each * basis.neurons();
        let plain = extended.select(&(0..width).collect::<Vec<_>>());
        let plain = plain.curvature(&plain.penalty(basis.first_neuron(), objective.ridge));
        let (mut curvature, mut descent) = (DMatrix::zeros(count, count), vec![0.0; count]);
        let mut absorbed = DMatrix::zeros(count, count);
        for (block, excess) in objective.constraints.blocks.iter().zip(&read_out.excess) {
            let mut own = objective.block_curvature(block, &plain);
            let mut mixed = DMatrix::zeros(own.nrows(), count);
            for (place, &output) in block.outputs.iter().enumerate() {
                let weights = column(&read_out.weights, output);
                let carried: Vec<f64> = (0..count)
                    .map(|p| weights[basis.first_neuron() + p / each])
                    .collect();
                for (p, sums) in curvature
                    .as_mut_slice()
                    .chunks_exact_mut(count.max(1))
                    .enumerate()
                {
                    let factor = objective.emphasis[output] * carried[p];
                    let (with_features, with_slopes) =
                        column(&extended.gram, width + p).split_at(width);
                    descent[p] += factor
                        * (extended.cross[(width + p, output)] - dot(with_features, weights));
                    add_scaled(
                        &mut column_mut(&mut mixed, p)[place * width..],
                        factor,
                        with_features,
                    );
                    for ((sum, product), carried) in
                        sums[..=p].iter_mut().zip(with_slopes).zip(&carried)
                    {
                        *sum += factor * product * carried;
                    }
                }
            }
            let stiffness = objective.stiffness(block, extended.rows);
            for &place in &excess.pinned {
                own[(place, place)] += stiffness * PINNING * PINNING;
            }
            if !excess.probes.is_empty() {
                let (probes, root) = (excess.probes.len(), stiffness.sqrt());
                let exceeded = block.at(&excess.probes);
                let design = exceeded.design(basis, 0) * root;
                let slopes = exceeded.hidden_slopes(basis, &read_out.weights, extent) * root;
                add_square(&mut own, design.as_slice(), probes);
                add_square(&mut curvature, slopes.as_slice(), probes);
                add_product(&mut mixed, design.as_slice(), slopes.as_slice(), probes);
                for (p, descent) in descent.iter_mut().enumerate() {
                    *descent -= root * dot(column(&slopes, p), &excess.amounts);
                }
            }
            let whitened = Cholesky::new(own).whiten(&mixed);
            add_square(&mut absorbed, whitened.as_slice(), whitened.nrows());
        }
        Self {
            curvature: curvature - absorbed,
            descent,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tune::network::Parameters;
    use crate::tune::{Penalty, SampledInequality, Term, pool};
    use rand::{Rng, SeedableRng};

    #[test]
    fn the_descent_matches_differences_of_the_penalised_cost() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(3);
        let mut draw = |rows| DMatrix::from_fn(rows, 2, |_, _| rng.random_range(-0.7..1.0));
        let rows = Rows::new(draw(80), draw(80));
        let term = |factor, output, along: &[usize]| Term {
            factor,
            output,
            along: along.to_vec(),
        };
        let terms = vec![
            term(1.0, 0, &[0, 1]),
            term(-0.5, 1, &[1]),
            term(0.3, 0, &[]),
        ];
        let constraints = Penalty::new(
            2,
            vec![SampledInequality {
                terms,
                points: draw(30),
                bounds: vec![-0.5; 30],
                weights: (0..30).map(|probe| 0.5 + 0.01 * f64::from(probe)).collect(),
                is_everywhere: true,
            }],
        );
        let objective = Objective {
            constraints: &constraints,
            ridge: 0.01,
            emphasis: &[0.6, 1.4],
        };
        let (basis, extent) = (pool::draw(&rows, 4, &mut rng), Extent::of(&rows));
        let prior = Prior::from_every_row(&rows, |_, _| [1.0, 2.0]);
        let solve = |basis: &HiddenLayer| {
            objective.solve(
                basis,
                &NormalEquations::with_prior(basis, &rows, &prior),
                None,
            )
        };
        let read_out = solve(&basis);
        assert!(read_out.penalty > 0.0);

        let quadratic = Quadratic::new(
            &basis,
            &objective,
            &extended_sums(&basis, &rows, &prior, &extent),
            &read_out,
            &extent,
        );
        for (place, descent) in quadratic.descent.iter().enumerate() {
            let [before, after] = [-1e-5, 1e-5].map(|shift| {
                let (mut parameters, mut moved) = (Parameters::of(&basis, &extent), basis.clone());
                parameters.values[place] += shift;
                parameters.write_to(&mut moved, &extent);
                solve(&moved).cost
            });
            assert!(
                ((before - after) / 4e-5 - descent).abs() < 1e-5,
                "parameter {place}"
            );
        }
    }
}
