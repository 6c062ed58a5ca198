//! What the user asks `celm init` for.

use crate::data::Format;
use std::path::PathBuf;

/// What to draft a spec for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// Headers, or lists of them joined by commas. `name=header` chooses a short name, and a
    /// header's unit may be left out.
    pub inputs: Vec<String>,
    /// Like `inputs`.
    pub outputs: Vec<String>,
    /// The header of a column that labels runs or trials.
    pub group: Option<String>,
    /// What the file leaves ambiguous. The spec repeats it.
    pub format: Format,
    /// A new file to write the spec to. Without one, the spec is meant for the current folder.
    pub out: Option<PathBuf>,
}

impl Request {
    /// A request for these inputs and outputs.
    pub fn new(
        inputs: impl IntoIterator<Item = impl Into<String>>,
        outputs: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            inputs: inputs.into_iter().map(Into::into).collect(),
            outputs: outputs.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }
}
