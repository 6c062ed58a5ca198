//! `elm-embedded` in a firmware of your own: a knob sets a length, a proved model gives the
//! pressure, and a PWM pin asks a regulator for it. Of `boards/`, it needs only `build.rs`.
#![no_std]
#![no_main]

use elm_embedded::control::Valves;
use elm_embedded::{Model, ModelFile};
use stm32f4xx_hal::adc::{Adc, config::SampleTime};
use stm32f4xx_hal::{pac, prelude::*};

/// The regulator's pressure at full duty, in the model's unit.
const FULL_PRESSURE: f32 = 1000.0;

#[allow(unsafe_code)]
// SAFETY: `memory.x` puts this in flash. `include_bytes!("model.celm")` would do as well.
unsafe extern "C" {
    safe static MODEL_FILE: [u8; 16 * 1024];
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // Whatever ends the loop, the valves are safe by then.
    let _ = control();
    loop {
        cortex_m::asm::wfi();
    }
}

fn control() -> Option<()> {
    let chip = pac::Peripherals::take()?;
    let mut rcc = chip.RCC.constrain();
    let (port_a, port_b) = (chip.GPIOA.split(&mut rcc), chip.GPIOB.split(&mut rcc));
    let (_timer, (pwm, ..)) = chip.TIM3.pwm_hz(4.kHz(), &mut rcc);
    let mut pwm = pwm.with(port_a.pa6);
    pwm.enable();
    let mut valves = Valves::new([pwm], port_b.pb5.into_push_pull_output()).ok()?;
    let mut adc = Adc::new(chip.ADC1, true, Default::default(), &mut rcc);
    let knob = port_a.pa0.into_analog();

    // One input, one output, up to 32 neurons. A damaged or unproved file is refused.
    let file = ModelFile::parse_prefix(&MODEL_FILE).ok()?;
    let model = Model::<1, 1, 32>::from_file(&file).ok()?;
    loop {
        let length = 0.16 + 0.16 * f32::from(adc.convert(&knob, SampleTime::Cycles_480)) / 4095.0;
        match model.evaluate(&[length]) {
            Ok(point) if model.check(&point).is_ok() => {
                let duty = (point.values[0] / FULL_PRESSURE).clamp(0.0, 1.0);
                valves.drive(&[duty]).ok()?;
            }
            _ => return valves.make_safe().ok(),
        }
    }
}

/// A reset releases the pins, and their pull-downs vent the machine.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    cortex_m::peripheral::SCB::sys_reset()
}
