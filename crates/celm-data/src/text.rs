//! From bytes to text.

use super::source::Store;
use super::{Format, data_error};
use celm_base::error::Result;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use sha2::{Digest, Sha256};
use std::io::{self, Read};

/// Files that people take for tables, by their first bytes.
const NOT_TEXT: [(&[u8], &str); 9] = [
    (b"CELM\x01\0", "a model file, not data"),
    (
        b"PK\x03\x04",
        "a workbook or a zip archive; save the sheet as CSV",
    ),
    (
        b"\xd0\xcf\x11\xe0",
        "an Excel workbook; save the sheet as CSV",
    ),
    (
        b"\x1f\x8b",
        "compressed with gzip; unpack it, or pipe it in and name the file `-`",
    ),
    (b"PAR1\x15", "a Parquet file; export it as CSV"),
    (b"\x89HDF", "an HDF5 file; export it as CSV"),
    (b"MATLAB 5", "a MATLAB file; export it as CSV"),
    (b"\xff\xfe\0\0", "UTF-32 text; save it as UTF-8"),
    (b"\0\0\xfe\xff", "UTF-32 text; save it as UTF-8"),
];

/// The encoding to convert from. `None` leaves the bytes to [`cell_text`]: numbers and separators
/// are ASCII either way.
pub(super) fn encoding_of(start: &[u8], format: &Format) -> Result<Option<&'static Encoding>> {
    if let Some((_, what)) = NOT_TEXT.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(data_error(format!("this is {what}")));
    }
    let marked = Encoding::for_bom(start).map(|(encoding, _)| encoding);
    let encoding = marked.or(format.named_encoding()?).or(match start {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    });
    Ok(encoding.filter(|&encoding| encoding != UTF_8))
}

/// The store's text, with no byte-order mark. The raw bytes go through `hash`.
pub(super) fn reader<'a>(
    store: &'a Store,
    encoding: Option<&'static Encoding>,
    hash: Option<&'a mut Sha256>,
) -> impl Read + Send + 'a {
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(Hashing {
            inner: store.reader(),
            hash,
        })
}

struct Hashing<'a, R> {
    inner: R,
    hash: Option<&'a mut Sha256>,
}

impl<R: Read> Read for Hashing<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        if let Some(hash) = &mut self.hash {
            hash.update(&buffer[..count]);
        }
        Ok(count)
    }
}
