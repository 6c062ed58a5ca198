//! What a candidate costs beside its error: rounding on the device, and work for the prover.
//!
//! Both are estimates that steer the choice. The real bound and the real proof come later.

use super::dense::{column, dot};
use super::features::{Derivative, centred_sigmoid};
use super::guide::{Penalty, SampledInequality};
use super::read_out::ReadOut;
use crate::basis::HiddenLayer;
use nalgebra::DMatrix;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::f64::consts::PI;

/// The relative error of one f32 operation.
const UNIT_ROUNDING: f64 = f32::EPSILON as f64 / 2.0;
/// Roughly the error of the device's σ.
const ACTIVATION_ERROR: f64 = 1.3e-7;
/// The rounding estimate, in units of an output's spread, past which the loss rises quickly.
/// A range is at least two spreads, so this is at most 0.05% of it.
pub(super) const ROUNDING_ALLOWANCE: f64 = 1e-3;

/// With fewer inputs than this, any network of the default size is proved in moments.
pub(super) const COSTLY_INPUTS: usize = 4;
/// Random descents of the prover's tree of cells, for each limit, and how deep they go at most.
const DESCENTS: usize = 12;
const DEEPEST: usize = 24;
/// The share of the slack at its centre that a cell has left at its tightest point, about.
const USABLE_SLACK: f64 = 0.15;
/// The least room between a fit and its bound, in scaled units, over any stretch that matters.
const LEAST_SLACK: f64 = 0.002;

#[derive(Clone, Debug)]
pub(super) struct Cost {
    /// The largest rounding bound on an output, in scaled units.
    pub rounding: f64,
    /// The guide's penalty that is left, which exact constraints will turn into error.
    pub penalty: f64,
    /// The prover's work, in the nominal seconds by which it budgets.
    pub proof: f64,
}

impl Cost {
    pub fn new(basis: &HiddenLayer, read_out: &ReadOut, guide: &Penalty) -> Self {
        Self {
            rounding: rounding(basis, &read_out.weights),
            penalty: read_out.penalty,
            proof: proof_seconds(basis, &read_out.weights, guide),
        }
    }
}

pub(super) fn rounding(basis: &HiddenLayer, read_out: &DMatrix<f64>) -> f64 {
    let (inputs, neurons) = (basis.inputs() as f64, basis.neurons() as f64);
    // A neuron errs by its activation, by its argument at a slope of up to ¼, and in the sums after it.
    let error = |neuron: usize| {
        let size = basis.weights.row(neuron).abs().sum() + basis.bias[neuron].abs();
        ACTIVATION_ERROR + UNIT_ROUNDING * (0.25 * (inputs + 1.0) * size + neurons.sqrt())
    };
    let errors: Vec<f64> = (0..basis.neurons()).map(error).collect();
    let sizes = read_out.abs();
    let of_output = |output| dot(&column(&sizes, output)[basis.first_neuron()..], &errors);
    (0..read_out.ncols()).map(of_output).fold(0.0, f64::max)
}

pub(super) fn proof_seconds(basis: &HiddenLayer, read_out: &DMatrix<f64>, guide: &Penalty) -> f64 {
    let inputs = basis.inputs();
    if inputs < COSTLY_INPUTS {
        return 0.0;
    }
    // The prover's polynomials have about this degree, and a cell costs in step with their terms.
    let degree = match inputs {
        ..=4 => 6,
        5..=6 => 5,
        7..=9 => 4,
        _ => 3,
    };
    let monomials = (1..=degree).fold(1.0, |count, power| {
        count * (inputs + power) as f64 / power as f64
    });
    let neurons = basis.neurons() as f64;
    let each_cell = 1e-9 * (200.0 * neurons + monomials * (40.0 + 0.6 * neurons));
    guide
        .limits()
        .map(|limit| each_cell * cells(basis, read_out, limit, degree))
        .sum()
}

/// How far σ's derivative of some order is from a polynomial, for arguments within `reach` of `middle`.
///
/// Chebyshev coefficients shrink at the rate that σ's poles at ±iπ allow.
fn remainder(order: usize, degree: usize, middle: f64, reach: f64) -> f64 {
    let axis = 0.5
        * (((middle - reach).powi(2) + PI * PI).sqrt()
            + ((middle + reach).powi(2) + PI * PI).sqrt());
    let distance = (axis * axis - reach * reach).sqrt();
    let (rate, terms) = (reach / (axis + distance), degree as f64 + 1.0);
    let tail =
        4.0 / distance * (terms / distance).powi(order as i32) * rate.powi(degree as i32 + 1)
            / (1.0 - rate);
    let saturation = (1.0 + 0.25 * (middle.abs() - reach - 2.0).max(0.0)).powi(-6);
    tail.min(if order == 0 { 0.5 } else { 0.125 }) * saturation
}

/// Knuth's estimate of a tree's size: halve a cell until its remainder fits in its slack, going
/// on in a random half, and count each cell on the way for all those of its depth.
fn cells(
    basis: &HiddenLayer,
    read_out: &DMatrix<f64>,
    limit: &SampledInequality,
    degree: usize,
) -> f64 {
    let (first, weights) = (basis.first_neuron(), basis.weights.transpose());
    let sizes = weights.abs();
    let size = limit
        .terms
        .iter()
        .map(|term| term.factor.abs())
        .fold(0.0, f64::max);
    let bound = limit.bounds.iter().sum::<f64>() / limit.bounds.len() as f64;
    let terms = limit.terms.iter().map(|term| {
        let carried = (0..basis.neurons()).map(|neuron| {
            read_out[(first + neuron, term.output)] * term.chain(basis, neuron, None)
        });
        (
            term,
            Derivative::new(term.along.len()),
            carried.collect::<Vec<f64>>(),
        )
    });
    let terms: Vec<_> = terms.collect();
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut total = 0.0;
    for _ in 0..DESCENTS {
        let ends = limit.points.column_iter().map(|values| {
            (
                0.5 * (values.max() + values.min()),
                0.5 * (values.max() - values.min()),
            )
        });
        let (mut centre, mut radius): (Vec<f64>, Vec<f64>) = ends.unzip();
        for depth in 0..DEEPEST {
            total += (1 << depth) as f64;
            let arguments: Vec<f64> = (0..basis.neurons())
                .map(|neuron| basis.bias[neuron] + dot(column(&weights, neuron), &centre))
                .collect();
            let mut activity = arguments.clone();
            centred_sigmoid(&mut activity);
            let (mut slack, mut error, mut blame) = (bound, 0.0, vec![0.0; centre.len()]);
            for (term, derivative, carried) in &terms {
                let own = column(read_out, term.output);
                slack -= term.factor
                    * match term.along[..] {
                        [] => own[0] + dot(&own[1..first], &centre),
                        [input] if basis.linear => own[1 + input],
                        _ => 0.0,
                    };
                for (neuron, carried) in carried.iter().enumerate() {
                    let reach = dot(column(&sizes, neuron), &radius) + 1e-9;
                    let share = carried.abs()
                        * remainder(term.along.len(), degree, arguments[neuron], reach);
                    slack -= carried * derivative.at(activity[neuron]);
                    error += share;
                    for ((blame, size), radius) in
                        blame.iter_mut().zip(column(&sizes, neuron)).zip(&radius)
                    {
                        *blame += share * size * radius / reach;
                    }
                }
            }
            if error <= (USABLE_SLACK * slack).max(LEAST_SLACK * size) {
                break;
            }
            let widest = (0..centre.len())
                .max_by(|&a, &b| blame[a].total_cmp(&blame[b]))
                .unwrap_or(0);
            radius[widest] *= 0.5;
            centre[widest] += if rng.random() {
                radius[widest]
            } else {
                -radius[widest]
            };
        }
    }
    total / DESCENTS as f64
}
