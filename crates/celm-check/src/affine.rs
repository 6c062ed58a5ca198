//! Affine functions of the inputs, and the boxes of inputs that the search calls cells.

use crate::*;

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
        let half = |x: &Interval, sign: f64| (exact(x.high) + exact(sign * x.low)) * exact(0.5);
        let constant = self.range(&Vec::from_iter(cell.iter().map(|x| half(x, 1.0))));
        let slopes = Vec::from_iter(zip(&self.slopes, cell).map(|(&w, x)| w * half(x, -1.0)));
        Affine { constant, slopes }
    }

    /// In a cell's own coordinates, a bound on how far the function is from its constant.
    pub fn radius(&self) -> Interval {
        sum(self.slopes.iter().map(|slope| slope.size())).size()
    }

    /// Each option is to add a constant and a multiple of `slopes`, in a cell's own coordinates.
    /// This guesses which multiple leaves the highest least value. No bound rests on the guess.
    pub fn best(&self, slopes: &[Interval], options: impl Iterator<Item = (f64, f64)>) -> f64 {
        let tilt = |f: f64| zip(&self.slopes, slopes).map(move |(a, b)| (a.low + f * b.low).abs());
        let scores = options.map(|(constant, f)| (constant - tilt(f).sum::<f64>(), f));
        let better = |best, next| if next > best { next } else { best };
        scores.fold((f64::MIN, 0.0), better).1
    }
}
