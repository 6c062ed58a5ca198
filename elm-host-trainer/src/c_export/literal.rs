//! Numbers and text as C source.

/// A hexadecimal constant, which every C99 compiler must read exactly. `number` is finite.
pub(super) fn float(number: f32) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    let bits = number.abs().to_bits();
    // Six digits hold 24 bits, and the fraction has 23.
    let (exponent, fraction) = ((bits >> 23) as i32, (bits & 0x7F_FFFF) << 1);
    match (exponent, fraction) {
        (0, 0) => format!("{sign}0.0f"),
        (0, _) => format!("{sign}0x0.{fraction:06x}p-126f"),
        _ => format!("{sign}0x1.{fraction:06x}p{:+}f", exponent - 127),
    }
}

/// An initialiser of finite numbers.
pub(super) fn floats(numbers: &[f32]) -> String {
    list(numbers.iter().copied().map(float))
}

/// An initialiser of rows that are `width` numbers long.
pub(super) fn matrix(numbers: &[f32], width: usize) -> String {
    list(numbers.chunks(width).map(floats))
}

/// An initialiser on one line.
pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("{{{}}}", items.into_iter().collect::<Vec<_>>().join(", "))
}

/// An initialiser with a line for each item.
pub(super) fn lines(items: impl IntoIterator<Item = String>) -> String {
    let lines = items.into_iter().map(|item| format!("    {item},\n"));
    format!("{{\n{}}}", lines.collect::<String>())
}

/// A string with the UTF-8 bytes of `text`, which can end no string, line or comment.
pub(super) fn string(text: &str) -> String {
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
            (-0.0, "-0.0f"),
            (1.0, "0x1.000000p+0f"),
            (-0.1, "-0x1.99999ap-4f"),
            (f32::MAX, "0x1.fffffep+127f"),
            (f32::from_bits(1), "0x0.000002p-126f"),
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
