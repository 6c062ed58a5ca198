//! The constraint language. `docs/constraints.md` is its reference.

mod expression;
mod implication;
mod lexer;
mod linear;
mod number;
mod parser;
mod region;
mod relax;
mod simplex;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use implication::is_one_to_one;
pub use lexer::quote_name;
pub use linear::{Derivative, Inequality, Linear, Quantity};
pub use number::exactly;
pub use region::Region;
pub(crate) use words::Bound;

use celm_base::error::{Error, ErrorKind, Result};
use elm_embedded::format::{MAX_INPUTS, MAX_OUTPUTS};
use num_rational::BigRational;
use num_traits::Zero;
use std::ops::Range;
use std::sync::Arc;

/// The highest order of derivative that a constraint may name.
pub const MAX_ORDER: usize = 8;

/// One or two linear inequalities over outputs, derivatives and inputs, on a convex region.
///
/// ```
/// use celm_proof::constraint::Constraint;
///
/// let strong = Constraint::parse("d(p, l) >= 100", &["l"], &["p"])?;
/// let weak = Constraint::parse("increasing(p, l)", &["l"], &["p"])?;
/// assert!(strong.implies(&weak));
/// assert_eq!(strong.in_words(), "The slope of p along l is at least 100, everywhere in the domain.");
/// # Ok::<(), celm_base::error::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    text: String,
    #[doc(hidden)]
    pub inequalities: Vec<Inequality>,
    /// The half-spaces after `where`, each `… ≥ 0`, scaled so that the largest factor is ±1.
    #[doc(hidden)]
    pub conditions: Vec<Linear>,
    wording: Wording,
    /// Where the text before `where` ends.
    claim_end: usize,
    names: Arc<Names>,
}

#[derive(Debug, PartialEq)]
struct Names {
    inputs: Vec<String>,
    outputs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
enum Wording {
    /// `increasing` and its like, with the comparison that it stands for.
    Shape(String),
    /// The places of the sides in the text, from the smallest to the largest.
    Sides(Vec<Range<usize>>),
    /// Where the second side ends, and the number after `within`, or zero.
    Equality { end: usize, within: BigRational },
}

impl Constraint {
    /// Reads a constraint on a model with these inputs and outputs.
    pub fn parse(
        text: &str,
        inputs: &[impl AsRef<str>],
        outputs: &[impl AsRef<str>],
    ) -> Result<Self> {
        if inputs.len() > MAX_INPUTS || outputs.len() > MAX_OUTPUTS {
            let message =
                format!("past the limit of {MAX_INPUTS} inputs and {MAX_OUTPUTS} outputs");
            return Err(Error::new(ErrorKind::Constraint, message));
        }
        let inputs = inputs.iter().map(|name| name.as_ref().to_owned()).collect();
        let outputs = outputs
            .iter()
            .map(|name| name.as_ref().to_owned())
            .collect();
        Self::read(text, Arc::new(Names { inputs, outputs }))
    }

    fn read(text: &str, names: Arc<Names>) -> Result<Self> {
        parser::parse(text, names).map_err(|fault| fault.in_text(text))
    }

    /// The constraint as it was written.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Refuses a `where` that leaves no point of `domain`, which has a range for each input.
    pub fn check_region(&self, domain: &[[f64; 2]]) -> Result<()> {
        self.region(domain).map(drop)
    }

    /// Where in `domain` the constraint applies.
    #[doc(hidden)]
    pub fn region(&self, domain: &[[f64; 2]]) -> Result<Region> {
        let fits = domain.len() == self.names.inputs.len();
        let region = fits
            .then(|| Region::new(&self.conditions, domain))
            .flatten();
        region.ok_or_else(|| {
            let ranges = self.names.inputs.iter().zip(domain);
            let ranges: Vec<_> = ranges
                .map(|(name, [low, high])| {
                    format!("{name} from {} to {}", *low as f32, *high as f32)
                })
                .collect();
            let (text, ranges) = (&self.text, ranges.join(", "));
            let message = format!("the `where` of `{text}` excludes the whole domain ({ranges})");
            Error::new(ErrorKind::Constraint, message)
        })
    }

    /// Whether it is an `=` with no room, which can be relaxed but is never proved.
    #[doc(hidden)]
    pub fn is_exact_equality(&self) -> bool {
        matches!(&self.wording, Wording::Equality { within, .. } if within.is_zero())
    }
}
