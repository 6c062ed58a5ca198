//! What one claim or condition names, and the refusal if its bare columns cannot be proved.

use super::bare::Obstacle;
use super::lexer::Fault;
use super::linear::Quantity;
use elm_embedded::format::Scales;
use std::ops::Range;

/// A quantity as it is written: with the columns in it that are bare.
pub(super) type Term = (Quantity, Scales);

#[derive(Default)]
pub(super) struct Mentions {
    pub terms: Vec<Term>,
    /// The place of each bare column's name, and whether it is an output.
    pub bare: Vec<(Range<usize>, bool)>,
}

impl Mentions {
    /// The term with a bare column, if there is any. No other term may stand beside it.
    pub fn bare_term(&self) -> Result<Option<Term>, Obstacle> {
        match self.terms.split_first() {
            _ if self.bare.is_empty() => Ok(None),
            Some((first, rest)) if rest.iter().all(|term| term == first) => Ok(Some(*first)),
            _ => Err(Obstacle::NotLinear),
        }
    }

    /// Names the nearest form of `text` that can be proved.
    pub fn refusal(&self, obstacle: &Obstacle, text: &str) -> Fault {
        let is_cause = |is_output: bool| is_output || !matches!(obstacle, Obstacle::CurvedOutput);
        let causes = self
            .bare
            .iter()
            .filter(|(_, is_output)| is_cause(*is_output));
        let first = causes.clone().next().map_or(0..0, |(span, _)| span.clone());
        let name = &text[first.clone()];
        let (mut nearest, mut copied) = (String::new(), 0);
        for (span, _) in causes {
            nearest += &format!("{}log({})", &text[copied..span.start], &text[span.clone()]);
            copied = span.end;
        }
        nearest += &text[copied..];
        let message = match obstacle {
            Obstacle::NotPositive => {
                format!("`{name}` has a log scale and is always positive, so this never holds")
            }
            Obstacle::CurvedOutput => format!(
                "`{name}` has a log scale, so its higher derivatives cannot be proved; \
                 the nearest form that can is `{nearest}`"
            ),
            Obstacle::NotLinear => format!(
                "`{name}` has a log scale, so this form cannot be proved; the nearest that can \
                 is `{nearest}`, with its numbers chosen anew for the natural logarithm"
            ),
        };
        Fault(first.start, message)
    }
}
