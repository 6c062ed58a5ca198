//! Finds the line that names the columns, and the separator that it uses.

use super::cells::Splitter;
use super::number::is_measurement;
use super::records::{first_line, first_record, is_comment, records};
use super::selection::{Match, Selection};
use super::{Format, MAX_LINE_BYTES, Separator, guess, line_too_long, mismatch};
use celm_base::error::Result;

/// How far down the header may be, unless `header_line` says where it is.
const MAX_PREAMBLE_LINES: u64 = 2000;
/// Rows below a possible header by which it is judged.
pub(super) const TRIAL_ROWS: usize = 40;
const MAX_CANDIDATES: usize = 64;

pub(super) const SEPARATORS: [Separator; 6] = [
    Separator::COMMA,
    Separator::SEMICOLON,
    Separator::TAB,
    Separator::Character(b'|'),
    Separator::Spaces,
    Separator::Aligned,
];

#[derive(Clone, Debug)]
pub(super) struct Header {
    /// Empty texts if the file has no header.
    pub names: Vec<String>,
    /// `None` if the file has no header.
    pub line: Option<u64>,
    /// The separator of the rows.
    pub separator: Separator,
    /// Where the header starts, in bytes.
    pub start: usize,
    /// Where the text below it starts, in bytes and in lines.
    pub end: usize,
    pub next_line: u64,
}

/// One reading of each line near the top of the file, for each separator.
pub(super) struct Readings<'a> {
    head: &'a [u8],
    splitters: Vec<(Separator, Splitter)>,
    only_line: Option<u64>,
}

impl<'a> Readings<'a> {
    pub fn new(head: &'a [u8], format: &Format) -> Self {
        // Excel's hint.
        let hint = first_line(head).text.strip_prefix(b"sep=");
        let hint = hint.and_then(|mark| std::str::from_utf8(mark).ok()?.parse().ok());
        let separators = format
            .separator
            .or(hint)
            .map_or(SEPARATORS.to_vec(), |only| vec![only]);
        let splitters = separators
            .into_iter()
            .map(|each| (each, Splitter::new(each)))
            .collect();
        Self {
            head,
            splitters,
            only_line: format.header_line,
        }
    }

    /// Calls `visit` with each line's readings as a header, until it returns false.
    pub fn each(&mut self, mut visit: impl FnMut(Vec<Header>) -> bool) -> Result<()> {
        let mut start = 0;
        for line in 1..=self.only_line.unwrap_or(MAX_PREAMBLE_LINES) {
            let plain = first_line(&self.head[start..]);
            if plain.text.len() > MAX_LINE_BYTES {
                return Err(line_too_long(line));
            }
            let wanted = self.only_line.is_none_or(|only| only == line);
            if plain.length == 0 || (wanted && !visit(self.of_line(start, line))) {
                break;
            }
            start += plain.length;
        }
        Ok(())
    }

    fn of_line(&mut self, start: usize, line: u64) -> Vec<Header> {
        let mut readings = Vec::new();
        let has_spaces = self
            .splitters
            .iter()
            .any(|(each, _)| *each == Separator::Spaces);
        for (separator, splitter) in &mut self.splitters {
            let record = first_record(&self.head[start..], *separator);
            let (end, next_line) = (start + record.length, line + record.lines);
            // NumPy, gnuplot and MATLAB scripts write the header as a comment.
            let text = record.text.trim_ascii_start();
            let marks = text.iter().take_while(|byte| b"#%/".contains(byte)).count();
            let uncommented = (marks > 0).then(|| text[marks..].trim_ascii_start());
            for text in std::iter::once(record.text).chain(uncommented) {
                let (names, line, separator) = (splitter.texts(text), Some(line), *separator);
                let header = Header {
                    names,
                    line,
                    separator,
                    start,
                    end,
                    next_line,
                };
                // Names with spaces in them may stand over numbers only one space apart.
                let tight = (separator == Separator::Aligned && has_spaces).then(|| Header {
                    separator: Separator::Spaces,
                    ..header.clone()
                });
                readings.extend(std::iter::once(header).chain(tight));
            }
        }
        readings
    }

    /// Up to [`TRIAL_ROWS`] rows below `header`.
    pub fn rows_below(&mut self, header: &Header) -> Vec<Vec<String>> {
        let found = self
            .splitters
            .iter_mut()
            .find(|(each, _)| *each == header.separator);
        let Some((_, splitter)) = found else {
            return Vec::new();
        };
        records(&self.head[header.end..], header.separator, 0)
            .map(|(_, record)| record.text)
            .filter(|text| !text.trim_ascii().is_empty() && !is_comment(text))
            .take(TRIAL_ROWS)
            .map(|text| splitter.texts(text))
            .collect()
    }
}

/// The cells up to the last that is not empty.
pub(super) fn filled_width(cells: &[String]) -> usize {
    cells
        .iter()
        .rposition(|cell| !cell.trim().is_empty())
        .map_or(0, |last| last + 1)
}

/// The header that has every selected column, and under which the most rows make sense.
pub(super) fn find(head: &[u8], selection: &Selection) -> Result<Header> {
    let mut readings = Readings::new(head, &selection.format);
    let mut candidates: Vec<Header> = Vec::new();
    let mut closest: Option<(usize, Header)> = None;
    readings.each(|line| {
        // Once the rows have begun, another header is a repeat.
        let is_row = |reading: &Header| {
            let fits = |header: &Header| {
                header.separator == reading.separator && reads(selection, header, &reading.names)
            };
            candidates.iter().any(fits)
        };
        if line.iter().any(is_row) {
            return false;
        }
        for reading in line {
            let matches: Vec<_> = selection
                .all()
                .map(|each| each.find(&reading.names))
                .collect();
            let is_named = |found: &&Match| matches!(found, Match::Named(_) | Match::Twice(..));
            let named = matches.iter().filter(is_named).count();
            if named > 0 && !matches.contains(&Match::Missing) {
                candidates.push(reading);
            } else if named > closest.as_ref().map_or(0, |(most, _)| *most) {
                closest = Some((named, reading));
            }
        }
        candidates.len() < MAX_CANDIDATES
    })?;
    // Of equals the lowest line wins, unless it is a comment; and on it, the first separator.
    let best = candidates.into_iter().rev().max_by_key(|header| {
        let rows = readings.rows_below(header);
        let width = filled_width(&header.names);
        let readable = rows.iter().filter(|row| reads(selection, header, row));
        let score: usize = readable
            .map(|row| 1 + usize::from(filled_width(row) == width))
            .sum();
        (score, !is_comment(&head[header.start..]), header.line)
    });
    let header = match (best, closest) {
        (Some(header), _) | (None, Some((_, header))) => header,
        (None, None) => guess::header(head, &selection.format)?,
    };
    mismatch::check(&header, selection, head)?;
    Ok(header)
}

fn reads(selection: &Selection, header: &Header, row: &[String]) -> bool {
    let cells = selection
        .columns
        .iter()
        .map(|each| row.get(each.find(&header.names).index()?));
    cells
        .into_iter()
        .all(|cell| cell.is_some_and(|cell| is_measurement(cell)))
}
