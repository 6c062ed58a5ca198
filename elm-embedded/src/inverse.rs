//! The inverse of a model along an input in which it is proved monotone.
//!
//! ```
//! use elm_embedded::inverse::Inverse;
//! use elm_embedded::{Model, ModelFile};
//!
//! let file = ModelFile::parse(include_bytes!("../doc/valve.celm"))?;
//! let model = Model::<1, 1, 8>::from_file(&file)?;
//! let inverse = Inverse::new(&file, 0, 0).ok_or("no proved direction")?;
//!
//! // The opening that gives a flow of 11. The entry of the unknown input is ignored.
//! let opening = inverse.solve(&model, &[0.0], 11.0)?;
//! assert!((opening.input - 0.5).abs() < 1e-6 && !opening.clamped);
//! assert!(inverse.solve(&model, &[0.0], 1e3)?.clamped);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! # The error
//!
//! Bisection halves the *number* of f32 values between the domain's ends, so it takes at most
//! [`MAX_EVALUATIONS`] whatever the curve and the scale. It ends on two neighbouring f32, at which
//! the device's outputs lie on either side of the target, and gives the nearer. Those outputs are
//! within the error bound e of the exact function's. So between the two neighbours lies an input at
//! which the exact function is within e of the target. If its slope is at least m in size, the
//! result is within e/m, and one f32 spacing, of the exact inverse.

use crate::check::{Operation, Step};
use crate::format::ModelFile;
use crate::kernel::EvaluationError;
use crate::memory::{Memory, State};
use crate::model::Model;

/// Both ends, and 32 halvings.
pub const MAX_EVALUATIONS: usize = 34;

/// An output and an input, with the proved direction of the one in the other.
#[derive(Clone, Copy, Debug)]
pub struct Inverse {
    output: usize,
    input: usize,
    is_increasing: bool,
    domain: [f32; 2],
}

/// The input that was sought.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Solution {
    /// Its value, which is in the domain.
    pub input: f32,
    /// The model's output there.
    pub output: f32,
    /// Whether the target is out of reach, so that this is the nearest end of the domain, or another
    /// input was clamped.
    pub clamped: bool,
}

impl Inverse {
    /// There is one only if the file is proved, and a constraint with no `where` fixes the sign of
    /// this slope.
    #[must_use]
    pub fn new(file: &ModelFile<'_>, output: usize, input: usize) -> Option<Self> {
        let column = file.inputs().nth(input).filter(|_| file.is_proved())?;
        Some(Self {
            output,
            input,
            is_increasing: direction(file.steps(), output, input)?,
            domain: [column.low, column.high],
        })
    }

    /// Whether the output rises with the input.
    #[must_use]
    pub fn is_increasing(&self) -> bool {
        self.is_increasing
    }

    /// The input at which the output is `target`. `x` has the other inputs in their places.
    pub fn solve<const I: usize, const O: usize, const N: usize, const S: usize>(
        &self,
        model: &Model<I, O, N, S>,
        x: &[f32],
        target: f32,
    ) -> Result<Solution, EvaluationError> {
        self.solve_with::<I, O>(x, target, |x| {
            model.values(x).map(|point| (point.values, point.clamped))
        })
    }

    /// As [`Self::solve`], for a model with memory, from `state`. `x` has the measured inputs.
    ///
    /// The state stays as it is: advance it with the input that the plant then gets.
    pub fn solve_from<const I: usize, const O: usize, const N: usize, const S: usize>(
        &self,
        model: &Model<I, O, N, S>,
        (memory, state): (&Memory<I>, &State<I>),
        x: &[f32],
        target: f32,
    ) -> Result<Solution, EvaluationError> {
        self.solve_with::<I, O>(x, target, |x| {
            let inputs = memory.advance(&mut state.clone(), x)?;
            let point = model.values(inputs.as_slice())?;
            Ok((point.values, point.clamped || inputs.clamped))
        })
    }

    /// As [`Self::solve`], with the model's values, and whether it clamped, from elsewhere.
    #[doc(hidden)]
    pub fn solve_with<const INPUTS: usize, const OUTPUTS: usize>(
        &self,
        x: &[f32],
        target: f32,
        mut values: impl FnMut(&[f32]) -> Result<([f32; OUTPUTS], bool), EvaluationError>,
    ) -> Result<Solution, EvaluationError> {
        const MISMATCH: EvaluationError = EvaluationError::WrongInputCount;
        if target.is_nan() {
            return Err(EvaluationError::NanInput(self.input));
        }
        let mut room = [0.0; INPUTS];
        let point = room.get_mut(..x.len()).ok_or(MISMATCH)?;
        point.iter_mut().zip(x).for_each(|(slot, x)| *slot = *x);
        let mut at = |input: f32| {
            *point.get_mut(self.input).ok_or(MISMATCH)? = input;
            let (outputs, clamped) = values(point)?;
            Ok(Solution {
                input,
                output: *outputs.get(self.output).ok_or(MISMATCH)?,
                clamped,
            })
        };
        let sign = if self.is_increasing { 1.0 } else { -1.0 };
        let excess = |trial: &Solution| sign * (trial.output - target);

        let [low, high] = self.domain;
        let (mut below, mut above) = (at(low)?, at(high)?);
        if excess(&below) >= 0.0 || excess(&above) < 0.0 {
            let mut end = if excess(&below) >= 0.0 { below } else { above };
            end.clamped |= end.output != target;
            return Ok(end);
        }
        while let Some(middle) = halfway(below.input, above.input) {
            let trial = at(middle)?;
            *if excess(&trial) < 0.0 {
                &mut below
            } else {
                &mut above
            } = trial;
        }
        Ok(if -excess(&below) < excess(&above) {
            below
        } else {
            above
        })
    }
}

/// The f32 with as many others on either side, unless the two are neighbours.
fn halfway(low: f32, high: f32) -> Option<f32> {
    const SIGN: u32 = 1 << 31;
    // These ranks rise with the numbers.
    let rank = |x: f32| match x.to_bits() {
        bits if bits & SIGN == 0 => bits | SIGN,
        bits => !bits,
    };
    let half = rank(high).saturating_sub(rank(low)) / 2;
    let middle = rank(low) + half;
    let bits = if middle & SIGN == 0 {
        !middle
    } else {
        middle ^ SIGN
    };
    (half > 0).then(|| f32::from_bits(bits))
}

/// Finds a check of the form `factor·slope + constant ≥ Σ|…|`, with no condition and no positive
/// constant, and says whether its factor is positive.
fn direction(steps: impl Iterator<Item = Step>, output: usize, input: usize) -> Option<bool> {
    let (mut factor, mut has_other_terms, mut has_condition) = (0.0, false, false);
    for step in steps {
        let is_the_slope = (usize::from(step.row), usize::from(step.column)) == (output, input);
        match step.operation {
            Operation::SLOPE if is_the_slope => factor += step.factor,
            Operation::CONSTANT if step.factor <= 0.0 => {}
            Operation::ONLY_IF => has_condition = true,
            Operation::SUBTRACT_ABS => (factor, has_other_terms) = (0.0, false),
            Operation::REQUIRE if factor != 0.0 && !has_other_terms && !has_condition => {
                return Some(factor > 0.0);
            }
            Operation::REQUIRE => (factor, has_other_terms, has_condition) = (0.0, false, false),
            _ => has_other_terms = true,
        }
    }
    None
}
