//! Cuts a stream of text into chunks of whole records, which can be parsed side by side.

use super::records::records;
use super::{MAX_LINE_BYTES, Separator};
use std::io::{self, Read};

/// Small enough to stay in a core's cache between reading, hashing and parsing.
const CHUNK_BYTES: usize = 128 << 10;
/// The last chunk has at least so much of the text, in which to tell the rows below the table.
const TAIL_BYTES: usize = 16 << 10;

pub(super) struct Chunk {
    pub text: Vec<u8>,
    pub is_last: bool,
}

pub(super) struct Chunks<R> {
    reader: R,
    separator: Separator,
    pending: Vec<u8>,
    finished: bool,
}

impl<R: Read> Chunks<R> {
    /// Starts `offset` bytes into the text.
    pub fn new(mut reader: R, offset: usize, separator: Separator) -> io::Result<Self> {
        io::copy(&mut (&mut reader).take(offset as u64), &mut io::sink())?;
        Ok(Self {
            reader,
            separator,
            pending: Vec::new(),
            finished: false,
        })
    }

    /// The next chunk. One with a line past the limit may end in mid-line: the parser refuses it.
    fn read_chunk(&mut self) -> io::Result<Vec<u8>> {
        let mut text = std::mem::take(&mut self.pending);
        loop {
            text.reserve(CHUNK_BYTES);
            let count = match (&mut self.reader)
                .take(CHUNK_BYTES as u64)
                .read_to_end(&mut text)
            {
                // A live pipe pauses, and its lines are wanted now.
                Err(cause)
                    if cause.kind() == io::ErrorKind::WouldBlock
                        && text.len() <= MAX_LINE_BYTES =>
                {
                    self.pending = text.split_off(whole_records(&text, self.separator));
                    return Ok(text);
                }
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => 1,
                count => count?,
            };
            shorten_erased_tail(&mut text);
            let settled = text.len().saturating_sub(TAIL_BYTES);
            let end = whole_records(&text[..settled], self.separator);
            if count == 0 || (end == 0 && settled > MAX_LINE_BYTES + 2) {
                self.finished = true;
                return Ok(text);
            }
            if end > 0 {
                self.pending = text.split_off(end);
                return Ok(text);
            }
        }
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = io::Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        let text = (!self.finished).then(|| self.read_chunk())?;
        let is_last = self.finished;
        Some(text.map(|text| Chunk { text, is_last }))
    }
}

/// A power failure can leave megabytes of zeros or erased flash, which are no line to refuse.
pub(super) fn shorten_erased_tail(text: &mut Vec<u8>) {
    let erased = text
        .iter()
        .rev()
        .take_while(|&&byte| byte == 0 || byte == 0xff)
        .count();
    text.truncate(text.len() - erased.saturating_sub(1));
}

/// The length of the records at the start of `text` that no later text can change.
fn whole_records(text: &[u8], separator: Separator) -> usize {
    if memchr::memchr(b'"', text).is_some() {
        let settled = records(text, separator, 0).take_while(|(_, record)| !record.provisional);
        return settled.map(|(_, record)| record.length).sum();
    }
    // A final CR may be half of a CRLF.
    let text = text.strip_suffix(b"\r").unwrap_or(text);
    memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1)
}
