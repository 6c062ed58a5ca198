//! Two flash sectors for the settings, so that a power cut leaves the old ones or the new ones.
//!
//! The first slot is in use if it starts with the record's magic, and otherwise the second. An
//! upload fills the other slot but for its magic, and checks it. Then it writes that magic, and
//! zeroes the old slot's. One of these two writes makes the switch, and both slots are whole
//! during both. A slot that a debug probe has written needs nothing more than an uploaded one.

use super::{CHANNELS, Upload};
use crate::control::Controller;
use crate::format::{LoadError, ModelFile};
use crate::rig::{MAGIC, Record, UploadError, checksum_after_magic};

/// The size of a slot, which holds the rig record and then the model file.
pub const SLOT_BYTES: usize = 16 * 1024;
const ERASED: u8 = 0xFF;

/// One of the two sectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Slot {
    First,
    Second,
}

impl Slot {
    /// The slot to boot from.
    #[must_use]
    pub fn in_use(flash: &impl Flash) -> Self {
        match flash.read(Self::First).starts_with(&MAGIC) {
            true => Self::First,
            false => Self::Second,
        }
    }

    fn other(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }
}

/// The two sectors. A failure needs no report, as every change is read back.
pub trait Flash {
    /// The [`SLOT_BYTES`] bytes of `slot`.
    fn read(&self, slot: Slot) -> &[u8];
    /// Sets every bit of `slot`.
    fn erase(&mut self, slot: Slot);
    /// Clears the bits that are clear in `bytes`, which end within the slot.
    fn program(&mut self, slot: Slot, offset: usize, bytes: &[u8]);
}

/// Carries out the steps of an upload, for a controller with room for `NEURONS` neurons.
#[derive(Clone, Copy, Debug, Default)]
pub struct Uploader<const NEURONS: usize>(Progress);

#[derive(Clone, Copy, Debug, Default)]
enum Progress {
    #[default]
    Idle,
    /// So many bytes have come for this slot.
    Writing(Slot, usize),
    /// The settings with this CRC are stored.
    Switched(u32),
}

impl<const NEURONS: usize> Uploader<NEURONS> {
    /// Whether new settings are stored. The board should then send its last reply and restart.
    #[must_use]
    pub fn has_switched(&self) -> bool {
        matches!(self.0, Progress::Switched(_))
    }

    /// Carries out one step. To repeat a step does no harm.
    pub fn step(&mut self, flash: &mut impl Flash, step: &Upload) -> Result<(), UploadError> {
        match (step, self.0) {
            (Upload::Finish(crc), Progress::Switched(stored)) if *crc == stored => {}
            (Upload::Begin, Progress::Idle | Progress::Writing(..)) => {
                self.0 = Progress::Idle;
                self.0 = Progress::Writing(erase_spare(flash)?, 0);
            }
            (Upload::Write(offset, chunk), Progress::Writing(slot, written)) => {
                let (start, bytes) = (usize::from(*offset), chunk.bytes());
                let end = start + bytes.len();
                if end > written {
                    require(start == written, UploadError::OutOfOrder)?;
                    require(end <= SLOT_BYTES, UploadError::TooLarge)?;
                    let withheld = MAGIC.len().saturating_sub(start);
                    let bytes = bytes.get(withheld..).unwrap_or_default();
                    program(flash, slot, start + withheld, bytes)?;
                    self.0 = Progress::Writing(slot, end);
                }
            }
            (Upload::Finish(crc), Progress::Writing(slot, written)) => {
                self.0 = Progress::Idle;
                Self::check(flash.read(slot), written, *crc)?;
                program(flash, slot, 0, &MAGIC)?;
                retire(flash, slot.other());
                require(Slot::in_use(flash) == slot, UploadError::Flash)?;
                self.0 = Progress::Switched(*crc);
            }
            _ => return Err(UploadError::OutOfOrder),
        }
        Ok(())
    }

    /// Whether a boot would take all that was written, once it had its magic.
    #[inline(never)]
    fn check(slot: &[u8], written: usize, crc: u32) -> Result<(), UploadError> {
        let bytes = slot.get(MAGIC.len()..written).unwrap_or_default();
        require(checksum_after_magic(&[bytes]) == crc, UploadError::Damaged)?;
        let (record, rest) = Record::decode_after_magic(bytes).map_err(UploadError::Rig)?;
        let admitted = match ModelFile::parse_prefix(rest) {
            Ok(file) => Controller::<CHANNELS, NEURONS>::admits(&record, &file),
            Err(LoadError::Erased) => Ok(()),
            Err(_) if rest.is_empty() => Ok(()),
            Err(cause) => Err(cause.into()),
        };
        admitted.map_err(UploadError::Model)
    }
}

fn erase_spare(flash: &mut impl Flash) -> Result<Slot, UploadError> {
    let slot = Slot::in_use(flash).other();
    // An earlier cut may have left a magic that lacks one bit, which a cut erase could restore.
    retire(flash, slot);
    flash.erase(slot);
    let is_erased = flash.read(slot).iter().all(|&byte| byte == ERASED);
    require(is_erased, UploadError::Flash).map(|()| slot)
}

/// Without its magic, a slot never comes back into use, even if the other is damaged later.
fn retire(flash: &mut impl Flash, slot: Slot) {
    flash.program(slot, 0, &[0; MAGIC.len()]);
}

fn program(
    flash: &mut impl Flash,
    slot: Slot,
    offset: usize,
    bytes: &[u8],
) -> Result<(), UploadError> {
    flash.program(slot, offset, bytes);
    let stored = flash.read(slot).get(offset..offset + bytes.len());
    require(stored == Some(bytes), UploadError::Flash)
}

fn require(holds: bool, cause: UploadError) -> Result<(), UploadError> {
    holds.then_some(()).ok_or(cause)
}
