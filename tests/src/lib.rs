//! Helpers that the tests share.

pub mod laws;
pub mod reference;

/// The folder of third-party tasks. A test that calls this is marked `#[ignore]`, and
/// `cargo xtask test` includes it when `CELM_DATA` is set.
pub fn tasks() -> std::path::PathBuf {
    let folder = std::env::var_os("CELM_DATA");
    folder.expect("CELM_DATA names the folder of tasks").into()
}
