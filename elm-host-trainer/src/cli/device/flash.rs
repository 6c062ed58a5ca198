//! `celm flash`.

use super::settings::{load, with_model};
use crate::cli::{Outcome, interrupt, terminal};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use elm_host_trainer::Model;
use elm_host_trainer::device::{Board, FlashOptions, Flashed};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "\
The firmware comes with celm. A NUCLEO needs only its USB cable; other boards need probe-rs.
With no rig, probe-rs leaves the board's settings as they are, but a NUCLEO's drive erases them.

Example:
  celm flash --board nucleo-f446re --rig rig.toml")]
pub struct Args {
    /// The model, which is proved afresh. With none, the board offers manual pressure only
    model: Option<PathBuf>,
    /// The board
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = board_parser())]
    board: Board,
    /// The rig file, which `celm init --rig` starts
    #[arg(long, value_name = "RIG")]
    rig: Option<PathBuf>,
    /// Where a NUCLEO's USB drive is mounted, if it is not found
    #[arg(long, value_name = "FOLDER", group = "way")]
    drive: Option<PathBuf>,
    /// Use probe-rs with this probe, as `probe-rs list` names it
    #[arg(long, value_name = "VID:PID[:SERIAL]", group = "way")]
    probe: Option<String>,
    /// Write the image for the address 0x08000000 to a file, and touch no board
    #[arg(long, value_name = "FILE", group = "way")]
    out: Option<PathBuf>,
}

fn board_parser() -> impl TypedValueParser<Value = Board> {
    PossibleValuesParser::new(Board::ALL.iter().map(|board| board.name())).try_map(|name| {
        let mut boards = Board::ALL.iter().copied();
        boards
            .find(|board| board.name().eq_ignore_ascii_case(&name))
            .ok_or("unknown board")
    })
}

pub fn run(args: &Args) -> Outcome {
    let (rig, model) = load(args.rig.as_deref(), args.model.as_deref())?;
    let (board, rig, model) = (args.board, rig.as_ref(), model.as_ref());
    let contents = match rig {
        Some(_) => format!(
            "the firmware, the rig and {}",
            with_model(model.map(Model::hash))
        ),
        None => "the firmware".to_owned(),
    };
    if let Some(path) = &args.out {
        let image = board.image(rig, model)?;
        interrupt::deferred(|| celm_base::file::write_atomically(path, &image))?;
        terminal::print(&format!("Wrote {} with {contents}.", path.display()))?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut options = FlashOptions::default();
    (options.drive, options.probe) = (args.drive.clone(), args.probe.clone());
    let flashed = board.flash(rig, model, &options)?;
    terminal::print(&match &flashed {
        Flashed::Unconfirmed(drive) => format!(
            "Copied {contents} to {}, but the ST-LINK has not confirmed it. Check with `celm device status`.",
            drive.display()
        ),
        _ => format!("Flashed {} with {contents}.", board.name()),
    })?;
    if rig.is_none() && flashed != Flashed::ByProbe {
        terminal::note("the board has no rig now; `celm device upload --rig RIG` stores one");
    }
    Ok(ExitCode::SUCCESS)
}
