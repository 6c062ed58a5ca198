//! Typed access to a TOML document, with errors that point into its text.

use crate::error::{Error, ErrorKind, Result, nearest};
use crate::text::excerpt;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use toml::de::{DeTable, DeValue};

pub struct Document<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl<'a> Document<'a> {
    pub fn parse(&self) -> Result<DeValue<'a>> {
        let table = DeTable::parse(self.text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let help = self
                .syntax_help(&span)
                .map_or(String::new(), |help| format!("\nhelp: {help}"));
            self.error(&span, format!("{}{help}", error.message()))
        })?;
        Ok(DeValue::Table(table.into_inner()))
    }

    /// Names the usual causes of a syntax error, some of which an editor does not show.
    fn syntax_help(&self, span: &Range<usize>) -> Option<&'static str> {
        let line = &self.text[self.line_around(span.start)];
        let count = |marks: [char; 2]| {
            self.text[..self.boundary(span.start)]
                .matches(marks)
                .count()
        };
        if self.name.to_lowercase().ends_with(".csv") {
            Some("this is the data; `celm init` writes a spec for it")
        } else if count(['[', '{']) > count([']', '}']) + 64 {
            Some("this is nested past the limit of 64 levels of brackets")
        } else if line.contains(['“', '”', '‘', '’', '„']) {
            Some("this line has curly quotes; use straight ones")
        } else if line.contains('\u{a0}') {
            Some("this line has a no-break space; replace it with a plain one")
        } else if line.starts_with("```") {
            Some("remove the code fence")
        } else if line.contains('\\') {
            Some("write a path with `/`, or in single quotes")
        } else {
            None
        }
    }

    fn line_around(&self, at: usize) -> Range<usize> {
        let (before, after) = self.text.split_at(self.boundary(at));
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        start..before.len() + after.find('\n').unwrap_or(after.len())
    }

    fn boundary(&self, at: usize) -> usize {
        (0..=at.min(self.text.len()))
            .rfind(|&at| self.text.is_char_boundary(at))
            .unwrap_or(0)
    }

    /// `name:line:column`
    pub fn place(&self, span: &Range<usize>) -> String {
        let before = &self.text[..self.boundary(span.start)];
        let line = before.matches('\n').count() + 1;
        let column = before[self.line_around(span.start).start..].chars().count() + 1;
        format!("{}:{line}:{column}", self.name)
    }

    /// The first line of `message`, the spec's line with `span` underlined, then the rest.
    pub fn error(&self, span: &Range<usize>, message: impl Display) -> Error {
        let start = self.boundary(span.start);
        let end = self
            .boundary(span.end)
            .clamp(start, self.line_around(start).end);
        let snippet =
            Snippet::source(self.text).annotation(AnnotationKind::Primary.span(start..end));
        let shown = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        // The library lets through the control characters above ASCII, on which terminals act too.
        let shown = shown.replace(|letter: char| letter.is_control() && letter != '\n', " ");
        let message = message.to_string();
        let (what, help) = message.split_at(message.find('\n').unwrap_or(message.len()));
        let text = format!("{}: {what}\n{shown}{help}", self.place(span));
        Error::new(ErrorKind::Spec, text)
    }
}

/// A value, its key, and where they stand.
#[derive(Clone)]
pub struct Item<'a> {
    pub document: &'a Document<'a>,
    pub key: &'a str,
    pub key_span: Range<usize>,
    pub value: &'a DeValue<'a>,
    pub span: Range<usize>,
}

impl<'a> Item<'a> {
    pub fn error(&self, message: impl Display) -> Error {
        self.document.error(&self.span, message)
    }

    pub fn key_error(&self, message: impl Display) -> Error {
        self.document.error(&self.key_span, message)
    }

    pub fn expected(&self, what: impl Display) -> Error {
        let is_quoted = |text: &str| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok();
        let help = if self.value.as_str().is_some_and(is_quoted) {
            "\nhelp: remove the quotes"
        } else {
            ""
        };
        self.error(format!("`{}` must be {what}{help}", excerpt(self.key)))
    }

    /// The entries of a table, in the order of the text.
    pub fn entries(&self) -> Result<Vec<Self>> {
        let table = self
            .value
            .as_table()
            .ok_or_else(|| self.expected(format!("a table: [{}]", self.key)))?;
        let entries = table.iter().map(|(key, value)| Self {
            document: self.document,
            key: key.get_ref(),
            key_span: key.span(),
            value: value.get_ref(),
            span: value.span(),
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|entry| entry.key_span.start);
        Ok(entries)
    }

    pub fn elements(&self, what: &str) -> Result<Vec<Self>> {
        let array = self.value.as_array().ok_or_else(|| self.expected(what))?;
        Ok(array
            .iter()
            .map(|each| Self {
                value: each.get_ref(),
                span: each.span(),
                ..self.clone()
            })
            .collect())
    }

    pub fn text(&self) -> Result<&'a str> {
        self.value
            .as_str()
            .ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn is(&self, word: &str) -> bool {
        self.value.as_str() == Some(word)
    }

    fn integer(&self) -> Option<i128> {
        let integer = self.value.as_integer()?;
        i128::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    /// A finite number that `is_valid`, which `what` describes.
    pub fn number(&self, what: &str, is_valid: impl Fn(f64) -> bool) -> Result<f64> {
        let float = self
            .value
            .as_float()
            .and_then(|float| float.as_str().parse().ok());
        let number = float.or(self.integer().map(|integer| integer as f64));
        number
            .filter(|&number| number.is_finite() && is_valid(number))
            .ok_or_else(|| self.expected(what))
    }

    pub fn whole_number(&self, what: &str, range: RangeInclusive<u64>) -> Result<u64> {
        // `1e4` and `300.0` are whole numbers too.
        let float = self.number(what, |number| {
            number.fract() == 0.0 && number < 2f64.powi(53)
        });
        let number = self.integer().or(float.ok().map(|number| number as i128));
        let number = number.and_then(|number| u64::try_from(number).ok());
        number
            .filter(|number| range.contains(number))
            .ok_or_else(|| self.expected(what))
    }

    pub fn choice<T: Copy>(&self, choices: &[(&'static str, T)]) -> Result<T> {
        if let Some((_, choice)) = choices.iter().find(|(word, _)| self.is(word)) {
            return Ok(*choice);
        }
        let words = || choices.iter().map(|(word, _)| *word);
        let list: Vec<_> = words().map(|word| format!("\"{word}\"")).collect();
        let near = self.value.as_str().and_then(|text| nearest(text, words()));
        let help = near.map_or(String::new(), |word| {
            format!("\nhelp: did you mean \"{word}\"?")
        });
        Err(self.expected(format!("{}{help}", list.join(" or "))))
    }
}
