//! Mutation testing of the prover and the rounding bound, with cargo-mutants.
//!
//! Each mutant needs a build. So the prover is copied into a crate of its own, beside one for the
//! models and constraints that it reads. That also shows that it needs nothing else.

use crate::firmware::{cargo, root, run as run_to_success};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;

const FOLDER: &str = "target/mutants";
const READ: [&str; 5] = ["constraint", "error.rs", "files.rs", "model", "outcome.rs"];
const MUTATED: [&str; 2] = ["proof", "verify.rs"];

#[derive(clap::Args)]
pub struct Args {
    /// Passed on to cargo-mutants, such as `--iterate` to try only the last run's survivors
    #[arg(last = true)]
    options: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let installed = cargo("")
        .args(["mutants", "--version"])
        .output()?
        .status
        .success();
    ensure!(
        installed,
        "cargo-mutants is missing; run `cargo install --locked cargo-mutants`"
    );
    lay_out(&root().join(FOLDER))?;
    let mut mutants = cargo(FOLDER);
    mutants.args(["mutants", "--in-place", "--package", "prover", "--config"]);
    mutants.arg(root().join("xtask/src/mutants/mutants.toml"));
    run_to_success(mutants.args(&args.options))
}

fn lay_out(folder: &Path) -> Result<()> {
    let source = root().join("elm-host-trainer/src");
    let opened = |text: String| {
        text.replace("pub(crate)", "pub")
            .replace("#[non_exhaustive]", "")
    };
    for (package, parts, edit) in [
        ("read", &READ[..], &opened as &dyn Fn(String) -> String),
        ("prover", &MUTATED, &|text| text),
    ] {
        let target = folder.join(package).join("src");
        if target.exists() {
            fs::remove_dir_all(&target)?;
        }
        let mut library = String::from("#![allow(warnings)]\n");
        if package == "prover" {
            library += "use read::{constraint, error, model, outcome};\n";
        }
        for part in parts {
            copy(&source.join(part), &target.join(part), edit)?;
            library += &format!("pub mod {};\n", part.trim_end_matches(".rs"));
        }
        fs::write(target.join("lib.rs"), library)?;
    }
    fs::write(folder.join("Cargo.toml"), include_str!("workspace.toml"))?;
    fs::write(folder.join("read/Cargo.toml"), include_str!("read.toml"))?;
    fs::write(
        folder.join("prover/Cargo.toml"),
        include_str!("prover.toml"),
    )?;
    // The versions that the product uses.
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    Ok(())
}

fn copy(from: &Path, to: &Path, edit: &dyn Fn(String) -> String) -> Result<()> {
    if from.is_dir() {
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name), edit)?;
        }
        return Ok(());
    }
    fs::create_dir_all(to.parent().context("a file has a folder")?)?;
    Ok(fs::write(to, edit(fs::read_to_string(from)?))?)
}
