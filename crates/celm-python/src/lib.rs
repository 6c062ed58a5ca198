//! `celm._native`, the extension module below the Python package. It only converts and calls.
//!
//! `python/celm/_native.pyi` has its types. Arrays cross as bytes, and results as the command's JSON.
#![cfg(feature = "extension")]

mod commands;
mod integers;
mod model;
mod rows;
mod train;
mod work;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::commands::{run_celm, run_celm_check};
    #[pymodule_export]
    use crate::integers::Integers;
    #[pymodule_export]
    use crate::model::{Model, Outcome, write};
    #[pymodule_export]
    use crate::rows::Rows;
    #[pymodule_export]
    use crate::train::{Spec, Training};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
