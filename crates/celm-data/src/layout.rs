//! What the first rows say about all the others: their width, their units and what is not a row.

use super::cells::{filled_width, texts};
use super::error::{data_error, setting};
use super::number::{Spelling, is_measurement, is_missing_value, is_number, unit_after_number};
use super::readings::Header;
use super::records::{is_comment, is_rule, records};
use super::selection::{Selection, Wanted};
use super::{DecimalMark, Separator, UnnamedColumn};
use celm_base::error::Result;
use celm_base::text::excerpt;
use std::collections::HashSet;

const SAMPLE_ROWS: usize = 200;
/// Lines of units and the like, between the header and the rows.
const MAX_SUBHEADERS: usize = 3;

#[derive(Debug)]
pub(super) struct Column {
    pub name: String,
    pub header: String,
    /// Its place in a row.
    pub cell: usize,
    /// The unit that each of its cells ends in, if any.
    pub suffix: String,
    pub unit: Option<String>,
}

#[derive(Debug)]
pub(super) struct Layout {
    pub header: Header,
    pub separator: Separator,
    pub spelling: Spelling,
    pub columns: Vec<Column>,
    /// The group's place in a row.
    pub group: Option<usize>,
    /// A row has at least `min_width` cells, and none filled past `max_width`.
    pub min_width: usize,
    pub max_width: usize,
    /// Where the rows start, in bytes and in lines.
    pub offset: usize,
    pub first_line: u64,
    pub units_line: Option<u64>,
    /// The outlines of the lines above the rows, which a logger writes again when it restarts.
    pub preamble: HashSet<Vec<u8>>,
    /// The first cell of the first row, to tell a row of totals by.
    pub first_cell: String,
    pub warnings: Vec<String>,
}

struct Sample {
    line: u64,
    cells: Vec<String>,
    starts_quoted: bool,
}

impl Layout {
    /// All but the spelling of numbers, which may take more than the head of the file to find.
    pub fn new(head: &[u8], header: Header, selection: &Selection) -> Result<Self> {
        let separator = header.separator;
        let place = |wanted: &Wanted| wanted.find(&header.names).index();
        let cells: Vec<usize> = selection.columns.iter().filter_map(place).collect();
        let (mut offset, mut first_line) = (header.end, header.next_line);
        let mut subheaders: Vec<Sample> = Vec::new();
        let mut rows: Vec<Sample> = Vec::new();
        let mut end = header.end;
        for (line, record) in records(&head[header.end..], separator, header.next_line) {
            end += record.length;
            let starts_quoted = record.text.starts_with(b"\"");
            let sample = Sample {
                line,
                cells: texts(record.text, separator),
                starts_quoted,
            };
            if is_comment(record.text) || filled_width(&sample.cells) == 0 || is_rule(record.text) {
                continue;
            }
            let room = rows.is_empty() && subheaders.len() < MAX_SUBHEADERS;
            if room && header.line.is_some() && is_subheader(&sample.cells, &cells) {
                subheaders.push(sample);
                (offset, first_line) = (end, line + record.lines);
            } else if sample.cells.iter().any(|cell| is_measurement(cell)) || rows.is_empty() {
                rows.push(sample);
            }
            if rows.len() == SAMPLE_ROWS {
                break;
            }
        }

        let unnamed = unnamed_column(&header, &rows, selection)?;
        let shift = usize::from(unnamed == Some(UnnamedColumn::First));
        let units = subheaders.first().filter(|units| {
            // Blanks cannot show which unit is missing.
            !separator.is_blank_run() || units.cells.len() == header.names.len()
        });
        let columns = selection
            .columns
            .iter()
            .zip(&cells)
            .map(|(wanted, &named)| {
                let suffix = common_suffix(&rows, named + shift);
                let below = units.and_then(|units| clean_unit(units.cells.get(named)?));
                Column {
                    name: excerpt(&wanted.name),
                    header: header.names[named].trim().to_owned(),
                    cell: named + shift,
                    unit: below.or_else(|| clean_unit(&suffix)),
                    suffix,
                }
            });
        let above = records(&head[..header.start], separator, 1).chain(records(
            &head[header.end..offset],
            separator,
            1,
        ));
        let mut layout = Self {
            separator,
            spelling: Spelling::certain(selection.format.decimal.unwrap_or(DecimalMark::Point)),
            columns: columns.collect(),
            group: selection
                .group
                .as_ref()
                .and_then(place)
                .map(|named| named + shift),
            min_width: filled_width(&header.names) + shift,
            max_width: header.names.len() + usize::from(unnamed.is_some()),
            offset,
            first_line,
            units_line: subheaders.first().map(|units| units.line),
            preamble: above.map(|(_, record)| outline(record.text)).collect(),
            first_cell: rows
                .first()
                .map_or(String::new(), |row| row.cells[0].trim().to_owned()),
            warnings: Vec::new(),
            header,
        };
        layout.allow_omitted_cells(&rows);
        Ok(layout)
    }

    /// Some loggers leave out empty cells at the end of a row. Elsewhere a short row is a cut one.
    fn allow_omitted_cells(&mut self, rows: &[Sample]) {
        let cells = self
            .columns
            .iter()
            .map(|column| column.cell)
            .chain(self.group);
        let needed = cells.max().map_or(0, |last| last + 1);
        let named = if self.header.line.is_some() {
            self.min_width
        } else {
            self.max_width
        };
        let mut widths: Vec<_> = rows.iter().map(|row| row.cells.len()).collect();
        widths.retain(|&width| width >= needed);
        widths.sort_unstable();
        // A habit shows in a fifth of the rows, and in more than one.
        let usual = widths.get((widths.len() / 5).max(1)).or(widths.last());
        // Between blanks, the missing cell could be any of them.
        let usual = usual.filter(|_| !self.separator.is_blank_run());
        self.min_width = usual.map_or(named, |&usual| usual.min(named)).max(needed);
        if let Some(&widest) = widths
            .last()
            .filter(|&&widest| self.min_width <= widest && widest < named)
        {
            self.warnings.push(format!(
                "the header has {named} cells and the first rows have {widest}; the last columns were taken to be empty"
            ));
        }
    }
}

/// Settles rows that are longer than the header, which may or may not shift every column.
fn unnamed_column(
    header: &Header,
    rows: &[Sample],
    selection: &Selection,
) -> Result<Option<UnnamedColumn>> {
    let width = header.names.len();
    let is_longer = |row: &&Sample| {
        filled_width(&row.cells) > width && !row.cells[width].trim_start().starts_with('#')
    };
    let longer: Vec<_> = rows.iter().filter(is_longer).collect();
    if selection.format.unnamed_column.is_some() || 2 * longer.len() <= rows.len() {
        return Ok(selection.format.unnamed_column);
    }
    let one_more = longer
        .iter()
        .all(|row| filled_width(&row.cells) == width + 1);
    // R writes its row names in quotes, and no header above them.
    let is_numbered = |(index, row): (usize, &Sample)| {
        row.starts_quoted && row.cells[0] == (index + 1).to_string()
    };
    if one_more && rows.iter().enumerate().all(is_numbered) && header.separator.is_blank_run() {
        return Ok(Some(UnnamedColumn::First));
    }
    let mut message = format!(
        "line {}: the rows have {} cells and the header has {width}, so it is ambiguous which column is which",
        longer[0].line,
        filled_width(&longer[0].cells)
    );
    if one_more {
        let first = setting("unnamed_column", "\"first\"");
        message += &format!(
            "\nhelp: if each row starts with an index, set {first}; if the extra cell ends the row, set it to \"last\""
        );
    }
    if header.separator == Separator::COMMA {
        message += "\nhelp: if the numbers have commas in them, save the file with semicolons or with quotes";
    }
    Err(data_error(message))
}

/// A line of units or descriptions, as against a row whose values are missing.
fn is_subheader(row: &[String], selected: &[usize]) -> bool {
    let cells = || selected.iter().filter_map(|&cell| row.get(cell));
    let is_word = |cell: &&String| !cell.trim().is_empty() && !is_number(cell.as_bytes(), "");
    let has_words = row.iter().filter(is_word).count() > 1;
    // Among units, `1` is that of a ratio.
    let is_value = |cell: &String| is_measurement(cell) && !(has_words && cell.trim() == "1");
    let is_stamp = |cell: &String| cell.bytes().filter(u8::is_ascii_digit).count() > 3;
    !row.iter().any(|cell| is_value(cell) || is_stamp(cell))
        && (cells().any(|cell| is_word(&cell)) || has_words)
        && !cells().all(|cell| is_measurement(cell))
        && !cells().any(|cell| is_missing_value(cell))
}

/// A line without its digits, which a restart changes.
pub(super) fn outline(line: &[u8]) -> Vec<u8> {
    let kept = |byte: &u8| !byte.is_ascii_digit() && *byte != 0;
    line.trim_ascii().iter().copied().filter(kept).collect()
}

/// The unit that most cells of a column end in, or nothing.
fn common_suffix(rows: &[Sample], cell: usize) -> String {
    let units: Vec<_> = rows
        .iter()
        .filter_map(|row| unit_after_number(row.cells.get(cell)?))
        .collect();
    let is_common =
        |unit: &&&str| 2 * units.iter().filter(|other| other == unit).count() > rows.len();
    units
        .iter()
        .find(is_common)
        .map_or(String::new(), |unit| (*unit).to_owned())
}

fn clean_unit(cell: &str) -> Option<String> {
    let cell = cell.trim();
    let bare = [('[', ']'), ('(', ')')]
        .iter()
        .find_map(|&(open, close)| cell.strip_prefix(open)?.strip_suffix(close));
    let unit = bare.unwrap_or(cell).trim();
    (!matches!(unit, "" | "-" | "1")).then(|| excerpt(unit))
}
