//! The harness alone, whose flash and RAM are subtracted from each contender's.
#![no_std]
#![no_main]

use bench::{Contender, Vector};

struct Identity;

impl Contender for Identity {
    fn values(&self, x: &Vector) -> Vector {
        *x
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    bench::run(&Identity)
}
