//! Text from users' files, and text that is safe to quote.

use encoding_rs::{Encoding, WINDOWS_1252};
use std::borrow::Cow;

/// UTF-8 if it is valid, and Latin-1 as Windows writes it otherwise.
pub fn cell_text(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// A small file's text, by its byte-order mark or else as a cell's.
pub fn decode_whole(bytes: &[u8]) -> Cow<'_, str> {
    match Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode_with_bom_removal(bytes).0,
        None => cell_text(bytes),
    }
}

/// Enough of `text` to quote in a message, with nothing that a terminal would act on.
pub fn excerpt(text: &str) -> String {
    const LETTERS: usize = 60;
    let mut shown = String::new();
    for (index, letter) in text.chars().enumerate() {
        if index == LETTERS {
            shown.push('…');
            break;
        } else if letter.is_control() {
            shown.extend(letter.escape_debug());
        } else {
            shown.push(letter);
        }
    }
    shown
}
