//! A hidden layer with its regularisation, which the evidence of the rows sets.
//!
//! By MacKay's rule each penalty is noise · (parameters that the rows determine) / (their sum of
//! squares). So penalties fade as the noise does, and an input that tells nothing loses its weights.

use super::dense::{Cholesky, column, dot};
use super::extent::Extent;
use super::penalty::Penalty;
use super::read_out::{Objective, ReadOut};
use super::seek::Hardened;
use super::sums::NormalEquations;
use crate::basis::HiddenLayer;
use nalgebra::DMatrix;

/// The sizes expected of a read-out weight, a slope and a bias, before any evidence.
const TYPICAL_READ_OUT: f64 = 2.0;
const TYPICAL_SLOPE: f64 = 1.5;
const TYPICAL_BIAS: f64 = 4.0;
/// Past this steepness a neuron's parameters move, and its bias may grow, in step with it.
const STEEP: f64 = 4.0;
/// The variance that f32 rounding adds to an output of unit spread. No fit need go below it.
const LEAST_NOISE: f64 = 1e-12;

/// The sizes of weight that the evidence is held to. It settles near where it starts, so it cannot
/// choose between these itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Regime {
    /// Left alone, the evidence drifts toward huge weights on neurons' tails, which f32 cannot follow.
    largest_read_out: f64,
    /// Past this size a slope's decay weakens. That favours neurons of few inputs, which may be steep.
    large_slope: f64,
    /// The part of the evidence's decay that slopes get. Small read-outs need steep neurons to act.
    decay_share: f64,
    /// Whether a network grows to the cap with no constraints in view, and is then adopted. Small
    /// steps average each other's noise, so fewer of them win only by chance.
    pub grows_free: bool,
}

impl Regime {
    /// Gentle neurons whose large read-outs cancel, as the terms of a polynomial do. It suits a smooth law.
    pub const SMOOTH: Self = Self {
        largest_read_out: 3.0,
        large_slope: 1.0,
        decay_share: 1.0,
        grows_free: false,
    };
    /// Small steps that add up, as boosted trees do. It strays less between scattered, noisy rows.
    pub const STEPPED: Self = Self {
        largest_read_out: 0.3,
        large_slope: 8.0,
        decay_share: 0.25,
        grows_free: true,
    };
}

#[derive(Clone, Debug)]
pub(super) struct Network {
    pub regime: Regime,
    pub basis: HiddenLayer,
    pub ridge: f64,
    /// The weight of each output in the objective.
    pub emphasis: Vec<f64>,
    /// The penalty on squared biases, and then on each input's squared slopes.
    decay: Vec<f64>,
    /// Levenberg and Marquardt's, for each row.
    pub damping: f64,
    pub hardened: Option<Hardened>,
}

/// Each neuron's bias and then its slopes, as measured in the box that the rows fill.
pub(super) struct Parameters {
    pub values: Vec<f64>,
    /// How many belong to one neuron.
    pub each: usize,
}

impl Parameters {
    pub fn of(basis: &HiddenLayer, extent: &Extent) -> Self {
        let mut values = Vec::new();
        for (weights, bias) in basis.weights.row_iter().zip(&basis.bias) {
            values.push(
                bias + weights
                    .iter()
                    .zip(&extent.middle)
                    .map(|(weight, middle)| weight * middle)
                    .sum::<f64>(),
            );
            values.extend(
                weights
                    .iter()
                    .zip(&extent.reach)
                    .map(|(weight, reach)| weight * reach),
            );
        }
        Self {
            values,
            each: basis.inputs() + 1,
        }
    }

    pub fn write_to(&self, basis: &mut HiddenLayer, extent: &Extent) {
        for (neuron, values) in self.values.chunks_exact(self.each).enumerate() {
            basis.bias[neuron] = values[0];
            for (input, slope) in values[1..].iter().enumerate() {
                basis.weights[(neuron, input)] = slope / extent.reach[input];
                basis.bias[neuron] -= basis.weights[(neuron, input)] * extent.middle[input];
            }
        }
    }

    /// Near 1 if the neuron that has this parameter is gentle, and falling with its steepness squared.
    pub fn gentleness(&self, place: usize) -> f64 {
        let slopes = &self.values[place / self.each * self.each..][1..self.each];
        1.0 / (1.0 + dot(slopes, slopes) / (STEEP * STEEP))
    }

    /// The share of its decay that a parameter bears: a Cauchy prior, by reweighting.
    fn exposure(&self, place: usize, regime: Regime) -> f64 {
        match place % self.each {
            0 => self.gentleness(place),
            _ => 1.0 / (1.0 + (self.values[place] / regime.large_slope).powi(2)),
        }
    }
}

/// How far the rows, and not its penalty, determine each parameter: from 0 to 1.
fn determined(mut curvature: DMatrix<f64>, penalty: &[f64]) -> Vec<f64> {
    penalty
        .iter()
        .enumerate()
        .for_each(|(place, penalty)| curvature[(place, place)] += penalty);
    let variances = Cholesky::new(curvature).inverse_diagonal();
    variances
        .iter()
        .zip(penalty)
        .map(|(variance, penalty)| (1.0 - variance * penalty).clamp(0.0, 1.0))
        .collect()
}

impl Network {
    pub fn new(basis: HiddenLayer, outputs: usize, ridge: f64) -> Self {
        Self {
            regime: Regime::SMOOTH,
            decay: vec![ridge; basis.inputs() + 1],
            basis,
            ridge,
            emphasis: vec![1.0; outputs],
            damping: f64::INFINITY,
            hardened: None,
        }
    }

    pub fn objective<'a>(&'a self, constraints: &'a Penalty) -> Objective<'a> {
        Objective {
            constraints,
            ridge: self.ridge,
            emphasis: &self.emphasis,
        }
    }

    /// The penalty on the square of each parameter.
    pub fn decay(&self, parameters: &Parameters) -> Vec<f64> {
        (0..parameters.values.len())
            .map(|place| {
                self.decay[place % parameters.each] * parameters.exposure(place, self.regime)
            })
            .collect()
    }

    /// Sets the penalties. `curvature` is the objective's along the parameters at the places in `moving`.
    pub fn weigh_evidence(
        &mut self,
        sums: &NormalEquations,
        read_out: &ReadOut,
        parameters: &Parameters,
        noise: Option<f64>,
        moving: &[usize],
        curvature: DMatrix<f64>,
    ) {
        let first = self.basis.first_neuron();
        let in_read_out: f64 = determined(
            sums.gram.clone(),
            sums.penalty(first, self.ridge).as_slice(),
        )[first..]
            .iter()
            .sum();
        let decay = self.decay(parameters);
        let in_hidden = determined(
            curvature,
            &moving.iter().map(|&place| decay[place]).collect::<Vec<_>>(),
        );

        let outputs = read_out.errors.len() as f64;
        let spare =
            sums.rows - first as f64 - in_read_out - in_hidden.iter().sum::<f64>() / outputs;
        let variance = |errors: &f64| match noise {
            // What a small network cannot follow counts as noise until it has grown.
            Some(noise) => noise.max(errors / sums.rows),
            None => errors / spare.max(0.1 * sums.rows) + LEAST_NOISE,
        };
        let variances: Vec<f64> = read_out.errors.iter().map(variance).collect();
        self.emphasis = super::emphasis(&variances);
        let noise = dot(&variances, &self.emphasis) / outputs;

        // One imagined parameter of the typical size keeps each estimate finite.
        let penalty = |determined: f64, squares: f64, typical: f64| {
            noise * (determined + 1.0) / (squares + typical * typical)
        };
        let weights = |output| &column(&read_out.weights, output)[first..];
        let squares = (0..variances.len())
            .map(|output| self.emphasis[output] * dot(weights(output), weights(output)));
        self.ridge = penalty(outputs * in_read_out, squares.sum(), TYPICAL_READ_OUT)
            .max(noise / self.regime.largest_read_out.powi(2));
        self.decay[0] = penalty(0.0, 0.0, TYPICAL_BIAS);
        for (kind, decay) in self.decay.iter_mut().enumerate().skip(1) {
            let own = || {
                moving
                    .iter()
                    .zip(&in_hidden)
                    .filter(|(place, _)| *place % parameters.each == kind)
            };
            let squares = own().map(|(&place, _)| {
                parameters.exposure(place, self.regime) * parameters.values[place].powi(2)
            });
            *decay = penalty(
                own().map(|(_, share)| share).sum(),
                squares.sum(),
                TYPICAL_SLOPE,
            ) * self.regime.decay_share;
        }
    }
}
