//! Finds the line that names the columns, and the separator that it uses.

use super::cells::Splitter;
use super::number::is_measurement;
use super::records::{first_line, first_record, is_comment, records};
use super::selection::{Match, Selection};
use super::{Format, MAX_LINE_BYTES, Separator, data_error, excerpt, line_too_long, setting};
use crate::error::{Error, Result, nearest};

/// How far down the header may be, unless `header_line` says where it is.
const MAX_PREAMBLE_LINES: u64 = 2000;
/// Rows below a possible header by which it is judged.
const TRIAL_ROWS: usize = 40;
const MAX_CANDIDATES: usize = 64;

const SEPARATORS: [Separator; 6] = [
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
struct Readings<'a> {
    head: &'a [u8],
    splitters: Vec<(Separator, Splitter)>,
    only_line: Option<u64>,
}

impl<'a> Readings<'a> {
    fn new(head: &'a [u8], format: &Format) -> Self {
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
    fn each(&mut self, mut visit: impl FnMut(Vec<Header>) -> bool) -> Result<()> {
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
    fn rows_below(&mut self, header: &Header) -> Vec<Vec<String>> {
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

fn numbers_in(cells: &[String]) -> usize {
    cells.iter().filter(|cell| is_measurement(cell)).count()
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
        // A lower line has the same rows below it, and one line fewer in the way.
        (score, !is_comment(&head[header.start..]), header.line)
    });
    let header = match (best, closest) {
        (Some(header), _) | (None, Some((_, header))) => header,
        (None, None) => guess(head, &selection.format)?,
    };
    check(&header, selection, head)?;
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

/// The likeliest header when no name is known: the line above the first steady run of numbers.
fn guess(head: &[u8], format: &Format) -> Result<Header> {
    let mut readings = Readings::new(head, format);
    let mut lines: Vec<Vec<Header>> = Vec::new();
    let (mut numeric_lines, mut cells) = (0, 0);
    readings.each(|line| {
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
        lines.push(line);
        numeric_lines < TRIAL_ROWS && lines.len() < 5 * TRIAL_ROWS && cells < MAX_LINE_BYTES
    })?;
    let mut best: Option<((usize, usize), Header)> = None;
    for reading in lines.into_iter().flatten() {
        let width = filled_width(&reading.names);
        let words = reading
            .names
            .iter()
            .filter(|name| !name.trim().is_empty())
            .count();
        let numbers = numbers_in(&reading.names);
        let is_row = numbers > 0 && (format.header_line.is_none() || numbers == words);
        // One row of numbers is enough to try, unless a line of names is in sight.
        if words == 0 || (is_row && best.as_ref().is_some_and(|((rows, _), _)| *rows > 0)) {
            continue;
        }
        let rows = readings.rows_below(&reading);
        let fits = |row: &&Vec<String>| {
            (width..=reading.names.len() + 1).contains(&row.len().min(filled_width(row).max(width)))
                && numbers_in(row) > 0
        };
        let exact = rows
            .iter()
            .filter(fits)
            .filter(|row| filled_width(row) <= width)
            .count();
        // Coarse, so that a line of units does not beat the names above it.
        let share = |count: usize| usize::from(count > 0 && 2 * count >= rows.len());
        let fit = share(rows.iter().filter(fits).count()) + share(exact);
        let readable = rows
            .iter()
            .filter(fits)
            .map(|row| numbers_in(row))
            .max()
            .unwrap_or(0);
        let is_split = usize::from(width > 1 && readable > 0);
        let score = (
            fit + 2 * is_split * fit.min(1),
            if is_row { 0 } else { words },
        );
        if best.as_ref().is_none_or(|(most, _)| score > *most) {
            let (end, next_line) = (reading.start, reading.line.unwrap_or(1));
            let names = vec![String::new(); reading.names.len()];
            let unnamed = Header {
                names,
                line: None,
                end,
                next_line,
                ..reading
            };
            best = Some((score, if is_row { unnamed } else { reading }));
        }
    }
    best.map(|(_, header)| header)
        .ok_or_else(|| match format.header_line {
            Some(line) => data_error(format!(
                "`header_line` is {line}, but that line is empty or too far down"
            )),
            None => data_error("the file is empty"),
        })
}

/// Explains the first selected column that `header` does not give.
fn check(header: &Header, selection: &Selection, head: &[u8]) -> Result<()> {
    let place = header
        .line
        .map_or(String::new(), |line| format!("line {line}: "));
    let mut taken: Vec<(usize, &str)> = Vec::new();
    for (order, wanted) in selection.all().enumerate() {
        let (name, text) = (excerpt(&wanted.name), excerpt(&wanted.header));
        let index = match wanted.find(&header.names) {
            Match::Named(index) | Match::Position(index) => index,
            Match::Missing => return Err(missing(header, &name, &wanted.header, selection, head)),
            Match::Twice(first, second) => {
                return Err(data_error(format!(
                    "{place}`{text}` is ambiguous: it matches columns {} and {}\n\
                     help: choose by position, with `{name} = \"#{0}\"` under [columns] in the spec",
                    first + 1,
                    second + 1,
                )));
            }
        };
        // The group may well be an input too.
        let twin = taken
            .iter()
            .find(|(other, _)| *other == index && order < selection.columns.len());
        if let Some((_, other)) = twin {
            let (other, column) = (excerpt(other), index + 1);
            return Err(data_error(format!(
                "{place}`{other}` and `{name}` are both column {column}"
            )));
        }
        taken.push((index, &wanted.name));
    }
    Ok(())
}

fn missing(header: &Header, name: &str, text: &str, selection: &Selection, head: &[u8]) -> Error {
    const LISTED: usize = 24;
    let shown = excerpt(text);
    let Some(line) = header.line else {
        return data_error(format!(
            "no line names a column `{shown}`; the rows have {} cells and no header\n\
             help: add a header, or give each column's position, as in `{name} = \"#1\"` under [columns] in the spec",
            header.names.len()
        ));
    };
    let names = || {
        header
            .names
            .iter()
            .map(|name| name.trim())
            .filter(|name| !name.is_empty())
    };
    let mut list: Vec<_> = names()
        .take(LISTED)
        .map(|name| format!("`{}`", excerpt(name)))
        .collect();
    list.extend((names().count() > LISTED).then(|| "…".to_owned()));
    let mut message = format!(
        "line {line}: there is no column `{shown}`; the header has {}",
        list.join(", ")
    );
    let free = || names().filter(|name| selection.all().all(|each| each.header != *name));
    let longer = free().find(|name| name.to_lowercase().starts_with(&text.to_lowercase()));
    if let Some(near) = longer.or_else(|| nearest(text, free())).map(excerpt) {
        message += &format!(
            "\nhelp: did you mean `{near}`? Use that name, or put `{name} = \"{near}\"` under [columns] in the spec"
        );
    }
    if std::str::from_utf8(&head[header.start..header.end]).is_err() {
        let example = setting("encoding", "\"shift_jis\"");
        message += &format!(
            "\nhelp: the header is not UTF-8 and was read as Latin-1; for another encoding, set for example {example}"
        );
    } else if names().count() == 1 {
        message += &format!(
            "\nhelp: if that is several columns, set for example {}",
            setting("separator", "\":\"")
        );
    } else if selection
        .all()
        .all(|each| each.find(&header.names) == Match::Missing)
    {
        message += &format!(
            "\nhelp: if the header is on another line, set {}",
            setting("header_line", "N")
        );
    }
    data_error(message)
}

/// The names in the likeliest header of `source`, for a caller that has chosen no columns yet.
/// A column with no name of its own is given by position. Each comes with whether it holds numbers.
pub(crate) fn survey(head: &[u8], format: &Format) -> Result<Vec<(String, bool)>> {
    let header = guess(head, format)?;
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
