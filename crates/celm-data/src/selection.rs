//! Which columns to read, and how a name finds its header.

use super::Format;

/// The columns to read from a table, and the settings to read it with.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub(super) columns: Vec<Wanted>,
    pub(super) group: Option<Wanted>,
    pub(super) format: Format,
    pub(super) keep_unreadable: bool,
}

impl Selection {
    /// Columns by their headers. `#3` is the third column, unless a header reads so.
    pub fn new(headers: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let add = |selection: Self, header: &str| selection.column(header, header);
        headers
            .into_iter()
            .fold(Self::default(), |selection, header| {
                add(selection, header.as_ref())
            })
    }

    /// Adds a column that messages call `name` and the file calls `header`.
    #[must_use]
    pub fn column(mut self, name: &str, header: &str) -> Self {
        self.columns.push(Wanted::new(name, header));
        self
    }

    /// Adds a column that the file calls `header` or, failing that, `name`.
    #[must_use]
    pub fn column_or_name(mut self, name: &str, header: &str) -> Self {
        self.columns.push(Wanted {
            or_name: true,
            ..Wanted::new(name, header)
        });
        self
    }

    /// Also reads a column of labels, text or numbers, into [`Block::groups`](super::Block::groups).
    #[must_use]
    pub fn group(mut self, name: &str, header: &str) -> Self {
        self.group = Some(Wanted::new(name, header));
        self
    }

    /// Settles what the file leaves ambiguous. These settings win over any given before.
    #[must_use]
    pub fn format(mut self, format: &Format) -> Self {
        self.format = format.or(&self.format);
        self
    }

    /// Yields each unreadable data row as NaNs, instead of dropping it. Unless the format sets a
    /// limit, any number of them will do, so long as the file has a readable one.
    #[must_use]
    pub fn keep_unreadable(mut self) -> Self {
        self.keep_unreadable = true;
        self
    }

    /// The columns, then the group.
    pub(super) fn all(&self) -> impl Iterator<Item = &Wanted> {
        self.columns.iter().chain(&self.group)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Wanted {
    pub name: String,
    pub header: String,
    or_name: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Match {
    Named(usize),
    Position(usize),
    Twice(usize, usize),
    Missing,
}

impl Match {
    pub fn index(self) -> Option<usize> {
        match self {
            Self::Named(index) | Self::Position(index) => Some(index),
            Self::Twice(..) | Self::Missing => None,
        }
    }
}

impl Wanted {
    fn new(name: &str, header: &str) -> Self {
        Self {
            name: name.into(),
            header: header.into(),
            or_name: false,
        }
    }

    pub fn find(&self, headers: &[String]) -> Match {
        let mut found = find_text(&self.header, headers);
        if found == Match::Missing && self.or_name {
            found = find_text(&self.name, headers);
        }
        match (found, self.position()) {
            (Match::Missing, Some(index)) if index < headers.len() => Match::Position(index),
            _ => found,
        }
    }

    pub fn position(&self) -> Option<usize> {
        self.header
            .strip_prefix('#')?
            .parse::<usize>()
            .ok()?
            .checked_sub(1)
    }
}

/// An exact match, but for a space after the separator. Or else, where only one does, a match that ignores case and outer blanks.
fn find_text(text: &str, headers: &[String]) -> Match {
    let among = |equal: &dyn Fn(&str) -> bool| {
        let mut hits = (0..headers.len()).filter(|&index| equal(&headers[index]));
        match (hits.next(), hits.next()) {
            (Some(first), Some(second)) => Match::Twice(first, second),
            (Some(only), None) => Match::Named(only),
            _ => Match::Missing,
        }
    };
    match among(&|header| header.trim_start() == text.trim_start()) {
        Match::Missing => among(&|header| folded(header).eq(folded(text))),
        exact => exact,
    }
}

/// Through upper case, so that µ and μ, or ß and SS, come out the same.
fn folded(text: &str) -> impl Iterator<Item = char> {
    let is_blank = |letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\0');
    text.trim_matches(is_blank)
        .chars()
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
}
