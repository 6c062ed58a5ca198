//! The controller's end of the link. It sees bytes and replies, and no hardware.

use super::{
    CHANNELS, Command, Decoder, FrameError, Info, RECORD_CHUNK, Reply, Request, Sample, Status,
};
use crate::control::{Controller, Refusal, TICK_HZ};

/// Carries out requests on a [`Controller`]. Send each reply through [`encode`](super::encode).
#[derive(Clone, Debug)]
pub struct Server<'a> {
    info: Info,
    record: &'a [u8],
    decoder: Decoder,
    tick: u32,
    /// The latest request, and what came of it.
    latest: Option<(u16, Result<(), Refusal>)>,
    /// Ticks until its reply.
    wait: u16,
    sampler: Sampler,
    /// No host has asked for the status since the last stop.
    stop_unseen: bool,
}

impl<'a> Server<'a> {
    /// `record` is the rig record, from which the host learns names, units and ranges.
    #[must_use]
    pub fn new(info: Info, record: &'a [u8]) -> Self {
        Self {
            info,
            record,
            decoder: Decoder::default(),
            tick: 0,
            latest: None,
            wait: 0,
            sampler: Sampler::default(),
            stop_unseen: false,
        }
    }

    /// Whether a request is waiting for ticks to pass.
    #[must_use]
    pub fn is_waiting(&self) -> bool {
        self.wait > 0
    }

    /// Takes the next byte from the host, and returns the reply if one is due at once.
    pub fn receive<const NEURONS: usize>(
        &mut self,
        byte: u8,
        controller: &mut Controller<'_, CHANNELS, NEURONS>,
    ) -> Option<Reply> {
        match self.decoder.push(byte)? {
            Ok(request) => self.serve(&request, controller),
            Err(FrameError::Version(_) | FrameError::Malformed) => Some(Reply::NotUnderstood),
            Err(FrameError::TooLong | FrameError::Damaged) => None,
        }
    }

    /// Call this after each tick. It hands `send` the sample and the reply that are due.
    pub fn after_tick<const NEURONS: usize>(
        &mut self,
        controller: &Controller<'_, CHANNELS, NEURONS>,
        mut send: impl FnMut(&Reply),
    ) {
        self.tick = self.tick.wrapping_add(1);
        if let Some(sample) = self.sampler.add(self.tick, controller) {
            send(&Reply::Sample(sample));
        }
        if let (1, Some((sequence, _))) = (self.wait, self.latest) {
            send(&self.status(sequence, controller));
        }
        self.wait = self.wait.saturating_sub(1);
    }

    fn serve<const NEURONS: usize>(
        &mut self,
        request: &Request,
        controller: &mut Controller<'_, CHANNELS, NEURONS>,
    ) -> Option<Reply> {
        let sequence = request.sequence;
        let outcome = match self.latest {
            Some((latest, _)) if latest == sequence && self.is_waiting() => return None,
            Some((latest, outcome)) if latest == sequence => outcome,
            _ => {
                let outcome = self.admit(&request.command);
                let outcome = outcome.and_then(|()| carry_out(&request.command, controller));
                self.latest = Some((sequence, outcome));
                self.wait = if outcome.is_ok() { request.wait } else { 0 };
                self.sampler.renew(request);
                outcome
            }
        };
        controller.keep_alive();
        let reply = match (request.command, outcome) {
            (Command::Info, _) => Reply::Info(sequence, self.info, controller.rig().gains),
            (Command::ReadRecord(offset), _) => {
                let rest = self.record.get(offset.into()..).unwrap_or_default();
                let chunk = rest.get(..RECORD_CHUNK).unwrap_or(rest);
                Reply::Record(sequence, chunk.try_into().unwrap_or_default())
            }
            (_, Err(refusal)) => Reply::Refused(sequence, refusal),
            _ if self.is_waiting() => return None,
            _ => self.status(sequence, controller),
        };
        self.wait = 0;
        Some(reply)
    }

    /// A host that has not yet seen another's stop must not undo it with its next command.
    fn admit(&mut self, command: &Command) -> Result<(), Refusal> {
        match command {
            Command::Stop => self.stop_unseen = true,
            Command::Status => self.stop_unseen = false,
            Command::SetPressures(_) | Command::MoveTo(_) | Command::Hold if self.stop_unseen => {
                return Err(Refusal::Stopped);
            }
            _ => {}
        }
        Ok(())
    }

    fn status<const NEURONS: usize>(
        &self,
        sequence: u16,
        controller: &Controller<'_, CHANNELS, NEURONS>,
    ) -> Reply {
        let snapshot = controller.snapshot();
        let status = Status {
            tick: self.tick,
            state: controller.state(),
            flags: snapshot.flags,
            queued: controller.queued() as u8,
            raw: snapshot.raw,
            lengths: snapshot.lengths,
            set_points: snapshot.set_points,
            pressures: snapshot.pressures,
        };
        Reply::Status(sequence, status)
    }
}

fn carry_out<const NEURONS: usize>(
    command: &Command,
    controller: &mut Controller<'_, CHANNELS, NEURONS>,
) -> Result<(), Refusal> {
    match *command {
        Command::Status | Command::Info | Command::ReadRecord(_) => {}
        Command::Stop => controller.stop(),
        Command::Reset => controller.reset(),
        Command::SetPressures(pressures) => controller.set_pressures(pressures)?,
        Command::MoveTo(lengths) => controller.move_to(lengths)?,
        Command::Hold => controller.hold()?,
        Command::PushWaypoint(waypoint, seconds) => controller.push_waypoint(waypoint, seconds)?,
        Command::SetGains(gains) => controller.set_gains(gains)?,
    }
    Ok(())
}

/// Averages ticks into samples, and falls quiet soon after the host does.
#[derive(Clone, Debug, Default)]
struct Sampler {
    every: u8,
    ticks_left: u32,
    count: u8,
    means: Sample,
}

impl Sampler {
    fn renew(&mut self, request: &Request) {
        if request.sample_every != self.every || self.ticks_left == 0 {
            (self.every, self.count) = (request.sample_every, 0);
        }
        self.ticks_left = u32::from(request.wait) + TICK_HZ;
    }

    fn add<const NEURONS: usize>(
        &mut self,
        tick: u32,
        controller: &Controller<'_, CHANNELS, NEURONS>,
    ) -> Option<Sample> {
        self.ticks_left = self.ticks_left.checked_sub(1).filter(|_| self.every > 0)?;
        if self.count == 0 {
            self.means = Sample::default();
        }
        self.count += 1;
        let (means, snapshot) = (&mut self.means, controller.snapshot());
        // A running mean, unlike a sum, returns a constant signal exactly.
        for (means, values) in [
            (&mut means.lengths, &snapshot.lengths),
            (&mut means.set_points, &snapshot.set_points),
            (&mut means.errors, &snapshot.errors),
            (&mut means.pressures, &snapshot.pressures),
        ] {
            for (mean, value) in means.iter_mut().zip(values) {
                *mean += (value - *mean) / f32::from(self.count);
            }
        }
        means.flags |= snapshot.flags;
        means.tick = tick;
        if self.count < self.every {
            return None;
        }
        self.count = 0;
        Some(self.means)
    }
}
