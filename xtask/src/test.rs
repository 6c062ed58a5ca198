//! Every test: the host's, those that run firmware in QEMU and Renode, and the cycle counts.

use anyhow::{Context, Result};
use celm_harness::{Tool, cargo, install, output, renode_prefix, run as execute};

/// `elm-embedded` with its optional features, for the only target that compiles the assembly kernel.
const ON_DEVICE: &str = "--target thumbv7em-none-eabihf --features=defmt,nalgebra";

/// What the names of the tests that need Renode have in common.
const IN_RENODE: &str = "::renode::";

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
        step("boards", &format!("build --release -p {package}"))?;
    }
    let has_data = std::env::var_os("CELM_DATA").is_some();
    let ignored = if has_data { "--include-ignored" } else { "" };
    step(
        "",
        &format!("test --workspace --no-fail-fast -- {ignored} --skip {IN_RENODE}"),
    )?;
    let has_renode = renode_prefix().is_some();
    if has_renode {
        step(
            "",
            &format!("test --workspace --bin xtask -- --ignored {IN_RENODE}"),
        )?;
    }
    step("", "test -p elm-embedded --features=nalgebra --lib linalg")?;
    step("", &format!("check -p elm-embedded {ON_DEVICE}"))?;
    let small = celm_harness::SMALL_TARGETS.join(" --target ");
    step("", &format!("check -p elm-embedded --target {small}"))?;
    step("", "run --quiet -p celm-benchmarks -- cycles --quick")?;
    eprintln!("All tests passed.");
    if !has_renode {
        eprintln!(
            "Those of the real boards' images were skipped, as Renode is missing. To install it, run:\n  \
             micromamba create --prefix ./target/renode --channel conda-forge renode-cli"
        );
    }
    if !has_data {
        eprintln!("Those on third-party data were ignored, as CELM_DATA is not set.");
    }
    Ok(())
}

fn lint(firmware: &[String]) -> Result<()> {
    let clippy = |folder, options: &str| step(folder, &format!("clippy {options} -- -D warnings"));
    for workspace in ["", "boards", "fuzz"] {
        step(workspace, "fmt --all --check")?;
    }
    clippy("", "--workspace --all-targets")?;
    clippy("", &format!("-p elm-embedded {ON_DEVICE}"))?;
    clippy("fuzz", "--all-targets")?;
    for package in firmware {
        clippy("boards", &format!("--release -p {package}"))?;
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

fn step(folder: &str, arguments: &str) -> Result<()> {
    eprintln!("==> ./{folder}: cargo {arguments}");
    execute(cargo(folder).args(arguments.split_whitespace()))
}
