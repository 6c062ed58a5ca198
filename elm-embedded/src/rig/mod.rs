//! What a controller needs to know about one machine.
//!
//! A *length* is whatever a channel controls, be it a flow or a force, and a *pressure* is the
//! command that it gives. Both are in the rig's own units, and times are in seconds.

mod error;
mod record;

pub use error::{ModelError, RigError, Setting, UploadError};
pub use record::Record;
pub(crate) use record::{MAGIC, checksum_after_magic};

use crate::format::ModelFile;
use heapless::Vec;
use serde::{Deserialize, Serialize};

/// The most constraints that a rig may require of its model.
pub const MAX_REQUIRED: usize = 24;
/// The most inputs that a rig may measure besides those of its channels.
pub const MAX_MEASURED: usize = 2;
/// The PWM frequencies that a rig may ask for. A 16 MHz timer gives 400 to 64,000 steps.
pub const PWM_HZ: core::ops::RangeInclusive<u32> = 250..=40_000;
/// The shortest host time-out, in seconds, that leaves time to repeat a lost request.
pub const SHORTEST_HOST_TIMEOUT: f32 = 0.5;

/// One machine, of up to `CHANNELS` channels. The default has none, so it drives nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rig<'a, const CHANNELS: usize> {
    /// The unit of every length, such as "m".
    pub length_unit: &'a str,
    /// The unit of every pressure, such as "mbar".
    pub pressure_unit: &'a str,
    /// The channels, in the order of the model's inputs and outputs.
    #[serde(borrow)]
    pub channels: Vec<Channel<'a>, CHANNELS>,
    /// The frequency of the valves' PWM.
    pub pwm_hz: u32,
    /// The gains at boot.
    pub gains: Gains,
    /// Rate limits and trip thresholds.
    pub limits: Limits,
    /// Constraints that the model must have proved, word for word.
    #[serde(borrow)]
    pub constraints: Vec<&'a str, MAX_REQUIRED>,
}

/// One actuator, with its length sensor and its pressure regulator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Channel<'a> {
    /// The name of the model's input.
    pub length_name: &'a str,
    /// The name of the model's output.
    pub pressure_name: &'a str,
    /// From a raw reading to a length.
    pub sensor: Line,
    /// A length outside this range means a broken sensor or machine.
    pub valid_lengths: Range,
    /// No command leaves this range.
    pub pressures: Range,
    /// From a pressure to a duty between 0 and 1.
    pub duty: Line,
}

/// An input of the model that is measured but not controlled, such as a load or a temperature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measured<'a> {
    /// The name of the model's input.
    pub name: &'a str,
    /// Its unit.
    pub unit: &'a str,
    /// From a raw reading to a value.
    pub sensor: Line,
    /// A value outside this range means a broken sensor or machine.
    pub valid: Range,
}

/// y = slope · x + offset
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Line {
    /// The change of y per unit of x.
    pub slope: f32,
    /// y at x = 0.
    pub offset: f32,
}

impl Line {
    /// y at `x`.
    #[must_use]
    pub fn at(self, x: f32) -> f32 {
        self.slope * x + self.offset
    }

    fn is_valid(self) -> bool {
        self.slope.is_finite() && self.slope != 0.0 && self.offset.is_finite()
    }
}

/// A closed interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Range {
    /// The lower end.
    pub low: f32,
    /// The upper end.
    pub high: f32,
}

impl Range {
    /// Whether `x` is inside. NaN is not.
    #[must_use]
    pub fn contains(self, x: f32) -> bool {
        self.low <= x && x <= self.high
    }

    /// The nearest point inside. NaN stays NaN; unlike `f32::clamp`, this cannot panic.
    pub(crate) fn limit(self, x: f32) -> f32 {
        let raised = if x < self.low { self.low } else { x };
        if raised > self.high {
            self.high
        } else {
            raised
        }
    }

    fn is_valid(self) -> bool {
        is_positive(self.high - self.low)
    }
}

/// The gains of the control law, which [`crate::control`] states. None is negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Gains {
    /// Proportional gain. It has no unit, as the Jacobian turns length into pressure.
    pub kp: f32,
    /// Integral gain, in 1/s.
    pub ki: f32,
    /// Lead on the set-point's rate, in s.
    pub lead: f32,
    /// Lead on the set-point's acceleration, in s².
    pub acceleration_lead: f32,
    /// The sensor's time constant, in s, by which the feedback's reference is lagged too.
    pub sensor_lag: f32,
    /// The pressure that overcomes dry friction.
    pub friction: f32,
    /// The planned change of pressure per second from which all of `friction` is added. Positive.
    pub friction_rate: f32,
}

impl Gains {
    /// Names the first gain that is out of range.
    pub fn check(&self) -> Result<(), Setting> {
        let is_gain = |gain: f32| (0.0..f32::INFINITY).contains(&gain);
        require(is_gain(self.kp), Setting::Kp)?;
        require(is_gain(self.ki), Setting::Ki)?;
        require(is_gain(self.lead), Setting::Lead)?;
        require(is_gain(self.acceleration_lead), Setting::AccelerationLead)?;
        require(is_gain(self.sensor_lag), Setting::SensorLag)?;
        require(is_gain(self.friction), Setting::Friction)?;
        require(is_positive(self.friction_rate), Setting::FrictionRate)
    }
}

/// Rate limits and trip thresholds. All are positive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Limits {
    /// The fastest change of a commanded pressure, per second. Venting is not limited.
    pub pressure_rate: f32,
    /// The top speed of a plain move from rest.
    pub speed: f32,
    /// The top acceleration of a plain move from rest.
    pub acceleration: f32,
    /// A tracking error above this trips, if it lasts.
    pub tracking_error: f32,
    /// How long that error may last.
    pub tracking_time: f32,
    /// How long the host may be silent while the valves are driven, or `None` for ever.
    pub host_timeout: Option<f32>,
}

impl Limits {
    fn check(&self) -> Result<(), Setting> {
        require(is_positive(self.pressure_rate), Setting::PressureRate)?;
        require(is_positive(self.speed), Setting::Speed)?;
        require(is_positive(self.acceleration), Setting::Acceleration)?;
        require(is_positive(self.tracking_error), Setting::TrackingError)?;
        require(is_positive(self.tracking_time), Setting::TrackingTime)?;
        let usable = |timeout: f32| timeout.is_finite() && timeout >= SHORTEST_HOST_TIMEOUT;
        require(self.host_timeout.is_none_or(usable), Setting::HostTimeout)
    }
}

impl Channel<'_> {
    fn check(&self, index: u8) -> Result<(), Setting> {
        require(self.sensor.is_valid(), Setting::Sensor(index))?;
        require(self.valid_lengths.is_valid(), Setting::ValidLengths(index))?;
        require(self.pressures.is_valid(), Setting::Pressures(index))?;
        // Rounding keeps the order of numbers, so what holds at the ends holds between them.
        let reachable = |pressure| (0.0..=1.0).contains(&self.duty.at(pressure));
        let covered = reachable(self.pressures.low) && reachable(self.pressures.high);
        // A falling line would make zero duty, the safe state, ask for the most pressure.
        require(covered && self.duty.slope > 0.0, Setting::Duty(index))
    }
}

impl<const CHANNELS: usize> Rig<'_, CHANNELS> {
    /// Names the first setting that is out of range.
    pub fn check(&self) -> Result<(), Setting> {
        require(!self.channels.is_empty(), Setting::Channels)?;
        for (channel, index) in self.channels.iter().zip(0..=u8::MAX) {
            channel.check(index)?;
        }
        require(PWM_HZ.contains(&self.pwm_hz), Setting::PwmHz)?;
        self.gains.check()?;
        self.limits.check()
    }

    /// Whether `model` has this rig's names and units, and lists its constraints.
    pub fn accepts(&self, model: &ModelFile<'_>) -> Result<(), ModelError> {
        self.accepts_with(&[], model)
    }

    pub(crate) fn accepts_with(
        &self,
        measured: &[Measured<'_>],
        model: &ModelFile<'_>,
    ) -> Result<(), ModelError> {
        let (shape, count) = (model.shape(), self.channels.len());
        let fits = usize::from(shape.inputs) == count + measured.len() + model.gap_owners().count()
            && usize::from(shape.outputs) == count;
        require(fits, ModelError::WrongShape)?;
        let further = measured.iter().zip(model.inputs().skip(count));
        for ((wanted, input), index) in further.zip(0..=u8::MAX) {
            let is_same = input.name == wanted.name && input.unit == wanted.unit;
            require(is_same, ModelError::WrongMeasured(index))?;
        }
        let columns = model.inputs().zip(model.outputs());
        for ((channel, (input, output)), index) in
            self.channels.iter().zip(columns).zip(0..=u8::MAX)
        {
            let named = input.name == channel.length_name && output.name == channel.pressure_name;
            require(named, ModelError::WrongName(index))?;
            let same_units = input.unit == self.length_unit && output.unit == self.pressure_unit;
            require(same_units, ModelError::WrongUnit(index))?;
        }
        for (required, index) in self.constraints.iter().zip(0..=u8::MAX) {
            let listed = model.constraints().any(|text| text == *required);
            require(listed, ModelError::MissingConstraint(index))?;
        }
        Ok(())
    }
}

fn is_positive(x: f32) -> bool {
    x > 0.0 && x < f32::INFINITY
}

fn require<Culprit>(holds: bool, culprit: Culprit) -> Result<(), Culprit> {
    if holds { Ok(()) } else { Err(culprit) }
}
