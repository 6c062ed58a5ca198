//! The two papers' methods, as baselines for the default. `docs/papers.md` compares them.

mod algorithm;
mod cells;
mod derivatives;
mod quadratic;
mod regression;
mod sampler;
mod solvers;
mod taylor;
#[cfg(test)]
mod tests;
mod watch;

pub use algorithm::Round;
pub use algorithm::enforce;
pub use cells::{Cell, map_cells};
pub use regression::{Recipe, regress};
pub use solvers::read_out;
