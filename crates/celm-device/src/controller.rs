//! A running controller, and the commands that take one exchange.

use super::connection::{Connection, READ_TIMEOUT};
use super::{Rig, SECTOR_BYTES, device_error};
use celm_base::error::{Error, Result};
use elm_embedded::LoadError;
use elm_embedded::control::Refusal;
use elm_embedded::link::{BAUD_RATE, Command, Info, Reply, Status};
use elm_embedded::rig::{Gains, ModelError};
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// An installed `celm` comes without `cargo xtask`.
const XTASK: &str = "run it in a clone of celm's source repository";

const PATIENCE: Duration = Duration::from_secs(5);

/// A running controller, real or emulated.
///
/// Each call that drives the valves disables them again before it returns, on an error too.
pub struct Device {
    pub(super) connection: Connection,
    info: Info,
    gains: Gains,
    record: Vec<u8>,
    pub(super) interrupted: Arc<AtomicBool>,
}

impl Device {
    /// Connects over a serial port.
    ///
    /// # Errors
    /// If the port cannot be opened, or no controller answers within five seconds.
    pub fn open(port: impl AsRef<Path>) -> Result<Self> {
        let port = port.as_ref();
        Self::over(open_port(port)?, &port.display().to_string(), PATIENCE)
    }

    /// Disables the valves of the controller on a port that another program may be using.
    ///
    /// Stop is the first thing that is sent, and it is repeated until the controller confirms it.
    ///
    /// # Errors
    /// If the port cannot be opened, or no confirmation comes within five seconds.
    pub fn stop_at(port: impl AsRef<Path>) -> Result<Status> {
        let port = port.as_ref();
        Self::stop_over(open_port(port)?, &port.display().to_string(), PATIENCE)
    }

    /// As [`Self::stop_at`], over a stream such as [`Self::over`] takes.
    ///
    /// # Errors
    /// If no confirmation comes within `patience`.
    pub fn stop_over(
        stream: impl Read + Write + Send + 'static,
        name: &str,
        patience: Duration,
    ) -> Result<Status> {
        Connection::new(Box::new(stream), name, patience).stop()
    }

    /// Connects over any stream whose reads time out within some tens of milliseconds.
    ///
    /// # Errors
    /// If no controller answers within `patience`. Messages call the stream `name`.
    pub fn over(
        stream: impl Read + Write + Send + 'static,
        name: &str,
        patience: Duration,
    ) -> Result<Self> {
        let mut connection = Connection::new(Box::new(stream), name, patience);
        let Reply::Info(_, info, gains) = connection.exchange(Command::Info, 0, 0)? else {
            return Err(connection.mismatch("the reply is of the wrong kind"));
        };
        let mut record = Vec::new();
        while record.len() < SECTOR_BYTES {
            match connection.exchange(Command::ReadRecord(record.len() as u16), 0, 0)? {
                Reply::Record(_, chunk) if !chunk.is_empty() => record.extend(chunk),
                _ => break,
            }
        }
        if let (Ok(()), Err(cause)) = (info.rig, Rig::decode(&record)) {
            return Err(connection.mismatch(cause));
        }
        Ok(Self {
            connection,
            info,
            gains,
            record,
            interrupted: Arc::default(),
        })
    }

    /// What the firmware found at boot.
    #[must_use]
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// SHA-256 of the model file that it runs, as [`Model::hash`](celm_proof::model::Model::hash) gives it.
    #[must_use]
    pub fn model_hash(&self) -> Option<String> {
        let digest = self.info.model.ok()?.sha256;
        Some(digest.map(|byte| format!("{byte:02x}")).concat())
    }

    /// Its rig, with the gains now in use. If it has none, this has no channels.
    #[must_use]
    pub fn rig(&self) -> Rig<'_> {
        Rig {
            gains: self.gains,
            ..Rig::decode(&self.record).unwrap_or_default().0
        }
    }

    /// Setting this, as a Ctrl-C handler may, ends the call that is driving the valves.
    #[must_use]
    pub fn interrupter(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.interrupted)
    }

    /// The state and the signals of the latest tick.
    ///
    /// # Errors
    /// If the link fails.
    pub fn status(&mut self) -> Result<Status> {
        self.send(Command::Status, 0, 0)
    }

    /// Disables the valves, and returns once they are safe. A trip stays.
    ///
    /// # Errors
    /// If the link fails.
    pub fn stop(&mut self) -> Result<Status> {
        self.send(Command::Stop, 1, 0)
    }

    /// Clears a trip. If its cause lasts, the status shows the trip again.
    ///
    /// # Errors
    /// If the link fails.
    pub fn reset(&mut self) -> Result<Status> {
        self.send(Command::Reset, 1, 0)
    }

    /// Replaces the gains until the next boot.
    ///
    /// # Errors
    /// If a gain is out of range, or the link fails.
    pub fn set_gains(&mut self, gains: Gains) -> Result<()> {
        self.send(Command::SetGains(gains), 0, 0)?;
        self.gains = gains;
        Ok(())
    }

    fn send(&mut self, command: Command, wait: u16, sample_every: u8) -> Result<Status> {
        let outcome = self.try_send(command, wait, sample_every)?;
        outcome.map_err(|refusal| self.explain(refusal))
    }

    pub(super) fn try_send(
        &mut self,
        command: Command,
        wait: u16,
        sample_every: u8,
    ) -> Result<std::result::Result<Status, Refusal>> {
        match self.connection.exchange(command, wait, sample_every)? {
            Reply::Status(_, status) => Ok(Ok(status)),
            Reply::Refused(_, refusal) => Ok(Err(refusal)),
            _ => Err(self.connection.mismatch("the reply is of the wrong kind")),
        }
    }

    pub(super) fn explain(&self, refusal: Refusal) -> Error {
        device_error(match (refusal, self.info.rig, self.info.model) {
            (Refusal::NoRig, Err(cause), _) => {
                format!("{cause}\nhelp: `cargo xtask flash --rig RIG` writes one; {XTASK}")
            }
            (Refusal::NoModel, _, Err(cause)) => {
                let why = match cause {
                    ModelError::Load(LoadError::Erased) => String::new(),
                    cause => format!("; it refused one: {cause}"),
                };
                format!(
                    "{refusal}{why}\nhelp: `cargo xtask flash MODEL --rig RIG` loads one; {XTASK}"
                )
            }
            (Refusal::Tripped(_), ..) => {
                format!("{refusal}\nhelp: remove the cause, then run `celm device reset`")
            }
            _ => refusal.to_string(),
        })
    }

    pub(super) fn require_rig(&self) -> Result<()> {
        self.info.rig.map_err(|_| self.explain(Refusal::NoRig))
    }

    pub(super) fn require_model(&self) -> Result<elm_embedded::link::ModelInfo> {
        self.require_rig()?;
        self.info.model.map_err(|_| self.explain(Refusal::NoModel))
    }
}

fn open_port(port: &Path) -> Result<serial2::SerialPort> {
    let open = || {
        let mut line = serial2::SerialPort::open(port, BAUD_RATE)?;
        line.set_read_timeout(READ_TIMEOUT)?;
        line.set_write_timeout(PATIENCE)?;
        Ok(line)
    };
    open().map_err(|cause| Error::io("open the serial port", port, &cause))
}
