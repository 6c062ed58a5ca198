//! Starts Cargo and other programs.

use anyhow::{Context, Result};
use std::path::Path;
use std::process::{Command, Stdio};

/// The Rust target of every board.
pub const TARGET: &str = "thumbv7em-none-eabihf";

/// The repository. Tasks never change directory, so relative paths stay the user's.
pub fn root() -> &'static Path {
    let harness = Path::new(env!("CARGO_MANIFEST_DIR"));
    harness.parent().unwrap_or(harness)
}

/// Cargo, started in `folder` of the repository, whose configuration then applies.
pub fn cargo(folder: &str) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root().join(folder));
    // These describe the running program. Build scripts that watch them would run again needlessly.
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
