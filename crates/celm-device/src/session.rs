//! A stretch of time in which the host drives the valves. It always ends with a stop.
//!
//! Time is counted in the controller's ticks, so the host's speed changes no result.

use super::Device;
use super::port::StopRequest;
use super::trajectory::Trajectory;
use celm_base::error::{Error, Result};
use elm_embedded::control::{QUEUE_LENGTH, Refusal, State, TICK_HZ, Trip};
use elm_embedded::link::{CHANNELS, Command, Sample, Status};
use std::sync::atomic::Ordering;

/// Ticks per exchange: short enough for Ctrl-C to feel prompt, and to keep waypoints queued.
pub(super) const BRIEF_WAIT: u16 = 10;

/// How a call that drives the valves came to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub enum Ending {
    /// It did all that was asked.
    Finished,
    /// [`Device::interrupter`] was set.
    Interrupted,
    /// The controller tripped.
    Tripped(Trip),
    /// Another host changed the controller's state, or the board restarted.
    Overruled,
}

/// Why a session's work was cut short.
pub(super) enum Cut {
    Ended(Ending),
    Failed(Error),
}

impl From<Error> for Cut {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Flow<T = ()> = std::result::Result<T, Cut>;

pub(super) struct Session<'a> {
    pub(super) device: &'a mut Device,
    /// The latest in which the valves were driven, or else the one before the session.
    pub(super) status: Status,
    pub(super) sample_every: u8,
    /// How often the queue of waypoints ran dry.
    pub(super) starved: usize,
    /// The longest wait that leaves time to repeat a request within the host time-out.
    longest_wait: u16,
    /// The state that the valves are being driven in.
    expected: Option<State>,
}

impl Device {
    pub(super) fn session(
        &mut self,
        work: impl FnOnce(&mut Session<'_>) -> Flow,
    ) -> Result<(Ending, Status)> {
        let timeout = self.rig().limits.host_timeout.unwrap_or(f32::INFINITY);
        let mut session = Session {
            status: self.status()?,
            device: self,
            sample_every: 0,
            starved: 0,
            longest_wait: (0.4 * timeout * TICK_HZ as f32) as u16,
            expected: None,
        };
        session.device.connection.samples.clear();
        let flow = work(&mut session);
        let status = session.status;
        let stopped = self.stop();
        self.interrupted.store(false, Ordering::Relaxed);
        let ending = match flow {
            Ok(()) => Ending::Finished,
            Err(Cut::Ended(ending)) => ending,
            Err(Cut::Failed(error)) => return Err(error),
        };
        stopped.map(|_| (ending, status))
    }
}

impl Session<'_> {
    /// Sends a command, lets up to `wait` ticks pass, and checks that the valves are still driven.
    pub(super) fn send(&mut self, command: Command, wait: u16) -> Flow {
        if self.device.interrupted.load(Ordering::Relaxed) {
            return Err(Cut::Ended(Ending::Interrupted));
        }
        if self
            .device
            .stop_request
            .as_ref()
            .is_some_and(StopRequest::is_made)
        {
            return Err(Cut::Ended(Ending::Overruled));
        }
        let starts = match command {
            Command::SetPressures(_) => Some(State::Manual),
            Command::MoveTo(_) | Command::Hold => Some(State::Tracking),
            _ => None,
        };
        let wait = wait.min(self.longest_wait);
        let status = match self.device.try_send(command, wait, self.sample_every)? {
            Ok(status) => status,
            Err(Refusal::Tripped(cause)) if self.expected.is_some() => {
                return Err(Cut::Ended(Ending::Tripped(cause)));
            }
            Err(Refusal::NotTracking | Refusal::Stopped) => {
                return Err(Cut::Ended(Ending::Overruled));
            }
            Err(refusal) => return Err(self.device.explain(refusal).into()),
        };
        self.expected = starts.or(self.expected);
        match status.state {
            State::Tripped(cause) if self.expected.is_some() => {
                Err(Cut::Ended(Ending::Tripped(cause)))
            }
            state if self.expected.is_some_and(|expected| state != expected) => {
                Err(Cut::Ended(Ending::Overruled))
            }
            _ => {
                self.status = status;
                Ok(())
            }
        }
    }

    /// The samples that have come since the last call.
    pub(super) fn take_samples(&mut self) -> Vec<Sample> {
        std::mem::take(&mut self.device.connection.samples)
    }

    /// Lets `ticks` pass. Here and below, `keep` gets the samples as they come.
    pub(super) fn pass(
        &mut self,
        ticks: u32,
        keep: &mut impl FnMut(&Sample) -> Result<()>,
    ) -> Flow {
        let start = self.status.tick;
        while let left @ 1.. = ticks.saturating_sub(self.status.tick.wrapping_sub(start)) {
            let flow = self.send(Command::Status, left.min(BRIEF_WAIT.into()) as u16);
            // The samples that lead up to a trip are the ones most wanted.
            self.take_samples().iter().try_for_each(&mut *keep)?;
            flow?;
        }
        Ok(())
    }

    /// Moves smoothly, and returns when the set-point has arrived.
    pub(super) fn move_to(
        &mut self,
        lengths: [f32; CHANNELS],
        keep: &mut impl FnMut(&Sample) -> Result<()>,
    ) -> Flow {
        self.send(Command::MoveTo(lengths), 0)?;
        self.drain_to(0, keep)
    }

    /// Goes to the start of `trajectory`, and lets the machine settle there for a second.
    pub(super) fn approach(&mut self, trajectory: &Trajectory) -> Flow {
        self.move_to(trajectory.start, &mut |_| Ok(()))?;
        self.pass(TICK_HZ, &mut |_| Ok(()))
    }

    /// Keeps the queue full of waypoints, and returns when the set-point has reached the last.
    pub(super) fn follow(
        &mut self,
        trajectory: &Trajectory,
        keep: &mut impl FnMut(&Sample) -> Result<()>,
    ) -> Flow {
        for (index, &(waypoint, seconds)) in trajectory.legs.iter().enumerate() {
            self.drain_to(QUEUE_LENGTH - 1, keep)?;
            self.send(Command::PushWaypoint(waypoint, seconds), 0)?;
            self.starved += usize::from(index > 0 && self.status.queued <= 1);
        }
        self.drain_to(0, keep)
    }

    fn drain_to(&mut self, queued: usize, keep: &mut impl FnMut(&Sample) -> Result<()>) -> Flow {
        while usize::from(self.status.queued) > queued {
            self.pass(BRIEF_WAIT.into(), keep)?;
        }
        Ok(())
    }
}
