//! The convex polytope on which a constraint applies, in exact arithmetic.

use super::simplex::feasible_point;
use super::{Linear, Quantity, exactly};
use num_rational::BigRational;
use num_traits::Signed;

/// A box, cut by half-spaces. It is never empty.
#[derive(Clone, Debug)]
pub struct Region {
    /// The range of each input.
    pub bounds: Vec<[BigRational; 2]>,
    /// The half-spaces, each `… ≥ 0`, that name several inputs and cut the box.
    pub faces: Vec<Linear>,
}

impl Region {
    pub fn whole(domain: &[[f64; 2]]) -> Self {
        Self {
            bounds: domain.iter().map(|range| range.map(exactly)).collect(),
            faces: Vec::new(),
        }
    }

    /// The part of `domain` that meets `conditions`, if there is any.
    pub fn new(conditions: &[Linear], domain: &[[f64; 2]]) -> Option<Self> {
        let Self {
            mut bounds,
            mut faces,
        } = Self::whole(domain);
        for condition in conditions {
            if let Some((Quantity::Input(input), factor)) = condition.sole_variable() {
                let (edge, [low, high]) = (-condition.constant() / factor, &mut bounds[input]);
                if factor.is_positive() {
                    *low = edge.max(low.clone());
                } else {
                    *high = edge.min(high.clone());
                }
            } else {
                faces.push(condition.clone());
            }
        }
        faces.retain(|face| lowest(face, &bounds).is_negative());
        feasible_point(&faces, &bounds)?;
        Some(Self { bounds, faces })
    }

    pub fn contains(&self, point: &[BigRational]) -> bool {
        let alone: Vec<_> = point.iter().map(|x| [x.clone(), x.clone()]).collect();
        self.bounds
            .iter()
            .zip(point)
            .all(|([low, high], x)| low <= x && x <= high)
            && self
                .faces
                .iter()
                .all(|face| !lowest(face, &alone).is_negative())
    }

    /// A point of the region within `reach` of `near` along each input, after clamping to the box.
    pub fn point_near(&self, near: &[f64], reach: &[f64]) -> Option<Vec<BigRational>> {
        let window = self
            .bounds
            .iter()
            .zip(near)
            .zip(reach)
            .map(|(([low, high], &x), &reach)| {
                [x - reach, x + reach].map(|end| exactly(end).clamp(low.clone(), high.clone()))
            });
        feasible_point(&self.faces, &window.collect::<Vec<_>>())
    }
}

fn lowest(face: &Linear, bounds: &[[BigRational; 2]]) -> BigRational {
    let terms = bounds.iter().enumerate().map(|(input, [low, high])| {
        let factor = face.coefficient(Quantity::Input(input));
        (&factor * low).min(factor * high)
    });
    terms.sum::<BigRational>() + face.constant()
}
