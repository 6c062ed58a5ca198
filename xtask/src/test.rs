//! Every test: the host's, those that run firmware in QEMU, and the cycle counts.

use anyhow::{Context, Result};
use celm_harness::{TARGET, Tool, cargo, install, output, run as execute};

/// The optional features of `elm-embedded`.
const FEATURES: &str = "--features=defmt,nalgebra";

#[derive(clap::Args)]
pub struct Args {
    /// First run rustfmt and clippy, with warnings as errors
    #[arg(long)]
    lint: bool,
}

pub fn run(args: &Args) -> Result<()> {
    eprintln!("==> Checking the tools that the tests need, and installing any that is missing");
    install(&Tool::ALL)?;
    let firmware = firmware_packages()?;
    if args.lint {
        lint(&firmware)?;
    }
    // One at a time, as the boards select different chips. Linking shows that none uses a heap.
    for package in &firmware {
        step("boards", &["build", "--release", "-p", package])?;
    }
    step("", &["test", "--workspace", "--no-fail-fast"])?;
    step(
        "",
        &[
            "test",
            "-p",
            "elm-embedded",
            "--features=nalgebra",
            "--lib",
            "linalg",
        ],
    )?;
    step(
        "",
        &["check", "-p", "elm-embedded", "--target", TARGET, FEATURES],
    )?;
    step(
        "",
        &["run", "--quiet", "-p", "celm-benchmarks", "--", "cycles"],
    )?;
    eprintln!("All tests passed.");
    Ok(())
}

fn lint(firmware: &[String]) -> Result<()> {
    let clippy = |folder, options: &[&str]| {
        step(
            folder,
            &[&["clippy"], options, &["--", "-D", "warnings"]].concat(),
        )
    };
    for workspace in ["", "boards", "fuzz"] {
        step(workspace, &["fmt", "--all", "--check"])?;
    }
    clippy("", &["--workspace", "--all-targets"])?;
    // Only this target compiles the assembly kernel.
    clippy("", &["-p", "elm-embedded", "--target", TARGET, FEATURES])?;
    clippy("fuzz", &["--all-targets"])?;
    for package in firmware {
        clippy("boards", &["--release", "-p", package])?;
    }
    Ok(())
}

fn firmware_packages() -> Result<Vec<String>> {
    let metadata = output(cargo("boards").args(["metadata", "--no-deps", "--format-version=1"]))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().into_iter().flatten();
    let names = packages.map(|package| package["name"].as_str().map(String::from));
    let names: Option<Vec<_>> = names.collect();
    names
        .filter(|names| !names.is_empty())
        .context("cannot list the packages in boards")
}

fn step(folder: &str, arguments: &[&str]) -> Result<()> {
    eprintln!("==> ./{folder}: cargo {}", arguments.join(" "));
    execute(cargo(folder).args(arguments))
}
