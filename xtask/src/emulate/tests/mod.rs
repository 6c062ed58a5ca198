//! The application in QEMU, and the real boards' images in Renode.

mod boot;
mod budgets;
mod crashes;
mod renode;
mod trips;

use celm_harness::{Board, Script, models, output};
use elm_embedded::link::Command;
use elm_host_trainer::device::{RIG_TEMPLATE, RigFile};
use simulation::TraceRow;
use std::path::Path;

/// By this tick [`tracking`] has arrived.
const FAULT_TICK: u32 = 500;

fn rig() -> RigFile {
    RigFile::parse(RIG_TEMPLATE).unwrap()
}

fn image() -> Vec<u8> {
    rig().image(Some(&models::example().unwrap())).unwrap()
}

/// The default rig's record and then `model`, with none of the host's checks.
fn unchecked_image(rig: &RigFile, model: &[u8]) -> Vec<u8> {
    [rig.rig().encode(&mut [0; 1024]).unwrap(), model].concat()
}

/// Moves to the middle of the domain. The next request comes just before [`FAULT_TICK`].
fn tracking() -> Script {
    let mut script = Script::default();
    script
        .send(Command::MoveTo([0.24; 3]), 0)
        .pass(FAULT_TICK as u16 - 2);
    script
}

fn is_safe(row: &TraceRow) -> bool {
    !row.enable && row.duties == [0.0; 3]
}

fn is_driven(row: &TraceRow) -> bool {
    row.enable && row.duties.iter().all(|&duty| duty > 0.0)
}

/// The arguments that make QEMU log the writes to devices that it does not model.
const LOG_STUBS: [&str; 4] = ["-d", "unimp", "-D", "stubs"];

/// What the firmware wrote to the register of `size` bytes at `offset` of `device`.
fn writes(board: &Board, device: &str, (offset, size): (u32, u32)) -> Vec<u32> {
    let prefix = format!(
        "{device}: unimplemented device write (size {size}, offset {offset:#05x}, value 0x"
    );
    let log = std::fs::read_to_string(board.path("stubs")).unwrap_or_default();
    let value =
        |line: &str| u32::from_str_radix(line.strip_prefix(&prefix)?.strip_suffix(')')?, 16).ok();
    log.lines().filter_map(value).collect()
}

/// The levels that PB5 was set to, in order, without repeats.
fn enable_levels(board: &Board) -> Vec<bool> {
    const SET_RESET: (u32, u32) = (0x18, 4);
    let of_pin = writes(board, "GPIOB", SET_RESET)
        .into_iter()
        .filter(|bits| bits & 0x0020_0020 != 0);
    let mut levels: Vec<_> = of_pin.map(|bits| bits & 0x20 != 0).collect();
    levels.dedup();
    levels
}

/// The address and the name of each symbol.
fn symbols(elf: &Path) -> Vec<(u32, String)> {
    let listing = output(
        std::process::Command::new("arm-none-eabi-nm")
            .arg("-C")
            .arg(elf),
    )
    .unwrap();
    let symbol = |line: &str| {
        Some((
            u32::from_str_radix(line.get(..8)?, 16).ok()?,
            line.get(11..)?.to_owned(),
        ))
    };
    listing.lines().filter_map(symbol).collect()
}

/// Whether the defmt stream `log` holds a message whose format has `words`.
fn has_logged(board: &Board, log: &[u8], words: &str) -> bool {
    // A frame starts with its format's address, in two bytes. The encoding leaves out zeros.
    let is_format =
        |(_, name): &(u32, String)| name.contains("\"tag\":\"defmt_") && name.contains(words);
    let (index, _) = symbols(&board.elf).into_iter().find(is_format).unwrap();
    assert!((1..256).contains(&index));
    log.split(|&byte| byte == 0)
        .any(|frame| frame.first() == Some(&(index as u8)))
}
