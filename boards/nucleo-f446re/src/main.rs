//! The valve controller on the NUCLEO-F446RE.
#![no_std]
#![no_main]

use cortex_m_rt::{entry, exception};
use defmt_rtt as _;

#[entry]
fn main() -> ! {
    app::run::<app::Hardware>(app::Clock::External8Mhz)
}

#[exception]
fn SysTick() {
    app::clock::on_tick();
}
