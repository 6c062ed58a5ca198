//! The valve controller on an STM32F405.
#![no_std]
#![no_main]

use cortex_m_rt::{entry, exception};
use defmt_rtt as _;

#[entry]
fn main() -> ! {
    // Boards with this chip differ in their crystals, and some have none.
    app::run::<app::Hardware>(app::Clock::Internal)
}

#[exception]
fn SysTick() {
    app::clock::on_tick();
}
