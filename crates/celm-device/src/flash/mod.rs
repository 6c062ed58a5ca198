//! Puts the firmware on a board. The images are part of this crate; `cargo xtask firmware` renews them.

mod drive;

use super::{RigFile, SECTOR_BYTES, device_error};
use celm_base::error::{Error, Result};
use celm_proof::model::Model;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const FLASH_START: usize = 0x0800_0000;
/// Both settings slots, as offsets into the flash. The slot that a boot tries first comes last.
const SLOTS: Range<usize> = 2 * SECTOR_BYTES..4 * SECTOR_BYTES;

/// A board whose firmware celm carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Board {
    /// ST's NUCLEO-F446RE.
    NucleoF446re,
    /// Any board with an STM32F405RG.
    Stm32f405,
}

/// How to reach the board. Start from `FlashOptions::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FlashOptions {
    /// A NUCLEO's USB drive. By default it is looked for where the system mounts drives.
    pub drive: Option<PathBuf>,
    /// Use probe-rs with this probe, as `probe-rs list` names it.
    pub probe: Option<String>,
}

/// How the firmware reached the board.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flashed {
    /// The ST-LINK with this drive took the file, and reported no failure.
    ByDrive(PathBuf),
    /// The file is on this drive, but the ST-LINK has not shown that it took it.
    Unconfirmed(PathBuf),
    /// probe-rs wrote and verified it.
    ByProbe,
}

impl Board {
    /// Every board.
    pub const ALL: &[Self] = &[Self::NucleoF446re, Self::Stm32f405];

    /// Its name on the command line.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::NucleoF446re => "nucleo-f446re",
            Self::Stm32f405 => "stm32f405",
        }
    }

    /// Its chip, as probe-rs names it.
    #[must_use]
    pub fn chip(self) -> &'static str {
        match self {
            Self::NucleoF446re => "STM32F446RETx",
            Self::Stm32f405 => "STM32F405RGTx",
        }
    }

    /// The contents of its flash from 0x08000000: the firmware, and a rig and a model if given.
    ///
    /// # Errors
    /// As for [`RigFile::image`], or if a model comes with no rig.
    pub fn image(self, rig: Option<&RigFile>, model: Option<&Model>) -> Result<Vec<u8>> {
        let mut image = match self {
            Self::NucleoF446re => include_bytes!("../../firmware/nucleo-f446re.bin").to_vec(),
            Self::Stm32f405 => include_bytes!("../../firmware/stm32f405.bin").to_vec(),
        };
        match (rig, model) {
            (Some(rig), _) => image[SLOTS][SECTOR_BYTES..].copy_from_slice(&rig.image(model)?),
            (None, Some(_)) => return Err(device_error("a model needs its rig: add --rig RIG")),
            (None, None) => {}
        }
        Ok(image)
    }

    /// Writes [`Self::image`] to the board: a NUCLEO through its USB drive if that is mounted, and
    /// any other through the program `probe-rs`.
    ///
    /// With no rig, probe-rs leaves the board's settings as they are, but the drive erases them.
    ///
    /// # Errors
    /// As for [`Self::image`], or if the board cannot be reached or written.
    pub fn flash(
        self,
        rig: Option<&RigFile>,
        model: Option<&Model>,
        options: &FlashOptions,
    ) -> Result<Flashed> {
        let image = self.image(rig, model)?;
        let drive = match (self, &options.drive, &options.probe) {
            (Self::NucleoF446re, Some(drive), None) => Some(drive.clone()),
            (Self::NucleoF446re, None, None) => drive::the_only(drive::mount_points())?,
            (_, None, _) => None,
            _ => {
                return Err(device_error(
                    "--drive is for a NUCLEO, and in place of --probe",
                ));
            }
        };
        if let Some(drive) = drive {
            return drive::copy(&image, drive, drive::PATIENCE);
        }
        let whole = 0..image.len();
        let parts = match rig {
            Some(_) => vec![whole],
            None => vec![0..SLOTS.start, SLOTS.end..whole.end],
        };
        let folder = tempfile::tempdir();
        let folder = folder.map_err(|cause| Error::io("write", &std::env::temp_dir(), &cause))?;
        for part in parts {
            let address = format!("{:#010x}", FLASH_START + part.start);
            let file = folder.path().join(format!("{address}.bin"));
            let written = std::fs::write(&file, &image[part]);
            written.map_err(|cause| Error::io("write", &file, &cause))?;
            let words = [
                "download",
                "--verify",
                "--binary-format",
                "bin",
                "--base-address",
                &address,
            ];
            self.probe_rs(&words, Some(&file), options)?;
        }
        self.probe_rs(&["reset"], None, options)?;
        Ok(Flashed::ByProbe)
    }

    fn probe_rs(self, words: &[&str], file: Option<&Path>, options: &FlashOptions) -> Result<()> {
        let mut command = Command::new("probe-rs");
        command.args(words).args(["--chip", self.chip()]);
        command.args(options.probe.iter().flat_map(|probe| ["--probe", probe]));
        // Standard output is for results.
        command
            .args(file)
            .stdin(Stdio::null())
            .stdout(std::io::stderr());
        let no_drive = match (self, &options.probe) {
            (Self::NucleoF446re, None) => {
                "\nhelp: or mount the NUCLEO's USB drive, or name it with --drive"
            }
            _ => "",
        };
        let failure = match command.status() {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => format!("`probe-rs {}` failed ({status})", words[0]),
            Err(cause) => format!(
                "cannot start probe-rs: {cause}\nhelp: run `cargo install probe-rs-tools --locked`"
            ),
        };
        Err(device_error(failure + no_drive))
    }
}
