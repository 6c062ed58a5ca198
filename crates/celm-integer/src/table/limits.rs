//! Constant bounds on an output or a slope, and nodes that keep them.
//!
//! A result is a mean of nodes, so it keeps any bound that they keep. Along an input, the slope in
//! each simplex is that of one of its edges. So the table keeps a direction if all edges do.

use super::grid::{Grid, Scale};
use celm_proof::constraint::{Constraint, Inequality, Linear, Quantity};
use celm_proof::interval::Interval;
use celm_proof::model::Scales;
use celm_proof::sigmoid::exp;

/// `sign · quantity ≥ least`, in the user's units, where the quantity is an output or its slope.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub output: usize,
    pub along: Option<usize>,
    /// 1 or −1.
    pub sign: f64,
    pub least: f64,
    /// At least the size of the quantity's factor, as it was written.
    pub factor: f64,
    /// Whether this implies what was written. Otherwise it is only the direction of that.
    pub is_whole: bool,
}

impl Limit {
    /// The limits that an inequality amounts to, if it does.
    pub fn all_of(inequality: &Inequality, scales: Scales) -> Option<Vec<Self>> {
        let forms = (inequality.absolutes.len() <= 1).then(|| inequality.by_signs())?;
        forms.map(|form| Self::of(&form, scales)).collect()
    }

    /// The limits of those constraints that have no `where`.
    pub fn everywhere(constraints: &[Constraint], scales: Scales) -> Vec<Self> {
        let everywhere = constraints.iter().filter(|each| each.conditions.is_empty());
        let inequalities = everywhere.flat_map(|each| &each.inequalities);
        inequalities
            .filter_map(|each| Self::all_of(each, scales))
            .flatten()
            .collect()
    }

    fn of(form: &Linear, scales: Scales) -> Option<Self> {
        let (Quantity::Derivative(on), factor) = form.sole_variable()? else {
            return None;
        };
        let mut bound = Interval::enclosing(&(-form.constant() / factor));
        let (factor, along) = (Interval::enclosing(factor), on.along().next());
        let is_log =
            scales.is_log_output(on.output) || along.is_some_and(|k| scales.is_log_input(k));
        if is_log && along.is_none() {
            bound = exp(bound);
        }
        let (sign, least) = if factor.high > 0.0 {
            (1.0, bound.high)
        } else {
            (-1.0, -bound.low)
        };
        // Of a slope in logarithms, only the sign carries over.
        let is_whole = !is_log || along.is_none() || least == 0.0;
        (on.order() <= 1 && (is_whole || least > 0.0)).then_some(Self {
            output: on.output,
            along,
            sign,
            least: if is_whole { least } else { 0.0 },
            factor: factor.magnitude(),
            is_whole,
        })
    }
}

/// The range that `limits` leave to an output, or to its slope along an input.
pub(super) fn range(limits: &[Limit], output: usize, along: Option<usize>) -> [f64; 2] {
    let least = |sign: f64| {
        let own = limits
            .iter()
            .filter(|limit| (limit.output, limit.along, limit.sign) == (output, along, sign));
        own.map(|limit| limit.least)
            .fold(f64::NEG_INFINITY, f64::max)
    };
    [least(1.0), -least(-1.0)]
}

/// How a bound on a slope is rounded to whole words for each cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slopes {
    /// It then holds, but over many narrow cells the rounding can add up to a large error.
    Inward,
    /// It can then fail by a word in each cell. Its direction still holds.
    Outward,
}

/// Moves one output's words, which are whole numbers, to where they keep `limits`.
///
/// Bounds on slopes bound the differences of neighbours. Sweeps along each axis find the lowest
/// words that keep them and are nowhere below the given ones, and likewise the highest that are
/// nowhere above. Their mean keeps them too, even rounded down, and no words that do so are nearer.
pub(super) fn project(
    words: &mut [f64],
    (grid, output): (&Grid, usize),
    scale: Scale,
    limits: &[Limit],
    slopes: Slopes,
) {
    let (mut above, mut below) = (words.to_vec(), words.to_vec());
    for (k, axis) in grid.axes.iter().enumerate() {
        let [least, most] = range(limits, output, Some(k));
        let rises = (0..axis.cells).map(|cell| {
            let [least, most] =
                [least, most].map(|slope| slope / axis.per_width(cell).middle() / scale.step);
            match slopes == Slopes::Inward && least.ceil() <= most.floor() {
                true => [least.ceil(), most.floor()],
                false => [least.floor(), most.ceil()],
            }
        });
        let (rises, edges): (Vec<_>, _) = (rises.collect(), grid.edges(k, output));
        for [cell, from, to] in edges.clone() {
            above[to] = above[to].max(above[from] + rises[cell][0]);
            below[to] = below[to].min(below[from] + rises[cell][1]);
        }
        for [cell, from, to] in edges.rev() {
            above[from] = above[from].max(above[to] - rises[cell][1]);
            below[from] = below[from].min(below[to] - rises[cell][0]);
        }
    }
    // Clamping keeps every direction.
    let [low, high] = range(limits, output, None);
    let [lowest, highest] =
        [low, high].map(|end| scale.word(end).round().clamp(0.0, u16::MAX.into()));
    let lowest = lowest + f64::from(scale.at(lowest) < low);
    let highest = highest - f64::from(scale.at(highest) > high);
    for word in (output..grid.words).step_by(grid.outputs) {
        words[word] = (0.5 * (above[word] + below[word]))
            .floor()
            .max(lowest)
            .min(highest);
    }
}
