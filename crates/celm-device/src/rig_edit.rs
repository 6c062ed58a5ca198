//! Changes to a rig file that keep its comments and its layout.

use super::rig_file::keyed;
use super::{RigFile, device_error};
use celm_base::error::Result;
use celm_base::file::write_atomically;
use elm_embedded::rig::Gains;
use std::path::Path;
use toml_edit::{Array, DocumentMut, Item, Value};

impl RigFile {
    /// Writes this file to `path`.
    ///
    /// # Errors
    /// If the file cannot be written. Any earlier file then stays.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), self.text.as_bytes())
    }

    /// Writes this file to `path` with other gains. Its comments and layout stay.
    ///
    /// # Errors
    /// If a gain is out of range, or the file cannot be written. Any earlier file then stays.
    pub fn save_with_gains(&self, gains: &Gains, path: impl AsRef<Path>) -> Result<()> {
        let (mut after, mut before) = (*gains, self.rig().gains);
        let edited = self.edited(|document| {
            for ((key, gain), (_, old)) in keyed(&mut after).into_iter().zip(keyed(&mut before)) {
                if gain != old {
                    replace(&mut document["gains"][key], shortest(*gain));
                }
            }
        });
        edited?.save(path)
    }

    /// With two points `[reading, value]` as `sensor` in table `index` of the list `list`.
    pub(super) fn with_sensor(
        &self,
        (list, index): (&str, usize),
        points: [[f32; 2]; 2],
    ) -> Result<Self> {
        let points = Array::from_iter(points.map(|point| Array::from_iter(point.map(shortest))));
        self.edited(|document| replace(&mut document[list][index]["sensor"], points))
    }

    fn edited(&self, edit: impl FnOnce(&mut DocumentMut)) -> Result<Self> {
        let document = self.text.parse::<DocumentMut>();
        let mut document = document.map_err(|cause| device_error(cause.to_string()))?;
        edit(&mut document);
        Self::parse(&document.to_string())
    }
}

fn replace(item: &mut Item, new: impl Into<Value>) {
    if let Some(value) = item.as_value_mut() {
        let comment = value.decor().clone();
        *value = new.into();
        *value.decor_mut() = comment;
    }
}

/// Through its shortest text, 0.7 does not become 0.699999988079071.
fn shortest(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(f64::NAN)
}
