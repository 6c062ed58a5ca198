//! The optional tables of a spec, with their defaults.

use elm_embedded::Activation;
use std::time::Duration;

/// What the spec says about how to fit.
#[derive(Clone, Debug)]
pub struct Settings {
    pub model: ModelSettings,
    pub paper: PaperSettings,
    pub auto_tolerance: bool,
}

/// The `[model]` table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelSettings {
    /// The size of the random pool.
    pub neurons: usize,
    /// How many of the pool end up in the model.
    pub keep: Keep,
    /// Whether to adjust the kept neurons before the final fit. `None` is `"auto"`.
    pub refine: Option<bool>,
    /// The weight α of the penalty on the read-out. `None` is `"auto"`.
    pub ridge: Option<f64>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The device's σ, which the error bound covers.
    pub activation: Activation,
    /// How the model is fitted and proved.
    pub method: Method,
    /// How the read-out is computed.
    pub solver: Solver,
    /// What the fit makes small.
    pub loss: Loss,
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self {
            neurons: 300,
            keep: Keep::Auto,
            refine: None,
            ridge: None,
            seed: 0,
            activation: Activation::Table,
            method: Method::Default,
            solver: Solver::Qp,
            loss: Loss::Squared,
        }
    }
}

/// How many neurons of the pool end up in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// The fewest, at most 32, that fit about as well.
    Auto,
    /// The whole pool, unrefined.
    All,
    /// So many, at most the pool's size.
    Count(usize),
}

/// How the model is fitted and proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Selection from a pool of many scales, and a high-order proof.
    Default,
    /// Neumann, Rolf and Steil as written: BIP neurons, all kept, and a second-order proof.
    Paper,
}

/// How the read-out is computed. Only [`Qp`](Self::Qp) takes constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// Ridge regression, as a quadratic programme under the constraints.
    Qp,
    /// The pseudoinverse.
    Pinv,
    /// Simulated annealing.
    Annealing,
    /// Particle swarm optimisation.
    Swarm,
}

/// What the fit makes small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// The sum of squared errors.
    Squared,
    /// The same, but outliers count for little.
    Robust,
    /// The sum of squared errors, each divided by the size of its measured value.
    Relative,
    /// The largest error.
    Worst,
}

/// The `[paper]` table. The defaults are the paper's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PaperSettings {
    /// The mean of the exponential distribution that BIP aims each neuron's output at.
    pub bip_mean: f64,
    /// Points added to the quadratic programme in each round.
    pub samples_per_round: usize,
    /// Draws in which rejection sampling looks for a violation.
    pub rejection_trials: usize,
    /// How those points are found.
    pub sampling: Sampling,
}

impl Default for PaperSettings {
    fn default() -> Self {
        Self {
            bip_mean: 0.2,
            samples_per_round: 3,
            rejection_trials: 10_000,
            sampling: Sampling::Rejection,
        }
    }
}

/// How the paper's method finds the points at which it enforces constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sampling {
    /// Random points that violate a constraint.
    Rejection,
    /// Any random points: the paper's baseline.
    Random,
}

/// The `[proof]` table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProofSettings {
    /// Relaxes each bound if positive, and is a safety margin if negative.
    pub tolerance: f64,
    /// `tolerance = "auto"`: relaxes only the constraints that leave no room. `tolerance` is then 0.
    pub auto_tolerance: bool,
    /// `time_limit_s`, after which the verdict is `undecided`.
    pub time_limit: Duration,
}

impl Default for ProofSettings {
    fn default() -> Self {
        Self {
            tolerance: 0.0,
            auto_tolerance: false,
            time_limit: Duration::from_secs(60),
        }
    }
}
