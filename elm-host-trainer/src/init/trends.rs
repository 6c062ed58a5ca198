//! The directions in which each output moves with each input, wherever the data can tell.
//!
//! A plane is fitted around each of many rows, so that correlated inputs do not lend each other
//! a slope, and a curve that turns back is noticed.

use nalgebra::{DMatrix, DVector};

const MAX_ROWS: usize = 4096;
const ANCHORS: usize = 128;
/// A slope counts once it is so many standard errors from zero.
const SIGNIFICANT: f64 = 3.0;
/// The least share of planes that must agree on a direction.
const MIN_AGREEING: f64 = 0.25;
/// The largest share that may clearly disagree.
const MAX_OPPOSED: f64 = 0.01;
/// Keeps a plane solvable where an input does not vary, whose slope then counts for nothing.
const RIDGE: f64 = 1e-9;
/// The least noise assumed, as a share of an output's range, so that rounding is no trend.
const NOISE_FLOOR: f64 = 1e-6;
/// The least ratio of a column's ends for which a log scale is suggested.
const LOG_RATIO: f64 = 100.0;

pub(super) struct Trend {
    pub output: usize,
    pub input: usize,
    pub increasing: bool,
}

/// Rows spread evenly through the data.
#[derive(Default)]
pub(super) struct Sample {
    rows: Vec<Vec<f64>>,
    seen: u64,
}

impl Sample {
    pub fn offer(&mut self, row: &[f64]) {
        self.seen += 1;
        if self.rows.len() < MAX_ROWS {
            return self.rows.push(row.to_vec());
        }
        // Reservoir sampling, with a hash of the count for chance: a stride could beat with a sweep.
        let hash = self.seen.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = (u128::from(hash) * u128::from(self.seen)) >> 64;
        if let Some(kept) = self.rows.get_mut(slot as usize) {
            kept.copy_from_slice(row);
        }
    }

    /// Whether a column is positive, spans decades, and has most of its rows near the low end.
    pub fn is_logarithmic(&self, column: usize, [low, high]: [f64; 2]) -> bool {
        let crowded = self.rows.iter().filter(|row| row[column] < high / 4.0);
        low > 0.0 && high >= LOG_RATIO * low && 2 * crowded.count() > self.rows.len()
    }

    pub fn trends(mut self, inputs: usize, ranges: &[[f64; 2]]) -> Vec<Trend> {
        for row in &mut self.rows {
            for (value, [low, high]) in row.iter_mut().zip(ranges) {
                *value = if high > low {
                    (*value - low) / (high - low)
                } else {
                    0.0
                };
            }
        }
        let (rows, outputs) = (&self.rows, ranges.len() - inputs);
        let neighbours = (rows.len() / 12).max(12 * (inputs + 1)).min(rows.len());
        let anchors = rows.iter().step_by(rows.len().div_ceil(ANCHORS).max(1));
        let planes: Vec<_> = anchors
            .filter_map(|anchor| slope_scores(rows, &anchor[..inputs], neighbours))
            .collect();
        let pairs = (0..outputs).flat_map(|output| (0..inputs).map(move |input| (output, input)));
        let trend = |(output, input)| {
            let share = |sign: f64| {
                let clear = planes
                    .iter()
                    .filter(|scores| sign * scores[(input, output)] > SIGNIFICANT);
                clear.count() as f64 / planes.len() as f64
            };
            let sign = [1.0, -1.0]
                .into_iter()
                .find(|&sign| share(sign) >= MIN_AGREEING && share(-sign) <= MAX_OPPOSED)?;
            Some(Trend {
                output,
                input,
                increasing: sign > 0.0,
            })
        };
        pairs.filter_map(trend).collect()
    }
}

/// Each slope over its standard error, by input and output, for the plane around `anchor`.
fn slope_scores(rows: &[Vec<f64>], anchor: &[f64], neighbours: usize) -> Option<DMatrix<f64>> {
    let inputs = anchor.len();
    let freedom = neighbours.checked_sub(inputs + 2)? + 1;
    let distance = |row: &[f64]| {
        row.iter()
            .zip(anchor)
            .map(|(a, b)| (a - b).powi(2))
            .sum::<f64>()
    };
    let mut near: Vec<_> = rows.iter().map(|row| (distance(row), row)).collect();
    near.select_nth_unstable_by(neighbours - 1, |a, b| a.0.total_cmp(&b.0));
    let mut table = DMatrix::from_fn(neighbours, rows[0].len(), |row, column| near[row].1[column]);
    for mut column in table.column_iter_mut() {
        let mean = column.mean();
        column.add_scalar_mut(-mean);
    }
    let (x, y) = (
        table.columns(0, inputs),
        table.columns(inputs, table.ncols() - inputs),
    );
    let inverse = (x.tr_mul(&x) + DMatrix::identity(inputs, inputs) * RIDGE)
        .cholesky()?
        .inverse();
    let slopes = &inverse * x.tr_mul(&y);
    let residuals = y - x * &slopes;
    let noise = DVector::from_fn(y.ncols(), |output, _| {
        (residuals.column(output).norm() / (freedom as f64).sqrt()).max(NOISE_FLOOR)
    });
    Some(slopes.map_with_location(|input, output, slope| {
        slope / (noise[output] * inverse[(input, input)].sqrt())
    }))
}
