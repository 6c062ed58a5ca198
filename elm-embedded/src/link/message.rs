//! The messages. Their fields and the order of their variants are frozen within a version.

use super::{CHANNELS, RECORD_CHUNK};
use crate::control::{Flags, Refusal, SetPoint, State};
use crate::rig::{Gains, ModelError, Range, RigError};
use serde::{Deserialize, Serialize};

/// From the host.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The reply repeats it. A request with the number of the one before is not carried out twice.
    pub sequence: u16,
    /// What to do now.
    pub command: Command,
    /// Ticks until the [`Reply::Status`], so that the host keeps the controller's time.
    pub wait: u16,
    /// Asks for a [`Sample`] every so many ticks, until a second after the wait. 0 asks for none.
    pub sample_every: u8,
}

/// What a host can ask for. Most call the [`Controller`](crate::control::Controller) method of their name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Command {
    /// Nothing but the status.
    Status,
    /// Answered at once by [`Reply::Info`].
    Info,
    /// Answered at once by [`Reply::Record`], from this offset of the rig record.
    ReadRecord(u16),
    /// Disables the valves.
    Stop,
    /// Clears a trip.
    Reset,
    /// Holds these pressures.
    SetPressures([f32; CHANNELS]),
    /// Moves smoothly to these lengths.
    MoveTo([f32; CHANNELS]),
    /// Starts tracking where the actuators are.
    Hold,
    /// Queues a waypoint, this many seconds after the one before.
    PushWaypoint([SetPoint; CHANNELS], f32),
    /// Replaces the gains until the next boot.
    SetGains(Gains),
}

/// From the controller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reply {
    /// The request had another version, or was intact but unknown.
    NotUnderstood,
    /// The command of this request was carried out, and its wait is over.
    Status(u16, Status),
    /// The command of this request was refused.
    Refused(u16, Refusal),
    /// What was found at boot, and the gains now in use.
    Info(u16, Info, Gains),
    /// Part of the rig record; empty past its end.
    Record(u16, heapless::Vec<u8, RECORD_CHUNK>),
    /// Sent as often as [`Request::sample_every`] says.
    Sample(Sample),
}

/// The controller at one tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// Ticks since boot. It wraps after 497 days.
    pub tick: u32,
    /// What the controller is doing.
    pub state: State,
    /// Which limits acted.
    pub flags: Flags,
    /// Waypoints still to be reached.
    pub queued: u8,
    /// The sensors' raw readings.
    pub raw: [f32; CHANNELS],
    /// The calibrated lengths.
    pub lengths: [f32; CHANNELS],
    /// The lengths asked for, while tracking.
    pub set_points: [f32; CHANNELS],
    /// The commanded pressures.
    pub pressures: [f32; CHANNELS],
}

/// The means over the ticks since the sample before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sample {
    /// The last of those ticks.
    pub tick: u32,
    /// The limits that acted in any of them.
    pub flags: Flags,
    /// The calibrated lengths.
    pub lengths: [f32; CHANNELS],
    /// The lengths asked for, while tracking.
    pub set_points: [f32; CHANNELS],
    /// The errors that the feedback sees, while tracking.
    pub errors: [f32; CHANNELS],
    /// The commanded pressures.
    pub pressures: [f32; CHANNELS],
}

/// What the firmware found at boot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Info {
    /// Whether the sensors read a simulated plant.
    pub simulated: bool,
    /// Whether the watchdog caused this boot.
    pub watchdog_reset: bool,
    /// Why the rig record was refused, if it was.
    pub rig: Result<(), RigError>,
    /// The model, or why there is none.
    pub model: Result<ModelInfo, ModelError>,
}

/// The model that a controller runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelInfo {
    /// SHA-256 of the model file.
    pub sha256: [u8; 32],
    /// The number of hidden neurons.
    pub neurons: u16,
    /// The lengths that it covers.
    pub domain: [Range; CHANNELS],
}
