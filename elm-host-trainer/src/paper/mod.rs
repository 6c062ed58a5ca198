//! The two papers' methods, as baselines for the default. `docs/papers.md` compares them.
//!
//! - Neumann, Rolf and Steil, *Reliable integration of continuous constraints into extreme learning
//!   machines*: `method = "paper"` in a spec. Its steps are the [`Round`]s of a training.
//! - Salazar, Mora, Vásquez and Gelvez, *Conditioning of extreme learning machine for noisy data
//!   using heuristic optimization*: `solver = "pinv"`, `"annealing"` or `"swarm"`.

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
pub(crate) use algorithm::enforce;
pub use cells::{Cell, map_cells};
pub use regression::{Recipe, regress};
pub(crate) use solvers::read_out;
