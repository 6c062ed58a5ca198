//! One emulated board, and runs of it that follow a script instead of a host.

use crate::{Qemu, build};
use anyhow::{Context, Result, bail};
use elm_embedded::link::{self, Command, Decoder, Reply, Request};
use simulation::{Fault, SCENARIO_ADDRESS, SETTINGS_ADDRESS, STACK_PAINT, Scenario, TraceRow};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;
use tempfile::TempDir;

const RAM_START: u32 = 0x2000_0000;
/// `STACK` in `memory.x`.
const STACK_BYTES: usize = 14 * 1024;
/// After this long, a firmware counts as hung.
pub const TIME_LIMIT: Duration = Duration::from_secs(300);

/// The firmware, and a folder with the contents of its memory.
pub struct Board {
    /// The firmware.
    pub elf: PathBuf,
    folder: TempDir,
}

impl Board {
    /// `image` is the flash sector with the rig record and the model.
    pub fn new(image: &[u8], scenario: &Scenario<'_>) -> Result<Self> {
        static ELF: OnceLock<PathBuf> = OnceLock::new();
        let elf = match ELF.get() {
            Some(elf) => elf.clone(),
            None => build("emulated", &[])?,
        };
        ELF.get_or_init(|| elf.clone());
        let folder = tempfile::tempdir()?;
        let mut buffer = vec![0; scenario.script.len() + 64];
        std::fs::write(folder.path().join("settings"), image)?;
        std::fs::write(
            folder.path().join("scenario"),
            postcard::to_slice(scenario, &mut buffer)?,
        )?;
        std::fs::write(folder.path().join("paint"), [STACK_PAINT; STACK_BYTES])?;
        Ok(Self { elf, folder })
    }

    /// A board that follows `script`, and traces each tick.
    pub fn scripted(image: &[u8], script: &Script, fault: Option<(Fault, u32)>) -> Result<Self> {
        let scenario = Scenario {
            lockstep: true,
            seed: 0,
            fault,
            trace: true,
            script: &script.frames,
        };
        Self::new(image, &scenario)
    }

    /// A file in the folder where the emulator runs.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The emulator, with the link's USART on QEMU's character device `serial`.
    pub fn qemu(&self, serial: &str) -> Result<Qemu> {
        Ok(Qemu::new(&self.elf)?
            .in_folder(self.folder.path())
            .load(Path::new("settings"), SETTINGS_ADDRESS)
            .load(Path::new("scenario"), SCENARIO_ADDRESS)
            .load(Path::new("paint"), RAM_START)
            .args(["-serial", "null", "-serial", serial]))
    }

    /// Runs the script to its end, and returns the trace. It is an error if a command is refused.
    pub fn run(&self) -> Result<Vec<TraceRow>> {
        self.qemu("file:replies")?.run(TIME_LIMIT)?;
        for reply in self.replies()? {
            if let Reply::Refused(sequence, refusal) = reply {
                bail!("command {sequence} was refused: {refusal}");
            }
        }
        self.trace()
    }

    /// What the board recorded of each tick.
    pub fn trace(&self) -> Result<Vec<TraceRow>> {
        let bytes = std::fs::read(self.path("trace")).context("the board wrote no trace")?;
        let (mut rest, mut rows) = (bytes.as_slice(), Vec::new());
        while !rest.is_empty() {
            let row;
            (row, rest) = postcard::take_from_bytes(rest)?;
            rows.push(row);
        }
        Ok(rows)
    }

    /// What the board sent, if its USART was on `file:replies`.
    pub fn replies(&self) -> Result<Vec<Reply>> {
        let mut decoder = Decoder::default();
        let bytes = std::fs::read(self.path("replies"))?.into_iter();
        Ok(bytes
            .filter_map(|byte| decoder.push(byte))
            .collect::<Result<_, _>>()?)
    }
}

/// Requests for the board to serve one after another. The first comes after tick 1.
#[derive(Default)]
pub struct Script {
    frames: Vec<u8>,
    sequence: u16,
}

impl Script {
    /// Sends `command`, and is then silent for `wait` ticks.
    pub fn send(&mut self, command: Command, wait: u16) -> &mut Self {
        self.sequence += 1;
        let request = Request {
            sequence: self.sequence,
            command,
            wait,
            sample_every: 0,
        };
        self.frames
            .extend(link::encode(&request).expect("every request fits a frame"));
        self
    }

    /// Lets `ticks` pass, as a host does that keeps in touch.
    pub fn pass(&mut self, ticks: u16) -> &mut Self {
        const BETWEEN_POLLS: u16 = 25;
        for done in (0..ticks).step_by(BETWEEN_POLLS.into()) {
            self.send(Command::Status, BETWEEN_POLLS.min(ticks - done));
        }
        self
    }
}
