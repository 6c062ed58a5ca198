//! Loosens a constraint by rewriting its text, so that what is stored is what is proved.

use super::number::{parse_decimal, write_decimal};
use super::{Constraint, Wording};
use celm_base::error::{Error, ErrorKind, Result};
use num_rational::BigRational;
use num_traits::Signed;
use std::ops::Range;

impl Constraint {
    /// The constraint with each bound moved outward by `tolerance`, if that is positive.
    #[doc(hidden)]
    pub fn relaxed(&self, tolerance: f64) -> Result<Self> {
        if tolerance <= 0.0 {
            return Ok(self.clone());
        }
        let by = parse_decimal(&format!("{tolerance:e}")).ok_or_else(|| {
            let message = format!("`{}` cannot be relaxed by {tolerance}", self.text);
            Error::new(ErrorKind::Constraint, message)
        })?;
        let claim = match &self.wording {
            Wording::Shape(comparison) => return self.claiming(comparison)?.relaxed(tolerance),
            Wording::Sides(spans) => self.with_sides_apart(spans, by),
            Wording::Equality { end, within } => {
                format!("{} within {}", &self.text[..*end], literal(&(within + by)))
            }
        };
        self.claiming(&claim)
    }

    /// Another claim on the same region.
    fn claiming(&self, claim: &str) -> Result<Self> {
        let region = &self.text[self.claim_end..];
        Self::read(&format!("{claim}{region}"), self.names.clone())
    }

    fn with_sides_apart(&self, spans: &[Range<usize>], by: BigRational) -> String {
        let (smallest, largest) = (&spans[0], &spans[spans.len() - 1]);
        let is_number = |span: &Range<usize>| self.text[span.clone()].parse::<f64>().is_ok();
        let mut moves = match spans.len() {
            3 => vec![(smallest, -&by), (largest, by)],
            _ if is_number(largest) => vec![(largest, by)],
            _ => vec![(smallest, -by)],
        };
        // From the right, so that the other side's place still holds.
        moves.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut claim = self.text[..self.claim_end].to_owned();
        for (span, by) in moves {
            claim.replace_range(span.clone(), &shifted(&self.text[span.clone()], &by));
        }
        claim
    }
}

fn shifted(side: &str, by: &BigRational) -> String {
    let number = side.parse::<f64>().ok().and_then(|_| parse_decimal(side));
    let sign = if by.is_negative() { '-' } else { '+' };
    number
        .and_then(|number| write_decimal(&(number + by)))
        .unwrap_or_else(|| format!("{side} {sign} {}", literal(&by.abs())))
}

/// A decimal, or else a fraction.
fn literal(number: &BigRational) -> String {
    write_decimal(number).unwrap_or_else(|| number.to_string())
}
