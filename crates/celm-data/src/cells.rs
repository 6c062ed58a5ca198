//! Splits a record into cells. This is the only code that follows quotes.
//!
//! Unlike strict CSV, it allows spaces before an opening quote, and runs of blanks as separators.

use super::Separator;
use celm_base::text::cell_text;
use std::borrow::Cow;

/// A cell's text, without its quotes.
pub(super) type Cell<'a> = Cow<'a, [u8]>;

pub(super) struct Cells<'a> {
    /// `None` after the last cell.
    rest: Option<&'a [u8]>,
    separator: Separator,
    /// A quote is open. Set it beforehand to go on with a cell from the line above.
    pub open: bool,
    /// Text followed a closing quote.
    pub stray: bool,
}

impl<'a> Cells<'a> {
    pub fn new(record: &'a [u8], separator: Separator) -> Self {
        let trimmed = separator.is_blank_run().then(|| record.trim_ascii());
        Self {
            rest: trimmed.or(Some(record)),
            separator,
            open: false,
            stray: false,
        }
    }

    /// The start of `text`, up to a separator. The next cell follows that.
    fn unquoted(&mut self, text: &'a [u8]) -> &'a [u8] {
        let end = (0..text.len()).find(|&at| match (self.separator, &text[at..]) {
            (Separator::Character(mark), rest) => rest[0] == mark,
            (Separator::Spaces, rest) => matches!(rest, [b' ' | b'\t', ..]),
            (Separator::Aligned, rest) => matches!(rest, [b'\t', ..] | [b' ', b' ' | b'\t', ..]),
        });
        self.rest = end.map(|end| match self.separator {
            Separator::Character(_) => &text[end + 1..],
            Separator::Spaces | Separator::Aligned => text[end..].trim_ascii_start(),
        });
        &text[..end.unwrap_or(text.len())]
    }

    /// The cell whose opening quote stands just before `text`.
    fn quoted(&mut self, mut text: &'a [u8]) -> Cell<'a> {
        let mut cell = Cell::default();
        let mut push = |piece: &'a [u8]| match (cell.is_empty(), piece.is_empty()) {
            (true, _) => cell = piece.into(),
            (false, false) => cell.to_mut().extend_from_slice(piece),
            (false, true) => {}
        };
        self.open = true;
        while let Some(quote) = memchr::memchr(b'"', text).filter(|_| self.open) {
            // Two quotes stand for one.
            self.open = text.get(quote + 1) == Some(&b'"');
            let end = quote + usize::from(self.open);
            push(&text[..end]);
            text = &text[end + 1..];
        }
        if !self.open {
            text = self.unquoted(text);
            self.stray |= !matches!(text, [] | [b' ', ..]);
        }
        push(text);
        cell
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cell<'a>;

    fn next(&mut self) -> Option<Cell<'a>> {
        let text = self.rest.take()?;
        let spaces = text.iter().take_while(|&&byte| byte == b' ').count();
        Some(match &text[spaces..] {
            _ if self.open => self.quoted(text),
            [b'"', inside @ ..] => self.quoted(inside),
            _ => self.unquoted(text).into(),
        })
    }
}

pub(super) fn texts(record: &[u8], separator: Separator) -> Vec<String> {
    let cells = Cells::new(record, separator);
    cells.map(|cell| cell_text(&cell).into_owned()).collect()
}

/// The cells up to the last that is not empty.
pub(super) fn filled_width(cells: &[String]) -> usize {
    let last = cells.iter().rposition(|cell| !cell.trim().is_empty());
    last.map_or(0, |last| last + 1)
}
