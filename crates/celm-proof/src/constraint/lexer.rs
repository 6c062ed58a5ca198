//! Splits a constraint into tokens, and points at faults in its text.

use celm_base::error::{Error, ErrorKind};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    Word,
    /// A name in backticks or double quotes.
    Quoted(String),
    AtMost,
    AtLeast,
    Equals,
    Symbol(char),
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

/// What is wrong, and at which byte.
pub(super) struct Fault(pub usize, pub String);

impl Fault {
    /// The message, with the text around the place and a caret under it.
    pub fn in_text(self, text: &str) -> Error {
        const CONTEXT: usize = 70;
        let Self(at, message) = self;
        let place = text[..at].chars().count();
        let skipped = place.saturating_sub(CONTEXT);
        let shown = text.chars().skip(skipped).take(2 * CONTEXT);
        let shown: String = shown
            .map(|c| if c.is_control() { ' ' } else { c })
            .collect();
        let indent = " ".repeat(place - skipped);
        let place = place + 1;
        let message = format!("character {place}: {message}\n    {shown}\n    {indent}^");
        Error::new(ErrorKind::Constraint, message)
    }
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

fn continues_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

/// `name` as a constraint must spell it: in backticks, unless it is a plain word.
#[must_use]
pub fn quote_name(name: &str) -> String {
    if name.starts_with(starts_word) && name.chars().all(continues_word) {
        name.to_owned()
    } else {
        format!("`{}`", name.replace('`', "``"))
    }
}

/// The first token at or after byte `from`.
pub(super) fn next_token(text: &str, from: usize) -> Result<Token, Fault> {
    let rest = text[from..].trim_start();
    let start = text.len() - rest.len();
    let fault = |message: &str| Err(Fault(start, message.to_owned()));
    let second = rest.chars().nth(1);
    let (kind, length) = match rest.chars().next() {
        None => (Kind::End, 0),
        Some('<') if second == Some('=') => (Kind::AtMost, 2),
        Some('>') if second == Some('=') => (Kind::AtLeast, 2),
        Some('<') => return fault("a strict `<` cannot be proved; write `<=`"),
        Some('>') => return fault("a strict `>` cannot be proved; write `>=`"),
        Some('=') => match second {
            Some('<') => return fault("`=<` is not a comparison; write `<=`"),
            Some('>') => return fault("`=>` is not a comparison; write `>=`"),
            _ => (Kind::Equals, 1 + usize::from(second == Some('='))),
        },
        Some(c @ '≤') => (Kind::AtMost, c.len_utf8()),
        Some(c @ '≥') => (Kind::AtLeast, c.len_utf8()),
        Some(c @ '−') => (Kind::Symbol('-'), c.len_utf8()),
        Some(c @ ('+' | '-' | '*' | '/' | '(' | ')' | ',')) => (Kind::Symbol(c), 1),
        Some('^') => return fault("powers are not linear; use sums of constant multiples"),
        Some('|') => return fault("write `abs(…)` for an absolute value"),
        Some(quote @ ('`' | '"')) => match quoted(rest, quote) {
            Some((name, length)) => (Kind::Quoted(name), length),
            None => return fault("this quoted name is not closed"),
        },
        Some('0'..='9' | '.') => (Kind::Number, number_length(rest)),
        Some(c) if starts_word(c) => (Kind::Word, run_length(rest, continues_word)),
        Some(c) => {
            let c = c.escape_debug();
            return fault(&format!(
                "unexpected `{c}`; an awkward name goes in backticks"
            ));
        }
    };
    let span = start..start + length;
    Ok(Token { kind, span })
}

fn run_length(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let mantissa = run_length(text, |c| c.is_ascii_digit() || c == '.');
    let Some(exponent) = text[mantissa..].strip_prefix(['e', 'E']) else {
        return mantissa;
    };
    let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    match run_length(digits, |c| c.is_ascii_digit()) {
        0 => mantissa,
        count => text.len() - digits.len() + count,
    }
}

/// The name between quotes, in which a doubled quote stands for one, and the bytes taken.
fn quoted(text: &str, quote: char) -> Option<(String, usize)> {
    let mut name = String::new();
    let mut rest = &text[1..];
    loop {
        let (part, after) = rest.split_once(quote)?;
        name.push_str(part);
        match after.strip_prefix(quote) {
            Some(more) => rest = more,
            None => return Some((name, text.len() - after.len())),
        }
        name.push(quote);
    }
}
