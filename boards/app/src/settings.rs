//! The flash sector that holds the rig record and, after it, the model file.

use crate::Controller;
use elm_embedded::link::{CHANNELS, Info, ModelInfo};
use elm_embedded::rig::{ModelError, Range, Rig, RigError};
use elm_embedded::{LoadError, ModelFile};
use sha2::{Digest, Sha256};

#[allow(unsafe_code)]
// SAFETY: `memory.x` puts this on a whole sector of flash, which the firmware never writes.
unsafe extern "C" {
    #[link_name = "_settings"]
    safe static SECTOR: [u8; 16 * 1024];
}

/// Gives `controller` what the sector holds. Returns what came of it, and the rig record.
pub(crate) fn load(
    controller: &mut Controller,
    simulated: bool,
    watchdog_reset: bool,
) -> (Info, &'static [u8]) {
    if watchdog_reset {
        defmt::warn!("the watchdog reset the chip");
    }
    let rest = load_rig(controller);
    let model = match rest {
        Ok(rest) => load_model(controller, rest),
        Err(_) => Err(LoadError::Erased.into()),
    };
    match (rest, model) {
        (Err(cause), _) => defmt::error!("rig refused, so the valves stay off: {}", cause),
        (_, Err(ModelError::Load(LoadError::Erased))) => {
            defmt::info!("no model: manual pressure only")
        }
        (_, Err(cause)) => defmt::error!("model refused: {}", cause),
        (_, Ok(model)) => defmt::info!("model loaded: SHA-256 {=[u8]:02x}", model.sha256),
    }
    let info = Info {
        simulated,
        watchdog_reset,
        rig: rest.map(drop),
        model,
    };
    (
        info,
        &SECTOR[..rest.map_or(0, |rest| SECTOR.len() - rest.len())],
    )
}

// These are not inlined, so that their large temporaries leave the stack again.
#[inline(never)]
fn load_rig(controller: &mut Controller) -> Result<&'static [u8], RigError> {
    let (rig, rest) = Rig::decode(&SECTOR)?;
    controller.set_rig(rig).map_err(RigError::Invalid)?;
    Ok(rest)
}

#[inline(never)]
fn load_model(controller: &mut Controller, bytes: &[u8]) -> Result<ModelInfo, ModelError> {
    let file = ModelFile::parse_prefix(bytes)?;
    controller.load(&file)?;
    let mut domain = [Range::default(); CHANNELS];
    for (range, input) in domain.iter_mut().zip(file.inputs()) {
        (range.low, range.high) = (input.low, input.high);
    }
    Ok(ModelInfo {
        sha256: Sha256::digest(file.bytes()).into(),
        neurons: file.shape().neurons,
        domain,
    })
}
