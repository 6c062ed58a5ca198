//! From rows and constraints to a model. It opens no file, and only `celm-proof` can call its
//! result proved.
//!
//! Programs should use `elm-host-trainer`, whose interface is stable.

#![allow(missing_docs, reason = "most items serve only celm's other crates")]

pub mod basis;
pub mod clock;
pub mod constrain;
mod exchange;
pub mod fit;
pub mod held_out;
mod method;
pub mod outliers;
pub mod paper;
pub mod pilot;
pub mod plays;
mod probes;
mod relax;
pub mod settings;
mod short_list;
pub mod tune;
