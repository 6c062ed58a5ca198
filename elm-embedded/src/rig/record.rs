//! A rig as bytes in flash: magic, version, length, the postcard body, and a CRC of all that.

use super::{MAX_MEASURED, Measured, ModelError, Rig, RigError, Setting};
use crate::format::{CRC32, ModelFile, checksum};
use heapless::Vec;

/// The first bytes of every record.
pub(crate) const MAGIC: [u8; 4] = *b"CRIG";
/// The body is a [`Rig`].
const PLAIN: u16 = 1;
/// The measured inputs follow it. Firmware that cannot read them refuses this version.
const WITH_MEASURED: u16 = 2;
const HEADER_LENGTH: usize = 8;
const CRC_LENGTH: usize = 4;

/// All that a controller is told of a machine: its [`Rig`], and what else it measures.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Record<'a, const CHANNELS: usize> {
    /// The channels, gains and limits.
    pub rig: Rig<'a, CHANNELS>,
    /// The model's further inputs, which follow those of the channels.
    pub measured: Vec<Measured<'a>, MAX_MEASURED>,
}

impl<'a, const CHANNELS: usize> From<Rig<'a, CHANNELS>> for Record<'a, CHANNELS> {
    fn from(rig: Rig<'a, CHANNELS>) -> Self {
        let measured = Vec::new();
        Self { rig, measured }
    }
}

impl<'a, const CHANNELS: usize> Record<'a, CHANNELS> {
    /// Names the first setting that is out of range.
    pub fn check(&self) -> Result<(), Setting> {
        self.rig.check()?;
        let mut inputs = self.measured.iter();
        match inputs.position(|input| !(input.sensor.is_valid() && input.valid.is_valid())) {
            Some(index) => Err(Setting::Measured(index as u8)),
            None => Ok(()),
        }
    }

    /// Whether `model` has this machine's names and units, and lists its constraints.
    pub fn accepts(&self, model: &ModelFile<'_>) -> Result<(), ModelError> {
        self.rig.accepts_with(&self.measured, model)
    }

    /// Reads and checks the record at the start of `bytes`. Returns it, and the bytes after it.
    pub fn decode(bytes: &'a [u8]) -> Result<(Self, &'a [u8]), RigError> {
        Self::decode_after_magic(bytes.strip_prefix(&MAGIC).ok_or(RigError::Missing)?)
    }

    /// An upload checks a record before it writes the magic.
    pub(crate) fn decode_after_magic(bytes: &'a [u8]) -> Result<(Self, &'a [u8]), RigError> {
        let (header, rest) = bytes.split_first_chunk().ok_or(RigError::Damaged)?;
        let &[v0, v1, l0, l1] = header;
        let version = u16::from_le_bytes([v0, v1]);
        if version != PLAIN && version != WITH_MEASURED {
            return Err(RigError::UnknownVersion(version));
        }
        let length = u16::from_le_bytes([l0, l1]).into();
        let (body, rest) = rest.split_at_checked(length).ok_or(RigError::Damaged)?;
        let (crc, rest) = rest.split_first_chunk().ok_or(RigError::Damaged)?;
        if checksum_after_magic(&[header, body]) != u32::from_le_bytes(*crc) {
            return Err(RigError::Damaged);
        }
        let read = || {
            let (rig, body) = postcard::take_from_bytes(body)?;
            let (measured, body) = match version {
                PLAIN => (Vec::new(), body),
                _ => postcard::take_from_bytes(body)?,
            };
            Ok((Self { rig, measured }, body))
        };
        let record = match read() {
            Ok((record, [])) => record,
            // This is how a bounded list reports that it is full.
            Err(postcard::Error::SerdeDeCustom) => return Err(RigError::TooLarge),
            _ => return Err(RigError::Damaged),
        };
        record.check().map_err(RigError::Invalid)?;
        Ok((record, rest))
    }

    /// Checks the record, and writes it to the start of `buffer`.
    pub fn encode<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b [u8], RigError> {
        self.check().map_err(RigError::Invalid)?;
        let mut write = || {
            let (header, body) = buffer.split_first_chunk_mut::<HEADER_LENGTH>()?;
            let (version, written) = match self.measured.as_slice() {
                [] => (PLAIN, postcard::to_slice(&self.rig, body)),
                inputs => (
                    WITH_MEASURED,
                    postcard::to_slice(&(&self.rig, inputs), body),
                ),
            };
            let length = written.ok()?.len();
            let [m0, m1, m2, m3] = MAGIC;
            let [v0, v1] = version.to_le_bytes();
            let [l0, l1] = u16::try_from(length).ok()?.to_le_bytes();
            *header = [m0, m1, m2, m3, v0, v1, l0, l1];
            let (covered, rest) = buffer.split_at_mut_checked(HEADER_LENGTH + length)?;
            *rest.first_chunk_mut()? = checksum(covered).to_le_bytes();
            Some(covered.len() + CRC_LENGTH)
        };
        let length = write().ok_or(RigError::TooLarge)?;
        buffer.get(..length).ok_or(RigError::TooLarge)
    }
}

/// The CRC of the magic and then `parts`.
pub(crate) fn checksum_after_magic(parts: &[&[u8]]) -> u32 {
    let mut digest = CRC32.digest();
    digest.update(&MAGIC);
    parts.iter().for_each(|part| digest.update(part));
    digest.finalize()
}

impl<'a, const CHANNELS: usize> Rig<'a, CHANNELS> {
    /// As [`Record::decode`], but refuses a record with measured inputs, which it would lose.
    pub fn decode(bytes: &'a [u8]) -> Result<(Self, &'a [u8]), RigError> {
        match Record::decode(bytes)? {
            (Record { rig, measured }, rest) if measured.is_empty() => Ok((rig, rest)),
            _ => Err(RigError::UnknownVersion(WITH_MEASURED)),
        }
    }

    /// Checks the rig, and writes its record to the start of `buffer`.
    pub fn encode<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b [u8], RigError> {
        Record::from(self.clone()).encode(buffer)
    }
}
