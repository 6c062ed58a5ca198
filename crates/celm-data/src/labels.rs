//! Labels, such as a row's group or run, as hashes in which `1` equals `1.0` and case is ignored.

use super::number::Spelling;
use celm_base::text::cell_text;

/// The hash of an empty label.
pub(super) const NO_LABEL: u64 = 0xcbf2_9ce4_8422_2325;

/// Hashes one column's labels, which mostly repeat from row to row.
#[derive(Clone)]
pub(super) struct Labels {
    spelling: Spelling,
    last: Vec<u8>,
    hash: u64,
}

impl Labels {
    pub fn new(spelling: Spelling) -> Self {
        Self {
            spelling,
            last: Vec::new(),
            hash: NO_LABEL,
        }
    }

    pub fn hash(&mut self, label: &[u8]) -> u64 {
        if label != self.last {
            label.clone_into(&mut self.last);
            self.hash = match self.spelling.read(label, "") {
                // Longer serial numbers would round to the same f64.
                Ok(number) if number.abs() < 1e15 => of_number(number),
                _ => fnv(cell_text(label).trim().to_lowercase().bytes()),
            };
        }
        self.hash
    }
}

pub(super) fn of_number(number: f64) -> u64 {
    // Adding zero turns −0 into 0.
    fnv((number + 0.0).to_le_bytes())
}

/// The FNV-1a hash.
fn fnv(bytes: impl IntoIterator<Item = u8>) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.into_iter().fold(NO_LABEL, step)
}
