//! The serial link between a host and a controller. `docs/link.md` specifies it.

mod boot;
mod frame;
mod message;
mod sampler;
mod server;
mod slots;

pub use boot::Firmware;
pub use frame::{Decoder, FrameError, MAX_FRAME, encode};
pub use message::{
    Chunk, Command, Crash, Health, Info, ModelInfo, Reply, Request, Sample, Status, Upload,
};
pub use server::Server;
pub use slots::{Flash, SLOT_BYTES, Slot, Uploader};

/// The version of the messages. Each frame starts with it.
pub const VERSION: u8 = 1;
/// The speed of the line, with 8 data bits, no parity and one stop bit.
pub const BAUD_RATE: u32 = 115_200;
/// Messages carry this many channels. Those that the rig lacks are zero.
pub const CHANNELS: usize = 3;
/// The most bytes of the rig record that one reply carries, and of an upload in one request.
pub const RECORD_CHUNK: usize = 96;
