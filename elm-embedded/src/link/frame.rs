//! Frames: a zero, then version, postcard message and CRC-32 under COBS, then a zero.
//!
//! COBS leaves no zero inside, so the leading zero ends whatever noise or half frame came before.

use super::VERSION;
use crate::format::checksum;
use heapless::Vec;
use serde::{Deserialize, Serialize};

/// The most bytes of one frame, both zeros included.
pub const MAX_FRAME: usize = 128;
/// All but the zeros and the one byte that COBS adds to so short a frame.
const MAX_CONTENT: usize = MAX_FRAME - 3;

/// Why a frame was dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FrameError {
    /// It is longer than [`MAX_FRAME`].
    TooLong,
    /// Its COBS or its CRC is wrong.
    Damaged,
    /// It is intact, but has this other version.
    Version(u8),
    /// It is intact, but is not exactly one message of the expected type.
    Malformed,
}

impl core::fmt::Display for FrameError {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self {
            Self::TooLong => f.write_str("the frame is too long"),
            Self::Damaged => f.write_str("the frame is damaged"),
            Self::Version(version) => write!(f, "the link's version is {version}, not {VERSION}"),
            Self::Malformed => f.write_str("the frame holds an unknown message"),
        }
    }
}

impl core::error::Error for FrameError {}

/// The bytes to send for `message`.
pub fn encode(message: &impl Serialize) -> Result<Vec<u8, MAX_FRAME>, FrameError> {
    let mut content = [0; MAX_CONTENT];
    let written = postcard::to_slice(&(VERSION, message), &mut content);
    let length = written.or(Err(FrameError::TooLong))?.len();
    wrap(&mut content, length).ok_or(FrameError::TooLong)
}

fn wrap(content: &mut [u8], length: usize) -> Option<Vec<u8, MAX_FRAME>> {
    let (covered, rest) = content.split_at_mut_checked(length)?;
    *rest.first_chunk_mut()? = checksum(covered).to_le_bytes();
    let mut frame = Vec::from([0; MAX_FRAME]);
    let stuffed = cobs::try_encode(content.get(..length + 4)?, frame.get_mut(1..)?).ok()?;
    frame.truncate(stuffed + 2);
    Some(frame)
}

/// Finds the frames in a stream of bytes.
#[derive(Clone, Debug, Default)]
pub struct Decoder {
    stuffed: Vec<u8, { MAX_FRAME - 2 }>,
    overflowed: bool,
    /// The buffer still holds the frame that was last returned.
    finished: bool,
}

impl Decoder {
    /// Takes the next byte. At the end of a frame, returns its message or why it was dropped.
    pub fn push<'a, Message: Deserialize<'a>>(
        &'a mut self,
        byte: u8,
    ) -> Option<Result<Message, FrameError>> {
        if self.finished {
            self.stuffed.clear();
            (self.overflowed, self.finished) = (false, false);
        }
        if byte != 0 {
            self.overflowed |= self.stuffed.push(byte).is_err();
            return None;
        }
        self.finished = true;
        match (self.overflowed, self.stuffed.as_mut_slice()) {
            (true, _) => Some(Err(FrameError::TooLong)),
            (false, []) => None,
            (false, stuffed) => Some(unwrap(stuffed)),
        }
    }
}

fn unwrap<'a, Message: Deserialize<'a>>(stuffed: &'a mut [u8]) -> Result<Message, FrameError> {
    let length = cobs::decode_in_place(stuffed).or(Err(FrameError::Damaged))?;
    let content = stuffed.get(..length).unwrap_or_default();
    let (covered, crc) = content.split_last_chunk().ok_or(FrameError::Damaged)?;
    let (&version, body) = covered.split_first().ok_or(FrameError::Damaged)?;
    if checksum(covered) != u32::from_le_bytes(*crc) {
        return Err(FrameError::Damaged);
    }
    if version != VERSION {
        return Err(FrameError::Version(version));
    }
    match postcard::take_from_bytes(body) {
        Ok((message, [])) => Ok(message),
        _ => Err(FrameError::Malformed),
    }
}
