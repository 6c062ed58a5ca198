//! Which columns to read, and how a name finds its header.

use super::{Format, RowRules};
use std::collections::BTreeMap;

/// The columns to read from a table, and the settings to read it with.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub(super) columns: Vec<Wanted>,
    pub(super) group: Option<Wanted>,
    pub(super) run: Option<Wanted>,
    pub(super) needs_run: bool,
    pub(super) rules: RowRules,
    /// The column of each comparison in `rules.keep`, and then of each test in `rules.settled`.
    pub(super) tested: Vec<Wanted>,
    pub(super) format: Format,
    pub(super) keep_unreadable: bool,
    pub(super) keep_left_out: bool,
    pub(super) keep_cells: bool,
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
        self.columns.push(Wanted::or_name(name, header));
        self
    }

    /// Also reads a column of labels, text or numbers, into [`Block::groups`](super::Block::groups).
    #[must_use]
    pub fn group(mut self, name: &str, header: &str) -> Self {
        self.group = Some(Wanted::new(name, header));
        self
    }

    /// Starts a [run](super::Block::runs) at each change of this column's label, as well as with
    /// each file. At least one file must have the column.
    #[must_use]
    pub fn run(self, name: &str, header: &str) -> Self {
        Self {
            needs_run: true,
            ..self.run_if_present(name, header)
        }
    }

    /// Like [`run`](Self::run), but no file need have the column.
    #[must_use]
    pub fn run_if_present(mut self, name: &str, header: &str) -> Self {
        (self.run, self.needs_run) = (Some(Wanted::or_name(name, header)), false);
        self
    }

    /// Fills and removes rows by `rules`. `headers` has the header for each name that differs from it.
    #[must_use]
    pub fn rules(mut self, rules: &RowRules, headers: &BTreeMap<String, String>) -> Self {
        let header = |name| headers.get(name).map_or(name, String::as_str);
        let wanted = |name| Wanted::or_name(name, header(name));
        self.tested = rules.columns().map(wanted).collect();
        self.rules = rules.clone();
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

    /// Yields the rows that are unreadable or that a rule removes, in their places, with NaN in
    /// just the cells that have no reading. [`Block::is_left_out`](super::Block::is_left_out) tells
    /// them from the rest, and the summary counts them as usual. With
    /// [`keep_unreadable`](Self::keep_unreadable) as well, any number of rows may be unreadable.
    #[must_use]
    pub fn keep_left_out(mut self) -> Self {
        self.keep_left_out = true;
        self
    }

    /// Also yields the text of [every cell](super::Block::cells), and implies
    /// [`keep_unreadable`](Self::keep_unreadable).
    #[must_use]
    pub fn keep_cells(mut self) -> Self {
        self.keep_cells = true;
        self.keep_unreadable()
    }

    /// The columns, then all others that are read.
    pub(super) fn all(&self) -> impl Iterator<Item = &Wanted> {
        let labels = self.group.iter().chain(&self.run);
        self.columns.iter().chain(labels).chain(&self.tested)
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

    fn or_name(name: &str, header: &str) -> Self {
        Self {
            or_name: true,
            ..Self::new(name, header)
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
