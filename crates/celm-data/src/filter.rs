//! The comparisons of `keep`.

use super::error::data_error;
use celm_base::error::{Error, Result};
use celm_base::text::excerpt;
use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::str::FromStr;

/// Each sign, with the orderings that satisfy it. The longer ones come first.
const SIGNS: [(&str, &[Ordering]); 8] = [
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    ("<>", &[Less, Greater]),
    ("=", &[Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
];

/// Comparisons that must all hold, parsed from a text such as `mode = 'auto' and t >= 10`.
/// A name may stand in backticks. Texts are compared without regard to case or outer blanks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter(pub(super) Vec<Comparison>);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Comparison {
    pub column: String,
    pub allowed: &'static [Ordering],
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Number(f64),
    Text(String),
}

impl Filter {
    pub(super) fn is_text(&self, index: usize) -> bool {
        let comparison = self.0.get(index);
        comparison.is_some_and(|each| matches!(each.value, Value::Text(_)))
    }
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(mut text: &str) -> Result<Self> {
        let mut comparisons = Vec::new();
        loop {
            comparisons.push(comparison(&mut text)?);
            let rest = text.trim_start();
            match word(&mut text) {
                _ if rest.is_empty() => return Ok(Self(comparisons)),
                joint if joint.eq_ignore_ascii_case("and") => {}
                _ => return Err(expected("`and`", rest)),
            }
        }
    }
}

fn comparison(text: &mut &str) -> Result<Comparison> {
    let start = text.trim_start();
    let column = match quoted(text, &['`'])? {
        Some(name) => name,
        None => Some(word(text))
            .filter(|name| name.parse::<f64>().is_err() || name.starts_with(char::is_alphabetic))
            .unwrap_or_default(),
    };
    if column.trim().is_empty() {
        return Err(expected("the name of a column", start));
    }
    let rest = text.trim_start();
    let Some(&(sign, allowed)) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign)) else {
        return Err(expected("=, !=, <, <=, > or >=", rest));
    };
    *text = rest[sign.len()..].trim_start();
    let start = *text;
    let value = match quoted(text, &['\'', '"'])? {
        Some(_) if allowed.contains(&Less) != allowed.contains(&Greater) => {
            return Err(expected(&format!("a number after `{sign}`"), start));
        }
        Some(text) => Value::Text(text.to_owned()),
        None => match word(text).parse::<f64>() {
            Ok(number) if number.is_finite() => Value::Number(number),
            _ => return Err(expected("a number, or a text in single quotes", start)),
        },
    };
    Ok(Comparison {
        column: column.to_owned(),
        allowed,
        value,
    })
}

/// Takes what stands before the next blank or sign.
fn word<'a>(text: &mut &'a str) -> &'a str {
    let start = text.trim_start();
    let end = start.find(|letter: char| letter.is_whitespace() || "<>=!".contains(letter));
    let (word, rest) = start.split_at(end.unwrap_or(start.len()));
    *text = rest;
    word
}

/// Takes what stands between two of `marks`, if one comes next.
fn quoted<'a>(text: &mut &'a str, marks: &[char]) -> Result<Option<&'a str>> {
    let start = text.trim_start();
    let Some(inner) = start.strip_prefix(marks) else {
        return Ok(None);
    };
    let (inside, rest) = inner
        .split_once(&start[..1])
        .ok_or_else(|| expected("a closing quote", ""))?;
    *text = rest;
    Ok(Some(inside))
}

fn expected(what: &str, rest: &str) -> Error {
    let place = match rest {
        "" => "the end".to_owned(),
        rest => format!("`{}`", excerpt(rest)),
    };
    data_error(format!(
        "expected {what} at {place}\n\
         help: write comparisons joined by `and`, as in \"mode = 'auto' and t >= 10\"; put a name with spaces in backticks"
    ))
}
