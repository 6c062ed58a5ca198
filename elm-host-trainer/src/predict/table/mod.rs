//! Predictions for every row of a table, streamed as CSV.

use super::{Prediction, Predictor};
use crate::data::{self, Block, Format, Selection, Source, Table};
use crate::{Error, ErrorKind, Model, Result};
use rayon::prelude::*;
use std::fmt::Write as _;
use std::io::{self, Write};

/// Rows that one thread turns into text at a time.
const CHUNK_ROWS: usize = 256;
/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// What to write, and how to read. Start from `Options::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// After the outputs, write a column `d(y;x)` for each output and input.
    pub jacobian: bool,
    /// Last, write a column `clamped`: 1 where an input lay outside the domain, else 0.
    pub flags: bool,
    /// Settles what the table leaves ambiguous.
    pub format: Format,
}

/// What was written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// All rows, the empty ones included.
    pub rows: u64,
    /// Rows left empty, because they are unreadable or a result overflows.
    pub empty: u64,
    /// Rows with an input outside the domain.
    pub clamped: u64,
    /// What the reader found. `None` if the output was a pipe that closed before the end.
    pub data: Option<data::Summary>,
    first_clamped_line: Option<u64>,
    first_overflow_line: Option<u64>,
}

impl Summary {
    /// What a user should know about the rows.
    #[must_use]
    pub fn warnings(&self) -> Vec<String> {
        let Some(data) = &self.data else {
            return Vec::new();
        };
        let (source, clamped, rows) = (&data.source, self.clamped, self.rows);
        let mut warnings = data.warnings.clone();
        warnings.extend(self.first_clamped_line.map(|line| {
            format!(
                "{source}: {clamped} of {rows} rows lay outside the model's domain and were \
                 clamped to it, the first on line {line}"
            )
        }));
        warnings.extend(self.first_overflow_line.map(|line| {
            format!("{source}: rows whose results overflow f32 are empty, the first on line {line}")
        }));
        warnings
    }
}

/// Writes a header, and then one row for each data row, empty where that is unreadable.
///
/// Numbers read back to the same f32. A name that a spreadsheet would run as a formula gets a
/// leading `'`. A closed pipe ends the work early, and is no error.
pub fn write_csv(
    model: &Model,
    data: impl Into<Source>,
    options: &Options,
    writer: impl Write,
) -> Result<Summary> {
    let predictor = Predictor::new(model)?;
    let predict = |x: &[f32]| match options.jacobian {
        true => predictor.evaluate(x).ok(),
        false => predictor.values(x).ok(),
    };
    let inputs = model.inputs().len();
    write_csv_with(model, data, options, writer, |points| {
        Ok(points.par_chunks(inputs).map(predict).collect())
    })
}

/// As [`write_csv`], with the arithmetic done elsewhere, such as on a device.
///
/// `compute` gets a few thousand points at a time, one after another, with NaN for an unreadable
/// row. It gives a prediction for each, or `None` where the kernel gives an error.
pub fn write_csv_with<E: From<Error>>(
    model: &Model,
    data: impl Into<Source>,
    options: &Options,
    mut writer: impl Write,
    mut compute: impl FnMut(&[f32]) -> std::result::Result<Vec<Option<Prediction>>, E>,
) -> std::result::Result<Summary, E> {
    let table = Table::open(&data.into(), &selection(model, options))?;
    let names = column_names(model, options);
    // The header waits for the first rows, so that an early error leaves no output.
    let mut header = header(&names);
    let mut send = |text: &[String]| {
        writer.write_all(std::mem::take(&mut header).as_bytes())?;
        text.iter()
            .try_for_each(|text| writer.write_all(text.as_bytes()))?;
        writer.flush()
    };
    let mut summary = Summary::default();
    let (mut failure, mut sent) = (None, Ok(()));
    let read = table.read(|block| {
        let stop = || Error::new(ErrorKind::Io, "stopped");
        let points: Vec<f32> = block.values().iter().map(|&x| x as f32).collect();
        let rows = compute(&points).map_err(|cause| {
            failure = Some(cause);
            stop()
        })?;
        count(&mut summary, block, &rows)?;
        let chunks = rows.par_chunks(CHUNK_ROWS);
        let text = chunks.map(|rows| lines(rows, options, names.len()));
        sent = send(&text.collect::<Vec<_>>());
        sent.as_ref().map_err(|_| stop()).copied()
    });
    if let Some(cause) = failure {
        return Err(cause);
    }
    if sent.is_ok() {
        summary.data = Some(read?);
        sent = send(&[]);
    }
    match sent {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
            ErrorKind::Io,
            format!("cannot write the predictions: {cause}"),
        )
        .into()),
        _ => Ok(summary),
    }
}

fn selection(model: &Model, options: &Options) -> Selection {
    let empty = Selection::default()
        .keep_unreadable()
        .format(&options.format);
    model.inputs().iter().fold(empty, |selection, input| {
        let header = if input.header.is_empty() {
            &input.name
        } else {
            &input.header
        };
        selection.column_or_name(&input.name, header)
    })
}

fn count(summary: &mut Summary, block: &Block, rows: &[Option<Prediction>]) -> Result<()> {
    if rows.len() != block.len() {
        let message = format!("{} points got {} predictions", block.len(), rows.len());
        return Err(Error::new(ErrorKind::Device, message));
    }
    for ((row, x), &line) in rows.iter().zip(block.rows()).zip(block.lines()) {
        summary.rows += 1;
        summary.empty += u64::from(row.is_none());
        if row.as_ref().is_some_and(|row| row.clamped) {
            summary.clamped += 1;
            summary.first_clamped_line.get_or_insert(line);
        } else if row.is_none() && !x[0].is_nan() {
            summary.first_overflow_line.get_or_insert(line);
        }
    }
    Ok(())
}

fn column_names(model: &Model, options: &Options) -> Vec<String> {
    let mut names: Vec<String> = model.outputs().iter().map(|y| y.name.clone()).collect();
    for y in model.outputs().iter().filter(|_| options.jacobian) {
        names.extend(
            model
                .inputs()
                .iter()
                .map(|x| format!("d({};{})", y.name, x.name)),
        );
    }
    names.extend(options.flags.then(|| "clamped".to_owned()));
    names
}

fn header(names: &[String]) -> String {
    let cells = names.iter().map(|name| {
        let guard = if name.trim_start().starts_with(FORMULA_STARTS) {
            "'"
        } else {
            ""
        };
        if name.contains([',', '"', '\n', '\r']) {
            format!("\"{guard}{}\"", name.replace('"', "\"\""))
        } else {
            format!("{guard}{name}")
        }
    });
    cells.collect::<Vec<_>>().join(",") + "\n"
}

fn lines(rows: &[Option<Prediction>], options: &Options, columns: usize) -> String {
    let mut text = String::new();
    for row in rows {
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
            None if columns == 1 => text += "\"\"",
            None => text += &",".repeat(columns - 1),
        }
        text.push('\n');
    }
    text
}

/// The shortest digits that give `number` back, even to a reader that goes through f64.
fn push_number(text: &mut String, number: f32) {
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

#[cfg(test)]
mod tests;
