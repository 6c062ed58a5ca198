//! The messages. Within a version their fields are frozen, and variants are added only at the end.

use super::{CHANNELS, RECORD_CHUNK};
use crate::control::{Flags, Measurements, Refusal, SetPoint, State};
use crate::rig::{Gains, MAX_MEASURED, ModelError, Range, RigError};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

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
    /// Answered at once by [`Reply::Health`].
    Health,
    /// Answered at once by [`Reply::Measurements`].
    Measurements,
    /// Answered at once by [`Reply::Record`], from this offset of the model file.
    ReadModel(u16),
    /// One step of storing new settings. The controller must be disabled.
    Upload(Upload),
}

/// The steps of an upload, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Upload {
    /// Erases the slot that is not in use.
    Begin,
    /// Writes the next bytes, which start at this offset.
    Write(u16, Chunk),
    /// Checks them, first against this CRC-32. Then it switches slots, and the board restarts.
    Finish(u32),
}

/// Up to [`RECORD_CHUNK`] bytes. Unlike a `heapless::Vec`, it can be copied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chunk {
    length: u8,
    bytes: [u8; RECORD_CHUNK],
}

impl Chunk {
    /// `None` if there are too many bytes.
    #[must_use]
    pub fn new(content: &[u8]) -> Option<Self> {
        let mut bytes = [0; RECORD_CHUNK];
        bytes.get_mut(..content.len())?.copy_from_slice(content);
        let length = content.len() as u8;
        Some(Self { length, bytes })
    }

    /// The bytes.
    #[must_use]
    pub fn bytes(&self) -> &[u8] {
        self.bytes.get(..self.length.into()).unwrap_or_default()
    }
}

impl Serialize for Chunk {
    fn serialize<Format: Serializer>(&self, format: Format) -> Result<Format::Ok, Format::Error> {
        format.serialize_bytes(self.bytes())
    }
}

impl<'de> Deserialize<'de> for Chunk {
    fn deserialize<Format: Deserializer<'de>>(format: Format) -> Result<Self, Format::Error> {
        let chunk = Self::new(Deserialize::deserialize(format)?);
        chunk.ok_or_else(|| serde::de::Error::custom("the chunk is too long"))
    }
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
    /// Part of the rig record or of the model file; empty past its end.
    Record(u16, heapless::Vec<u8, RECORD_CHUNK>),
    /// Sent as often as [`Request::sample_every`] says.
    Sample(Sample),
    /// Sent in its place if the rig has measured inputs, with [`Sample::measured`] beside it.
    MeasuredSample(Sample, [f32; MAX_MEASURED]),
    /// How the board runs, and why it last restarted.
    Health(u16, Health),
    /// The measured inputs at the latest tick.
    Measurements(u16, Measurements),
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
    /// The measured inputs. They travel in [`Reply::MeasuredSample`].
    #[serde(skip)]
    pub measured: [f32; MAX_MEASURED],
}

/// How the board runs, and why it last restarted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Health {
    /// Whether it can store settings.
    pub takes_uploads: bool,
    /// Whether its clock comes from outside the chip.
    pub external_clock: bool,
    /// What halted the firmware before this boot, if anything did.
    pub crash: Option<Crash>,
}

/// What halted the firmware.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Crash {
    /// A panic, with the end of its file's path, and its line.
    Panic(heapless::String<48>, u32),
    /// A hard fault at the instruction with this address, or 0 if the stack had overflowed.
    HardFault(u32),
    /// The external clock stopped.
    ClockFailure,
    /// The interrupt with this number, which has no handler.
    Interrupt(i16),
}

impl core::fmt::Display for Crash {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self {
            Self::Panic(file, line) => write!(f, "a panic at {}:{line}", file.escape_debug()),
            Self::HardFault(0) => f.write_str("a hard fault, with no stack left"),
            Self::HardFault(address) => write!(f, "a hard fault at {address:#010x}"),
            Self::ClockFailure => f.write_str("a failure of the external clock"),
            Self::Interrupt(number) => write!(f, "the unexpected interrupt {number}"),
        }
    }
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
