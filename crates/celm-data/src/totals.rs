//! Tells a spreadsheet's summary rows from data whose label only reads like one.

use super::cells::{Cell, Cells};
use super::layout::Layout;
use super::number::is_measurement;
use super::records::{is_comment, records};
use celm_base::text::cell_text;

const SUMS: [&str; 7] = [
    "total",
    "totals",
    "subtotal",
    "grand total",
    "sum",
    "summe",
    "gesamt",
];
const STATISTICS: [&str; 9] = [
    "mean",
    "average",
    "avg",
    "median",
    "mittelwert",
    "std",
    "stdev",
    "variance",
    "count",
];
/// These are also the usual names of a setting's ends.
const EXTREMES: [&str; 4] = ["min", "max", "minimum", "maximum"];

#[derive(PartialEq, Eq)]
pub(super) enum RowKind {
    Data,
    /// Data, though it could be a summary.
    Doubtful,
    Summary,
}

/// The rows below the table.
#[derive(Default)]
pub(super) struct Footer {
    /// Their lines, counted from the start of the chunk.
    lines: Vec<u64>,
    is_summary: bool,
}

impl Footer {
    /// The last rows of `tail` that each have a summary's label, which no other row has.
    pub fn find(tail: &[u8], layout: &Layout) -> Self {
        let rows = records(tail, layout.separator, 0).filter_map(|(line, record)| {
            let cells: Vec<_> = Cells::new(record.text, layout.separator).collect();
            let has_number = |at| {
                cells
                    .get(at)
                    .is_some_and(|cell: &Cell<'_>| is_measurement(&cell_text(cell)))
            };
            let label = label(&cells);
            let is_row = label.is_some() || layout.columns.iter().all(|each| has_number(each.cell));
            (is_row && !is_comment(record.text)).then_some((line, label))
        });
        let rows: Vec<_> = rows.collect();
        let is_unique = |label| rows.iter().filter(|row| row.1 == label).count() == 1;
        let mut footer = Self::default();
        for &(line, label) in rows.iter().rev() {
            let Some(word) = label.filter(|_| is_unique(label)) else {
                break;
            };
            footer.lines.push(line);
            footer.is_summary |= layout.is_numbered || !EXTREMES.contains(&word);
        }
        footer
    }

    pub fn kind_of(&self, line: u64, cells: &[Cell<'_>], layout: &Layout) -> RowKind {
        let Some(label) = label(cells) else {
            return RowKind::Data;
        };
        let (is_below, is_sum) = (self.lines.contains(&line), SUMS.contains(&label));
        // Among numbers or dates, `Total` is no label of a row, wherever it stands.
        if (is_below && self.is_summary) || (is_sum && layout.is_numbered) {
            RowKind::Summary
        } else if is_below || is_sum || layout.is_numbered {
            RowKind::Doubtful
        } else {
            RowKind::Data
        }
    }
}

/// The first filled cell, if it is what a summary would be called.
fn label(cells: &[Cell<'_>]) -> Option<&'static str> {
    let cell = cells
        .iter()
        .map(|cell| cell.trim_ascii())
        .find(|cell| !cell.is_empty())?;
    let cell = cell.strip_suffix(b":").unwrap_or(cell);
    let mut words = SUMS.iter().chain(&STATISTICS).chain(&EXTREMES);
    words
        .find(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
        .copied()
}
