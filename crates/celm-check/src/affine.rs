//! Affine functions of the inputs, and the boxes of inputs that the search calls cells.

use crate::interval::{Interval, exact, sum};
use std::iter::zip;

/// `constant + Σ slopes[k]·x[k]`. Each interval encloses one fixed real number.
#[derive(Clone)]
pub struct Affine {
    pub constant: Interval,
    pub slopes: Vec<Interval>,
}

impl Affine {
    /// Adds `constant + factor·Σ slopes[k]·x[k]`.
    pub fn add(&mut self, constant: Interval, factor: Interval, slopes: &[Interval]) {
        self.constant = self.constant + constant;
        zip(&mut self.slopes, slopes).for_each(|(own, &slope)| *own = *own + factor * slope);
    }

    /// Encloses the function on a cell.
    pub fn range(&self, cell: &[Interval]) -> Interval {
        self.constant + sum(zip(&self.slopes, cell).map(|(&slope, &x)| slope * x))
    }

    /// The same function in the cell's own coordinates δ, each from −1 to 1.
    /// The input x[k] is the cell's exact centre plus δ[k] times half its exact width.
    pub fn on(&self, cell: &[Interval]) -> Affine {
        let mut local = self.clone();
        for (slope, x) in zip(&mut local.slopes, cell) {
            let (low, high, half) = (exact(x.low), exact(x.high), *slope * exact(0.5));
            local.constant = local.constant + half * (high + low);
            *slope = half * (high - low);
        }
        local
    }

    /// In a cell's own coordinates, a bound on how far the function is from its constant.
    pub fn radius(&self) -> Interval {
        sum(self.slopes.iter().map(|slope| slope.size())).size()
    }

    /// Each option is to add a constant and a multiple of `slopes`, in a cell's own coordinates.
    /// This guesses which multiple leaves the highest least value. No bound rests on the guess.
    pub fn best(&self, slopes: &[Interval], options: impl Iterator<Item = (f64, f64)>) -> f64 {
        let least = |(constant, factor): (f64, f64)| {
            let sizes = zip(&self.slopes, slopes).map(|(a, b)| (a.low + factor * b.low).abs());
            (constant - sizes.sum::<f64>(), factor)
        };
        let better = |best, next| if next > best { next } else { best };
        options.map(least).fold((f64::MIN, 0.0), better).1
    }
}
