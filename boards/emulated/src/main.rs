//! The valve controller on QEMU's STM32F405. A simulated segment stands in for the ADC, and
//! takes its commands from the timer's compare registers.
#![no_std]
#![no_main]

mod memory;

use app::hal::rcc::Rcc;
use app::{AnalogInputs, Board, Controller, clock, safety, serial};
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use cortex_m::peripheral::{SCB, SYST};
use cortex_m_rt::{entry, exception};
use defmt_semihosting as _;
use elm_embedded::control::{Sensors, State, TICK_HZ};
use semihosting::fs::{File, OpenOptions};
use semihosting::io::{self, Seek, SeekFrom, Write};
use simulation::{Fault, Scenario, Segment, TraceRow, pressure_at_duty, reading_at_length};

/// QEMU clocks SysTick at this rate, whatever the firmware sets up.
const QEMU_CORE_HZ: u32 = 168_000_000;
const FAULT_TICKS: u32 = 5 * TICK_HZ;

/// Ticks of the wall clock since the host last waited.
static QUIET_TICKS: AtomicU32 = AtomicU32::new(0);
static STALLED: AtomicBool = AtomicBool::new(false);

#[entry]
fn main() -> ! {
    app::run::<Emulated>(app::Clock::Internal)
}

/// The wall clock sets no deadline, as QEMU may be held up at any time, except in a stall.
#[exception]
fn SysTick() {
    QUIET_TICKS.fetch_add(1, Relaxed);
    if STALLED.load(Relaxed) {
        clock::on_tick();
    }
}

struct Emulated {
    scenario: Scenario<'static>,
    /// The part of the script that is still to be served.
    script: &'static [u8],
    segment: Segment,
    readings: Option<[f32; 3]>,
    tick: u32,
    /// The fault of this tick.
    fault: Option<Fault>,
    state: State,
    timer: SYST,
    trace: Option<File>,
}

impl Board for Emulated {
    const SIMULATED: bool = true;

    fn start(_: AnalogInputs, mut timer: SYST, _: &mut Rcc) -> Self {
        let scenario = memory::scenario();
        if !scenario.lockstep {
            clock::start(&mut timer, QEMU_CORE_HZ);
        }
        let mut board = Self {
            scenario,
            script: scenario.script,
            segment: Segment::new(scenario.seed),
            readings: None,
            tick: 0,
            fault: None,
            state: State::Disabled,
            timer,
            trace: scenario.trace.then(open_trace).and_then(Result::ok),
        };
        // The first request should find readings, as it would on a real board.
        board.begin_tick();
        board
    }

    fn emergency_stop(&self) -> bool {
        self.fault == Some(Fault::EmergencyStop)
    }

    fn after_tick(&mut self, controller: &mut Controller) {
        self.state = controller.state();
        self.record(0);
        if self.fault == Some(Fault::FlippedBit) {
            memory::flip_a_bit(controller);
        }
    }

    fn idle(&mut self, host_is_waiting: bool) {
        let quiet = QUIET_TICKS.load(Relaxed);
        if host_is_waiting {
            QUIET_TICKS.store(0, Relaxed);
            self.begin_tick();
        } else if !self.scenario.script.is_empty() {
            self.play_script();
        } else if !self.scenario.lockstep && quiet > TICK_HZ {
            QUIET_TICKS.fetch_sub(1, Relaxed);
            self.begin_tick();
        } else {
            // A pending interrupt ends the wait even while masked, so none can slip in between.
            cortex_m::interrupt::free(|_| {
                if serial::is_quiet() {
                    cortex_m::asm::wfi();
                }
            });
        }
    }
}

/// The trace goes on across a reset. QEMU 7.2 ignores the request to append, hence the seek.
fn open_trace() -> io::Result<File> {
    let mut options = OpenOptions::new();
    let mut file = options
        .write(true)
        .append(true)
        .create(true)
        .open(c"trace")?;
    file.seek(SeekFrom::End(0))?;
    Ok(file)
}

impl Sensors<3> for Emulated {
    fn read(&mut self) -> Option<[f32; 3]> {
        if let Some(fault) = self.fault {
            self.misbehave(fault);
        }
        self.readings
    }
}

impl Emulated {
    fn begin_tick(&mut self) {
        self.tick = self.tick.wrapping_add(1);
        self.fault = self.scenario.fault.and_then(|(fault, first)| {
            let once = matches!(fault, Fault::FlippedBit | Fault::Stall);
            let ticks = if once { 1 } else { FAULT_TICKS };
            (self.tick.checked_sub(first)? < ticks).then_some(fault)
        });
        let (enable, duties) = safety::outputs();
        let has_air = enable && self.fault != Some(Fault::NoAir);
        self.segment.step(if has_air {
            duties.map(pressure_at_duty)
        } else {
            [0.0; 3]
        });
        let [first, second, third] = self.segment.measured().map(reading_at_length);
        self.readings = match self.fault {
            Some(Fault::BrokenSensor) => Some([first, 0.0, third]),
            Some(Fault::NanSensor) => Some([first, f32::NAN, third]),
            Some(Fault::DeadSensors) => None,
            _ => Some([first, second, third]),
        };
        clock::on_tick();
    }

    /// The faults that strike in the midst of a tick.
    #[cold]
    fn misbehave(&mut self, fault: Fault) {
        match fault {
            Fault::Panic => panic!(),
            Fault::HardFault => cortex_m::asm::udf(),
            Fault::StackOverflow => memory::overflow_the_stack(),
            Fault::Reset => SCB::sys_reset(),
            Fault::Stall => {
                STALLED.store(true, Relaxed);
                clock::start(&mut self.timer, QEMU_CORE_HZ);
                while !clock::is_late() {}
                STALLED.store(false, Relaxed);
                self.record(0);
            }
            _ => {}
        }
    }

    /// Feeds the link the script's next frame, or ends the run.
    fn play_script(&mut self) {
        let Some(length) = self.script.iter().skip(1).position(|&byte| byte == 0) else {
            self.record(memory::stack_bytes_used());
            semihosting::process::exit(0);
        };
        let (frame, rest) = self.script.split_at(length + 2);
        frame.iter().copied().for_each(serial::accept);
        self.script = rest;
    }

    #[inline(never)]
    fn record(&mut self, stack_bytes: u32) {
        let Some(file) = &mut self.trace else { return };
        let (enable, duties) = safety::outputs();
        let row = TraceRow {
            tick: self.tick,
            state: self.state,
            enable,
            duties,
            lengths: self.segment.lengths(),
            stack_bytes,
        };
        let mut buffer = [0; 64];
        let bytes = postcard::to_slice(&row, &mut buffer);
        if !bytes.is_ok_and(|bytes| file.write_all(bytes).is_ok()) {
            semihosting::process::exit(1);
        }
    }
}
