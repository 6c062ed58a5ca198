//! The commands, and the exit status of each outcome. They read arguments and print results.

mod data_flags;
mod device;
mod export;
mod figures;
mod init;
mod interrupt;
mod model;
mod predict;
mod progress;
mod summary;
mod terminal;
mod train;
mod trim;
mod verdict;
mod verify;

pub use model::as_json as inspection;
pub use verdict::in_plain_words;

use clap::{CommandFactory, Parser, Subcommand};
use std::process::ExitCode;

/// A command's exit status, or what the user must put right.
type Outcome = Result<ExitCode, Box<dyn std::error::Error>>;

const BAD_INPUT: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  celm                                    Train and prove the built-in example into out/
  celm init log.csv --inputs a,b --outputs y > spec.toml
  celm train spec.toml
  celm predict out/model.celm new.csv --jacobian

Exit status:
  0  proved, or done       1  refuted, infeasible or not accepted
  2  bad input or usage    3  undecided";

/// Fits small networks to data, proves constraints on them, and runs them on microcontrollers
#[derive(Parser)]
#[command(name = "celm", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Print a commented spec for a data file, or a rig file, to start from
    Init(init::Args),
    /// Fit a model, prove its constraints, and write it with a report
    Train(train::Args),
    /// Prove constraints afresh, from the model file alone
    Verify(verify::Args),
    /// Print the model's outputs for each row of a data file, as the device computes them
    Predict(predict::PredictArgs),
    /// Measure the model's errors on labelled data
    Score(predict::ScoreArgs),
    /// Adapt a model to one unit with a gain and an offset, and prove it again
    Trim(trim::Args),
    /// Show what a model file holds
    Inspect(model::InspectArgs),
    /// Print the model as JSON, as ONNX, or as a C header in f32 or in integers
    Export(export::Args),
    /// Make a model file from a network that was trained elsewhere
    Import(model::ImportArgs),
    /// Talk to a running valve controller, real or emulated
    Device(device::Args),
    /// Run the valve controller and a simulated machine behind a serial port
    Emulate(device::emulate::Args),
    /// Put the valve controller's firmware on a board
    Flash(device::flash::Args),
    /// Print a script that completes celm's commands in a shell
    #[command(after_help = "Example:\n  source <(celm completions bash)")]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

/// Runs `celm`. The first argument is the program's name.
pub fn run(arguments: impl Iterator<Item = std::ffi::OsString>) -> ExitCode {
    let outcome = match Arguments::parse_from(arguments).command {
        None => train::run_example(),
        Some(Command::Init(args)) => init::run(&args),
        Some(Command::Train(args)) => train::run(&args),
        Some(Command::Verify(args)) => verify::run(&args),
        Some(Command::Predict(args)) => predict::predict(&args),
        Some(Command::Score(args)) => predict::score(&args),
        Some(Command::Trim(args)) => trim::run(&args),
        Some(Command::Inspect(args)) => model::inspect(&args),
        Some(Command::Export(args)) => export::run(&args),
        Some(Command::Import(args)) => model::import(&args),
        Some(Command::Device(args)) => device::run(&args),
        Some(Command::Emulate(args)) => device::emulate::run(&args),
        Some(Command::Flash(args)) => device::flash::run(&args),
        Some(Command::Completions { shell }) => completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        terminal::error(error);
        ExitCode::from(BAD_INPUT)
    })
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "celm", &mut script);
    terminal::print_plain(&String::from_utf8_lossy(&script))?;
    Ok(ExitCode::SUCCESS)
}
