//! The paper's Algorithm 1.

use crate::basis::{Basis, RidgeProblem};
use crate::enforce::{Enforced, Task};
use crate::error::{Error, ErrorKind};
use crate::spec::PaperSettings;
use crate::{Model, Result};

/// One fit of the paper's Algorithm 1. The first is plain ridge regression.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Round {
    /// The points that were added to the programme for this fit.
    pub samples: Vec<Vec<f64>>,
    /// The fit. It is not proved.
    pub model: Model,
}

pub(crate) fn enforce(
    _task: &Task,
    _basis: &Basis,
    _ridge: &RidgeProblem,
    _settings: &PaperSettings,
) -> Result<(Enforced, Vec<Round>)> {
    Err(Error::new(ErrorKind::Spec, "not built yet"))
}
