//! The straight line from a model's predictions to one unit's readings, before any constraint.

use celm_base::number::extent;
use celm_fit::constrain::trim::{Correction, LeastSquares};

/// Rows that span less than this share of an output's range show a local slope, and no gain.
const LEAST_SPAN: f64 = 0.05;
/// Units of one design differ by less than this in gain. With a larger standard error, 1 is the
/// better guess.
const LARGEST_GAIN_ERROR: f64 = 0.25;

/// `pairs` has at least three predictions, each with its reading. `range` is the output's, and
/// sets the unit of its errors. Where the pairs cannot tell the gain, it stays 1.
pub(super) fn fit(pairs: &[[f64; 2]], range: f64) -> LeastSquares {
    let count = pairs.len() as f64;
    let sum = |term: &dyn Fn(f64, f64) -> f64| pairs.iter().map(|&[x, y]| term(x, y)).sum::<f64>();
    let (pivot, level) = (sum(&|x, _| x) / count, sum(&|_, y| y) / count);
    let spread = sum(&|x, _| (x - pivot).powi(2));
    let gain = sum(&|x, y| (x - pivot) * (y - level)) / spread;
    let left = sum(&|x, y| (y - level - gain * (x - pivot)).powi(2));
    let gain_error = (left / (count - 2.0) / spread).sqrt();
    let [low, high] = extent(pairs.iter().map(|pair| pair[0]));
    let has_gain =
        high - low > LEAST_SPAN * range && gain_error <= LARGEST_GAIN_ERROR * gain.abs().max(1.0);
    let gain = if has_gain { gain } else { 1.0 };
    let unit = if range > 0.0 { range } else { 1.0 };
    LeastSquares {
        free: Correction {
            gain,
            offset: level - gain * pivot,
        },
        pivot,
        steps: [
            unit / count.sqrt(),
            if has_gain { unit / spread.sqrt() } else { 0.0 },
        ],
    }
}
