//! Why a model file is refused.

use core::fmt;

/// Why a model file is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes are erased flash.
    Erased,
    /// The bytes do not start with the magic.
    NotAModel,
    /// The file has this format version, which this release does not read.
    UnknownVersion(u32),
    /// The file is shorter than its header says.
    Truncated,
    /// The file is longer than its header says.
    TrailingBytes,
    /// The CRC does not match.
    Damaged,
    /// A required section has this tag, which this release does not know.
    UnknownSection(u16),
    /// The section with this tag is missing, repeated or invalid. Tag 0 is the list of sections.
    BadSection(u16),
    /// The model is not proved, or was proved for another revision of the arithmetic.
    Unproved,
    /// The model has more inputs than there is room for.
    TooManyInputs,
    /// The model has more outputs than there is room for.
    TooManyOutputs,
    /// The model has more neurons than there is room for.
    TooManyNeurons,
    /// The on-line check has more steps than there is room for.
    TooManySteps,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Erased => "there is no model, only erased flash",
            Self::NotAModel => "this is not a model file: it does not start with \"CELM\"",
            Self::UnknownVersion(version) => {
                return write!(
                    f,
                    "format version {version} is unknown: the file is damaged or needs a later celm"
                );
            }
            Self::Truncated => "the file is truncated: it is shorter than its header says",
            Self::TrailingBytes => {
                "the file is damaged: trailing bytes make it longer than its header says"
            }
            Self::Damaged => "the file is damaged: its CRC does not match",
            Self::UnknownSection(tag) => {
                return write!(f, "required section {tag} needs a later celm");
            }
            Self::BadSection(0) => "the list of sections is malformed",
            Self::BadSection(tag) => {
                return write!(f, "section {tag} is missing, repeated or invalid");
            }
            Self::Unproved => {
                "the model is not proved for this arithmetic; run `celm verify --out`"
            }
            Self::TooManyInputs => "the model has more inputs than there is room for",
            Self::TooManyOutputs => "the model has more outputs than there is room for",
            Self::TooManyNeurons => "the model has more neurons than there is room for",
            Self::TooManySteps => "the model's on-line check has more steps than there is room for",
        })
    }
}

impl core::error::Error for LoadError {}
