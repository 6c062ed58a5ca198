//! The two papers' methods, as baselines for the default. `docs/papers.md` compares them.
//!
//! - Neumann, Rolf and Steil, *Reliable integration of continuous constraints into extreme learning
//!   machines*: `method = "paper"` in a spec. Its steps are the [`Round`]s of a training.
//! - Salazar, Mora, Vásquez and Gelvez, *Conditioning of extreme learning machine for noisy data
//!   using heuristic optimization*: `solver = "pinv"`, `"annealing"` or `"swarm"`.

pub use celm_fit::paper::{Cell, Recipe, Round, map_cells, regress};
