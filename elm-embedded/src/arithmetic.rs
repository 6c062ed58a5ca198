//! What a model file says about the device's arithmetic: its revision, and the check's steps.

use serde::{Deserialize, Serialize};

/// Names the arithmetic of the kernel, the activations and the check. A proof holds for one revision.
pub const ARITHMETIC_REVISION: u16 = 1;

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
    /// threshold += |sum|
    pub const SUBTRACT_ABS: Self = Self(5);
    /// Ends the inequality: constraint `row` is violated unless sum ≥ threshold.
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
