//! Project tasks: `cargo xtask --help` lists them.

mod bench;
mod control_loop;
mod cycles;
mod emulate;
mod firmware;
mod flash;
mod fuzz;
mod mutants;
mod replay;
mod reproduce;
mod score;
mod sweep;
mod test;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Sets up what is missing, then runs every test, QEMU included
    Test(test::Args),
    /// Prints what `celm predict --jacobian` does, computed on the emulated STM32
    Replay(replay::Args),
    /// Counts modelled Cortex-M4 cycles, beside emlearn and other baselines
    Cycles(cycles::Args),
    /// Controls the simulated segment with firmware in QEMU, beside a PI baseline
    Loop(control_loop::Args),
    /// Runs the emulated rig, for `celm device` to talk to
    Emulate(emulate::Args),
    /// Proves a model afresh, checks it against the rig, and flashes a board
    Flash(flash::Args),
    /// Scores the default fit on the six tasks in the folder CELM_DATA
    Score(score::Args),
    /// Times the trainer, beside NumPy and the paper's method
    Bench(bench::Args),
    /// Reruns the papers' experiments and draws their plots
    Reproduce(reproduce::Args),
    /// Checks each activation's error bound on every f32
    Sweep(sweep::Args),
    /// Runs mutation testing on the prover and the rounding bound
    Mutants(mutants::Args),
    /// Fuzzes the parsers
    Fuzz(fuzz::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test(args) => test::run(&args),
        Task::Replay(args) => replay::run(&args),
        Task::Cycles(args) => cycles::run(&args),
        Task::Loop(args) => control_loop::run(&args),
        Task::Emulate(args) => emulate::run(&args),
        Task::Flash(args) => flash::run(&args),
        Task::Score(args) => score::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Reproduce(args) => reproduce::run(&args),
        Task::Sweep(args) => sweep::run(&args),
        Task::Mutants(args) => mutants::run(&args),
        Task::Fuzz(args) => fuzz::run(&args),
    }
}
