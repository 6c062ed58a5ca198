//! A short table: too few rows to cross-validate, but in an order that shows their noise.
//!
//! Under the [prior](super::prior), the sags of the rows themselves are independent. Noise adds
//! sags that alternate in sign. The marginal likelihood of the two says how much there is of each.

use super::prior::{Prior, STEPS, sag};
use super::rows::Rows;
use nalgebra::{DMatrix, DVector};

/// With more points than this, cross-validation is the better judge.
const MOST_POINTS: usize = 100;
/// A table counts as exact unless noise explains it better by this much log-likelihood.
const DOUBT: f64 = 1.5;
/// The variance that still counts as passing through the rows: 0.01% of the spread.
const EXACT: f64 = 1e-8;
/// Noise shows in every sag, so its variance is at most about this many times their median square.
/// Without this, one jump in an exact table would pass for noise.
const MOST_PER_MEDIAN: f64 = 9.0;
/// No stretch is expected to bend by less than this share of the mean squared sag.
const STRAIGHTEST: f64 = 0.02;

pub(super) struct Table {
    /// One for each point.
    pub rows: Rows,
    /// The variance of a row of weight 1.
    pub noise: f64,
    /// For one row of weight 1.
    pub prior: Prior,
}

/// The rows that differ in one input alone, in that input's order.
fn lines(rows: &Rows) -> Vec<(usize, Vec<usize>)> {
    let mut lines = Vec::new();
    for input in 0..rows.inputs.ncols() {
        let mut others = rows.clone();
        others.inputs.column_mut(input).fill(0.0);
        let (line_of, count) = others.points();
        lines.extend((0..count).map(|line| {
            let mut members: Vec<_> = (0..rows.len())
                .filter(|&row| line_of[row] == line)
                .collect();
            members.sort_by(|&a, &b| rows.inputs[(a, input)].total_cmp(&rows.inputs[(b, input)]));
            (input, members)
        }));
    }
    lines
}

impl Table {
    /// Whether the points are few and stand in lines, as those of one input or of a grid do.
    pub fn suits(rows: &Rows) -> bool {
        let (_, points) = rows.points();
        let neighbours = || {
            lines(&rows.merged().0)
                .iter()
                .map(|(_, line)| line.len() - 1)
                .sum::<usize>()
        };
        points < super::Folds::FEWEST || (points <= MOST_POINTS && 2 * neighbours() >= points)
    }

    pub fn new(rows: &Rows) -> Self {
        let (rows, among_repeats) = rows.merged();
        let (noise, bending, smoothed) = variances(&rows);
        let noise = noise.max(among_repeats).max(EXACT);
        // Real curves bend unevenly. A gap may bend as much as the straighter of its two ends does,
        // so a kink stays a kink, and leaves the stretches beside it straight.
        let mut expected = DMatrix::from_element(rows.len(), rows.inputs.ncols(), [bending; 2]);
        for (input, line) in lines(&rows).into_iter().filter(|(_, line)| line.len() > 2) {
            let own = |three| smoothed.tr_mul(&sag_of(&rows, input, three)).norm_squared();
            let own: Vec<f64> = line.windows(3).map(own).collect();
            let at = |place: usize| own[place.clamp(1, own.len()) - 1];
            for (place, &row) in line.iter().enumerate() {
                expected[(row, input)] = [at(place), at(place).min(at(place + 1))];
            }
        }
        // A sag shrinks with the square of its step, and there are `STEPS` of them for each row's.
        let least = (STRAIGHTEST * bending).max(1e-5 * noise);
        let weight = |sag: f64| STEPS.pow(3) as f64 * noise / (sag + least) / rows.count;
        Self {
            prior: Prior::from_every_row(&rows, |row, input| expected[(row, input)].map(weight)),
            noise,
            rows,
        }
    }
}

/// The factors that give the sag of the middle one of three rows, from outputs that have been
/// multiplied by the roots of their weights.
fn sag_of(rows: &Rows, input: usize, three: &[usize]) -> DVector<f64> {
    let [a, b, c] = [0, 1, 2].map(|place| rows.inputs[(three[place], input)]);
    let mut factors = DVector::zeros(rows.len());
    for (&row, factor) in three.iter().zip(sag(b - a, c - b)) {
        factors[row] = factor / rows.weights[row].sqrt();
    }
    factors
}

/// The likeliest variance of the noise, that of the function's own sag at a row, and columns whose
/// squared sags, by [`sag_of`], sum to the function's expected one.
fn variances(rows: &Rows) -> (f64, f64, DMatrix<f64>) {
    let mut sags = Vec::new();
    for (input, line) in lines(rows) {
        sags.extend(line.windows(3).map(|three| sag_of(rows, input, three)));
    }
    if sags.is_empty() {
        return (0.0, 1.0, rows.outputs.clone());
    }
    let sags = DMatrix::from_columns(&sags);
    let roots = DVector::from_vec(rows.weights.clone()).map(f64::sqrt);
    let outputs = DMatrix::from_diagonal(&roots) * &rows.outputs;
    let squares = |matrix: DMatrix<f64>| matrix.map(|x| x * x).column_mean();

    // Along an eigenvector with eigenvalue q, the outputs have the variance noise + bending / q.
    let eigen = (&sags * sags.transpose()).symmetric_eigen();
    let powers = squares(eigen.eigenvectors.tr_mul(&outputs));
    let modes = eigen
        .eigenvalues
        .iter()
        .copied()
        .zip(powers.iter().copied());
    let modes: Vec<_> = modes
        .filter(|(q, _)| *q > 1e-12 * eigen.eigenvalues.max())
        .collect();
    let count = modes.len() as f64;
    let likelihood = |ratio: f64| {
        let bending = modes
            .iter()
            .map(|(q, power)| power / (ratio + 1.0 / q))
            .sum::<f64>()
            / count;
        let spread: f64 = modes.iter().map(|(q, _)| (ratio + 1.0 / q).ln()).sum();
        let doubt = if ratio > 0.0 { DOUBT } else { 0.0 };
        (
            -0.5 * (count * (bending + EXACT).ln() + spread) - doubt,
            ratio * bending,
            bending,
        )
    };
    let ratios = (-8..=16).map(|step| 2_f64.powi(step));
    let exact = likelihood(0.0);
    let (_, noise, bending) =
        ratios.map(likelihood).fold(
            exact,
            |best, other| if other.0 > best.0 { other } else { best },
        );

    let mut seen: Vec<f64> = squares(sags.tr_mul(&outputs))
        .iter()
        .zip(sags.column_iter())
        .map(|(square, sag)| square / sag.norm_squared())
        .collect();
    seen.sort_by(f64::total_cmp);
    let (noise, bending) = match MOST_PER_MEDIAN * seen[seen.len() / 2] {
        most if noise > most => (most, exact.2),
        _ => (noise, bending),
    };
    let kept = eigen
        .eigenvalues
        .map(|q| 1.0 / (1.0 + q.max(0.0) * noise / bending.max(f64::MIN_POSITIVE)));
    let modes = DMatrix::from_diagonal(&kept) * eigen.eigenvectors.tr_mul(&outputs);
    // What noise hides may still bend, so the smoothed outputs come with their uncertainty.
    let doubts = DMatrix::from_diagonal(&kept.map(|share| (share * noise).sqrt()));
    let modes = modes / (outputs.ncols() as f64).sqrt();
    let columns: Vec<_> = modes.column_iter().chain(doubts.column_iter()).collect();
    let columns = DMatrix::from_columns(&columns);
    (noise, bending, &eigen.eigenvectors * columns)
}
