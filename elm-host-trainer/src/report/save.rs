//! A run's folder: the model, and the report that describes it.

use super::render;
use crate::train::{Saved, Training};
use celm_base::error::Result;
use celm_base::file::{check_writable, write_atomically, write_described};
use std::path::Path;

const MODEL: &str = "model.celm";
const REPORT: &str = "report.html";
const FAILED_REPORT: &str = "report.failed.html";

/// Finds out, before a long fit, whether [`Training::save`] could write into `folder`.
///
/// # Errors
/// If it could not. Nothing is created either way.
pub fn check_folder(folder: impl AsRef<Path>) -> Result<()> {
    check_writable(&folder.as_ref().join(MODEL))?;
    check_writable(&folder.as_ref().join(REPORT))
}

impl Training {
    /// Writes `model.celm` and `report.html` into `folder`, creating it if need be.
    ///
    /// Both are replaced or neither is, even if another run saves there at the same time. A failed
    /// training leaves both alone and writes `report.failed.html`.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<Saved> {
        let [model, report, failed] =
            [MODEL, REPORT, FAILED_REPORT].map(|name| folder.as_ref().join(name));
        let page = render(self);
        if !self.succeeded() {
            write_atomically(&failed, page.as_bytes())?;
            return Ok(Saved {
                model: None,
                report: failed,
            });
        }
        write_described((&model, &self.model.to_bytes()), (&report, page.as_bytes()))?;
        // It describes an earlier run, and usually does not exist.
        let _ = std::fs::remove_file(failed);
        Ok(Saved {
            model: Some(model),
            report,
        })
    }
}
