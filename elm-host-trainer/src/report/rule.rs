//! A constraint's inequalities in f64, which is enough for drawing.

use celm_proof::constraint::{Constraint, Derivative, Linear, Quantity};
use elm_embedded::format::MAX_INPUTS;
use num_traits::ToPrimitive;

/// constant + inputs·x + Σ factor · derivative.
#[derive(Clone, Debug, Default)]
pub(in crate::report) struct Form {
    pub constant: f64,
    pub inputs: [f64; MAX_INPUTS],
    pub terms: Vec<(Derivative, f64)>,
}

/// `sum − Σ |absolutes| ≥ 0`, wherever each condition is at least 0.
#[derive(Clone, Debug)]
pub(in crate::report) struct Rule {
    pub sum: Form,
    pub absolutes: Vec<Form>,
    conditions: Vec<Form>,
}

impl Form {
    fn new(exact: &Linear) -> Self {
        let mut form = Self::default();
        for (quantity, factor) in exact.terms() {
            let factor = factor.to_f64().unwrap_or(f64::NAN);
            match quantity {
                Quantity::One => form.constant = factor,
                Quantity::Input(input) => form.inputs[input] = factor,
                Quantity::Derivative(derivative) => form.terms.push((derivative, factor)),
            }
        }
        form
    }

    pub fn of(derivative: Derivative) -> Self {
        Self {
            terms: vec![(derivative, 1.0)],
            ..Self::default()
        }
    }

    pub fn factor(&self, of: &Derivative) -> Option<f64> {
        self.terms
            .iter()
            .find(|(derivative, _)| derivative == of)
            .map(|(_, factor)| *factor)
    }

    pub fn without(&self, unwanted: &Derivative) -> Self {
        let mut rest = self.clone();
        rest.terms.retain(|(derivative, _)| derivative != unwanted);
        rest
    }

    /// How far below zero a condition still counts as met. A point on a face misses it by rounding.
    fn give(&self, domain: &[[f64; 2]]) -> f64 {
        let reach = self
            .inputs
            .iter()
            .zip(domain)
            .map(|(factor, [low, high])| factor.abs() * (high - low));
        1e-7 * reach.sum::<f64>() + 1e-14 * self.constant.abs()
    }

    /// The part that does not depend on the model.
    pub fn affine_at(&self, point: &[f64]) -> f64 {
        self.inputs
            .iter()
            .zip(point)
            .fold(self.constant, |sum, (factor, x)| sum + factor * x)
    }
}

impl Rule {
    pub fn all_of(constraint: &Constraint) -> impl Iterator<Item = Self> {
        let inequalities = constraint.inequalities.iter().enumerate();
        let telling = inequalities.filter(|(index, _)| !constraint.is_always_met(*index));
        telling.map(|(_, inequality)| Self {
            sum: Form::new(&inequality.sum),
            absolutes: inequality.absolutes.iter().map(Form::new).collect(),
            conditions: constraint.conditions.iter().map(Form::new).collect(),
        })
    }

    pub fn terms(&self) -> impl Iterator<Item = (Derivative, f64)> {
        std::iter::once(&self.sum)
            .chain(&self.absolutes)
            .flat_map(|form| form.terms.iter().copied())
    }

    pub fn names(&self, wanted: &Derivative) -> bool {
        self.terms().any(|(derivative, _)| derivative == *wanted)
    }

    /// The one derivative that it bounds, if its bound does not depend on the model.
    pub fn subject(&self) -> Option<Derivative> {
        match (self.sum.terms.as_slice(), self.absolutes.as_slice()) {
            (&[(only, _)], []) => Some(only),
            ([], [Form { terms, .. }]) if terms.len() == 1 => Some(terms[0].0),
            _ => None,
        }
    }

    pub fn has_conditions(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// The corners of the polygon on which it applies, in the plane of two inputs through `point`.
    pub fn outline(
        &self,
        point: &[f64],
        plane: [usize; 2],
        domain: &[[f64; 2]],
    ) -> Vec<(f64, f64)> {
        let [[left, right], [bottom, top]] = plane.map(|input| domain[input]);
        let mut corners = vec![(left, bottom), (right, bottom), (right, top), (left, top)];
        for condition in &self.conditions {
            let middle = condition.affine_at(point) + condition.give(domain);
            let room = |(x, y): (f64, f64)| {
                middle
                    + condition.inputs[plane[0]] * (x - point[plane[0]])
                    + condition.inputs[plane[1]] * (y - point[plane[1]])
            };
            let mut kept = Vec::new();
            for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                kept.extend((room(a) >= 0.0).then_some(a));
                if (room(a) >= 0.0) != (room(b) >= 0.0) {
                    let share = room(a) / (room(a) - room(b));
                    kept.push((a.0 + share * (b.0 - a.0), a.1 + share * (b.1 - a.1)));
                }
            }
            corners = kept;
        }
        corners
    }

    /// The part of the line along `input` through `point` on which it applies, if there is any.
    pub fn stretch(&self, point: &[f64], input: usize, domain: &[[f64; 2]]) -> Option<[f64; 2]> {
        let [mut low, mut high] = domain[input];
        let mut doubt = 0.0f64;
        for condition in &self.conditions {
            let give = condition.give(domain);
            let (room, slope) = (condition.affine_at(point), condition.inputs[input]);
            if slope == 0.0 {
                if room < -give {
                    return None;
                }
                continue;
            }
            let edge = point[input] - room / slope;
            doubt = doubt.max(give / slope.abs());
            if slope > 0.0 {
                low = low.max(edge)
            } else {
                high = high.min(edge)
            }
        }
        (low <= high + doubt).then_some([low.min(high), high])
    }
}
