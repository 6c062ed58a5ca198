//! Every cell of a row as text, for a caller that repeats it.

use super::DecimalMark;
use super::cells::Cells;
use super::chunks::Chunk;
use super::layout::Layout;
use super::records::records;
use super::source::Numbers;
use celm_base::text::cell_text;

/// The names of all columns. A column with none is called by its position.
pub(super) fn names(layout: &Layout) -> Vec<String> {
    let name = |(index, name): (usize, &String)| match name.trim() {
        "" => format!("#{}", index + 1),
        name => name.to_owned(),
    };
    layout.header.names.iter().enumerate().map(name).collect()
}

/// A cell under each name, for the rows that start on `lines` of the chunk. Numbers get a decimal
/// point, as they will stand between commas.
pub(super) fn of_text(layout: &Layout, chunk: &Chunk, lines: &[u32]) -> Vec<Vec<String>> {
    let mut lines = lines.iter().peekable();
    let rows = records(&chunk.text, layout.separator, 0)
        .filter(|(line, _)| lines.next_if(|&&next| u64::from(next) == *line).is_some());
    let text = |cell: &[u8]| {
        let text = cell_text(cell).trim().to_owned();
        let is_foreign = text.contains(',') || layout.spelling.mark == DecimalMark::Comma;
        match layout.spelling.read(cell, "") {
            Ok(number) if is_foreign && text.contains([',', '.']) => number.to_string(),
            _ => text,
        }
    };
    let row = |record| {
        let mut cells: Vec<_> = Cells::new(record, layout.separator)
            .map(|cell| text(&cell))
            .collect();
        cells.resize(layout.header.names.len(), String::new());
        cells
    };
    rows.map(|(_, record)| row(record.text)).collect()
}

/// Likewise for the rows of `numbers` that lie between `bounds`.
pub(super) fn of_numbers(layout: &Layout, numbers: &Numbers, bounds: &[usize]) -> Vec<Vec<String>> {
    let row = |ends: &[usize]| {
        let text = |(column, &value): (usize, &f64)| match numbers.label(column, value) {
            Some(label) => label.to_owned(),
            None => value.to_string(),
        };
        let values = numbers.values[ends[0]..ends[1]].iter();
        let mut cells: Vec<_> = values.enumerate().map(text).collect();
        cells.resize(layout.header.names.len(), String::new());
        cells
    };
    bounds.windows(2).map(row).collect()
}
