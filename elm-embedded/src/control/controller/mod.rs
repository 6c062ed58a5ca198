//! The state machine, and its commands.

#[cfg(test)]
mod flipped_bits;
mod step;

use super::loaded::Loaded;
use super::monitor::Monitor;
use super::profile::Profile;
use super::{Measurements, Quantity, Refusal, SetPoint, Snapshot, State, Trip};
use crate::format::{MAX_INPUTS, ModelFile};
use crate::memory;
use crate::model::Model;
use crate::rig::{Channel, Gains, MAX_MEASURED, Measured, ModelError, Range, Record, Rig, Setting};
use heapless::Vec;

/// Controls up to `CHANNELS` lengths with a model of up to `NEURONS` neurons.
///
/// Call [`Self::tick`] [`TICK_HZ`](super::TICK_HZ) times a second. A command reaches the valves
/// at the next tick. Values for channels that the rig lacks are ignored.
#[derive(Clone, Debug)]
// The large fields come last, so that one instruction reaches any of the others.
#[repr(C)]
pub struct Controller<'a, const CHANNELS: usize, const NEURONS: usize> {
    /// The rig's channels, padded with ones whose lengths, pressures and duties are all zero.
    channels: [Channel<'a>; CHANNELS],
    monitor: Monitor,
    snapshot: Snapshot<CHANNELS>,
    /// Seconds since the host was last heard.
    silence: f32,
    measured: Vec<Measured<'a>, MAX_MEASURED>,
    measurements: Measurements,
    rig: Rig<'a, CHANNELS>,
    mode: Mode<CHANNELS>,
    model: Loaded<CHANNELS, NEURONS>,
}

#[derive(Clone, Debug)]
enum Mode<const CHANNELS: usize> {
    Disabled,
    Manual { pressures: [f32; CHANNELS] },
    Tracking(Tracking<CHANNELS>),
    Tripped(Trip),
}

#[derive(Clone, Debug)]
struct Tracking<const CHANNELS: usize> {
    profile: Profile<CHANNELS>,
    /// The set-point as a perfect plant's sensors would show it.
    references: [f32; CHANNELS],
    /// For how long each channel's error has been too large.
    astray: [f32; CHANNELS],
    /// What a model with memory knows of the set-point's path since tracking began.
    history: memory::State<MAX_INPUTS>,
}

/// A controller with no rig, which refuses to drive.
impl<const CHANNELS: usize, const NEURONS: usize> Default for Controller<'_, CHANNELS, NEURONS> {
    fn default() -> Self {
        Self {
            rig: Rig::default(),
            channels: [Channel::default(); CHANNELS],
            measured: Vec::new(),
            measurements: Measurements::default(),
            model: Loaded::Absent,
            monitor: Monitor::WITHOUT_MODEL,
            mode: Mode::Disabled,
            snapshot: Snapshot::vented([f32::NAN; CHANNELS], [f32::NAN; CHANNELS]),
            silence: 0.0,
        }
    }
}

impl<'a, const CHANNELS: usize, const NEURONS: usize> Controller<'a, CHANNELS, NEURONS> {
    /// A disabled controller that offers manual pressure, and tracking once it has a model.
    pub fn new(rig: Rig<'a, CHANNELS>) -> Result<Self, Setting> {
        let mut controller = Self::default();
        controller.set_rig(rig)?;
        Ok(controller)
    }

    /// Takes another rig, drops the model, and disables the valves. A refused rig changes nothing.
    ///
    /// After [`Self::default`], this is [`Self::new`] with no copy of the controller on the stack.
    pub fn set_rig(&mut self, rig: Rig<'a, CHANNELS>) -> Result<(), Setting> {
        self.set_record(rig.into())
    }

    /// As [`Self::set_rig`], for a rig that may have measured inputs.
    pub fn set_record(&mut self, record: Record<'a, CHANNELS>) -> Result<(), Setting> {
        record.check()?;
        let Record { rig, measured } = record;
        self.channels = core::array::from_fn(|i| rig.channels.get(i).copied().unwrap_or_default());
        self.rig = rig;
        self.measured = measured;
        self.measure_inputs(None);
        self.model = Loaded::Absent;
        self.monitor = Monitor::WITHOUT_MODEL;
        self.stop();
        Ok(())
    }

    /// Takes the model if it is proved, fits and matches the rig, and disables the valves.
    ///
    /// A refused model changes nothing.
    pub fn load(&mut self, file: &ModelFile<'_>) -> Result<(), ModelError> {
        self.rig.accepts_with(&self.measured, file)?;
        self.model.replace(file)?;
        self.monitor = Monitor::new(&self.model);
        self.stop();
        Ok(())
    }

    /// Whether a controller that had `record` would [`load`](Self::load) `file`.
    pub fn admits(record: &Record<'_, CHANNELS>, file: &ModelFile<'_>) -> Result<(), ModelError> {
        record.accepts(file)?;
        Ok(Loaded::<CHANNELS, NEURONS>::admits(file)?)
    }

    /// The rig, with the gains now in use.
    #[must_use]
    pub fn rig(&self) -> &Rig<'a, CHANNELS> {
        &self.rig
    }

    /// The rig's measured inputs.
    #[must_use]
    pub fn measured(&self) -> &[Measured<'a>] {
        &self.measured
    }

    /// Their readings and values at the latest tick.
    #[must_use]
    pub fn measurements(&self) -> &Measurements {
        &self.measurements
    }

    /// The loaded model, unless it has measured inputs, a log scale or memory.
    #[must_use]
    pub fn model(&self) -> Option<&Model<CHANNELS, CHANNELS, NEURONS>> {
        match &self.model {
            Loaded::Plain(model) => Some(model),
            _ => None,
        }
    }

    /// What the controller is doing.
    #[must_use]
    pub fn state(&self) -> State {
        match self.mode {
            Mode::Disabled => State::Disabled,
            Mode::Manual { .. } => State::Manual,
            Mode::Tracking(_) => State::Tracking,
            Mode::Tripped(cause) => State::Tripped(cause),
        }
    }

    /// The signals of the latest tick.
    #[must_use]
    pub fn snapshot(&self) -> &Snapshot<CHANNELS> {
        &self.snapshot
    }

    /// How many waypoints are still to be reached. A plain move counts as one.
    #[must_use]
    pub fn queued(&self) -> usize {
        match &self.mode {
            Mode::Tracking(tracking) => tracking.profile.queued(),
            _ => 0,
        }
    }

    /// Restarts the host time-out, as each command that drives the valves does.
    pub fn keep_alive(&mut self) {
        self.silence = 0.0;
    }

    /// Holds `pressures`, with no feedback.
    pub fn set_pressures(&mut self, pressures: [f32; CHANNELS]) -> Result<(), Refusal> {
        let pressures = self.admit(pressures, |channel| channel.pressures)?;
        self.snapshot = Snapshot {
            pressures: self.snapshot.pressures,
            ..Snapshot::vented(self.snapshot.raw, self.snapshot.lengths)
        };
        self.mode = Mode::Manual { pressures };
        Ok(())
    }

    /// Tracks a smooth profile to `lengths`, within the rig's speed and acceleration, and holds.
    ///
    /// It starts from the present set-point, or else from the lengths of the latest tick.
    pub fn move_to(&mut self, lengths: [f32; CHANNELS]) -> Result<(), Refusal> {
        let lengths = self.admit(lengths, |channel| channel.valid_lengths)?;
        if let Mode::Tracking(tracking) = &mut self.mode {
            return tracking.profile.move_to(lengths, &self.rig.limits);
        }
        let mut tracking = self.tracking_from_here()?;
        tracking.profile.move_to(lengths, &self.rig.limits)?;
        self.mode = Mode::Tracking(tracking);
        Ok(())
    }

    /// Starts tracking at the lengths of the latest tick, with an empty queue of waypoints.
    pub fn hold(&mut self) -> Result<(), Refusal> {
        self.require_ready()?;
        self.mode = Mode::Tracking(self.tracking_from_here()?);
        Ok(())
    }

    /// Queues a waypoint, to be reached `seconds` after the one before.
    ///
    /// This never starts tracking, so a late waypoint cannot undo a stop.
    pub fn push_waypoint(
        &mut self,
        mut waypoint: [SetPoint; CHANNELS],
        seconds: f32,
    ) -> Result<(), Refusal> {
        for unused in waypoint.iter_mut().skip(self.rig.channels.len()) {
            *unused = SetPoint::default();
        }
        if !(waypoint.iter().all(SetPoint::is_finite) && seconds.is_finite()) {
            self.trip(Trip::NotFinite(Quantity::SetPoint));
        }
        self.admit(waypoint.map(|point| point.length), |c| c.valid_lengths)?;
        match &mut self.mode {
            Mode::Tracking(tracking) => tracking.profile.push(waypoint, seconds),
            _ => Err(Refusal::NotTracking),
        }
    }

    /// Replaces the gains, in any state.
    pub fn set_gains(&mut self, gains: Gains) -> Result<(), Refusal> {
        gains.check().map_err(Refusal::Gain)?;
        self.rig.gains = gains;
        Ok(())
    }

    /// Disables the valves. A trip stays.
    pub fn stop(&mut self) {
        self.vent(None);
    }

    /// Clears a trip, and leaves the controller disabled. In any other state it does nothing.
    pub fn reset(&mut self) {
        if let Mode::Tripped(_) = self.mode {
            self.mode = Mode::Disabled;
        }
    }

    /// Trips for a cause found outside the controller. The first cause is the one that is kept.
    pub fn trip(&mut self, cause: Trip) {
        self.vent(Some(cause));
    }

    #[cold]
    fn vent(&mut self, cause: Option<Trip>) {
        match (&self.mode, cause) {
            (Mode::Tripped(_), _) => {}
            (_, Some(cause)) => self.mode = Mode::Tripped(cause),
            (_, None) => self.mode = Mode::Disabled,
        }
        self.snapshot = Snapshot::vented(self.snapshot.raw, self.snapshot.lengths);
    }

    fn require_ready(&mut self) -> Result<(), Refusal> {
        self.keep_alive();
        match self.mode {
            Mode::Tripped(cause) => Err(Refusal::Tripped(cause)),
            _ if self.rig.channels.is_empty() => Err(Refusal::NoRig),
            _ => Ok(()),
        }
    }

    /// Checks a command's values, and zeroes those past the rig's channels.
    fn admit(
        &mut self,
        mut values: [f32; CHANNELS],
        range: fn(&Channel<'a>) -> Range,
    ) -> Result<[f32; CHANNELS], Refusal> {
        for unused in values.iter_mut().skip(self.rig.channels.len()) {
            *unused = 0.0;
        }
        if !values.iter().all(|value| value.is_finite()) {
            self.trip(Trip::NotFinite(Quantity::SetPoint));
        }
        self.require_ready()?;
        let mut pairs = self.channels.iter().zip(values);
        match pairs.position(|(channel, value)| !range(channel).contains(value)) {
            Some(index) => Err(Refusal::OutOfRange(index as u8)),
            None => Ok(values),
        }
    }

    fn tracking_from_here(&mut self) -> Result<Tracking<CHANNELS>, Refusal> {
        if let Loaded::Absent = self.model {
            return Err(Refusal::NoModel);
        }
        if let Err(cause) = self.check_lengths() {
            self.trip(cause);
            return Err(Refusal::Tripped(cause));
        }
        Ok(Tracking {
            profile: Profile::resting_at(self.snapshot.lengths),
            references: self.snapshot.lengths,
            astray: [0.0; CHANNELS],
            history: memory::State::NEW,
        })
    }
}
