//! Builds the firmware and flashes it with probe-rs, with the sector of the rig and the model.

use anyhow::{Result, ensure};
use celm_harness::{Tool, install};
use elm_host_trainer::Model;
use elm_host_trainer::device::{RIG_TEMPLATE, RigFile};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// `_settings` in each real board's `memory.x`.
pub const SETTINGS_ADDRESS: u32 = 0x0800_C000;

#[derive(clap::Args)]
pub struct Args {
    /// The model to load. With none, the board offers manual pressure only
    model: Option<PathBuf>,
    /// The rig file, which `celm init --rig` starts
    #[arg(long)]
    rig: PathBuf,
    /// The board
    #[arg(long, value_name = "NAME", ignore_case = true)]
    board: Board,
    /// Which of several probes, as `probe-rs list` names it
    #[arg(long, value_name = "VID:PID[:SERIAL]")]
    probe: Option<String>,
    /// Check and build everything, and print the probe-rs commands instead of running them
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Board {
    Stm32f405,
    NucleoF446re,
}

impl Board {
    fn carried(self) -> celm_device::Board {
        match self {
            Self::Stm32f405 => celm_device::Board::Stm32f405,
            Self::NucleoF446re => celm_device::Board::NucleoF446re,
        }
    }

    pub fn package(self) -> &'static str {
        self.carried().name()
    }
}

/// The sector for a board, real or emulated. Its model has been proved afresh and fits the rig.
pub struct Contents {
    pub image: Vec<u8>,
    pub summary: String,
}

impl Contents {
    pub fn prepare(model: Option<&Path>, rig: Option<&Path>) -> Result<Self> {
        let rig = rig.map_or_else(|| RigFile::parse(RIG_TEMPLATE), RigFile::load)?;
        let model = model.map(Model::load).transpose()?;
        let summary = match &model {
            Some(model) => format!("model {}", model.hash()),
            None => "no model (manual pressure only)".to_owned(),
        };
        let image = rig.image(model.as_ref())?;
        Ok(Self { image, summary })
    }
}

pub fn run(args: &Args) -> Result<()> {
    let contents = Contents::prepare(args.model.as_deref(), Some(&args.rig))?;
    ensure!(
        args.dry_run || Command::new("probe-rs").arg("--version").output().is_ok(),
        "probe-rs is not installed. Run:\n  cargo install probe-rs-tools --locked"
    );
    install(&[Tool::ThumbTarget])?;
    let elf = celm_harness::build(args.board.package(), &[])?;
    let sector = elf.with_extension("settings.bin");
    std::fs::write(&sector, &contents.image)?;

    let address = format!("{SETTINGS_ADDRESS:#010x}");
    let as_binary = [
        "download",
        "--verify",
        "--binary-format",
        "bin",
        "--base-address",
        &address,
    ];
    let steps: [(&[&str], Option<&Path>); 3] = [
        (&["download", "--verify"], Some(&elf)),
        (&as_binary, Some(&sector)),
        (&["reset"], None),
    ];
    for (words, file) in steps {
        let mut command = Command::new("probe-rs");
        command
            .args(words)
            .args(["--chip", args.board.carried().chip()]);
        command
            .args(args.probe.iter().flat_map(|probe| ["--probe", probe]))
            .args(file);
        if args.dry_run {
            let words: Vec<_> = command.get_args().map(OsStr::to_string_lossy).collect();
            println!("probe-rs {}", words.join(" "));
        } else {
            celm_harness::run(&mut command)?;
        }
    }
    let done = if args.dry_run {
        "Ready to flash"
    } else {
        "Flashed"
    };
    eprintln!("{done} {} with {}.", args.board.package(), contents.summary);
    Ok(())
}
