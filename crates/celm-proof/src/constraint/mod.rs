//! The constraint language. `docs/constraints.md` is its reference.

mod bare;
mod branches;
mod expression;
mod implication;
mod lexer;
mod linear;
pub(crate) mod logarithm;
mod mentions;
mod names;
mod number;
mod parser;
mod region;
mod relax;
mod simplex;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use bare::LN_ZERO;
pub(crate) use implication::is_one_to_one;
pub use lexer::quote_name;
pub use linear::{Derivative, Inequality, Linear, Quantity};
pub(crate) use logarithm::{LN_WIDTH, network_domain};
pub use number::exactly;
pub(crate) use number::f64_around;
pub use region::Region;
pub(crate) use words::Bound;

use bare::BareClaim;
use celm_base::error::{Error, ErrorKind, Result};
use elm_embedded::format::{MAX_INPUTS, MAX_OUTPUTS, Scales};
use names::Names;
use num_rational::BigRational;
use num_traits::{Signed, Zero};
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
    /// These and the conditions are in the network's coordinates: on a log scale, the logarithm.
    #[doc(hidden)]
    pub inequalities: Vec<Inequality>,
    /// The last inequalities are branches of the first, written ones. These are their places.
    branches_of: Vec<usize>,
    /// The half-spaces after `where`, each `… ≥ 0`, scaled so that the largest factor is ±1.
    #[doc(hidden)]
    pub conditions: Vec<Linear>,
    /// What the inequalities restate, if the claim has a column on a log scale without `log`.
    pub(crate) bare_claim: Option<BareClaim>,
    /// Likewise the conditions that have one, in the user's units.
    bare_conditions: Vec<Linear>,
    wording: Wording,
    /// Where the text before `where` ends.
    claim_end: usize,
    names: Arc<Names>,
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
    /// Reads a constraint on a model with these inputs and outputs, and no log scale.
    pub fn parse(
        text: &str,
        inputs: &[impl AsRef<str>],
        outputs: &[impl AsRef<str>],
    ) -> Result<Self> {
        Self::parse_scaled(text, inputs, outputs, Scales::LINEAR)
    }

    /// As [`Self::parse`], with log scales.
    #[doc(hidden)]
    pub fn parse_scaled(
        text: &str,
        inputs: &[impl AsRef<str>],
        outputs: &[impl AsRef<str>],
        scales: Scales,
    ) -> Result<Self> {
        Self::parse_with_memory(text, inputs, outputs, scales, Vec::new())
    }

    /// As [`Self::parse_scaled`]. The last inputs are gaps, which belong to `gap_owners`.
    pub(crate) fn parse_with_memory(
        text: &str,
        inputs: &[impl AsRef<str>],
        outputs: &[impl AsRef<str>],
        scales: Scales,
        gap_owners: Vec<usize>,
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
        Self::read(
            text,
            Arc::new(Names {
                inputs,
                outputs,
                scales,
                gap_owners,
            }),
        )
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
        // The bare conditions are exact only in the user's units.
        let region = network_domain(domain, self.names.scales)
            .filter(|_| domain.len() == self.names.inputs.len())
            .filter(|_| self.bare_region(domain).is_some())
            .and_then(|domain| Region::new(&self.conditions, &domain));
        region.map(drop).ok_or_else(|| self.excludes(domain))
    }

    /// Where in `domain` the constraint applies. Both are in the network's coordinates.
    #[doc(hidden)]
    pub fn region(&self, domain: &[[f64; 2]]) -> Result<Region> {
        let fits = domain.len() == self.names.inputs.len();
        let region = fits
            .then(|| Region::new(&self.conditions, domain))
            .flatten();
        region.ok_or_else(|| {
            let in_user_units =
                |(input, range): (usize, &[f64; 2])| match self.names.scales.is_log_input(input) {
                    true => range.map(libm::exp),
                    false => *range,
                };
            self.excludes(
                &domain
                    .iter()
                    .enumerate()
                    .map(in_user_units)
                    .collect::<Vec<_>>(),
            )
        })
    }

    /// What the conditions on bare inputs leave of `domain`, in the user's units.
    pub(crate) fn bare_region(&self, domain: &[[f64; 2]]) -> Option<Region> {
        Region::new(&self.bare_conditions, domain)
    }

    fn excludes(&self, domain: &[[f64; 2]]) -> Error {
        let ranges = self.names.inputs.iter().zip(domain);
        let ranges: Vec<_> = ranges
            .map(|(name, [low, high])| format!("{name} from {} to {}", *low as f32, *high as f32))
            .collect();
        let (text, ranges) = (&self.text, ranges.join(", "));
        let message = format!("the `where` of `{text}` excludes the whole domain ({ranges})");
        Error::new(ErrorKind::Constraint, message)
    }

    /// The inequalities without the branches that memory adds.
    #[doc(hidden)]
    pub fn written_inequalities(&self) -> &[Inequality] {
        &self.inequalities[..self.inequalities.len() - self.branches_of.len()]
    }

    /// The place of the written inequality that inequality `index` is, or is a branch of.
    pub(crate) fn written_place(&self, index: usize) -> usize {
        let branch = index.checked_sub(self.written_inequalities().len());
        branch.map_or(index, |branch| self.branches_of[branch])
    }

    /// Whether inequality `index` only says that an output on a log scale is positive, as it always is.
    #[doc(hidden)]
    pub fn is_always_met(&self, index: usize) -> bool {
        let claim = self.bare_claim.as_ref();
        claim.is_some_and(|claim| claim.on.order() == 0 && !claim.sides[index].bound.is_positive())
    }

    /// Whether it is an `=` with no room, which can be relaxed but is never proved.
    #[doc(hidden)]
    pub fn is_exact_equality(&self) -> bool {
        matches!(&self.wording, Wording::Equality { within, .. } if within.is_zero())
    }
}
