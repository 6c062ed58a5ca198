//! A rig as bytes in flash: magic, version, length, the postcard body, and a CRC of all that.

use super::{Rig, RigError};
use crate::format::checksum;

const MAGIC: [u8; 4] = *b"CRIG";
const VERSION: u16 = 1;
const HEADER_LENGTH: usize = 8;
const CRC_LENGTH: usize = 4;

impl<'a, const CHANNELS: usize> Rig<'a, CHANNELS> {
    /// Reads and checks the record at the start of `bytes`. Returns it, and the bytes after it.
    pub fn decode(bytes: &'a [u8]) -> Result<(Self, &'a [u8]), RigError> {
        let after_magic = bytes.strip_prefix(&MAGIC).ok_or(RigError::Missing)?;
        let &[v0, v1, l0, l1] = after_magic.first_chunk().ok_or(RigError::Damaged)?;
        let version = u16::from_le_bytes([v0, v1]);
        if version != VERSION {
            return Err(RigError::UnknownVersion(version));
        }
        let end = HEADER_LENGTH + usize::from(u16::from_le_bytes([l0, l1]));
        let (covered, rest) = bytes.split_at_checked(end).ok_or(RigError::Damaged)?;
        let (crc, rest) = rest.split_first_chunk().ok_or(RigError::Damaged)?;
        if checksum(covered) != u32::from_le_bytes(*crc) {
            return Err(RigError::Damaged);
        }
        let body = covered.get(HEADER_LENGTH..).unwrap_or_default();
        let rig: Self = match postcard::take_from_bytes(body) {
            Ok((rig, [])) => rig,
            // This is how a bounded list reports that it is full.
            Err(postcard::Error::SerdeDeCustom) => return Err(RigError::TooLarge),
            _ => return Err(RigError::Damaged),
        };
        rig.check().map_err(RigError::Invalid)?;
        Ok((rig, rest))
    }

    /// Checks the rig, and writes its record to the start of `buffer`.
    pub fn encode<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b [u8], RigError> {
        self.check().map_err(RigError::Invalid)?;
        let mut write = || {
            let (header, body) = buffer.split_first_chunk_mut::<HEADER_LENGTH>()?;
            let length = postcard::to_slice(self, body).ok()?.len();
            let [m0, m1, m2, m3] = MAGIC;
            let [v0, v1] = VERSION.to_le_bytes();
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
