//! Checks a certificate of infeasibility in interval arithmetic.
//!
//! Each row says aᵢ·w + restᵢ ≥ 0 of any w that meets the constraints. So for any λ ≥ 0,
//! (Σ λᵢaᵢ)·w ≥ −Σ λᵢ·restᵢ. If that is positive while Σ λᵢaᵢ all but vanishes, w is huge.

use crate::constrain::row::Row;
use celm_proof::interval::Interval;
use nalgebra::{DMatrix, DVector};
use std::collections::BTreeSet;

/// In output spreads. At this size f32 rounding alone is about a hundredth of the spread.
pub(super) const ABSURD_WEIGHT: f64 = 1e4;
/// A weight must also be this many times what any one of the rows needs.
const ABSURD_EXCESS: f64 = 100.0;

pub(crate) struct Conflict {
    /// Places in the list of constraints.
    pub constraints: BTreeSet<usize>,
    /// No read-out with weights below this many output spreads meets them.
    pub weight_limit: f64,
}

/// A row, the solver's multiplier for it, and the constraint that it comes from.
pub(super) struct Term {
    pub row: Row,
    pub multiplier: f64,
    pub constraint: usize,
}

/// The conflict that `terms` show, if any. No entry of w exceeds `gain` times the largest weight.
pub(super) fn check(mut terms: Vec<Term>, gain: f64) -> Option<Conflict> {
    let strength = |term: &Term| term.multiplier * largest_weight(&term.row).max(f64::MIN_POSITIVE);
    terms.retain(|term| term.multiplier > 0.0);
    terms.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    // An interior-point solver leaves a little on every row. The fewest rows that do are the clearest.
    [1e-2, 1e-5, 0.0].into_iter().find_map(|share| {
        let used =
            &terms[..terms.partition_point(|term| strength(term) >= share * strength(&terms[0]))];
        let (rows, multipliers): (Vec<_>, Vec<_>) =
            used.iter().map(|term| (&term.row, term.multiplier)).unzip();
        let needs = rows
            .iter()
            .map(|row| -row.rest.low / largest_weight(row))
            .filter(|need| need.is_finite());
        let absurd = needs.fold(ABSURD_WEIGHT, |most, need| most.max(ABSURD_EXCESS * need));
        let limit = |multipliers: &[f64]| {
            Some((weight_limit(&rows, multipliers) / gain).next_down())
                .filter(|&limit| limit >= absurd)
        };
        let weight_limit = limit(&multipliers).or_else(|| limit(&polish(&rows, &multipliers)?))?;
        Some(Conflict {
            constraints: used.iter().map(|term| term.constraint).collect(),
            weight_limit,
        })
    })
}

fn largest_weight(row: &Row) -> f64 {
    row.weights
        .iter()
        .map(|weight| weight.magnitude())
        .fold(0.0, f64::max)
}

/// Multipliers, with the first as it is, under which the rows cancel best.
fn polish(rows: &[&Row], multipliers: &[f64]) -> Option<Vec<f64>> {
    let column = |place: usize| {
        let weights = &rows[place].weights;
        DVector::from_iterator(
            weights.len(),
            weights.iter().map(|w| w.middle() * multipliers[place]),
        )
    };
    let others: Vec<_> = (1..rows.len()).map(column).collect();
    let residual = others
        .iter()
        .fold(rows.get(1).map(|_| column(0))?, |sum, column| sum + column);
    let decomposed = DMatrix::from_columns(&others).try_svd(true, true, f64::EPSILON, 1000)?;
    let excess = decomposed
        .solve(&residual, 1e-9 * decomposed.singular_values.max())
        .ok()?;
    let factors = std::iter::once(1.0).chain(excess.iter().map(|excess| 1.0 - excess));
    Some(
        multipliers
            .iter()
            .zip(factors)
            .map(|(multiplier, factor)| multiplier * factor)
            .collect(),
    )
}

/// Any w that meets all the rows has an entry of at least this size.
fn weight_limit(rows: &[&Row], multipliers: &[f64]) -> f64 {
    let combined = |entry: &dyn Fn(&Row) -> Interval| -> Interval {
        rows.iter()
            .zip(multipliers)
            .map(|(row, &lambda)| Interval::point(lambda.max(0.0)) * entry(row))
            .sum()
    };
    let gap = -combined(&|row| row.rest).high;
    let features = rows.first().map_or(0, |row| row.weights.len());
    let residual: Interval = (0..features)
        .map(|place| combined(&|row| row.weights[place]).abs())
        .sum();
    if gap > 0.0 {
        (gap / residual.high).next_down()
    } else {
        0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conflict(rows: &[([f64; 2], f64, f64)]) -> Option<Conflict> {
        let terms = rows
            .iter()
            .enumerate()
            .map(|(constraint, &(weights, rest, multiplier))| Term {
                row: Row {
                    weights: weights.map(Interval::point).to_vec(),
                    rest: Interval::point(rest),
                },
                multiplier,
                constraint,
            });
        check(terms.collect(), 1.0)
    }

    #[test]
    fn a_certificate_is_worth_what_it_shows_and_no_more() {
        // w₀ + 1e-6·w₁ ≥ 1 and w₀ ≤ 0 need w₁ ≥ 1e6.
        let limit = conflict(&[([1.0, 1e-6], -1.0, 1.0), ([-1.0, 0.0], 0.0, 0.9)])
            .unwrap()
            .weight_limit;
        assert!((0.99e6..=1e6).contains(&limit), "{limit}");
        assert!(conflict(&[([1.0, 1e-2], -1.0, 1.0), ([-1.0, 0.0], 0.0, 1.0)]).is_none());
        assert!(conflict(&[([1.0, 0.0], 0.0, 1.0), ([-1.0, 0.0], 0.0, 1.0)]).is_none());
        // These cancel only under a negative multiplier.
        assert!(conflict(&[([1.0, 0.0], -1.0, 1.0), ([1.0, 0.0], 0.0, 1.0)]).is_none());
        assert!(conflict(&[([1.0, 0.0], -1e9, 1.0)]).is_none());
    }
}
