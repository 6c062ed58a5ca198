//! Restates in logarithms what a constraint says of *bare* columns: those that have a log scale,
//! but are written without `log`.
//!
//! The network maps u = ln x to v = ln y, and only what is linear in those can be proved. A
//! constant bound is, and so is the sign of a derivative. Each restatement is equivalent to the
//! written form, but that a logarithm is rounded: a bound inward, and a region outward.

use super::linear::{Derivative, Inequality, Linear, Quantity};
use super::logarithm::ln;
use super::number::exactly;
use elm_embedded::format::Scales;
use num_rational::BigRational;
use num_traits::{Signed, Zero};

/// Stands for ln 0 in a lower bound that every positive output meets. It is below the device's range.
pub(crate) const LN_ZERO: f64 = -100.0;

/// A claim about one output or derivative, in which some columns are bare.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BareClaim {
    pub on: Derivative,
    pub columns: Scales,
    /// What each of the constraint's inequalities restates.
    pub sides: Vec<Side>,
}

/// `factor · (quantity − bound) ≥ 0`, in the user's units. The factor is not zero.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Side {
    pub factor: BigRational,
    pub bound: BigRational,
}

/// Why a form has no restatement.
pub(super) enum Obstacle {
    /// It is not linear in the logarithms.
    NotLinear,
    /// The same, as it is a higher derivative of a bare output.
    CurvedOutput,
    /// It holds only where a bare column is not positive.
    NotPositive,
}

impl Side {
    /// Reads `form ≥ 0`, which must name one quantity.
    pub(super) fn of(form: &Linear) -> Result<Self, Obstacle> {
        let (_, factor) = form.sole_variable().ok_or(Obstacle::NotLinear)?;
        Ok(Self {
            factor: factor.clone(),
            bound: -form.constant() / factor,
        })
    }

    pub fn is_lower(&self) -> bool {
        self.factor.is_positive()
    }

    pub(super) fn as_written(&self, quantity: Quantity) -> Linear {
        self.with_bound(quantity, &self.bound)
            .times(&self.factor.abs())
    }

    /// The condition on the logarithm of a bare input. There is none if every input meets it.
    pub(super) fn as_condition(&self, input: Quantity) -> Result<Option<Linear>, Obstacle> {
        let bounds = self.ln_of_bound()?;
        Ok(bounds
            .map(|[low, high]| self.with_bound(input, &if self.is_lower() { low } else { high })))
    }

    fn ln_of_bound(&self) -> Result<Option<[BigRational; 2]>, Obstacle> {
        match ln(&self.bound) {
            None if !self.is_lower() => Err(Obstacle::NotPositive),
            bounds => Ok(bounds),
        }
    }

    /// ±(quantity − bound).
    fn with_bound(&self, quantity: Quantity, bound: &BigRational) -> Linear {
        let mut form = Linear::of(quantity);
        form.add_term(Quantity::One, -bound);
        form.times(&self.factor.signum())
    }
}

impl BareClaim {
    /// One inequality in the logarithms for each side.
    pub(super) fn restated(&self) -> Result<Vec<Inequality>, Obstacle> {
        let restate = |side: &Side| match self.on.order() {
            0 => {
                let bound = match side.ln_of_bound()? {
                    Some([_, high]) if side.is_lower() => high,
                    Some([low, _]) => low,
                    None => exactly(LN_ZERO),
                };
                Ok(side.with_bound(Quantity::Derivative(self.on), &bound))
            }
            _ if !side.bound.is_zero() => Err(Obstacle::NotLinear),
            2.. if self.columns.outputs != 0 => Err(Obstacle::CurvedOutput),
            _ => Ok(self.of_the_same_sign().times(&side.factor.signum())),
        };
        (self.sides.iter())
            .map(|side| restate(side).map(Inequality::from))
            .collect()
    }

    /// The derivative, times xⁿ for each bare input along which it has order n, and over a bare y.
    ///
    /// With D = ∂/∂u, xⁿ·∂ⁿ/∂xⁿ = D(D − 1)…(D − n + 1). A slope of y is y times that of v.
    pub(super) fn of_the_same_sign(&self) -> Linear {
        let mut form = Linear::of(Quantity::Derivative(Derivative::new(self.on.output, &[])));
        for (input, &order) in self.on.orders.iter().enumerate() {
            for earlier in 0..order {
                let shift = u8::from(self.columns.is_log_input(input)) * earlier;
                let mut next = form.times(&-exactly(shift));
                for (mut derivative, factor) in form.derivatives() {
                    derivative.orders[input] += 1;
                    next.add_term(Quantity::Derivative(derivative), factor.clone());
                }
                form = next;
            }
        }
        form
    }
}
