//! Settings that settle what a data file leaves ambiguous.

use super::error::data_error;
use celm_base::error::{Error, Result};
use celm_base::text::excerpt;
use std::str::FromStr;

/// The `[csv]` table of a spec. Whatever is `None` is detected.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Format {
    /// What stands between cells.
    pub separator: Option<Separator>,
    /// The decimal mark. The other mark may then group thousands.
    pub decimal: Option<DecimalMark>,
    /// A WHATWG label, such as `shift_jis` or `windows-1251`.
    pub encoding: Option<String>,
    /// The line that names the columns, counted from 1.
    pub header_line: Option<u64>,
    /// Where the column without a name is, if rows are one cell longer than the header.
    pub unnamed_column: Option<UnnamedColumn>,
    /// The share of rows, from 0 to 1, that may be unreadable. The default is a tenth, or three rows.
    pub max_skipped: Option<f64>,
}

impl Format {
    /// These settings, with the gaps filled from `other`.
    #[must_use]
    pub fn or(&self, other: &Self) -> Self {
        Self {
            separator: self.separator.or(other.separator),
            decimal: self.decimal.or(other.decimal),
            encoding: self.encoding.clone().or_else(|| other.encoding.clone()),
            header_line: self.header_line.or(other.header_line),
            unnamed_column: self.unnamed_column.or(other.unnamed_column),
            max_skipped: self.max_skipped.or(other.max_skipped),
        }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        self.named_encoding()?;
        if self.header_line == Some(0) {
            return Err(data_error(
                "`header_line` counts from 1; with no header, give columns by position, as in \"#1\"",
            ));
        }
        if self
            .max_skipped
            .is_some_and(|share| !(0.0..=1.0).contains(&share))
        {
            return Err(data_error(
                "`max_skipped` is a share of the rows, from 0 to 1",
            ));
        }
        Ok(())
    }

    pub(super) fn named_encoding(&self) -> Result<Option<&'static encoding_rs::Encoding>> {
        let find = |label: &String| {
            let label = if label.eq_ignore_ascii_case("latin-1") {
                "latin1"
            } else {
                label
            };
            encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                data_error(format!(
                    "unknown encoding `{}`; examples are utf-8, utf-16le, latin1, windows-1251, shift_jis and gbk",
                    excerpt(label)
                ))
            })
        };
        self.encoding.as_ref().map(find).transpose()
    }
}

/// What stands between cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Separator {
    /// One ASCII character, such as `,` or a tab.
    Character(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// Two spaces or more, or a tab, so that a cell may hold single spaces.
    Aligned,
}

impl Separator {
    pub(super) const COMMA: Self = Self::Character(b',');
    pub(super) const SEMICOLON: Self = Self::Character(b';');
    pub(super) const TAB: Self = Self::Character(b'\t');

    pub(super) fn is_blank_run(self) -> bool {
        !matches!(self, Self::Character(_))
    }

    pub(super) fn in_words(self) -> String {
        match self {
            Self::COMMA => "commas".into(),
            Self::SEMICOLON => "semicolons".into(),
            Self::TAB => "tabs".into(),
            Self::Character(byte) => format!("`{}`", char::from(byte)),
            Self::Spaces | Self::Aligned => "spaces".into(),
        }
    }
}

impl FromStr for Separator {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text, text.as_bytes()) {
            ("tab" | "\t" | "\\t", _) => Ok(Self::TAB),
            ("space" | "spaces" | " ", _) => Ok(Self::Spaces),
            ("aligned", _) => Ok(Self::Aligned),
            ("comma", _) => Ok(Self::COMMA),
            ("semicolon", _) => Ok(Self::SEMICOLON),
            (_, &[byte]) if byte.is_ascii_punctuation() && !b"\".+-#".contains(&byte) => {
                Ok(Self::Character(byte))
            }
            _ => Err(data_error(
                "a separator is \"tab\", \"spaces\", \"aligned\", or one mark such as \",\", \";\" or \"|\"",
            )),
        }
    }
}

impl std::fmt::Display for Separator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::TAB => f.write_str("tab"),
            Self::Character(byte) => write!(f, "{}", char::from(byte)),
            Self::Spaces => f.write_str("spaces"),
            Self::Aligned => f.write_str("aligned"),
        }
    }
}

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1.5`
    Point,
    /// `1,5`
    Comma,
}

impl FromStr for DecimalMark {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "." | "point" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err(data_error("the decimal mark is \".\" or \",\"")),
        }
    }
}

/// Where the column without a name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnnamedColumn {
    /// Before the others, as row names are.
    First,
    /// After the others.
    Last,
}

impl FromStr for UnnamedColumn {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "first" => Ok(Self::First),
            "last" => Ok(Self::Last),
            _ => Err(data_error("the unnamed column is \"first\" or \"last\"")),
        }
    }
}
