//! What a controller reports. Indices count from 0, and messages from 1.

use crate::rig::{MAX_MEASURED, Setting, UploadError};
use core::fmt;
use serde::{Deserialize, Serialize};

/// What the controller is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum State {
    /// The valves are safe. This is the state at boot.
    Disabled,
    /// The valves hold commanded pressures, with no feedback.
    Manual,
    /// The lengths follow a set-point.
    Tracking,
    /// The valves are safe, and stay so until a reset command.
    Tripped(Trip),
}

/// Why the controller made the valves safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Trip {
    /// The evaluation that was to drive the valves violates this constraint of the model.
    Constraint(u8),
    /// The model or the activation table has changed in memory.
    Checksum,
    /// This sensor is outside its valid range. Those of measured inputs count on from `CHANNELS`.
    SensorRange(u8),
    /// A number is NaN or infinite.
    NotFinite(Quantity),
    /// This channel's tracking error has been too large for too long.
    TrackingError(u8),
    /// A tick came late or took too long.
    MissedDeadline,
    /// The host has been silent for too long.
    SilentHost,
    /// The emergency stop is pressed, or its wire is broken.
    EmergencyStop,
    /// The sensors could not be read.
    SensorFailure,
    /// A valve could not be set.
    ValveFailure,
}

/// The number that was not finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Quantity {
    /// A commanded length, rate, acceleration, duration or pressure.
    SetPoint,
    /// A sensor's reading.
    Reading,
    /// The time step, which must be positive too.
    TimeStep,
    /// A result of the model or of the control law.
    Output,
}

/// Why a command was not carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Refusal {
    /// The controller is tripped, perhaps by this very command.
    Tripped(Trip),
    /// The controller has no rig.
    NoRig,
    /// The controller has no model.
    NoModel,
    /// A waypoint came while the controller was not tracking.
    NotTracking,
    /// The value for this channel is outside the rig's range.
    OutOfRange(u8),
    /// A waypoint's duration is shorter than a tick, or longer than an hour.
    Duration,
    /// The queue of waypoints is full.
    QueueFull,
    /// A gain is out of range.
    Gain(Setting),
    /// The link has had a stop, and no request for the status since.
    Stopped,
    /// A step of an upload is refused.
    Upload(UploadError),
}

/// Conditions that are worth knowing but do not trip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Flags {
    /// A pressure is held at an end of its range.
    pub saturated: bool,
    /// A pressure is held back by the rate limit.
    pub rate_limited: bool,
    /// The set-point, with its lead, lies outside the model's domain.
    pub clamped: bool,
}

impl core::ops::BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Self) {
        self.saturated |= other.saturated;
        self.rate_limited |= other.rate_limited;
        self.clamped |= other.clamped;
    }
}

/// The signals of the latest tick. What does not apply in the present state is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Snapshot<const CHANNELS: usize> {
    /// The sensors' raw readings; NaN if there are none.
    pub raw: [f32; CHANNELS],
    /// The calibrated lengths.
    pub lengths: [f32; CHANNELS],
    /// The lengths asked for.
    pub set_points: [f32; CHANNELS],
    /// The errors that the feedback sees.
    pub errors: [f32; CHANNELS],
    /// The integral term, as a pressure.
    pub integrals: [f32; CHANNELS],
    /// The commanded pressures.
    pub pressures: [f32; CHANNELS],
    /// Which limits acted.
    pub flags: Flags,
}

impl<const CHANNELS: usize> Snapshot<CHANNELS> {
    pub(super) fn vented(raw: [f32; CHANNELS], lengths: [f32; CHANNELS]) -> Self {
        Self {
            raw,
            lengths,
            set_points: [0.0; CHANNELS],
            errors: [0.0; CHANNELS],
            integrals: [0.0; CHANNELS],
            pressures: [0.0; CHANNELS],
            flags: Flags::default(),
        }
    }
}

/// The measured inputs at the latest tick. Those that the rig lacks are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Measurements {
    /// The sensors' raw readings; NaN if there are none.
    pub raw: [f32; MAX_MEASURED],
    /// The calibrated values.
    pub values: [f32; MAX_MEASURED],
}

fn ordinal(index: u8) -> u16 {
    u16::from(index) + 1
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disabled => f.write_str("disabled"),
            Self::Manual => f.write_str("manual pressure"),
            Self::Tracking => f.write_str("tracking"),
            Self::Tripped(cause) => write!(f, "tripped: {cause}"),
        }
    }
}

impl fmt::Display for Trip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Constraint(index) => {
                return write!(f, "constraint {} of the model is violated", ordinal(index));
            }
            Self::SensorRange(index) => {
                return write!(f, "sensor {} is outside its valid range", ordinal(index));
            }
            Self::TrackingError(index) => {
                return write!(f, "channel {} has a lasting tracking error", ordinal(index));
            }
            Self::Checksum => {
                "CRC mismatch: the model or the activation table is corrupt in memory"
            }
            Self::NotFinite(Quantity::SetPoint) => "a set-point is NaN or infinite",
            Self::NotFinite(Quantity::Reading) => "a sensor reading is NaN or infinite",
            Self::NotFinite(Quantity::TimeStep) => "the time step is NaN, infinite or not positive",
            Self::NotFinite(Quantity::Output) => "a computed pressure is NaN or infinite",
            Self::MissedDeadline => "a tick missed its deadline",
            Self::SilentHost => "the host fell silent",
            Self::EmergencyStop => "emergency stop: it is pressed, or its wire is broken",
            Self::SensorFailure => "the sensors could not be read",
            Self::ValveFailure => "a valve could not be set",
        })
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Tripped(cause) => return write!(f, "the controller is tripped: {cause}"),
            Self::OutOfRange(index) => {
                let channel = ordinal(index);
                return write!(
                    f,
                    "the value for channel {channel} is outside the rig's range"
                );
            }
            Self::Gain(setting) => return setting.fmt(f),
            Self::Upload(cause) => return cause.fmt(f),
            Self::NoRig => "the controller has no rig record",
            Self::NoModel => "the controller has no model, so it offers manual pressure only",
            Self::NotTracking => "the controller is not tracking",
            Self::Duration => "a waypoint must take between one tick and one hour",
            Self::Stopped => "the controller has just been stopped",
            Self::QueueFull => "the queue of waypoints is full",
        })
    }
}

impl core::error::Error for Trip {}
impl core::error::Error for Refusal {}
