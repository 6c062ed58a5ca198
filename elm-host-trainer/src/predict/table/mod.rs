//! Predictions for every row of a table, streamed as CSV.

mod text;

use super::{Prediction, Predictor, Solver, State, selection};
use crate::data::{self, Block, Format, Selection, Source, Table};
use crate::{Error, ErrorKind, Model, Result};
use rayon::prelude::*;
use std::io::{self, Write};

/// Rows that one thread turns into text at a time.
const CHUNK_ROWS: usize = 256;

/// What to write, and how to read. Start from `Options::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// After the outputs, write a column `d(y;x)` for each output and input.
    pub jacobian: bool,
    /// Last, write a column `clamped`: 1 where an input lay outside the domain, else 0.
    pub flags: bool,
    /// Before the results, repeat the data's own columns.
    pub keep_columns: bool,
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
    is_inverse: bool,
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
            let what = match self.is_inverse {
                true => "were out of reach and got the nearest end, or had an input clamped to the model's domain",
                false => "lay outside the model's domain and were clamped to it",
            };
            format!("{source}: {clamped} of {rows} rows {what}, the first on line {line}")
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
/// leading `'`. Each line of a live pipe is answered as it comes. A closed output ends the work
/// early, and is no error.
pub fn write_csv(
    model: &Model,
    data: impl Into<Source>,
    options: &Options,
    writer: impl Write,
) -> Result<Summary> {
    let predictor = Predictor::new(model)?;
    let predict = |x: &[f32]| match options.jacobian {
        true => predictor.network.along_path(x).ok(),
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
/// row. It gives a prediction for each, or `None` where the kernel gives an error. With memory,
/// each point ends with its gaps.
pub fn write_csv_with<E: From<Error>>(
    model: &Model,
    data: impl Into<Source>,
    options: &Options,
    writer: impl Write,
    mut compute: impl FnMut(&[f32]) -> std::result::Result<Vec<Option<Prediction>>, E>,
) -> std::result::Result<Summary, E> {
    let (inputs, mut history) = (model.measured_inputs(), Predictor::new(model)?.history());
    let mut names: Vec<String> = model.outputs().iter().map(|y| y.name.clone()).collect();
    for y in model.outputs().iter().filter(|_| options.jacobian) {
        names.extend(inputs.iter().map(|x| format!("d({};{})", y.name, x.name)));
    }
    let request = (data.into(), selection(model, inputs), names);
    stream(request, options, writer, |block| {
        let points = history.points(block);
        let mut rows = compute(&points.numbers)?;
        for (row, clamped) in rows.iter_mut().zip(points.clamped) {
            row.iter_mut().for_each(|row| row.clamped |= clamped);
        }
        Ok(rows)
    })
}

/// As [`write_csv`], for the inverse. `data` has the wanted output and the other inputs, and the one
/// column that is written is the input that `solver` finds.
///
/// With memory, the state follows each solution, as the plant would.
pub fn write_solutions(
    model: &Model,
    solver: &Solver,
    data: impl Into<Source>,
    options: &Options,
    writer: impl Write,
) -> Result<Summary> {
    // The wanted output stands in the place of the unknown.
    let mut columns: Vec<_> = model.measured_inputs().iter().collect();
    let unknown = std::mem::replace(&mut columns[solver.input], &model.outputs()[solver.output]);
    let solve = |state: &State, row: &[f64]| {
        let mut x: Vec<f32> = row.iter().map(|&x| x as f32).collect();
        let solution = solver.solve(state, &x, x[solver.input]).ok();
        x[solver.input] = solution.map_or(f32::NAN, |solution| solution.input);
        let found = solution.map(|solution| Prediction {
            values: vec![solution.input],
            jacobian: Vec::new(),
            clamped: solution.clamped,
        });
        (found, x)
    };
    let (mut history, has_memory) = (solver.predictor.history(), !model.memory().is_empty());
    let request = (
        data.into(),
        selection(model, columns),
        vec![unknown.name.clone()],
    );
    let summary: Result<_> = stream(request, options, writer, |block| {
        if !has_memory {
            let rows = block.values().par_chunks(block.width());
            return Ok(rows.map(|row| solve(&State::default(), row).0).collect());
        }
        let in_turn = |(index, row)| {
            let (found, x) = solve(&State(*history.before(block, index)), row);
            history.advance(&x);
            found
        };
        Ok(block.rows().enumerate().map(in_turn).collect())
    });
    Ok(Summary {
        is_inverse: true,
        ..summary?
    })
}

/// Reads the selection from the source, and writes what `compute` gives under the names.
fn stream<E: From<Error>>(
    (source, selection, mut names): (Source, Selection, Vec<String>),
    options: &Options,
    mut writer: impl Write,
    mut compute: impl FnMut(&Block) -> std::result::Result<Vec<Option<Prediction>>, E>,
) -> std::result::Result<Summary, E> {
    let mut selection = selection.keep_unreadable().format(&options.format);
    if options.keep_columns {
        selection = selection.keep_cells();
    }
    let table = Table::follow(&source, &selection)?;
    let kept = if options.keep_columns {
        table.all_headers()?
    } else {
        Vec::new()
    };
    names.extend(options.flags.then(|| "clamped".to_owned()));
    // The header waits for the first rows, so that an early error leaves no output.
    let mut header = text::header(&kept, &names);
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
        let rows = compute(block).map_err(|cause| {
            failure = Some(cause);
            stop()
        })?;
        count(&mut summary, block, &rows)?;
        let chunks = rows.par_chunks(CHUNK_ROWS).enumerate();
        let text = chunks.map(|(chunk, rows)| {
            let kept = block.cells().get(chunk * CHUNK_ROWS..).unwrap_or_default();
            text::lines(rows, kept, options, names.len())
        });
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
        } else if row.is_none() && !x.iter().any(|x| x.is_nan()) {
            summary.first_overflow_line.get_or_insert(line);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;
