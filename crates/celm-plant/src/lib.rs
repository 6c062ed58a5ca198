//! A simulated pneumatic segment, with the same bits on a host and on an emulated board.
//!
//! Its figures are plausible, not measured. `docs/control.md` states them.
#![no_std]

mod load;
mod noise;
mod segment;

pub use load::ChangingLoad;
pub use segment::{FULL_PRESSURE, Segment, pressure_at_duty, reading_at_length, settled_lengths};
