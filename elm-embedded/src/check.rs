//! The on-line check: a model's constraints, as a short list of steps over one evaluation.
//!
//! Each inequality is a run of steps. Terms add to a running sum, which [`Operation::ONLY_IF`],
//! [`Operation::SUBTRACT_ABS`] and [`Operation::REQUIRE`] consume. A proof covers this very
//! arithmetic, so a change to it must raise [`ARITHMETIC_REVISION`](crate::ARITHMETIC_REVISION).

pub use crate::arithmetic::{Operation, Step};

use crate::kernel::Evaluation;
use core::borrow::Borrow;

/// A stored constraint fails at the evaluated point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Violation {
    /// The constraint's place in the model's list, from 0.
    pub constraint: u8,
}

impl core::fmt::Display for Violation {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(
            f,
            "constraint {} is violated",
            u16::from(self.constraint) + 1
        )
    }
}

impl core::error::Error for Violation {}

/// Runs `steps` on `point`, and names the first constraint that fails. NaN fails.
///
/// With a log scale, pass the point through
/// [`Kernel::in_logarithms`](crate::kernel::Kernel::in_logarithms) first.
pub fn run<const INPUTS: usize, const OUTPUTS: usize>(
    steps: &[Step],
    point: &Evaluation<INPUTS, OUTPUTS>,
) -> Result<(), Violation> {
    run_terms(
        Term::compile::<INPUTS, OUTPUTS>(steps.iter().copied()),
        point,
    )
}

/// A term, joined with the step after it unless that is a term too. This halves the check's time.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Term {
    pub(crate) factor: f32,
    /// Counts through the slopes, the values, the inputs and the number 1. Any other is NaN.
    pub(crate) operand: u16,
    /// What consumes the sum, or [`Self::MORE`].
    pub(crate) then: Operation,
    pub(crate) constraint: u8,
}

impl Term {
    const MORE: Operation = Operation::CONSTANT;

    pub(crate) const ZERO: Self = Self {
        factor: 0.0,
        operand: 0,
        then: Self::MORE,
        constraint: 0,
    };

    /// Gives at most one term for each step.
    pub(crate) fn compile<const INPUTS: usize, const OUTPUTS: usize>(
        steps: impl Iterator<Item = Step>,
    ) -> impl Iterator<Item = Self> {
        let is_term = |step: &Step| step.operation.0 <= Operation::SLOPE.0;
        let mut steps = steps.peekable();
        core::iter::from_fn(move || {
            let mut term = Self::ZERO;
            let step = *steps.peek()?;
            let (row, column) = (usize::from(step.row), usize::from(step.column));
            let slopes = OUTPUTS * INPUTS;
            let operand = match step.operation {
                Operation::SLOPE if row < OUTPUTS && column < INPUTS => row * INPUTS + column,
                Operation::VALUE if row < OUTPUTS => slopes + row,
                Operation::INPUT if column < INPUTS => slopes + OUTPUTS + column,
                Operation::SLOPE | Operation::VALUE | Operation::INPUT => usize::MAX,
                // A step with no term before it gets the term 0·1.
                _ => slopes + OUTPUTS + INPUTS,
            };
            term.operand = u16::try_from(operand).unwrap_or(u16::MAX);
            if steps.next_if(is_term).is_some() {
                term.factor = step.factor;
            }
            if let Some(end) = steps.next_if(|step| !is_term(step)) {
                (term.then, term.constraint) = (end.operation, end.row);
            }
            Some(term)
        })
    }
}

#[inline(always)]
pub(crate) fn run_terms<const INPUTS: usize, const OUTPUTS: usize>(
    terms: impl Iterator<Item = impl Borrow<Term>>,
    point: &Evaluation<INPUTS, OUTPUTS>,
) -> Result<(), Violation> {
    let (mut sum, mut threshold, mut outside) = (0.0f32, 0.0f32, false);
    for term in terms {
        let term = term.borrow();
        sum += term.factor * operand(point, term.operand.into());
        match term.then {
            Term::MORE => continue,
            Operation::SUBTRACT_ABS => threshold += sum.abs(),
            Operation::ONLY_IF => outside |= sum < 0.0,
            Operation::REQUIRE if outside || sum >= threshold => {
                (threshold, outside) = (0.0, false)
            }
            _ => {
                return Err(Violation {
                    constraint: term.constraint,
                });
            }
        }
        sum = 0.0;
    }
    Ok(())
}

#[inline(always)]
fn operand<const INPUTS: usize, const OUTPUTS: usize>(
    point: &Evaluation<INPUTS, OUTPUTS>,
    mut index: usize,
) -> f32 {
    for numbers in [point.jacobian.as_flattened(), &point.values, &point.inputs] {
        match numbers.get(index) {
            Some(&number) => return number,
            None => index -= numbers.len(),
        }
    }
    if index == 0 { 1.0 } else { f32::NAN }
}
