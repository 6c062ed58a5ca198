//! The system clock. It is 16 MHz from either source, so nothing else depends on the choice.

use crate::hal::pac::RCC;

/// Some milliseconds, in which a clock that is present becomes ready.
const POLLS: u32 = 20_000;

/// Where the clock should come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    /// The chip's own oscillator, which is off by up to 4% when hot or cold.
    Internal,
    /// A square wave of 8 MHz, as a NUCLEO's ST-LINK gives. Without one, the internal clock serves.
    External8Mhz,
}

/// Says whether the clock now comes from outside. The HAL would wait for ever for a missing one.
pub(crate) fn select(clock: Clock, rcc: &RCC) -> bool {
    let becomes = |is_ready: &dyn Fn() -> bool| (0..POLLS).any(|_| is_ready());
    if clock == Clock::Internal {
        return false;
    }
    rcc.cr().modify(|_, bits| bits.hsebyp().set_bit());
    rcc.cr().modify(|_, bits| bits.hseon().set_bit());
    if !becomes(&|| rcc.cr().read().hserdy().bit()) {
        rcc.cr().modify(|_, bits| bits.hseon().clear_bit());
        return false;
    }
    #[allow(unsafe_code)]
    // SAFETY: 8 MHz / 4 · 64 / 8 keeps the PLL's input at 2 MHz, and its oscillator at 128 MHz.
    rcc.pllcfgr().modify(|_, pll| unsafe {
        pll.pllsrc().hse().pllm().bits(4);
        pll.plln().bits(64).pllp().div8()
    });
    rcc.cr().modify(|_, bits| bits.pllon().set_bit());
    if !becomes(&|| rcc.cr().read().pllrdy().bit()) {
        return false;
    }
    // If the clock stops, the chip falls back to its own and raises the non-maskable interrupt.
    rcc.cr().modify(|_, bits| bits.csson().set_bit());
    rcc.cfgr().modify(|_, bits| bits.sw().pll());
    becomes(&|| rcc.cfgr().read().sws().is_pll())
}
