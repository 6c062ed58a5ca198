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
                    Some(Ok(Reply::NotUnderstood)) => {
                        return Err(self.mismatch("a request was not understood"));
                    }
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
            "{cause}\nhelp: flash the firmware of this release of celm"
        ))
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

fn is_transient(cause: &io::Error) -> bool {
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
        | Reply::Record(sequence, _) => Some(sequence),
        _ => None,
    }
}
