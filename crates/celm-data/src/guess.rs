//! Finds the header when no column's name is known: from the rows, upward.

use super::header::{Header, Readings, SEPARATORS, TRIAL_ROWS, filled_width};
use super::layout::is_rule;
use super::number::is_measurement;
use super::records::{first_line, is_comment};
use super::{Format, MAX_LINE_BYTES, data_error};
use celm_base::error::Result;
use std::cmp::Reverse;

/// Names, and the lines of units or rules below them.
const HEADER_LINES: usize = 4;

fn numbers_in(cells: &[String]) -> usize {
    cells.iter().filter(|cell| is_measurement(cell)).count()
}

/// The likeliest header, or one without names where the rows have none above them.
pub(super) fn header(head: &[u8], format: &Format) -> Result<Header> {
    let readings = top_of_file(head, format)?;
    let found = match format.header_line {
        Some(_) => None,
        None => above_rows(head, &readings),
    };
    // With no rows to go by: the first line, split into as many names as it will give.
    let top = readings.first().map(|reading| reading.line);
    let of_first_line = readings.iter().filter(|reading| Some(reading.line) == top);
    let widest = of_first_line.min_by_key(|reading| {
        (
            reading.separator.is_blank_run() || reading.names.len() == 1,
            Reverse(reading.names.len()),
        )
    });
    found
        .or(widest.cloned())
        .ok_or_else(|| match format.header_line {
            Some(line) => data_error(format!(
                "`header_line` is {line}, but that line is empty or too far down"
            )),
            None => data_error("the file is empty"),
        })
}

/// Every reading of each line that is not empty, down to the first long run of numbers.
fn top_of_file(head: &[u8], format: &Format) -> Result<Vec<Header>> {
    let mut readings = Vec::new();
    let (mut numeric_lines, mut cells) = (0, 0);
    Readings::new(head, format).each(|line| {
        let is_numeric = |reading: &Header| 2 * numbers_in(&reading.names) > reading.names.len();
        numeric_lines = if line.iter().any(is_numeric) {
            numeric_lines + 1
        } else {
            0
        };
        cells += line
            .iter()
            .map(|reading| reading.names.len())
            .sum::<usize>();
        readings.extend(line.into_iter().filter(|reading| {
            filled_width(&reading.names) > 0 && !is_rule(first_line(&head[reading.start..]).text)
        }));
        numeric_lines < TRIAL_ROWS && cells < MAX_LINE_BYTES
    })?;
    Ok(readings)
}

fn above_rows(head: &[u8], readings: &[Header]) -> Option<Header> {
    let is_plain = |reading: &Header| !is_comment(&head[reading.start..]);
    let lines_by = |separator| {
        let mut lines: Vec<_> = readings
            .iter()
            .filter(|each| each.separator == separator && is_plain(each))
            .collect();
        lines.dedup_by_key(|line| line.line);
        lines
    };
    // The right separator lays bare the most numbers, and leaves the fewest scraps.
    let separators = SEPARATORS.into_iter().chain([readings.first()?.separator]);
    let lines = separators.map(lines_by).min_by_key(|lines| {
        let total = |count: fn(&[String]) -> usize| {
            lines.iter().map(|line| count(&line.names)).sum::<usize>()
        };
        (Reverse(total(numbers_in)), total(<[String]>::len))
    })?;
    let shape = |line: &Header| (line.names.len(), numbers_in(&line.names));
    let mut shapes: Vec<_> = lines
        .iter()
        .map(|line| shape(line))
        .filter(|(_, numbers)| *numbers > 0)
        .collect();
    shapes.sort_unstable();
    let usual = shapes
        .chunk_by(PartialEq::eq)
        .max_by_key(|same| same.len() * same[0].1)?[0];
    let first_row = *lines.iter().find(|line| shape(line) == usual)?;

    let width = filled_width(&first_row.names);
    let above = readings
        .iter()
        .filter(|each| each.separator == first_row.separator && each.line < first_row.line);
    let last_text = above
        .clone()
        .rfind(|each| is_plain(each) && numbers_in(&each.names) == 0);
    let is_near = |each: &Header| {
        each.line.map(|line| line + HEADER_LINES as u64) > last_text.and_then(|last| last.line)
    };
    let could_name = |each: &&Header| {
        let named = filled_width(&each.names);
        is_near(each)
            && 2 * numbers_in(&each.names) < named
            && named + usize::from(named > 1) >= width
    };
    // Of equals the highest line wins, as names stand above units.
    let best = above.filter(could_name).min_by_key(|each| {
        let words = each
            .names
            .iter()
            .skip(1)
            .filter(|name| name.contains(char::is_alphabetic))
            .count();
        let is_marked = each.names[0].trim_start().starts_with(['#', '%']);
        (
            each.names.len() > usual.0 && filled_width(&each.names) > width,
            !is_plain(each),
            Reverse(words),
            is_marked,
        )
    });
    let (end, next_line) = (first_row.start, first_row.line?);
    let names = vec![String::new(); usual.0];
    Some(best.cloned().unwrap_or(Header {
        names,
        line: None,
        end,
        next_line,
        ..*first_row
    }))
}

/// The names in the likeliest header, for a caller that has chosen no columns yet.
/// A column with no name of its own is given by position. Each comes with whether it holds numbers.
pub fn survey(head: &[u8], format: &Format) -> Result<Vec<(String, bool)>> {
    let header = header(head, format)?;
    let rows = Readings::new(head, format).rows_below(&header);
    let columns = header.names.iter().enumerate().filter_map(|(index, name)| {
        let is_numeric =
            |row: &&Vec<String>| row.get(index).is_some_and(|cell| is_measurement(cell));
        let numeric = 2 * rows.iter().filter(is_numeric).count() > rows.len();
        match name.trim() {
            "" if header.line.is_some() => None,
            "" => Some((format!("#{}", index + 1), numeric)),
            name => Some((name.to_owned(), numeric)),
        }
    });
    Ok(columns.collect())
}
