//! What one column's first cells say about the others: a unit, or the words of a switch.

use super::number::{is_measurement, switch, unit_after_number};
use celm_base::text::excerpt;

/// SI prefixes, as people type them, and the per cent.
const FACTORS: [char; 11] = ['p', 'n', 'u', 'µ', 'μ', 'm', 'k', 'K', 'M', 'G', '%'];

#[derive(Debug)]
pub(super) struct Column {
    pub name: String,
    pub header: String,
    /// Its place in a row.
    pub cell: usize,
    /// The unit that each of its cells ends in, if any.
    pub suffix: String,
    /// A cell such as `33.6k`, if the suffix may be a factor that a bare number lacks.
    pub scaled: Option<String>,
    pub unit: Option<String>,
    /// The words for 0 and 1, if it holds a switch's state.
    pub switch: Option<[&'static str; 2]>,
}

impl Column {
    /// `unit` is the cell below the header, if that line has units. `samples` are filled cells.
    pub fn new(
        name: &str,
        header: &str,
        unit: Option<&String>,
        cell: usize,
        samples: &[&str],
    ) -> Self {
        let suffix = common_suffix(samples);
        let is_scaled = |cell: &&&str| suffix.starts_with(FACTORS) && cell.ends_with(&suffix);
        Self {
            name: excerpt(name),
            header: header.trim().to_owned(),
            cell,
            unit: unit
                .and_then(|unit| clean_unit(unit))
                .or_else(|| clean_unit(&suffix)),
            scaled: samples.iter().find(is_scaled).map(|cell| excerpt(cell)),
            switch: switch_words(samples),
            suffix,
        }
    }
}

/// The unit that most cells of a column end in, or nothing.
fn common_suffix(cells: &[&str]) -> String {
    let units = cells.iter().filter_map(|cell| unit_after_number(cell));
    let units: Vec<_> = units.collect();
    let is_common =
        |unit: &&&str| 2 * units.iter().filter(|other| other == unit).count() > cells.len();
    units
        .iter()
        .find(is_common)
        .map_or(String::new(), |unit| (*unit).to_owned())
}

/// The words of a column that holds only two states. Among other numbers, `Off` need not mean 0.
fn switch_words(cells: &[&str]) -> Option<[&'static str; 2]> {
    let is_state = |cell: &&str| matches!(*cell, "0" | "1") || switch(cell.as_bytes()).is_some();
    let only_states = cells
        .iter()
        .all(|cell| is_state(cell) || !is_measurement(cell));
    let (_, words) = cells.iter().find_map(|cell| switch(cell.as_bytes()))?;
    only_states.then_some(words)
}

fn clean_unit(cell: &str) -> Option<String> {
    let cell = cell.trim();
    let bare = [('[', ']'), ('(', ')')]
        .iter()
        .find_map(|&(open, close)| cell.strip_prefix(open)?.strip_suffix(close));
    let unit = bare.unwrap_or(cell).trim();
    (!matches!(unit, "" | "-" | "1")).then(|| excerpt(unit))
}
