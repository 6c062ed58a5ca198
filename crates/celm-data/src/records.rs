//! Where each record ends. It is one line, unless a quoted cell holds line breaks.
//!
//! A CSV reader alone would let one stray quote swallow every row after it. Here a quote that
//! does not close properly costs only its own line.

use super::cells::Cells;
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
    let scan = |line, open| {
        let mut cells = Cells::new(line, separator);
        cells.open = open;
        cells.by_ref().for_each(drop);
        cells
    };
    let has_quote = memchr::memchr(b'"', line.text).is_some();
    if !has_quote || is_comment(line.text) || !scan(line.text, false).open {
        return line;
    }
    let (mut last, mut start) = (line, 0);
    for lines in 2..=MAX_LINES {
        start += last.length;
        last = first_line(&text[start..]);
        if last.length == 0 || start + last.text.len() > MAX_LINE_BYTES {
            break;
        }
        let Cells { open, stray, .. } = scan(last.text, true);
        if stray {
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

/// A line drawn across the table, or the fence around one that was pasted.
pub(super) fn is_rule(line: &[u8]) -> bool {
    let is_drawn = line.iter().all(|byte| b"-=_+|: \t".contains(byte));
    let is_stroke = |three: &[u8]| matches!(three, b"---" | b"===" | b"___");
    line.starts_with(b"```") || (is_drawn && line.windows(3).any(is_stroke))
}
