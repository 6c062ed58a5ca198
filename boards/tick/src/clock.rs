//! The tick, and its deadline: each must be finished before the next is due.

use core::sync::atomic::{AtomicU32, Ordering::SeqCst};
use cortex_m::peripheral::{SYST, syst::SystClkSource};
use elm_embedded::control::TICK_HZ;

/// Periods that have begun since the loop last finished a tick.
static PENDING: AtomicU32 = AtomicU32::new(0);

/// Makes SysTick interrupt once a tick.
pub fn start(timer: &mut SYST, core_hz: u32) {
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(core_hz / TICK_HZ - 1);
    timer.clear_current();
    timer.enable_interrupt();
    timer.enable_counter();
}

/// Begins a period. A board calls this from SysTick, so it works even if the loop has stalled.
pub fn on_tick() {
    if PENDING.fetch_add(1, SeqCst) > 0 {
        crate::safety::make_safe();
    }
}

/// Whether the loop has missed a deadline and not yet caught up.
#[must_use]
pub fn is_late() -> bool {
    PENDING.load(SeqCst) > 1
}

/// The periods since the last tick, if one is due.
pub fn due() -> Option<u32> {
    Some(PENDING.load(SeqCst)).filter(|&periods| periods > 0)
}

/// Ends a tick, and says whether it was in time.
pub fn finish() -> bool {
    PENDING.swap(0, SeqCst) <= 1
}
