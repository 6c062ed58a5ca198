//! Finds the line that names the columns, and the separator that it uses.

use super::cells::filled_width;
use super::error::{MAX_LINE_BYTES, data_error, line_too_long};
use super::number::{is_measurement, is_missing_value, is_word};
use super::readings::{Header, MAX_SUBHEADERS, TRIAL_ROWS, readings, separators};
use super::records::{first_line, is_rule};
use super::selection::{Match, Selection, Wanted};
use celm_base::error::Result;
use std::cmp::Reverse;
use std::ops::Range;

/// How far down the header may be, unless `header_line` says where it is.
const MAX_PREAMBLE_LINES: u64 = 2000;
const MAX_CANDIDATES: usize = 64;

/// The line with the most of the selected names, if any are known, that best fits the rows below.
/// Where the rows have no header, it is one without names.
pub(super) fn find(head: &[u8], selection: &Selection) -> Result<Header> {
    let lines = top_of_file(head, selection)?;
    let rows = Rows::find(head, &lines, selection);
    let rank = |line: &Header| {
        let (named, width) = (named(selection, line), filled_width(&line.names));
        if gives_all(selection, line) {
            let rows = line.rows_below(head).take(TRIAL_ROWS);
            let readable = rows.filter(|row| reads(selection, line, &row.cells));
            let fit = readable.map(|row| 1 + usize::from(filled_width(&row.cells) == width));
            // Of equals the lowest wins: no row stands between them.
            return Some((named, fit.sum(), !line.is_comment, line.line, None));
        }
        let unnamed = rows.as_ref().filter(|_| named == 0);
        let has_letters = |name: &&String| name.contains(char::is_alphabetic);
        let is_marked = line.names[0].trim_start().starts_with(['#', '%']);
        let words = unnamed.map(|_| {
            (
                line.names[1..].iter().filter(has_letters).count(),
                !is_marked,
            )
        });
        let fit = usize::from(unnamed.is_some_and(|rows| width <= rows.usual.names.len()));
        let is_candidate = named > 0 || unnamed?.could_be_named_by(line);
        is_candidate.then_some((named, fit, !line.is_comment, None, words))
    };
    // Otherwise the first of equals wins: names stand above units.
    let ranked = lines.iter().filter_map(|line| Some((rank(line)?, line)));
    if let Some((_, best)) = ranked.min_by_key(|(rank, _)| Reverse(*rank)) {
        return Ok(best.clone());
    }
    if let Some(Rows {
        usual, first: row, ..
    }) = rows
    {
        return Ok(Header {
            names: vec![String::new(); usual.names.len()],
            line: None,
            end: row.start,
            next_line: row.line.unwrap_or(1),
            ..*row
        });
    }
    // With no rows to go by: the first line, split into as many names as it will give.
    let top = lines.iter().filter(|each| each.line == lines[0].line);
    let widest = top.min_by_key(|each| {
        let width = each.names.len();
        (each.separator.is_blank_run() || width == 1, Reverse(width))
    });
    widest
        .cloned()
        .ok_or_else(|| match selection.format.header_line {
            Some(line) => data_error(format!(
                "`header_line` is {line}, but that line is empty or too far down"
            )),
            None => data_error("the file is empty"),
        })
}

/// Every reading of each line with text in it, down to where the rows have surely begun.
fn top_of_file(head: &[u8], selection: &Selection) -> Result<Vec<Header>> {
    let (only, separators) = (
        selection.format.header_line,
        separators(head, &selection.format),
    );
    let by_position = selection.all().all(|wanted| wanted.position().is_some());
    let (mut lines, mut candidates) = (Vec::new(), Vec::<Header>::new());
    let (mut end, mut numeric_lines) = (0, 0);
    for line in 1..=only.unwrap_or(MAX_PREAMBLE_LINES) {
        let (start, plain) = (end, first_line(&head[end..]));
        end += plain.length;
        if plain.text.len() > MAX_LINE_BYTES {
            return Err(line_too_long(line));
        } else if end == start || candidates.len() >= MAX_CANDIDATES {
            break;
        } else if only.is_some_and(|only| only != line) || is_rule(plain.text) {
            continue;
        }
        let mut readings = readings(head, start, line, &separators);
        readings.retain(|each| filled_width(&each.names) > 0);
        // Once the rows have begun, another header is a repeat.
        let is_row = |row: &Header| {
            let mut headers = candidates
                .iter()
                .filter(|each| each.separator == row.separator);
            headers.any(|header| reads(selection, header, &row.names))
        };
        if readings.iter().any(is_row) || (by_position && numeric_lines == TRIAL_ROWS) {
            break;
        }
        let is_numeric = readings
            .iter()
            .any(|each| 2 * each.numbers > each.names.len());
        numeric_lines = if is_numeric { numeric_lines + 1 } else { 0 };
        candidates.extend(
            readings
                .iter()
                .filter(|each| gives_all(selection, each))
                .cloned(),
        );
        lines.extend(readings);
    }
    Ok(lines)
}

/// The rows among the lines at the top of a file, as far as their numbers tell.
struct Rows<'a> {
    /// One with the usual number of cells and of numbers.
    usual: &'a Header,
    /// The first line with a value in each wanted column. With no header, the data starts here.
    first: &'a Header,
    /// The lines in which a header may stand.
    header_lines: Range<Option<u64>>,
    /// The selected columns or, if they are not known, all that hold numbers.
    columns: Vec<usize>,
}

impl<'a> Rows<'a> {
    fn find(head: &[u8], lines: &'a [Header], selection: &Selection) -> Option<Self> {
        let lines_by = |separator| {
            let is_plain = |each: &&Header| each.separator == separator && !each.is_comment;
            let mut lines: Vec<_> = lines.iter().filter(is_plain).collect();
            lines.dedup_by_key(|line| line.line);
            lines
        };
        // The right separator lays bare the most numbers, and leaves the fewest scraps.
        let splits = separators(head, &selection.format)
            .into_iter()
            .map(lines_by);
        let lines = splits.min_by_key(|lines| {
            let cells = lines.iter().flat_map(|line| &line.names);
            let numbers: usize = lines.iter().map(|line| line.numbers).sum();
            (
                Reverse(numbers),
                cells.filter(|cell| !cell.trim().is_empty()).count(),
            )
        })?;
        let shape = |line: &&Header| (line.numbers, line.names.len());
        let mut sorted = lines.clone();
        sorted.sort_by_key(shape);
        let alike = sorted.chunk_by(|one, other| shape(one) == shape(other));
        let usual = *alike
            .max_by_key(|same| same.len() * same[0].numbers)?
            .last()?;
        if usual.numbers == 0 || selection.format.header_line.is_some() {
            return None;
        }
        let mut columns: Vec<_> = (0..usual.names.len())
            .filter(|&at| is_measurement(&usual.names[at]))
            .collect();
        let is_wanted = |at: &usize| {
            selection
                .columns
                .iter()
                .any(|each| each.position() == Some(*at))
        };
        if columns.iter().any(is_wanted) {
            columns.retain(is_wanted);
        }
        let mut rows = lines.iter().filter(|line| has_values(line, &columns));
        let first = rows.clone().next()?;
        // Above a header, a setting such as `Samples,24,24` is narrower or starts with a word.
        let surely = rows.find(|row| {
            row.names.len() >= filled_width(&usual.names)
                && (is_word(&usual.names[0]) || !is_word(&row.names[0]))
        })?;
        let last_text = lines
            .iter()
            .rfind(|each| each.line < surely.line && each.numbers == 0);
        let highest = last_text.and_then(|text| text.line?.checked_sub(MAX_SUBHEADERS as u64));
        Some(Self {
            usual,
            first,
            header_lines: highest..surely.line,
            columns,
        })
    }

    /// Whether `line` is mostly text, close above the rows, and about as wide.
    fn could_be_named_by(&self, line: &Header) -> bool {
        let width = filled_width(&line.names);
        line.separator == self.usual.separator
            && self.header_lines.contains(&line.line)
            && !has_values(line, &self.columns)
            && 2 * line.numbers < width
            && width + usize::from(width > 1) >= filled_width(&self.usual.names)
    }
}

/// Whether each of `columns` holds a number, or shows that one is missing.
fn has_values(line: &Header, columns: &[usize]) -> bool {
    let cells = || columns.iter().map(|&at| line.names.get(at));
    let is_value = |cell: &String| is_measurement(cell) || is_missing_value(cell);
    // A header may call a column `error`, or leave it without a name.
    if cells().flatten().any(|cell| is_measurement(cell)) {
        cells().all(|cell| cell.is_some_and(|cell| is_value(cell) || cell.trim().is_empty()))
    } else {
        !line.names.iter().any(|cell| is_word(cell))
            && cells().all(|cell| cell.is_some_and(is_value))
    }
}

/// How many of the selected columns `line` names.
fn named(selection: &Selection, line: &Header) -> usize {
    let matches = selection.all().map(|wanted| wanted.find(&line.names));
    matches
        .filter(|found| matches!(found, Match::Named(_) | Match::Twice(..)))
        .count()
}

fn gives_all(selection: &Selection, line: &Header) -> bool {
    let is_there = |wanted: &Wanted| wanted.find(&line.names) != Match::Missing;
    named(selection, line) > 0 && selection.all().all(is_there)
}

/// Whether `row` has a number in every selected column, or in one if the others will be filled.
fn reads(selection: &Selection, header: &Header, row: &[String]) -> bool {
    let cell = |wanted: &Wanted| row.get(wanted.find(&header.names).index()?);
    let mut numbers = (selection.columns.iter().map(cell))
        .filter(|cell| !(selection.rules.fill && cell.is_some_and(|cell| cell.trim().is_empty())))
        .peekable();
    numbers.peek().is_some() && numbers.all(|cell| cell.is_some_and(|cell| is_measurement(cell)))
}
