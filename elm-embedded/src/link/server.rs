//! The controller's end of the link. It sees bytes and replies, and no hardware.

use super::sampler::Sampler;
use super::{
    CHANNELS, Command, Decoder, FrameError, Health, Info, RECORD_CHUNK, Reply, Request, Status,
    Upload,
};
use crate::control::{Controller, QUEUE_LENGTH, Refusal, State, TICK_HZ};
use crate::rig::UploadError;
use heapless::Deque;

/// For so long a host may repeat a waypoint. It takes far longer to use up every sequence number.
const REPEAT_TICKS: u32 = 10 * TICK_HZ;

type Store<'a> = &'a mut dyn FnMut(&Upload) -> Result<(), UploadError>;

/// Carries out requests on a [`Controller`]. Send each reply through [`encode`](super::encode).
#[derive(Clone, Debug)]
pub struct Server<'a> {
    info: Info,
    pub(super) health: Health,
    record: &'a [u8],
    pub(super) model_file: &'a [u8],
    decoder: Decoder,
    tick: u32,
    /// The latest request, and what came of it.
    latest: Option<(u16, Result<(), Refusal>)>,
    /// Ticks until its reply.
    wait: u16,
    /// The sequence number and the tick of the latest waypoints, as another host's request may
    /// come between one and its repeat.
    waypoints: Deque<(u16, u32), QUEUE_LENGTH>,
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
            health: Health::default(),
            record,
            model_file: &[],
            decoder: Decoder::default(),
            tick: 0,
            latest: None,
            wait: 0,
            waypoints: Deque::new(),
            sampler: Sampler::default(),
            stop_unseen: false,
        }
    }

    /// What was found at boot.
    #[must_use]
    pub fn info(&self) -> &Info {
        &self.info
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
        self.receive_storing(byte, controller, |_| Err(UploadError::NoSlots))
    }

    /// As [`Self::receive`], for a board that can store settings. While the controller is
    /// disabled, `store` gets each step of an upload, for an [`Uploader`](super::Uploader).
    pub fn receive_storing<const NEURONS: usize>(
        &mut self,
        byte: u8,
        controller: &mut Controller<'_, CHANNELS, NEURONS>,
        mut store: impl FnMut(&Upload) -> Result<(), UploadError>,
    ) -> Option<Reply> {
        match self.decoder.push(byte)? {
            Ok(request) => self.serve(&request, controller, &mut store),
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
            send(&match controller.measured() {
                [] => Reply::Sample(sample),
                _ => Reply::MeasuredSample(sample, sample.measured),
            });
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
        store: Store<'_>,
    ) -> Option<Reply> {
        let sequence = request.sequence;
        let outcome = match self.latest {
            Some((latest, _)) if latest == sequence && self.is_waiting() => return None,
            Some((latest, outcome)) if latest == sequence => outcome,
            _ => {
                let outcome = self.admit(&request.command);
                let outcome = outcome.and_then(|()| self.carry_out(request, controller, store));
                self.latest = Some((sequence, outcome));
                self.wait = if outcome.is_ok() { request.wait } else { 0 };
                self.sampler.renew(request);
                outcome
            }
        };
        controller.keep_alive();
        let reply = match (request.command, outcome) {
            (Command::Info, _) => Reply::Info(sequence, self.info, controller.rig().gains),
            (Command::Health, _) => Reply::Health(sequence, self.health.clone()),
            (Command::Measurements, _) => Reply::Measurements(sequence, *controller.measurements()),
            (Command::ReadRecord(offset), _) => part(sequence, self.record, offset),
            (Command::ReadModel(offset), _) => part(sequence, self.model_file, offset),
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

    fn carry_out<const NEURONS: usize>(
        &mut self,
        request: &Request,
        controller: &mut Controller<'_, CHANNELS, NEURONS>,
        store: Store<'_>,
    ) -> Result<(), Refusal> {
        match &request.command {
            Command::Status | Command::Info | Command::Health | Command::Measurements => {}
            Command::ReadRecord(_) | Command::ReadModel(_) => {}
            Command::Stop => controller.stop(),
            Command::Reset => controller.reset(),
            Command::SetPressures(pressures) => controller.set_pressures(*pressures)?,
            Command::MoveTo(lengths) => {
                controller.move_to(*lengths)?;
                self.waypoints.clear();
            }
            Command::Hold => {
                controller.hold()?;
                self.waypoints.clear();
            }
            Command::PushWaypoint(..) if self.has_queued(request.sequence) => {}
            Command::PushWaypoint(waypoint, seconds) => {
                controller.push_waypoint(*waypoint, *seconds)?;
                if self.waypoints.is_full() {
                    self.waypoints.pop_front();
                }
                // There is room now.
                let _ = self.waypoints.push_back((request.sequence, self.tick));
            }
            Command::SetGains(gains) => controller.set_gains(*gains)?,
            Command::Upload(step) => match controller.state() {
                State::Disabled => store(step).map_err(Refusal::Upload)?,
                State::Tripped(cause) => return Err(Refusal::Tripped(cause)),
                _ => return Err(Refusal::Upload(UploadError::Driving)),
            },
        }
        Ok(())
    }

    fn has_queued(&self, sequence: u16) -> bool {
        let is_recent = |tick| self.tick.wrapping_sub(tick) <= REPEAT_TICKS;
        let mut known = self.waypoints.iter();
        known.any(|&(earlier, tick)| earlier == sequence && is_recent(tick))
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

fn part(sequence: u16, bytes: &[u8], offset: u16) -> Reply {
    let rest = bytes.get(offset.into()..).unwrap_or_default();
    let chunk = rest.get(..RECORD_CHUNK).unwrap_or(rest);
    Reply::Record(sequence, chunk.try_into().unwrap_or_default())
}
