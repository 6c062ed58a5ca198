//! The constraint language. `docs/constraints.md` is its reference.

pub use celm_proof::constraint::{Constraint, quote_name};
