//! A quadratic plus squared hinges, minimised by Newton's method with an exact line search.

use super::dense::{Cholesky, add_scaled, add_square, apply, column, dot};
use nalgebra::DMatrix;

/// Newton's method ends once the same probes are in excess twice. This many steps end it anyway.
const MOST_STEPS: usize = 40;

pub(super) fn exceeded(excess: &[f64]) -> Vec<usize> {
    (0..excess.len())
        .filter(|&probe| excess[probe] > 0.0)
        .collect()
}

/// Minimise xᵀ·curvature·x + Σ max(0, start + design·x)².
pub(super) struct Hinge {
    pub curvature: DMatrix<f64>,
    pub design: DMatrix<f64>,
    pub start: Vec<f64>,
}

impl Hinge {
    /// The minimum if exactly `probes` were in excess, and every probe's excess there.
    fn newton(&self, probes: &[usize]) -> (Vec<f64>, Vec<f64>) {
        let rows = self.design.select_rows(probes);
        let start: Vec<f64> = probes.iter().map(|&probe| self.start[probe]).collect();
        let mut x: Vec<f64> = (0..rows.ncols())
            .map(|index| -dot(column(&rows, index), &start))
            .collect();
        let mut matrix = self.curvature.clone();
        add_square(&mut matrix, rows.as_slice(), probes.len());
        Cholesky::new(matrix).solve(&mut x);
        let mut excess = apply(&self.design, &x);
        add_scaled(&mut excess, 1.0, &self.start);
        (x, excess)
    }

    /// The minimum, and every excess there. `guess` lists those that are likely to be positive.
    pub fn minimise(&self, guess: &[usize]) -> (Vec<f64>, Vec<f64>) {
        let (mut x, mut excess) = match guess {
            [] => (vec![0.0; self.design.ncols()], self.start.clone()),
            _ => self.newton(guess),
        };
        let mut probes = exceeded(&excess);
        if probes == guess {
            return (x, excess);
        }
        for _ in 0..MOST_STEPS {
            let (mut step, mut change) = self.newton(&probes);
            if exceeded(&change) == probes {
                return (step, change);
            }
            add_scaled(&mut step, -1.0, &x);
            add_scaled(&mut change, -1.0, &excess);
            let length = self.best_length(&x, &step, &excess, &change);
            add_scaled(&mut x, length, &step);
            add_scaled(&mut excess, length, &change);
            probes = exceeded(&excess);
        }
        (x, excess)
    }

    /// Along a step the objective is convex and piecewise quadratic, so its slope has one root.
    fn best_length(&self, x: &[f64], step: &[f64], excess: &[f64], change: &[f64]) -> f64 {
        let bent = apply(&self.curvature, step);
        let (slope, bend) = (dot(&bent, x), dot(&bent, step));
        let pairs = excess
            .iter()
            .zip(change)
            .map(|(&excess, &change)| (excess, change));
        let involved: Vec<(f64, f64)> = pairs
            .filter(|(excess, change)| excess.max(excess + change) > 0.0)
            .collect();
        let (mut low, mut high, mut length) = (0.0, 1.0, 1.0);
        for _ in 0..MOST_STEPS {
            let (mut slope, mut bend) = (slope + length * bend, bend);
            for (excess, change) in &involved {
                let excess = excess + length * change;
                if excess > 0.0 {
                    slope += excess * change;
                    bend += change * change;
                }
            }
            *(if slope > 0.0 { &mut high } else { &mut low }) = length;
            let next = length - slope / bend;
            if (next - length).abs() <= 1e-6 * length || low == high {
                break;
            }
            length = if low < next && next < high {
                next
            } else {
                0.5 * (low + high)
            };
        }
        length
    }
}
