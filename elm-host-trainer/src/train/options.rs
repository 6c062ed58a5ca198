//! What a caller may set beside the spec.

use super::Phase;
use crate::data::Source;

/// Settings of one run that override or add to the spec. Start from `TrainOptions::default()`.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct TrainOptions<'a> {
    /// Data to read in place of the spec's.
    pub data: Option<Source>,
    /// A seed to use in place of the spec's.
    pub seed: Option<u64>,
    /// The number of threads; by default, one for each core. It changes the model only if time runs short.
    pub threads: Option<usize>,
    /// Called as each phase starts.
    pub progress: Option<&'a (dyn Fn(Phase) + Sync)>,
}
