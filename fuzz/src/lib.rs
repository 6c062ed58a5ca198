//! For each parser: what must hold on any input, and valid inputs to start from.
//!
//! `cargo xtask fuzz` runs the checks under libFuzzer. `tests/tests/parsers.rs` runs them on seeded
//! mutations, in the ordinary test suite. Each `check` returns whether the input was accepted.

pub mod constraint;
pub mod csv;
pub mod frame;
pub mod model;
pub mod spec;

/// One parser under test.
pub struct Target {
    /// The name of its libFuzzer binary.
    pub name: &'static str,
    /// Panics if a promise is broken.
    pub check: fn(&[u8]) -> bool,
    /// Inputs that it accepts.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Every parser.
pub const TARGETS: [Target; 5] = [
    Target {
        name: "spec",
        check: spec::check,
        seeds: spec::seeds,
    },
    Target {
        name: "constraint",
        check: constraint::check,
        seeds: constraint::seeds,
    },
    Target {
        name: "csv",
        check: csv::check,
        seeds: csv::seeds,
    },
    Target {
        name: "model",
        check: model::check,
        seeds: model::seeds,
    },
    Target {
        name: "frame",
        check: frame::check,
        seeds: frame::seeds,
    },
];
