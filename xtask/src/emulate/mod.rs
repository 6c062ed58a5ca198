//! The emulated rig: the firmware in QEMU, controlling the simulated segment.

#[cfg(test)]
mod tests;

use crate::flash::Contents;
use anyhow::{Context, Result, bail};
use celm_device::PortLink;
use celm_harness::{Board, Running, Tool, install};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use elm_embedded::control::TICK_HZ;
use simulation::{Fault, Scenario};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

const FAULTS: [(&str, Fault); 7] = [
    ("emergency-stop", Fault::EmergencyStop),
    ("broken-sensor", Fault::BrokenSensor),
    ("no-air", Fault::NoAir),
    ("flipped-bit", Fault::FlippedBit),
    ("stall", Fault::Stall),
    ("panic", Fault::Panic),
    ("reset", Fault::Reset),
];

#[derive(clap::Args)]
pub struct Args {
    /// The model to load. With none, the board offers manual pressure only
    model: Option<PathBuf>,
    /// The rig file [default: what `celm init --rig` prints]
    #[arg(long)]
    rig: Option<PathBuf>,
    /// Where to link the serial port
    #[arg(long, default_value = celm_device::EMULATED_PORT)]
    port: PathBuf,
    /// Let time pass only while a command waits for it, so that runs repeat exactly
    #[arg(long)]
    lockstep: bool,
    /// Chooses the sensors' noise
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// Make something go wrong
    #[arg(long, value_parser = fault_parser())]
    fault: Option<Fault>,
    /// When it goes wrong, by the board's clock
    #[arg(long, value_name = "SECONDS", default_value_t = 10, requires = "fault")]
    at: u16,
}

fn fault_parser() -> impl TypedValueParser<Value = Fault> {
    let names = PossibleValuesParser::new(FAULTS.map(|(name, _)| name));
    names.try_map(|name| {
        let found = FAULTS.iter().find(|(known, _)| *known == name);
        found.map(|&(_, fault)| fault).ok_or("unknown fault")
    })
}

pub fn run(args: &Args) -> Result<()> {
    let contents = Contents::prepare(args.model.as_deref(), args.rig.as_deref())?;
    install(&Tool::EMULATION)?;
    let scenario = Scenario {
        lockstep: args.lockstep,
        seed: args.seed,
        fault: args
            .fault
            .map(|fault| (fault, u32::from(args.at) * TICK_HZ + 1)),
        ..Scenario::default()
    };
    let board = Board::new(&contents.image, &scenario)?;
    let (stop, stopped) = channel();
    ctrlc::set_handler(move || stop.send(()).unwrap_or_default())?;
    let mut command = board.qemu("pty")?.into_command();
    let mut qemu = Running(command.stdout(Stdio::piped()).spawn()?);

    // QEMU names its terminal in a line, and all that follows is defmt.
    let mut log = BufReader::new(qemu.0.stdout.take().context("QEMU has no stdout")?);
    let mut line = String::new();
    log.read_line(&mut line)?;
    let terminal = line
        .split_whitespace()
        .find(|word| word.starts_with("/dev/"));
    let terminal = terminal.context("QEMU opened no terminal")?;
    // While nobody has the terminal open, QEMU looks at it only once a second.
    let _held_open = serial2::SerialPort::open(terminal, elm_embedded::link::BAUD_RATE)?;
    let _link = PortLink::new(Path::new(terminal), &args.port)?;
    show_log(log, &board.elf);

    eprintln!(
        "The emulated rig is running, with {}. Ctrl-C ends it. Try:",
        contents.summary
    );
    eprintln!("  celm device --port {} status", args.port.display());
    println!("{}", args.port.display());
    loop {
        let ended = qemu.0.try_wait()?;
        match (stopped.recv_timeout(Duration::from_millis(200)), ended) {
            (Err(RecvTimeoutError::Timeout), None) => {}
            (Err(RecvTimeoutError::Timeout), Some(status)) => bail!("QEMU ended ({status})"),
            _ => return Ok(()),
        }
    }
}

/// Shows the firmware's log on stderr if `defmt-print` is installed, and else drops it.
fn show_log(mut log: impl std::io::Read + Send + 'static, elf: &Path) {
    let mut printer = Command::new("defmt-print");
    printer
        .arg("-e")
        .arg(elf)
        .stdin(Stdio::piped())
        .stdout(std::io::stderr());
    let printer = printer.spawn();
    if printer.is_err() {
        eprintln!("To see the firmware's log, run `cargo install defmt-print`.");
    }
    std::thread::spawn(move || {
        if let Ok(mut printer) = printer {
            let _ = printer
                .stdin
                .take()
                .map(|mut input| std::io::copy(&mut log, &mut input));
            let _ = printer.wait();
        }
        // A full pipe would stall the firmware.
        std::io::copy(&mut log, &mut std::io::sink())
    });
}
