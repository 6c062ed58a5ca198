//! Turns a model into a lookup table or an integer network, with proved bounds.
//!
//! Programs should use `elm-host-trainer`, whose interface is stable.

pub mod fixed;
pub mod table;
