//! Commissioning a valve controller: its rig file, its flash image, and the host's end of the link.
//!
//! ```no_run
//! use elm_host_trainer::device::{Device, HoldOptions};
//!
//! let mut device = Device::open("/dev/ttyACM0")?;
//! println!("{}", device.status()?.state);
//! let mut options = HoldOptions::default();
//! options.seconds = Some(2.0);
//! let held = device.move_to(&[0.24, 0.25, 0.26], &options)?;
//! println!("{:?}", held.status.lengths);
//! # Ok::<(), elm_host_trainer::Error>(())
//! ```

pub use celm_device::{
    Board, CollectOptions, Collected, Device, EMULATED_PORT, EmulateOptions, Emulator, Ending,
    Fault, FlashOptions, Flashed, Gain, Held, HoldOptions, RIG_TEMPLATE, Rig, RigFile,
    SECTOR_BYTES, Trajectory, Trial, TuneOptions, Tuned, find_port,
};
