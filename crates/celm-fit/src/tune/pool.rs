//! The random hidden layer that neurons are chosen from.

use super::extent::Extent;
use super::rows::Rows;
use crate::basis::HiddenLayer;
use nalgebra::{DMatrix, DVector};
use rand::Rng;
use rand_distr::StandardNormal;

/// The mean activity that batch intrinsic plasticity aims for, as in the paper.
const BIP_MEAN: f64 = 0.2;
/// The most rows that plasticity looks at. It sets two numbers for each neuron.
const BIP_ROWS: usize = 512;
/// The gentlest slope of a placed neuron, over inputs that span ±1.
const GENTLEST: f64 = 1.0;
/// The steepest is what the rows resolve, but at least the first of these, and with several
/// inputs at most the second.
const STEEPEST_ANYWAY: f64 = 4.0;
const STEEPEST_AMONG_SEVERAL: f64 = 40.0;

/// Random neurons tuned by batch intrinsic plasticity, with no linear term.
///
/// Each gets the slope and bias that bring its activity over `inputs` closest to an exponential
/// distribution with the given mean, which lies between 0 and 1.
pub(crate) fn bip(
    inputs: &DMatrix<f64>,
    neurons: usize,
    mean: f64,
    rng: &mut impl Rng,
) -> HiddenLayer {
    let count = inputs.nrows().min(BIP_ROWS);
    let rows: Vec<usize> = (0..count).map(|row| row * inputs.nrows() / count).collect();
    let inputs = inputs.select_rows(&rows);
    let mut weights = DMatrix::from_fn(neurons, inputs.ncols(), |_, _| rng.random_range(-1.0..1.0));
    let mut bias = DVector::zeros(neurons);
    // σ stays below 1, so the distribution is cut off there.
    let mass = -(-1.0 / mean).exp_m1();
    for neuron in 0..neurons {
        let mut stimuli = &inputs * weights.row(neuron).transpose();
        let mut targets = DVector::from_fn(count, |_, _| {
            let activity = (-mean * (-mass * rng.random::<f64>()).ln_1p()).clamp(1e-6, 1.0 - 1e-6);
            (activity / (1.0 - activity)).ln()
        });
        stimuli.as_mut_slice().sort_unstable_by(f64::total_cmp);
        targets.as_mut_slice().sort_unstable_by(f64::total_cmp);
        let centred = stimuli.add_scalar(-stimuli.mean());
        let slope = centred.dot(&targets) / (centred.norm_squared() + 1e-9);
        weights.row_mut(neuron).scale_mut(slope);
        bias[neuron] = targets.mean() - slope * stimuli.mean();
    }
    HiddenLayer {
        weights,
        bias,
        linear: false,
    }
}

/// Half gentle neurons tuned by plasticity, and half of every scale, each centred on a row.
pub fn draw(rows: &Rows, neurons: usize, rng: &mut impl Rng) -> HiddenLayer {
    let (inputs, dimensions, extent) = (&rows.inputs, rows.inputs.ncols(), Extent::of(rows));
    let first_placed = neurons / 2;
    let gentle = bip(inputs, first_placed, BIP_MEAN, rng);
    let mut weights = gentle.weights.resize_vertically(neurons, 0.0);
    let mut bias = gentle.bias.resize_vertically(neurons, 0.0);
    for neuron in first_placed..neurons {
        // Real effects often involve one or two inputs, which a dense direction would blur.
        let involved = [1, 2, dimensions, dimensions][neuron % 4].min(dimensions);
        let mut direction = DVector::<f64>::zeros(dimensions);
        for input in rand::seq::index::sample(rng, dimensions, involved) {
            direction[input] = rng.sample(StandardNormal);
        }
        let centre = inputs.row(rng.random_range(0..inputs.nrows()));
        let along = (0..dimensions).filter(|&input| direction[input] != 0.0);
        let resolved = along
            .map(|input| extent.resolved(input, centre[input]))
            .fold(1.0, f64::max);
        // Rows lie further apart as inputs are added.
        let mut steepest = resolved.powf(1.0 / involved as f64).max(STEEPEST_ANYWAY);
        if dimensions > 1 {
            steepest = steepest.min(STEEPEST_AMONG_SEVERAL);
        }
        let slope = GENTLEST * (steepest / GENTLEST).powf(rng.random()) / direction.norm();
        for input in 0..dimensions {
            weights[(neuron, input)] = slope * direction[input] / extent.reach[input];
        }
        bias[neuron] = rng.random_range(-1.0..1.0) - weights.row(neuron).dot(&centre);
    }
    HiddenLayer {
        weights,
        bias,
        linear: true,
    }
}

/// `basis` with some of the pool's neurons after its own.
pub(crate) fn extended(basis: &HiddenLayer, pool: &HiddenLayer, neurons: &[usize]) -> HiddenLayer {
    let own = basis.neurons();
    let mut weights = basis
        .weights
        .clone()
        .resize_vertically(own + neurons.len(), 0.0);
    let mut bias = basis
        .bias
        .clone()
        .resize_vertically(own + neurons.len(), 0.0);
    for (place, &neuron) in (own..).zip(neurons) {
        weights.set_row(place, &pool.weights.row(neuron));
        bias[place] = pool.bias[neuron];
    }
    HiddenLayer {
        weights,
        bias,
        linear: basis.linear,
    }
}

/// The constant and the linear term alone.
pub(crate) fn affine(inputs: usize) -> HiddenLayer {
    HiddenLayer {
        weights: DMatrix::zeros(0, inputs),
        bias: DVector::zeros(0),
        linear: true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tune::features;
    use rand::SeedableRng;

    #[test]
    fn plasticity_brings_each_neuron_near_the_mean_activity() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let inputs = DMatrix::from_fn(400, 3, |_, _| rng.random_range(-1.0..1.0));
        let activity = features(&bip(&inputs, 20, 0.2, &mut rng), &inputs);
        for neuron in activity.column_iter().skip(1) {
            assert!((neuron.mean() + 0.5 - 0.2).abs() < 0.05);
        }
    }
}
