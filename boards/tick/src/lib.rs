//! The time-critical part of the application: the tick, its deadline, and the way to safe valves.
//!
//! Cargo sets optimisation per package. This one is compiled for speed, and the rest for size.
#![no_std]

pub mod clock;
pub mod crash;
pub mod safety;

pub use stm32f4xx_hal as hal;

use elm_embedded::control::{Sensors, TICK_SECONDS};
use elm_embedded::link::CHANNELS;
use hal::{pac::TIM3, timer::ErasedChannel};

/// The most neurons that a model may have.
pub const NEURONS: usize = 32;

/// The controller that every board runs.
pub type Controller = elm_embedded::control::Controller<'static, CHANNELS, NEURONS>;
/// The valves of every board.
pub type Valves = elm_embedded::control::Valves<ErasedChannel<TIM3>, safety::Enable, CHANNELS>;

/// Sensors, control law, monitor and valves. `cargo xtask cycles` follows this function.
///
/// It is not generic, as it would then be compiled with its caller, for size.
#[inline(never)]
pub fn control_tick(
    controller: &mut Controller,
    periods: u32,
    emergency_stop: bool,
    sensors: &mut dyn Sensors<CHANNELS>,
    valves: &mut Valves,
) {
    let seconds = periods as f32 * TICK_SECONDS;
    controller.tick(seconds, emergency_stop, sensors, valves);
}
