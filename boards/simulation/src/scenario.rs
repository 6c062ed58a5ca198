//! What the host tells the emulated board before it boots, and what it gets back.

use elm_embedded::control::State;
use serde::{Deserialize, Serialize};

/// Where in flash the emulated board looks for the rig record and the model.
pub const SETTINGS_ADDRESS: u32 = 0x0800_C000;
/// Where it looks for its [`Scenario`], in postcard.
pub const SCENARIO_ADDRESS: u32 = 0x0804_0000;
/// The host fills the stack with this byte, so that the board can tell how much it has used.
pub const STACK_PAINT: u8 = 0xA5;

/// One run of the emulated board.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Scenario<'a> {
    /// Time passes only while a request waits for it, so the host's speed decides nothing.
    /// Otherwise it also passes by the wall clock, once the host has been quiet for a second.
    pub lockstep: bool,
    /// Chooses the sensors' noise.
    pub seed: u32,
    /// What goes wrong, and in which tick, counting from 1.
    pub fault: Option<(Fault, u32)>,
    /// Append a [`TraceRow`] per tick, in postcard, to the semihosted file `trace`.
    pub trace: bool,
    /// Request frames to serve one after another, in place of a host. The run ends with the last.
    pub script: &'a [u8],
}

/// Something that goes wrong on the emulated board. Those of the plant last for five seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    /// The emergency stop is pressed.
    EmergencyStop,
    /// The wire of the second sensor breaks, so it reads zero.
    BrokenSensor,
    /// The second sensor reads NaN.
    NanSensor,
    /// The sensors give no readings.
    DeadSensors,
    /// The air supply fails.
    NoAir,
    /// The lowest bit of a weight flips in RAM.
    FlippedBit,
    /// The loop stalls until the tick interrupt has noticed.
    Stall,
    /// The firmware panics.
    Panic,
    /// The firmware runs an undefined instruction.
    HardFault,
    /// The chip resets, as the watchdog would make it. This recurs after each boot.
    Reset,
    /// The firmware overflows its stack.
    StackOverflow,
}

/// The emulated board at the end of a tick, or in the midst of a stall.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceRow {
    /// Ticks since boot.
    pub tick: u32,
    /// The controller's state when its latest tick ended.
    pub state: State,
    /// The level last written to the enable pin.
    pub enable: bool,
    /// The timer's compare registers, as fractions of its period.
    pub duties: [f32; 3],
    /// The true lengths.
    pub lengths: [f32; 3],
    /// The most bytes of stack in use so far. It is measured for the last row of a script only.
    pub stack_bytes: u32,
}
