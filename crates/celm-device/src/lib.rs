//! Commissioning a valve controller: its rig file, its flash image, and the host's end of the link.
//!
//! Programs should use `elm-host-trainer`, whose interface is stable.

mod collect;
mod connection;
mod controller;
mod hold;
mod image;
mod log;
mod rig_file;
mod session;
mod trajectory;
mod tune;

pub use collect::{CollectOptions, Collected};
pub use controller::Device;
pub use hold::{Held, HoldOptions};
pub use rig_file::RigFile;
pub use session::Ending;
pub use trajectory::Trajectory;
pub use tune::{Gain, Trial, TuneOptions, Tuned};

use celm_base::error::{Error, ErrorKind};
use elm_embedded::link::CHANNELS;

/// The size of the flash sector that holds the rig and the model.
pub const SECTOR_BYTES: usize = 16 * 1024;

/// A commented rig file, which suits the simulated segment as it stands.
pub const RIG_TEMPLATE: &str = include_str!("rig.toml");

/// A rig of as many channels as the boards and the link have.
pub type Rig<'a> = elm_embedded::rig::Rig<'a, CHANNELS>;

fn device_error(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Device, message)
}

/// The names of the lengths, and those of the pressures.
fn column_names<'a>(rig: &Rig<'a>) -> (Vec<&'a str>, Vec<&'a str>) {
    let channels = rig.channels.iter();
    channels.map(|c| (c.length_name, c.pressure_name)).unzip()
}
