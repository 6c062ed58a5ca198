//! The left side of an inequality as a function of the inputs, and a plane under it on a cell.

use crate::interval::{Interval, UNKNOWN, ZERO, exact, sum};
use crate::sigmoid::{derivative, peak, sigma};
use crate::{affine::Affine, model::Model, restate::Term};
use std::iter::zip;

/// `affine + Σ factor·S⁽ᵒʳᵈᵉʳ⁾(z)`, where S = σ − ½.
pub struct Function {
    pub affine: Affine,
    /// Each factor, order and z.
    neurons: Vec<(Interval, usize, Affine)>,
}

/// `scale·(bias + Σ weight·(x − centre))`, from a row that starts with the bias.
fn uncentred(model: &Model, row: &[f64], scale: f64) -> Affine {
    let slopes: Vec<_> = row[1..].iter().map(|w| exact(w * scale)).collect();
    let shift = sum(zip(&slopes, &model.centres).map(|(&w, &centre)| w * exact(centre)));
    let constant = exact(row[0] * scale) - shift;
    Affine { constant, slopes }
}

impl Function {
    pub fn new(model: &Model, terms: &[Term]) -> Function {
        let inputs = model.domain.len();
        let (mut affine, mut neurons) = (uncentred(model, &vec![0.0; 1 + inputs], 1.0), vec![]);
        let linear = |y: usize| uncentred(model, &model.linear[y - inputs], 1.0);
        for &(factor, ref columns) in terms {
            match columns[..] {
                [] => affine.add(factor, ZERO, &[]),
                [x] if x < inputs => affine.slopes[x] = affine.slopes[x] + factor,
                [y] => affine.add(factor * linear(y).constant, factor, &linear(y).slopes),
                [y, x] => affine.add(factor * linear(y).slopes[x], ZERO, &[]),
                _ => {}
            }
        }
        for (row, read_outs) in &model.neurons {
            let (z, mut factors) = (uncentred(model, row, 0.125), [ZERO; 9]);
            for (factor, columns) in terms.iter().filter(|term| term.1.first() >= Some(&inputs)) {
                // Each derivative multiplies a neuron by its weight on that input.
                let start = *factor * exact(read_outs[columns[0] - inputs]);
                let product = columns[1..].iter().fold(start, |f, &x| f * z.slopes[x]);
                factors[columns.len() - 1] = factors[columns.len() - 1] + product;
            }
            let used = (0..9).filter(|&order| factors[order] != ZERO);
            neurons.extend(used.map(|order| (factors[order], order, z.clone())));
        }
        Function { affine, neurons }
    }

    /// Encloses the function on a cell. This is loose, unless the cell is tiny or no terms cancel.
    pub fn range(&self, cell: &[Interval]) -> Interval {
        let range = |(f, n, z): &(Interval, _, Affine)| *f * derivative(*n, sigma(z.range(cell)));
        self.affine.range(cell) + sum(self.neurons.iter().map(range))
    }

    /// A plane, in the cell's own coordinates δ, that is nowhere above the function. With it comes
    /// a guess at how much each input's width has lowered it.
    pub fn plane(&self, cell: &[Interval]) -> (Affine, Vec<f64>) {
        let (mut plane, mut losses) = (self.affine.on(cell), vec![0.0; cell.len()]);
        let mut blame = |z: &Affine, rate: f64| {
            zip(&mut losses, &z.slopes).for_each(|(loss, w)| *loss += rate * w.size().high);
        };
        let (mut hessian, mut sampled) = (vec![ZERO; cell.len() * cell.len()], Vec::new());
        for &(factor, order, ref z) in &self.neurons {
            // The neuron's term is g(t), where t = Σ z.slopes[k]·δ[k] lies within ±radius.
            // `g` gives its nth derivative, and `largest` bounds that within a distance of t.
            let z = z.on(cell);
            let (centre, radius) = (z.constant, z.radius());
            let g = |n, t| factor * derivative(order + n, sigma(centre + t));
            let largest = |n, t, by| factor.size() * peak(order + n, centre.widened(by) + t);
            // Either way is valid. Taylor's formula lets large read-outs cancel, but it needs a
            // narrow range, and the bound on its quadratic part is poor with many inputs.
            if radius.high * (cell.len() as f64) < 1.0 {
                let remainder = largest(3, ZERO, radius) * radius * radius * radius / exact(6.0);
                plane.add(g(0, ZERO) - remainder, g(1, ZERO), &z.slopes);
                blame(&z, 3.0 * remainder.high / radius.high);
                let (curvature, rows) = (g(2, ZERO), hessian.chunks_mut(cell.len()));
                for (row, weight) in zip(rows, z.slopes.iter().map(|&w| curvature * w)) {
                    zip(row, &z.slopes).for_each(|(entry, &w)| *entry = *entry + weight * w);
                }
            } else {
                // Between samples that are h apart, g sags by at most max|g″|·h²/8. So any line
                // that is under all of these lowered samples is under g.
                let h = radius * exact(0.25);
                let sample = |t| (t, g(0, t) - largest(2, t, h) * h * h * exact(0.125));
                let samples = Vec::from_iter((-4..=4).map(|n| sample(h * exact(n.into()))));
                let chord = rise(&samples);
                plane.add(ZERO, exact(chord), &z.slopes);
                sampled.push((z, samples, chord));
            }
        }
        // Each line starts parallel to its chord. It takes the slope between two neighbouring
        // samples instead if that raises the plane's least value, and is then put under them all.
        for (z, samples, chord) in sampled {
            let gaps = |slope: f64| samples.iter().map(move |&(t, g)| g - exact(slope) * t);
            let lowest = |slope| gaps(slope).fold(f64::MAX, |least, gap| least.min(gap.low));
            let slopes = samples.windows(2).map(rise).chain([chord]);
            let slope = chord + plane.best(&z.slopes, slopes.map(|s| (lowest(s), s - chord)));
            let gap = gaps(slope).reduce(Interval::hull).unwrap_or(UNKNOWN);
            plane.add(exact(gap.low), exact(slope) - exact(chord), &z.slopes);
            blame(&z, (gap.high - gap.low) / z.radius().high);
        }
        // Each δ is within ±1, so ½·δᵀHδ is at least −½·Σ|H|.
        for (index, entry) in hessian.iter().enumerate() {
            plane.constant = plane.constant - exact(0.5) * entry.size();
            losses[index % cell.len()] += entry.size().high;
        }
        (plane, losses)
    }
}

/// Roughly, the slope from the first sample to the last.
fn rise(samples: &[(Interval, Interval)]) -> f64 {
    let ((t0, g0), (t1, g1)) = (samples[0], samples[samples.len() - 1]);
    (g1.low - g0.low) / (t1.low - t0.low)
}
