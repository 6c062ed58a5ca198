//! Adapts a model to one unit of a production run, and proves it again, as `celm trim` does.
//!
//! ```
//! use elm_host_trainer::data::Source;
//! use elm_host_trainer::spec::Spec;
//! use elm_host_trainer::train::{TrainOptions, train};
//! use elm_host_trainer::trim::{TrimOptions, trim};
//!
//! let spec = "inputs = ['duty']\noutputs = ['flow']\nconstraints = ['increasing(flow, duty)']";
//! let flow = |duty: f64| (duty + 5.0).sqrt();
//! let rows = (0..100).map(f64::from).map(|duty| [duty, flow(duty)]);
//! let mut options = TrainOptions::default();
//! options.data = Some(Source::rows(&["duty", "flow"], rows));
//! let design = train(&Spec::parse(spec, ".")?, &options)?.model;
//!
//! let rows = [10.0, 50.0, 90.0].map(|duty| [duty, 1.1 * flow(duty) - 0.2]);
//! let mut options = TrimOptions::default();
//! options.serial = Some("V-0042".into());
//! let unit = trim(&design, &Source::rows(&["duty", "flow"], rows), &options)?;
//! assert!((unit.outputs[0].gain - 1.1).abs() < 0.01);
//! assert!(unit.model.is_some_and(|model| model.is_proved()));
//! # Ok::<(), elm_host_trainer::Error>(())
//! ```

mod line;

use crate::data::{Format, Source, Summary, Table};
use crate::predict::Predictor;
use crate::score::{self, OutputScore};
use crate::{Column, Error, ErrorKind, Model, Proof, Provenance, Result};
use celm_base::number::{about, counted, digits, exact};
use celm_fit::constrain::trim::{self as fit, Correction, LeastSquares};
use celm_proof::verify::deadline_after;
use serde::Serialize;
use std::time::Duration;

/// Two rows fit any gain and offset exactly, and so could not show a faulty reading.
const FEWEST_ROWS: u64 = 3;
const LONGEST_SERIAL: usize = 64;
/// A gain past this factor, either way, is more likely another unit of measure than another part.
const ODD_GAIN: f64 = 2.0;
/// An error of this share of an output's range, after the trim, is a poor fit.
const POOR: f64 = 0.05;

/// How to trim. Start from `TrimOptions::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrimOptions {
    /// The unit's serial number, which the model file records: up to 64 characters.
    pub serial: Option<String>,
    /// Settles what the data leaves ambiguous.
    pub format: Format,
    /// Past this the verdict is undecided.
    pub time_limit: Duration,
}

impl Default for TrimOptions {
    fn default() -> Self {
        Self {
            serial: None,
            format: Format::default(),
            time_limit: crate::VerifyOptions::default().time_limit,
        }
    }
}

/// The result of [`trim`]. It serialises to what `celm trim --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trim {
    /// The verdict on the trimmed model.
    #[serde(flatten)]
    pub proof: Proof,
    /// The trimmed model, if the verdict is a success.
    #[serde(skip)]
    pub model: Option<Model>,
    /// SHA-256 of the model that it was made from, in hexadecimal.
    pub parent: String,
    /// The unit's serial number.
    pub serial: Option<String>,
    /// What was done to each output.
    pub outputs: Vec<OutputTrim>,
    /// What the user should know before relying on the model.
    pub warnings: Vec<String>,
    /// What was read.
    pub data: Summary,
}

/// One output is now `gain · y + offset`. On a log scale that holds of its natural logarithm.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OutputTrim {
    /// The output's name.
    pub output: String,
    /// The gain. It is 1 if the rows cannot tell it.
    pub gain: f64,
    /// The offset.
    pub offset: f64,
    /// Whether the constraints kept the two from their best values.
    pub limited: bool,
    /// The parent's errors on the rows, in the device's arithmetic.
    pub before: OutputScore,
    /// The trimmed model's errors on the same rows, which flatter it.
    pub after: OutputScore,
}

/// Fits a gain and an offset for each output to the rows of `data`, under the model's
/// constraints, and proves the result. Nothing is written.
///
/// # Errors
/// If the data cannot be read or has fewer than three rows, an output does not rise with the
/// model's, or the serial number is unfit to print.
pub fn trim(parent: &Model, data: &Source, options: &TrimOptions) -> Result<Trim> {
    let provenance = provenance(parent, options)?;
    let table = score::open(parent, data, &options.format)?;
    let before = score::score_table(parent, &table, data)?;
    if let rows @ ..FEWEST_ROWS = before.rows {
        let message = format!("a trim needs at least {FEWEST_ROWS} rows, and this has {rows}");
        return Err(Error::new(ErrorKind::Data, message).at(data));
    }
    let pairs = pairs(parent, &table).map_err(|error| error.at(data))?;
    let mut fits = Vec::new();
    let ranges: Vec<_> = (parent.outputs().iter().zip(parent.output_range()))
        .map(|(output, [low, high])| coordinate(output, high) - coordinate(output, low))
        .collect();
    for ((output, pairs), &range) in parent.outputs().iter().zip(&pairs).zip(&ranges) {
        let fit = line::fit(pairs, range);
        require_gain(output, fit.free).map_err(|error| error.at(data))?;
        fits.push(fit);
    }
    let deadline = deadline_after(options.time_limit);
    let trimmed = fit::trim(parent, &fits, &provenance, deadline)?;
    for (output, &correction) in parent.outputs().iter().zip(&trimmed.corrections) {
        require_gain(output, correction).map_err(|error| error.at(data))?;
    }
    let after = score::score_table(&trimmed.model, &table, data)?;

    let (mut outputs, mut warnings) = (Vec::new(), Vec::new());
    if before.clamped > 0 {
        warnings.push(format!(
            "{} lay outside the model's domain, and count as if at its edge",
            counted(before.clamped, "row")
        ));
    }
    for (index, (before, after)) in before.outputs.into_iter().zip(after.outputs).enumerate() {
        let (fit, correction) = (&fits[index], trimmed.corrections[index]);
        let rms = |Correction { gain, offset }| {
            let squares = pairs[index]
                .iter()
                .map(|[x, y]| (gain * x + offset - y).powi(2));
            (squares.sum::<f64>() / pairs[index].len() as f64).sqrt()
        };
        // The solver leaves a trace on outputs that no constraint binds.
        let limited = rms(correction) > 1.001 * rms(fit.free) + 1e-6 * ranges[index];
        let is_poor = rms(correction) > POOR * ranges[index];
        warnings.extend(doubts(&before.output, fit, limited, is_poor));
        outputs.push(OutputTrim {
            output: before.output.clone(),
            gain: correction.gain,
            offset: correction.offset,
            limited,
            before,
            after,
        });
    }
    Ok(Trim {
        model: trimmed.proof.verdict.is_success().then_some(trimmed.model),
        proof: trimmed.proof,
        parent: parent.hash(),
        serial: options.serial.clone(),
        outputs,
        warnings,
        data: before.data,
    })
}

/// Readings that never change give a gain of about zero, of either sign.
fn require_gain(output: &Column, Correction { gain, .. }: Correction) -> Result<()> {
    if gain >= f64::from(f32::EPSILON) {
        return Ok(());
    }
    let (name, gain) = (&output.name, about(gain));
    let message = format!(
        "`{name}` does not rise where the model's does: its gain would be {gain}\n\
         help: check the sensor, its wiring and the columns"
    );
    Err(Error::new(ErrorKind::Data, message))
}

fn provenance(parent: &Model, options: &TrimOptions) -> Result<Provenance> {
    let is_unfit = |serial: &String| {
        serial.trim().is_empty()
            || serial.chars().count() > LONGEST_SERIAL
            || serial.contains(char::is_control)
    };
    if options.serial.as_ref().is_some_and(is_unfit) {
        let message =
            format!("a serial number has 1 to {LONGEST_SERIAL} characters, and no control codes");
        return Err(Error::new(ErrorKind::Spec, message));
    }
    let mut provenance = parent.provenance().cloned().unwrap_or_default();
    provenance.parent = Some(parent.hash());
    provenance.serial.clone_from(&options.serial);
    Ok(provenance)
}

fn coordinate(output: &Column, value: f64) -> f64 {
    if output.is_log() {
        libm::log(value)
    } else {
        value
    }
}

/// For each output, its prediction and its reading in each row, in the network's coordinates.
fn pairs(model: &Model, table: &Table) -> Result<Vec<Vec<[f64; 2]>>> {
    let mut pairs = vec![Vec::new(); model.outputs().len()];
    let predictor = Predictor::new(model)?;
    let mut history = predictor.history();
    table.read(|block| {
        let points = history.points(block).numbers;
        let points = points.chunks(model.inputs().len());
        for (index, (row, point)) in block.rows().zip(points).enumerate() {
            let measured = &row[model.measured_inputs().len()..];
            let readings = predictor.values(point)?.values.into_iter().zip(measured);
            for ((output, pairs), (predicted, &measured)) in
                model.outputs().iter().zip(&mut pairs).zip(readings)
            {
                if output.is_log() && measured <= 0.0 {
                    let (name, value) = (&output.name, exact(measured));
                    let message =
                        format!("`{name}` is {value}, but a log scale needs positive values");
                    return Err(Error::new(ErrorKind::Data, message).at(block.place(index)));
                }
                pairs.push([predicted.into(), measured].map(|value| coordinate(output, value)));
            }
        }
        Ok(())
    })?;
    Ok(pairs)
}

fn doubts(name: &str, fit: &LeastSquares, limited: bool, is_poor: bool) -> Vec<String> {
    let [gain, offset] = [fit.free.gain, fit.free.offset].map(|value| digits(value, 4));
    let doubts = [
        (fit.steps[1] == 0.0).then(|| format!(
            "the rows are too close together, or too scattered, to tell the gain of `{name}`, so only its offset was fitted. Take rows near both ends of its range"
        )),
        (fit.free.gain.max(1.0 / fit.free.gain) > ODD_GAIN).then(|| format!(
            "the rows ask for a gain of {gain} on `{name}`. Check that they have the model's units"
        )),
        limited.then(|| format!(
            "the constraints limit the trim of `{name}`: the rows ask for a gain of {gain} and an offset of {offset}. This unit may not obey the constraints"
        )),
        is_poor.then(|| format!(
            "the fit is poor: the error of `{name}` is still more than {}% of its range. Look for a faulty row, or train a model of this unit",
            100.0 * POOR
        )),
    ];
    doubts.into_iter().flatten().collect()
}
