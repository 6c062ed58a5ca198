//! Grows candidates in several ways, and ranks them by their loss.
//!
//! A loss is the logarithm of a mean squared error, so 0.01 is half a percent of RMSE.

use super::layer::ROUNDING_ALLOWANCE;
use super::path::{
    ConstraintMode, FoldErrors, GrowthPath, Method, Neurons, SearchContext, Split, Step,
};
use super::plan::Size;
use rayon::prelude::*;
use std::time::Instant;

/// The ridges that are tried on neurons as the pool has them.
const RIDGES: [f64; 11] = [
    10.0, 1.0, 0.3, 0.1, 0.03, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8,
];
/// Those tried on the linear term alone, which takes a small share of them. They serve noisy data
/// whose inputs are nearly collinear.
const LINEAR_RIDGES: [f64; 8] = [3e5, 1e5, 3e4, 1e4, 3e3, 1e3, 300.0, 100.0];
/// A smaller network within this of the best fits "about as well".
pub(super) const AS_WELL: f64 = 0.006;
/// What refinement must gain to be used.
const REFINEMENT_HANDICAP: f64 = 0.004;
/// Growth ends after this many sizes without a gain, though not before [`ALWAYS_TRIED`] neurons.
const PATIENCE: usize = 2;
const ALWAYS_TRIED: usize = 6;
/// With fewer rows than this, one fold's error is too erratic to take its logarithm.
const STEADY_ROWS: f64 = 20.0;
/// The loss for each factor of e by which rounding exceeds its allowance.
const ROUNDING_OVERRUN: f64 = 4.0;

/// A method at one size, with what it grew on each split.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(super) method: Method,
    pub size: usize,
    pub(super) steps: Vec<Step>,
    pub loss: f64,
}

impl Candidate {
    fn new(method: Method, size: usize, steps: Vec<Step>) -> Self {
        let mut candidate = Self {
            method,
            size,
            steps,
            loss: 0.0,
        };
        candidate.loss = candidate.loss_without(None);
        candidate
    }

    /// The loss on all the validating folds, or on all but one.
    pub(super) fn loss_without(&self, unseen: Option<usize>) -> f64 {
        let folds = self.steps.iter().flat_map(|step| &step.errors);
        let folds: Vec<_> = folds.filter(|errors| Some(errors.fold) != unseen).collect();
        let rounding =
            self.steps.iter().map(|step| step.rounding).sum::<f64>() / self.steps.len() as f64;
        // The device's real rounding is about a tenth of its bound.
        let loss = log_error(&folds, 0.1 * rounding)
            + f64::from(self.method.neurons == Neurons::Refined) * REFINEMENT_HANDICAP
            + ROUNDING_OVERRUN * (rounding / ROUNDING_ALLOWANCE).ln().max(0.0);
        if loss.is_nan() { f64::INFINITY } else { loss }
    }

    pub fn is_signed(&self) -> bool {
        self.method.mode == ConstraintMode::Signs
    }

    /// Whether its proof takes next to no time.
    pub fn is_easy(&self) -> bool {
        self.is_signed() || self.size == 0
    }

    /// Whether it is markedly easier to constrain and prove than `other`.
    pub fn is_simpler_than(&self, other: &Self) -> bool {
        let is_stiffer = match (self.method.neurons, other.method.neurons) {
            (Neurons::Picked { ridge }, Neurons::Picked { ridge: theirs }) => {
                ridge >= 100.0 * theirs
            }
            _ => false,
        };
        other.size > 0
            && (2 * self.size <= other.size
                || (self.is_signed() && !other.is_signed())
                || (is_stiffer && self.size == other.size && self.is_signed() == other.is_signed()))
    }
}

fn log_error(folds: &[&FoldErrors], least: f64) -> f64 {
    let rows: f64 = folds.iter().map(|fold| fold.rows).sum();
    let mean = |of: &dyn Fn(&FoldErrors) -> f64| {
        folds
            .iter()
            .map(|fold| fold.rows / rows * of(fold))
            .sum::<f64>()
    };
    if folds.iter().any(|fold| fold.rows < STEADY_ROWS) {
        let outputs = 0..folds[0].errors.len();
        let pooled: Vec<f64> = outputs
            .map(|output| mean(&|fold| fold.errors[output]))
            .collect();
        return super::log_error(&pooled, least);
    }
    // In a mean of logarithms, one fold that has to extrapolate cannot decide alone.
    mean(&|fold| super::log_error(&fold.errors, least))
}

/// The smallest candidate that is about as good as the best, by the folds other than `unseen`.
pub(crate) fn smallest_good<'a>(
    candidates: impl IntoIterator<Item = &'a Candidate>,
    unseen: Option<usize>,
) -> Option<&'a Candidate> {
    let scored: Vec<_> = candidates
        .into_iter()
        .map(|each| (each, each.loss_without(unseen)))
        .collect();
    let limit = scored.iter().map(|(_, loss)| *loss).reduce(f64::min)? + AS_WELL;
    let good = scored.into_iter().filter(|(_, loss)| *loss <= limit);
    let (smallest, _) = good.min_by(|a, b| a.0.size.cmp(&b.0.size).then(a.1.total_cmp(&b.1)))?;
    Some(smallest)
}

fn least_loss(candidates: &[Candidate]) -> f64 {
    candidates
        .iter()
        .map(|each| each.loss)
        .fold(f64::INFINITY, f64::min)
}

impl SearchContext<'_> {
    fn ridges(&self) -> Vec<f64> {
        self.overrides
            .ridge
            .map_or(RIDGES.to_vec(), |ridge| vec![ridge])
    }

    /// Neurons as the pool has them, under each ridge, with no constraints in view.
    pub(super) fn plain(&self, splits: &[Split]) -> Vec<Candidate> {
        let mut tried: Vec<_> = self
            .ridges()
            .into_iter()
            .map(|ridge| (ridge, &self.sizes[..]))
            .collect();
        if self.overrides.size == Size::Auto && self.overrides.ridge.is_none() {
            tried.extend(LINEAR_RIDGES.map(|ridge| (ridge, &self.sizes[..1])));
        }
        let (mode, picked) = (ConstraintMode::None, |ridge| Neurons::Picked { ridge });
        let grow = |(ridge, sizes)| {
            self.grow(
                Method {
                    neurons: picked(ridge),
                    mode,
                },
                sizes,
                splits,
                None,
            )
        };
        tried.into_par_iter().flat_map_iter(grow).collect()
    }

    /// Every candidate worth a look, given the `plain` ones and perhaps the best `free` of the
    /// constraints. There is always one with no neurons.
    pub(super) fn candidates(
        &self,
        splits: &[Split],
        plain: &[Candidate],
        free: Option<&Candidate>,
    ) -> Vec<Candidate> {
        let (overrides, refines) = (self.overrides, self.overrides.refines(self.pool));
        let rival = smallest_good(plain, None).expect("some ridge is always tried");
        let is_free =
            self.penalty(ConstraintMode::Probes).is_empty() || overrides.size == Size::All;
        let has_signs = self.has_many_inputs() && self.penalty(ConstraintMode::Signs).has_signs();
        let modes: &[_] = match (is_free, has_signs) {
            (true, _) => &[ConstraintMode::None],
            (false, true) if self.regime.grows_free => &[ConstraintMode::Signs],
            (false, true) => &[ConstraintMode::Signs, ConstraintMode::Probes],
            (false, false) => &[ConstraintMode::Probes],
        };
        let method = |neurons| move |&mode| Method { neurons, mode };
        let mut methods: Vec<_> = modes
            .iter()
            .filter(|_| refines)
            .map(method(Neurons::Refined))
            .collect();
        let picks = overrides.refine != Some(true);
        if let (Neurons::Picked { ridge }, true) = (rival.method.neurons, picks && !is_free) {
            // Constraints may call for larger weights than the data does. Refinement finds that out itself.
            let (count, modes) = if refines {
                (1, &modes[..1])
            } else {
                (3, modes)
            };
            for ridge in self
                .ridges()
                .into_iter()
                .filter(|&other| other <= ridge)
                .step_by(2)
                .take(count)
            {
                methods.extend(modes.iter().map(method(Neurons::Picked { ridge })));
            }
        }
        let grow = |method: Method| {
            // Fixed signs trail a free fit at any size.
            let free = free.filter(|_| method.mode == ConstraintMode::Probes);
            let rival = (overrides.size == Size::Auto).then(|| free.unwrap_or(rival));
            self.grow(method, &self.sizes, splits, rival)
        };
        let grown = methods.into_par_iter().with_max_len(1).flat_map_iter(grow);
        let mut candidates: Vec<_> = grown.collect();
        candidates.extend(plain.iter().filter(|_| picks && is_free).cloned());
        candidates
    }

    /// A network that grew with no constraints in view, refined under them. True constraints can
    /// stall growth, as a small network cannot meet them, and yet cost a large one little.
    pub(super) fn adopted(&self, splits: &[Split], free: &Candidate) -> Candidate {
        let method = Method {
            neurons: Neurons::Refined,
            mode: ConstraintMode::Probes,
        };
        let size = free.size.min(self.sizes[self.sizes.len() - 1]);
        let adopt = |(split, step): (&Split, &Step)| {
            GrowthPath::new(method, split).adopt(step.network.clone(), size, self)
        };
        let steps = splits
            .par_iter()
            .zip(&free.steps)
            .with_max_len(1)
            .map(adopt);
        Candidate::new(method, size, steps.collect())
    }

    /// Grows on all splits in step. With a `rival` it ends once it stops gaining, though it goes
    /// on to the rival's size while it trails the rival.
    fn grow(
        &self,
        method: Method,
        sizes: &[usize],
        splits: &[Split],
        rival: Option<&Candidate>,
    ) -> Vec<Candidate> {
        let mut paths: Vec<_> = splits
            .iter()
            .map(|split| GrowthPath::new(method, split))
            .collect();
        let mut seen = Vec::new();
        for &size in sizes {
            let steps = paths
                .par_iter_mut()
                .with_max_len(1)
                .map(|path| path.grow(size, self));
            seen.push(Candidate::new(method, size, steps.collect()));
            let (early, late) = seen.split_at(seen.len().saturating_sub(PATIENCE));
            let goes_on = rival.is_none_or(|rival| {
                least_loss(late) < least_loss(early) - AS_WELL
                    || size < ALWAYS_TRIED
                    || (size < rival.size && least_loss(early) > rival.loss + AS_WELL)
            });
            celm_base::cancel::checkpoint();
            if !goes_on || Instant::now() >= self.deadline {
                break;
            }
        }
        seen
    }
}
