//! The inverse of a model along one input, by the device's own bisection.

use super::{Predictor, State, parse, point_error};
use crate::{Error, ErrorKind, Model, ProvedModel, Result};
use celm_base::error::nearest;
use celm_base::number::at_most;
use celm_base::text::excerpt;
use celm_proof::constraint::quote_name;
use celm_proof::model::{Column, names};
use elm_embedded::format::{MAX_INPUTS, MAX_OUTPUTS};
use elm_embedded::inverse::Inverse;
pub use elm_embedded::inverse::Solution;

/// Finds the input at which an output has a wanted value.
///
/// The exact function is within the output's rounding bound of that value at the result, or between
/// it and the next f32. [`elm_embedded::inverse`] has the argument.
#[derive(Debug)]
pub struct Solver {
    pub(super) predictor: Predictor,
    inverse: Inverse,
    pub(super) input: usize,
    pub(super) output: usize,
    guarantee: String,
}

impl Solver {
    /// Proves `model` afresh. `output` may be left out if only one has a proved direction in `input`.
    ///
    /// # Errors
    /// If a name is unknown, the model is not proved, or no stored constraint fixes the direction.
    pub fn new(model: &Model, input: &str, output: Option<&str>) -> Result<Self> {
        let refuse = |message: String| Error::new(ErrorKind::Model, message);
        let input = place(model.measured_inputs(), input, "an input")?;
        let outputs = match output {
            Some(name) => vec![place(model.outputs(), name, "an output")?],
            None => (0..model.outputs().len()).collect(),
        };
        let (x, y) = (&model.inputs()[input].name, |output: usize| {
            &model.outputs()[output].name
        });
        let proved = ProvedModel::check(model).map_err(|why| {
            refuse(format!(
                "solving for `{x}` needs a proved direction, and the model is unproved: {why}"
            ))
        })?;
        let bytes = proved.to_bytes();
        let file = parse(&bytes)?;
        let directed = |&output: &usize| Some((output, Inverse::new(&file, output, input)?));
        let (output, inverse) = match outputs.iter().filter_map(directed).collect::<Vec<_>>()[..] {
            [only] => only,
            [] => {
                let pair = format!("{}, {}", quote_name(y(outputs[0])), quote_name(x));
                return Err(refuse(format!(
                    "solving for `{x}` needs a proved direction, and no constraint gives one on the whole domain\n\
                     help: train with `increasing({pair})` or `decreasing({pair})`, or add it with `celm verify --constraint ... --out`"
                )));
            }
            [(first, _), (second, _), ..] => {
                return Err(refuse(format!(
                    "both `{}` and `{}` have a proved direction in `{x}`\nhelp: name one with --from",
                    y(first),
                    y(second)
                )));
            }
        };
        let bound = proved
            .error_bound()
            .map_or(f64::NAN, |bound| bound.values[output]);
        Ok(Self {
            predictor: Predictor::new(&proved)?,
            inverse,
            input,
            output,
            guarantee: format!(
                "within one f32 step of each `{x}` that is in reach, the model's exact `{}` is within {} of the wanted one",
                y(output),
                at_most(bound)
            ),
        })
    }

    /// The stated error, in words.
    #[must_use]
    pub fn guarantee(&self) -> &str {
        &self.guarantee
    }

    /// The input that gives `target`. `x` has the measured inputs; that of the unknown is ignored.
    ///
    /// With memory, it solves from `state`, and leaves that as it is.
    pub fn solve(&self, state: &State, x: &[f32], target: f32) -> Result<Solution> {
        let values = |x: &[f32]| {
            let inputs = self.predictor.memory.advance(&mut state.0.clone(), x)?;
            let mut point = self.predictor.network.padded_values(inputs.as_slice())?;
            point.1 |= inputs.clamped;
            Ok(point)
        };
        let solution = self
            .inverse
            .solve_with::<MAX_INPUTS, MAX_OUTPUTS>(x, target, values);
        solution.map_err(point_error)
    }
}

fn place(columns: &[Column], name: &str, what: &str) -> Result<usize> {
    let named = columns.iter().position(|column| column.name == name);
    let found = named.or_else(|| {
        columns
            .iter()
            .position(|column| column.header == name && !name.is_empty())
    });
    found.ok_or_else(|| {
        let help = match nearest(name, names(columns)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("choose from `{}`", names(columns).join("`, `")),
        };
        let message = format!(
            "`{}` is not {what} of the model\nhelp: {help}",
            excerpt(name)
        );
        Error::new(ErrorKind::Model, message)
    })
}
