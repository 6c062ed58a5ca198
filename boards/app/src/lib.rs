//! The valve controller's firmware. A board adds its chip, its clocks and its logger.
//!
//! | Pins | Use |
//! |---|---|
//! | PA6, PA7, PB0 | PWM to the regulators, from TIM3 |
//! | PB5 | Enable: high holds the dump valve shut |
//! | PA0, PA1, PA4 | Length sensors, to ADC1 |
//! | PA10 | Emergency stop: a normally closed contact to ground |
//! | PA2, PA3 | The link: USART2's TX and RX |
#![no_std]

mod board;
pub mod serial;
mod settings;

pub use board::{AnalogInputs, Board, Hardware};
pub use tick::{Controller, clock, hal, safety};

use elm_embedded::control::{State, Trip};
use elm_embedded::link::Server;
use hal::prelude::*;
use hal::watchdog::IndependentWatchdog;
use hal::{pac, rcc};
use tick::{Valves, control_tick};

/// Ten ticks. The tick interrupt deals with a stalled loop sooner, unless it is blocked too.
const WATCHDOG_MS: u32 = 100;
/// With no rig every duty stays zero, so any frequency will do.
const FALLBACK_PWM_HZ: u32 = 1000;

/// Runs the controller for ever. `RccExt::constrain` leaves the clocks at the internal 16 MHz.
pub fn run<Place: Board>(set_clocks: impl FnOnce(pac::RCC) -> rcc::Rcc) -> ! {
    let (Some(chip), Some(core)) = (pac::Peripherals::take(), cortex_m::Peripherals::take()) else {
        defmt::panic!("the peripherals are taken");
    };
    let watchdog_reset = chip.RCC.csr().read().wdgrstf().bit_is_set();
    chip.RCC.csr().modify(|_, flags| flags.rmvf().set_bit());
    let mut rcc = set_clocks(chip.RCC);
    let (port_a, port_b) = (chip.GPIOA.split(&mut rcc), chip.GPIOB.split(&mut rcc));
    let enable = safety::Enable::new(port_b.pb5);
    let emergency_stop = port_a.pa10.into_pull_up_input();

    let mut controller = Controller::default();
    let (info, record) = settings::load(&mut controller, Place::SIMULATED, watchdog_reset);
    let mut server = Server::new(info, record);

    let pwm_hz = info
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
    let inputs = AnalogInputs {
        adc: chip.ADC1,
        pins: (
            port_a.pa0.into_analog(),
            port_a.pa1.into_analog(),
            port_a.pa4.into_analog(),
        ),
    };
    let mut watchdog = IndependentWatchdog::new(chip.IWDG);
    watchdog.start(WATCHDOG_MS.millis());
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
            if let Some(reply) = server.receive(byte, &mut controller) {
                port.send(&reply);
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
