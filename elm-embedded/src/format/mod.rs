//! The model file: the one schema of host and device. `docs/model-format.md` specifies it.

mod error;
mod file;
mod records;

pub use error::LoadError;
pub use file::ModelFile;
pub(crate) use file::open_envelope;
pub use records::{Input, Output, Provenance, Scales, Shape, Trim, grid_step};

/// The first bytes of every model file.
pub const MAGIC: [u8; 4] = *b"CELM";
/// The format version that this release writes, and the latest that it reads.
pub const VERSION: u32 = 1;
/// Magic, version and total length.
pub const HEADER_LENGTH: usize = 12;
/// The CRC that ends the file.
pub const TRAILER_LENGTH: usize = 4;

/// The most inputs that a model may have.
pub const MAX_INPUTS: usize = 12;
/// The most outputs that a model may have.
pub const MAX_OUTPUTS: usize = 12;
/// The most neurons that a model may have.
pub const MAX_NEURONS: usize = 4096;
/// The most constraints that a model may have.
pub const MAX_CONSTRAINTS: usize = 256;

/// The tags of the sections that this release knows.
pub mod tag {
    /// One [`Shape`](super::Shape).
    pub const SHAPE: u16 = 1;
    /// An [`Input`](super::Input) for each input.
    pub const INPUTS: u16 = 2;
    /// An [`Output`](super::Output) for each output.
    pub const OUTPUTS: u16 = 3;
    /// f32: the output biases, the linear weights by output, then each neuron's bias, weights and read-out.
    pub const WEIGHTS: u16 = 4;
    /// The text of each constraint.
    pub const CONSTRAINTS: u16 = 5;
    /// The [`Step`](crate::check::Step)s of the on-line check.
    pub const STEPS: u16 = 6;
    /// The arithmetic revision, a u16, for which the model is proved. Absent if it is not.
    pub const PROVED_REVISION: u16 = 7;
    /// f32: the error bound of each output, then of each Jacobian entry by output.
    pub const ERROR_BOUNDS: u16 = 8;
    /// One [`Provenance`](super::Provenance).
    pub const PROVENANCE: u16 = 9;
    /// One [`Scales`](super::Scales). Absent if no scale is logarithmic, and otherwise required.
    pub const SCALES: u16 = 10;
    /// For each gap, a u8: the input that it belongs to. The gaps are the last inputs. Absent if
    /// there are none, and otherwise required.
    pub const MEMORY: u16 = 11;
    /// One string: the header of the data column whose every change starts a run.
    pub const RUN: u16 = 12;
    /// One [`Trim`](super::Trim).
    pub const TRIM: u16 = 13;
}

/// A tagged run of postcard records.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Section<'a> {
    /// Says what the records are.
    pub tag: u16,
    /// A reader that does not know the tag must refuse the file, not skip the section.
    pub required: bool,
    /// The records, one after another.
    pub records: &'a [u8],
}

/// CRC-32 as in zlib and Ethernet.
pub(crate) static CRC32: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// The CRC that follows `bytes` in a model file.
#[must_use]
pub fn checksum(bytes: &[u8]) -> u32 {
    CRC32.checksum(bytes)
}
