//! A simulated pneumatic segment, and the terms on which the emulated board runs it.
//!
//! The segment's figures are plausible, not measured. `docs/control.md` states them.
#![no_std]

mod noise;
mod scenario;
mod segment;

pub use scenario::{Fault, SCENARIO_ADDRESS, SETTINGS_ADDRESS, STACK_PAINT, Scenario, TraceRow};
pub use segment::{FULL_PRESSURE, Segment, pressure_at_duty, reading_at_length, settled_lengths};
