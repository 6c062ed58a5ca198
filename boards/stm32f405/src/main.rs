//! The valve controller on an STM32F405.
#![no_std]
#![no_main]

use app::hal::rcc::RccExt;
use cortex_m_rt::{entry, exception};
use defmt_rtt as _;

#[entry]
fn main() -> ! {
    // The internal 16 MHz needs no crystal, and is ample for a tick.
    app::run::<app::Hardware>(RccExt::constrain)
}

#[exception]
fn SysTick() {
    app::clock::on_tick();
}
