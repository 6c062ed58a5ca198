//! The benchmarks, and the papers' experiments. `cargo xtask` starts them.

mod bench;
mod control_loop;
mod cycles;
mod laws;
mod plot;
mod reproduce;
mod score;
mod summary;
mod sweep;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Benchmark {
    /// Counts modelled Cortex-M4 and M0+ cycles, beside emlearn and other baselines
    Cycles(cycles::Args),
    /// Controls the simulated segment with firmware in QEMU, beside a PI baseline
    Loop(control_loop::Args),
    /// Scores the default fit on the tasks in the folder CELM_DATA
    Score(score::Args),
    /// Fits seeded problems with a known truth, beside straight lines
    Laws(laws::Args),
    /// Times the trainer, beside NumPy and the paper's method
    Bench(bench::Args),
    /// Reruns the papers' experiments and draws their plots
    Reproduce(reproduce::Args),
    /// Checks each activation's error bound on every f32
    Sweep(sweep::Args),
}

fn main() -> anyhow::Result<()> {
    match Benchmark::parse() {
        Benchmark::Cycles(args) => cycles::run(&args),
        Benchmark::Loop(args) => control_loop::run(&args),
        Benchmark::Score(args) => score::run(&args),
        Benchmark::Laws(args) => laws::run(&args),
        Benchmark::Bench(args) => bench::run(&args),
        Benchmark::Reproduce(args) => reproduce::run(&args),
        Benchmark::Sweep(args) => sweep::run(&args),
    }
}
