//! Where each record ends. It is one line, unless a quoted cell holds line breaks.
//!
//! A CSV reader alone would let one stray quote swallow every row after it. Here a quote that
//! does not close properly costs only its own line.

use super::{MAX_LINE_BYTES, Separator};

/// The most lines that one record may span.
const MAX_LINES: u64 = 200;

#[derive(Clone, Copy, Debug)]
pub(super) struct Record<'a> {
    /// Without the line end.
    pub text: &'a [u8],
    /// With the line end.
    pub length: usize,
    pub lines: u64,
    /// A quote is still open where the text ends.
    pub open_quote: bool,
    /// More text after the buffer could change the answer.
    pub provisional: bool,
}

impl Record<'_> {
    pub fn has_line_end(&self) -> bool {
        self.length > self.text.len()
    }
}

/// The first line of `text`, whatever its quotes.
pub(super) fn first_line(text: &[u8]) -> Record<'_> {
    let end = memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len());
    let length = end + line_end_length(&text[end..]);
    Record {
        text: &text[..end],
        length,
        lines: 1,
        open_quote: false,
        provisional: length == text.len() && text.last() != Some(&b'\n'),
    }
}

pub(super) fn line_end_length(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] => 2,
        [b'\n' | b'\r', ..] => 1,
        _ => 0,
    }
}

pub(super) fn first_record(text: &[u8], separator: Separator) -> Record<'_> {
    let line = first_line(text);
    if memchr::memchr(b'"', line.text).is_none() || is_comment(line.text) {
        return line;
    }
    let mut scanner = Quotes::new(separator);
    if !scanner.ends_open(line.text) {
        return line;
    }
    scanner.stray = false;
    let (mut last, mut start) = (line, 0);
    for lines in 2..=MAX_LINES {
        start += last.length;
        last = first_line(&text[start..]);
        if last.length == 0 || start + last.text.len() > MAX_LINE_BYTES {
            break;
        }
        scanner.step(b'\n');
        let open = scanner.ends_open(last.text);
        if scanner.stray {
            break;
        }
        if !open {
            let text = &text[..start + last.text.len()];
            return Record {
                text,
                length: start + last.length,
                lines,
                ..last
            };
        }
    }
    let provisional = last.provisional && start + last.text.len() <= MAX_LINE_BYTES;
    Record {
        open_quote: true,
        provisional: provisional || line.provisional,
        ..line
    }
}

/// Each record of `text`, with its first line counted from `first_line`.
pub(super) fn records(
    mut text: &[u8],
    separator: Separator,
    first_line: u64,
) -> impl Iterator<Item = (u64, Record<'_>)> {
    let mut line = first_line;
    std::iter::from_fn(move || {
        let record = first_record(text, separator);
        text = &text[record.length..];
        line += record.lines;
        (record.length > 0).then_some((line - record.lines, record))
    })
}

/// A line that starts with `#` or `//`, other than with a spreadsheet's error value.
pub(super) fn is_comment(line: &[u8]) -> bool {
    const ERRORS: [&[u8]; 10] = [
        b"#N/A", b"#NV", b"#DIV/0!", b"#VALUE!", b"#WERT!", b"#REF!", b"#NAME?", b"#NUM!",
        b"#NULL!", b"#ZAHL!",
    ];
    let line = line.trim_ascii_start();
    line.starts_with(b"//")
        || (line.starts_with(b"#") && !ERRORS.iter().any(|error| line.starts_with(error)))
}

/// Follows the quoting of a record, byte by byte.
pub(super) struct Quotes {
    separator: Separator,
    pub state: State,
    /// Text followed a closing quote.
    stray: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    CellStart,
    Bare,
    Quoted,
    AfterQuote,
}

impl Quotes {
    pub fn new(separator: Separator) -> Self {
        Self {
            separator,
            state: State::CellStart,
            stray: false,
        }
    }

    fn ends_open(&mut self, line: &[u8]) -> bool {
        line.iter().for_each(|&byte| self.step(byte));
        self.state == State::Quoted
    }

    pub fn step(&mut self, byte: u8) {
        let separates =
            byte == self.separator.byte() || (byte == b'\t' && self.separator.is_blank_run());
        self.state = match (self.state, byte) {
            (State::Quoted, b'"') => State::AfterQuote,
            (State::Quoted, _) | (State::CellStart | State::AfterQuote, b'"') => State::Quoted,
            _ if separates => State::CellStart,
            (State::CellStart, b' ') => State::CellStart,
            (State::AfterQuote, _) => {
                self.stray |= byte != b' ';
                State::Bare
            }
            _ => State::Bare,
        };
    }
}
