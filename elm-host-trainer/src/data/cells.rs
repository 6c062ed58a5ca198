//! Splits one record into cells.

use super::Separator;
use super::records::{Quotes, State};
use super::text::cell_text;
use std::io::{Cursor, SeekFrom};

pub(super) struct Splitter {
    separator: Separator,
    /// Made on first use, as building one costs as much as reading a thousand rows.
    reader: Option<csv::Reader<Cursor<Vec<u8>>>>,
    cells: csv::ByteRecord,
}

impl Splitter {
    pub fn new(separator: Separator) -> Self {
        Self {
            separator,
            reader: None,
            cells: csv::ByteRecord::new(),
        }
    }

    pub fn split(&mut self, record: &[u8]) -> &csv::ByteRecord {
        let separator = self.separator;
        let delimiter = if separator.is_blank_run() {
            b'\t'
        } else {
            separator.byte()
        };
        let reader = self.reader.get_or_insert_with(|| {
            let mut builder = csv::ReaderBuilder::new();
            builder
                .has_headers(false)
                .flexible(true)
                .delimiter(delimiter);
            builder.from_reader(Cursor::new(Vec::new()))
        });
        tidy(record, separator, reader.get_mut().get_mut());
        let read = reader
            .seek_raw(SeekFrom::Start(0), csv::Position::new())
            .and_then(|()| reader.read_byte_record(&mut self.cells));
        if !matches!(read, Ok(true)) {
            self.cells.clear();
        }
        &self.cells
    }

    pub fn texts(&mut self, record: &[u8]) -> Vec<String> {
        self.split(record)
            .iter()
            .map(|cell| cell_text(cell).into_owned())
            .collect()
    }
}

/// Rewrites what strict CSV lacks: spaces before an opening quote go, and aligning blanks become
/// one tab.
fn tidy(record: &[u8], separator: Separator, tidied: &mut Vec<u8>) {
    tidied.clear();
    if !separator.is_blank_run() && memchr::memchr(b'"', record).is_none() {
        return tidied.extend_from_slice(record);
    }
    let is_blank = |byte: u8| byte == b' ' || (byte == b'\t' && separator.is_blank_run());
    let mut rest = if separator.is_blank_run() {
        record.trim_ascii()
    } else {
        record
    };
    let mut quotes = Quotes::new(separator);
    while let Some(&byte) = rest.first() {
        if quotes.state == State::Quoted || !is_blank(byte) {
            quotes.step(byte);
            tidied.push(byte);
            rest = &rest[1..];
            continue;
        }
        let (run, after) = rest.split_at(rest.iter().take_while(|&&byte| is_blank(byte)).count());
        if separator == Separator::Spaces || (separator == Separator::Aligned && run != b" ") {
            tidied.push(b'\t');
            quotes.state = State::CellStart;
        } else if quotes.state != State::CellStart || after.first() != Some(&b'"') {
            tidied.extend_from_slice(run);
            quotes.state = State::Bare;
        }
        rest = after;
    }
}
