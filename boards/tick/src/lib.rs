//! The arithmetic of a tick. Cargo sets optimisation per package, and the rest of the
//! application is compiled for size, so this one function has a package of its own.
#![no_std]

use elm_embedded::link::CHANNELS;

/// The most neurons that a model may have.
pub const NEURONS: usize = 32;

/// The controller that every board runs.
pub type Controller = elm_embedded::control::Controller<'static, CHANNELS, NEURONS>;

/// [`Controller::step`], compiled for speed.
#[inline(never)]
pub fn step(
    controller: &mut Controller,
    seconds: f32,
    emergency_stop: bool,
    readings: Option<[f32; CHANNELS]>,
) -> Option<[f32; CHANNELS]> {
    controller.step(seconds, emergency_stop, readings)
}
