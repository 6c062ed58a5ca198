//! A network in fixed point: 16-bit weights and inputs, and 32-bit sums.
//!
//! The weights are rounded first. They denote an exact function of their own, the *rounded network*,
//! and the proof is of that:
//!
//! | To check that | Read |
//! |---|---|
//! | the device is near the rounded network | `weights`, `slope`, `elm_embedded::fixed::sigmoid` |
//! | the rounded network is near the model | `expansion` |
//! | no finished sum overflows | `Neuron::fits`, and [`Fixed::new`] |
//! | the constraints hold | `claims` |

mod assembly;
mod axis;
mod claims;
mod cortex_m0;
mod cortex_m4;
mod cost;
mod estimate;
mod expansion;
mod round;
mod slope;
mod source;
mod weights;

pub use estimate::estimate;

use crate::{Format, Input, Interface, Kernel, Output, Source};
use axis::Axis;
use celm_base::error::{Error, ErrorKind, Result};
use celm_proof::cell::Outline;
use celm_proof::constraint::Region;
use celm_proof::interval::Interval;
use celm_proof::model::Model;
use celm_proof::sigmoid::ROUND_UP;
use claims::Claims;
use elm_embedded::fixed::network::{self, Network, REVISION};
use elm_embedded::format::{MAX_INPUTS, Scales};
use expansion::{Entry, Expansion};
use rayon::prelude::*;
use slope::Slope;
use weights::{Record, Weights};

/// Nanoseconds, as `cost_of_cell` reckons them, for one kind of bound on all values or all slopes.
/// It is no clock, so the bounds are the same on every machine.
const EFFORT: f64 = 1e9;

/// A model in the `fixed` format, with all that was proved of it.
#[derive(Clone, Debug)]
pub struct Fixed {
    interface: Interface,
    jacobian: Vec<Output>,
    arithmetic_errors: Vec<f64>,
    is_proved: bool,
    weights: Weights,
    slopes: Vec<Slope>,
    payload: Vec<u8>,
}

impl Fixed {
    /// Rounds `model` and proves the result. `inputs` are from [`crate::counts::inputs`].
    pub fn new(model: &Model, inputs: &[Input]) -> Result<Self> {
        refuse_unsupported(model)?;
        let axes: Vec<_> = inputs.iter().map(Axis::new).collect();
        let words: Vec<_> = axes.iter().map(|axis| axis.words()).collect();
        let outline = Outline::new(Region::whole(&words));
        let (width, height) = (inputs.len(), model.outputs().len());
        let of_model = |entry| Expansion::of_model(model.network(), &axes, entry);

        let values: Vec<_> = (0..height).map(|i| of_model((i, None))).collect();
        let effort = EFFORT / height as f64;
        let (weights, units) = round::round(&values, &outline, effort)?;
        let rounded = weights.network(&axes);
        let of_rounded = |entry: Entry, unit| Expansion::of_rounded(&rounded, unit, &axes, entry);

        // A sum is right modulo 2³², so it is right if its exact value fits an i32.
        let describe = |entry: Entry, [offset, scale]: [f64; 2], size: f64, arithmetic: f64| {
            let effort = entry.1.map_or(effort, |_| effort / width as f64);
            let own = of_rounded(entry, units[entry.0]);
            let distance = of_model(entry).distance(&own, &outline, 0.5 * arithmetic, effort);
            let error_bound = (Interval::point(distance) + Interval::point(arithmetic)).high;
            let fits = (size + arithmetic) / scale * ROUND_UP <= i32::MAX.into();
            let output = Output {
                offset,
                scale,
                error_bound,
            };
            let is_usable = fits && error_bound.is_finite();
            is_usable.then_some(output).ok_or_else(overflow)
        };
        let arithmetic_errors: Vec<_> = (0..height)
            .map(|i| weights.arithmetic_error(i) * units[i][1] * ROUND_UP)
            .collect();
        let outputs = (0..height).into_par_iter().map(|i| {
            let scale = units[i][1];
            // Half way from the range that the scale was chosen for to the end of an i32.
            let enough = scale * round::FULL_SCALE.midpoint(i32::MAX.into());
            let size = of_rounded((i, None), [0.0, scale]).size(&outline, enough, effort);
            describe((i, None), units[i], size, arithmetic_errors[i])
        });
        let outputs = outputs.collect::<Result<_>>()?;
        let slopes = (0..height * width).into_par_iter().map(|place| {
            let entry = (place / width, Some(place % width));
            let own = of_rounded(entry, units[entry.0]);
            let slope = Slope::new(&own, &outline, effort / width as f64);
            let unit = [0.0, slope.scale];
            let output = describe(entry, unit, slope.size, slope.arithmetic_error)?;
            Ok((slope, output))
        });
        let (slopes, jacobian): (Vec<_>, Vec<_>) = slopes.collect::<Result<_>>()?;

        let claims = Claims {
            rounded: &rounded,
            axes: &axes,
            units: &units,
            domain: model.domain(),
            arithmetic_error: &|(i, along)| match along {
                None => arithmetic_errors[i],
                Some(k) => slopes[i * width + k].arithmetic_error,
            },
        };
        let constraints = model.constraints().par_iter();
        let (proved, constraints): (Vec<_>, _) = constraints.map(|each| claims.prove(each)).unzip();
        Ok(Self {
            interface: Interface {
                format: Format::Fixed,
                inputs: inputs.to_vec(),
                outputs,
                constraints,
                data_bytes: source::data_bytes(&weights),
            },
            payload: payload(&weights, &slopes, &jacobian),
            is_proved: proved.iter().all(|&proved| proved),
            jacobian,
            arithmetic_errors,
            weights,
            slopes,
        })
    }

    /// Whether the rounded network meets every constraint, at every real point of its region.
    pub fn is_proved(&self) -> bool {
        self.is_proved
    }

    /// For each output, the part of its error bound that is due to the arithmetic: the largest
    /// distance from the rounded network.
    pub fn arithmetic_errors(&self) -> &[f64] {
        &self.arithmetic_errors
    }

    /// What the Jacobian's counts stand for, by output and within it by input.
    pub fn jacobian(&self) -> &[Output] {
        &self.jacobian
    }

    /// What `celm_counts_and_jacobian` gives. `jacobian` is laid out as [`Self::jacobian`] is.
    pub fn counts_and_jacobian(&self, x: &[u16], y: &mut [i32], jacobian: &mut [i32]) {
        self.run(x, y, Some(jacobian));
    }

    fn run(&self, x: &[u16], y: &mut [i32], jacobian: Option<&mut [i32]>) {
        let (inputs, outputs) = (&self.interface.inputs, self.interface.outputs.len());
        let mut words = [0; MAX_INPUTS];
        for (k, &Input { max_count, .. }) in inputs.iter().enumerate() {
            words[k] = network::word(x[k].min(max_count), network::lift(max_count));
        }
        let network = Network::parse(&self.payload, inputs.len(), outputs);
        let network = network.expect("the payload was written for this shape");
        let jacobian = jacobian.map(|jacobian| &mut jacobian[..self.slopes.len()]);
        network.run(&words[..inputs.len()], &mut y[..outputs], jacobian);
    }
}

impl Kernel for Fixed {
    fn interface(&self) -> &Interface {
        &self.interface
    }

    fn counts(&self, x: &[u16], y: &mut [i32]) {
        self.run(x, y, None);
    }

    fn source(&self) -> Source {
        source::source(self)
    }

    fn payload(&self) -> Vec<u8> {
        self.payload.clone()
    }
}

fn refuse_unsupported(model: &Model) -> Result<()> {
    let reason = if model.network().scales != Scales::LINEAR {
        "log scales, as its arithmetic has no logarithm or exponential"
    } else if !model.memory().is_empty() {
        "memory, as `celm_counts` keeps no state"
    } else {
        return Ok(());
    };
    let message = format!("`--format fixed` cannot hold a model with {reason}; use `--format c`");
    Err(Error::new(ErrorKind::Model, message))
}

fn overflow() -> Error {
    Error::new(
        ErrorKind::Model,
        "with its weights rounded to 16 bits, this model's sums cannot be shown to fit 32 bits; \
         keep fewer neurons, or use `--format c`",
    )
}

/// The Jacobian's bases, and then for each pair of neurons their weights in each entry.
fn slope_words(slopes: &[Slope], pairs: usize) -> Vec<u32> {
    let half = |slope: &Slope, j| u32::from(slope.weights.get(j).map_or(0, |&w: &i16| w as u16));
    let word = |slope, pair: usize| half(slope, 2 * pair) | half(slope, 2 * pair + 1) << 16;
    let weights = (0..pairs).flat_map(|pair| slopes.iter().map(move |slope| word(slope, pair)));
    let bases = slopes.iter().map(|slope| slope.base.cast_unsigned());
    bases.chain(weights).collect()
}

/// As `elm_embedded::fixed::network` reads it.
fn payload(weights: &Weights, slopes: &[Slope], jacobian: &[Output]) -> Vec<u8> {
    let head = [REVISION, weights.pairs() as u16];
    let units = jacobian.iter().flat_map(|y| [y.scale, y.error_bound]);
    let records = weights.records();
    let words = records.iter().flat_map(Record::words);
    let words = words.chain(slope_words(slopes, weights.pairs()));
    (head.into_iter().flat_map(u16::to_le_bytes))
        .chain(units.flat_map(f64::to_le_bytes))
        .chain(words.flat_map(u32::to_le_bytes))
        .collect()
}
