//! Storing a rig and a model on a running controller.

use super::image::contents;
use super::{Device, RigFile, device_error};
use celm_base::error::Result;
use celm_proof::model::Model;
use elm_embedded::control::Refusal;
use elm_embedded::format::checksum;
use elm_embedded::link::{Chunk, Command, RECORD_CHUNK, Upload};
use elm_embedded::rig::{Gains, UploadError};

impl Device {
    /// Stores a rig, a model or both. Whichever is not given stays as it is on the board.
    ///
    /// The model is proved afresh, even the one that stays. The board restarts, disabled.
    ///
    /// # Errors
    /// If the model is not proved or does not match the rig, the controller is not disabled, or
    /// the link fails. The board then has its old settings or the new ones, never a mixture.
    pub fn upload(&mut self, rig: Option<&RigFile>, model: Option<&Model>) -> Result<()> {
        self.require_slots()?;
        let kept = match model {
            Some(_) => None,
            None => self.stored_model()?,
        };
        let record = match rig {
            Some(rig) => rig.record(),
            None => self.require_rig().map(|()| self.record())?,
        };
        let bytes =
            contents(record, model.or(kept.as_ref())).map_err(|error| match (rig, &kept) {
                (Some(_), Some(_)) => device_error(format!(
                    "the board's model does not suit this rig: {error}\n\
                 help: upload another model with it, or drop the model with --no-model"
                )),
                (None, None) => device_error(format!(
                    "{error}\nnote: the rig is the one on the board; --rig gives another"
                )),
                _ => error,
            })?;
        self.store(&bytes)
    }

    /// Stores a rig, and drops the model. The board restarts, and offers manual pressure only.
    ///
    /// # Errors
    /// As for [`Self::upload`].
    pub fn upload_without_model(&mut self, rig: &RigFile) -> Result<()> {
        self.require_slots()?;
        self.store(&contents(rig.record(), None)?)
    }

    /// Stores other gains, and changes nothing else. The board restarts, disabled.
    ///
    /// # Errors
    /// As for [`Self::upload`], or if a gain is out of range.
    pub fn store_gains(&mut self, gains: Gains) -> Result<()> {
        self.require_slots()?;
        self.require_rig()?;
        let model = self.stored_model()?;
        let mut record = self.record();
        record.rig.gains = gains;
        let bytes = contents(record, model.as_ref())?;
        self.store(&bytes)
    }

    fn require_slots(&mut self) -> Result<()> {
        match self.health()?.takes_uploads {
            true => Ok(()),
            false => Err(self.connection.mismatch(UploadError::NoSlots)),
        }
    }

    fn stored_model(&mut self) -> Result<Option<Model>> {
        let bytes = self.connection.read_all(Command::ReadModel)?;
        let model = (!bytes.is_empty()).then(|| Model::from_bytes(&bytes));
        model
            .transpose()
            .map_err(|error| error.at("the board's model"))
    }

    fn store(&mut self, bytes: &[u8]) -> Result<()> {
        self.send(Command::Upload(Upload::Begin), 0, 0)?;
        let chunks = bytes.chunks(RECORD_CHUNK).filter_map(Chunk::new);
        for (chunk, offset) in chunks.zip((0..).step_by(RECORD_CHUNK)) {
            self.send(Command::Upload(Upload::Write(offset, chunk)), 0, 0)?;
        }
        let finish = Command::Upload(Upload::Finish(checksum(bytes)));
        // If the reply is lost, the repeat reaches a board that has restarted, and is refused.
        // So what counts is what the board has afterwards.
        let refusal = self.try_send(finish, 0, 0)?.err();
        self.reconnect()?;
        let model = self.connection.read_all(Command::ReadModel)?;
        if [self.stored.as_slice(), &model].concat() == bytes {
            return Ok(());
        }
        Err(self.explain(refusal.unwrap_or(Refusal::Upload(UploadError::Damaged))))
    }
}
