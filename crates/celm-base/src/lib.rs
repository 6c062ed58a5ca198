//! What every crate of celm shares: errors, numbers and text for people, and careful file access.
//!
//! Programs should use `elm-host-trainer`, whose interface is stable.

#![allow(missing_docs, reason = "most items serve only celm's other crates")]

pub mod c;
pub mod cancel;
pub mod error;
pub mod file;
pub mod number;
pub mod text;
pub mod toml;
