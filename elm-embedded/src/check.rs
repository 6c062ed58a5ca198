//! The on-line check: a model's constraints, as a short list of steps over one evaluation.
//!
//! Each inequality is a run of steps. Terms add to a running sum, which [`Operation::ONLY_IF`],
//! [`Operation::SUBTRACT_ABS`] and [`Operation::REQUIRE`] consume. A proof covers this very
//! arithmetic, so a change to it must raise [`ARITHMETIC_REVISION`](crate::ARITHMETIC_REVISION).

use crate::kernel::Evaluation;
use serde::{Deserialize, Serialize};

/// What a step does. It is a plain byte, so that no flipped bit makes an invalid value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operation(pub(crate) u8);

impl Operation {
    /// sum += factor
    pub const CONSTANT: Self = Self(0);
    /// sum += factor · input `column`
    pub const INPUT: Self = Self(1);
    /// sum += factor · output `row`
    pub const VALUE: Self = Self(2);
    /// sum += factor · ∂output `row` / ∂input `column`
    pub const SLOPE: Self = Self(3);
    /// The inequality applies only if sum ≥ 0.
    pub const ONLY_IF: Self = Self(4);
    /// floor += |sum|
    pub const SUBTRACT_ABS: Self = Self(5);
    /// Ends the inequality: constraint `row` is violated unless sum ≥ floor.
    pub const REQUIRE: Self = Self(6);
}

/// One step of the check. Unused fields are zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// What the step does.
    pub operation: Operation,
    /// An output's index, or a constraint's.
    pub row: u8,
    /// An input's index.
    pub column: u8,
    /// The term's constant factor.
    pub factor: f32,
}

impl Step {
    pub(crate) const ZERO: Self = Self {
        operation: Operation::CONSTANT,
        row: 0,
        column: 0,
        factor: 0.0,
    };
}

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
pub fn run<const INPUTS: usize, const OUTPUTS: usize>(
    steps: &[Step],
    point: &Evaluation<INPUTS, OUTPUTS>,
) -> Result<(), Violation> {
    let (mut sum, mut floor, mut outside) = (0.0f32, 0.0f32, false);
    for step in steps {
        let (row, column) = (usize::from(step.row), usize::from(step.column));
        let operand = match step.operation {
            Operation::CONSTANT => Some(&1.0),
            Operation::INPUT => point.inputs.get(column),
            Operation::VALUE => point.values.get(row),
            Operation::SLOPE => point
                .jacobian
                .get(row)
                .and_then(|slopes| slopes.get(column)),
            Operation::ONLY_IF => {
                outside |= sum < 0.0;
                sum = 0.0;
                continue;
            }
            Operation::SUBTRACT_ABS => {
                floor += sum.abs();
                sum = 0.0;
                continue;
            }
            Operation::REQUIRE if outside || sum >= floor => {
                (sum, floor, outside) = (0.0, 0.0, false);
                continue;
            }
            _ => {
                return Err(Violation {
                    constraint: step.row,
                });
            }
        };
        sum += step.factor * operand.unwrap_or(&f32::NAN);
    }
    Ok(())
}
