//! The number in a cell, however it is spelt.

use super::DecimalMark;
use celm_base::text::cell_text;

/// How a file spells its numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spelling {
    pub mark: DecimalMark,
    /// The other mark is known to group thousands, so `1,234` or `1.234` can be read.
    pub grouped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unreadable {
    Empty,
    NotFinite,
    NotANumber,
    /// A fraction or thousands: only the user knows.
    Ambiguous,
}

impl Spelling {
    pub const fn certain(mark: DecimalMark) -> Self {
        Self {
            mark,
            grouped: true,
        }
    }

    /// The cell's value. It may end in `unit`.
    pub fn read(self, cell: &[u8], unit: &str) -> Result<f64, Unreadable> {
        let value = match self.read_plain(cell.trim_ascii()) {
            Some(value) => value,
            None => self.read_dressed(&cell_text(cell), unit)?,
        };
        // Adding zero turns −0 into 0, as a spreadsheet does on saving.
        if value.is_finite() {
            Ok(value + 0.0)
        } else {
            Err(Unreadable::NotFinite)
        }
    }

    fn read_plain(self, cell: &[u8]) -> Option<f64> {
        if self.mark == DecimalMark::Point {
            return fast_float2::parse(cell).ok();
        }
        let mut buffer = [0; 40];
        let swapped = buffer.get_mut(..cell.len())?;
        for (to, &from) in swapped.iter_mut().zip(cell) {
            *to = swap_marks(from);
        }
        fast_float2::parse(swapped).ok()
    }

    fn read_dressed(self, cell: &str, unit: &str) -> Result<f64, Unreadable> {
        let cell = cell.split(" #").next().unwrap_or(cell);
        let cell = cell.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
        if cell.is_empty() {
            return Err(Unreadable::Empty);
        }
        let cell = cell.strip_suffix(unit).unwrap_or(cell).trim_end();
        let mut text = cell
            .chars()
            .map(to_ascii)
            .collect::<Option<Vec<u8>>>()
            .ok_or(Unreadable::NotANumber)?;
        if self.mark == DecimalMark::Comma {
            text.iter_mut().for_each(|byte| *byte = swap_marks(*byte));
        }
        let (sign, digits) = match text.as_slice() {
            [b'-', rest @ ..] | [b'(', rest @ .., b')'] | [rest @ .., b'-'] => (-1.0, rest),
            [b'+', rest @ ..] | rest => (1.0, rest),
        };
        if !matches!(digits, [b'0'..=b'9' | b'.', ..]) {
            return Err(Unreadable::NotANumber);
        }
        let whole_length = digits.iter().position(|byte| b".eE".contains(byte));
        let (whole, fraction) = digits.split_at(whole_length.unwrap_or(digits.len()));
        let groups = thousands(whole).ok_or(Unreadable::NotANumber)?;
        if !self.grouped && groups.len() == 2 && whole.contains(&b',') && fraction.is_empty() {
            return Err(Unreadable::Ambiguous);
        }
        let plain = [&groups.concat(), fraction].concat();
        fast_float2::parse(plain)
            .map(|size: f64| sign * size)
            .map_err(|_| Unreadable::NotANumber)
    }
}

/// The groups of a whole part such as `1,234,567`, `1 234` or `1'234`, if they are in threes.
fn thousands(whole: &[u8]) -> Option<Vec<&[u8]>> {
    let Some(&mark) = whole.iter().find(|byte| !byte.is_ascii_digit()) else {
        return Some(vec![whole]);
    };
    let groups: Vec<_> = whole.split(|&byte| byte == mark).collect();
    let valid = b", '".contains(&mark)
        && matches!(groups[0], [b'1'..=b'9', rest @ ..] if rest.len() < 3)
        && groups[1..].iter().all(|group| group.len() == 3);
    valid.then_some(groups)
}

fn swap_marks(byte: u8) -> u8 {
    match byte {
        b',' => b'.',
        b'.' => b',',
        other => other,
    }
}

fn to_ascii(letter: char) -> Option<u8> {
    match letter {
        '\u{2212}' | '\u{2013}' => Some(b'-'),
        '\u{a0}' | '\u{202f}' | '\u{2009}' => Some(b' '),
        '\u{2019}' => Some(b'\''),
        // Fortran's exponent.
        'D' => Some(b'e'),
        // Full-width forms.
        '\u{ff01}'..='\u{ff5e}' => u8::try_from(u32::from(letter) - 0xfee0).ok(),
        _ => u8::try_from(letter).ok().filter(u8::is_ascii),
    }
}

/// Whether the cell is a number under either decimal mark.
pub(super) fn is_number(cell: &[u8], unit: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma]
        .into_iter()
        .any(|mark| Spelling::certain(mark).read(cell, unit).is_ok())
}

/// The unit in a cell such as `12.5 mm` or `40%`.
pub(super) fn unit_after_number(cell: &str) -> Option<&str> {
    let cell = cell.trim();
    let number = cell.trim_end_matches(|letter: char| {
        (letter.is_alphabetic() || "%°/²³·".contains(letter)) && !letter.is_ascii_digit()
    });
    let unit = &cell[number.len()..];
    // `1/min` is a unit, not a number with one.
    (!unit.is_empty() && !unit.starts_with('/') && is_number(number.as_bytes(), "")).then_some(unit)
}

/// The words for 0 and 1. Spreadsheets translate the second pair.
const SWITCHES: [[&str; 2]; 3] = [["Off", "On"], ["False", "True"], ["Falsch", "Wahr"]];

/// The value of a word such as `On`, and the pair that it is one of.
pub(super) fn switch(cell: &[u8]) -> Option<(f64, [&'static str; 2])> {
    let is = |word: &&str| cell.trim_ascii().eq_ignore_ascii_case(word.as_bytes());
    SWITCHES
        .into_iter()
        .find_map(|pair| Some((pair.iter().position(is)? as f64, pair)))
}

/// Whether the cell holds a number, with or without a unit, or the state of a switch.
pub(super) fn is_measurement(cell: &str) -> bool {
    is_number(cell.as_bytes(), "")
        || unit_after_number(cell).is_some()
        || switch(cell.as_bytes()).is_some()
}

/// Whether the cell is one of the usual ways to write that a value is missing.
pub(super) fn is_missing_value(cell: &str) -> bool {
    const WORDS: [&str; 9] = [
        "nan", "n/a", "na", "null", "none", "inf", "infinity", "error", "err",
    ];
    let cell = cell.trim().trim_start_matches(['-', '+']);
    // `nA` is a unit.
    (cell != "nA" && WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word)))
        || (cell.len() > 1 && cell.starts_with('#'))
}

/// Whether the cell is text, and not a value or the lack of one.
pub(super) fn is_word(cell: &str) -> bool {
    cell.trim_start().starts_with(char::is_alphabetic)
        && !is_measurement(cell)
        && !is_missing_value(cell)
}

#[cfg(test)]
mod tests {
    use super::*;
    use DecimalMark::{Comma, Point};

    #[test]
    fn every_spelling_gives_its_value() {
        for (mark, cell, value) in [
            (Point, " 1.5e3 ", 1500.0),
            (Point, "+.5", 0.5),
            (Point, "1,234,567.25", 1_234_567.25),
            (Point, "1'234", 1234.0),
            (Point, "\u{2212}2.5", -2.5),
            (Point, "(2.5)", -2.5),
            (Point, "2.5-", -2.5),
            (Point, "1.5D+02", 150.0),
            (Point, "１２．５", 12.5),
            (Point, "12.5 mm", 12.5),
            (Point, "7 # checked", 7.0),
            (Comma, "-1,5E-3", -0.0015),
            (Comma, "1.234,5", 1234.5),
            (Comma, "1\u{a0}234,5", 1234.5),
        ] {
            assert_eq!(
                Spelling::certain(mark).read(cell.as_bytes(), "mm"),
                Ok(value),
                "{cell}"
            );
        }
    }

    #[test]
    fn what_only_resembles_a_number_is_refused() {
        let cells = [
            "1,5", "0,123", "12 34", "1.2.3", "--1", "-1-", "0x10", "1e", "12 cm", "3\0", ".",
        ];
        for cell in cells {
            let read = Spelling::certain(Point).read(cell.as_bytes(), "mm");
            assert_eq!(read, Err(Unreadable::NotANumber), "{cell}");
        }
        let unsure = Spelling {
            mark: Comma,
            grouped: false,
        };
        assert_eq!(unsure.read(b"1.234", ""), Err(Unreadable::Ambiguous));
        assert_eq!(unsure.read(b"1e999", ""), Err(Unreadable::NotFinite));
    }
}
