//! One chunk's rows as they stand in the file, before any is left out.

use super::column::Column;
use super::decimal;
use super::error::{count, data_error, line_too_long};
use super::labels::{self, Labels, NO_LABEL};
use super::layout::Layout;
use super::source::Numbers;
use super::tally::Ignored;
use celm_base::error::Error;
use celm_base::text::excerpt;

/// The value of an empty cell. An unreadable one is NaN, and all others are finite.
pub(super) const EMPTY: f64 = f64::INFINITY;

/// Its line numbers count from 0, as earlier chunks may not be parsed yet.
#[derive(Default)]
pub(super) struct Parsed {
    /// For each row: a value for each of the layout's columns, a hash for each of its labels, and
    /// the line.
    pub values: Vec<f64>,
    pub labels: Vec<u64>,
    pub row_lines: Vec<u32>,
    /// The text of each row, if it is wanted.
    pub cells: Vec<Vec<String>>,
    /// Why the first NaN of a row is one, for each row that has any.
    pub faults: Vec<Fault>,
    pub ignored: Vec<(u32, Ignored)>,
    /// The last line, if it is a row and has no line end.
    pub unended: Option<u32>,
    /// The first row that was read as data, though it could be a summary.
    pub doubtful: Option<u32>,
    pub lines: u32,
    /// What stopped the parser, on the line after the last one counted.
    pub fatal: Option<Fatal>,
}

pub(super) struct Fault {
    pub line: u32,
    pub reason: String,
    /// None of the row's cells can be trusted.
    pub is_whole: bool,
}

impl Parsed {
    pub fn with_capacity(layout: &Layout, rows: usize) -> Self {
        Self {
            values: Vec::with_capacity(rows * layout.columns.len()),
            labels: Vec::with_capacity(rows * layout.labels.len()),
            row_lines: Vec::with_capacity(rows),
            ..Self::default()
        }
    }

    /// Takes the selected columns from the rows of `numbers` that lie between `bounds`.
    /// Where empty cells are to be filled, NaN is one.
    pub fn from_numbers(layout: &Layout, fills: bool, numbers: &Numbers, bounds: &[usize]) -> Self {
        let mut hasher = Labels::new(layout.spelling);
        let mut parsed = Self::with_capacity(layout, bounds.len());
        for cells in bounds
            .windows(2)
            .map(|ends| &numbers.values[ends[0]..ends[1]])
        {
            if cells.len() == layout.max_width {
                // Adding zero turns −0 into 0, as in a file.
                let text = |cell: usize| numbers.label(cell, cells[cell]);
                let value = |column: &Column| match cells[column.cell] {
                    _ if text(column.cell).is_some() => f64::NAN,
                    value if value.is_finite() => value + 0.0,
                    value if value.is_nan() && fills => EMPTY,
                    _ => f64::NAN,
                };
                if let Some(column) = layout.columns.iter().find(|each| value(each).is_nan()) {
                    let (name, cell) = (&column.name, cells[column.cell]);
                    let reason = match text(column.cell) {
                        Some(text) => format!("`{name}` is `{}`, which is text", excerpt(text)),
                        None => format!("`{name}` is `{cell}`, which is not finite"),
                    };
                    parsed.blame(reason, false);
                }
                let label = |&cell: &usize| match (text(cell), cells[cell]) {
                    (Some(text), _) => hasher.hash(text.as_bytes()),
                    (None, value) if value.is_nan() && fills => NO_LABEL,
                    (None, value) => labels::of_number(value),
                };
                parsed.values.extend(layout.columns.iter().map(value));
                parsed.labels.extend(layout.labels.iter().map(label));
                parsed.row_lines.push(parsed.lines);
            } else {
                parsed.push_broken(layout, wrong_width(cells.len(), layout.max_width));
            }
            parsed.lines += 1;
        }
        parsed
    }

    pub fn push(&mut self, values: &[f64], labels: &[u64]) {
        self.values.extend_from_slice(values);
        self.labels.extend(labels);
        self.row_lines.push(self.lines);
    }

    pub fn push_broken(&mut self, layout: &Layout, reason: String) {
        self.blame(reason, true);
        self.values.extend(layout.columns.iter().map(|_| f64::NAN));
        self.labels.extend(layout.labels.iter().map(|_| NO_LABEL));
        self.row_lines.push(self.lines);
    }

    pub fn blame(&mut self, reason: String, is_whole: bool) {
        self.faults.push(Fault {
            line: self.lines,
            reason,
            is_whole,
        });
    }
}

pub(super) fn wrong_width(cells: usize, expected: usize) -> String {
    format!(
        "it has {} instead of {expected}",
        count(cells as u64, "cell")
    )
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
