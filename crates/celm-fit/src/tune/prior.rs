//! What the fit believes where there are no rows: across a gap, the function bends little.
//!
//! Cross-validation cannot see into a gap, so a staircase through the levels of an experiment
//! would win it. The belief enters each least-squares problem as further rows, which ask that the
//! function's *sag* be zero: its distance, at a point, from the chord between two points beside it.
//! Those lie a quarter of the gap away, so the belief adapts to rows at any spacing.

use super::dense::column;
use super::rows::Rows;
use nalgebra::{DMatrix, RowDVector};
use std::ops::Range;

/// Sags along one gap.
pub(super) const STEPS: usize = 4;
/// Beside many rows, a gap narrower than this share of its column needs no belief.
const NARROW: f64 = 1.0 / 64.0;
/// The lines across the wide gaps of one column.
const LINES: f64 = 24.0;

/// Three points in a line, and the factors with which the values there make up the sag.
#[derive(Clone, Debug)]
pub struct Prior {
    points: [DMatrix<f64>; 3],
    factors: [Vec<f64>; 3],
}

/// A line across a gap. The sag at its start reaches back by the share `back` of a step.
struct Crossing {
    start: RowDVector<f64>,
    across: RowDVector<f64>,
    back: f64,
    /// Of the sag at its start, and of the others.
    weights: [f64; 2],
}

/// The factors of the values at distances `back` and `on` to either side, and between them.
pub(super) fn sag(back: f64, on: f64) -> [f64; 3] {
    [-on / (back + on), 1.0, -back / (back + on)]
}

/// Each distinct value, in rising order, with the rows that have it.
fn levels(values: &[f64]) -> Vec<(f64, Vec<usize>)> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let levels = order.chunk_by(|&a, &b| values[a] == values[b]);
    levels
        .map(|rows| (values[rows[0]], rows.to_vec()))
        .collect()
}

fn along(input: usize, length: f64, inputs: usize) -> RowDVector<f64> {
    RowDVector::from_fn(inputs, |_, other| if other == input { length } else { 0.0 })
}

/// Whether some gap between `values` may be wide. It spares sorting a long column.
fn may_have_wide_gap(values: &[f64]) -> bool {
    const BINS: usize = (2.0 / NARROW) as usize;
    let ends = |[low, high]: [f64; 2], &value: &f64| [low.min(value), high.max(value)];
    let [low, high] = values.iter().fold([f64::INFINITY, f64::NEG_INFINITY], ends);
    let mut filled = [false; BINS];
    for value in values {
        filled[(((value - low) / (high - low) * BINS as f64) as usize).min(BINS - 1)] = true;
    }
    filled.contains(&false)
}

impl Prior {
    pub fn none(inputs: usize) -> Self {
        Self::new(&[], inputs)
    }

    /// For a table: a line from each row to the next level of each input. `weights` gives, for a
    /// row and an input, the weight of the sag at that row and of those in the gap after it.
    pub(super) fn from_every_row(rows: &Rows, weights: impl Fn(usize, usize) -> [f64; 2]) -> Self {
        let (inputs, mut crossings) = (rows.inputs.ncols(), Vec::new());
        for input in 0..inputs {
            let mut before = 0.0;
            for pair in levels(column(&rows.inputs, input)).windows(2) {
                let gap = pair[1].0 - pair[0].0;
                crossings.extend(pair[0].1.iter().map(|&row| Crossing {
                    start: rows.inputs.row(row).into(),
                    across: along(input, gap, inputs),
                    back: before / gap,
                    weights: weights(row, input),
                }));
                before = gap;
            }
        }
        Self::new(&crossings, inputs)
    }

    /// For many rows: some lines across each wide gap, weighted so that a column gives the mean
    /// squared sag over its range.
    ///
    /// An output has gaps too if it was set and not measured, as an inverse model's is. Then its
    /// values repeat, and a line leads from the middle of one level's rows to that of the next's.
    ///
    /// Past about `most` sags, a few lines stand in for the others.
    pub(super) fn across_wide_gaps(rows: &Rows, most: usize) -> Self {
        let (inputs, mut crossings) = (rows.inputs.ncols(), Vec::new());
        let middle = |members: &[usize]| rows.inputs.select_rows(members).row_mean();
        let columns = [&rows.inputs, &rows.outputs].map(|side| side.as_slice().chunks(rows.len()));
        let columns = columns.into_iter().flatten().enumerate();
        for (place, values) in columns.filter(|(_, values)| may_have_wide_gap(values)) {
            let levels = levels(values);
            let range = levels[levels.len() - 1].0 - levels[0].0;
            for (index, pair) in levels.windows(2).enumerate() {
                let ((low, below), (high, above)) = (&pair[0], &pair[1]);
                let mut share = (high - low) / range;
                if place >= inputs {
                    // A setting holds as many rows as the gap beside it lacks.
                    share =
                        share.min((below.len().min(above.len()) - 1) as f64 / rows.len() as f64);
                }
                if share < NARROW {
                    continue;
                }
                // Settings rise steadily with the inputs: no other level lies between two neighbours.
                let is_between = |(_, other): &(f64, Vec<usize>)| {
                    other.len() > 1
                        && (middle(other) - middle(below)).dot(&(middle(other) - middle(above)))
                            < 0.0
                };
                if place >= inputs && levels.iter().any(is_between) {
                    continue;
                }
                let across = match place < inputs {
                    true => along(place, high - low, inputs),
                    false => middle(above) - middle(below),
                };
                let count = (LINES * share).ceil() as usize;
                crossings.extend((0..count).map(|line| {
                    let mut start: RowDVector<f64> = match place < inputs {
                        true => rows
                            .inputs
                            .row((line * 7919 + index * 104_729) % rows.len())
                            .into(),
                        false if inputs == 1 => middle(below),
                        false => rows.inputs.row(below[line * 7919 % below.len()]).into(),
                    };
                    if place < inputs {
                        start[place] = *low;
                    }
                    // Lines in step with one another would let a staircase slip between their points.
                    start += &across * (line as f64 / (count * STEPS) as f64);
                    Crossing {
                        start,
                        across: across.clone(),
                        back: f64::from(index > 0),
                        weights: [share / (count * STEPS) as f64; 2],
                    }
                }));
            }
        }
        let stride = (crossings.len() * STEPS).div_ceil(most.max(1)).max(1);
        let thinned = crossings.into_iter().step_by(stride).map(|line| Crossing {
            weights: line.weights.map(|weight| weight * stride as f64),
            ..line
        });
        Self::new(&thinned.collect::<Vec<_>>(), inputs)
    }

    fn new(crossings: &[Crossing], inputs: usize) -> Self {
        let (mut points, mut factors) =
            ([(); 3].map(|()| Vec::new()), [(); 3].map(|()| Vec::new()));
        for crossing in crossings {
            for step in usize::from(crossing.back == 0.0)..STEPS {
                let back = if step == 0 { crossing.back } else { 1.0 };
                for (side, offset) in [-back, 0.0, 1.0].into_iter().enumerate() {
                    let share = (step as f64 + offset) / STEPS as f64;
                    points[side].extend((&crossing.start + &crossing.across * share).iter());
                    factors[side].push(sag(back, 1.0)[side] * crossing.weights[step.min(1)].sqrt());
                }
            }
        }
        let matrix = |values: Vec<f64>| DMatrix::from_row_slice(factors[0].len(), inputs, &values);
        Self {
            points: points.map(matrix),
            factors,
        }
    }

    /// The same belief, with its squared sags weighted `strength` times as much.
    pub(super) fn times(&self, strength: f64) -> Self {
        let scaled = |factors: &Vec<f64>| factors.iter().map(|f| f * strength.sqrt()).collect();
        Self {
            points: self.points.clone(),
            factors: self.factors.each_ref().map(scaled),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.factors[0].len()
    }

    /// Writes the weighted sags of whatever features `fill` writes, one feature after another.
    pub(super) fn fill(
        &self,
        block: Range<usize>,
        columns: &mut [f64],
        fill: impl Fn(&DMatrix<f64>, Range<usize>, &mut [f64]),
    ) {
        let mut values = vec![0.0; columns.len()];
        columns.fill(0.0);
        for (points, factors) in self.points.iter().zip(&self.factors) {
            fill(points, block.clone(), &mut values);
            for (sums, values) in columns
                .chunks_mut(block.len())
                .zip(values.chunks(block.len()))
            {
                for ((sum, value), factor) in
                    sums.iter_mut().zip(values).zip(&factors[block.clone()])
                {
                    *sum += factor * value;
                }
            }
        }
    }
}
