//! Looks for the smallest grid that meets an error, or the most exact that fits. Nothing here is trusted.
//!
//! A grid is named by a size for each axis. The sizes are first scaled until all axes share the
//! error equally, as it falls with the square of each. Then nearby sizes are tried.

use super::enclose::Encloser;
use super::fit::{Fit, Samples, sample_count};
use super::grid::Grid;
use super::limits::{Limit, Slopes};
use super::spacing::Spacing;

/// Limits the time and memory of one trial.
const MAX_SAMPLES: usize = 1 << 23;
/// Nearby sizes are tried until they have taken this many samples.
const NEARBY_SAMPLES: usize = 1 << 19;
const MAX_ROUNDS: usize = 12;
/// The sampled error stays this far within the tolerance, which leaves room for the proof.
const AIM: f64 = 0.985;

pub(super) struct Search<'a> {
    pub model: &'a Encloser<'a>,
    pub spacings: Vec<Spacing>,
    pub limits: Vec<Limit>,
    /// For each output, the error that counts as 1.
    pub tolerances: Vec<f64>,
    pub max_bytes: usize,
    /// The error of rounding a node, in tolerances.
    pub rounding: f64,
}

/// One grid, fitted.
pub(super) struct Trial {
    pub sizes: Vec<usize>,
    pub samples: Samples,
    pub fit: Fit,
    /// The largest error of the rounded nodes at the samples, in tolerances.
    pub error: f64,
}

impl Trial {
    pub fn bytes(&self) -> usize {
        self.samples.grid.bytes()
    }
}

impl Search<'_> {
    /// The grid of these sizes, however large.
    fn grid(&self, sizes: &[usize]) -> Option<Grid> {
        let axes = self
            .spacings
            .iter()
            .zip(sizes)
            .map(|(spacing, &size)| spacing.axis(size));
        Grid::new(axes.collect::<Option<_>>()?, self.tolerances.len())
    }

    /// The same, if it fits `bytes` and can be sampled quickly.
    pub fn grid_within(&self, sizes: &[usize], bytes: usize) -> Option<Grid> {
        let is_quick = |grid: &Grid| sample_count(grid) <= MAX_SAMPLES / grid.outputs;
        self.grid(sizes)
            .filter(|grid| grid.bytes() <= bytes && is_quick(grid))
    }

    pub fn trial(&self, sizes: Vec<usize>) -> Option<Trial> {
        let samples = Samples::new(self.model, self.grid_within(&sizes, self.max_bytes)?);
        let fit = samples.fit(&self.tolerances);
        let error = self.in_tolerances(&samples.round(&fit, &self.limits, Slopes::Outward).1);
        Some(Trial {
            sizes,
            samples,
            fit,
            error,
        })
    }

    pub fn in_tolerances(&self, errors: &[f64]) -> f64 {
        let ratios = errors
            .iter()
            .zip(&self.tolerances)
            .map(|(error, unit)| error / unit);
        ratios.fold(0.0, f64::max)
    }

    /// The sizes that should give an error of 1, going by one trial.
    pub fn forecast(&self, trial: &Trial) -> Vec<f64> {
        balanced(trial, (AIM - self.rounding).max(0.05 * self.rounding))
    }

    /// Scales the sizes until they settle, within `bytes`. There is none if no grid fits.
    pub fn settle(&self, bytes: usize, wanted: impl Fn(&Trial) -> Vec<f64>) -> Option<Trial> {
        let mut trial = self.trial(self.shrunk(&vec![4.0; self.spacings.len()], bytes)?)?;
        let mut seen = Vec::new();
        while seen.len() < MAX_ROUNDS {
            // A coarse grid says little about a fine one.
            let limited = |(wanted, &size): (f64, &usize)| wanted.min(4.0 * size as f64);
            let sizes: Vec<_> = wanted(&trial)
                .into_iter()
                .zip(&trial.sizes)
                .map(limited)
                .collect();
            let sizes = self.shrunk(&sizes, bytes)?;
            let is_near = |old: &Vec<usize>| {
                old.iter()
                    .zip(&sizes)
                    .all(|(a, b)| a.abs_diff(*b) <= a / 16)
            };
            seen.push(trial.sizes.clone());
            if seen.iter().any(is_near) {
                break;
            }
            trial = self.trial(sizes)?;
        }
        Some(trial)
    }

    /// Corrects the spacings by the errors that they give, and keeps the best.
    pub fn respace(
        &mut self,
        mut best: Trial,
        wanted: impl Fn(&Self, &Trial) -> Vec<f64>,
    ) -> Trial {
        let inputs = self.spacings.len() as f64;
        // The bytes for an error of 1.
        let cost = |trial: &Trial| trial.bytes() as f64 * libm::pow(trial.error, 0.5 * inputs);
        let (mut last, mut kept) = (None, None);
        for _ in 0..MAX_ROUNDS.min(NEARBY_SAMPLES / sample_count(&best.samples.grid)) {
            let from: &Trial = last.as_ref().unwrap_or(&best);
            let axes = from.samples.grid.axes.iter().zip(&from.fit.slabs);
            let corrected = self
                .spacings
                .iter()
                .zip(axes)
                .map(|(old, (axis, errors))| old.corrected(axis, errors));
            let corrected = corrected.collect();
            kept.get_or_insert(std::mem::replace(&mut self.spacings, corrected));
            let sizes = self.shrunk(&wanted(self, from), self.max_bytes);
            let Some(trial) = sizes.and_then(|sizes| self.trial(sizes)) else {
                break;
            };
            if cost(&trial) < cost(&best) {
                (best, last, kept) = (trial, None, None);
            } else {
                last = Some(trial);
            }
        }
        if let Some(spacings) = kept {
            self.spacings = spacings;
        }
        best
    }

    /// The smallest grid that was found to meet the tolerances, from a settled one.
    pub fn smallest(&self, mut best: Trial) -> Option<Trial> {
        while best.error > AIM {
            best = self.finer(&best, best.error / AIM)?;
        }
        let mut tried = Tried::default();
        for share in [8, 32, usize::MAX] {
            let smaller = |best: &Trial| best.bytes() - (best.bytes() / share).max(1);
            while let Some(trial) = self.nearby(&best, smaller(&best), AIM, &mut tried) {
                best = trial;
            }
        }
        Some(best)
    }

    /// The most exact grid that was found to fit.
    pub fn most_exact(&mut self) -> Option<Trial> {
        // Past this, more nodes gain nothing against their rounding.
        let wanted = |search: &Self, trial: &Trial| balanced(trial, 0.02 * search.rounding);
        let settled = self.settle(self.max_bytes, |trial| wanted(self, trial))?;
        let mut best = self.respace(settled, wanted);
        let mut tried = Tried::default();
        while let Some(trial) = self.nearby(&best, self.max_bytes, 0.995 * best.error, &mut tried) {
            best = trial;
        }
        Some(best)
    }

    /// A larger grid, with an error that should be `times` smaller.
    pub fn finer(&self, trial: &Trial, times: f64) -> Option<Trial> {
        let factor = times.sqrt().clamp(1.02, 2.0);
        let sizes: Vec<_> = trial
            .sizes
            .iter()
            .map(|&size| size as f64 * factor)
            .collect();
        let sizes = self.shrunk(&sizes, self.max_bytes)?;
        let total = |sizes: &[usize]| sizes.iter().sum::<usize>();
        (total(&sizes) > total(&trial.sizes)).then(|| self.trial(sizes))?
    }

    /// `sizes` rounded up, or less in proportion if they would take more than `bytes`.
    fn shrunk(&self, sizes: &[f64], bytes: usize) -> Option<Vec<usize>> {
        const PARTS: usize = 1 << 12;
        let scaled = |parts: usize| {
            let size = |size: &f64| ((size * parts as f64 / PARTS as f64).ceil() as usize).max(1);
            sizes.iter().map(size).collect::<Vec<_>>()
        };
        largest(0, PARTS, |parts| {
            self.grid_within(&scaled(parts), bytes).is_some()
        })
        .map(scaled)
    }

    /// A grid near `from`, within `bytes` and `error`. One size moves a step, and another fills the room.
    fn nearby(&self, from: &Trial, bytes: usize, error: f64, tried: &mut Tried) -> Option<Trial> {
        let inputs = from.sizes.len();
        let moves = [0, 1, -1]
            .into_iter()
            .flat_map(|sign| (0..inputs).map(move |moved| (moved, sign)));
        for (moved, sign) in moves {
            for filled in (0..inputs).filter(|&filled| (filled == moved) == (sign == 0)) {
                let mut sizes = from.sizes.clone();
                let step = sign * sizes[moved].div_ceil(16) as isize;
                sizes[moved] = sizes[moved].saturating_add_signed(step).max(1);
                let fitting = largest(1, 2 * sizes[filled], |size| {
                    sizes[filled] = size;
                    self.grid_within(&sizes, bytes).is_some()
                });
                let Some(size) = fitting else { continue };
                sizes[filled] = size;
                let grid = self.grid(&sizes)?;
                if tried.samples > NEARBY_SAMPLES || tried.grids.contains(&grid) {
                    continue;
                }
                tried.samples += sample_count(&grid);
                tried.grids.push(grid);
                if let Some(trial) = self.trial(sizes).filter(|trial| trial.error < error) {
                    return Some(trial);
                }
            }
        }
        None
    }
}

#[derive(Default)]
struct Tried {
    grids: Vec<Grid>,
    samples: usize,
}

/// The sizes at which the error before rounding should be `error`, shared equally by the axes.
fn balanced(trial: &Trial, error: f64) -> Vec<f64> {
    let Fit {
        blame,
        error: found,
        ..
    } = &trial.fit;
    let (total, sizes) = (
        blame.iter().sum::<f64>().max(f64::MIN_POSITIVE),
        &trial.sizes,
    );
    let among = |axes: usize| {
        let size = |(blame, &size): (&f64, &usize)| {
            size as f64 * (blame / total * axes as f64 * found / error).sqrt()
        };
        blame.iter().zip(sizes).map(size).collect::<Vec<_>>()
    };
    // An axis along which the model is straight leaves its share to the others.
    among(
        among(sizes.len())
            .into_iter()
            .filter(|&size| size > 0.5)
            .count(),
    )
}

/// The largest number from `low` to `high` that fits, by bisection.
fn largest(mut low: usize, mut high: usize, mut fits: impl FnMut(usize) -> bool) -> Option<usize> {
    if fits(high) {
        return Some(high);
    }
    fits(low).then_some(())?;
    while low < high {
        let middle = (low + high).div_ceil(2);
        if fits(middle) {
            low = middle
        } else {
            high = middle - 1
        }
    }
    Some(low)
}
