//! A model's errors on labelled data.

use crate::data::{Block, Format, Place, Source, Summary, Table};
use crate::integer::IntegerModel;
use crate::predict::{Points, Prediction, Predictor, selection};
use celm_base::error::Result;
use celm_proof::model::Model;
use rayon::prelude::*;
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
    /// The file of that line, if the data has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_file: Option<String>,
}

impl OutputScore {
    /// The worst error's line, and its file if there are several, as in "7 of b.csv".
    #[must_use]
    pub fn worst_place(&self) -> String {
        match &self.worst_file {
            Some(file) => format!("{} of {file}", self.worst_line),
            None => self.worst_line.to_string(),
        }
    }
}

#[derive(Clone, Default)]
struct Totals {
    squared: f64,
    absolute: f64,
    worst: f64,
    worst_place: Option<Place>,
}

impl Totals {
    fn add(&mut self, [squared, absolute, worst]: [f64; 3], place: impl FnOnce() -> Option<Place>) {
        self.squared += squared;
        self.absolute += absolute;
        if worst > self.worst || self.worst_place.is_none() {
            (self.worst, self.worst_place) = (worst, place());
        }
    }
}

/// The outputs at a point.
type Values<'a> = &'a (dyn Fn(&[f32]) -> Result<Prediction> + Sync);

/// The number of clamped rows in a block, and the errors of each output.
fn score_block(
    values: Values<'_>,
    inputs: usize,
    block: &Block,
    points: &Points,
) -> Result<(u64, Vec<Totals>)> {
    let (mut clamped, mut totals) = (0, vec![Totals::default(); block.width() - inputs]);
    let rows = block
        .rows()
        .zip(points.numbers.chunks(points.numbers.len() / block.len()));
    for (index, (row, point)) in rows
        .enumerate()
        .filter(|(index, _)| !block.is_left_out(*index))
    {
        let measured = &row[inputs..];
        let prediction = values(point).map_err(|error| error.at(block.place(index)))?;
        clamped += u64::from(prediction.clamped || points.clamped[index]);
        for ((totals, measured), &predicted) in
            totals.iter_mut().zip(measured).zip(&prediction.values)
        {
            let error = (f64::from(predicted) - measured).abs();
            totals.add([error * error, error, error], || Some(block.place(index)));
        }
    }
    Ok((clamped, totals))
}

/// Compares the device's f32 predictions with the measured outputs in `data`.
///
/// # Errors
/// If the data cannot be read, or lacks one of the model's columns.
pub fn score(model: &Model, data: &Source, format: &Format) -> Result<Score> {
    score_table(model, &open(model, data, format)?, data)
}

impl IntegerModel {
    /// As [`score`], in this arithmetic.
    pub fn score(&self, data: &Source, format: &Format) -> Result<Score> {
        let table = open(self.model(), data, format)?;
        score_with(self.model(), &|x| self.values(x), &table, data)
    }
}

pub(crate) fn open(model: &Model, data: &Source, format: &Format) -> Result<Table> {
    let selection = selection(model, model.measured_inputs().iter().chain(model.outputs()));
    Table::open(data, &selection.format(format))
}

/// `table` has the model's measured inputs and then its outputs, from `data`.
pub(crate) fn score_table(model: &Model, table: &Table, data: &Source) -> Result<Score> {
    let predictor = Predictor::new(model)?;
    score_with(model, &|x| predictor.values(x), table, data)
}

fn score_with(model: &Model, values: Values<'_>, table: &Table, data: &Source) -> Result<Score> {
    let (mut clamped, mut totals) = (0, vec![Totals::default(); model.outputs().len()]);
    let (mut history, inputs) = (
        Predictor::new(model)?.history(),
        model.measured_inputs().len(),
    );
    let summary = table.read_batches(|blocks| {
        let points: Vec<_> = blocks.iter().map(|block| history.points(block)).collect();
        let score = |(block, points)| score_block(values, inputs, block, points);
        for scored in blocks
            .par_iter()
            .zip(&points)
            .map(score)
            .collect::<Vec<_>>()
        {
            let (count, parts) = scored.map_err(|error| error.at(data))?;
            clamped += count;
            for (totals, part) in totals.iter_mut().zip(parts) {
                totals.add([part.squared, part.absolute, part.worst], || {
                    part.worst_place
                });
            }
        }
        Ok(())
    })?;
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
            worst_line: totals.worst_place.as_ref().map_or(0, Place::line),
            worst_file: totals
                .worst_place
                .as_ref()
                .and_then(Place::file)
                .map(str::to_owned),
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
