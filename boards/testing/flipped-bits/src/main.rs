//! Flips each bit of a loaded model in RAM, in turn, and counts the ticks until the CRC trips.
//!
//! It drives nothing. It prints the bits tried, those that never tripped, and the most ticks.
#![no_std]
#![no_main]
#![allow(unsafe_code, reason = "corrupts memory on purpose")]

use elm_embedded::ModelFile;
use elm_embedded::control::{State, TICK_HZ, TICK_SECONDS, Trip};
use elm_embedded::rig::Rig;

type Controller = elm_embedded::control::Controller<'static, 3, 32>;

const SECTOR_START: usize = 0x0800_C000;
const SECTOR_LENGTH: usize = 16 * 1024;

#[cortex_m_rt::entry]
fn main() -> ! {
    // SAFETY: this is flash, which nothing writes while the firmware runs.
    let sector = unsafe { core::slice::from_raw_parts(SECTOR_START as *const u8, SECTOR_LENGTH) };
    let (rig, rest) = Rig::decode(sector).unwrap();
    let mut clean = Controller::new(rig).unwrap();
    clean.load(&ModelFile::parse_prefix(rest).unwrap()).unwrap();
    let model = clean.model().unwrap();
    let start = core::ptr::from_ref(model).addr() - core::ptr::from_ref(&clean).addr();
    let bits = 8 * size_of_val(model);

    let (mut missed, mut slowest) = (0, 0);
    for bit in 0..bits {
        // Each flip comes at another phase of the rolling CRC.
        assert!(!trips(&mut clean));
        let mut controller = clean.clone();
        let byte = (&raw mut controller)
            .cast::<u8>()
            .wrapping_add(start + bit / 8);
        // SAFETY: none. This is the fault under test, and the byte lies within the model.
        unsafe { byte.write_volatile(byte.read_volatile() ^ 1 << (bit % 8)) };
        match (1..=2 * TICK_HZ).find(|_| trips(&mut controller)) {
            Some(ticks) => slowest = slowest.max(ticks),
            None => missed += 1,
        }
    }
    semihosting::println!("{bits} {missed} {slowest}");
    semihosting::process::exit(0)
}

#[inline(never)]
fn trips(controller: &mut Controller) -> bool {
    let _ = controller.step(TICK_SECONDS, false, None);
    controller.state() == State::Tripped(Trip::Checksum)
}
