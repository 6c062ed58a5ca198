//! Building firmware and running it on the emulated STM32F405.

pub mod c;
mod qemu;
#[cfg(test)]
mod tests;
mod tools;

pub use qemu::Qemu;
pub use tools::{Tool, ensure, install_wheel};

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The Rust target of every board.
pub const TARGET: &str = "thumbv7em-none-eabihf";

/// The repository. Tasks never change directory, so relative paths stay the user's.
pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// Cargo, started in `folder` of the repository, whose configuration then applies.
pub fn cargo(folder: &str) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root().join(folder));
    // These describe xtask itself. Build scripts that watch them would run again needlessly.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    if folder.starts_with("boards") {
        // Flags meant for the host would replace those of `boards/.cargo/config.toml`.
        cargo.env_remove("RUSTFLAGS");
        cargo.env_remove("CARGO_ENCODED_RUSTFLAGS");
    }
    cargo
}

/// Builds a package of `boards/` for release and returns its ELF file.
///
/// `options` go to Cargo: `["--features", "x"]`, or `["--bin", "y"]` where there are several.
pub fn build(package: &str, options: &[&str]) -> Result<PathBuf> {
    ensure(&[Tool::ThumbTarget])?;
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

/// Runs `command` to success. All that it prints goes to stderr, as stdout is for results.
pub fn run(command: &mut Command) -> Result<()> {
    output(command.stdout(std::io::stderr())).map(drop)
}

/// Runs `command` to success and returns its stdout.
pub fn output(command: &mut Command) -> Result<String> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let name = words
        .map(|word| word.to_string_lossy())
        .collect::<Vec<_>>()
        .join(" ");
    let finished = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot start `{name}`"))?;
    anyhow::ensure!(
        finished.status.success(),
        "`{name}` failed ({})",
        finished.status
    );
    Ok(String::from_utf8_lossy(&finished.stdout).into_owned())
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
