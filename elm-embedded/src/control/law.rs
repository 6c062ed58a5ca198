//! The control law, one channel at a time.

use super::{Flags, SetPoint};
use crate::rig::{Gains, Range};

/// The length at which the model is evaluated: ahead of the set-point, as the plant lags.
#[inline]
pub(super) fn led_length(gains: &Gains, point: &SetPoint) -> f32 {
    point.length + gains.lead * point.rate + gains.acceleration_lead * point.acceleration
}

/// How fast that length changes, leaving out the jerk.
#[inline]
pub(super) fn led_rate(gains: &Gains, point: &SetPoint) -> f32 {
    point.rate + gains.lead * point.acceleration
}

/// A row of the Jacobian times `lengths`.
#[inline]
pub(super) fn as_pressure<const CHANNELS: usize>(
    slopes: &[f32; CHANNELS],
    lengths: &[f32; CHANNELS],
) -> f32 {
    let products = slopes.iter().zip(lengths).map(|(slope, x)| slope * x);
    products.reduce(|sum, product| sum + product).unwrap_or(0.0)
}

/// Friction opposes the planned change of pressure. Noise would make a measured one chatter.
#[inline]
pub(super) fn friction(gains: &Gains, planned_rate: f32) -> f32 {
    let band = Range {
        low: -gains.friction_rate,
        high: gains.friction_rate,
    };
    // Written so, one division serves all channels.
    band.limit(planned_rate) * (gains.friction / gains.friction_rate)
}

/// The pressure nearest to `wanted` that is within `step` of `previous`, and then within `range`.
#[inline]
pub(super) fn limit(wanted: f32, previous: f32, step: f32, range: Range, flags: &mut Flags) -> f32 {
    let reach = Range {
        low: previous - step,
        high: previous + step,
    };
    let reached = reach.limit(wanted);
    let pressure = range.limit(reached);
    if pressure != reached {
        flags.saturated = true;
    } else if reached != wanted {
        flags.rate_limited = true;
    }
    pressure
}

/// Adds `increment` to the integral, unless it would push further into a limit.
///
/// `withheld` is the wanted pressure less the commanded one.
#[inline]
pub(super) fn integrate(integral: &mut f32, increment: f32, withheld: f32) {
    if withheld * increment <= 0.0 {
        *integral += increment;
    }
}
