//! A running controller, and the commands that take one exchange.

use super::connection::Connection;
use super::port::{self, PATIENCE, StopRequest};
use super::{Record, Rig, device_error};
use celm_base::error::{Error, Result};
use elm_embedded::LoadError;
use elm_embedded::control::{Measurements, Refusal};
use elm_embedded::link::{Command, Health, Info, Reply, Status};
use elm_embedded::rig::{Gains, Measured, ModelError, UploadError};
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// A running controller, real or emulated.
///
/// Each call that drives the valves disables them again before it returns, on an error too.
pub struct Device {
    pub(super) connection: Connection,
    info: Info,
    gains: Gains,
    /// The rig record as it is stored.
    pub(super) stored: Vec<u8>,
    pub(super) stop_request: Option<StopRequest>,
    pub(super) interrupted: Arc<AtomicBool>,
}

impl Device {
    /// Connects over a serial port.
    ///
    /// # Errors
    /// If the port cannot be opened, or no controller answers within five seconds.
    pub fn open(port: impl AsRef<Path>) -> Result<Self> {
        let port = port.as_ref();
        let line = port::open(port)?;
        let stop_request = StopRequest::new(port);
        // One that was left behind was meant for an earlier holder of the port.
        stop_request.withdraw();
        let mut device = Self::over(line, &port.display().to_string(), PATIENCE)?;
        device.stop_request = Some(stop_request);
        Ok(device)
    }

    /// Disables the valves of the controller on a port that another program may be using.
    ///
    /// Stop is the first thing that is sent, and it is repeated until the controller confirms it.
    /// Where only one program can have a port open, as on Windows, that program is asked to stop.
    ///
    /// # Errors
    /// If the port cannot be opened, or no confirmation comes within five seconds.
    pub fn stop_at(port: impl AsRef<Path>) -> Result<Status> {
        let port = port.as_ref();
        Self::stop_over(
            port::open_to_stop(port)?,
            &port.display().to_string(),
            PATIENCE,
        )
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
        let (info, gains, stored) = greet(&mut connection)?;
        Ok(Self {
            connection,
            info,
            gains,
            stored,
            stop_request: None,
            interrupted: Arc::default(),
        })
    }

    /// Learns anew what the board has, once it has restarted.
    pub(super) fn reconnect(&mut self) -> Result<()> {
        (self.info, self.gains, self.stored) = greet(&mut self.connection)?;
        Ok(())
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
            ..self.record().rig
        }
    }

    /// The inputs that its rig measures but does not control.
    #[must_use]
    pub fn measured(&self) -> Vec<Measured<'_>> {
        self.record().measured.to_vec()
    }

    /// With the gains that are stored.
    pub(super) fn record(&self) -> Record<'_> {
        Record::decode(&self.stored).unwrap_or_default().0
    }

    /// The readings and the values of the measured inputs, at the latest tick.
    ///
    /// # Errors
    /// If the link fails.
    pub fn measurements(&mut self) -> Result<Measurements> {
        if self.measured().is_empty() {
            return Ok(Measurements::default());
        }
        match self.connection.exchange(Command::Measurements, 0, 0)? {
            Reply::Measurements(_, measurements) => Ok(measurements),
            _ => Err(self.connection.wrong_reply()),
        }
    }

    /// How the board runs, and why it last restarted. Firmware too old to say gives the default.
    ///
    /// # Errors
    /// If the link fails.
    pub fn health(&mut self) -> Result<Health> {
        match self.connection.offer(Command::Health, 0, 0)? {
            Reply::Health(_, health) => Ok(health),
            Reply::NotUnderstood => {
                // That reply has no number. Any repeat of it comes before the answer to this.
                self.connection.skip_to_reply(Command::Info)?;
                Ok(Health::default())
            }
            _ => Err(self.connection.wrong_reply()),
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

    pub(super) fn send(&mut self, command: Command, wait: u16, sample_every: u8) -> Result<Status> {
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
            _ => Err(self.connection.wrong_reply()),
        }
    }

    pub(super) fn explain(&self, refusal: Refusal) -> Error {
        device_error(match (refusal, self.info.rig, self.info.model) {
            (Refusal::NoRig, Err(cause), _) => {
                format!("{cause}\nhelp: `celm device upload --rig RIG` stores one")
            }
            (Refusal::NoModel, _, Err(cause)) => {
                let why = match cause {
                    ModelError::Load(LoadError::Erased) => String::new(),
                    cause => format!("; it refused one: {cause}"),
                };
                format!("{refusal}{why}\nhelp: `celm device upload MODEL` stores one")
            }
            (Refusal::Tripped(_), ..) => {
                format!("{refusal}\nhelp: remove the cause, then run `celm device reset`")
            }
            (Refusal::Upload(UploadError::Driving), ..) => {
                format!("{refusal}\nhelp: run `celm device stop` first")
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

/// What the firmware found at boot, the gains in use, and the rig record.
fn greet(connection: &mut Connection) -> Result<(Info, Gains, Vec<u8>)> {
    let Reply::Info(_, info, gains) = connection.exchange(Command::Info, 0, 0)? else {
        return Err(connection.wrong_reply());
    };
    let record = connection.read_all(Command::ReadRecord)?;
    if let (Ok(()), Err(cause)) = (info.rig, Record::decode(&record)) {
        return Err(connection.mismatch(cause));
    }
    Ok((info, gains, record))
}
