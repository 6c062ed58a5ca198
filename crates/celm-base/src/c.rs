//! Names, numbers and text as C source.

use crate::error::{Error, ErrorKind, Result};

/// Leaves room for the longest suffix within the 63 characters that C99 tells apart.
const MAX_PREFIX_LENGTH: usize = 32;

/// What the names of a header start with, in place of `celm`.
#[derive(Clone, Copy, Debug)]
pub struct Prefix<'a>(&'a str);

impl<'a> Prefix<'a> {
    pub fn new(prefix: &'a str) -> Result<Self> {
        let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        if prefix.starts_with(|c: char| c.is_ascii_lowercase())
            && prefix.chars().all(allowed)
            && prefix.len() <= MAX_PREFIX_LENGTH
        {
            return Ok(Self(prefix));
        }
        let message = format!(
            "the prefix {prefix:?} must start with a-z, and have at most {MAX_PREFIX_LENGTH} of a-z, 0-9 and _"
        );
        Err(Error::new(ErrorKind::Spec, message))
    }

    /// Replaces each `celm_` and `CELM_`. `source` must hold no text of the user's.
    pub fn rename(self, source: &str) -> String {
        let pieces = source.split("CELM_");
        let pieces = pieces.map(|piece| piece.replace("celm_", &format!("{}_", self.0)));
        let upper = format!("{}_", self.0.to_ascii_uppercase());
        pieces.collect::<Vec<_>>().join(&upper)
    }

    /// A `#define` for each macro. The values are not renamed, so they may hold the user's text.
    pub fn define(self, macros: &[(&str, String)]) -> String {
        let line = |(name, value): &(&str, String)| {
            format!(
                "#define {} {}",
                self.rename(name),
                value.replace('\n', " \\\n")
            )
        };
        macros.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// A constant that reads back as `number`, which is finite. C++11 has no hexadecimal ones.
///
/// Nine digits leave it within a sixth of the way to where a compiler could round otherwise.
pub fn float(number: f32) -> String {
    format!("{number:.8e}f")
}

/// An initialiser of finite doubles, each with the fewest digits that read back as it.
pub fn doubles(numbers: impl IntoIterator<Item = f64>) -> String {
    list(numbers.into_iter().map(|number| format!("{number:?}")))
}

/// An initialiser of many integers, a dozen to a line.
pub fn integers<T: ToString>(numbers: &[T]) -> String {
    let line = |row: &[T]| row.iter().map(T::to_string).collect::<Vec<_>>().join(", ");
    lines(numbers.chunks(12).map(line))
}

/// An initialiser of finite numbers.
pub fn floats(numbers: &[f32]) -> String {
    list(numbers.iter().copied().map(float))
}

/// An initialiser of rows that are `width` numbers long.
pub fn matrix(numbers: &[f32], width: usize) -> String {
    list(numbers.chunks(width).map(floats))
}

/// An initialiser on one line.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("{{{}}}", items.into_iter().collect::<Vec<_>>().join(", "))
}

/// An initialiser with a line for each item.
pub fn lines(items: impl IntoIterator<Item = String>) -> String {
    let lines = items.into_iter().map(|item| format!("    {item},\n"));
    format!("{{\n{}}}", lines.collect::<String>())
}

/// A string with the UTF-8 bytes of `text`, which can end no string, line or comment.
pub fn string(text: &str) -> String {
    let bytes = text.as_bytes();
    let mut literal = String::from('"');
    for (index, &byte) in bytes.iter().enumerate() {
        let beside = [index.wrapping_sub(1), index + 1].map(|index| bytes.get(index));
        let plain = match byte {
            // `?` can start a trigraph, and `@` marks a slot of the template.
            b'"' | b'\\' | b'?' | b'@' => false,
            b'/' => !beside.contains(&Some(&b'*')),
            _ => matches!(byte, b' '..=b'~'),
        };
        if plain {
            literal.push(byte.into());
        } else {
            // Unlike a hexadecimal escape, an octal one cannot swallow the next character.
            literal += &format!("\\{byte:03o}");
        }
    }
    literal + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_exact() {
        let cases = [
            (-0.0, "-0.00000000e0f"),
            (1.0, "1.00000000e0f"),
            (-0.1, "-1.00000001e-1f"),
            (f32::MAX, "3.40282347e38f"),
            (f32::from_bits(1), "1.40129846e-45f"),
        ];
        for (number, text) in cases {
            assert_eq!(float(number), text);
        }
    }

    #[test]
    fn text_cannot_leave_its_string() {
        assert_eq!(string("mbar/m"), r#""mbar/m""#);
        assert_eq!(string("*/ x /*"), r#""*\057 x \057*""#);
        assert_eq!(string("\"\n??/°1"), r#""\042\012\077\077/\302\2601""#);
    }
}
