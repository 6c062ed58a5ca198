//! The prover. It knows networks and constraints, and nothing of data or solvers.
//! `docs/guarantee.md` gives the argument in one piece.
//!
//! | To check that | Read |
//! |---|---|
//! | a floor on one cell is sound | [`interval`], [`sigmoid`], [`goal`], [`interpolation`], [`monomials`], [`polynomial`], [`relaxation`], [`enclosure`] |
//! | the cells cover the region | [`cell`], [`search`] |
//! | the verdict follows | [`decide`] |
//! | the device's rounding is covered | [`tracked`], [`rounding`], [`online_check`] |
//!
//! [`descent`] and [`multipliers`] only make guesses, which the rest checks.

pub(crate) mod cell;
pub(crate) mod decide;
pub(crate) mod descent;
pub(crate) mod enclosure;
pub(crate) mod goal;
mod interpolation;
mod interval;
mod monomials;
mod multipliers;
pub(crate) mod online_check;
mod polynomial;
mod relaxation;
pub(crate) mod rounding;
pub(crate) mod search;
pub(crate) mod sigmoid;
#[cfg(test)]
mod tests;
mod tracked;

pub(crate) use interval::Interval;
