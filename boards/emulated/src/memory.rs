//! The emulated board's raw access to memory.
#![allow(unsafe_code, reason = "no type describes these bytes")]

use app::Controller;
use simulation::{SCENARIO_ADDRESS, STACK_PAINT, Scenario};

const END_OF_FLASH: u32 = 0x0810_0000;

/// The host's scenario. QEMU's empty flash is zeros, which decode as the default.
pub(crate) fn scenario() -> Scenario<'static> {
    let length = (END_OF_FLASH - SCENARIO_ADDRESS) as usize;
    // SAFETY: this is flash, which nothing writes while the firmware runs.
    let flash = unsafe { core::slice::from_raw_parts(SCENARIO_ADDRESS as *const u8, length) };
    postcard::from_bytes(flash).unwrap_or_default()
}

/// How far the stack has worn away the host's paint.
pub(crate) fn stack_bytes_used() -> u32 {
    unsafe extern "C" {
        static _stack_end: u8;
        static _stack_start: u8;
    }
    let (bottom, top) = (&raw const _stack_end as u32, &raw const _stack_start as u32);
    // SAFETY: these addresses are RAM, and a volatile read of it has no effect.
    let is_worn = |&address: &u32| unsafe { (address as *const u8).read_volatile() } != STACK_PAINT;
    top - (bottom..top).find(is_worn).unwrap_or(top)
}

/// Flips the lowest bit of an early word of the model, too slight for any check but the CRC.
pub(crate) fn flip_a_bit(controller: &mut Controller) {
    const BYTE: usize = 256;
    let Some(model) = controller.model() else {
        return;
    };
    let offset = core::ptr::from_ref(model).addr() - core::ptr::from_ref(controller).addr();
    let byte = core::ptr::from_mut(controller)
        .cast::<u8>()
        .wrapping_add(offset + BYTE);
    // SAFETY: the byte lies within the model, whose numbers are valid with any bits.
    unsafe { byte.write_volatile(byte.read_volatile() ^ 1) };
}

/// Needs more stack than there is RAM.
#[inline(never)]
pub(crate) fn overflow_the_stack() {
    core::hint::black_box(&mut [0u8; 32 * 1024]);
}
