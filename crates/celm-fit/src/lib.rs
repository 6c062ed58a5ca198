//! From rows and constraints to a model. It opens no file, and only `celm-proof` can call its
//! result proved.
//!
//! Programs should use `elm-host-trainer`, whose interface is stable.

#![allow(missing_docs, reason = "most items serve only celm's other crates")]

pub mod attempt;
pub mod basis;
pub mod clock;
pub mod constrain;
mod exchange;
pub mod held_out;
pub mod method;
pub mod paper;
pub mod probes;
pub mod settings;
pub mod tune;
