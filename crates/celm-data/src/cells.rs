//! Splits one record into cells.

use super::Separator;
use super::records::{Quotes, State};
use celm_base::text::cell_text;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{Cursor, SeekFrom};

type Reader = csv::Reader<Cursor<Vec<u8>>>;

thread_local! {
    /// One for each delimiter, as building a reader costs as much as reading a thousand rows.
    static READERS: RefCell<BTreeMap<u8, Reader>> = RefCell::default();
}

pub(super) struct Splitter {
    separator: Separator,
    cells: csv::ByteRecord,
}

impl Splitter {
    pub fn new(separator: Separator) -> Self {
        Self {
            separator,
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
        let read = READERS.with_borrow_mut(|readers| {
            let reader = readers.entry(delimiter).or_insert_with(|| {
                let mut builder = csv::ReaderBuilder::new();
                builder
                    .has_headers(false)
                    .flexible(true)
                    .delimiter(delimiter);
                builder.from_reader(Cursor::new(Vec::new()))
            });
            tidy(record, separator, reader.get_mut().get_mut());
            reader.seek_raw(SeekFrom::Start(0), csv::Position::new())?;
            reader.read_byte_record(&mut self.cells)
        });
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
