//! Project tasks: `cargo xtask --help` lists them.

mod emulate;
mod firmware;
mod flash;
mod fuzz;
mod replay;
mod test;

use anyhow::{Result, ensure};
use celm_harness::{cargo, root};
use clap::Parser;
use std::ffi::OsString;
use std::process::Command;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Installs the tools that are missing, then runs every test, QEMU included
    Test(test::Args),
    /// Prints what `celm predict --jacobian` does, computed on the emulated STM32
    Replay(replay::Args),
    /// Counts modelled Cortex-M4 cycles, beside emlearn and other baselines
    Cycles(Benchmark),
    /// Controls the simulated segment with firmware in QEMU, beside a PI baseline
    Loop(Benchmark),
    /// Runs the firmware in QEMU, for `celm device` to talk to
    Emulate(emulate::Args),
    /// Builds the firmware and flashes a board, with a rig and a model that is proved afresh
    Flash(flash::Args),
    /// Renews the firmware images that `celm flash` carries
    Firmware,
    /// Scores the default fit on the tasks in the folder CELM_DATA
    Score(Benchmark),
    /// Fits seeded problems with a known truth, beside straight lines
    Laws(Benchmark),
    /// Times the trainer, beside NumPy and the paper's method
    Bench(Benchmark),
    /// Reruns the papers' experiments and draws their plots
    Reproduce(Benchmark),
    /// Checks each activation's error bound on every f32
    Sweep(Benchmark),
    /// Runs mutation testing on the prover and the rounding bound
    Mutants {
        /// Passed on to cargo-mutants, such as `--iterate` to try only the last run's survivors
        #[arg(last = true)]
        options: Vec<String>,
    },
    /// Fuzzes the parsers
    Fuzz(fuzz::Args),
}

// The program in `benchmarks/` reads these, `--help` included.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
struct Benchmark {
    /// Use `--help` after the task's name to list them
    #[arg(allow_hyphen_values = true)]
    options: Vec<OsString>,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test(args) => test::run(&args),
        Task::Replay(args) => replay::run(&args),
        Task::Emulate(args) => emulate::run(&args),
        Task::Flash(args) => flash::run(&args),
        Task::Firmware => firmware::renew(),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::Mutants { options } => mutants(&options),
        Task::Cycles(_)
        | Task::Loop(_)
        | Task::Score(_)
        | Task::Laws(_)
        | Task::Bench(_)
        | Task::Reproduce(_)
        | Task::Sweep(_) => {
            let mut run = cargo("");
            run.args(["run", "--quiet", "--manifest-path"]);
            run.arg(root().join("benchmarks/Cargo.toml")).arg("--");
            // Relative paths stay the user's.
            run.current_dir(std::env::current_dir()?);
            hand_over(run.args(std::env::args_os().skip(1)))
        }
    }
}

/// `.cargo/mutants.toml` holds the settings.
fn mutants(options: &[String]) -> Result<()> {
    let version = cargo("").args(["mutants", "--version"]).output()?;
    ensure!(
        version.status.success(),
        "cargo-mutants is missing; run `cargo install --locked cargo-mutants`"
    );
    hand_over(
        cargo("")
            .args(["mutants", "--package", "celm-proof"])
            .args(options),
    )
}

/// Runs `command`, and exits with its status.
fn hand_over(command: &mut Command) -> Result<()> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}
