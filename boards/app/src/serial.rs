//! USART2. Bytes arrive by interrupt and leave by polling, so neither ever holds up a tick.

use crate::hal::gpio::{PA2, PA3};
use crate::hal::pac::{Interrupt, USART2, interrupt};
use crate::hal::prelude::*;
use crate::hal::rcc::Rcc;
use crate::hal::serial::{Config, Rx, Serial, Tx};
use core::cell::RefCell;
use cortex_m::interrupt::{Mutex, free};
use elm_embedded::link::{self, MAX_FRAME, Reply};
use heapless::Deque;

static RECEIVER: Mutex<RefCell<Option<Rx<USART2>>>> = Mutex::new(RefCell::new(None));
static RECEIVED: Mutex<RefCell<Deque<u8, { 2 * MAX_FRAME }>>> =
    Mutex::new(RefCell::new(Deque::new()));

#[interrupt]
fn USART2() {
    // Reading clears an overrun or a framing error too. The frame's CRC notices the lost byte.
    let byte = free(|lock| RECEIVER.borrow(lock).borrow_mut().as_mut()?.read().ok());
    if let Some(byte) = byte {
        accept(byte);
    }
}

/// Queues a byte from the host, or drops it if there is no room.
pub fn accept(byte: u8) {
    let _ = free(|lock| RECEIVED.borrow(lock).borrow_mut().push_back(byte));
}

/// Whether no byte from the host is queued.
#[must_use]
pub fn is_quiet() -> bool {
    free(|lock| RECEIVED.borrow(lock).borrow().is_empty())
}

pub(crate) fn next_byte() -> Option<u8> {
    free(|lock| RECEIVED.borrow(lock).borrow_mut().pop_front())
}

pub(crate) struct Port {
    transmitter: Tx<USART2>,
    outgoing: Deque<u8, { 4 * MAX_FRAME }>,
}

impl Port {
    pub(crate) fn new(usart: USART2, tx: PA2, rx: PA3, rcc: &mut Rcc) -> Self {
        let config = Config::default().baudrate(link::BAUD_RATE.bps());
        // The pull-up keeps an unplugged line from making noise.
        let pins = (tx, rx.into_alternate().internal_pull_up(true));
        let Ok(serial) = Serial::new(usart, pins, config, rcc) else {
            defmt::panic!("the clocks cannot give the baud rate");
        };
        let (transmitter, mut receiver) = serial.split();
        receiver.listen();
        // A byte that came before the interrupt was on would block QEMU's USART for good.
        let _ = receiver.read();
        free(|lock| RECEIVER.borrow(lock).replace(Some(receiver)));
        #[allow(unsafe_code)]
        // SAFETY: no critical section relies on this interrupt being masked.
        unsafe {
            cortex_m::peripheral::NVIC::unmask(Interrupt::USART2);
        }
        Self {
            transmitter,
            outgoing: Deque::new(),
        }
    }

    /// Queues the whole frame, or none of it. The host asks again for a reply that it lacks.
    #[inline(never)]
    pub(crate) fn send(&mut self, reply: &Reply) {
        if let Ok(frame) = link::encode(reply)
            && frame.len() <= self.outgoing.capacity() - self.outgoing.len()
        {
            for byte in frame {
                let _ = self.outgoing.push_back(byte);
            }
        }
    }

    /// Returns when the last queued bit has left the pin.
    pub(crate) fn flush(&mut self) {
        while !self.outgoing.is_empty() || self.transmitter.flush().is_err() {
            self.pump();
        }
    }

    /// Sends what the USART will take now.
    pub(crate) fn pump(&mut self) {
        while let Some(&byte) = self.outgoing.front()
            && self.transmitter.write(byte).is_ok()
        {
            self.outgoing.pop_front();
        }
    }
}
