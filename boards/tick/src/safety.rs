//! The way to safe valves that needs nothing of the loop: for stalls, panics and faults.
#![allow(unsafe_code, reason = "these handlers cannot borrow the loop's pins")]

use crate::crash::{self, Kind};
use crate::hal::gpio::{PB5, PinState};
use crate::hal::pac::{GPIOB, RCC, TIM3};
use core::convert::Infallible;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use cortex_m::interrupt;
use cortex_m_rt::exception;
use elm_embedded::link::CHANNELS;
use embedded_hal::digital::{ErrorType, OutputPin};

/// The level last written to the enable pin. QEMU's GPIO cannot be read back.
static ENABLED: AtomicBool = AtomicBool::new(false);

/// Sets enable low and every duty to zero, at once and from any context.
pub fn make_safe() {
    write_enable(false);
    // SAFETY: each access is one whole write, and any other writer runs before or after it.
    let timer = unsafe { TIM3::steal() };
    for channel in 0..CHANNELS {
        timer.ccr(channel).reset();
    }
}

/// The enable pin's level, and the compare registers as fractions of the timer's period.
#[must_use]
pub fn outputs() -> (bool, [f32; CHANNELS]) {
    // SAFETY: this only reads.
    let timer = unsafe { TIM3::steal() };
    let period = (timer.arr().read().bits() + 1) as f32;
    let duties = core::array::from_fn(|channel| timer.ccr(channel).read().bits() as f32 / period);
    (ENABLED.load(Relaxed), duties)
}

fn write_enable(high: bool) {
    // SAFETY: a write to the set/reset register touches no other pin.
    let port = unsafe { GPIOB::steal() };
    port.bsrr().write(|pins| {
        if high {
            pins.bs5().set_bit()
        } else {
            pins.br5().set_bit()
        }
    });
    ENABLED.store(high, Relaxed);
}

/// The enable pin. A tick that has overrun cannot raise it again.
pub struct Enable(());

impl Enable {
    /// Makes the pin an output, and low.
    pub fn new(pin: PB5) -> Self {
        pin.into_push_pull_output_in_state(PinState::Low);
        Self(())
    }
}

impl ErrorType for Enable {
    type Error = Infallible;
}

impl OutputPin for Enable {
    fn set_low(&mut self) -> Result<(), Infallible> {
        write_enable(false);
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        interrupt::free(|_| write_enable(!crate::clock::is_late()));
        Ok(())
    }
}

/// Makes the valves safe before anything that could itself fail, then waits for the watchdog.
fn halt(last_words: impl FnOnce()) -> ! {
    interrupt::disable();
    make_safe();
    // A fault within the logger must not log again.
    static HALTED: AtomicBool = AtomicBool::new(false);
    if !HALTED.swap(true, Relaxed) {
        last_words();
    }
    loop {
        cortex_m::asm::wfi();
    }
}

/// The place is kept for `celm device status`. The message would need the code that formats it.
#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    halt(|| {
        crash::note_panic(info.location());
        defmt::error!("panic");
    })
}

/// The address of the instruction that faulted, or 0 if its frame fell off the stack.
fn faulting_address(frame: u32) -> u32 {
    unsafe extern "C" {
        static _stack_end: u8;
        static _stack_start: u8;
    }
    const SAVED_COUNTER: u32 = 24;
    let (bottom, top) = (&raw const _stack_end as u32, &raw const _stack_start as u32);
    if !(bottom..top - SAVED_COUNTER).contains(&frame) {
        return 0;
    }
    // SAFETY: the word lies within the stack, and the core aligns its frames.
    unsafe { ((frame + SAVED_COUNTER) as *const u32).read_volatile() }
}

/// The fault may be an overflow of the stack, so this starts a new one before it calls anything.
#[unsafe(export_name = "HardFault")]
#[unsafe(link_section = ".HardFault.user")]
#[unsafe(naked)]
extern "C" fn on_hard_fault() -> ! {
    extern "C" fn halt_on_new_stack(old_stack: u32) -> ! {
        halt(|| {
            crash::note(Kind::HardFault, faulting_address(old_stack));
            defmt::error!("hard fault, with its frame at {=u32:#x}", old_stack);
        })
    }
    core::arch::naked_asm!(
        "mov r0, sp",
        "ldr r1, =_stack_start",
        "mov sp, r1",
        "b {}",
        sym halt_on_new_stack,
    )
}

#[exception]
unsafe fn DefaultHandler(number: i16) {
    halt(|| {
        // SAFETY: this only reads.
        let clock_failed = unsafe { RCC::steal() }.cir().read().cssf().bit();
        let kind = if clock_failed {
            Kind::ClockFailure
        } else {
            Kind::Interrupt
        };
        crash::note(kind, number as u32);
        defmt::error!("unexpected interrupt {=i16}", number);
    })
}
