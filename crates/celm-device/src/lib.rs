//! Commissioning a valve controller: its rig file, its flash image, and the host's end of the link.
//!
//! Programs should use `elm-host-trainer`, whose interface is stable.

mod calibrate;
mod collect;
mod connection;
mod controller;
mod emulator;
mod flash;
mod hold;
mod image;
mod log;
mod port;
mod rig_edit;
mod rig_file;
mod session;
mod trajectory;
mod tune;
mod upload;

pub use collect::{CollectOptions, Collected};
pub use controller::Device;
#[doc(hidden)]
pub use emulator::PortLink;
pub use emulator::{EMULATED_PORT, EmulateOptions, Emulator, Fault};
pub use flash::{Board, FlashOptions, Flashed};
pub use hold::{Held, HoldOptions};
pub use port::find_port;
pub use rig_file::RigFile;
pub use session::Ending;
pub use trajectory::Trajectory;
pub use tune::{Gain, Trial, TuneOptions, Tuned};

use celm_base::error::{Error, ErrorKind};
use elm_embedded::link::CHANNELS;

/// The size of the flash sector that holds the rig and the model.
pub const SECTOR_BYTES: usize = elm_embedded::link::SLOT_BYTES;

/// A commented rig file, which suits the simulated segment as it stands.
pub const RIG_TEMPLATE: &str = include_str!("rig.toml");

/// A rig of as many channels as the boards and the link have.
pub type Rig<'a> = elm_embedded::rig::Rig<'a, CHANNELS>;

/// A rig with its measured inputs.
type Record<'a> = elm_embedded::rig::Record<'a, CHANNELS>;

/// What the boards' firmware has room for.
const NEURONS: usize = 32;
/// A byte of erased flash.
const ERASED: u8 = 0xFF;

fn device_error(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Device, message)
}

/// The names and the units of a model's inputs, and those of its outputs.
fn columns<'a>(record: &Record<'a>) -> [Vec<(&'a str, &'a str)>; 2] {
    let (rig, channels) = (&record.rig, || record.rig.channels.iter());
    let lengths = channels().map(|channel| (channel.length_name, rig.length_unit));
    let measured = record.measured.iter().map(|input| (input.name, input.unit));
    let pressures = channels().map(|channel| (channel.pressure_name, rig.pressure_unit));
    [lengths.chain(measured).collect(), pressures.collect()]
}

/// The names alone.
fn column_names<'a>(record: &Record<'a>) -> [Vec<&'a str>; 2] {
    columns(record).map(|side| side.into_iter().map(|(name, _)| name).collect())
}
