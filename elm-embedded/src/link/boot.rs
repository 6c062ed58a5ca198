//! From the bytes of a settings slot to a controller and its server.

use super::{CHANNELS, Health, Info, ModelInfo, Server};
use crate::control::Controller;
use crate::format::{LoadError, ModelFile};
use crate::rig::{ModelError, Range, Record, RigError};

/// What a firmware says of itself at boot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Firmware {
    /// Whether the sensors read a simulated plant.
    pub simulated: bool,
    /// Whether the watchdog caused this boot.
    pub watchdog_reset: bool,
    /// The rest of what a host may ask.
    pub health: Health,
    sha256: fn(&[u8]) -> [u8; 32],
}

impl Firmware {
    /// A real board after a plain start. `sha256` hashes the model file.
    #[must_use]
    pub fn new(sha256: fn(&[u8]) -> [u8; 32]) -> Self {
        Self {
            simulated: false,
            watchdog_reset: false,
            health: Health::default(),
            sha256,
        }
    }

    /// Gives a new `controller` the rig record in `slot`, and the model after it.
    ///
    /// The server's [`info`](Server::info) says what was refused.
    pub fn boot<'a, const NEURONS: usize>(
        self,
        controller: &mut Controller<'a, CHANNELS, NEURONS>,
        slot: &'a [u8],
    ) -> Server<'a> {
        let parts = load_record(controller, slot);
        let file = match parts {
            Ok((_, rest)) => load_model(controller, rest),
            Err(_) => Err(LoadError::Erased.into()),
        };
        let info = Info {
            simulated: self.simulated,
            watchdog_reset: self.watchdog_reset,
            rig: parts.map(drop),
            model: file.map(|file| self.describe(&file)),
        };
        let mut server = Server::new(info, parts.unwrap_or_default().0);
        server.model_file = file.map_or(&[], |file| file.bytes());
        server.health = self.health;
        server
    }

    fn describe(&self, file: &ModelFile<'_>) -> ModelInfo {
        let mut domain = [Range::default(); CHANNELS];
        let lengths = file.inputs().take(file.shape().outputs.into());
        for (range, input) in domain.iter_mut().zip(lengths) {
            (range.low, range.high) = (input.low, input.high);
        }
        ModelInfo {
            sha256: (self.sha256)(file.bytes()),
            neurons: file.shape().neurons,
            domain,
        }
    }
}

/// Returns the record's bytes, and those after it.
// These are not inlined, so that their large temporaries leave the stack again.
#[inline(never)]
fn load_record<'a, const NEURONS: usize>(
    controller: &mut Controller<'a, CHANNELS, NEURONS>,
    slot: &'a [u8],
) -> Result<(&'a [u8], &'a [u8]), RigError> {
    let (record, rest) = Record::decode(slot)?;
    controller.set_record(record).map_err(RigError::Invalid)?;
    let parts = slot.split_at_checked(slot.len() - rest.len());
    parts.ok_or(RigError::Damaged)
}

#[inline(never)]
fn load_model<'a, const NEURONS: usize>(
    controller: &mut Controller<'_, CHANNELS, NEURONS>,
    bytes: &'a [u8],
) -> Result<ModelFile<'a>, ModelError> {
    let file = ModelFile::parse_prefix(bytes)?;
    controller.load(&file)?;
    Ok(file)
}
