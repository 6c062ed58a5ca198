//! Replaces one neuron term on one cell by a polynomial in its pre-activation, with a bounded error.
//!
//! The polynomial of degree D through g at nodes τᵢ misses g(τ) by g⁽ᴰ⁺¹⁾(θ)/(D + 1)!·Π(τ − τᵢ):
//! Taylor's remainder, but for the product. With all nodes at 0 that product reaches 1 on [−1, 1].
//! With Chebyshev's nodes it reaches 2^−D, so a cell can be twice as wide along every input.

use crate::goal::Span;
use crate::interval::Interval;
use crate::sigmoid::{self, Beyond, EVALUATION, FACTORIALS, ROUND_UP, UNDERFLOW};

pub(crate) const MAX_DEGREE: usize = 11;
const MAX_NODES: usize = MAX_DEGREE + 1;

/// Interpolation of one degree on [−1, 1].
pub(crate) struct Interpolation {
    pub degree: usize,
    /// Any distinct numbers would be sound: what follows is computed from them as they are.
    nodes: Vec<f64>,
    /// Row i holds the coefficients of the polynomial that is 1 at node i and 0 at the others.
    lagrange: Vec<[f64; MAX_NODES]>,
    /// Bounds the summed sizes of all those coefficients.
    gain: f64,
    /// Bounds their summed errors, and the rounding of a product with them.
    inexactness: f64,
    /// Bounds |Π(τ − τᵢ)| / (D + 1)!.
    remainder: f64,
}

/// On a cell, a neuron term is within `error` of Σₙ coefficientsₙ·τⁿ, where z ≈ middle + reach·τ.
pub(crate) struct Approximation {
    pub coefficients: [f64; MAX_NODES],
    pub error: f64,
    /// The part of the error that a smaller cell would not remove.
    pub noise: f64,
    /// Encloses the neuron term.
    pub range: Interval,
}

impl Interpolation {
    pub fn new(degree: usize) -> Self {
        let count = degree + 1;
        let angle = |i: usize| std::f64::consts::PI * (i as f64 + 0.5) / count as f64;
        let nodes: Vec<f64> = (0..count)
            .map(|i| libm::cos(angle(i)).clamp(-1.0, 1.0))
            .collect();
        let rows: Vec<_> = (0..count).map(|i| lagrange_polynomial(&nodes, i)).collect();
        let total = |part: fn(Interval) -> f64| {
            rows.iter()
                .flatten()
                .map(|&c| Interval::point(part(c)))
                .sum::<Interval>()
                .high
        };
        let gain = total(Interval::magnitude);
        let padded =
            |row: &Vec<Interval>| std::array::from_fn(|n| row.get(n).map_or(0.0, |c| c.middle()));
        Self {
            degree,
            lagrange: rows.iter().map(padded).collect(),
            gain,
            inexactness: total(Interval::radius) + MAX_NODES as f64 * f64::EPSILON * gain,
            remainder: node_product_bound(&nodes) / FACTORIALS[count] * ROUND_UP,
            nodes,
        }
    }

    /// Bounds how far the exact interpolant is from the neuron term. `beyond` covers the span.
    pub fn truncation(&self, order: usize, span: Span, beyond: Beyond) -> f64 {
        let count = self.degree + 1;
        let stretch = (0..count).fold(self.remainder, |product, _| product * span.reach);
        beyond.peak(order + count) * stretch
    }

    pub fn approximate(&self, order: usize, span: Span) -> Approximation {
        let z = span.range();
        let beyond = Beyond::new(z.mignitude());
        let range = sigmoid::range_beyond(order, z, beyond);

        let truncation = self.truncation(order, span, beyond);
        // Each node's value is off by its evaluation and by the slip of its argument, and
        // interpolation magnifies that by at most `gain`. The true argument slips once more.
        let (size, slipped) = (beyond.size(order), beyond.peak(order + 1) * span.slip);
        let noise = self.gain * (EVALUATION * size + slipped)
            + self.inexactness * size
            + slipped
            + UNDERFLOW;
        let error = (truncation + noise) * ROUND_UP;

        let mut coefficients = [0.0; MAX_NODES];
        if error < range.radius() {
            let (mut arguments, mut tails) = ([0.0; MAX_NODES], [0.0; MAX_NODES]);
            for ((argument, tail), node) in arguments.iter_mut().zip(&mut tails).zip(&self.nodes) {
                *argument = span.middle + span.reach * node;
                *tail = sigmoid::tail(*argument);
            }
            for ((&argument, &tail), row) in arguments.iter().zip(&tails).zip(&self.lagrange) {
                let value = sigmoid::from_tail(order, argument, tail);
                for (coefficient, factor) in coefficients.iter_mut().zip(row) {
                    *coefficient += factor * value;
                }
            }
            return Approximation {
                coefficients,
                error,
                noise,
                range,
            };
        }
        // The neuron term is too steep for a polynomial here, or as good as constant.
        coefficients[0] = range.middle();
        let error = range.radius() + UNDERFLOW;
        Approximation {
            coefficients,
            error,
            noise: noise.min(error),
            range,
        }
    }
}

/// The coefficients of Π(τ − root), lowest power first.
fn with_roots<'a>(roots: impl Iterator<Item = &'a f64>) -> Vec<Interval> {
    roots.fold(vec![Interval::ONE], |lower, &root| {
        let raised = std::iter::once(&Interval::ZERO).chain(&lower);
        let kept = lower.iter().chain([&Interval::ZERO]);
        raised
            .zip(kept)
            .map(|(&raised, &kept)| raised - Interval::point(root) * kept)
            .collect()
    })
}

fn lagrange_polynomial(nodes: &[f64], own: usize) -> Vec<Interval> {
    let others = || nodes[..own].iter().chain(&nodes[own + 1..]);
    let gaps = others().map(|&node| Interval::point(nodes[own]) - Interval::point(node));
    let at_own = gaps.fold(Interval::ONE, |product, gap| product * gap);
    // The nodes are far apart, so `at_own` has one sign.
    let inverse = Interval::new(
        (1.0 / at_own.high).next_down(),
        (1.0 / at_own.low).next_up(),
    );
    with_roots(others())
        .into_iter()
        .map(|coefficient| coefficient * inverse)
        .collect()
}

/// Bounds |Π(τ − τᵢ)| on [−1, 1]: Chebyshev's Tₙ/2ⁿ⁻¹ stays within 2¹⁻ⁿ, and this is nearly that.
fn node_product_bound(nodes: &[f64]) -> f64 {
    let (mut previous, mut chebyshev) = (vec![1.0], vec![0.0, 1.0]);
    for _ in 1..nodes.len() {
        let raised = std::iter::once(&0.0).chain(&chebyshev);
        let next = raised
            .zip(previous.iter().chain(&[0.0; 2]))
            .map(|(a, b)| 2.0 * a - b)
            .collect();
        previous = std::mem::replace(&mut chebyshev, next);
    }
    let scale = 1.0 / chebyshev[nodes.len()];
    let gaps = with_roots(nodes.iter())
        .into_iter()
        .zip(chebyshev)
        .map(|(ours, t)| (ours - Interval::point(t * scale)).abs());
    (gaps.sum::<Interval>() + Interval::point(scale)).high
}
