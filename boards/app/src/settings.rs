//! The two flash sectors that hold the settings, and the boot from them.

use crate::Controller;
use crate::hal::flash::FlashExt;
use crate::hal::pac::FLASH;
use elm_embedded::LoadError;
use elm_embedded::link::{Firmware, Flash, SLOT_BYTES, Server, Slot};
use elm_embedded::rig::ModelError;
use sha2::{Digest, Sha256};

#[allow(unsafe_code)]
// `memory.x` puts each of these on a whole sector.
unsafe extern "C" {
    #[link_name = "_settings"]
    static mut FIRST: [u8; SLOT_BYTES];
    #[link_name = "_second_settings"]
    static mut SECOND: [u8; SLOT_BYTES];
}

pub(crate) struct Slots(pub(crate) FLASH);

impl Slots {
    fn start(slot: Slot) -> *const [u8; SLOT_BYTES] {
        match slot {
            Slot::First => &raw const FIRST,
            Slot::Second => &raw const SECOND,
        }
    }

    fn offset(&self, slot: Slot) -> usize {
        Self::start(slot).addr() - self.0.address()
    }

    /// Gives `controller` what the slot in use holds, and logs what came of it.
    pub(crate) fn boot(&self, firmware: Firmware, controller: &mut Controller) -> Server<'static> {
        #[allow(unsafe_code)]
        // SAFETY: an upload changes this slot only in its last step, and the board then restarts
        // without serving another request.
        let slot = unsafe { &*Self::start(Slot::in_use(self)) };
        let server = firmware.boot(controller, slot);
        let info = server.info();
        if info.watchdog_reset {
            defmt::warn!("the watchdog reset the chip");
        }
        match (info.rig, info.model) {
            (Err(cause), _) => defmt::error!("rig refused, so the valves stay off: {}", cause),
            (_, Err(ModelError::Load(LoadError::Erased))) => {
                defmt::info!("no model: manual pressure only")
            }
            (_, Err(cause)) => defmt::error!("model refused: {}", cause),
            (_, Ok(model)) => defmt::info!("model loaded: SHA-256 {=[u8]:02x}", model.sha256),
        }
        server
    }
}

impl Flash for Slots {
    fn read(&self, slot: Slot) -> &[u8] {
        #[allow(unsafe_code)]
        // SAFETY: the flash changes only through `&mut self`.
        unsafe {
            &*Self::start(slot)
        }
    }

    fn erase(&mut self, slot: Slot) {
        // The slots lie among the first sectors, which all have their size.
        let sector = self.offset(slot) / SLOT_BYTES;
        let _ = self.0.unlocked().erase(sector as u8);
        // The compiler cannot know that a write to a register has changed the slot.
        core::sync::atomic::fence(core::sync::atomic::Ordering::SeqCst);
    }

    fn program(&mut self, slot: Slot, offset: usize, bytes: &[u8]) {
        let offset = self.offset(slot) + offset;
        let _ = self.0.unlocked().program(offset, bytes.iter());
        core::sync::atomic::fence(core::sync::atomic::Ordering::SeqCst);
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(bytes).into()
}
