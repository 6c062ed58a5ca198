//! One tick: measure, watch for trips, and compute the duties.

use super::{Controller, Mode, Tracking};
use crate::control::loaded::{BAD_OUTPUT, Loaded, evaluate_general};
use crate::control::{Flags, Quantity, Sensors, Snapshot, TICK_SECONDS, Trip, Valves, law};
use crate::rig::{Channel, Limits, MAX_MEASURED, Rig};
use embedded_hal::digital::OutputPin;
use embedded_hal::pwm::SetDutyCycle;

/// A time step longer than this is a missed deadline.
const DEADLINE_SECONDS: f32 = 1.5 * TICK_SECONDS;

impl<const CHANNELS: usize, const NEURONS: usize> Controller<'_, CHANNELS, NEURONS> {
    /// Reads the sensors, runs [`Self::step`] and sets the valves.
    ///
    /// `seconds` is the measured time since the tick before. A trip makes the valves safe
    /// before this returns.
    #[inline]
    pub fn tick<Pwm: SetDutyCycle, Enable: OutputPin>(
        &mut self,
        seconds: f32,
        emergency_stop: bool,
        sensors: &mut (impl Sensors<CHANNELS> + ?Sized),
        valves: &mut Valves<Pwm, Enable, CHANNELS>,
    ) {
        if !self.measured.is_empty() {
            self.measure_inputs(sensors.read_measured());
        }
        let set = match self.step(seconds, emergency_stop, sensors.read()) {
            Some(duties) => valves.drive(&duties),
            None => valves.make_safe(),
        };
        if set.is_err() {
            self.trip(Trip::ValveFailure);
        }
    }

    /// Takes the raw readings of the measured inputs, or `None` if the hardware failed.
    ///
    /// [`Self::tick`] calls this. A caller of [`Self::step`] must do so before each step.
    #[inline(never)]
    pub fn measure_inputs(&mut self, readings: Option<[f32; MAX_MEASURED]>) {
        self.measurements = Default::default();
        let (all, raws) = (
            &mut self.measurements,
            readings.unwrap_or([f32::NAN; MAX_MEASURED]),
        );
        let slots = all.raw.iter_mut().zip(&mut all.values);
        for ((input, raw), slot) in self.measured.iter().zip(raws).zip(slots) {
            (*slot.0, *slot.1) = (raw, input.sensor.at(raw));
        }
    }

    /// The arithmetic of a tick: the duties from 0 to 1, or `None` if the valves must be safe.
    #[inline]
    #[must_use]
    pub fn step(
        &mut self,
        seconds: f32,
        emergency_stop: bool,
        readings: Option<[f32; CHANNELS]>,
    ) -> Option<[f32; CHANNELS]> {
        self.measure(readings.unwrap_or([f32::NAN; CHANNELS]));
        let outcome = self
            .watch(seconds, emergency_stop)
            .and_then(|()| match self.mode {
                Mode::Disabled | Mode::Tripped(_) => Ok(None),
                _ if readings.is_none() => Err(Trip::SensorFailure),
                _ => self.drive(seconds).map(Some),
            });
        outcome.unwrap_or_else(|cause| {
            self.trip(cause);
            None
        })
    }

    #[inline]
    fn measure(&mut self, raw: [f32; CHANNELS]) {
        self.snapshot.raw = raw;
        let count = self.rig.channels.len();
        let inputs = self.channels.iter().zip(raw).enumerate();
        for (length, (index, (channel, raw))) in self.snapshot.lengths.iter_mut().zip(inputs) {
            *length = if index < count {
                channel.sensor.at(raw)
            } else {
                0.0
            };
        }
    }

    /// The trips that apply in every state. Sensors are exempt, so that they can be set up.
    #[inline]
    fn watch(&mut self, seconds: f32, emergency_stop: bool) -> Result<(), Trip> {
        let intact = self.monitor.advance(&self.model);
        if emergency_stop {
            Err(Trip::EmergencyStop)
        } else if !intact {
            Err(Trip::Checksum)
        } else if seconds > 0.0 && seconds <= DEADLINE_SECONDS {
            Ok(())
        } else if seconds > 0.0 && seconds.is_finite() {
            Err(Trip::MissedDeadline)
        } else {
            Err(Trip::NotFinite(Quantity::TimeStep))
        }
    }

    #[inline]
    pub(super) fn check_lengths(&self) -> Result<(), Trip> {
        for (index, (channel, length)) in
            self.channels.iter().zip(self.snapshot.lengths).enumerate()
        {
            if !channel.valid_lengths.contains(length) {
                return Err(bad_reading(index, length));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn check_measured(&self) -> Result<(), Trip> {
        let inputs = self.measured.iter().zip(self.measurements.values);
        for (index, (input, value)) in inputs.enumerate() {
            if !input.valid.contains(value) {
                return Err(bad_reading(CHANNELS + index, value));
            }
        }
        Ok(())
    }

    #[inline]
    fn drive(&mut self, seconds: f32) -> Result<[f32; CHANNELS], Trip> {
        self.check_lengths()?;
        if !self.measured.is_empty() {
            self.check_measured()?;
        }
        self.silence += seconds;
        if self
            .rig
            .limits
            .host_timeout
            .is_some_and(|timeout| self.silence > timeout)
        {
            return Err(Trip::SilentHost);
        }
        let (rig, channels, snapshot) = (&self.rig, &self.channels, &mut self.snapshot);
        snapshot.flags = Flags::default();
        match &mut self.mode {
            Mode::Manual { pressures } => {
                let step = rig.limits.pressure_rate * seconds;
                let commands = snapshot.pressures.iter_mut().zip(channels).zip(*pressures);
                for ((pressure, channel), wanted) in commands {
                    let flags = &mut snapshot.flags;
                    *pressure = law::limit(wanted, *pressure, step, channel.pressures, flags);
                }
            }
            Mode::Tracking(tracking) => {
                let measured = &self.measurements.values;
                tracking.step(rig, channels, (&self.model, measured), seconds, snapshot)?;
            }
            // `step` drives in no other mode.
            _ => return Err(Trip::Checksum),
        }
        let mut duties = snapshot.pressures;
        for (duty, channel) in duties.iter_mut().zip(channels) {
            // The rig's check makes this a duty from 0 to 1.
            *duty = channel.duty.at(*duty);
        }
        Ok(duties)
    }
}

#[cold]
fn bad_reading(sensor: usize, value: f32) -> Trip {
    match value.is_finite() {
        true => Trip::SensorRange(sensor as u8),
        false => Trip::NotFinite(Quantity::Reading),
    }
}

impl<const CHANNELS: usize> Tracking<CHANNELS> {
    #[inline]
    fn step<const NEURONS: usize>(
        &mut self,
        rig: &Rig<'_, CHANNELS>,
        channels: &[Channel<'_>; CHANNELS],
        (model, measured): (&Loaded<CHANNELS, NEURONS>, &[f32; MAX_MEASURED]),
        seconds: f32,
        snapshot: &mut Snapshot<CHANNELS>,
    ) -> Result<(), Trip> {
        let gains = &rig.gains;
        let (mut led, mut rates) = ([0.0; CHANNELS], [0.0; CHANNELS]);
        let points = self.profile.advance(seconds);
        let slots = led.iter_mut().zip(&mut rates).zip(&mut snapshot.set_points);
        for (((led, rate), length), point) in slots.zip(&points) {
            (*led, *rate) = (law::led_length(gains, point), law::led_rate(gains, point));
            *length = point.length;
        }
        self.update_errors(gains.sensor_lag, seconds, snapshot);
        self.watch_errors(&rig.limits, seconds, &snapshot.errors)?;

        let inputs = led.get(..rig.channels.len()).unwrap_or_default();
        let (plain, general);
        let point = match model {
            Loaded::Plain(model) => {
                plain = model.evaluate_linear(inputs);
                let point = plain.as_ref().or(Err(BAD_OUTPUT))?;
                let checked = model.check_steps(point);
                checked.map_err(|violation| Trip::Constraint(violation.constraint))?;
                point
            }
            Loaded::General(model, memory) => {
                general = evaluate_general(model, (memory, &mut self.history), inputs, measured)?;
                &general
            }
            // Only a fault of memory can take the model away.
            Loaded::Absent => return Err(Trip::Checksum),
        };
        snapshot.flags.clamped = point.clamped;

        let step = rig.limits.pressure_rate * seconds;
        let rows = point.values.iter().zip(&point.jacobian).zip(channels);
        let outputs = snapshot.pressures.iter_mut().zip(&mut snapshot.integrals);
        // Zero times a finite number is zero; anything else gives NaN, which the sum keeps.
        let mut probe = 0.0;
        for (((feed_forward, slopes), channel), (pressure, integral)) in rows.zip(outputs) {
            let error = law::as_pressure(slopes, &snapshot.errors);
            let friction = law::friction(gains, law::as_pressure(slopes, &rates));
            let wanted = feed_forward + friction + gains.kp * error + *integral;
            *pressure = law::limit(
                wanted,
                *pressure,
                step,
                channel.pressures,
                &mut snapshot.flags,
            );
            law::integrate(integral, gains.ki * seconds * error, wanted - *pressure);
            probe += wanted * 0.0;
        }
        if probe == 0.0 {
            Ok(())
        } else {
            Err(BAD_OUTPUT)
        }
    }

    #[inline]
    fn update_errors(&mut self, sensor_lag: f32, seconds: f32, snapshot: &mut Snapshot<CHANNELS>) {
        let share = seconds / (sensor_lag + seconds);
        let lengths = snapshot.set_points.iter().zip(&snapshot.lengths);
        let slots = self.references.iter_mut().zip(&mut snapshot.errors);
        for ((reference, error), (wanted, measured)) in slots.zip(lengths) {
            *reference += share * (wanted - *reference);
            *error = *reference - measured;
        }
    }

    #[inline]
    fn watch_errors(
        &mut self,
        limits: &Limits,
        seconds: f32,
        errors: &[f32; CHANNELS],
    ) -> Result<(), Trip> {
        for (index, (astray, error)) in self.astray.iter_mut().zip(errors).enumerate() {
            if error.abs() <= limits.tracking_error {
                *astray = 0.0;
                continue;
            }
            *astray += seconds;
            if *astray > limits.tracking_time {
                return Err(Trip::TrackingError(index as u8));
            }
        }
        Ok(())
    }
}
