//! The left side of an inequality as a function of the inputs, and a plane under it on a cell.

use crate::{affine::*, model::*, polynomial::*, restate::*, sigmoid::*, *};

/// `affine + Σ factor·S⁽ᵒʳᵈᵉʳ⁾(z)`, where S = σ − ½.
pub struct Function {
    pub affine: Affine,
    /// Each factor, order and z.
    neurons: Vec<(Interval, usize, Affine)>,
}

/// A place, and a lower bound on a function there.
type Sample = (Interval, Interval);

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

    /// A plane and the higher terms of a polynomial, in the cell's own coordinates δ. Their sum is
    /// nowhere above the function. With them comes a guess at how much each input's width has
    /// lowered it.
    pub fn under(&self, cell: &[Interval]) -> (Affine, Vec<Interval>, Vec<f64>) {
        let (mut plane, mut losses) = (self.affine.on(cell), vec![0.0; cell.len()]);
        let mut blame = |z: &Affine, rate: f64| {
            zip(&mut losses, &z.slopes).for_each(|(loss, w)| *loss += rate * w.size().high);
        };
        let rise = |(s, f): Sample, (t, g): Sample| (g.low - f.low) / (t.low - s.low);
        let (mut higher, mut sampled) = (Vec::new(), Vec::new());
        for &(factor, order, ref z) in &self.neurons {
            // The neuron's term is g(t), where t = Σ z.slopes[k]·δ[k] lies within ±radius.
            // `largest` bounds its nth derivative within a distance of t.
            let z = z.on(cell);
            let (centre, radius) = (z.constant, z.radius());
            let g = |t| factor * derivative(order, sigma(centre + t));
            let largest = |n, t, by| factor.size() * peak(order + n, centre.widened(by) + t);
            // Either way is valid. Polynomials let large read-outs cancel, but need a narrow range,
            // and have too many terms past seven inputs.
            if radius.high < 3.0 && cell.len() < TERMS.len() {
                // The polynomial in t/radius misses g by its fifth derivative somewhere, times the
                // product of the distances from the nodes, over 5!.
                let c = interpolate(|share| g(radius * share));
                let fifth = (0..5).fold(largest(5, ZERO, radius), |size, _| size * radius);
                let miss = fifth * exact(0.064) / exact(120.0);
                let slopes = Vec::from_iter(z.slopes.iter().map(|&w| w / radius));
                plane.add(c[0] - miss, c[1], &slopes);
                higher.resize(TERMS[cell.len()], ZERO);
                add_powers(&mut higher, c, &slopes);
                blame(
                    &z,
                    (4.0 * miss.high + 0.01 * c[2].size().high) / radius.high,
                );
            } else {
                // Between samples that are h apart, g sags by at most max|g″|·h²/8. So any line
                // that is under all of these lowered samples is under g.
                let h = radius * exact(0.25);
                let sample = |t| (t, g(t) - largest(2, t, h) * h * h * exact(0.125));
                let samples = Vec::from_iter((-4..=4).map(|n| sample(h * exact(n.into()))));
                let chord = rise(samples[0], samples[8]);
                plane.add(ZERO, exact(chord), &z.slopes);
                sampled.push((z, samples, chord));
            }
        }
        // Each line starts parallel to its chord. It takes the slope between two neighbouring
        // samples instead if that raises the plane's least value, and is then put under them all.
        for (z, samples, chord) in sampled {
            let gaps = |slope: f64| samples.iter().map(move |&(t, g)| g - exact(slope) * t);
            let lowest = |slope| gaps(slope).fold(f64::MAX, |least, gap| least.min(gap.low));
            let rises = (0..8).map(|n| rise(samples[n], samples[n + 1]));
            let options = rises.chain([chord]).map(|s| (lowest(s), s - chord));
            let slope = chord + plane.best(&z.slopes, options);
            // `min` drops what is unknown, and `total` brings it back.
            let (least, total) = (exact(lowest(slope)), sum(gaps(slope)));
            plane.add(least + total * ZERO, exact(slope) - exact(chord), &z.slopes);
            blame(&z, 2.0 * (total.high / 9.0 - least.low) / z.radius().high);
        }
        (plane, higher, losses)
    }
}
