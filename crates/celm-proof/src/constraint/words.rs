//! A constraint in plain words.

use super::{Constraint, Derivative, Inequality, Linear, Quantity, Wording};
use elm_embedded::format::Scales;
use num_traits::{Signed, ToPrimitive, Zero};

/// A constant bound on one output or one derivative.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    pub on: Derivative,
    pub value: f64,
    pub is_lower: bool,
}

impl Inequality {
    pub(crate) fn as_bound(&self) -> Option<Bound> {
        let (Quantity::Derivative(on), factor) = self.sum.sole_variable()? else {
            return None;
        };
        let value = (-self.sum.constant() / factor).to_f64()?;
        let is_lower = factor.is_positive();
        self.absolutes.is_empty().then_some(Bound {
            on,
            value,
            is_lower,
        })
    }
}

impl Constraint {
    /// One sentence that says what the constraint demands, and where.
    #[must_use]
    pub fn in_words(&self) -> String {
        let written = self.as_written();
        let bounds: Option<Vec<_>> = written.iter().map(Inequality::as_bound).collect();
        let mut claim = match bounds.as_deref() {
            Some([bound]) => self.bound_in_words(bound),
            Some([a, b]) if a.on == b.on && a.is_lower != b.is_lower => {
                let (low, high) = if a.is_lower { (a, b) } else { (b, a) };
                let (low, high) = (number(low.value), number(high.value));
                format!("{} lies between {low} and {high}", self.name(&a.on))
            }
            _ => {
                let claims = written.iter().map(|i| self.inequality_in_words(i));
                claims.collect::<Vec<_>>().join(", and ")
            }
        };
        // A name keeps its case.
        if claim.starts_with("the ") {
            claim.replace_range(..1, "T");
        }
        match self.text[self.claim_end..].trim() {
            "" => format!("{claim}, everywhere in the domain."),
            region => format!("{claim}, {region}."),
        }
    }

    fn as_written(&self) -> Vec<Inequality> {
        let Some(claim) = &self.bare_claim else {
            return self.written_inequalities().to_vec();
        };
        let (sides, on) = (claim.sides.iter(), Quantity::Derivative(claim.on));
        sides.map(|side| side.as_written(on).into()).collect()
    }

    fn bare_columns(&self) -> Scales {
        self.bare_claim
            .as_ref()
            .map_or(Scales::LINEAR, |claim| claim.columns)
    }

    fn input(&self, input: usize) -> String {
        self.names.input(input, self.bare_columns(), str::to_owned)
    }

    fn output(&self, output: usize) -> String {
        self.names
            .output(output, self.bare_columns(), str::to_owned)
    }

    fn bound_in_words(&self, bound: &Bound) -> String {
        if let (Wording::Shape(_), Some(input)) = (&self.wording, bound.on.along().next()) {
            let (y, x) = (self.output(bound.on.output), self.input(input));
            return match (bound.on.order(), bound.is_lower) {
                (1, true) => format!("{y} never falls as {x} rises"),
                (1, false) => format!("{y} never rises as {x} rises"),
                (_, true) => format!("{y} never curves downward along {x}"),
                (_, false) => format!("{y} never curves upward along {x}"),
            };
        }
        let relation = if bound.is_lower {
            "at least"
        } else {
            "at most"
        };
        format!(
            "{} is {relation} {}",
            self.name(&bound.on),
            number(bound.value)
        )
    }

    fn inequality_in_words(&self, inequality: &Inequality) -> String {
        let larger = self.terms_in_words(&inequality.sum, true);
        let sizes = inequality.absolutes.iter().map(|term| {
            let (plus, minus) = (
                self.terms_in_words(term, true),
                self.terms_in_words(term, false),
            );
            match (plus.as_slice(), minus.as_slice()) {
                ([only], []) | ([], [only]) => format!("the size of {only}"),
                _ => format!("the gap between ({}) and ({})", total(&plus), total(&minus)),
            }
        });
        let smaller: Vec<_> = sizes
            .chain(self.terms_in_words(&inequality.sum, false))
            .collect();
        let names_output = inequality
            .sum
            .derivatives()
            .any(|(_, factor)| factor.is_positive());
        if names_output {
            format!("{} is at least {}", total(&larger), total(&smaller))
        } else {
            format!("{} is at most {}", total(&smaller), total(&larger))
        }
    }

    /// The terms of one sign, without that sign.
    fn terms_in_words(&self, form: &Linear, positive: bool) -> Vec<String> {
        let terms = form
            .terms()
            .filter(|(_, factor)| factor.is_positive() == positive);
        let words = terms.map(|(quantity, factor)| {
            let size = number(factor.abs().to_f64().unwrap_or(f64::INFINITY));
            let name = match quantity {
                Quantity::One => return size,
                Quantity::Input(input) => self.input(input),
                Quantity::Derivative(derivative) => self.name(&derivative),
            };
            if size == "1" {
                name
            } else {
                format!("{size} times {name}")
            }
        });
        words.collect()
    }

    fn name(&self, derivative: &Derivative) -> String {
        let output = self.output(derivative.output);
        let along: Vec<_> = derivative.along().map(|k| self.input(k)).collect();
        match along.as_slice() {
            [] => output,
            [input] => format!("the slope of {output} along {input}"),
            [a, b] if a == b => format!("the curvature of {output} along {a}"),
            _ => format!(
                "the order-{} derivative of {output} along {}",
                along.len(),
                along.join(", ")
            ),
        }
    }
}

fn total(terms: &[String]) -> String {
    if terms.is_empty() {
        "0".into()
    } else {
        terms.join(" plus ")
    }
}

fn number(value: f64) -> String {
    if value.is_zero() || (1e-4..1e9).contains(&value.abs()) {
        (value + 0.0).to_string()
    } else {
        format!("{value:e}")
    }
}
