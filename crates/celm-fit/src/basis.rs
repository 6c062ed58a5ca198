//! What the hidden layer and the read-out share: scaled coordinates, features and the ridge problem.

use nalgebra::{DMatrix, DVector};

/// Maps the user's units to the fit's: inputs to ±1, outputs to about unit spread.
#[derive(Clone, Debug, Default)]
pub struct Scaling {
    /// The operating range of each input, in the network's coordinates. It maps to ±1.
    pub domain: Vec<[f64; 2]>,
    /// output = offset + scale · scaled output.
    pub output_offset: Vec<f64>,
    pub output_scale: Vec<f64>,
    /// The greatest less the least value of each output in the data.
    pub output_range: Vec<f64>,
}

impl Scaling {
    pub fn middle(&self, input: usize) -> f64 {
        let [low, high] = self.domain[input];
        0.5 * low + 0.5 * high
    }

    pub fn half_width(&self, input: usize) -> f64 {
        let [low, high] = self.domain[input];
        0.5 * high - 0.5 * low
    }

    pub fn scale_input(&self, input: usize, x: f64) -> f64 {
        (x - self.middle(input)) / self.half_width(input)
    }

    /// The inverse of [`Self::scale_input`].
    pub(crate) fn unscale_input(&self, input: usize, u: f64) -> f64 {
        self.middle(input) + u * self.half_width(input)
    }
}

/// Rounds a scaled number to a grid a little finer than f32's near 1.
///
/// The same log in other units differs in its last bits. Rounded, it takes the same path through
/// every choice, and so gives the same model.
pub fn snap(value: f64) -> f64 {
    /// The last bit of this number is worth 2⁻²⁶.
    const ROUNDER: f64 = 1.5 * (1 << 26) as f64;
    (value + ROUNDER) - ROUNDER
}

/// The features of scaled inputs u: 1, then each uₖ if `linear`, then each σ(weightsⱼ·u + biasⱼ) − ½.
#[derive(Clone, Debug)]
pub struct HiddenLayer {
    /// One row per neuron, one column per input.
    pub weights: DMatrix<f64>,
    pub bias: DVector<f64>,
    /// Only the paper's method has no linear term.
    pub linear: bool,
}

impl HiddenLayer {
    pub fn inputs(&self) -> usize {
        self.weights.ncols()
    }

    pub fn neurons(&self) -> usize {
        self.weights.nrows()
    }

    /// The place of the first neuron among the features.
    pub fn first_neuron(&self) -> usize {
        1 + if self.linear { self.inputs() } else { 0 }
    }

    pub fn features(&self) -> usize {
        self.first_neuron() + self.neurons()
    }
}

/// For each output's read-out w, minimise wᵀ·(gram + diag(penalty))·w − 2·wᵀ·cross.
///
/// With H the features of the rows and Y their scaled outputs, that is ridge regression.
#[derive(Clone, Debug)]
pub struct RidgeProblem {
    /// HᵀH.
    pub gram: DMatrix<f64>,
    /// HᵀY, one column per output.
    pub cross: DMatrix<f64>,
    /// The ridge on each feature.
    pub penalty: DVector<f64>,
    /// The sum of the squared outputs.
    pub squares: f64,
    /// The number of rows.
    pub rows: f64,
}
