//! A broken line under one neuron term on one cell. The functions named `seek` only guess.

use crate::constraint::MAX_ORDER;
use crate::goal::{NeuronTerm, Span};
use crate::interval::Interval;
use crate::sigmoid::{self, Beyond, EVALUATION, UNDERFLOW};
use std::array::from_fn;
use std::sync::LazyLock;

const SEGMENTS: usize = 16;
/// A derivative has all but died out once z is this much further from zero than at its nearest.
const WINDOW: f64 = 7.0;
/// Rows of [`PEAKS`] for each unit of z. It is a power of two, so the product is exact.
const ROWS_PER_UNIT: f64 = 16.0;

/// Row k bounds |s⁽ⁿ⁾| wherever |z| is at least k/[`ROWS_PER_UNIT`], for each n from 1 on.
static PEAKS: LazyLock<Vec<[f64; MAX_ORDER + 3]>> = LazyLock::new(|| {
    let row = |k: u32| from_fn(|n| Beyond::new(f64::from(k) / ROWS_PER_UNIT).peak(n.max(1)));
    (0..1024).map(row).collect()
});

/// A neuron term times its factor is at least the broken line through the nodes, less `error`.
pub(crate) struct Profile {
    /// Values of τ from −1 to 1, where z ≈ middle + reach·τ. All but the ends are evenly spaced.
    pub nodes: [f64; SEGMENTS + 1],
    pub heights: [f64; SEGMENTS + 1],
    pub error: f64,
    /// Encloses the neuron term without its factor.
    pub range: Interval,
    /// How far the curve can sag below each segment, by which both of its ends are lowered.
    sags: [f64; SEGMENTS],
}

impl Profile {
    /// Between two nodes h apart, a function g leaves its chord by at most max|g″|·h²/8, and by at
    /// most 2·max|g|. The peaks' own allowance covers the rounding of those formulas.
    pub fn new(neuron_term: &NeuronTerm, span: Span) -> Self {
        let (order, factor, z) = (neuron_term.order, neuron_term.factors[0], span.range());
        let window = match order {
            0 => f64::INFINITY,
            _ => z.mignitude() + WINDOW,
        };
        let [low, high] =
            [-window, window].map(|z| ((z - span.middle) / span.reach).clamp(-1.0, 1.0));
        let mut nodes =
            from_fn(|place| (low + (high - low) * place as f64 / SEGMENTS as f64).min(1.0));
        (nodes[0], nodes[SEGMENTS]) = (-1.0, 1.0);
        let arguments = nodes.map(|tau| span.middle + span.reach * tau);
        let (peaks, strength) = (&*PEAKS, factor.middle().abs());
        let sags: [f64; SEGMENTS] = from_fn(|place| {
            // The cast rounds down, and takes what is negative or NaN to the first row.
            let distance = arguments[place].max(-arguments[place + 1]) - 2.0 * span.slip;
            let peaks = &peaks[((distance * ROWS_PER_UNIT) as usize).min(peaks.len() - 1)];
            let width = span.reach * (nodes[place + 1] - nodes[place]);
            let size = if order == 0 { 0.5 } else { peaks[order] };
            strength * (peaks[order + 2] * width * width / 8.0).min(2.0 * size)
        });
        // In a plain loop of its own, the exponential uses vector instructions.
        let mut tails = arguments;
        for tail in &mut tails {
            *tail = sigmoid::tail(*tail);
        }
        let heights: [f64; SEGMENTS + 1] = from_fn(|place| {
            let sag = sags[place.saturating_sub(1)].max(sags[place.min(SEGMENTS - 1)]);
            factor.middle() * sigmoid::from_tail(order, arguments[place], tails[place]) - sag
        });

        let beyond = Beyond::new(z.mignitude());
        let range = sigmoid::range_beyond(order, z, beyond);
        // A node's argument slips, and so does the true one.
        let noise =
            EVALUATION * beyond.size(order) + 2.0 * beyond.peak(order + 1) * span.slip + UNDERFLOW;
        let sag = sags.into_iter().fold(0.0, f64::max);
        if sag + strength * noise < strength * range.radius() {
            return Self {
                nodes,
                heights,
                error: strength * noise + factor.radius() * range.magnitude() + UNDERFLOW,
                range,
                sags,
            };
        }
        Self {
            nodes,
            heights: [(factor * range).low; SEGMENTS + 1],
            error: 0.0,
            range,
            sags: [0.0; SEGMENTS],
        }
    }

    /// The broken line is at least this plus slope·τ, as that holds at each node.
    pub fn intercept(&self, slope: f64) -> f64 {
        let points = self.heights.iter().zip(&self.nodes);
        let gaps = points.map(|(height, node)| height - slope * node);
        gaps.fold(f64::INFINITY, f64::min)
    }

    pub fn seek_segment(&self, tau: f64) -> usize {
        let inner = self.nodes[1..SEGMENTS].iter();
        inner.filter(|&&node| node <= tau).count()
    }

    /// How far the neuron term is above the line of this slope, at τ.
    pub fn seek_gap(&self, slope: f64, tau: f64) -> f64 {
        let (segment, intercept) = (self.seek_segment(tau), self.intercept(slope));
        let above = |place: usize| self.heights[place] - slope * self.nodes[place] - intercept;
        0.5 * (above(segment) + above(segment + 1)) + self.sags[segment] + self.error
    }

    /// The slope of the lower convex hull on each segment.
    pub fn seek_hull(&self) -> [f64; SEGMENTS] {
        let (mut corners, mut last) = ([0; SEGMENTS + 1], 0);
        let rise = |from: usize, to: usize| self.heights[to] - self.heights[from];
        let run = |from: usize, to: usize| self.nodes[to] - self.nodes[from];
        for next in 1..=SEGMENTS {
            while last > 0 {
                let (a, b) = (corners[last - 1], corners[last]);
                if rise(a, b) * run(b, next) < rise(b, next) * run(a, b) {
                    break;
                }
                last -= 1;
            }
            last += 1;
            corners[last] = next;
        }
        let mut slopes = [0.0; SEGMENTS];
        for pair in corners[..=last].windows(2) {
            slopes[pair[0]..pair[1]].fill(rise(pair[0], pair[1]) / run(pair[0], pair[1]));
        }
        slopes
    }
}
