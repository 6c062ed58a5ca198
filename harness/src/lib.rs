//! Builds firmware and runs it in QEMU or Renode, for `xtask` and the benchmarks.

pub mod avr;
mod board;
pub mod c;
mod command;
pub mod counts;
pub mod models;
pub mod networks;
mod qemu;
mod renode;
#[cfg(test)]
mod tests;
mod tools;

pub use board::{Board, Script, TIME_LIMIT};
pub use command::{TARGET, cargo, output, root, run};
pub use qemu::{Core, Qemu, Running};
pub use renode::{Machine, Pins, Renode, renode_prefix};
pub use tools::{ARDUINO, SMALL_TARGETS, Tool, install, install_wheel, require};

use anyhow::{Context, Result};
use std::path::PathBuf;

/// The flash after a firmware of `boards/testing`, which the host fills.
pub const IMAGE_START: u32 = 0x0801_0000;

/// Builds a package of `boards/` for release and returns its ELF file.
///
/// `options` go to Cargo: `["--features", "x"]`, or `["--bin", "y"]` where there are several.
pub fn build(package: &str, options: &[&str]) -> Result<PathBuf> {
    require(&[Tool::ThumbTarget])?;
    let mut command = cargo("boards");
    command.args(["build", "--release", "--quiet", "--target", TARGET]);
    command.args(["--message-format=json-render-diagnostics", "-p", package]);
    let messages = output(command.args(options))?;
    let mut executables = messages.lines().filter_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    });
    executables
        .next_back()
        .with_context(|| format!("the package {package} has no binary"))
}

/// Numbers as firmware stores them.
pub fn to_bytes(numbers: &[f32]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|number| number.to_le_bytes())
        .collect()
}

/// The reverse of [`to_bytes`].
pub fn to_numbers(bytes: &[u8]) -> Vec<f32> {
    bytes
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(f32::from_le_bytes)
        .collect()
}
