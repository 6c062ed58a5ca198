//! A model as a lookup table. `docs/tables.md` describes it.
//!
//! | To check that | Read |
//! |---|---|
//! | the device computes a linear function on each simplex | `elm_embedded::table`, `source`, `axis`, `grid` |
//! | that function is near the model | `enclose`, `distance` |
//! | it keeps the constraints | `claims`, and how `limits` reads them |
//!
//! `search`, `spacing` and `fit` only propose nodes.

mod axis;
mod claims;
mod cost;
mod distance;
mod enclose;
mod fit;
mod grid;
mod limits;
mod search;
mod source;
mod spacing;
#[cfg(test)]
mod tests;
mod tolerance;

pub use tolerance::MaxError;

use crate::{Chip, Cost, Format, Input, Interface, Kernel, Source};
use celm_base::error::{Error, ErrorKind, Result};
use celm_base::number::{about, at_most, counted};
use celm_base::text::excerpt;
use celm_proof::model::Model;
use celm_proof::verify::ProvedModel;
use claims::Claims;
use elm_embedded::table::MAX_INPUTS;
use enclose::Encloser;
use grid::Nodes;
use limits::{Limit, Slopes};
use search::{Search, Trial};
use spacing::Spacing;

/// The largest table.
pub const MAX_BYTES: usize = 1 << 20;

/// The proof may stop this far above the sampled error, if that is allowed.
const SLACK: f64 = 1.1;

/// A lookup table, with what is proved of it.
#[derive(Clone, Debug)]
pub struct Table {
    interface: Interface,
    nodes: Nodes,
    payload: Vec<u8>,
}

impl Table {
    /// The smallest table within `max_error`; or, given only `max_bytes`, the most exact that fits.
    pub fn new(
        model: &ProvedModel,
        inputs: &[Input],
        max_error: Option<MaxError>,
        max_bytes: Option<usize>,
    ) -> Result<Self> {
        let encloser = Encloser::new(model.network());
        let mut search = search(
            model,
            &encloser,
            inputs,
            max_error.unwrap_or_default(),
            max_bytes,
        )?;
        let (nodes, distances) = match (max_error, max_bytes) {
            (None, Some(_)) => most_exact(&mut search)?,
            _ => smallest(&mut search)?,
        };
        let claims = Claims {
            model,
            nodes: &nodes,
            distances: &distances,
        };
        let outputs = nodes.scales.iter().zip(&distances);
        let interface = Interface {
            format: Format::Table,
            inputs: inputs.to_vec(),
            outputs: outputs.map(|(scale, &bound)| scale.output(bound)).collect(),
            constraints: model
                .constraints()
                .iter()
                .map(|each| claims.status(each))
                .collect(),
            data_bytes: nodes.grid.bytes(),
        };
        let payload = payload(&nodes);
        Ok(Self {
            interface,
            nodes,
            payload,
        })
    }

    /// Modelled for gcc at `-O2`.
    pub fn cost(&self, chip: Chip) -> Cost {
        cost::cost(&self.nodes.grid, chip)
    }
}

/// About what the default table of `model` takes on each of `chips`, from coarse grids and no proof.
pub fn estimate<const N: usize>(model: &Model, chips: [Chip; N]) -> Result<[Cost; N]> {
    const COARSE_NODES: usize = 1000;
    let (encloser, inputs) = (
        Encloser::new(model.network()),
        crate::counts::inputs(model, &[])?,
    );
    let search = search(model, &encloser, &inputs, MaxError::default(), None)?;
    let coarse = search.settle(2 * COARSE_NODES * model.outputs().len(), |trial| {
        search.forecast(trial)
    });
    let sizes = coarse.map(|trial| {
        search
            .forecast(&trial)
            .into_iter()
            .map(|size| (size.ceil() as usize).max(1))
    });
    let grid = sizes.and_then(|sizes| search.grid_within(&sizes.collect::<Vec<_>>(), MAX_BYTES));
    let too_large = || refusal("it would be too large at 0.1%; try `--max-bytes`".into());
    grid.map(|grid| chips.map(|chip| cost::cost(&grid, chip)))
        .ok_or_else(too_large)
}

impl Kernel for Table {
    fn interface(&self) -> &Interface {
        &self.interface
    }

    fn counts(&self, x: &[u16], y: &mut [i32]) {
        elm_embedded::table::run(&self.payload, x, y).expect("`x` and `y` have the table's shape");
    }

    fn source(&self) -> Source {
        source::source(&self.nodes)
    }

    fn payload(&self) -> Vec<u8> {
        self.payload.clone()
    }
}

/// As `elm_embedded::table` reads it.
fn payload(nodes: &Nodes) -> Vec<u8> {
    let mut payload = Vec::new();
    for axis in &nodes.grid.axes {
        payload.extend(axis.input.max_count.to_le_bytes());
        payload.extend([axis.stretch as u8, axis.shift as u8]);
        payload.extend(axis.lines().into_iter().flat_map(u32::to_le_bytes));
    }
    payload.extend(nodes.words.iter().flat_map(|word| word.to_le_bytes()));
    payload
}

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::Model, message)
}

fn search<'a>(
    model: &Model,
    encloser: &'a Encloser<'a>,
    inputs: &[Input],
    max_error: MaxError,
    max_bytes: Option<usize>,
) -> Result<Search<'a>> {
    if !model.memory().is_empty() {
        let message = "a table cannot hold a model with memory, as `celm_counts` keeps no state; use `--format c`";
        return Err(refusal(message.into()));
    }
    if inputs.len() > MAX_INPUTS {
        return Err(refusal(format!(
            "a table has at most {MAX_INPUTS} inputs, and this model has {}; use `--format fixed`",
            inputs.len()
        )));
    }
    let widths = spacing::output_widths(encloser, inputs);
    let tolerances = max_error.tolerances(&widths)?;
    let mut rounding = 0.0f64;
    for ((width, tolerance), output) in widths.iter().zip(&tolerances).zip(model.outputs()) {
        let half_step = 0.5 * width / f64::from(u16::MAX);
        if half_step > *tolerance {
            return Err(refusal(format!(
                "nodes of 16 bits round `{}` by up to {}, which is more than the {} allowed; raise --max-error, or use `--format c`",
                excerpt(&output.name),
                at_most(half_step),
                about(*tolerance)
            )));
        }
        rounding = rounding.max(half_step / tolerance);
    }
    let spacing = |k| Spacing::new(encloser, inputs, k, &tolerances);
    Ok(Search {
        model: encloser,
        spacings: (0..inputs.len()).map(spacing).collect(),
        limits: Limit::everywhere(model.constraints(), model.network().scales),
        tolerances,
        max_bytes: max_bytes.unwrap_or(MAX_BYTES).min(MAX_BYTES),
        rounding,
    })
}

fn no_room(search: &Search<'_>) -> Error {
    let least = (2 * search.tolerances.len()) << search.spacings.len();
    refusal(format!(
        "even a table of one cell takes {}; raise --max-bytes",
        counted(least, "byte")
    ))
}

/// Rounds a trial's nodes and proves their distance.
///
/// Bounds on slopes are rounded inward, unless that takes the error past `allowed` tolerances.
fn prove(search: &Search<'_>, trial: &Trial, allowed: f64) -> (Nodes, Vec<f64>) {
    let round = |slopes| trial.samples.round(&trial.fit, &search.limits, slopes);
    let (mut nodes, mut sampled) = round(Slopes::Inward);
    if search.in_tolerances(&sampled) > allowed {
        (nodes, sampled) = round(Slopes::Outward);
    }
    let enough = |output: usize| {
        let (error, most) = (sampled[output], allowed * search.tolerances[output]);
        // Nothing finer than a part of a word is worth proving.
        (SLACK * error)
            .min(most)
            .max(0.25 * nodes.scales[output].step)
    };
    let enough: Vec<_> = (0..sampled.len()).map(enough).collect();
    let distances = distance::prove(search.model, &nodes, &enough);
    (nodes, distances)
}

fn most_exact(search: &mut Search<'_>) -> Result<(Nodes, Vec<f64>)> {
    let trial = search.most_exact().ok_or_else(|| no_room(search))?;
    let (nodes, distances) = prove(search, &trial, 1.02 * trial.error);
    if !distances.iter().all(|distance| distance.is_finite()) {
        return Err(refusal(
            "the model is too steep to bound a table of this size; raise --max-bytes".into(),
        ));
    }
    Ok((nodes, distances))
}

fn smallest(search: &mut Search<'_>) -> Result<(Nodes, Vec<f64>)> {
    let settled = search.settle(search.max_bytes, |trial| search.forecast(trial));
    let settled = settled.ok_or_else(|| no_room(search))?;
    let spaced = search.respace(settled, Search::forecast);
    let mut next = search.smallest(spaced);
    while let Some(trial) = next {
        let (nodes, distances) = prove(search, &trial, 0.999);
        if distances
            .iter()
            .zip(&search.tolerances)
            .all(|(distance, allowed)| distance <= allowed)
        {
            return Ok((nodes, distances));
        }
        // The samples missed the worst point.
        next = search.finer(&trial, search.in_tolerances(&distances));
    }
    Err(refusal(format!(
        "no table of up to {} is proved to be that exact; raise --max-error, give --max-bytes alone for the most exact that fits, or use `--format fixed`",
        counted(search.max_bytes, "byte")
    )))
}
