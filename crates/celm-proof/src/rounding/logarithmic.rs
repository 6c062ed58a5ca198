//! Follows what the device does around the network on a log scale: `elm_embedded::kernel`'s
//! logarithms and exponentials, and their undoing for the on-line check.
//!
//! Errors here are relative, so they are kept as *drifts*: bounds on |ln(computed / exact)|, which
//! add up over products and quotients. The formulas are short and in positive numbers, so the
//! allowance in [`Tracked::bound`] and [`exp`] covers their own rounding.

use super::tracked::Tracked;
use crate::cell::Outline;
use crate::constraint::{Derivative, Linear, Quantity, Region};
use crate::goal::Goal;
use crate::interval::Interval;
use crate::model::Network;
use crate::sigmoid::{ROUND_UP, exp};
use elm_embedded::elementary::{EXP_DOMAIN, EXP_ERROR, LN_ERROR};

/// The drift of one f32 operation with a normal result.
const ROUNDING: f64 = drift_of(f32::EPSILON as f64 / 2.0);
/// The error of one with a subnormal result.
const UNDERFLOW: f64 = f32::from_bits(1) as f64 / 2.0;
/// Ranges are proved to a multiple of this, so that they hardly depend on the search's guesses.
const GRID: f64 = 1.0 / 16.0;
const CELLS: u64 = 1024;

/// One of the device's results.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Bounds its error in the user's units.
    pub error: f64,
    /// What the on-line check makes of it, in the network's coordinates.
    pub checked: Tracked,
}

impl Entry {
    pub fn linear(result: Tracked) -> Self {
        Self {
            error: result.error,
            checked: result,
        }
    }
}

/// |ln(1 ± ε)| ≤ ε/(1 − ε).
const fn drift_of(relative_error: f64) -> f64 {
    relative_error / (1.0 - relative_error)
}

/// |e^±d − 1| ≤ d·eᵈ.
fn relative_error(drift: f64) -> f64 {
    drift * exp(Interval::point(drift)).high
}

/// The device's logarithm of a number whose own is within `drift` of an exact one in `range`.
pub(super) fn logarithm(range: Interval, drift: f64) -> Tracked {
    // The error is a part of the result, which is itself within that part of the true one.
    let own = drift_of(LN_ERROR) * (range.magnitude() + drift);
    Tracked::near(range, (drift + own) * ROUND_UP)
}

/// Whether numbers with these logarithms are normal in f32, and the device's exponential takes them.
fn is_in_range(logarithms: Interval) -> bool {
    let [low, high] = EXP_DOMAIN.map(f64::from);
    low <= logarithms.low && logarithms.high <= high
}

/// An output's value and slopes, from the network's. There are none if any could leave f32's range.
pub(super) fn convert(network: &Network, output: usize, results: &[Tracked]) -> Option<Vec<Entry>> {
    let outline = Outline::new(Region::whole(&network.wide_domain()));
    let value = Linear::of(Quantity::Derivative(Derivative::new(output, &[])));
    let is_log = network.scales.is_log_output(output);
    // The tracked range ignores what cancels between neurons, and an exponential would magnify that.
    let lowest = |form: Linear| {
        let goal = Goal::new(network, &form.into(), &outline);
        let target = |lowest: f64| (lowest / GRID - 0.25).floor() * GRID;
        goal.lower_bound(goal.estimate_minimum(), target, CELLS)
    };

    let mut entries: Vec<_> = results.iter().copied().map(Entry::linear).collect();
    // The logarithm of the gain's numerator, and its drift.
    let (mut above, mut drift) = (Interval::ZERO, 0.0);
    if is_log {
        above = Interval::new(lowest(value.clone()), -lowest(value.negated()));
        drift = (results[0].error + drift_of(EXP_ERROR)) * ROUND_UP;
        is_in_range(above.widened(drift)).then_some(())?;
        entries[0] = Entry {
            error: exp(above).high * relative_error(drift),
            checked: logarithm(above, drift),
        };
    }
    for (input, entry) in entries[1..].iter_mut().enumerate() {
        let mut gain = above;
        if network.scales.is_log_input(input) {
            gain = above - outline.cell[input];
            if is_log {
                // The largest y is seldom at the smallest x.
                let mut negated = value.negated();
                negated.add(&Linear::of(Quantity::Input(input)));
                gain = gain.meet(Interval::new(f64::NEG_INFINITY, -lowest(negated)));
            }
        } else if !is_log {
            // The gain is exactly 1.
            continue;
        }
        *entry = slope(entry.checked, gain, drift + ROUNDING)?;
    }
    Some(entries)
}

/// The network's slope times a gain, whose logarithm is in `gain` and is computed with `drift`.
pub(super) fn slope(slope: Tracked, gain: Interval, drift: f64) -> Option<Entry> {
    let computed = gain.widened(drift);
    is_in_range(computed).then_some(())?;
    let (computed, size) = (exp(computed), slope.magnitude());
    (size * computed.high < f64::from(f32::MAX) / 2.0).then_some(())?;
    let underflow = if size == 0.0 { 0.0 } else { UNDERFLOW };
    // The check divides by the very gain that the kernel multiplied by, so two roundings are left.
    let round_trip = size * relative_error(2.0 * ROUNDING) + underflow * (2.0 / computed.low + 1.0);
    let range = Interval::new(slope.low.into(), slope.high.into());
    Some(Entry {
        error: exp(gain).high * (slope.error + size * relative_error(drift + ROUNDING)) + underflow,
        checked: Tracked {
            error: slope.error + round_trip,
            ..Tracked::near(range, round_trip)
        },
    })
}
