//! Boxes of inputs, affine functions on them, and regions in floating point.

use crate::constraint::{Linear, Quantity, Region};
use crate::interval::Interval;
use num_rational::BigRational;

/// A range for each input.
pub type Cell = Vec<Interval>;

/// The smallest cell that holds an exact point.
pub fn cell_around(point: &[BigRational]) -> Cell {
    point.iter().map(Interval::enclosing).collect()
}

pub fn middle(cell: &[Interval]) -> Vec<f64> {
    cell.iter().map(|range| range.middle()).collect()
}

/// The point of `cell` at these fractions of the way from its middle to its high ends.
pub fn point_at(cell: &[Interval], fractions: &[f64]) -> Vec<f64> {
    let along = |(range, &fraction): (&Interval, &f64)| match fraction {
        ..=-1.0 => range.low,
        1.0.. => range.high,
        _ => (range.middle() + fraction * range.radius()).clamp(range.low, range.high),
    };
    cell.iter().zip(fractions).map(along).collect()
}

/// Two cells that share the plane between them, and so cover `cell`.
pub fn halves(cell: &[Interval], axis: usize) -> [Cell; 2] {
    let (mut below, mut above) = (cell.to_vec(), cell.to_vec());
    let cut = cell[axis].middle();
    (below[axis].high, above[axis].low) = (cut, cut);
    [below, above]
}

/// `constant + slopes·x`.
#[derive(Clone, Debug)]
pub struct Affine {
    pub constant: Interval,
    pub slopes: Vec<Interval>,
}

impl Affine {
    /// The part of `form` that names no output.
    pub fn new(form: &Linear, inputs: usize) -> Self {
        let factor = |quantity| Interval::enclosing(&form.coefficient(quantity));
        let slopes = (0..inputs)
            .map(|input| factor(Quantity::Input(input)))
            .collect();
        Self {
            constant: factor(Quantity::One),
            slopes,
        }
    }

    pub fn range(&self, cell: &[Interval]) -> Interval {
        self.constant
            + self
                .slopes
                .iter()
                .zip(cell)
                .map(|(&slope, &x)| slope * x)
                .sum()
    }

    /// An estimate.
    pub fn value(&self, x: &[f64]) -> f64 {
        self.slopes
            .iter()
            .zip(x)
            .fold(self.constant.middle(), |sum, (slope, x)| {
                sum + slope.middle() * x
            })
    }

    /// With x = middle + radius·ξ: the constant and the factors of ξ, and their error for |ξ| ≤ 1.
    pub fn on(&self, cell: &[Interval]) -> (Vec<f64>, f64) {
        let centre: Cell = cell
            .iter()
            .map(|range| Interval::point(range.middle()))
            .collect();
        let slopes = self
            .slopes
            .iter()
            .zip(cell)
            .map(|(&slope, x)| slope * Interval::point(x.radius()));
        let exact: Vec<_> = std::iter::once(self.range(&centre)).chain(slopes).collect();
        let error: Interval = exact
            .iter()
            .map(|term| Interval::point(term.radius()))
            .sum();
        (middle(&exact), error.high)
    }
}

/// A superset of a region: a cell, less whatever some face provably excludes.
#[derive(Clone, Debug)]
pub struct Outline {
    pub exact: Region,
    pub cell: Cell,
    /// Each is at least zero in the region.
    pub faces: Vec<Affine>,
}

impl Outline {
    pub fn new(exact: Region) -> Self {
        let outward = |[low, high]: &[_; 2]| {
            Interval::new(Interval::enclosing(low).low, Interval::enclosing(high).high)
        };
        let cell: Cell = exact.bounds.iter().map(outward).collect();
        let faces = exact
            .faces
            .iter()
            .map(|face| Affine::new(face, cell.len()))
            .collect();
        Self { exact, cell, faces }
    }

    pub fn excludes(&self, cell: &[Interval]) -> bool {
        self.faces.iter().any(|face| face.range(cell).high < 0.0)
    }

    /// A point that is exactly in the region, and all but equal to `near`.
    pub fn exact_point_near(&self, near: &[f64]) -> Option<Vec<BigRational>> {
        [0.0, 1e-13, 1e-9].into_iter().find_map(|part| {
            let reach: Vec<_> = self
                .cell
                .iter()
                .map(|range| part * range.magnitude())
                .collect();
            self.exact.point_near(near, &reach)
        })
    }

    /// A point of the region, however thin that is.
    pub fn some_exact_point(&self) -> Option<Vec<BigRational>> {
        let reach: Vec<_> = self.cell.iter().map(|range| 2.0 * range.radius()).collect();
        self.exact.point_near(&middle(&self.cell), &reach)
    }

    /// The same, rounded to f64.
    pub fn some_point(&self) -> Option<Vec<f64>> {
        Some(middle(&cell_around(&self.some_exact_point()?)))
    }
}
