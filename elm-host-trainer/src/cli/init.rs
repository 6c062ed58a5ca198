//! `celm init`.

use super::data_flags::{self, DataFlags};
use super::terminal::{self, typed};
use super::{Outcome, progress};
use elm_host_trainer::init::{Request, draft};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "\
Without --inputs and --outputs, it lists the file's columns.

Examples:
  celm init log.csv --inputs duty,supply --outputs flow > spec.toml
  celm init log.csv --inputs \"x=Length 1 [m]\" --outputs Pressure --out spec.toml
  celm init runs/*.csv --inputs duty --outputs flow > spec.toml
  celm init --rig > rig.toml")]
pub struct Args {
    /// The data file, or several
    #[arg(required_unless_present = "rig")]
    data: Vec<PathBuf>,
    /// The input columns, joined by commas; NAME=HEADER chooses a short name
    #[arg(long, value_name = "A,B")]
    inputs: Vec<String>,
    /// The output columns, likewise
    #[arg(long, value_name = "Y")]
    outputs: Vec<String>,
    /// A column that labels runs or trials
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Write the spec to this new file instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print a rig file, which describes a machine to the firmware
    #[arg(long, exclusive = true)]
    rig: bool,
    #[command(flatten)]
    flags: DataFlags,
}

pub fn run(args: &Args) -> Outcome {
    let Some(data) = data_flags::source(&args.data) else {
        terminal::print_plain(elm_host_trainer::device::RIG_TEMPLATE)?;
        return Ok(ExitCode::SUCCESS);
    };
    let mut request = Request::new(&args.inputs, &args.outputs);
    request.group.clone_from(&args.group);
    request.format = args.flags.format();
    request.out.clone_from(&args.out);
    let draft = progress::show("reading the data", |_| draft(&data, &request))?;
    terminal::account_for(&draft.data);
    match &args.out {
        Some(out) => terminal::note(format_args!(
            "wrote {0}; add your constraints, then run `celm train {0}`",
            typed(out)
        )),
        None => terminal::print_plain(&draft.text)?,
    }
    Ok(ExitCode::SUCCESS)
}
