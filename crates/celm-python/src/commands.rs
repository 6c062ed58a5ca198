//! The two commands, for the wheel's console scripts. They may end the process.

use pyo3::prelude::*;
use std::ffi::OsString;
use std::process::ExitCode;

/// The status of a Rust program that panics. Python's would be 1, which means "refuted".
const PANICKED: u8 = 101;

#[pyfunction]
pub fn run_celm(arguments: Vec<OsString>) -> u8 {
    let arguments = std::iter::once("celm".into()).chain(arguments);
    let status = std::panic::catch_unwind(|| elm_host_trainer::cli::run(arguments)).ok();
    let number = (0..=u8::MAX).find(|&number| status == Some(ExitCode::from(number)));
    number.unwrap_or(PANICKED)
}

#[pyfunction]
pub fn run_celm_check(arguments: Vec<OsString>) -> u8 {
    // It exits with its verdict, so it comes back only from a panic.
    let _ = std::panic::catch_unwind(|| celm_check::main_with(arguments.into_iter()));
    PANICKED
}
