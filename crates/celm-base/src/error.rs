//! Bad input and failed input or output. An unwelcome verdict is a result, not an error.

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A spec, or an argument.
    Spec,
    /// A constraint's text.
    Constraint,
    /// A data file.
    Data,
    /// A model file or imported weights.
    Model,
    /// A rig file, the serial link or the controller.
    Device,
    /// The file system.
    Io,
}

/// Something that the user must put right. The message names the cause and the place.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The result of any call that reads input.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[doc(hidden)]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }

    /// For example "cannot read out/model.celm: No such file or directory".
    #[doc(hidden)]
    pub fn io(action: &str, path: &std::path::Path, cause: &std::io::Error) -> Self {
        Self::new(
            ErrorKind::Io,
            format!("cannot {action} {}: {cause}", path.display()),
        )
    }

    /// Puts a place, such as a file's name, before the message.
    #[doc(hidden)]
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        Self::new(self.kind, format!("{place}: {}", self.message))
    }

    /// What the error is about.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// The candidate that `word` is most like, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and a misspelling shows in the first letters.
    let start = |text: &str| text.chars().take(64).collect::<String>().to_lowercase();
    let word = start(word);
    let distances = candidates
        .into_iter()
        .map(|name| (strsim::damerau_levenshtein(&word, &start(name)), name));
    let (distance, name) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= 2.max(word.len() / 2).max(name.len() / 2)).then_some(name)
}
