//! From bytes to text.

use super::Format;
use super::error::data_error;
use celm_base::error::Result;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use sha2::{Digest, Sha256};
use std::io::{self, Read};

/// Files that people take for tables, by their first bytes.
const NOT_TEXT: [(&[u8], &str); 7] = [
    (b"CELM\x01\0", "a model file, not data"),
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

/// The encoding to convert from. `None` leaves the bytes to be decoded cell by cell, as UTF-8 or
/// Latin-1, so that noise on one line of a log cannot garble the header.
pub(super) fn encoding_of(start: &[u8], format: &Format) -> Result<Option<&'static Encoding>> {
    if let Some((_, what)) = NOT_TEXT.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(data_error(format!("this is {what}")));
    }
    let wide = match start {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    };
    let label = format.encoding.as_deref().unwrap_or_default();
    // This label leaves the byte order to the file.
    let either_order = wide.filter(|_| label.eq_ignore_ascii_case("utf-16"));
    Ok(either_order.or(format.named_encoding()?).or(wide))
}

/// A guess to offer the user. It is never acted on: it takes Latin-1 `µV,µA,µW` for Chinese.
pub(super) fn likely_encoding(text: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(text, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// The text in `bytes`, with no byte-order mark. The raw bytes go through `hash`.
pub(super) fn reader(
    bytes: impl Read + Send,
    encoding: Option<&'static Encoding>,
    hash: Option<&mut Sha256>,
) -> impl Read + Send {
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_sniffing(false)
        .strip_bom(true)
        .build(Hashing { inner: bytes, hash })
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
