//! Runs the targets of `fuzz/` under libFuzzer, side by side, on stable Rust.

use anyhow::{Context, Result};
use celm_harness::{cargo, output, root, run as run_to_success};
use std::fs::File;
use std::process::Command;

const TARGETS: [&str; 5] = ["spec", "constraint", "csv", "model", "frame"];

/// What `cargo fuzz --sanitizer none` passes. The parsers are safe Rust, so panics are the quarry.
const COVERAGE_FLAGS: &str = "--cfg fuzzing -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

/// An input that takes longer, or more memory, counts as a failure.
const LIMITS: [&str; 3] = ["-timeout=20", "-rss_limit_mb=1024", "-max_len=4096"];

#[derive(clap::Args)]
pub struct Args {
    /// The targets to run [default: all]
    #[arg(value_parser = TARGETS)]
    targets: Vec<String>,
    /// How long each one runs
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
}

pub fn run(args: &Args) -> Result<()> {
    let folder = root().join("fuzz");
    // Naming the target keeps the flags off build scripts.
    let host = output(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let mut build = cargo("fuzz");
    build.args([
        "build",
        "--release",
        "--target-dir",
        "target",
        "--target",
        host.trim(),
    ]);
    run_to_success(
        build
            .env("RUSTFLAGS", COVERAGE_FLAGS)
            .env_remove("CARGO_ENCODED_RUSTFLAGS"),
    )
    .context("libFuzzer needs a C++ compiler, such as g++")?;
    let binaries = folder.join("target").join(host.trim()).join("release");
    run_to_success(Command::new(binaries.join("celm-fuzz")).current_dir(&folder))?;

    std::fs::create_dir_all(folder.join("artifacts"))?;
    let log = |name| folder.join(format!("artifacts/{name}.log"));
    let mut running = Vec::new();
    for name in TARGETS {
        if args.targets.is_empty() || args.targets.iter().any(|each| each == name) {
            let binary = binaries.join(name);
            let mut fuzzer = Command::new(&binary);
            fuzzer.current_dir(&folder).stderr(File::create(log(name))?);
            fuzzer.arg(format!("corpus/{name}")).args(LIMITS);
            fuzzer.arg(format!("-max_total_time={}", args.seconds));
            fuzzer.arg(format!("-artifact_prefix=artifacts/{name}-"));
            let cannot_start = || format!("cannot start {}", binary.display());
            running.push((name, fuzzer.spawn().with_context(cannot_start)?));
        }
    }
    eprintln!(
        "Fuzzing for {} s; the logs are in fuzz/artifacts",
        args.seconds
    );
    let mut failed = Vec::new();
    for (name, mut child) in running {
        let status = child.wait()?;
        let log = std::fs::read(log(name))?;
        let log = String::from_utf8_lossy(&log);
        // For example "Done 123 runs in 601 second(s)".
        match log
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix("Done "))
        {
            Some(runs) if status.success() => println!("{name:<10}  clean   {runs}"),
            _ => {
                println!("{name:<10}  FAILED  see fuzz/artifacts/{name}.log");
                failed.push(name);
            }
        }
    }
    anyhow::ensure!(
        failed.is_empty(),
        "fuzzing found a fault in: {}",
        failed.join(", ")
    );
    Ok(())
}
