//! The baseline that most firmware uses: a table on an even grid, with multilinear interpolation.
//!
//! Its f32 entries get all the bytes of our model file. They are fitted by least squares with a
//! penalty on bends, under the spec's monotone directions. Cross-validation chooses the penalty
//! and how much of the allowed size to use.

use anyhow::Result;
use elm_host_trainer::Constraint;
use elm_host_trainer::constraint::quote_name;
use elm_host_trainer::data::Source;
use elm_host_trainer::spec::Spec;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use std::collections::HashMap;

const FOLDS: usize = 5;
const SMOOTHINGS: [f64; 7] = [1e-6, 1e-3, 1e-2, 0.1, 1.0, 10.0, 100.0];
/// Sweeps of Hildreth's method, which stops sooner once no entry is out of order.
const SWEEPS: usize = 20_000;

struct Row {
    /// From 0 to 1 across the domain.
    place: Vec<f64>,
    outputs: Vec<f64>,
    fold: usize,
}

fn read(spec: &Spec, source: Option<&Source>, domain: &[[f64; 2]]) -> Result<Vec<Row>> {
    let (mut rows, mut units) = (Vec::new(), HashMap::new());
    spec.open_data(source)?.read(|block| {
        for (index, row) in block.rows().enumerate() {
            let (inputs, outputs) = row.split_at(domain.len());
            let unit = block.groups().get(index).map_or_else(
                || inputs.iter().map(|x| x.to_bits()).collect(),
                |&group| vec![group],
            );
            let next = units.len();
            rows.push(Row {
                place: inputs
                    .iter()
                    .zip(domain)
                    .map(|(x, [low, high])| ((x - low) / (high - low)).clamp(0.0, 1.0))
                    .collect(),
                outputs: outputs.to_vec(),
                fold: *units.entry(unit).or_insert(next) % FOLDS,
            });
        }
        Ok(())
    })?;
    Ok(rows)
}

/// The number of entries along each input.
struct Grid(Vec<usize>);

impl Grid {
    /// As even as it can be with at most `most` entries, if there are enough for the corners.
    fn within(most: usize, inputs: usize) -> Option<Self> {
        let mut grid = Self(vec![2; inputs]);
        for input in (0..inputs).cycle() {
            if grid.entries() / grid.0[input] * (grid.0[input] + 1) > most {
                break;
            }
            grid.0[input] += 1;
        }
        (grid.entries() <= most).then_some(grid)
    }

    fn entries(&self) -> usize {
        self.0.iter().product()
    }

    fn stride(&self, input: usize) -> usize {
        self.0[..input].iter().product()
    }

    /// The entries that have at least `steps` more after them along an input.
    fn starts(&self, input: usize, steps: usize) -> impl Iterator<Item = usize> {
        (0..self.entries())
            .filter(move |entry| entry / self.stride(input) % self.0[input] + steps < self.0[input])
    }

    /// The entries around a place, with their shares.
    fn corners(&self, place: &[f64]) -> Vec<(usize, f64)> {
        let mut corners = vec![(0, 1.0)];
        for (input, (&count, place)) in self.0.iter().zip(place).enumerate() {
            let position = place * (count - 1) as f64;
            let (cell, stride) = ((position as usize).min(count - 2), self.stride(input));
            let upper = position - cell as f64;
            let split = |&(entry, share): &(usize, f64)| {
                [
                    (entry + cell * stride, share * (1.0 - upper)),
                    (entry + (cell + 1) * stride, share * upper),
                ]
            };
            corners = corners.iter().flat_map(split).collect();
        }
        corners
    }

    /// The sum of squared second differences, mixed ones included, as a matrix. A plane has none.
    fn bends(&self) -> DMatrix<f64> {
        let mut matrix = DMatrix::identity(self.entries(), self.entries()) * 1e-9;
        for first in 0..self.0.len() {
            for second in first..self.0.len() {
                let (a, b) = (self.stride(first), self.stride(second));
                let fits = |entry: &usize| entry / b % self.0[second] + 1 < self.0[second];
                let steps = 1 + usize::from(first == second);
                for entry in self.starts(first, steps).filter(fits) {
                    let terms = [(0, 1.0), (a, -1.0), (b, -1.0), (a + b, 1.0)];
                    add_square(&mut matrix, &terms.map(|(step, sign)| (entry + step, sign)));
                }
            }
        }
        matrix
    }

    fn normal_equations(&self, rows: &[&Row], outputs: usize) -> [DMatrix<f64>; 2] {
        let [mut gram, mut cross] =
            [self.entries(), outputs].map(|columns| DMatrix::zeros(self.entries(), columns));
        for row in rows {
            let corners = self.corners(&row.place);
            add_square(&mut gram, &corners);
            for (output, value) in row.outputs.iter().enumerate() {
                for &(entry, share) in &corners {
                    cross[(entry, output)] += share * value;
                }
            }
        }
        [gram, cross]
    }

    fn squared_error(&self, entries: &DMatrix<f64>, row: &Row) -> f64 {
        let corners = self.corners(&row.place);
        let square = |(output, value): (usize, &f64)| {
            let term = |&(entry, share): &(usize, f64)| share * entries[(entry, output)];
            (corners.iter().map(term).sum::<f64>() - value).powi(2)
        };
        row.outputs.iter().enumerate().map(square).sum()
    }

    /// The best smoothing by cross-validation, after its error.
    fn validate(&self, rows: &[Row]) -> (f64, f64) {
        let (mut errors, bends) = (SMOOTHINGS.map(|smoothing| (0.0, smoothing)), self.bends());
        for fold in 0..FOLDS {
            let (held_out, kept): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.fold == fold);
            let [gram, cross] = self.normal_equations(&kept, rows[0].outputs.len());
            for (error, smoothing) in &mut errors {
                let factor = (&gram + &bends * *smoothing).cholesky();
                *error += factor.map_or(f64::INFINITY, |factor| {
                    let entries = factor.solve(&cross);
                    held_out
                        .iter()
                        .map(|row| self.squared_error(&entries, row))
                        .sum()
                });
            }
        }
        let lower = |best: (f64, f64), next: (f64, f64)| if next.0 < best.0 { next } else { best };
        errors.into_iter().fold((f64::INFINITY, 1.0), lower)
    }
}

fn add_square(matrix: &mut DMatrix<f64>, terms: &[(usize, f64)]) {
    let size = matrix.nrows();
    let values = matrix.as_mut_slice();
    for &(column, a) in terms {
        terms
            .iter()
            .for_each(|&(row, b)| values[column * size + row] += a * b);
    }
}

/// The pairs of entries of which the first may not exceed the second.
fn orderings(spec: &Spec, grid: &Grid, output: &str) -> Result<Vec<[usize; 2]>> {
    let mut pairs = Vec::new();
    for (input, name) in spec.inputs.iter().enumerate() {
        let next = grid.stride(input);
        for (shape, steps) in [("increasing", [0, next]), ("decreasing", [next, 0])] {
            let text = format!("{shape}({}, {})", quote_name(output), quote_name(name));
            let wanted = Constraint::parse(&text, &spec.inputs, &spec.outputs)?;
            if spec.constraints.iter().any(|each| each.implies(&wanted)) {
                let pair = |entry| steps.map(|step| entry + step);
                pairs.extend(grid.starts(input, 1).map(pair));
            }
        }
    }
    Ok(pairs)
}

/// Moves least-squares `entries` to the best ones that are in order. `inverse` is of the curvature.
fn put_in_order(entries: &mut DVector<f64>, inverse: &DMatrix<f64>, pairs: &[[usize; 2]]) {
    let (mut multipliers, enough) = (
        vec![0.0; pairs.len()],
        1e-7 * (entries.max() - entries.min()),
    );
    for _ in 0..SWEEPS {
        let mut largest = 0.0_f64;
        for (&[low, high], multiplier) in pairs.iter().zip(&mut multipliers) {
            let give = inverse[(low, low)] + inverse[(high, high)] - 2.0 * inverse[(low, high)];
            let step = ((entries[low] - entries[high]) / give).max(-*multiplier);
            if step != 0.0 {
                *multiplier += step;
                entries.axpy(step, &inverse.column(high), 1.0);
                entries.axpy(-step, &inverse.column(low), 1.0);
                largest = largest.max(step.abs() * give);
            }
        }
        if largest <= enough {
            break;
        }
    }
}

/// The RMSE on `test` of the best table in `bytes`, unless those cannot hold even its corners.
pub fn test_error(
    spec: &Spec,
    domain: &[[f64; 2]],
    bytes: usize,
    test: &Source,
) -> Result<Option<f64>> {
    let (rows, outputs) = (read(spec, None, domain)?, spec.outputs.len());
    let most = bytes / size_of::<f32>() / outputs;
    let grids: Vec<Grid> = [1, 2, 4, 8]
        .iter()
        .filter_map(|part| Grid::within(most / part, domain.len()))
        .collect();
    let validated = grids.par_iter().map(|grid| (grid.validate(&rows), grid));
    let Some(((_, smoothing), grid)) = validated.min_by(|a, b| a.0.0.total_cmp(&b.0.0)) else {
        return Ok(None);
    };
    let [gram, cross] = grid.normal_equations(&Vec::from_iter(&rows), outputs);
    let Some(factor) = (gram + grid.bends() * smoothing).cholesky() else {
        return Ok(None);
    };
    let inverse = factor.inverse();
    let mut entries = &inverse * cross;
    for (output, name) in spec.outputs.iter().enumerate() {
        let mut column = entries.column(output).into_owned();
        put_in_order(&mut column, &inverse, &orderings(spec, grid, name)?);
        entries.set_column(output, &column);
    }
    let mut ungrouped = spec.clone();
    ungrouped.group = None;
    let test = read(&ungrouped, Some(test), domain)?;
    let squares: f64 = test
        .iter()
        .map(|row| grid.squared_error(&entries, row))
        .sum();
    Ok(Some((squares / (test.len() * outputs) as f64).sqrt()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_on(constraint: &str, truth: fn(f64, f64) -> f64) -> f64 {
        let text = format!("inputs = ['a', 'b']\noutputs = ['y']\nconstraints = ['{constraint}']");
        let mut spec = Spec::parse(&text, ".").unwrap();
        let places = (0..441).map(|row| (f64::from(row % 21) / 20.0, f64::from(row / 21) / 20.0));
        let data = Source::rows(&["a", "b", "y"], places.map(|(a, b)| [a, b, truth(a, b)]));
        spec.data = Some(data.clone());
        test_error(&spec, &[[0.0, 1.0]; 2], 400, &data)
            .unwrap()
            .unwrap()
    }

    #[test]
    fn a_bilinear_function_is_matched() {
        assert!(error_on("increasing(y, a)", |a, b| a + a * b) < 1e-5);
    }

    #[test]
    fn falling_data_under_a_rising_table_gets_its_mean() {
        let spread = (440.0_f64 / 12.0).sqrt() / 20.0;
        assert!((error_on("d(y, a) >= 0", |a, b| b - a) - spread).abs() < 1e-3);
    }
}
