//! Parses one chunk of records into rows of numbers.

use super::block::Block;
use super::cells::{Cell, Cells, texts};
use super::chunks::Chunk;
use super::error::{MAX_LINE_BYTES, data_error, line_too_long};
use super::layout::{Column, Layout, outline};
use super::number::{Spelling, Unreadable, is_number, switch};
use super::records::{Record, first_record, is_comment, is_rule, line_end_length};
use super::selection::{Selection, Wanted};
use super::summary::{Ignored, Tally, count};
use super::totals::{Footer, RowKind};
use super::{DecimalMark, Separator, decimal};
use celm_base::error::Error;
use celm_base::text::{cell_text, excerpt};

/// A chunk's rows. Its line numbers count from 0, as earlier chunks may not be parsed yet.
pub(super) struct Parsed {
    pub rows: Block,
    pub lines: u64,
    pub tally: Tally,
    /// What stopped the parser, on the line after the last one counted.
    pub fatal: Option<Fatal>,
}

pub(super) enum Fatal {
    LineTooLong,
    Ambiguous(String),
    /// A bare number, in a column with a cell such as `33.6k`.
    MixedScales {
        name: String,
        bare: String,
        scaled: String,
    },
    ColumnsChange,
}

impl Fatal {
    pub fn at_line(&self, line: u64) -> Error {
        match self {
            Self::LineTooLong => line_too_long(line),
            Self::Ambiguous(cell) => decimal::ambiguity(line, cell),
            Self::MixedScales { name, bare, scaled } => data_error(format!(
                "line {line}: `{name}` is `{bare}` here and `{scaled}` in another row, so its scale is ambiguous\n\
                 help: write the whole column as plain numbers in one unit"
            )),
            Self::ColumnsChange => data_error(format!(
                "line {line}: a second header has the columns in other places; split the file there"
            )),
        }
    }
}

enum NotARow {
    Ignored(Ignored),
    Unreadable(String),
    /// Unreadable, as a wanted cell is empty.
    Empty(String),
    Fatal(Fatal),
}

/// What the quick path does with each cell of a row.
#[derive(Clone, Copy)]
enum Role {
    Unused,
    Value(usize),
}

pub(super) struct Parser<'a> {
    layout: &'a Layout,
    selection: &'a Selection,
    roles: Vec<Role>,
}

impl<'a> Parser<'a> {
    pub fn new(layout: &'a Layout, selection: &'a Selection) -> Self {
        let mut roles = vec![Role::Unused; layout.max_width];
        for (slot, column) in layout.columns.iter().enumerate() {
            roles[column.cell] = Role::Value(slot);
        }
        Self {
            layout,
            selection,
            roles,
        }
    }

    pub fn parse(&self, chunk: &Chunk) -> Parsed {
        let (layout, mut text) = (self.layout, chunk.text.as_slice());
        let footer = Footer::find(if chunk.is_last { text } else { &[] }, layout);
        // The quick path takes any bare number.
        let is_plain = layout.columns.iter().all(|column| column.scaled.is_none());
        let mut parsed = Parsed::new(layout, text.len() / (6 * layout.max_width));
        let mut row = vec![0.0; layout.columns.len()];
        let mut labels = Labels {
            spelling: layout.spelling,
            last: Vec::new(),
            hash: 0,
        };
        let mut cells = Vec::new();
        while !text.is_empty() {
            if is_plain && let Some((length, label)) = self.quick_row(text, &mut row) {
                parsed.push(&row, label.map(|label| labels.hash(label)));
                parsed.lines += 1;
                text = &text[length..];
                continue;
            }
            let record = first_record(text, layout.separator);
            cells.clear();
            cells.extend(Cells::new(record.text, layout.separator));
            let kind = footer.kind_of(parsed.lines, &cells, layout);
            match self.careful_row(&record, &cells, &mut row) {
                _ if kind == RowKind::Summary && record.text.len() <= MAX_LINE_BYTES => {
                    parsed.tally.ignore(Ignored::Totals, parsed.lines)
                }
                Ok(()) => {
                    parsed.push(&row, layout.group.map(|cell| labels.hash(&cells[cell])));
                    parsed.tally.unended = (!record.has_line_end()).then_some(parsed.lines);
                    if kind == RowKind::Doubtful {
                        parsed.tally.doubtful.get_or_insert(parsed.lines);
                    }
                }
                Err(NotARow::Ignored(what)) => parsed.tally.ignore(what, parsed.lines),
                Err(NotARow::Unreadable(reason)) => self.skip(&mut parsed, reason),
                Err(NotARow::Empty(reason)) => {
                    parsed.tally.gaps += 1;
                    self.skip(&mut parsed, reason);
                }
                Err(NotARow::Fatal(fatal)) => {
                    parsed.fatal = Some(fatal);
                    break;
                }
            }
            parsed.lines += record.lines;
            text = &text[record.length..];
        }
        parsed.tally.measure(&parsed.rows);
        parsed
    }

    /// Takes the selected columns from the rows of `values` that lie between `bounds`.
    pub fn select(&self, values: &[f64], bounds: &[usize]) -> Parsed {
        let Layout {
            columns,
            group,
            max_width,
            ..
        } = self.layout;
        let mut parsed = Parsed::new(self.layout, bounds.len());
        let mut row = Vec::new();
        for cells in bounds.windows(2).map(|ends| &values[ends[0]..ends[1]]) {
            let is_bad = |column: &&Column| !cells[column.cell].is_finite();
            if cells.len() != *max_width {
                self.skip(&mut parsed, wrong_width(cells.len(), *max_width));
            } else if let Some(Column { name, cell, .. }) = columns.iter().find(is_bad) {
                let reason = format!("`{name}` is `{}`, which is not finite", cells[*cell]);
                self.skip(&mut parsed, reason);
            } else {
                // Adding zero turns −0 into 0, as in a file.
                row.clear();
                row.extend(columns.iter().map(|column| cells[column.cell] + 0.0));
                parsed.push(
                    &row,
                    group.map(|cell| fnv((cells[cell] + 0.0).to_le_bytes())),
                );
            }
            parsed.lines += 1;
        }
        parsed.tally.measure(&parsed.rows);
        parsed
    }

    fn skip(&self, parsed: &mut Parsed, reason: String) {
        parsed.tally.skip(parsed.lines, reason);
        if self.selection.keep_unreadable {
            let row = vec![f64::NAN; self.layout.columns.len()];
            parsed.push(&row, self.layout.group.map(|_| 0));
        }
    }

    /// Reads a full line of plain numbers in one pass, and gives its length and group label.
    /// `None` leaves the line to [`Self::careful_row`], which would agree on any line read here.
    fn quick_row<'t>(&self, text: &'t [u8], row: &mut [f64]) -> Option<(usize, Option<&'t [u8]>)> {
        let layout = self.layout;
        let Separator::Character(separator) = layout.separator else {
            return None;
        };
        // Comments and summaries start otherwise.
        if !matches!(text[0], b'0'..=b'9' | b'-' | b'+' | b'.') {
            return None;
        }
        let cell_length = |cell: &[u8]| {
            cell.iter()
                .position(|&byte| byte == separator || matches!(byte, b'\n' | b'\r' | b'"'))
        };
        let (mut at, mut label) = (0, None);
        for (index, role) in self.roles.iter().enumerate() {
            let cell = &text[at..];
            let length = match *role {
                Role::Unused => cell_length(cell)?,
                Role::Value(slot) if layout.spelling.mark == DecimalMark::Point => {
                    let space = usize::from(cell.first() == Some(&b' '));
                    let (value, length) =
                        fast_float2::parse_partial::<f64, _>(&cell[space..]).ok()?;
                    row[slot] = value.is_finite().then_some(value + 0.0)?;
                    space + length
                }
                Role::Value(slot) => {
                    let length = cell_length(cell)?;
                    row[slot] = layout.spelling.read(&cell[..length], "").ok()?;
                    length
                }
            };
            if layout.group == Some(index) {
                label = Some(Some(&cell[..length]).filter(|label| !label.trim_ascii().is_empty())?);
            }
            at += length;
            let more = *text.get(at)? == separator;
            at += usize::from(more);
            if !more || index + 1 == self.roles.len() {
                let end = line_end_length(&text[at..]);
                let whole = end > 0 && index + 1 >= layout.min_width && at <= MAX_LINE_BYTES;
                return whole.then_some((at + end, label));
            }
        }
        None
    }

    fn careful_row(
        &self,
        record: &Record<'_>,
        cells: &[Cell<'_>],
        row: &mut [f64],
    ) -> Result<(), NotARow> {
        let layout = self.layout;
        if record.text.len() > MAX_LINE_BYTES {
            return Err(NotARow::Fatal(Fatal::LineTooLong));
        }
        let is_comment = is_comment(record.text);
        let failure = match self.read_cells(record, cells, row) {
            Ok(()) if !is_comment => return Ok(()),
            Ok(()) => return Err(NotARow::Ignored(Ignored::Comment)),
            Err(failure) => failure,
        };
        // A lone `""` is how one column writes a missing value.
        let is_blank = |cell: &Cell<'_>| cell.iter().all(|byte| b" \t\x1a".contains(byte));
        if cells.iter().all(is_blank) && record.text != b"\"\"" && !record.open_quote {
            return Err(NotARow::Ignored(Ignored::Blank));
        }
        let outline = outline(record.text);
        let has_words = outline
            .iter()
            .filter(|byte| byte.is_ascii_alphabetic())
            .count()
            > 2;
        let has_digits = record.text.iter().any(u8::is_ascii_digit);
        Err(match self.as_header(record.text) {
            Some(outcome) => outcome,
            None if is_comment || is_rule(record.text) => NotARow::Ignored(Ignored::Comment),
            None if (has_words || !has_digits)
                && !outline.is_empty()
                && layout.preamble.contains(&outline) =>
            {
                NotARow::Ignored(Ignored::Restart)
            }
            None => failure,
        })
    }

    fn read_cells(
        &self,
        record: &Record<'_>,
        cells: &[Cell<'_>],
        row: &mut [f64],
    ) -> Result<(), NotARow> {
        let layout = self.layout;
        let unreadable = |reason: String| Err(NotARow::Unreadable(reason));
        if record.open_quote {
            return unreadable("a quote is never closed".into());
        }
        if matches!(record.text.last(), Some(0 | 0xff)) && !record.has_line_end() {
            return unreadable("it is cut off".into());
        }
        let mut extra = cells
            .iter()
            .skip(layout.max_width)
            .map(|cell| cell.trim_ascii());
        // With no header to go by, words beside a row are a note.
        let is_note = |first: u8| {
            first == b'#' || (layout.header.line.is_none() && first.is_ascii_alphabetic())
        };
        let too_long = extra
            .find(|cell| !cell.is_empty())
            .is_some_and(|cell| !is_note(cell[0]));
        if cells.len() < layout.min_width || too_long {
            let expected = if too_long {
                layout.max_width
            } else {
                layout.min_width
            };
            return unreadable(wrong_width(cells.len(), expected));
        }
        for (value, column) in row.iter_mut().zip(&layout.columns) {
            *value = self.read_cell(&cells[column.cell], column)?;
        }
        match layout.group {
            Some(cell) if cells[cell].trim_ascii().is_empty() => {
                unreadable("its group is empty".into())
            }
            _ => Ok(()),
        }
    }

    fn read_cell(&self, cell: &[u8], column: &Column) -> Result<f64, NotARow> {
        if let Some((state, _)) = column.switch.and_then(|_| switch(cell)) {
            return Ok(state);
        }
        let (name, spelling) = (&column.name, self.layout.spelling);
        let text = || excerpt(cell_text(cell).trim());
        let is_bare = || spelling.read(cell, "").is_ok_and(|bare| bare != 0.0);
        if let Some(scaled) = column.scaled.as_ref().filter(|_| is_bare()) {
            let (name, bare, scaled) = (name.clone(), text(), scaled.clone());
            return Err(NotARow::Fatal(Fatal::MixedScales { name, bare, scaled }));
        }
        spelling.read(cell, &column.suffix).map_err(|why| {
            let fault = match why {
                Unreadable::Ambiguous => return NotARow::Fatal(Fatal::Ambiguous(text())),
                Unreadable::Empty => return NotARow::Empty(format!("`{name}` is empty")),
                Unreadable::NotFinite => "which is not finite",
                Unreadable::NotANumber if is_number(cell, &column.suffix) => {
                    "whose decimal mark is not the file's"
                }
                Unreadable::NotANumber => "which is not a number",
            };
            NotARow::Unreadable(format!("`{name}` is `{}`, {fault}", text()))
        })
    }

    /// Recognises the header that a logger writes again after a restart, even at the end of a
    /// line that the restart cut short.
    fn as_header(&self, line: &[u8]) -> Option<NotARow> {
        let header = &self.layout.header;
        header.line?;
        let (mut names, is_comment) = (texts(line, header.separator), is_comment(line));
        if is_comment {
            names[0] = names[0].trim_start_matches(['#', '/', ' ']).to_owned();
            if names[0].is_empty() && names.len() > header.names.len() {
                names.remove(0);
            }
        }
        let mut moved = false;
        for wanted in self.selection.all() {
            moved |= Some(wanted.find(&names).index()?) != wanted.find(&header.names).index();
        }
        let is_named = |wanted: &Wanted| wanted.position().is_none();
        match (moved, self.selection.all().any(is_named)) {
            (false, false) if names != header.names => None,
            (false, _) => Some(NotARow::Ignored(Ignored::Restart)),
            // A comment may mention the columns in any order, and a cut line adds cells before them.
            (true, _) if is_comment && names.len() != header.names.len() => None,
            (true, _)
                if names.len() > header.names.len() && names.ends_with(&header.names[1..]) =>
            {
                None
            }
            (true, _) => Some(NotARow::Fatal(Fatal::ColumnsChange)),
        }
    }
}

fn wrong_width(cells: usize, expected: usize) -> String {
    format!(
        "it has {} instead of {expected}",
        count(cells as u64, "cell")
    )
}

impl Parsed {
    fn new(layout: &Layout, capacity: usize) -> Self {
        Self {
            rows: Block::with_capacity(layout.columns.len(), 0, capacity),
            lines: 0,
            tally: Tally::new(layout.columns.len()),
            fatal: None,
        }
    }

    fn push(&mut self, row: &[f64], group: Option<u64>) {
        self.rows.values.extend_from_slice(row);
        self.rows.groups.extend(group);
        self.rows.lines.push(self.lines);
    }
}

/// Hashes group labels, which mostly repeat from row to row.
struct Labels {
    spelling: Spelling,
    last: Vec<u8>,
    hash: u64,
}

impl Labels {
    fn hash(&mut self, label: &[u8]) -> u64 {
        if label != self.last {
            label.clone_into(&mut self.last);
            self.hash = match self.spelling.read(label, "") {
                // Longer serial numbers would round to the same f64.
                Ok(number) if number.abs() < 1e15 => fnv(number.to_le_bytes()),
                _ => fnv(cell_text(label).trim().to_lowercase().bytes()),
            };
        }
        self.hash
    }
}

/// The FNV-1a hash.
fn fnv(bytes: impl IntoIterator<Item = u8>) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, step)
}
