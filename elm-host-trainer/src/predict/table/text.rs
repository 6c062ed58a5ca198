//! The lines of CSV that hold predictions.

use super::{Options, Prediction};
use std::fmt::Write as _;

/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// The header, with `results` after any `kept` columns. A result whose name is taken gets a suffix.
pub(super) fn header(kept: &[String], results: &[String]) -> String {
    let mut names = kept.to_vec();
    for name in results {
        let mut name = name.clone();
        while names.contains(&name) {
            name += "_predicted";
        }
        names.push(name);
    }
    let mut text = String::new();
    names
        .iter()
        .for_each(|name| push_cell(&mut text, name, true));
    text.pop();
    text + "\n"
}

/// A line of `columns` results for each row, after its `kept` cells if there are any.
pub(super) fn lines(
    rows: &[Option<Prediction>],
    kept: &[Vec<String>],
    options: &Options,
    columns: usize,
) -> String {
    let mut text = String::new();
    for (index, row) in rows.iter().enumerate() {
        for cell in kept.get(index).into_iter().flatten() {
            push_cell(&mut text, cell, cell.parse::<f64>().is_err());
        }
        match row {
            Some(row) => {
                let slopes = row.jacobian.iter().filter(|_| options.jacobian);
                for &number in row.values.iter().chain(slopes) {
                    push_number(&mut text, number);
                    text.push(',');
                }
                if options.flags {
                    text.push(if row.clamped { '1' } else { '0' });
                } else {
                    text.pop();
                }
            }
            // Most readers would drop a blank line, and so shift the rows below it.
            None if columns == 1 && kept.is_empty() => text += "\"\"",
            None => text += &",".repeat(columns - 1),
        }
        text.push('\n');
    }
    text
}

/// Adds a cell and a comma. Text that a spreadsheet would run gets a leading `'`, and what would
/// steer a terminal is replaced.
fn push_cell(text: &mut String, cell: &str, is_text: bool) {
    let is_formula = is_text && cell.trim_start().starts_with(FORMULA_STARTS);
    let quote = cell.contains([',', '"', '\n', '\r']).then_some('"');
    text.extend(quote.into_iter().chain(is_formula.then_some('\'')));
    for letter in cell.chars() {
        match letter {
            '"' => text.push_str("\"\""),
            '\t' | '\n' | '\r' => text.push(letter),
            _ if letter.is_control() => text.push(char::REPLACEMENT_CHARACTER),
            _ => text.push(letter),
        }
    }
    text.extend(quote.into_iter().chain([',']));
}

/// The shortest digits that give `number` back, even to a reader that goes through f64.
pub(super) fn push_number(text: &mut String, number: f32) {
    let start = text.len();
    // Writing to a string cannot fail.
    let _ = write!(text, "{number:?}");
    if text[start..]
        .parse::<f64>()
        .is_ok_and(|wide| wide as f32 != number)
    {
        text.truncate(start);
        let _ = write!(text, "{:?}", f64::from(number));
    }
}
