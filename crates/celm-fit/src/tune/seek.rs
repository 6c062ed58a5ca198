//! How the search asks for a network's worst points, which only the caller can find.

use super::penalty::{Penalty, SampledInequality};
use crate::basis::HiddenLayer;
use nalgebra::DMatrix;

/// What a network's worst points have made of its penalty.
#[derive(Clone, Debug)]
pub(crate) struct Hardened {
    pub penalty: Penalty,
    /// The network's loss on its own rows, under that penalty.
    pub loss: f64,
}

/// A network, and what to look for in it.
pub(crate) struct Query<'a> {
    pub basis: &'a HiddenLayer,
    pub read_out: &'a DMatrix<f64>,
    /// Scaled points at which the constraints bind, beside which violations tend to come back.
    pub binding: Vec<Vec<f64>>,
    /// What a constraint on a derivative is to have to spare.
    pub margin: f64,
    pub round: u64,
}

/// Gives the constraints at the points where a network has the least to spare, if that is too little.
pub(crate) type Seeker<'a> = dyn Fn(&Query<'_>) -> Vec<SampledInequality> + Sync + 'a;
