//! Rounds a model's weights. Nothing here is trusted: what comes of it is proved afterwards.

use super::expansion::Expansion;
use super::weights::{BIAS_STEP, Line, Neuron, ONE, Weights};
use celm_base::error::{Error, ErrorKind, Result};
use celm_proof::cell::Outline;
use celm_proof::goal::{Frame, NeuronTerm};
use celm_proof::interval::Interval;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

/// The part of an i32 that a result's range may fill. The rest is room for its error.
pub const FULL_SCALE: f64 = 0.75 * i32::MAX as f64;
/// Beyond this argument s is ±½ to the last bit of an f64.
const SATURATED: f64 = 40.0;
const SAMPLES: usize = 1024;
/// This many weights make up for each other's rounding, which keeps the work linear in the neurons.
const BLOCK: usize = 64;
/// Against a feature's variance of about 0.1, this keeps each weight within a few units of its value.
const RIDGE: f64 = 1e-3;

/// The integers, and each output's offset and scale. `values` are the model's outputs.
pub fn round(
    values: &[Expansion],
    outline: &Outline,
    effort: f64,
) -> Result<(Weights, Vec<[f64; 2]>)> {
    let frame = Frame::new(&outline.cell, &vec![0.0; outline.cell.len()]);
    let neurons = values[0].terms.iter().map(|term| hidden(term, &frame));
    let mut neurons: Vec<_> = neurons.collect::<Option<_>>().ok_or_else(too_steep)?;

    let points = outline.scatter(SAMPLES, 0);
    let inputs = outline.cell.len();
    let feature = |row: usize, column: usize| match column.checked_sub(inputs) {
        None => points[row][column] / ONE,
        Some(j) => 0.5 * libm::tanh(0.5 * neurons[j].argument(&points[row])),
    };
    let features = DMatrix::from_fn(points.len(), inputs + neurons.len(), feature);
    let rounder = Rounder::new(&features);

    let outputs = values.par_iter();
    let outputs: Vec<_> = outputs
        .map(|value| output(value, &rounder, outline, effort))
        .collect();
    let (mut lines, mut units) = (Vec::new(), Vec::new());
    for (mut line, unit) in outputs {
        for (neuron, weight) in neurons.iter_mut().zip(line.weights.split_off(inputs)) {
            neuron.read_out.push(weight);
        }
        lines.push(line);
        units.push(unit);
    }
    Ok((Weights { lines, neurons }, units))
}

/// The smallest scale at which the weight `largest` fits an i16 and `function` an i32, and a proved
/// bound on that function's size.
pub fn scale_for(function: &Expansion, largest: f64, outline: &Outline, effort: f64) -> (f64, f64) {
    let least = largest / ONE / f64::from(i16::MAX);
    let size = function.size(outline, least * FULL_SCALE, effort);
    let scale = least.max(size / FULL_SCALE);
    (if scale > 0.0 { scale } else { 1.0 }, size)
}

fn too_steep() -> Error {
    Error::new(
        ErrorKind::Model,
        "a neuron switches within a few counts of a 16-bit input, which is too steep for \
         `--format fixed`; narrow the domain, or use `--format c`",
    )
}

/// The neuron with as many bits as fit, and no read-out yet.
fn hidden(term: &NeuronTerm, frame: &Frame) -> Option<Neuron> {
    let span = term.span(frame);
    let (bias, slopes) = match span.range().mignitude() > SATURATED {
        true => (
            SATURATED.copysign(span.middle),
            &vec![0.0; frame.radius.len()],
        ),
        false => (term.bias, &term.weights),
    };
    // The bias makes up for the weights' rounding at a point where the neuron switches.
    let share = (-span.middle / span.reach).clamp(-1.0, 1.0);
    let anchor = |k: usize| frame.offset[k] + share * slopes[k].signum() * frame.radius[k];
    (0..32).rev().find_map(|shift: u8| {
        let gain = libm::ldexp(ONE, shift.into());
        let weights: Vec<_> = slopes.iter().map(|slope| (slope * gain).round()).collect();
        let lost = (0..slopes.len()).map(|k| (slopes[k] * gain - weights[k]) * anchor(k));
        let bias = ((bias * gain + lost.sum::<f64>()) / BIAS_STEP).round() * BIAS_STEP;
        Neuron::fits(bias, &weights).then(|| Neuron {
            bias: bias as i32,
            shift,
            weights: weights.iter().map(|&weight| weight as i16).collect(),
            read_out: Vec::new(),
        })
    })
}

/// The line, with the read-out after its own weights, and the output's offset and scale.
fn output(
    value: &Expansion,
    rounder: &Rounder,
    outline: &Outline,
    effort: f64,
) -> (Line, [f64; 2]) {
    // A word and a sigmoid both span 2¹⁶ counts, so their weights share one scale.
    let linear = value.affine.slopes.iter().map(|slope| slope.middle() * ONE);
    let read_out = value.terms.iter().map(|term| term.factors[0].middle());
    let swings = DVector::from_vec(linear.chain(read_out).collect());

    let (mut centred, middle) = (value.clone(), value.middle(outline));
    centred.affine.constant = centred.affine.constant - Interval::point(middle);
    let (scale, _) = scale_for(&centred, swings.amax(), outline, effort);

    let (weights, mean_error) = rounder.round(&(swings / (ONE * scale)));
    let constant = value.affine.constant.middle() - mean_error * ONE * scale;
    let bias = ((constant - middle) / scale).round() as f32;
    let offset = constant - f64::from(bias) * scale;
    (Line { bias, weights }, [offset, scale])
}

/// Rounds weights one by one, and lets those that are left make up for the error in the function
/// so far, by least squares. This is Babai's nearest-plane algorithm.
struct Rounder {
    means: DVector<f64>,
    /// For each block of features, the Cholesky factor of their covariance.
    factors: Vec<DMatrix<f64>>,
}

impl Rounder {
    /// `features` has a row for each point.
    fn new(features: &DMatrix<f64>) -> Self {
        let means = features.row_mean_tr();
        let factor = |first: usize| {
            let size = BLOCK.min(features.ncols() - first);
            let covariance = DMatrix::from_fn(size, size, |a, b| {
                let [a, b] = [first + a, first + b];
                let product = features.column(a).dot(&features.column(b));
                let ridge = if a == b { RIDGE } else { 0.0 };
                product / features.nrows() as f64 - means[a] * means[b] + ridge
            });
            let factor = covariance.cholesky().map(|factor| factor.unpack());
            factor.unwrap_or_else(|| DMatrix::identity(size, size))
        };
        let factors = (0..features.ncols()).step_by(BLOCK).map(factor).collect();
        Self { means, factors }
    }

    /// The rounded weights, and the mean of what their rounding adds to the function.
    fn round(&self, wanted: &DVector<f64>) -> (Vec<i16>, f64) {
        let mut weights = vec![0; wanted.len()];
        let mut errors = DVector::zeros(wanted.len());
        for (factor, first) in self.factors.iter().zip((0..).step_by(BLOCK)) {
            for j in (0..factor.ncols()).rev() {
                let so_far = factor.column(j).dot(&errors.rows(first, factor.ncols()));
                // The cast saturates, and the next weights make up for that too.
                let weight = (wanted[first + j] - so_far / factor[(j, j)]).round() as i16;
                weights[first + j] = weight;
                errors[first + j] = f64::from(weight) - wanted[first + j];
            }
        }
        (weights, errors.dot(&self.means))
    }
}
