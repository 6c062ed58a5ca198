//! The cycles of a whole control tick, in a short run that takes its longest paths.

use super::timing::Listing;
use anyhow::{Result, ensure};
use celm_harness::{Board, Core, Script};
use elm_embedded::control::{SetPoint, State, TICK_SECONDS};
use elm_embedded::link::Command;
use elm_host_trainer::Model;
use elm_host_trainer::device::{RIG_TEMPLATE, RigFile};

/// The function that reads the sensors, runs the controller and the monitor, and sets the valves.
const TICK_FUNCTION: &str = "tick::control_tick";
/// More than a whole pass of the rolling CRC.
const TICKS: usize = 100;

/// The slowest tick with `model` on the default rig.
///
/// Each tick ends one waypoint's leg and starts the next. For one pass of the CRC the set-point
/// stays near the lengths, and for another it is out of reach, so that every limit acts.
pub fn measure(model: &Model) -> Result<u64> {
    let waypoint =
        |lengths: [f32; 3]| Command::PushWaypoint(lengths.map(SetPoint::at_rest), TICK_SECONDS);
    let (near, far) = (waypoint([0.165; 3]), waypoint([0.345, 0.145, 0.345]));
    let mut script = Script::default();
    script.send(Command::Hold, 0).send(near, 0).send(near, 0);
    for tick in 0..2 * TICKS {
        script.send(if tick < TICKS { near } else { far }, 1);
    }
    let image = RigFile::parse(RIG_TEMPLATE)?.image(Some(model))?;
    let board = Board::scripted(&image, &script, None)?;
    let addresses = board.qemu("null")?.trace(celm_harness::TIME_LIMIT)?;
    let tracked = board
        .trace()?
        .iter()
        .filter(|row| row.state == State::Tracking)
        .count();
    ensure!(
        tracked >= 2 * TICKS,
        "the controller tracked for only {tracked} ticks"
    );
    Ok(Listing::of(&board.elf, Core::M4F)?
        .count(&addresses, TICK_FUNCTION)?
        .worst)
}
