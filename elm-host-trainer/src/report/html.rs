//! Markup, kept apart from text by its type. Text enters a page only through [`html!`], escaped.

use std::fmt::{self, Write};

/// Markup in which all text has been escaped.
#[derive(Clone, Debug, Default)]
pub(super) struct Html(String);

/// As `format!`, but each argument is escaped unless it is [`Html`].
macro_rules! html {
    ($template:literal $(, $part:expr)* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::report::html::Part;
        // `concat!` turns off `{name}`, which would capture a variable unescaped.
        $crate::report::html::Html::markup(format!(concat!($template) $(, $part.as_markup())*))
    }};
}
pub(super) use html;

/// What may fill a gap in a template.
pub(super) trait Part {
    fn as_markup(&self) -> impl fmt::Display;
}

impl Part for str {
    fn as_markup(&self) -> impl fmt::Display {
        Escaped(self)
    }
}

impl Part for usize {
    fn as_markup(&self) -> impl fmt::Display {
        self
    }
}

impl Part for Html {
    fn as_markup(&self) -> impl fmt::Display {
        &self.0
    }
}

/// Displays text so that it stays text, in an element or in a quoted attribute.
pub(super) struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            '\n' | '\t' => f.write_char(character),
            // These reorder what follows, so a constraint could read as its opposite.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => f.write_char('\u{fffd}'),
            _ if character.is_control() => f.write_char('\u{fffd}'),
            _ => f.write_char(character),
        })
    }
}

impl Html {
    /// The caller vouches that `markup` holds no unescaped text.
    pub fn markup(markup: impl Into<String>) -> Self {
        Self(markup.into())
    }

    /// A message as a sentence, with what stands between backticks set as code.
    pub fn sentence(message: &str) -> Self {
        let mut text = message.trim_end().to_owned();
        if !text.contains('\n') && !text.ends_with(['.', '?']) {
            text.push('.');
        }
        Self::prose(&text)
    }

    /// Text, with what stands between backticks set as code.
    pub fn prose(text: &str) -> Self {
        let parts: Vec<_> = text.split('`').collect();
        let is_plainly_paired = parts.len() % 2 == 1 && !text.contains("``");
        if !is_plainly_paired {
            return html!("{}", text);
        }
        let piece = |(index, part): (usize, &str)| match index % 2 {
            0 => html!("{}", part),
            _ => html!("<code>{}</code>", part),
        };
        parts.into_iter().enumerate().map(piece).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_string(self) -> String {
        self.0
    }
}

impl std::ops::AddAssign for Html {
    fn add_assign(&mut self, more: Self) {
        self.0 += &more.0;
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_escaped_once_and_markup_never() {
        let inner = html!(
            "<b title=\"{}\">{}</b>",
            "\"'",
            String::from("</b>&\u{202e}\0")
        );
        assert_eq!(
            html!("<p>{}</p>", inner).into_string(),
            "<p><b title=\"&quot;&#39;\">&lt;/b&gt;&amp;\u{fffd}\u{fffd}</b></p>"
        );
    }

    #[test]
    fn only_paired_backticks_make_code() {
        assert_eq!(
            Html::prose("set `<a>`").into_string(),
            "set <code>&lt;a&gt;</code>"
        );
        assert_eq!(Html::prose("a ` <b>").into_string(), "a ` &lt;b&gt;");
    }
}
