//! The device's sigmoid, as s = σ − ½, so that σ′ = ¼ − s².
//!
//! The argument t is the pre-activation in table steps: t = [`STEPS_PER_UNIT`] · z.

pub(crate) mod table;

use serde::{Deserialize, Serialize};

/// Table steps per unit of pre-activation. A power of two, so scaling by it is exact.
pub const STEPS_PER_UNIT: f32 = 8.0;

/// How the device computes the sigmoid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Activation {
    /// 256 cubics in a 4 KiB table: the fastest, and constant in time.
    #[default]
    Table,
    /// micromath's exponential and one division.
    Micromath,
}

impl Activation {
    /// σ(t / [`STEPS_PER_UNIT`]) − ½, as the kernel computes it.
    #[must_use]
    pub fn centred_sigmoid(self, t: f32) -> f32 {
        match self {
            Self::Table => table::centred_sigmoid(t),
            Self::Micromath => micromath_sigmoid(t),
        }
    }

    /// Bounds the error of [`Self::centred_sigmoid`] for every finite f32.
    ///
    /// `cargo xtask sweep` establishes it by trying them all. It also shows that no result lies
    /// beyond ±½, and that the table gives exactly ±½ for |t| ≥ 127.
    #[must_use]
    pub const fn error_bound(self) -> f64 {
        match self {
            Self::Table => 1.28e-7,
            Self::Micromath => 9.0e-8,
        }
    }
}

/// The table's cubics, lowest power first. Row i serves the t that truncate to i − 128.
#[must_use]
pub fn table() -> &'static [[f32; 4]] {
    &table::CUBICS
}

#[inline(always)]
pub(crate) fn micromath_sigmoid(t: f32) -> f32 {
    // Past this, σ rounds to 0 or 1, and the exponential need not be trusted.
    const SATURATED: f32 = 20.0;
    let z = (t * (1.0 / STEPS_PER_UNIT)).clamp(-SATURATED, SATURATED);
    1.0 / (1.0 + micromath::F32Ext::exp(-z)) - 0.5
}
