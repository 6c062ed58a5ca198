//! The nodes of all axes, and the simplices between them.

use super::axis::Axis;
use crate::Output;
use celm_proof::interval::Interval;

/// The words are ordered by the first axis, then by the next, and last by output.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Grid {
    pub axes: Vec<Axis>,
    pub outputs: usize,
    /// For each axis, the words from one node to the next. Each fits 16 bits.
    pub strides: Vec<usize>,
    pub words: usize,
}

/// The stored numbers. Output i of a node is `scales[i].at(word)`.
#[derive(Clone, Debug)]
pub(super) struct Nodes {
    pub grid: Grid,
    pub scales: Vec<Scale>,
    pub words: Vec<u16>,
}

/// A word w stands for `(lowest + w) * step`.
///
/// `step` has few bits, so that the product is exact in f64.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    lowest: f64,
    pub step: f64,
}

impl Grid {
    pub fn new(axes: Vec<Axis>, outputs: usize) -> Option<Self> {
        let (mut strides, mut words) = (vec![0; axes.len()], outputs);
        for (stride, axis) in strides.iter_mut().zip(&axes).rev() {
            *stride = u16::try_from(words).ok()?.into();
            words *= axis.cells + 1;
        }
        Some(Self {
            axes,
            outputs,
            strides,
            words,
        })
    }

    /// The constant data of the C header, which needs no list of segments for an even axis.
    pub fn bytes(&self) -> usize {
        let uneven = self.axes.iter().filter(|axis| !axis.is_even());
        2 * self.words + 4 * uneven.map(Axis::segments).sum::<usize>()
    }

    pub fn cells(&self) -> usize {
        self.axes.iter().map(|axis| axis.cells).product()
    }

    /// The place along each axis of the cell with this number.
    pub fn cell(&self, number: usize) -> Vec<usize> {
        digits(number, self.axes.iter().map(|axis| axis.cells))
    }

    /// The first word of a cell's lowest corner.
    pub fn corner(&self, cell: &[usize]) -> usize {
        dot(cell, &self.strides)
    }

    /// Each pair of words that are neighbours along an axis, in rising order, after its cell on that axis.
    pub fn edges(
        &self,
        axis: usize,
        output: usize,
    ) -> impl DoubleEndedIterator<Item = [usize; 3]> + Clone {
        let (stride, cells) = (self.strides[axis], self.axes[axis].cells);
        let words = (output..self.words).step_by(self.outputs);
        let edges = words.map(move |word| [word / stride % (cells + 1), word, word + stride]);
        edges.filter(move |&[cell, ..]| cell < cells)
    }

    /// The corners of the simplex that holds a point of a cell, as words past the lowest, with weights.
    pub fn weights(&self, fractions: &[f64]) -> Vec<(usize, f64)> {
        let mut steps: Vec<_> = fractions.iter().copied().zip(&self.strides).collect();
        steps.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut corner, mut above) = (0, 1.0);
        let weigh = |(fraction, stride): (f64, &usize)| {
            let weighed = (corner, above - fraction);
            (corner, above) = (corner + stride, fraction);
            weighed
        };
        steps.into_iter().chain([(0.0, &0)]).map(weigh).collect()
    }
}

impl Scale {
    /// About the finest scale that spans a range. Zero is a multiple of its step.
    pub fn spanning([low, high]: [f64; 2]) -> Self {
        const STEP_BITS: u32 = 8;
        // With these, `lowest + w` has at most 41 bits, and nothing is subnormal.
        let finest = low.abs().max(high.abs()).max(1e-38) * 0.5f64.powi(40);
        let least = ((high - low) / f64::from(u16::MAX - 1)).max(finest);
        let step = f64::from_bits(least.to_bits().next_multiple_of(1 << (53 - STEP_BITS)));
        Self {
            lowest: (low / step).floor(),
            step,
        }
    }

    /// Exact for a whole number of 17 bits.
    pub fn at(self, word: f64) -> f64 {
        (self.lowest + word) * self.step
    }

    /// Encloses what a mean of words stands for.
    pub fn enclose(self, word: f64) -> Interval {
        Interval::point(self.at(0.0)) + Interval::point(word) * Interval::point(self.step)
    }

    /// About the word that stands for `value`, not rounded.
    pub fn word(self, value: f64) -> f64 {
        value / self.step - self.lowest
    }

    /// A count is 65,536 times the mean of words, less 2³¹.
    pub fn output(self, error_bound: f64) -> Output {
        Output {
            offset: self.at(32_768.0),
            scale: self.step / 65_536.0,
            error_bound,
        }
    }
}

/// The digits of `number` in these bases, most significant first.
pub(super) fn digits(
    mut number: usize,
    bases: impl DoubleEndedIterator<Item = usize>,
) -> Vec<usize> {
    let mut digits = Vec::new();
    for base in bases.rev() {
        digits.push(number % base);
        number /= base;
    }
    digits.reverse();
    digits
}

/// Every list of `length` digits in one base.
pub(super) fn lattice(base: usize, length: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..base.pow(length as u32))
        .map(move |number| digits(number, std::iter::repeat_n(base, length)))
}

pub(super) fn dot(a: &[usize], b: &[usize]) -> usize {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
