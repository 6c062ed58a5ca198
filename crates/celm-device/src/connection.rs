//! Requests and replies over a line that may lose or garble either.

use super::device_error;
use celm_base::error::{Error, Result};
use elm_embedded::control::{State, TICK_HZ};
use elm_embedded::link::{self, Command, Decoder, FrameError, Reply, Request, Sample, Status};
use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

/// How long a read may block.
pub(super) const READ_TIMEOUT: Duration = Duration::from_millis(20);
/// A reply this overdue is taken as lost. The repeat must beat the shortest host time-out.
const OVERDUE: Duration = Duration::from_millis(150);

pub(super) trait Line: Read + Write + Send {}
impl<Stream: Read + Write + Send> Line for Stream {}

pub(super) struct Connection {
    line: Box<dyn Line>,
    name: String,
    /// How long to go on repeating a request.
    patience: Duration,
    decoder: Decoder,
    unread: VecDeque<u8>,
    sequence: u16,
    /// Those that came while waiting for replies.
    pub(super) samples: Vec<Sample>,
}

impl Connection {
    pub(super) fn new(line: Box<dyn Line>, name: &str, patience: Duration) -> Self {
        Self {
            line,
            name: name.to_owned(),
            patience,
            decoder: Decoder::default(),
            unread: VecDeque::new(),
            // Replies to an earlier run may still be on their way.
            sequence: RandomState::new().hash_one(0) as u16,
            samples: Vec::new(),
        }
    }

    pub(super) fn exchange(
        &mut self,
        command: Command,
        wait: u16,
        sample_every: u8,
    ) -> Result<Reply> {
        match self.offer(command, wait, sample_every)? {
            Reply::NotUnderstood => Err(self.mismatch("a request was not understood")),
            reply => Ok(reply),
        }
    }

    /// As [`Self::exchange`], for a command that older firmware may not understand.
    pub(super) fn offer(&mut self, command: Command, wait: u16, sample_every: u8) -> Result<Reply> {
        self.sequence = self.sequence.wrapping_add(1);
        let waiting = Duration::from_secs(wait.into()) / TICK_HZ;
        let give_up = Instant::now() + waiting + self.patience;
        let mut repeat = Instant::now() + waiting + OVERDUE;
        loop {
            self.send(command, wait, sample_every)?;
            if let Some(reply) = self.await_reply(repeat)? {
                return Ok(reply);
            }
            if Instant::now() > give_up {
                return Err(self.silence("no controller answers"));
            }
            repeat = Instant::now() + OVERDUE;
        }
    }

    /// Sends a command that all firmware knows, and drops whatever comes before its reply.
    pub(super) fn skip_to_reply(&mut self, command: Command) -> Result<()> {
        let give_up = Instant::now() + self.patience;
        while self.offer(command, 0, 0)? == Reply::NotUnderstood {
            if Instant::now() > give_up {
                return Err(self.mismatch("a request was not understood"));
            }
        }
        Ok(())
    }

    /// Reads the rig record or the model file, with the `command` for each offset.
    pub(super) fn read_all(&mut self, command: fn(u16) -> Command) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < link::SLOT_BYTES {
            match self.exchange(command(bytes.len() as u16), 0, 0)? {
                Reply::Record(_, chunk) if !chunk.is_empty() => bytes.extend(chunk),
                _ => break,
            }
        }
        Ok(bytes)
    }

    /// Sends Stop until a reply shows safe valves, though another host may be reading the line.
    pub(super) fn stop(&mut self) -> Result<Status> {
        let (give_up, mut pause) = (Instant::now() + self.patience, Duration::ZERO);
        loop {
            self.send(Command::Stop, 1, 0)?;
            std::thread::sleep(pause);
            match self.await_reply(Instant::now() + OVERDUE)? {
                Some(Reply::Status(_, status))
                    if matches!(status.state, State::Disabled | State::Tripped(_)) =>
                {
                    return Ok(status);
                }
                Some(Reply::NotUnderstood) => return Err(self.mismatch("Stop was not understood")),
                // The controller took it for a repeat of the other host's request.
                Some(_) => self.sequence = self.sequence.wrapping_add(1),
                // Two readers tear each other's replies. Left alone, the other sees the stop and ends.
                None => pause = 3 * OVERDUE,
            }
            if Instant::now() > give_up {
                return Err(self.silence(
                    "Stop was sent and repeated, but no controller answers, so the valves may \
                     still be driven",
                ));
            }
        }
    }

    fn send(&mut self, command: Command, wait: u16, sample_every: u8) -> Result<()> {
        let request = Request {
            sequence: self.sequence,
            command,
            wait,
            sample_every,
        };
        let frame = link::encode(&request).map_err(|cause| self.error(cause))?;
        let written = self.line.write_all(&frame);
        written.map_err(|cause| self.lost(&cause))
    }

    fn await_reply(&mut self, until: Instant) -> Result<Option<Reply>> {
        loop {
            while let Some(byte) = self.unread.pop_front() {
                match self.decoder.push(byte) {
                    Some(Ok(Reply::Sample(sample))) => self.samples.push(sample),
                    Some(Ok(Reply::MeasuredSample(mut sample, measured))) => {
                        sample.measured = measured;
                        self.samples.push(sample);
                    }
                    Some(Ok(reply @ Reply::NotUnderstood)) => return Ok(Some(reply)),
                    Some(Ok(reply)) if sequence_of(&reply) == Some(self.sequence) => {
                        return Ok(Some(reply));
                    }
                    Some(Err(cause @ FrameError::Version(_))) => return Err(self.mismatch(cause)),
                    _ => {}
                }
            }
            if Instant::now() > until {
                return Ok(None);
            }
            let mut buffer = [0; 1024];
            match self.line.read(&mut buffer) {
                Ok(0) => return Err(self.lost(&ErrorKind::UnexpectedEof.into())),
                Ok(count) => self.unread.extend(&buffer[..count]),
                Err(cause) if is_transient(&cause) => {}
                Err(cause) => return Err(self.lost(&cause)),
            }
        }
    }

    pub(super) fn mismatch(&self, cause: impl std::fmt::Display) -> Error {
        self.error(format!(
            "{cause}\nhelp: `celm flash` puts the firmware of this release on the board"
        ))
    }

    pub(super) fn wrong_reply(&self) -> Error {
        self.mismatch("the reply is of the wrong kind")
    }

    fn silence(&self, cause: &str) -> Error {
        self.error(format!(
            "{cause}\nhelp: check the port, the cable, and that the board has been flashed; \
             the line runs at {} baud",
            link::BAUD_RATE
        ))
    }

    fn lost(&self, cause: &io::Error) -> Error {
        self.error(format!("the link is lost: {cause}"))
    }

    fn error(&self, message: impl std::fmt::Display) -> Error {
        device_error(message.to_string()).at(&self.name)
    }
}

pub(super) fn is_transient(cause: &io::Error) -> bool {
    matches!(
        cause.kind(),
        ErrorKind::TimedOut | ErrorKind::WouldBlock | ErrorKind::Interrupted
    )
}

fn sequence_of(reply: &Reply) -> Option<u16> {
    match *reply {
        Reply::Status(sequence, _)
        | Reply::Refused(sequence, _)
        | Reply::Info(sequence, ..)
        | Reply::Health(sequence, _)
        | Reply::Measurements(sequence, _)
        | Reply::Record(sequence, _) => Some(sequence),
        _ => None,
    }
}
