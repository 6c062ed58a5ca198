//! Rows that no smooth function explains, and the weights of the robust loss.

use crate::pilot::Pilot;
use crate::tune::Rows;
use celm_base::number::extent;
use nalgebra::DMatrix;
use rand::Rng;
use std::time::Instant;

/// With more rows than this, no fit follows a lone row, so its residual gives it away.
const MOST_ROWS_FOR_SPIKES: usize = 1000;
/// How many times the range of its neighbours a spike stands out of that range. At the edge of the
/// data a steep function does so too.
const SPIKE: f64 = 3.0;
const SPIKE_AT_AN_EDGE: f64 = 10.0;
const LONGEST_RUN: usize = 6;
/// Tukey's cut-off, in standard deviations of the noise: it keeps 95% of least squares' efficiency.
const CUT_OFF: f64 = 4.685;
/// No residual below this share of an output's spread is an outlier, however clean the rest are.
const HARMLESS: f64 = 0.02;
/// Fits from scratch, and reweighted read-outs of each.
const FITS: usize = 2;
const READ_OUTS: usize = 8;

pub fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// The median of `values`, and the standard deviation that their middle half suggests.
pub fn centre_and_spread(values: &[f64]) -> (f64, f64) {
    let centre = median(values.to_vec());
    (
        centre,
        1.4826 * median(values.iter().map(|value| (value - centre).abs()).collect()),
    )
}

/// The rows that stand far out from their nearest neighbours. A fit to few rows may follow these.
pub fn spikes(rows: &Rows) -> Vec<usize> {
    let (count, inputs) = rows.inputs.shape();
    // Dropouts come in runs, so the most extreme neighbours on each side are set aside.
    let trimmed = (count / 25).min(LONGEST_RUN - 1);
    let neighbours = 2 * (inputs + 1 + trimmed);
    if !(2 * neighbours..=MOST_ROWS_FOR_SPIKES).contains(&count) {
        return Vec::new();
    }
    let points = rows.inputs.transpose();
    // A row's neighbours, and whether enough of them lie on each side of it.
    let surroundings = |row: usize| {
        let distance = |other| {
            (
                points.column(row).metric_distance(&points.column(other)),
                other,
            )
        };
        let mut others: Vec<_> = (0..count)
            .filter(|&other| other != row)
            .map(distance)
            .collect();
        others.select_nth_unstable_by(neighbours, |a, b| a.0.total_cmp(&b.0));
        let near: Vec<usize> = others[..neighbours]
            .iter()
            .map(|&(_, other)| other)
            .collect();
        let is_inside = (0..inputs).all(|input| {
            let below = near
                .iter()
                .filter(|&&other| points[(input, other)] < points[(input, row)]);
            (trimmed + 1..neighbours - trimmed).contains(&below.count())
        });
        (near, is_inside)
    };
    let surroundings: Vec<_> = (0..count).map(surroundings).collect();
    let mut found = Vec::new();
    for values in rows.outputs.column_iter() {
        let range = |(near, is_inside): &(Vec<usize>, bool)| {
            let mut around: Vec<f64> = near.iter().map(|&other| values[other]).collect();
            around.sort_by(f64::total_cmp);
            let aside = if *is_inside { trimmed } else { 0 };
            (
                around[aside],
                around[neighbours - 1 - aside],
                around[neighbours - 1] - around[0],
            )
        };
        let ranges: Vec<_> = surroundings.iter().map(range).collect();
        let usual = median(ranges.iter().map(|(.., whole)| *whole).collect());
        let [low, high] = extent(ranges.iter().map(|(low, high, _)| 0.5 * (low + high)));
        let spread = Some(centre_and_spread(values.as_slice()).1).filter(|&spread| spread > 0.0);
        let usual = usual.max(HARMLESS * spread.unwrap_or(high - low));
        found.extend((0..count).filter(|&row| {
            let (low, high, _) = ranges[row];
            let limit = if surroundings[row].1 {
                SPIKE
            } else {
                SPIKE_AT_AN_EDGE
            };
            (low - values[row]).max(values[row] - high) > limit * (high - low).max(usual)
        }));
    }
    found
}

/// Weighs rows by their distance from an unconstrained fit that outliers do not sway.
pub struct Robust {
    pilot: Pilot,
    /// For each output, the usual residual, and the distance from it at which a weight is zero.
    bands: Vec<(f64, f64)>,
}

impl Robust {
    pub fn new(rows: &Rows, deadline: Instant, rng: &mut impl Rng) -> Self {
        let mut weights = vec![1.0; rows.weights.len()];
        spikes(rows).into_iter().for_each(|row| weights[row] = 0.0);
        let mut fit = || {
            let mut robust = Self {
                pilot: Pilot::new(&rows.reweighted(&weights), deadline, rng),
                bands: Vec::new(),
            };
            for _ in 0..READ_OUTS {
                robust.measure(rows);
                let renewed = robust.weights(rows);
                // Several outputs could drop every row between them.
                if renewed.iter().any(|&weight| weight > 0.0) {
                    weights = renewed;
                }
                robust.pilot.refit(&rows.reweighted(&weights));
            }
            robust.measure(rows);
            robust
        };
        (1..FITS).fold(fit(), |_, _| fit())
    }

    fn residuals(&self, rows: &Rows) -> DMatrix<f64> {
        let mut residuals = &rows.outputs - self.pilot.at(&rows.inputs);
        for (mut row, weight) in residuals.row_iter_mut().zip(&rows.weights) {
            row *= weight.sqrt();
        }
        residuals
    }

    fn measure(&mut self, rows: &Rows) {
        let residuals = self.residuals(rows);
        let band = |output: usize| {
            let (centre, noise) = centre_and_spread(residuals.column(output).as_slice());
            (
                centre,
                (CUT_OFF * noise).max(HARMLESS * self.pilot.spread(output)),
            )
        };
        self.bands = (0..residuals.ncols()).map(band).collect();
    }

    /// Tukey's biweight of each row's worst output, from 0 to 1.
    pub fn weights(&self, rows: &Rows) -> Vec<f64> {
        let residuals = self.residuals(rows);
        let weight = |row: usize| {
            let bands = self.bands.iter().enumerate();
            let shares = bands
                .map(|(output, (centre, cut))| ((residuals[(row, output)] - centre) / cut).abs());
            (1.0 - shares.fold(0.0, f64::max).min(1.0).powi(2)).powi(2)
        };
        (0..residuals.nrows()).map(weight).collect()
    }
}
