//! Why a rig, or a model for it, is refused. Indices count from 0, and messages from 1.

use super::{PWM_HZ, SHORTEST_HOST_TIMEOUT};
use crate::format::LoadError;
use core::fmt;
use serde::{Deserialize, Serialize};

/// A setting that is out of range. Its message names the key of the rig file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named after its field")]
pub enum Setting {
    Channels,
    Sensor(u8),
    ValidLengths(u8),
    Pressures(u8),
    Duty(u8),
    PwmHz,
    Kp,
    Ki,
    Lead,
    AccelerationLead,
    SensorLag,
    Friction,
    FrictionRate,
    PressureRate,
    Speed,
    Acceleration,
    TrackingError,
    TrackingTime,
    HostTimeout,
    Measured(u8),
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const GAIN: &str = "must be finite and not negative";
        const POSITIVE: &str = "must be finite and positive";
        const RANGE: &str = "must be finite, with the lower end first";
        const POINTS: &str = "needs two finite points that differ in both numbers";
        let (key, rule) = match *self {
            Self::Channels => return f.write_str("a rig needs at least one channel"),
            Self::Sensor(_) => ("sensor", POINTS),
            Self::ValidLengths(_) => ("valid_lengths", RANGE),
            Self::Pressures(_) => ("pressures", RANGE),
            Self::Duty(_) => (
                "duty",
                "must rise with the pressure, and map all of `pressures` to duties from 0 to 1",
            ),
            Self::PwmHz => {
                let (low, high) = PWM_HZ.into_inner();
                return write!(f, "`pwm_hz` must be from {low} to {high}");
            }
            Self::Kp => ("gains.kp", GAIN),
            Self::Ki => ("gains.ki", GAIN),
            Self::Lead => ("gains.lead", GAIN),
            Self::AccelerationLead => ("gains.acceleration_lead", GAIN),
            Self::SensorLag => ("gains.sensor_lag", GAIN),
            Self::Friction => ("gains.friction", GAIN),
            Self::FrictionRate => ("gains.friction_rate", POSITIVE),
            Self::PressureRate => ("limits.pressure_rate", POSITIVE),
            Self::Speed => ("limits.speed", POSITIVE),
            Self::Acceleration => ("limits.acceleration", POSITIVE),
            Self::TrackingError => ("limits.tracking_error", POSITIVE),
            Self::TrackingTime => ("limits.tracking_time", POSITIVE),
            Self::Measured(index) => {
                let number = u16::from(index) + 1;
                return write!(
                    f,
                    "measured input {number}: `sensor` {POINTS}, and `valid` {RANGE}"
                );
            }
            Self::HostTimeout => {
                let key = "`limits.host_timeout`";
                return write!(
                    f,
                    "{key} must be \"off\", or at least {SHORTEST_HOST_TIMEOUT} s"
                );
            }
        };
        if let Self::Sensor(channel)
        | Self::ValidLengths(channel)
        | Self::Pressures(channel)
        | Self::Duty(channel) = *self
        {
            write!(f, "channel {}: ", u16::from(channel) + 1)?;
        }
        write!(f, "`{key}` {rule}")
    }
}

impl core::error::Error for Setting {}

/// Why a rig record cannot be read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RigError {
    /// The bytes do not start with the magic, as in erased flash.
    Missing,
    /// The record has this version, which this release does not read.
    UnknownVersion(u16),
    /// The record is truncated, or its CRC does not match.
    Damaged,
    /// The record has more channels, constraints or bytes than there is room for.
    TooLarge,
    /// A setting is out of range.
    Invalid(Setting),
}

impl fmt::Display for RigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("there is no rig record"),
            Self::UnknownVersion(version) => write!(f, "rig record version {version} is unknown"),
            Self::Damaged => f.write_str("the rig record is damaged"),
            Self::TooLarge => f.write_str("the rig record holds more than there is room for"),
            Self::Invalid(setting) => setting.fmt(f),
        }
    }
}

impl core::error::Error for RigError {}

/// Why a controller refuses a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ModelError {
    /// The file is absent, damaged, unproved or too large.
    Load(LoadError),
    /// The model does not have one input and one output for each channel, and the measured inputs.
    WrongShape,
    /// This channel's names are not the model's.
    WrongName(u8),
    /// This channel's units are not the model's.
    WrongUnit(u8),
    /// The model does not list this constraint of the rig.
    MissingConstraint(u8),
    /// The name or the unit of this measured input is not the model's.
    WrongMeasured(u8),
}

impl From<LoadError> for ModelError {
    fn from(cause: LoadError) -> Self {
        Self::Load(cause)
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, index) = match *self {
            Self::Load(cause) => return cause.fmt(f),
            Self::WrongShape => {
                return f.write_str(
                    "the model needs one input and one output for each channel, \
                     and then the rig's measured inputs",
                );
            }
            Self::WrongMeasured(index) => ("the model lacks the rig's measured input", index),
            Self::WrongName(index) => ("the model's names are not those of channel", index),
            Self::WrongUnit(index) => ("the model's units are not those of channel", index),
            Self::MissingConstraint(index) => ("the model lacks the rig's constraint", index),
        };
        write!(f, "{what} {}", u16::from(index) + 1)
    }
}

impl core::error::Error for ModelError {}

/// Why a step of an upload is refused. The settings in use stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum UploadError {
    /// The firmware has no flash that it can write.
    NoSlots,
    /// The valves are being driven.
    Driving,
    /// The step does not follow the one before.
    OutOfOrder,
    /// The bytes do not fit a slot.
    TooLarge,
    /// The slot does not hold the bytes that the host meant.
    Damaged,
    /// The flash could not be erased or written.
    Flash,
    /// The rig record is refused.
    Rig(RigError),
    /// The model is refused.
    Model(ModelError),
}

impl fmt::Display for UploadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoSlots => "this firmware cannot store settings",
            Self::Driving => "the controller takes settings only while it is disabled",
            Self::OutOfOrder => "the upload was broken off by another one, or by a restart",
            Self::TooLarge => "the settings do not fit their slot",
            Self::Damaged => "the stored settings do not match their CRC",
            Self::Flash => "the flash could not be written",
            Self::Rig(cause) => return cause.fmt(f),
            Self::Model(cause) => return cause.fmt(f),
        })
    }
}

impl core::error::Error for UploadError {}
