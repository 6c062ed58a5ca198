//! The built-in example: a **simulated** pneumatic segment, from three lengths to three pressures.
//!
//! The data is five trials on a 5 × 5 × 5 grid of pressures, with friction, creep, coupling and
//! sensor noise. No real robot was measured.

use crate::data::Source;
use crate::spec::Spec;
use celm_base::error::Result;
use celm_base::file::write_atomically;
use std::path::{Path, PathBuf};

/// The text of the example's spec.
pub const SPEC: &str = include_str!("segment.toml");
/// The example's data, as CSV: `trial`, lengths `l1` to `l3` in m, pressures `p1` to `p3` in mbar.
pub const DATA: &str = include_str!("segment.csv");

const SPEC_NAME: &str = "segment.toml";
const DATA_NAME: &str = "segment.csv";

/// The example's data, in memory.
#[must_use]
pub fn data() -> Source {
    Source::bytes("segment.csv (simulated)", DATA.as_bytes())
}

/// The example's spec, with its data in memory.
#[must_use]
pub fn spec() -> Spec {
    let spec = Spec::from_bytes(SPEC.as_bytes(), SPEC_NAME, Path::new(""));
    let mut spec = spec.expect("the built-in spec is tested");
    spec.data = Some(data());
    spec
}

/// Copies the spec and the data into `folder`, and gives the spec's path. A file that is already
/// there is kept, as it may have been edited.
///
/// # Errors
/// If the folder cannot be written.
pub fn save(folder: impl AsRef<Path>) -> Result<PathBuf> {
    for (name, text) in [(DATA_NAME, DATA), (SPEC_NAME, SPEC)] {
        let path = folder.as_ref().join(name);
        if !path.exists() {
            write_atomically(&path, text.as_bytes())?;
        }
    }
    Ok(folder.as_ref().join(SPEC_NAME))
}
