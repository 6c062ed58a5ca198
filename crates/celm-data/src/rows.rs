//! Parses one chunk of records into rows of numbers.

use super::cells::{Cell, Cells, texts};
use super::chunks::Chunk;
use super::column::Column;
use super::error::MAX_LINE_BYTES;
use super::labels::{Labels, NO_LABEL};
use super::layout::{Layout, outline};
use super::number::{Unreadable, is_number, switch};
use super::parsed::{EMPTY, Fatal, Parsed, wrong_width};
use super::records::{Record, first_record, is_comment, is_rule, line_end_length};
use super::selection::{Selection, Wanted};
use super::tally::Ignored;
use super::totals::{Footer, RowKind};
use super::{DecimalMark, Separator};
use celm_base::text::{cell_text, excerpt};

/// Why a record is not a row with a number in every column.
enum Failure {
    Ignored(Ignored),
    /// No cell can be trusted.
    Broken(String),
    Unreadable(String),
    Empty,
    Fatal(Fatal),
}

/// Where a cell goes among a row's values, and among its labels.
#[derive(Clone, Copy, Default)]
struct Role {
    value: Option<usize>,
    label: Option<usize>,
}

/// The row that is being read.
struct Row {
    values: Vec<f64>,
    labels: Vec<u64>,
    hashers: Vec<Labels>,
}

pub(super) struct Parser<'a> {
    layout: &'a Layout,
    selection: &'a Selection,
    roles: Vec<Role>,
}

impl<'a> Parser<'a> {
    pub fn new(layout: &'a Layout, selection: &'a Selection) -> Self {
        let mut roles = vec![Role::default(); layout.max_width];
        for (slot, column) in layout.columns.iter().enumerate() {
            roles[column.cell].value = Some(slot);
        }
        for (slot, &cell) in layout.labels.iter().enumerate() {
            roles[cell].label = Some(slot);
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
        let mut parsed = Parsed::with_capacity(layout, text.len() / (6 * layout.max_width));
        let mut row = Row {
            values: vec![0.0; layout.columns.len()],
            labels: vec![NO_LABEL; layout.labels.len()],
            hashers: vec![Labels::new(layout.spelling); layout.labels.len()],
        };
        let mut cells = Vec::new();
        while !text.is_empty() {
            if is_plain && let Some(length) = self.quick_row(text, &mut row) {
                parsed.push(&row.values, &row.labels);
                parsed.lines += 1;
                text = &text[length..];
                continue;
            }
            let (record, line) = (first_record(text, layout.separator), parsed.lines);
            cells.clear();
            cells.extend(Cells::new(record.text, layout.separator));
            let kind = footer.kind_of(line.into(), &cells, layout);
            match self.careful_row(&record, &cells, &mut row) {
                _ if kind == RowKind::Summary && record.text.len() <= MAX_LINE_BYTES => {
                    parsed.ignored.push((line, Ignored::Totals));
                }
                Ok(()) | Err(Failure::Empty) => {
                    parsed.push(&row.values, &row.labels);
                    parsed.unended = (!record.has_line_end()).then_some(line);
                    if kind == RowKind::Doubtful {
                        parsed.doubtful.get_or_insert(line);
                    }
                }
                Err(Failure::Unreadable(reason)) => {
                    parsed.blame(reason, false);
                    parsed.push(&row.values, &row.labels);
                }
                Err(Failure::Broken(reason)) => parsed.push_broken(layout, reason),
                Err(Failure::Ignored(what)) => parsed.ignored.push((line, what)),
                Err(Failure::Fatal(fatal)) => {
                    parsed.fatal = Some(fatal);
                    break;
                }
            }
            parsed.lines += record.lines as u32;
            text = &text[record.length..];
        }
        parsed
    }

    /// Reads a full line of plain numbers in one pass, and gives its length.
    /// `None` leaves the line to [`Self::careful_row`], which would agree on any line read here.
    fn quick_row(&self, text: &[u8], row: &mut Row) -> Option<usize> {
        let layout = self.layout;
        let Separator::Character(separator) = layout.separator else {
            return None;
        };
        // Comments and summaries start otherwise.
        if !matches!(text[0], b'0'..=b'9' | b'-' | b'+' | b'.') {
            return None;
        }
        let ends_cell = |&byte: &u8| byte == separator || matches!(byte, b'\n' | b'\r' | b'"');
        let fills = self.selection.rules.fill;
        let mut at = 0;
        for (index, role) in self.roles.iter().enumerate() {
            let cell = &text[at..];
            let length = match role.value {
                None => cell.iter().position(ends_cell)?,
                Some(slot) if fills && ends_cell(cell.first()?) => {
                    row.values[slot] = EMPTY;
                    0
                }
                Some(slot) if layout.spelling.mark == DecimalMark::Point => {
                    let space = usize::from(cell.first() == Some(&b' '));
                    let (value, length) =
                        fast_float2::parse_partial::<f64, _>(&cell[space..]).ok()?;
                    row.values[slot] = value.is_finite().then_some(value + 0.0)?;
                    space + length
                }
                Some(slot) => {
                    let length = cell.iter().position(ends_cell)?;
                    row.values[slot] = layout.spelling.read(&cell[..length], "").ok()?;
                    length
                }
            };
            if let Some(slot) = role.label {
                row.labels[slot] = row.hashers[slot].hash(&cell[..length]);
            }
            at += length;
            let more = *text.get(at)? == separator;
            at += usize::from(more);
            if !more || index + 1 == self.roles.len() {
                let end = line_end_length(&text[at..]);
                let whole = end > 0 && index + 1 >= layout.min_width && at <= MAX_LINE_BYTES;
                return whole.then_some(at + end);
            }
        }
        None
    }

    fn careful_row(
        &self,
        record: &Record<'_>,
        cells: &[Cell<'_>],
        row: &mut Row,
    ) -> Result<(), Failure> {
        let layout = self.layout;
        if record.text.len() > MAX_LINE_BYTES {
            return Err(Failure::Fatal(Fatal::LineTooLong));
        }
        let is_comment = is_comment(record.text);
        let failure = match self.read_cells(record, cells, row) {
            Ok(()) if !is_comment => return Ok(()),
            Ok(()) => return Err(Failure::Ignored(Ignored::Comment)),
            Err(failure) => failure,
        };
        // A lone `""` is how one column writes a missing value.
        let is_blank = |cell: &Cell<'_>| cell.iter().all(|byte| b" \t\x1a".contains(byte));
        if cells.iter().all(is_blank) && record.text != b"\"\"" && !record.open_quote {
            return Err(Failure::Ignored(Ignored::Blank));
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
            None if is_comment || is_rule(record.text) => Failure::Ignored(Ignored::Comment),
            None if (has_words || !has_digits)
                && !outline.is_empty()
                && layout.preamble.contains(&outline) =>
            {
                Failure::Ignored(Ignored::Restart)
            }
            None => failure,
        })
    }

    /// Reads every cell that it can, and gives the first failure.
    fn read_cells(
        &self,
        record: &Record<'_>,
        cells: &[Cell<'_>],
        row: &mut Row,
    ) -> Result<(), Failure> {
        let layout = self.layout;
        let broken = |reason: String| Err(Failure::Broken(reason));
        if record.open_quote {
            return broken("a quote is never closed".into());
        }
        if matches!(record.text.last(), Some(0 | 0xff)) && !record.has_line_end() {
            return broken("it is cut off".into());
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
            return broken(wrong_width(cells.len(), expected));
        }
        for (slot, &cell) in layout.labels.iter().enumerate() {
            row.labels[slot] = row.hashers[slot].hash(&cells[cell]);
        }
        let mut outcome = Ok(());
        for (value, column) in row.values.iter_mut().zip(&layout.columns) {
            let read = self.read_cell(&cells[column.cell], column);
            *value = match read {
                Ok(number) => number,
                Err(Failure::Empty) => EMPTY,
                Err(_) => f64::NAN,
            };
            // An empty cell may yet be filled, so any other failure counts for more.
            if outcome.is_ok() || (matches!(outcome, Err(Failure::Empty)) && value.is_nan()) {
                outcome = read.map(drop);
            }
        }
        outcome
    }

    fn read_cell(&self, cell: &[u8], column: &Column) -> Result<f64, Failure> {
        if let Some((state, _)) = column.switch.and_then(|_| switch(cell)) {
            return Ok(state);
        }
        let (name, spelling) = (&column.name, self.layout.spelling);
        let text = || excerpt(cell_text(cell).trim());
        let needs_scale = |bare: f64| bare != 0.0 && !self.selection.rules.missing.contains(&bare);
        let is_bare = || spelling.read(cell, "").is_ok_and(needs_scale);
        if let Some(scaled) = column.scaled.as_ref().filter(|_| is_bare()) {
            let (name, bare, scaled) = (name.clone(), text(), scaled.clone());
            return Err(Failure::Fatal(Fatal::MixedScales { name, bare, scaled }));
        }
        spelling.read(cell, &column.suffix).map_err(|why| {
            let fault = match why {
                Unreadable::Ambiguous => return Failure::Fatal(Fatal::Ambiguous(text())),
                Unreadable::Empty => return Failure::Empty,
                Unreadable::NotFinite => "which is not finite",
                Unreadable::NotANumber if is_number(cell, &column.suffix) => {
                    "whose decimal mark is not the file's"
                }
                Unreadable::NotANumber => "which is not a number",
            };
            Failure::Unreadable(format!("`{name}` is `{}`, {fault}", text()))
        })
    }

    /// Recognises the header that a logger writes again after a restart, even at the end of a
    /// line that the restart cut short.
    fn as_header(&self, line: &[u8]) -> Option<Failure> {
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
            (false, _) => Some(Failure::Ignored(Ignored::Restart)),
            // A comment may mention the columns in any order, and a cut line adds cells before them.
            (true, _) if is_comment && names.len() != header.names.len() => None,
            (true, _)
                if names.len() > header.names.len() && names.ends_with(&header.names[1..]) =>
            {
                None
            }
            (true, _) => Some(Failure::Fatal(Fatal::ColumnsChange)),
        }
    }
}
