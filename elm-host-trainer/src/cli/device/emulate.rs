//! `celm emulate`.

use super::settings::{load, with_model};
use crate::cli::Outcome;
use crate::cli::terminal::{self, typed};
use elm_host_trainer::Model;
use elm_host_trainer::device::{
    EMULATED_PORT, EmulateOptions, Emulator, Fault, RIG_TEMPLATE, RigFile,
};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(clap::Args)]
#[command(after_help = "\
It prints the port once it is ready, and runs until Ctrl-C. Use `celm device` in a second terminal.
Commands with an end run faster than real time. Uploads last until the emulator ends.

Example:
  celm emulate out/model.celm --fault no-air --at 30")]
pub struct Args {
    /// The model to start with. With none, the controller offers manual pressure only
    model: Option<PathBuf>,
    /// The rig file [default: what `celm init --rig` prints]
    #[arg(long, value_name = "RIG")]
    rig: Option<PathBuf>,
    /// Where to put the serial port
    #[arg(long, value_name = "PATH", default_value = EMULATED_PORT)]
    port: PathBuf,
    /// Hang a changing load on the machine, which the first measured input reads
    #[arg(long)]
    load: bool,
    /// Let time pass only while a command waits for it, so that runs repeat exactly
    #[arg(long)]
    lockstep: bool,
    /// Chooses the sensors' noise
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// Make something go wrong for five seconds
    #[arg(long)]
    fault: Option<FaultName>,
    /// When it goes wrong, in simulated time
    #[arg(long, value_name = "SECONDS", default_value_t = 10, requires = "fault")]
    at: u32,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FaultName {
    EmergencyStop,
    BrokenSensor,
    NoAir,
}

pub fn run(args: &Args) -> Outcome {
    static STOP: AtomicBool = AtomicBool::new(false);
    let (rig, model) = load(args.rig.as_deref(), args.model.as_deref())?;
    let rig = rig.map_or_else(|| RigFile::parse(RIG_TEMPLATE), Ok)?;
    let mut options = EmulateOptions::default();
    (options.seed, options.load, options.lockstep) = (args.seed, args.load, args.lockstep);
    options.fault = args.fault.map(|name| match name {
        FaultName::EmergencyStop => (Fault::EmergencyStop, args.at),
        FaultName::BrokenSensor => (Fault::BrokenSensor, args.at),
        FaultName::NoAir => (Fault::NoAir, args.at),
    });
    let mut emulator = Emulator::new(&rig.image(model.as_ref())?, &options);
    ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed))?;
    emulator.serve(&args.port, &STOP, || {
        terminal::note(format_args!(
            "a simulated rig is running, with {}. Ctrl-C ends it. Try:\n  celm device --port {} status",
            with_model(model.as_ref().map(Model::hash)),
            typed(&args.port)
        ));
        // The port works whether or not anyone reads this.
        let _ = terminal::print_plain(&args.port.display().to_string());
    })?;
    Ok(ExitCode::SUCCESS)
}
