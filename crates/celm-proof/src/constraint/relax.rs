//! Loosens a constraint by rewriting its text, so that what is stored is what is proved.

use super::bare::BareClaim;
use super::number::{parse_decimal, write_decimal};
use super::{Constraint, Wording};
use celm_base::error::{Error, ErrorKind, Result};
use elm_embedded::format::Scales;
use num_rational::BigRational;
use num_traits::{One, Signed};
use std::ops::Range;

impl Constraint {
    /// The constraint with each bound moved outward by `tolerance`, if that is positive.
    ///
    /// On a log scale it applies in the logarithms.
    #[doc(hidden)]
    pub fn relaxed(&self, tolerance: f64) -> Result<Self> {
        if tolerance <= 0.0 {
            return Ok(self.clone());
        }
        let exact = |text: String| {
            parse_decimal(&text).ok_or_else(|| {
                let message = format!("`{}` cannot be relaxed by {tolerance}", self.text);
                Error::new(ErrorKind::Constraint, message)
            })
        };
        let by = exact(format!("{tolerance:e}"))?;
        // The part by which a number grows when `step` is added to its logarithm, to six digits.
        let growth = |step: f64| exact(format!("{:.5e}", libm::expm1(step)));
        let widened =
            |end: usize, within| format!("{} within {}", &self.text[..end], literal(&within));
        let claim = match (&self.bare_claim, &self.wording) {
            (Some(claim), _) if claim.on.order() > 0 => {
                return self
                    .claiming(&self.sign_in_logarithms(claim))?
                    .relaxed(tolerance);
            }
            (Some(claim), Wording::Equality { end, within }) => {
                let sizes = claim
                    .sides
                    .iter()
                    .map(|side| side.factor.abs() * &side.bound);
                widened(
                    *end,
                    within + sizes.max().unwrap_or_default() * growth(tolerance)?,
                )
            }
            (Some(claim), _) => {
                self.with_bounds_grown(claim, [growth(-tolerance)?, growth(tolerance)?])
            }
            (None, Wording::Shape(comparison)) => {
                return self.claiming(comparison)?.relaxed(tolerance);
            }
            (None, Wording::Sides(spans)) => self.with_sides_apart(spans, by),
            (None, Wording::Equality { end, within }) => widened(*end, within + by),
        };
        self.claiming(&claim)
    }

    /// What a claim on the sign of a derivative says of the logarithms.
    fn sign_in_logarithms(&self, claim: &BareClaim) -> String {
        let form = claim.of_the_same_sign();
        let terms: Vec<_> = form.derivatives().collect();
        let mut sum = String::new();
        // The highest derivative comes first, and its factor is 1.
        for (derivative, factor) in terms.into_iter().rev() {
            if !sum.is_empty() {
                sum += if factor.is_negative() { " - " } else { " + " };
            }
            if !factor.abs().is_one() {
                sum += &format!("{}*", factor.abs());
            }
            sum += &self.names.derivative(&derivative, Scales::LINEAR);
        }
        match [true, false].map(|lower| claim.sides.iter().any(|side| side.is_lower() == lower)) {
            [true, true] => format!("{sum} = 0"),
            [true, false] => format!("{sum} >= 0"),
            [false, _] => format!("{sum} <= 0"),
        }
    }

    /// The bounds on a bare output, with the lower and the upper grown by these parts of themselves.
    fn with_bounds_grown(&self, claim: &BareClaim, [lower, upper]: [BigRational; 2]) -> String {
        let bounds = |is_lower: bool| {
            let sides = claim
                .sides
                .iter()
                .filter(move |side| side.is_lower() == is_lower);
            sides.map(|side| &side.bound)
        };
        let low = bounds(true)
            .max()
            .map(|low| literal(&(low + low.abs() * lower)));
        let high = bounds(false)
            .min()
            .map(|high| literal(&(high + high * upper)));
        let output = self.names.derivative(&claim.on, claim.columns);
        match (low, high) {
            (Some(low), Some(high)) => format!("{low} <= {output} <= {high}"),
            (Some(low), None) => format!("{output} >= {low}"),
            (None, high) => format!("{output} <= {}", high.unwrap_or_default()),
        }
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
