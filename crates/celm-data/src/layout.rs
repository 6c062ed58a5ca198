//! What the first rows say about all the others: their width, their units and what is not a row.

use super::cells::filled_width;
use super::column::Column;
use super::error::{data_error, setting};
use super::number::{
    Spelling, is_measurement, is_missing_value, is_number, is_word, unit_after_number,
};
use super::readings::{Header, MAX_SUBHEADERS, Sample};
use super::records::records;
use super::selection::{Selection, Wanted};
use super::{DecimalMark, Separator, UnnamedColumn};
use celm_base::error::Result;
use std::collections::HashSet;

const SAMPLE_ROWS: usize = 200;
#[derive(Debug)]
pub(super) struct Layout {
    pub header: Header,
    pub separator: Separator,
    pub spelling: Spelling,
    /// The selected columns, and then any others whose numbers a rule tests.
    pub columns: Vec<Column>,
    /// The place in a row of each column that is read as labels.
    pub labels: Vec<usize>,
    /// Which of `labels` are the group and the run.
    pub group: Option<usize>,
    pub run: Option<usize>,
    /// Which of `columns`, or for a text which of `labels`, each of the rules' tests reads.
    pub tested: Vec<usize>,
    /// A row has at least `min_width` cells, and none filled past `max_width`.
    pub min_width: usize,
    pub max_width: usize,
    /// Where the rows start, in bytes and in lines.
    pub offset: usize,
    pub first_line: u64,
    pub units_line: Option<u64>,
    /// The outlines of the lines above the rows, which a logger writes again when it restarts.
    pub preamble: HashSet<Vec<u8>>,
    /// The rows start with a plain number or a date, and not with a label.
    pub is_numbered: bool,
    pub warnings: Vec<String>,
}

impl Layout {
    /// All but the spelling of numbers, which may take more than the head of the file to find.
    pub fn new(head: &[u8], header: Header, selection: &Selection) -> Result<Self> {
        let separator = header.separator;
        let place = |wanted: &Wanted| wanted.find(&header.names).index();
        let mut numeric: Vec<&Wanted> = selection.columns.iter().collect();
        let mut cells: Vec<usize> = selection.columns.iter().filter_map(place).collect();
        let mut labels = Vec::new();
        let [group, run] = [&selection.group, &selection.run]
            .map(|wanted| Some(slot(&mut labels, place(wanted.as_ref()?)?)));
        let mut tested = Vec::new();
        for (test, wanted) in selection.tested.iter().enumerate() {
            let is_text = selection.rules.keep.is_text(test);
            let slots = if is_text { &mut labels } else { &mut cells };
            tested.extend(place(wanted).map(|cell| slot(slots, cell)));
            numeric.resize(cells.len(), wanted);
        }
        let mut subheaders: Vec<_> = header.rows_below(head).take(SAMPLE_ROWS).collect();
        let usual = subheaders.iter().take(2 * MAX_SUBHEADERS).next_back();
        let row_width = usual.map_or(0, |row| filled_width(&row.cells));
        // An oscilloscope puts settings beside its units, in columns that the rows do not reach.
        let reach = cells
            .iter()
            .fold(row_width, |reach, cell| reach.max(cell + 1));
        let is_units = |sample: &&Sample| {
            header.line.is_some()
                && is_subheader(&sample.cells[..sample.cells.len().min(reach)], &cells)
        };
        let count = subheaders
            .iter()
            .take(MAX_SUBHEADERS)
            .take_while(is_units)
            .count();
        let mut rows = subheaders.split_off(count);
        rows.retain(|row| row.cells.iter().any(|cell| is_measurement(cell)));
        let (offset, first_line) = subheaders
            .last()
            .map_or((header.end, header.next_line), |last| last.next);
        let mut beside_units = subheaders
            .iter()
            .flat_map(|units| units.cells.iter().skip(reach));
        let named_width = match beside_units.any(|cell| is_measurement(cell)) {
            true => reach,
            false => filled_width(&header.names),
        };

        let unnamed = unnamed_column(&header, &rows, selection)?;
        let shift = usize::from(unnamed == Some(UnnamedColumn::First));
        let units = subheaders.first().filter(|units| {
            // Blanks cannot show which unit is missing.
            !separator.is_blank_run() || units.cells.len() == header.names.len()
        });
        let is_code = |cell: &str| {
            cell.parse()
                .is_ok_and(|code| selection.rules.missing.contains(&code))
        };
        let columns = numeric.iter().zip(&cells).map(|(wanted, &named)| {
            let samples: Vec<_> = rows
                .iter()
                .filter_map(|row| row.cells.get(named + shift))
                .map(|cell| cell.trim())
                .filter(|cell| !cell.is_empty() && !is_code(cell))
                .collect();
            let unit = units.and_then(|units| units.cells.get(named));
            Column::new(
                &wanted.name,
                &header.names[named],
                unit,
                named + shift,
                &samples,
            )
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
            labels: labels.iter().map(|named| named + shift).collect(),
            group,
            run,
            tested,
            min_width: named_width + shift,
            max_width: header.names.len() + usize::from(unnamed.is_some()),
            offset,
            first_line,
            units_line: subheaders.first().map(|units| units.line),
            preamble: above.map(|(_, record)| outline(record.text)).collect(),
            is_numbered: rows
                .first()
                .map(|row| row.cells[0].trim())
                .is_some_and(|first| {
                    first.starts_with(|letter: char| letter.is_ascii_digit())
                        && unit_after_number(first).is_none()
                }),
            warnings: Vec::new(),
            header,
        };
        layout.allow_omitted_cells(&rows);
        if let ([first, .., last], None) = (rows.as_slice(), layout.header.line)
            && first
                .cells
                .iter()
                .zip(&last.cells)
                .any(|(above, below)| is_word(above) && is_measurement(below))
        {
            layout.warnings.push(format!(
                "line {} was read as data, though it has text above numbers; if it is the header, set {}",
                first.line,
                setting("header_line", &first.line.to_string())
            ));
        }
        Ok(layout)
    }

    /// Some loggers leave out empty cells at the end of a row. Elsewhere a short row is a cut one.
    fn allow_omitted_cells(&mut self, rows: &[Sample]) {
        let cells = self
            .columns
            .iter()
            .map(|column| column.cell)
            .chain(self.labels.iter().copied());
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

/// The index of `cell` in `cells`, to which it is added unless it is there.
fn slot(cells: &mut Vec<usize>, cell: usize) -> usize {
    let known = cells.iter().position(|&known| known == cell);
    known.unwrap_or_else(|| {
        cells.push(cell);
        cells.len() - 1
    })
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
    let is_text = |cell: &&String| !cell.trim().is_empty() && !is_number(cell.as_bytes(), "");
    let has_words = row.iter().filter(is_text).count() > 1;
    // Among units, `1` is that of a ratio.
    let is_value = |cell: &String| is_measurement(cell) && !(has_words && cell.trim() == "1");
    let is_stamp = |cell: &String| cell.bytes().filter(u8::is_ascii_digit).count() > 3;
    !row.iter().any(|cell| is_value(cell) || is_stamp(cell))
        && (cells().any(|cell| is_text(&cell)) || has_words)
        && !cells().all(|cell| is_measurement(cell))
        && !cells().any(|cell| is_missing_value(cell))
}

/// A line without its digits, which a restart changes.
pub(super) fn outline(line: &[u8]) -> Vec<u8> {
    let kept = |byte: &u8| !byte.is_ascii_digit() && *byte != 0;
    line.trim_ascii().iter().copied().filter(kept).collect()
}
