//! Runs the programs of `boards/testing/c` on the Arduino Uno's chip, under simavr.

use super::{Tool, output, require, root, run};
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::{Command, Stdio};

/// The Uno's chip, with 32 KiB of flash and 2 KiB of RAM.
pub const CHIP: &str = "atmega328p";
const TIME_LIMIT_S: &str = "120";

/// What a program printed, and the RAM that its variables take.
pub struct Finished {
    /// All that it gave to `host_write`.
    pub printed: Vec<u8>,
    /// Constants that are not in program memory count here.
    pub static_ram: usize,
}

/// Builds `source` with the header in `folder`, and runs it on `rows`. Its `main` must return 0.
pub fn replay(source: &str, folder: &Path, flags: &[&str], rows: &[u8]) -> Result<Finished> {
    require(&[Tool::Avr])?;
    let rows: Vec<_> = rows.iter().map(u8::to_string).collect();
    std::fs::write(folder.join("rows.inc"), rows.join(","))?;
    let (program, mut gcc) = (folder.join("program.elf"), Command::new("avr-gcc"));
    gcc.args([source, "avr.c"].map(|source| root().join("boards/testing/c").join(source)));
    gcc.args([&format!("-mmcu={CHIP}"), "-Wl,--wrap=main"]);
    run(gcc
        .args(flags)
        .arg("-I")
        .arg(folder)
        .arg("-o")
        .arg(&program))?;

    let mut simavr = Command::new("timeout");
    simavr.args([TIME_LIMIT_S, "simavr", "-m", CHIP, "-f", "16000000"]);
    let finished = simavr.arg(&program).stdin(Stdio::null()).output()?;
    let log = String::from_utf8_lossy(&finished.stderr);
    ensure!(
        finished.status.success(),
        "simavr failed ({}):\n{log}",
        finished.status
    );
    // It shows each line of the UART in green, with a dot for the line's end.
    let lines = log.split("\x1b[32m").skip(1);
    let digits = lines.flat_map(|line| {
        line.bytes()
            .take_while(|digit| (b'a'..=b'p').contains(digit))
    });
    let digits: Vec<u8> = digits.map(|digit| digit - b'a').collect();
    let mut printed: Vec<u8> = digits
        .as_chunks()
        .0
        .iter()
        .map(|[high, low]| high << 4 | low)
        .collect();
    ensure!(printed.pop() == Some(0), "the program failed:\n{log}");
    Ok(Finished {
        printed,
        static_ram: static_ram(&program)?,
    })
}

/// The bytes of RAM that a program's data and zeroed variables take.
pub fn static_ram(program: &Path) -> Result<usize> {
    let table = output(Command::new("avr-size").arg(program))?;
    let sizes: Vec<usize> = table
        .split_whitespace()
        .filter_map(|word| word.parse().ok())
        .collect();
    Ok(sizes
        .get(1..3)
        .context("cannot read the program's size")?
        .iter()
        .sum())
}
