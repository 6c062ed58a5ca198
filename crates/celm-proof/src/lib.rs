//! All that the verdict `proved` rests on, beside the model file's decoder in `elm-embedded`.
//!
//! It knows networks and constraints, and nothing of data or solvers. `docs/guarantee.md` gives the
//! argument in one piece. Programs should use `elm-host-trainer`, whose interface is stable.
//!
//! | To check that | Read |
//! |---|---|
//! | the file and the constraints are understood | [`model`], [`constraint`] |
//! | a lower bound on one cell is sound | [`interval`], [`sigmoid`], [`goal`], [`enclose`] |
//! | the cells cover the region | [`cell`], [`search`] |
//! | the device's rounding is covered | [`rounding`] |
//! | the verdict follows | [`search::decide`], [`verify`] |
//!
//! [`hints`] only makes guesses, which the rest checks.

#![allow(missing_docs, reason = "most items serve only celm's other crates")]

pub mod cell;
pub mod constraint;
pub mod enclose;
pub mod goal;
pub mod hints;
pub mod interval;
pub mod model;
pub mod outcome;
mod output_range;
pub mod rounding;
pub mod search;
pub mod sigmoid;
pub mod sigmoid_derivatives;
#[cfg(test)]
mod tests;
mod user_units;
pub mod verify;
