//! Finds the line that names the columns, and the separator that it uses.

use super::cells::filled_width;
use super::error::{MAX_LINE_BYTES, data_error, line_too_long};
use super::number::is_measurement;
use super::readings::{Header, TRIAL_ROWS, readings, separators};
use super::records::{first_line, is_rule};
use super::selection::{Match, Selection, Wanted};
use celm_base::error::Result;
use std::cmp::Reverse;

/// How far down the header may be, unless `header_line` says where it is.
const MAX_PREAMBLE_LINES: u64 = 2000;
/// Names, and the lines of units or rules below them.
const HEADER_LINES: u64 = 4;
const MAX_CANDIDATES: usize = 64;

/// The line with the most of the selected names, if any are known, that best fits the rows below.
/// Where the rows have no header, it is one without names.
pub(super) fn find(head: &[u8], selection: &Selection) -> Result<Header> {
    let lines = top_of_file(head, selection)?;
    let first_row = first_row(head, &lines, selection);
    let could_name = first_row.map(|row| could_name(&lines, row));
    let rank = |line: &Header| {
        let (named, width) = (named(selection, line), filled_width(&line.names));
        if gives_all(selection, line) {
            let rows = line.rows_below(head);
            let readable = rows.iter().filter(|row| reads(selection, line, row));
            let fit = readable.map(|row| 1 + usize::from(filled_width(row) == width));
            // Of equals the lowest wins: no row stands between them.
            return Some((named, fit.sum(), !line.is_comment, line.line, None));
        }
        let row = first_row.filter(|_| named == 0);
        let is_word = |name: &&String| name.contains(char::is_alphabetic);
        let is_marked = line.names[0].trim_start().starts_with(['#', '%']);
        let words = row.map(|_| (line.names[1..].iter().filter(is_word).count(), !is_marked));
        let fit = usize::from(row.is_some_and(|row| width <= row.names.len()));
        let is_candidate = named > 0 || could_name.as_ref()?(line);
        is_candidate.then_some((named, fit, !line.is_comment, None, words))
    };
    // Otherwise the first of equals wins: names stand above units.
    let ranked = lines.iter().filter_map(|line| Some((rank(line)?, line)));
    if let Some((_, best)) = ranked.min_by_key(|(rank, _)| Reverse(*rank)) {
        return Ok(best.clone());
    }
    if let Some(row) = first_row {
        return Ok(Header {
            names: vec![String::new(); row.names.len()],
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

/// The first line that has the usual number of cells and of numbers.
fn first_row<'a>(head: &[u8], lines: &'a [Header], selection: &Selection) -> Option<&'a Header> {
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
        let total = |count: fn(&&Header) -> usize| lines.iter().map(count).sum::<usize>();
        (
            Reverse(total(|line| line.numbers)),
            total(|line| line.names.len()),
        )
    })?;
    let shape = |line: &Header| (line.names.len(), line.numbers);
    let mut shapes: Vec<_> = lines.iter().map(|line| shape(line)).collect();
    shapes.sort_unstable();
    let usual = shapes
        .chunk_by(PartialEq::eq)
        .max_by_key(|same| same.len() * same[0].1)?[0];
    let has_rows = usual.1 > 0 && selection.format.header_line.is_none();
    lines
        .into_iter()
        .find(|line| has_rows && shape(line) == usual)
}

/// Tells whether a line is mostly text, close above `row`, and about as wide.
fn could_name(lines: &[Header], row: &Header) -> impl Fn(&Header) -> bool {
    let is_above = |each: &Header| each.separator == row.separator && each.line < row.line;
    let is_text = |each: &&Header| is_above(each) && !each.is_comment && each.numbers == 0;
    let last_text = lines.iter().rfind(is_text).and_then(|last| last.line);
    move |each| {
        let width = filled_width(&each.names);
        is_above(each)
            && each.line.map(|line| line + HEADER_LINES) > last_text
            && 2 * each.numbers < width
            && width + usize::from(width > 1) >= filled_width(&row.names)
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

/// Whether `row` has a number in every selected column.
fn reads(selection: &Selection, header: &Header, row: &[String]) -> bool {
    let cell = |wanted: &Wanted| row.get(wanted.find(&header.names).index()?);
    let mut cells = selection.columns.iter().map(cell);
    cells.all(|cell| cell.is_some_and(|cell| is_measurement(cell)))
}
