//! Sums of constant multiples, with exact coefficients.

use elm_embedded::format::MAX_INPUTS;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};
use std::collections::BTreeMap;

/// An output, or one of its derivatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Derivative {
    pub output: usize,
    /// How often it is differentiated along each input.
    pub orders: [u8; MAX_INPUTS],
}

impl Derivative {
    pub fn new(output: usize, along: &[usize]) -> Self {
        let mut orders = [0; MAX_INPUTS];
        for &input in along {
            orders[input] += 1;
        }
        Self { output, orders }
    }

    pub fn order(&self) -> usize {
        self.along().count()
    }

    /// The inputs along which it is differentiated, with repeats.
    pub fn along(&self) -> impl Iterator<Item = usize> + '_ {
        let orders = self.orders.iter().enumerate();
        orders.flat_map(|(input, &times)| std::iter::repeat_n(input, times.into()))
    }
}

/// What a coefficient multiplies. The constant sorts last, so the device adds it last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quantity {
    Derivative(Derivative),
    Input(usize),
    One,
}

/// Σ coefficient · quantity. No stored coefficient is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Linear(BTreeMap<Quantity, BigRational>);

impl Linear {
    pub fn term(quantity: Quantity, coefficient: BigRational) -> Self {
        let mut sum = Self::default();
        sum.add_term(quantity, coefficient);
        sum
    }

    pub fn of(quantity: Quantity) -> Self {
        Self::term(quantity, BigRational::one())
    }

    pub fn add_term(&mut self, quantity: Quantity, coefficient: BigRational) {
        let total = self.coefficient(quantity) + coefficient;
        if total.is_zero() {
            self.0.remove(&quantity);
        } else {
            self.0.insert(quantity, total);
        }
    }

    pub fn add(&mut self, other: &Self) {
        for (quantity, coefficient) in other.terms() {
            self.add_term(quantity, coefficient.clone());
        }
    }

    pub fn times(&self, factor: &BigRational) -> Self {
        let terms = self.terms().filter(|_| !factor.is_zero());
        Self(terms.map(|(quantity, c)| (quantity, c * factor)).collect())
    }

    pub fn negated(&self) -> Self {
        Self(self.terms().map(|(quantity, c)| (quantity, -c)).collect())
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = (Quantity, &BigRational)> {
        self.0.iter().map(|(quantity, c)| (*quantity, c))
    }

    /// The terms but for the constant.
    pub fn variable_terms(&self) -> impl Iterator<Item = (Quantity, &BigRational)> {
        self.terms()
            .filter(|(quantity, _)| *quantity != Quantity::One)
    }

    pub fn derivatives(&self) -> impl Iterator<Item = (Derivative, &BigRational)> {
        self.terms().filter_map(|(quantity, c)| match quantity {
            Quantity::Derivative(derivative) => Some((derivative, c)),
            _ => None,
        })
    }

    /// The one term beside the constant, if there is just one.
    pub fn sole_variable(&self) -> Option<(Quantity, &BigRational)> {
        let mut terms = self.variable_terms();
        terms.next().filter(|_| terms.next().is_none())
    }

    pub fn coefficient(&self, quantity: Quantity) -> BigRational {
        self.0.get(&quantity).cloned().unwrap_or_default()
    }

    pub fn constant(&self) -> BigRational {
        self.coefficient(Quantity::One)
    }

    pub fn is_constant(&self) -> bool {
        self.variable_terms().next().is_none()
    }

    /// The largest size of a coefficient but for the constant; 1 if there is none.
    pub fn scale(&self) -> BigRational {
        let sizes = self.variable_terms().map(|(_, c)| c.abs());
        sizes.max().unwrap_or_else(BigRational::one)
    }
}

/// `sum − Σ |absolutes| ≥ 0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inequality {
    pub sum: Linear,
    pub absolutes: Vec<Linear>,
}

impl From<Linear> for Inequality {
    fn from(sum: Linear) -> Self {
        let absolutes = Vec::new();
        Self { sum, absolutes }
    }
}

impl Inequality {
    /// sum ≥ Σ|terms| holds just where it does for every choice of signs.
    pub fn by_signs(&self) -> impl Iterator<Item = Linear> {
        (0..1usize << self.absolutes.len()).map(|signs| {
            let mut form = self.sum.clone();
            for (place, term) in self.absolutes.iter().enumerate() {
                form.add(&if signs >> place & 1 == 0 {
                    term.negated()
                } else {
                    term.clone()
                });
            }
            form
        })
    }

    /// The sum, then what stands in each `abs`.
    pub fn forms(&self) -> impl Iterator<Item = &Linear> {
        std::iter::once(&self.sum).chain(&self.absolutes)
    }

    pub fn derivatives(&self) -> impl Iterator<Item = Derivative> + '_ {
        self.forms().flat_map(Linear::derivatives).map(|(d, _)| d)
    }

    /// Whether the device computes all that it names: values and first derivatives.
    pub fn is_checked_on_device(&self) -> bool {
        self.derivatives().all(|derivative| derivative.order() <= 1)
    }
}
