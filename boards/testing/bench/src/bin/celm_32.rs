//! `elm-embedded` with room for 32 neurons.
#![no_std]
#![no_main]

#[cortex_m_rt::entry]
fn main() -> ! {
    bench::run_model::<32>()
}
