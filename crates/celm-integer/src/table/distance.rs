//! Proves how far a table is from the model, at every real point of the domain.
//!
//! Halving a cell along all axes cuts each of its simplices into smaller ones of the same kind. So
//! on each simplex of such a box, the table T is linear. Write a point of it as p = Σ λᵢ·vᵢ, with
//! corners vᵢ, and let dᵢ = vᵢ − p. Taylor's theorem about p gives, with the model f and its second
//! derivatives H at some points of the box,
//!
//! ```text
//! T(p) − f(p) = Σ λᵢ·(T − f)(vᵢ) + ½ Σₖₗ Σᵢ λᵢ·dᵢₖ·dᵢₗ·Hₖₗ
//! ```
//!
//! The first sum lies between the extremes of T − f at the box's corners. Let the box have widths h,
//! and let p lie at fractions t of them. Then Σᵢ λᵢ·dᵢₖ·dᵢₗ = hₖ·hₗ·(min(tₖ, tₗ) − tₖ·tₗ), which is from
//! 0 to hₖ·hₗ/4. With sizes in place of the products it is at most hₖ·hₗ/4 too, by Cauchy and Schwarz.
//! So if Hₖₗ is within r of m on the box, the term for k and l raises T − f by at most
//! hₖ·hₗ·(max(m, 0) + r)/8. For k = l no product is negative, and max(m + r, 0) will do.
//!
//! The box with the worst bound is halved until all are good enough, or the budget is spent. The
//! result is the worst bound that is left, so it holds either way.

use super::enclose::{Encloser, pairs};
use super::grid::{Nodes, lattice};
use celm_proof::interval::Interval;
use celm_proof::sigmoid::ROUND_UP;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};

/// A bound is good enough once it is this near to an error that does occur.
const TIGHT: f64 = 1.01;
/// Keeps fractions short, so that sums of them and words are exact.
const MIN_WIDTH: f64 = 1.0 / (1 << 20) as f64;
/// The cells share this many evaluations of the model, but each may be halved `MIN_HALVINGS` times.
const EVALUATIONS: usize = 1 << 22;
const MIN_HALVINGS: usize = 32;

/// A box in a cell, in fractions of that, with a bound on |T − f| in it for each output.
struct Part {
    start: Vec<f64>,
    width: f64,
    bounds: Vec<f64>,
}

struct Cell<'a> {
    model: &'a Encloser<'a>,
    nodes: &'a Nodes,
    index: Vec<usize>,
    /// For each output, the bound past which no effort is spent.
    enough: Vec<f64>,
    /// T − f at the corners so far, by the bits of their fractions. Boxes share most of them.
    known: HashMap<Vec<u64>, Vec<Interval>>,
}

/// For each output, a bound on the distance. None is sought below `enough`, which is positive.
pub(super) fn prove(model: &Encloser<'_>, nodes: &Nodes, enough: &[f64]) -> Vec<f64> {
    let (cells, corners) = (nodes.grid.cells(), 1 << nodes.grid.axes.len());
    let halvings = EVALUATIONS / (cells * corners * corners);
    // With many inputs, even one halving of each cell can be past the budget.
    let halvings = halvings.max(MIN_HALVINGS * 64 / (corners * corners).max(64));
    let of_cell = |number| {
        let (index, enough) = (nodes.grid.cell(number), enough.to_vec());
        Cell {
            model,
            nodes,
            index,
            enough,
            known: HashMap::new(),
        }
        .bounds(halvings)
    };
    let none = || vec![0.0; enough.len()];
    (0..cells).into_par_iter().map(of_cell).reduce(none, larger)
}

fn larger(a: Vec<f64>, b: Vec<f64>) -> Vec<f64> {
    a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect()
}

impl Cell<'_> {
    fn bounds(mut self, halvings: usize) -> Vec<f64> {
        celm_base::cancel::checkpoint();
        let inputs = self.index.len();
        // The bits of positive numbers sort as they do. The second key tells equal ones apart.
        let mut parts = BTreeMap::from([((0, 0), self.examine(vec![0.0; inputs], 1.0))]);
        let (mut worst, mut halved) = (vec![0.0; self.enough.len()], 0);
        while let Some((_, part)) = parts.pop_last() {
            if self.excess(&part) <= 1.0 || part.width <= MIN_WIDTH || halved == halvings {
                worst = larger(worst, part.bounds);
                continue;
            }
            halved += 1;
            for (number, side) in lattice(2, inputs).enumerate() {
                let start = moved(&part.start, &side, 0.5 * part.width);
                if self.is_in_domain(&start) {
                    let half = self.examine(start, 0.5 * part.width);
                    parts.insert(
                        (self.excess(&half).to_bits(), halved << inputs | number),
                        half,
                    );
                }
            }
        }
        worst
    }

    fn excess(&self, part: &Part) -> f64 {
        let ratios = part
            .bounds
            .iter()
            .zip(&self.enough)
            .map(|(bound, enough)| bound / enough);
        ratios.fold(0.0, f64::max)
    }

    /// False only if the point is past the largest count of some input.
    fn is_in_domain(&self, fractions: &[f64]) -> bool {
        let mut places = self.nodes.grid.axes.iter().zip(&self.index).zip(fractions);
        places.all(|((axis, &cell), &at)| axis.count(cell, at).low <= axis.input.max_count.into())
    }

    fn place(&self, fractions: &[f64]) -> Vec<Interval> {
        let places = self.nodes.grid.axes.iter().zip(&self.index).zip(fractions);
        places
            .map(|((axis, &cell), &at)| axis.place(cell, at))
            .collect()
    }

    /// Encloses T − f at one point.
    fn errors(&self, fractions: &[f64]) -> Vec<Interval> {
        let Nodes {
            grid,
            scales,
            words,
        } = self.nodes;
        let (words, weights) = (&words[grid.corner(&self.index)..], grid.weights(fractions));
        let mut errors = self.model.values(&self.place(fractions));
        for (output, (error, scale)) in errors.iter_mut().zip(scales).enumerate() {
            let terms = weights
                .iter()
                .map(|&(corner, weight)| weight * f64::from(words[corner + output]));
            *error = scale.enclose(terms.sum()) - *error;
        }
        errors
    }

    fn examine(&mut self, start: Vec<f64>, width: f64) -> Part {
        let inputs = start.len();
        let mut extremes = vec![[f64::INFINITY, f64::NEG_INFINITY]; self.enough.len()];
        for side in lattice(2, inputs) {
            let corner = moved(&start, &side, width);
            let key: Vec<_> = corner.iter().map(|at| at.to_bits()).collect();
            if !self.known.contains_key(&key) {
                let errors = self.errors(&corner);
                if self.is_in_domain(&corner) {
                    for (enough, error) in self.enough.iter_mut().zip(&errors) {
                        *enough = enough.max(TIGHT * error.magnitude());
                    }
                }
                self.known.insert(key.clone(), errors);
            }
            for ([low, high], error) in extremes.iter_mut().zip(&self.known[&key]) {
                (*low, *high) = (low.min(error.low), high.max(error.high));
            }
        }
        let ends = self.place(&moved(&start, &vec![1; inputs], width));
        let sides = self.place(&start).into_iter().zip(ends);
        let (x, widths): (Vec<_>, Vec<_>) = sides
            .map(|(low, high)| (Interval::new(low.low, high.high), (high - low).high))
            .unzip();
        let bound = |([low, high], seconds): ([f64; 2], Vec<Interval>)| {
            let (mut down, mut up) = (0.0, 0.0);
            for ([k, l], second) in pairs(inputs).zip(seconds) {
                // max(m, 0) + r = max(m + r, r). A mixed derivative stands twice in the sum.
                let (times, least) = if k == l {
                    (1.0, 0.0)
                } else {
                    (2.0, 0.5 * (second.high - second.low))
                };
                let area = times * widths[k] * widths[l] / 8.0;
                down += area * (-second.low).max(least);
                up += area * second.high.max(least);
            }
            (Interval::new(low, high) + Interval::new(-down * ROUND_UP, up * ROUND_UP)).magnitude()
        };
        let bounds = extremes
            .into_iter()
            .zip(self.model.second_derivatives(&x))
            .map(bound)
            .collect();
        Part {
            start,
            width,
            bounds,
        }
    }
}

fn moved(start: &[f64], side: &[usize], by: f64) -> Vec<f64> {
    start
        .iter()
        .zip(side)
        .map(|(at, &side)| at + side as f64 * by)
        .collect()
}
