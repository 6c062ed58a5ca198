//! The little that differs between a real board and the emulated one.

use crate::Controller;
use crate::hal::adc::Adc;
use crate::hal::adc::config::{AdcConfig, SampleTime};
use crate::hal::gpio::{Analog, PA0, PA1, PA4, PC0, PC1};
use crate::hal::{pac::ADC1, rcc::Rcc};
use cortex_m::peripheral::SYST;
use elm_embedded::control::Sensors;
use elm_embedded::link::CHANNELS;
use elm_embedded::rig::MAX_MEASURED;

/// The longest sampling time suits a potentiometer with no buffer.
const SAMPLING: SampleTime = SampleTime::Cycles_480;

/// Where readings and time come from.
pub trait Board: Sensors<CHANNELS> {
    /// Whether the readings come from a simulated plant.
    const SIMULATED: bool;

    /// Sets up the sensors, and has [`crate::clock::on_tick`] called from now on.
    fn start(inputs: AnalogInputs, timer: SYST, rcc: &mut Rcc) -> Self;

    /// An emergency stop besides that of the pin.
    fn emergency_stop(&self) -> bool {
        false
    }

    /// Called when a tick has set the valves.
    fn after_tick(&mut self, _controller: &mut Controller) {}

    /// Called when there is nothing to do.
    fn idle(&mut self, _host_is_waiting: bool) {}
}

/// The converter, and the pins of the sensors.
pub struct AnalogInputs {
    pub(crate) adc: ADC1,
    pub(crate) pins: (PA0<Analog>, PA1<Analog>, PA4<Analog>),
    pub(crate) measured_pins: (PC1<Analog>, PC0<Analog>),
}

/// A real board: readings are 12-bit ADC counts, and time is SysTick's.
pub struct Hardware {
    adc: Adc<ADC1>,
    pins: (PA0<Analog>, PA1<Analog>, PA4<Analog>),
    measured_pins: (PC1<Analog>, PC0<Analog>),
}

impl Board for Hardware {
    const SIMULATED: bool = false;

    fn start(inputs: AnalogInputs, mut timer: SYST, rcc: &mut Rcc) -> Self {
        let adc = Adc::new(inputs.adc, true, AdcConfig::default(), rcc);
        crate::clock::start(&mut timer, rcc.clocks.hclk().raw());
        Self {
            adc,
            pins: inputs.pins,
            measured_pins: inputs.measured_pins,
        }
    }
}

impl Sensors<CHANNELS> for Hardware {
    /// A converter that never finishes stalls the loop, which is a missed deadline.
    fn read(&mut self) -> Option<[f32; CHANNELS]> {
        Some([
            self.adc.convert(&self.pins.0, SAMPLING).into(),
            self.adc.convert(&self.pins.1, SAMPLING).into(),
            self.adc.convert(&self.pins.2, SAMPLING).into(),
        ])
    }

    fn read_measured(&mut self) -> Option<[f32; MAX_MEASURED]> {
        Some([
            self.adc.convert(&self.measured_pins.0, SAMPLING).into(),
            self.adc.convert(&self.measured_pins.1, SAMPLING).into(),
        ])
    }
}
