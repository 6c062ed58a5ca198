//! A length controller for pneumatic actuators, built on a proved inverse model.
//!
//! With the set-point r, the measured lengths l, and the model f and its Jacobian J at one point:
//!
//! ```text
//! x = r + lead·ṙ + acceleration_lead·r̈
//! e = (r lagged by sensor_lag) − l
//! p = f(x) + friction·sat(J·(ṙ + lead·r̈) / friction_rate) + kp·J·e + ki·∫J·e dt
//! ```
//!
//! The model may have further inputs, which are measured, and memory of x. J has only the
//! slopes along x.
//! p is then limited in range and in rate. A channel's integral stops while a limit holds it back.
//!
//! [`Controller::step`] is all arithmetic, and [`Controller::tick`] adds sensors and valves.
//! `boards/app` is a whole firmware built on them.

mod controller;
mod law;
mod loaded;
mod monitor;
mod profile;
mod state;
mod valves;

pub use controller::Controller;
pub use profile::{QUEUE_LENGTH, SetPoint};
pub use state::{Flags, Measurements, Quantity, Refusal, Snapshot, State, Trip};
pub use valves::{ValveError, Valves};

use crate::rig::MAX_MEASURED;

/// Ticks per second.
pub const TICK_HZ: u32 = 100;
/// The time from one tick to the next.
pub const TICK_SECONDS: f32 = 1.0 / TICK_HZ as f32;

/// The length sensors of a rig.
pub trait Sensors<const CHANNELS: usize> {
    /// One raw reading per channel, such as ADC counts, or `None` if the hardware failed.
    ///
    /// The rig's calibration turns readings into lengths. Those past its channels are ignored.
    fn read(&mut self) -> Option<[f32; CHANNELS]>;

    /// Likewise for the rig's measured inputs. It is called only if the rig has some.
    fn read_measured(&mut self) -> Option<[f32; MAX_MEASURED]> {
        None
    }
}
