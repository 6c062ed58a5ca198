//! Adjusts the kept neurons' slopes and centres: Levenberg–Marquardt with variable projection.
//!
//! The read-out is solved afresh at every trial, under the guide's penalty. The ridge and the decay
//! of each input's weights follow MacKay's evidence rule, so they fade as the noise does.

use super::dense::{Cholesky, add_product, add_scaled, add_square, column, dot};
use super::extent::Extent;
use super::features::fill;
use super::guide::Guide;
use super::knob;
use super::read_out::{Objective, ReadOut};
use super::rows::Rows;
use super::sums::Sums;
use crate::basis::Basis;
use multiversion::multiversion;
use nalgebra::DMatrix;

/// The size expected of a read-out weight and of a hidden weight, before any evidence.
const TYPICAL_READ_OUT: f64 = 2.0;
const TYPICAL_SLOPE: f64 = 1.5;
/// Past this steepness a neuron's decay weakens, so that a few can follow a sharp bend.
const STEEP: f64 = 4.0;
/// The variance that f32 rounding adds to an output of unit spread. No fit need go below it.
const LEAST_NOISE: f64 = 1e-12;
/// Steps between updates of the ridge and the decay.
const ROUND: usize = 4;
/// Trials of one step, each damped more than the last.
const TRIALS: usize = 6;

/// A hidden layer with the regularisation that suits it.
#[derive(Clone, Debug)]
pub(super) struct Network {
    pub basis: Basis,
    pub ridge: f64,
    /// The weight of each output in the objective.
    pub emphasis: Vec<f64>,
    /// The penalty on the squared weights of each input.
    decay: Vec<f64>,
    /// The penalty on squared biases.
    bias_decay: f64,
    damping: f64,
}

/// What stays the same while a network is refined.
#[derive(Clone, Copy)]
pub(super) struct Refiner<'a> {
    pub rows: &'a Rows,
    pub guide: &'a Guide,
    pub extent: &'a Extent,
    /// The user's ridge, if any.
    pub ridge: Option<f64>,
    /// How many rows count as one, where their errors are not independent.
    pub caution: f64,
}

/// The objective near a network, along its hidden parameters, with the read-out at its best.
struct Quadratic {
    curvature: DMatrix<f64>,
    descent: Vec<f64>,
}

impl Network {
    pub fn new(basis: Basis, outputs: usize, ridge: f64) -> Self {
        Self {
            decay: vec![ridge; basis.inputs()],
            basis,
            ridge,
            emphasis: vec![1.0; outputs],
            bias_decay: 0.0,
            damping: 1e-3,
        }
    }

    pub fn objective<'a>(&'a self, guide: &'a Guide) -> Objective<'a> {
        Objective {
            guide,
            ridge: self.ridge,
            emphasis: &self.emphasis,
        }
    }
}

impl Refiner<'_> {
    /// Takes up to `steps` steps, and returns the read-out and the sums at the end.
    pub fn refine(
        &self,
        network: &mut Network,
        steps: usize,
        near: Option<&ReadOut>,
    ) -> (ReadOut, Sums) {
        let mut sums = Sums::new(&network.basis, self.rows);
        let mut read_out = network
            .objective(self.guide)
            .solve(&network.basis, &sums, near);
        if network.basis.neurons() == 0 {
            self.weigh_evidence(network, &sums, &read_out, None);
            return (read_out, sums);
        }
        network.damping = network.damping.clamp(1e-9, 1e-3);
        for round in 0..steps.div_ceil(ROUND) {
            let mut extended = self.extended_sums(&network.basis);
            let quadratic = self.linearise(network, &extended, &read_out);
            self.weigh_evidence(network, &sums, &read_out, Some(quadratic));
            read_out = network
                .objective(self.guide)
                .solve(&network.basis, &sums, Some(&read_out));
            let decay = self.decay(network);
            let cost = |basis: &Basis, read_out: &ReadOut| {
                let parameters = self.parameters(basis);
                read_out.cost
                    + parameters
                        .iter()
                        .zip(&decay)
                        .map(|(value, decay)| decay * value * value)
                        .sum::<f64>()
            };
            let before = cost(&network.basis, &read_out);
            for step in 0..ROUND {
                if step > 0 {
                    extended = self.extended_sums(&network.basis);
                }
                let quadratic = self.linearise(network, &extended, &read_out);
                let current = cost(&network.basis, &read_out);
                let better = (0..TRIALS).find_map(|_| {
                    let (basis, promised) = self.step(network, &quadratic, &decay);
                    let sums = Sums::new(&basis, self.rows);
                    let trial = network
                        .objective(self.guide)
                        .solve(&basis, &sums, Some(&read_out));
                    let kept = (current - cost(&basis, &trial)) / promised;
                    network.damping *= match kept {
                        0.7.. => 0.2,
                        0.3.. => 0.7,
                        0.0.. => 2.0,
                        _ => 6.0,
                    };
                    (kept > 0.0).then_some((basis, sums, trial))
                });
                let Some(better) = better else { break };
                (network.basis, sums, read_out) = better;
                if cost(&network.basis, &read_out) > current * (1.0 - 0.1 * knob("SETTLED", 2e-3)) {
                    break;
                }
            }
            if round > 0 && cost(&network.basis, &read_out) > before * (1.0 - knob("SETTLED", 2e-3))
            {
                break;
            }
        }
        (read_out, sums)
    }

    /// Each neuron's bias and then its weights, as measured in the box that the rows fill.
    fn parameters(&self, basis: &Basis) -> Vec<f64> {
        let mut parameters = Vec::new();
        for (weights, bias) in basis.weights.row_iter().zip(&basis.bias) {
            parameters.push(
                bias + weights
                    .iter()
                    .zip(&self.extent.middle)
                    .map(|(w, middle)| w * middle)
                    .sum::<f64>(),
            );
            parameters.extend(
                weights
                    .iter()
                    .zip(&self.extent.reach)
                    .map(|(w, reach)| w * reach),
            );
        }
        parameters
    }

    /// For each neuron: near 1 if it is gentle, and falling with the square of its steepness.
    fn gentleness(&self, basis: &Basis) -> Vec<f64> {
        let parameters = self.parameters(basis);
        let neurons = parameters.chunks_exact(basis.inputs() + 1);
        neurons
            .map(|neuron| {
                1.0 / (1.0 + dot(&neuron[1..], &neuron[1..]) / knob("STEEP", STEEP).powi(2))
            })
            .collect()
    }

    /// The penalty on the square of each parameter.
    fn decay(&self, network: &Network) -> Vec<f64> {
        let each = std::iter::once(&network.bias_decay)
            .chain(&network.decay)
            .cycle();
        self.leniency(&network.basis)
            .iter()
            .zip(each)
            .map(|(share, decay)| share * decay)
            .collect()
    }

    fn leniency(&self, basis: &Basis) -> Vec<f64> {
        let (each, gentleness) = (basis.inputs() + 1, self.gentleness(basis));
        let sparse = knob("SPARSE", 0.0);
        let share = |(p, value): (usize, &f64)| {
            if p % each == 0 || sparse == 0.0 {
                gentleness[p / each]
            } else {
                1.0 / (1.0 + (value / sparse).powi(2))
            }
        };
        self.parameters(basis)
            .iter()
            .enumerate()
            .map(share)
            .collect()
    }

    /// The sums of the features and, after them, of each neuron's slope along each of its parameters.
    fn extended_sums(&self, basis: &Basis) -> Sums {
        let (width, inputs) = (basis.features(), basis.inputs());
        Sums::of_features(
            width + basis.neurons() * (inputs + 1),
            self.rows,
            |block, columns| {
                let length = block.len();
                let (values, slopes) = columns.split_at_mut(width * length);
                fill(basis, &self.rows.inputs, block, values);
                let (points, activity) = values[length..].split_at(inputs * length);
                for (s, slopes) in activity
                    .chunks_exact(length)
                    .zip(slopes.chunks_exact_mut((inputs + 1) * length))
                {
                    fill_slopes(s, points, self.extent, slopes);
                }
            },
        )
    }

    /// The Gauss–Newton model, with the read-out eliminated by its Schur complement.
    fn linearise(&self, network: &Network, extended: &Sums, read_out: &ReadOut) -> Quadratic {
        let (basis, objective) = (&network.basis, network.objective(self.guide));
        let (width, each) = (basis.features(), basis.inputs() + 1);
        let count = each * basis.neurons();
        let plain = extended.select(&(0..width).collect::<Vec<_>>());
        let plain = plain.curvature(&plain.penalty(basis.first_neuron(), network.ridge));
        let (mut curvature, mut descent) = (DMatrix::zeros(count, count), vec![0.0; count]);
        let mut absorbed = DMatrix::zeros(count, count);
        for (block, excess) in self.guide.blocks.iter().zip(&read_out.excess) {
            let mut own = objective.block_curvature(block, &plain);
            let mut mixed = DMatrix::zeros(own.nrows(), count);
            for (place, &output) in block.outputs.iter().enumerate() {
                let weights = column(&read_out.weights, output);
                let carried: Vec<f64> = (0..count)
                    .map(|p| weights[basis.first_neuron() + p / each])
                    .collect();
                for (p, sums) in curvature.as_mut_slice().chunks_exact_mut(count).enumerate() {
                    let factor = network.emphasis[output] * carried[p];
                    let (with_features, with_slopes) =
                        column(&extended.gram, width + p).split_at(width);
                    descent[p] += factor
                        * (extended.cross[(width + p, output)] - dot(with_features, weights));
                    let start = p * own.nrows() + place * width;
                    add_scaled(
                        &mut mixed.as_mut_slice()[start..start + width],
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
            if !excess.probes.is_empty() {
                let (probes, root) = (
                    excess.probes.len(),
                    objective.stiffness(block, extended.rows).sqrt(),
                );
                let exceeded = block.at(&excess.probes);
                let design = exceeded.design(basis) * root;
                let slopes = exceeded.hidden_slopes(basis, &read_out.weights, self.extent) * root;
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
        Quadratic {
            curvature: curvature - absorbed,
            descent,
        }
    }

    /// The basis after one damped step, and the fall in cost that the model promises.
    fn step(&self, network: &Network, quadratic: &Quadratic, decay: &[f64]) -> (Basis, f64) {
        let mut basis = network.basis.clone();
        let each = basis.inputs() + 1;
        let (mut parameters, gentleness) = (self.parameters(&basis), self.gentleness(&basis));
        let damping = |p: usize| network.damping * self.rows.len() as f64 * gentleness[p / each];
        let (mut curvature, mut descent) = (quadratic.curvature.clone(), quadratic.descent.clone());
        for (p, decay) in decay.iter().enumerate() {
            curvature[(p, p)] += decay + damping(p);
            descent[p] -= decay * parameters[p];
        }
        // A neuron that presses against a limit on its steepness can only slide along it.
        for first in (1..parameters.len()).step_by(each) {
            let slopes = first..first + each - 1;
            for wall in self.extent.walls(&parameters[slopes.clone()]) {
                if dot(wall.as_slice(), &descent[slopes.clone()]) > 0.0 {
                    let mut part = curvature.view_mut((first, first), (each - 1, each - 1));
                    part.ger(self.rows.len() as f64, &wall, &wall, 1.0);
                }
            }
        }
        let mut step = descent.clone();
        Cholesky::new(curvature).solve(&mut step);
        let promised = step
            .iter()
            .enumerate()
            .map(|(p, step)| step * (descent[p] + damping(p) * step))
            .sum();
        add_scaled(&mut parameters, 1.0, &step);

        for (neuron, parameters) in parameters.chunks_exact_mut(each).enumerate() {
            self.extent.limit(parameters);
            basis.bias[neuron] = parameters[0];
            for (input, parameter) in parameters[1..].iter().enumerate() {
                basis.weights[(neuron, input)] = parameter / self.extent.reach[input];
                basis.bias[neuron] -= basis.weights[(neuron, input)] * self.extent.middle[input];
            }
        }
        (basis, promised)
    }

    /// Sets each penalty to noise · (parameters that the rows determine) / (their sum of squares).
    fn weigh_evidence(
        &self,
        network: &mut Network,
        sums: &Sums,
        read_out: &ReadOut,
        quadratic: Option<Quadratic>,
    ) {
        let (first, each) = (network.basis.first_neuron(), network.basis.inputs() + 1);
        let determined = |mut curvature: DMatrix<f64>, penalty: &[f64]| -> Vec<f64> {
            (0..penalty.len()).for_each(|p| curvature[(p, p)] += penalty[p]);
            let variances = Cholesky::new(curvature).inverse_diagonal();
            variances
                .iter()
                .zip(penalty)
                .map(|(variance, penalty)| (1.0 - variance * penalty).clamp(0.0, 1.0))
                .collect()
        };
        let in_read_out: f64 = determined(
            sums.gram.clone(),
            sums.penalty(first, network.ridge).as_slice(),
        )[first..]
            .iter()
            .sum();
        let in_hidden = quadratic.map_or(Vec::new(), |quadratic| {
            determined(quadratic.curvature, &self.decay(network))
        });

        let outputs = read_out.errors.len() as f64;
        let spare =
            sums.rows - first as f64 - in_read_out - in_hidden.iter().sum::<f64>() / outputs;
        let variances: Vec<f64> = read_out
            .errors
            .iter()
            .map(|errors| errors / spare.max(0.1 * sums.rows) + LEAST_NOISE)
            .collect();
        network.emphasis = super::emphasis(&variances);
        let noise = self.caution * dot(&variances, &network.emphasis) / outputs;

        // One imagined parameter of the typical size keeps each estimate finite.
        let prior = knob("PRIOR", 1.0);
        let penalty = |determined: f64, squares: f64, typical: f64| {
            noise * (determined + prior) / (squares + prior * typical * typical)
        };
        let sizes: Vec<f64> = (0..read_out.errors.len())
            .map(|output| {
                column(&read_out.weights, output)[first..]
                    .iter()
                    .map(|w| w * w)
                    .sum()
            })
            .collect();
        let ridge = penalty(
            outputs * in_read_out,
            dot(&sizes, &network.emphasis),
            knob("TV", TYPICAL_READ_OUT),
        );
        network.ridge = self
            .ridge
            .unwrap_or(ridge.max(noise / knob("MAXV", 1e9).powi(2)));
        let (parameters, gentleness) = (
            self.parameters(&network.basis),
            self.leniency(&network.basis),
        );
        for (input, decay) in network.decay.iter_mut().enumerate() {
            let own = || (input + 1..in_hidden.len()).step_by(each);
            let squares = own().map(|p| gentleness[p] * parameters[p].powi(2)).sum();
            *decay = penalty(
                own().map(|p| in_hidden[p]).sum(),
                squares,
                knob("TW", TYPICAL_SLOPE),
            );
            if knob("FIXW", 0.0) > 0.0 {
                *decay = noise / knob("FIXW", 0.0).powi(2);
            }
        }
        network.bias_decay = noise / knob("TB", 4.0).powi(2);
    }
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
