//! The terms on which the board in QEMU runs the simulated segment.
#![no_std]

mod scenario;

pub use celm_plant::{
    FULL_PRESSURE, Segment, pressure_at_duty, reading_at_length, settled_lengths,
};
pub use scenario::{Fault, SCENARIO_ADDRESS, SETTINGS_ADDRESS, STACK_PAINT, Scenario, TraceRow};
