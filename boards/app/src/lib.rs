//! The valve controller's firmware. A board adds its chip, its clocks and its logger.
//!
//! | Pins | Use |
//! |---|---|
//! | PA6, PA7, PB0 | PWM to the regulators, from TIM3 |
//! | PB5 | Enable: high holds the dump valve shut |
//! | PA0, PA1, PA4 | Length sensors, to ADC1 |
//! | PC1, PC0 | Sensors of the measured inputs, to ADC1 |
//! | PA10 | Emergency stop: a normally closed contact to ground |
//! | PA2, PA3 | The link: USART2's TX and RX |
#![no_std]

mod board;
mod clocks;
pub mod serial;
mod settings;
mod watchdog;

pub use board::{AnalogInputs, Board, Hardware};
pub use clocks::Clock;
pub use tick::{Controller, clock, hal, safety};

use elm_embedded::control::{State, Trip};
use elm_embedded::link::{Firmware, Upload, Uploader};
use elm_embedded::rig::UploadError;
use hal::pac;
use hal::prelude::*;
use settings::Slots;
use tick::{NEURONS, Valves, control_tick, crash};
use watchdog::{Period, Watchdog};

/// With no rig every duty stays zero, so any frequency will do.
const FALLBACK_PWM_HZ: u32 = 1000;

/// Runs the controller for ever.
pub fn run<Place: Board>(source: Clock) -> ! {
    let (Some(chip), Some(core)) = (pac::Peripherals::take(), cortex_m::Peripherals::take()) else {
        defmt::panic!("the peripherals are taken");
    };
    let mut watchdog = Watchdog::start(chip.IWDG);
    let mut firmware = Firmware::new(settings::sha256);
    firmware.watchdog_reset = chip.RCC.csr().read().wdgrstf().bit_is_set();
    chip.RCC.csr().modify(|_, flags| flags.rmvf().set_bit());
    let mut rcc = chip.RCC.constrain();
    let (port_a, port_b) = (chip.GPIOA.split(&mut rcc), chip.GPIOB.split(&mut rcc));
    let enable = safety::Enable::new(port_b.pb5);
    let emergency_stop = port_a.pa10.into_pull_up_input();

    firmware.simulated = Place::SIMULATED;
    firmware.health.takes_uploads = !Place::SIMULATED;
    firmware.health.external_clock = clocks::select(source, &rcc);
    firmware.health.crash = crash::take();

    let (mut slots, mut uploader) = (Slots(chip.FLASH), Uploader::<NEURONS>::default());
    let mut controller = Controller::default();
    let mut server = slots.boot(firmware, &mut controller);

    let pwm_hz = server
        .info()
        .rig
        .map_or(FALLBACK_PWM_HZ, |()| controller.rig().pwm_hz);
    let (_timer, (first, second, third, _)) = chip.TIM3.pwm_hz(pwm_hz.Hz(), &mut rcc);
    let mut regulators = [
        first.with(port_a.pa6).erase(),
        second.with(port_a.pa7).erase(),
        third.with(port_b.pb0).erase(),
    ];
    for regulator in &mut regulators {
        regulator.set_duty(0);
        regulator.enable();
    }
    let mut valves = defmt::unwrap!(Valves::new(regulators, enable));

    let mut port = serial::Port::new(chip.USART2, port_a.pa2, port_a.pa3, &mut rcc);
    let port_c = chip.GPIOC.split(&mut rcc);
    let inputs = AnalogInputs {
        adc: chip.ADC1,
        pins: (
            port_a.pa0.into_analog(),
            port_a.pa1.into_analog(),
            port_a.pa4.into_analog(),
        ),
        measured_pins: (port_c.pc1.into_analog(), port_c.pc0.into_analog()),
    };
    watchdog.set(Period::Running);
    let mut board = Place::start(inputs, core.SYST, &mut rcc);

    let mut logged = State::Disabled;
    loop {
        if let Some(periods) = clock::due() {
            let stop = emergency_stop.is_high() || board.emergency_stop();
            control_tick(&mut controller, periods, stop, &mut board, &mut valves);
            if !clock::finish() {
                // The interrupt has made the valves safe, but this tick may have set duties since.
                controller.trip(Trip::MissedDeadline);
                safety::make_safe();
            }
            watchdog.feed();
            board.after_tick(&mut controller);
            server.after_tick(&controller, |reply| port.send(reply));
        } else if let Some(byte) = serial::next_byte() {
            let store = |step: &Upload| {
                // QEMU's flash cannot be written.
                if Place::SIMULATED {
                    return Err(UploadError::NoSlots);
                }
                without_ticks(&mut watchdog, || uploader.step(&mut slots, step))
            };
            if let Some(reply) = server.receive_storing(byte, &mut controller, store) {
                port.send(&reply);
            }
            if uploader.has_switched() {
                watchdog.set(Period::Patient);
                port.flush();
                cortex_m::peripheral::SCB::sys_reset();
            }
        } else {
            board.idle(server.is_waiting());
        }
        port.pump();
        if controller.state() != logged {
            logged = controller.state();
            defmt::info!("state: {}", logged);
        }
    }
}

/// The core stalls while its flash is erased or written. With safe valves, no deadline applies.
fn without_ticks<Outcome>(watchdog: &mut Watchdog, work: impl FnOnce() -> Outcome) -> Outcome {
    // A stop that came since the last tick has not reached the pins yet.
    safety::make_safe();
    watchdog.set(Period::Patient);
    let outcome = work();
    watchdog.set(Period::Running);
    clock::finish();
    outcome
}
