//! Chooses the nodes of one grid, and estimates their error from samples. Nothing here is trusted.
//!
//! Straight lines between points of a curve all err to one side. Each node is moved by the middle
//! of the errors around it, which halves the worst.

use super::enclose::Encloser;
use super::grid::{Grid, Nodes, Scale, digits, dot, lattice};
use super::limits::{Limit, Slopes, project, range};
use celm_base::number::extent;
use rayon::prelude::*;

/// The model's values at the nodes of a grid, and between them.
pub(super) struct Samples {
    pub grid: Grid,
    values: Vec<f64>,
    /// For each axis, the values from one node to the next.
    strides: Vec<usize>,
    /// The samples of any one cell.
    points: Vec<Point>,
    /// The values at the nodes, in the order of the words.
    at_nodes: Vec<f64>,
}

struct Point {
    /// Past the value at the cell's lowest corner.
    offset: usize,
    weights: Vec<(usize, f64)>,
    /// Bit k is set if it lies between two nodes along axis k.
    between: usize,
}

/// Nodes before they are rounded.
pub(super) struct Fit {
    values: Vec<f64>,
    /// The largest error, in tolerances.
    pub error: f64,
    /// For each axis, roughly its part of the error, up to a common factor.
    pub blame: Vec<f64>,
    /// For each axis and each of its cells, the largest error there, in tolerances.
    pub slabs: Vec<Vec<f64>>,
}

/// The samples in a cell along each axis.
fn density(grid: &Grid) -> usize {
    (16 >> grid.axes.len()).max(2)
}

/// The number of points at which a grid is sampled.
pub(super) fn sample_count(grid: &Grid) -> usize {
    let counts = grid.axes.iter().map(|axis| axis.cells * density(grid) + 1);
    counts.fold(1, usize::saturating_mul)
}

impl Samples {
    pub fn new(model: &Encloser<'_>, grid: Grid) -> Self {
        let (density, inputs) = (density(&grid), grid.axes.len());
        let fraction = |step: usize| step as f64 / density as f64;
        let places = grid.axes.iter().map(|axis| {
            let inner = (0..axis.cells * density)
                .map(|at| axis.place(at / density, fraction(at % density)));
            inner.chain([axis.place(axis.cells - 1, 1.0)]).collect()
        });
        let places: Vec<Vec<_>> = places.collect();
        let mut values = vec![0.0; sample_count(&grid) * grid.outputs];
        let samples = values
            .par_chunks_mut(grid.outputs)
            .enumerate()
            .with_min_len(256);
        samples.for_each(|(number, values)| {
            let index = digits(number, places.iter().map(Vec::len));
            let x: Vec<_> = places
                .iter()
                .zip(index)
                .map(|(places, at)| places[at])
                .collect();
            for (value, found) in values.iter_mut().zip(model.values(&x)) {
                *value = found.middle();
            }
        });

        let after = |k: usize| places[k + 1..].iter().map(Vec::len).product::<usize>();
        let strides: Vec<_> = (0..inputs)
            .map(|k| after(k) * grid.outputs * density)
            .collect();
        let points = lattice(density + 1, inputs).map(|steps| Point {
            offset: dot(&steps, &strides) / density,
            weights: grid.weights(&steps.iter().copied().map(fraction).collect::<Vec<_>>()),
            between: steps
                .iter()
                .rfold(0, |bits, step| bits << 1 | usize::from(step % density != 0)),
        });
        let at_nodes = (0..grid.words / grid.outputs).flat_map(|number| {
            let node = digits(number, grid.axes.iter().map(|axis| axis.cells + 1));
            &values[dot(&node, &strides)..][..grid.outputs]
        });
        let (points, at_nodes) = (points.collect(), at_nodes.copied().collect());
        Self {
            grid,
            values,
            strides,
            points,
            at_nodes,
        }
    }

    /// Calls `visit` for each cell and output, with its lowest word and the error at each of `points`.
    fn errors(&self, nodes: &[f64], mut visit: impl FnMut(usize, usize, &[f64])) {
        let mut errors = Vec::new();
        for cell in (0..self.grid.cells()).map(|number| self.grid.cell(number)) {
            for output in 0..self.grid.outputs {
                let word = self.grid.corner(&cell) + output;
                let values = &self.values[dot(&cell, &self.strides) + output..];
                errors.clear();
                errors.extend(self.points.iter().map(|point| {
                    let terms = point
                        .weights
                        .iter()
                        .map(|&(corner, weight)| weight * nodes[word + corner]);
                    terms.sum::<f64>() - values[point.offset]
                }));
                visit(output, word, &errors);
            }
        }
    }

    pub fn fit(&self, tolerances: &[f64]) -> Fit {
        let inputs = self.grid.axes.len();
        let corners: Vec<_> = lattice(2, inputs)
            .map(|side| self.grid.corner(&side))
            .collect();
        let (mut around, mut between) = (
            vec![[0.0f64; 2]; self.grid.words],
            vec![0.0f64; 1 << inputs],
        );
        let mut slabs: Vec<_> = self
            .grid
            .axes
            .iter()
            .map(|axis| vec![0.0f64; axis.cells])
            .collect();
        self.errors(&self.at_nodes, |output, word, errors| {
            let [low, high] = extent(errors.iter().copied());
            for (slabs, stride) in slabs.iter_mut().zip(&self.grid.strides) {
                let cell = word / stride % (slabs.len() + 1);
                slabs[cell] = slabs[cell].max(0.5 * (high - low) / tolerances[output]);
            }
            for corner in &corners {
                let [least, most] = &mut around[word + corner];
                (*least, *most) = (least.min(low), most.max(high));
            }
            for (point, error) in self.points.iter().zip(errors) {
                between[point.between] =
                    between[point.between].max(error.abs() / tolerances[output]);
            }
        });
        // What two axes cause together beyond their own errors is shared between them.
        let blame = |k: usize| {
            let joint = |l: usize| between[1 << k | 1 << l] - between[1 << k] - between[1 << l];
            between[1 << k] + 0.5 * (0..inputs).map(|l| joint(l).max(0.0)).sum::<f64>()
        };
        let moved = self.at_nodes.iter().zip(&around);
        Fit {
            values: moved
                .map(|(value, [low, high])| value - 0.5 * (low + high))
                .collect(),
            error: extent(slabs[0].iter().copied())[1],
            blame: (0..inputs).map(blame).collect(),
            slabs,
        }
    }

    /// The largest error of each output at the samples.
    fn worst(&self, nodes: &[f64]) -> Vec<f64> {
        let mut worst = vec![0.0f64; self.grid.outputs];
        self.errors(nodes, |output, _, errors| {
            worst[output] = errors
                .iter()
                .fold(worst[output], |worst, error| worst.max(error.abs()));
        });
        worst
    }

    /// Words that keep `limits`, and the largest error of each output at the samples.
    pub fn round(&self, fit: &Fit, limits: &[Limit], slopes: Slopes) -> (Nodes, Vec<f64>) {
        let outputs = self.grid.outputs;
        let scale = |output: usize| {
            let [low, high] = range(limits, output, None);
            let ends = extent(fit.values[output..].iter().copied().step_by(outputs));
            Scale::spanning(ends.map(|end| end.max(low).min(high)))
        };
        let scales: Vec<_> = (0..outputs).map(scale).collect();
        let nearest = fit.values.iter().zip(scales.iter().cycle());
        let mut words: Vec<_> = nearest
            .map(|(&value, scale)| scale.word(value).round())
            .collect();
        for (output, &scale) in scales.iter().enumerate() {
            project(&mut words, (&self.grid, output), scale, limits, slopes);
        }
        let words: Vec<_> = words.into_iter().map(|word| word as u16).collect();

        let stored = words.iter().zip(scales.iter().cycle());
        let stored: Vec<_> = stored.map(|(&word, scale)| scale.at(word.into())).collect();
        let worst = self.worst(&stored);
        let grid = self.grid.clone();
        (
            Nodes {
                grid,
                scales,
                words,
            },
            worst,
        )
    }
}
