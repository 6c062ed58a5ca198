//! The independent watchdog. Its oscillator runs at 17 to 47 kHz, and nominally at 32.

use crate::hal::pac::IWDG;

/// In counts of nominally 1 ms.
#[derive(Clone, Copy)]
pub(crate) enum Period {
    /// 34 to 94 ms. The tick interrupt deals with a stalled loop sooner, unless it is blocked too.
    Running = 50,
    /// 1.4 to 3.8 s, for the boot and for an erase of up to 0.8 s. The valves must be safe.
    Patient = 2000,
}

pub(crate) struct Watchdog(IWDG);

impl Watchdog {
    pub(crate) fn start(timer: IWDG) -> Self {
        timer.kr().write(|key| key.key().start());
        let mut watchdog = Self(timer);
        watchdog.set(Period::Patient);
        watchdog
    }

    /// Takes up to 12 ms. The HAL's `start` does not wait, so its new period may not apply at once.
    pub(crate) fn set(&mut self, period: Period) {
        self.feed();
        self.0.kr().write(|key| key.key().unlock());
        self.0.pr().write(|divider| divider.pr().divide_by32());
        self.0.rlr().write(|reload| reload.rl().set(period as u16));
        while self.0.sr().read().bits() != 0 {}
        self.feed();
    }

    pub(crate) fn feed(&mut self) {
        self.0.kr().write(|key| key.key().feed());
    }
}
