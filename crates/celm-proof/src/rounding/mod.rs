//! Derives how far the device's f32 results can be from the exact function.
//!
//! [`follow_kernel`] repeats `elm_embedded::kernel` operation by operation, on ranges. The domain
//! is cut into cells, because neurons are steep in different places and partial sums cancel.

mod logarithmic;
pub mod online_check;
pub(crate) mod tracked;

use crate::constraint::network_domain;
use crate::interval::Interval;
use crate::model::{ErrorBound, Network, Neuron, STEPS, Scales, f32_above};
use crate::sigmoid::{self, ROUND_UP, UNDERFLOW};
use elm_embedded::Activation;
use elm_embedded::elementary::LN_ERROR;
use logarithmic::Entry;
use tracked::Tracked;

/// From here on the table gives exactly ±½, which its sweep checks.
const TABLE_END: f32 = 127.0;
/// Tracked terms to spend on finer cells. A count, so that the bound is the same everywhere.
const EFFORT: usize = 150_000;
const MAX_SPLITS: usize = 96;

/// The device's results over the whole domain.
pub struct Rounding {
    scales: Scales,
    /// Each output's value, followed by its slopes.
    outputs: Vec<Vec<Entry>>,
}

impl Rounding {
    /// There is no bound if anything could overflow.
    pub fn derive(network: &Network) -> Option<Self> {
        let entries = network.outputs() * (1 + network.inputs());
        let splits = (EFFORT / (2 * entries * network.neurons.len().max(1))).min(MAX_SPLITS);
        let follow = |cell: Vec<[f32; 2]>| (follow_kernel(network, &cell), cell);
        let whole = coordinates(&network.domain, network.scales);
        let mut cells = vec![follow(whole.iter().map(|x| [x.low, x.high]).collect())];
        // Each entry in turn has its worst cell halved.
        for entry in (0..entries).cycle().take(splits) {
            let error = |place: usize| cells[place].0[entry].bound();
            let worst = (0..cells.len()).max_by(|&a, &b| error(a).total_cmp(&error(b)))?;
            let (_, mut below) = cells.swap_remove(worst);
            let axis = busiest_axis(network, &below, entry / (1 + network.inputs()));
            let mut above = below.clone();
            let cut = below[axis][0].midpoint(below[axis][1]);
            (below[axis][1], above[axis][0]) = (cut, cut);
            cells.extend([follow(below), follow(above)]);
        }
        let hull = |entry: usize| {
            let all = cells
                .iter()
                .map(|(results, _)| results[entry])
                .reduce(Tracked::hull)?;
            // The stored bound is an f32, and the on-line check's margin builds on that one.
            let error = f64::from(f32_above(all.bound()));
            error.is_finite().then_some(Tracked { error, ..all })
        };
        let results: Vec<_> = (0..entries).map(hull).collect::<Option<_>>()?;
        let convert = |(output, results): (usize, &[Tracked])| {
            if network.scales == Scales::LINEAR {
                return Some(results.iter().copied().map(Entry::linear).collect());
            }
            let mut entries = logarithmic::convert(network, output, results)?;
            for entry in &mut entries {
                entry.error = f32_above(entry.error * ROUND_UP).into();
            }
            entries
                .iter()
                .all(|entry| entry.error.is_finite())
                .then_some(entries)
        };
        let outputs = results.chunks(1 + network.inputs()).enumerate();
        Some(Self {
            scales: network.scales,
            outputs: outputs.map(convert).collect::<Option<_>>()?,
        })
    }

    /// An output's value, or its slope along an input, as the on-line check sees it.
    pub(crate) fn entry(&self, output: usize, along: Option<usize>) -> Tracked {
        self.outputs[output][along.map_or(0, |input| input + 1)].checked
    }

    /// In the user's units.
    pub fn error_bound(&self) -> ErrorBound {
        let outputs = || self.outputs.iter();
        ErrorBound {
            values: outputs().map(|entries| entries[0].error).collect(),
            jacobian: outputs()
                .map(|entries| entries[1..].iter().map(|slope| slope.error).collect())
                .collect(),
        }
    }
}

/// What the device gives the network for each input, over `domain` in the user's units.
fn coordinates(domain: &[[f32; 2]], scales: Scales) -> Vec<Tracked> {
    let wide: Vec<_> = domain.iter().map(|range| range.map(f64::from)).collect();
    let exact = network_domain(&wide, scales);
    let coordinate = |(input, &[low, high]): (usize, &[f32; 2])| {
        if !scales.is_log_input(input) {
            return Tracked::exact(low, high);
        }
        let range = exact.as_ref().map_or(Interval::ENTIRE, |exact| {
            Interval::new(exact[input][0], exact[input][1])
        });
        logarithmic::logarithm(range, 0.0)
    };
    domain.iter().enumerate().map(coordinate).collect()
}

fn busiest_axis(network: &Network, cell: &[[f32; 2]], output: usize) -> usize {
    let activity = |axis: usize| {
        let gains = network
            .neurons
            .iter()
            .map(|n| f64::from(n.read_out[output]) * f64::from(n.weights[axis]));
        gains.map(f64::abs).sum::<f64>() * (f64::from(cell[axis][1]) - f64::from(cell[axis][0]))
    };
    (0..cell.len())
        .max_by(|&a, &b| activity(a).total_cmp(&activity(b)))
        .unwrap_or(0)
}

/// Each output's value, followed by its slopes, for every f32 point of `cell`.
///
/// All are in the network's coordinates, and `cell` holds those that the device computes.
pub(crate) fn follow_kernel(network: &Network, cell: &[[f32; 2]]) -> Vec<Tracked> {
    let constant = Tracked::constant;
    let offsets: Vec<_> = cell
        .iter()
        .zip(&network.centre)
        .enumerate()
        .map(|(input, (&range, &centre))| {
            let mut offset = offset(range, centre);
            if network.scales.is_log_input(input) {
                offset.error += LN_ERROR * Tracked::exact(range[0], range[1]).magnitude();
            }
            offset
        })
        .collect();
    let width = 1 + offsets.len();
    let mut sums = vec![Tracked::ZERO; network.outputs() * width];
    let mut gains = vec![Tracked::ZERO; width];
    for Neuron {
        bias,
        weights,
        read_out,
    } in &network.neurons
    {
        let s = activate(
            network.activation,
            accumulate(constant(*bias), weights, &offsets),
        );
        let steepness = constant(0.25).plus(s.squared().negated());
        gains[0] = s;
        for (gain, &weight) in gains[1..].iter_mut().zip(weights) {
            *gain = steepness.times(constant(weight));
        }
        for (sums, &read_out) in sums.chunks_mut(width).zip(read_out) {
            for (sum, &gain) in sums.iter_mut().zip(&gains) {
                *sum = sum.plus(constant(read_out).times(gain));
            }
        }
    }
    for ((sums, linear), &bias) in sums
        .chunks_mut(width)
        .zip(&network.linear)
        .zip(&network.output_bias)
    {
        sums[0] = accumulate(sums[0], linear, &offsets).plus(constant(bias));
        for (slope, &weight) in sums[1..].iter_mut().zip(linear) {
            *slope = slope
                .times(constant(1.0 / STEPS as f32))
                .plus(constant(weight));
        }
    }
    sums
}

/// x − centre, which by Sterbenz's lemma is exact where they are within a factor of two.
fn offset([low, high]: [f32; 2], centre: f32) -> Tracked {
    let difference = Tracked::exact(low, high).plus(Tracked::constant(-centre));
    let is_close = |x: f32| (0.5..=2.0).contains(&(f64::from(x) / f64::from(centre)));
    if is_close(low) && is_close(high) {
        Tracked {
            error: 0.0,
            ..difference
        }
    } else {
        difference
    }
}

fn accumulate(start: Tracked, weights: &[f32], offsets: &[Tracked]) -> Tracked {
    let products = weights
        .iter()
        .zip(offsets)
        .map(|(&weight, &u)| Tracked::constant(weight).times(u));
    products.fold(start, Tracked::plus)
}

/// The device's s is within the activation's own error of s at the computed argument, and that is
/// within the argument's error times the steepest slope between the two.
pub(crate) fn activate(activation: Activation, t: Tracked) -> Tracked {
    let slip = t.bound();
    if slip.is_infinite() {
        return Tracked {
            error: slip,
            ..Tracked::ZERO
        };
    }
    let z = Interval::new(f64::from(t.low) / STEPS, f64::from(t.high) / STEPS);
    let steepest = sigmoid::range(1, z.widened(slip / STEPS)).high;
    if activation == Activation::Table && t.abs().low >= TABLE_END {
        // The exact s lies σ(−|z|) ≤ 2·σ′(z) inside ±½, if its argument has the same sign.
        let error = if slip < f64::from(TABLE_END) {
            2.0 * steepest + UNDERFLOW
        } else {
            1.0
        };
        return Tracked {
            error,
            ..Tracked::constant(0.5f32.copysign(t.low))
        };
    }
    let own = Tracked::near(sigmoid::range(0, z), activation.error_bound());
    Tracked {
        error: own.error + (steepest * slip / STEPS).min(1.0),
        ..own
    }
}
