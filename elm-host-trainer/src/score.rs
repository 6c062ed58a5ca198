//! A model's errors on labelled data.

use crate::data::{Block, Format, Selection, Source, Summary, Table};
use crate::predict::Predictor;
use celm_base::error::Result;
use celm_proof::model::{Column, Model};
use serde::Serialize;

/// What `celm score --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The number of rows scored.
    pub rows: u64,
    /// How many of them lay outside the domain, and were clamped to it as on the device.
    pub clamped: u64,
    /// The root-mean-square error over all outputs. It means most where they share a unit.
    pub rmse: f64,
    /// The errors of each output.
    pub outputs: Vec<OutputScore>,
    /// What was read.
    pub data: Summary,
}

/// The errors of one output, in its own units.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OutputScore {
    /// The output's name.
    pub output: String,
    /// The root-mean-square error.
    pub rmse: f64,
    /// The mean absolute error.
    pub mean_absolute: f64,
    /// The largest absolute error.
    pub worst: f64,
    /// The line of the data file where it occurs.
    pub worst_line: u64,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    squared: f64,
    absolute: f64,
    worst: f64,
    worst_line: u64,
}

impl Totals {
    fn add(&mut self, later: Self) {
        self.squared += later.squared;
        self.absolute += later.absolute;
        if later.worst > self.worst || self.worst_line == 0 {
            (self.worst, self.worst_line) = (later.worst, later.worst_line);
        }
    }
}

/// The number of clamped rows in a block, and the errors of each output.
fn score_block(predictor: &Predictor, inputs: usize, block: &Block) -> Result<(u64, Vec<Totals>)> {
    let (mut clamped, mut totals) = (0, vec![Totals::default(); block.width() - inputs]);
    let mut point = Vec::new();
    for (row, &line) in block.rows().zip(block.lines()) {
        let (given, measured) = row.split_at(inputs);
        point.clear();
        point.extend(given.iter().map(|&value| value as f32));
        let prediction = predictor
            .values(&point)
            .map_err(|error| error.at(format!("line {line}")))?;
        clamped += u64::from(prediction.clamped);
        for ((totals, measured), &predicted) in
            totals.iter_mut().zip(measured).zip(&prediction.values)
        {
            let error = (f64::from(predicted) - measured).abs();
            totals.add(Totals {
                squared: error * error,
                absolute: error,
                worst: error,
                worst_line: line,
            });
        }
    }
    Ok((clamped, totals))
}

/// Compares the device's f32 predictions with the measured outputs in `data`.
///
/// # Errors
/// If the data cannot be read, or lacks one of the model's columns.
pub fn score(model: &Model, data: &Source, format: &Format) -> Result<Score> {
    let add = |selection: Selection, Column { name, header, .. }: &Column| {
        selection.column_or_name(name, if header.is_empty() { name } else { header })
    };
    let selection = model
        .inputs()
        .iter()
        .chain(model.outputs())
        .fold(Selection::default(), add);
    score_table(model, &Table::open(data, &selection.format(format))?, data)
}

/// `table` has the model's inputs and then its outputs, from `data`.
pub(crate) fn score_table(model: &Model, table: &Table, data: &Source) -> Result<Score> {
    let predictor = Predictor::new(model)?;
    let (mut clamped, mut totals) = (0, vec![Totals::default(); model.outputs().len()]);
    let summary = table.map_fold(
        |block| score_block(&predictor, model.inputs().len(), block),
        |scored| {
            let (count, parts) = scored.map_err(|error| error.at(data))?;
            clamped += count;
            totals
                .iter_mut()
                .zip(parts)
                .for_each(|(totals, part)| totals.add(part));
            Ok(())
        },
    )?;
    let rows = summary.rows as f64;
    let outputs = model
        .outputs()
        .iter()
        .zip(&totals)
        .map(|(column, totals)| OutputScore {
            output: column.name.clone(),
            rmse: (totals.squared / rows).sqrt(),
            mean_absolute: totals.absolute / rows,
            worst: totals.worst,
            worst_line: totals.worst_line,
        });
    let squared: f64 = totals.iter().map(|totals| totals.squared).sum();
    Ok(Score {
        rows: summary.rows,
        clamped,
        rmse: (squared / rows / totals.len() as f64).sqrt(),
        outputs: outputs.collect(),
        data: summary,
    })
}
