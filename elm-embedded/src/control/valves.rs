//! The pins: one PWM per pressure regulator, and the enable that holds the dump valve shut.

use embedded_hal::digital::OutputPin;
use embedded_hal::pwm::SetDutyCycle;

/// Why the valves were not set as asked. As far as the hardware allows, they are safe instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ValveError {
    /// A PWM channel has a maximum duty of 0, so it cannot tell open from closed.
    NoResolution,
    /// A duty is NaN, or outside 0 to 1.
    BadDuty,
    /// A pin's driver failed.
    Hardware,
}

impl core::fmt::Display for ValveError {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(match self {
            Self::NoResolution => "a PWM channel has a maximum duty of 0",
            Self::BadDuty => "a duty is not between 0 and 1",
            Self::Hardware => "a pin could not be set",
        })
    }
}

impl core::error::Error for ValveError {}

/// The valves of a rig. Safe means enable low and every duty zero.
#[derive(Debug)]
pub struct Valves<Pwm, Enable, const CHANNELS: usize> {
    regulators: [Pwm; CHANNELS],
    full_duties: [f32; CHANNELS],
    enable: Enable,
}

impl<Pwm: SetDutyCycle, Enable: OutputPin, const CHANNELS: usize> Valves<Pwm, Enable, CHANNELS> {
    /// Takes the pins and makes them safe. Set the PWM frequency first.
    pub fn new(regulators: [Pwm; CHANNELS], enable: Enable) -> Result<Self, ValveError> {
        let full_duties = regulators.each_ref().map(|pwm| pwm.max_duty_cycle().into());
        let mut valves = Self {
            regulators,
            full_duties,
            enable,
        };
        valves.make_safe()?;
        if full_duties.contains(&0.0) {
            return Err(ValveError::NoResolution);
        }
        Ok(valves)
    }

    /// Sets enable low and every duty to zero. One pin's failure does not stop the others.
    pub fn make_safe(&mut self) -> Result<(), ValveError> {
        let mut failed = self.enable.set_low().is_err();
        for pwm in &mut self.regulators {
            failed |= pwm.set_duty_cycle_fully_off().is_err();
        }
        if failed {
            Err(ValveError::Hardware)
        } else {
            Ok(())
        }
    }

    /// Sets each duty, from 0 (fully off) to 1 (fully on), and then enable.
    #[inline]
    pub fn drive(&mut self, duties: &[f32; CHANNELS]) -> Result<(), ValveError> {
        self.try_drive(duties).inspect_err(|_| {
            // The first failure is the one to report.
            let _ = self.make_safe();
        })
    }

    #[inline]
    fn try_drive(&mut self, duties: &[f32; CHANNELS]) -> Result<(), ValveError> {
        for ((pwm, full), duty) in self
            .regulators
            .iter_mut()
            .zip(&self.full_duties)
            .zip(duties)
        {
            if !(0.0..=1.0).contains(duty) {
                return Err(ValveError::BadDuty);
            }
            // The sum fits 16 bits. Converting through 32 spares the saturation.
            let nearest = (duty * full + 0.5) as u32 as u16;
            pwm.set_duty_cycle(nearest).or(Err(ValveError::Hardware))?;
        }
        self.enable.set_high().or(Err(ValveError::Hardware))
    }
}
