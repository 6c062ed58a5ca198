//! One inequality on one network, multiplied out.
//!
//! A derivative of order m of σ(w·x + b) is σ⁽ᵐ⁾(w·x + b) times m of the weights. So each linear
//! form of the inequality is an affine function plus Σⱼ factorⱼ·s⁽ᵐʲ⁾(zⱼ). Whatever cancels between
//! outputs or derivatives does so here, before anything is bounded.

use crate::cell::{Affine, Outline};
use crate::constraint::{Derivative, Inequality, Linear};
use crate::interval::Interval;
use crate::model::{Network, Neuron, STEPS};
use crate::sigmoid::{self, UNDERFLOW};
use std::collections::BTreeSet;

/// Bounds the relative effect of the at most 32 roundings on the way to a pre-activation.
const PRE_ACTIVATION: f64 = 1.0 / (1u64 << 47) as f64;

/// s⁽ᵒʳᵈᵉʳ⁾(bias + weights·(x − centre)), which is constant along all directions but one.
#[derive(Clone, Debug)]
pub struct NeuronTerm {
    pub order: usize,
    pub bias: f64,
    pub weights: Vec<f64>,
    /// Its factor in each form.
    pub factors: Vec<Interval>,
}

/// form₀ − Σ |other forms|, which is to be bounded from below on a region.
#[derive(Clone, Debug)]
pub struct Goal<'a> {
    pub outline: &'a Outline,
    pub centre: Vec<f64>,
    /// The affine part of each form.
    pub affine: Vec<Affine>,
    pub neuron_terms: Vec<NeuronTerm>,
}

/// A cell as x − centre = offset + radius·ξ, with each |ξₖ| ≤ 1.
pub struct Frame {
    pub offset: Vec<f64>,
    pub radius: Vec<f64>,
}

/// On a cell, a pre-activation is within `slip` of middle + Σₖ (wₖ·radiusₖ)·ξₖ.
#[derive(Clone, Copy)]
pub struct Span {
    pub middle: f64,
    /// At least Σₖ |wₖ·radiusₖ|, and positive.
    pub reach: f64,
    pub slip: f64,
}

impl Frame {
    pub fn new(cell: &[Interval], centre: &[f64]) -> Self {
        let offset = cell
            .iter()
            .zip(centre)
            .map(|(range, centre)| range.middle() - centre)
            .collect();
        Self {
            offset,
            radius: cell.iter().map(|range| range.radius()).collect(),
        }
    }
}

impl Span {
    pub fn range(self) -> Interval {
        Interval::point(self.middle).widened(self.reach + 2.0 * self.slip)
    }
}

impl NeuronTerm {
    /// Dividing by `STEPS`, a power of two, is exact.
    pub fn new(neuron: &Neuron, order: usize, factors: Vec<Interval>) -> Self {
        let weights = neuron
            .weights
            .iter()
            .map(|&weight| f64::from(weight) / STEPS)
            .collect();
        Self {
            order,
            bias: f64::from(neuron.bias) / STEPS,
            weights,
            factors,
        }
    }

    /// The product of the weights that differentiation brings out.
    pub fn chain_factor(&self, derivative: &Derivative) -> Interval {
        derivative.along().fold(Interval::ONE, |product, input| {
            product * Interval::point(self.weights[input])
        })
    }

    /// τ = Σₖ directionₖ·ξₖ. The directions' sizes add up to at most 1.
    pub fn directions(&self, frame: &Frame, span: Span) -> impl Iterator<Item = f64> {
        self.weights
            .iter()
            .zip(&frame.radius)
            .map(move |(weight, radius)| weight * radius / span.reach)
    }

    #[inline]
    pub fn span(&self, frame: &Frame) -> Span {
        let (mut middle, mut size, mut reach) = (self.bias, self.bias.abs(), UNDERFLOW);
        for ((weight, offset), radius) in self.weights.iter().zip(&frame.offset).zip(&frame.radius)
        {
            middle += weight * offset;
            size += (weight * offset).abs();
            reach += (weight * radius).abs();
        }
        Span {
            middle,
            reach: reach + PRE_ACTIVATION * reach,
            slip: PRE_ACTIVATION * (size + reach),
        }
    }
}

impl<'a> Goal<'a> {
    pub fn new(network: &Network, inequality: &Inequality, outline: &'a Outline) -> Self {
        let forms: Vec<Vec<_>> = inequality
            .forms()
            .map(|form| {
                form.derivatives()
                    .map(|(d, factor)| (d, Interval::enclosing(factor)))
                    .collect()
            })
            .collect();
        let orders: BTreeSet<_> = inequality
            .derivatives()
            .map(|derivative| derivative.order())
            .collect();
        let mut neuron_terms = Vec::new();
        for order in orders {
            for neuron in &network.neurons {
                let mut neuron_term = NeuronTerm::new(neuron, order, Vec::new());
                let term = |(derivative, factor): &(Derivative, Interval)| {
                    *factor
                        * Interval::point(neuron.read_out[derivative.output])
                        * neuron_term.chain_factor(derivative)
                };
                let factor = |terms: &Vec<(Derivative, Interval)>| {
                    terms
                        .iter()
                        .filter(|(derivative, _)| derivative.order() == order)
                        .map(term)
                        .sum()
                };
                neuron_term.factors = forms.iter().map(factor).collect();
                if neuron_term
                    .factors
                    .iter()
                    .any(|factor| *factor != Interval::ZERO)
                {
                    neuron_terms.push(neuron_term);
                }
            }
        }
        let centre = network.centre.iter().map(|&x| x.into()).collect();
        let affine = inequality
            .forms()
            .map(|form| affine_part(network, form))
            .collect();
        Self {
            outline,
            centre,
            affine,
            neuron_terms,
        }
    }

    /// Encloses the goal on `cell`, one neuron term at a time. That is tight on tiny cells.
    pub fn range(&self, cell: &[Interval]) -> Interval {
        let frame = Frame::new(cell, &self.centre);
        let ranges = self
            .neuron_terms
            .iter()
            .map(|neuron_term| sigmoid::range(neuron_term.order, neuron_term.span(&frame).range()));
        self.sum_ranges(cell, ranges)
    }

    /// Encloses the goal on `cell`, given an enclosure of each neuron term.
    pub(crate) fn sum_ranges(
        &self,
        cell: &[Interval],
        ranges: impl Iterator<Item = Interval>,
    ) -> Interval {
        let mut forms: Vec<_> = self
            .affine
            .iter()
            .map(|affine| affine.range(cell))
            .collect();
        for (neuron_term, range) in self.neuron_terms.iter().zip(ranges) {
            for (form, &factor) in forms.iter_mut().zip(&neuron_term.factors) {
                *form = *form + factor * range;
            }
        }
        forms[0] - forms[1..].iter().map(|form| form.abs()).sum()
    }
}

/// The form's own inputs and constant, and what the network's bias and linear term add to it.
fn affine_part(network: &Network, form: &Linear) -> Affine {
    let mut affine = Affine::new(form, network.inputs());
    for (derivative, factor) in form.derivatives() {
        let times = |number: f32| Interval::enclosing(factor) * Interval::point(number);
        let linear = &network.linear[derivative.output];
        match derivative.along().collect::<Vec<_>>().as_slice() {
            [] => {
                affine.constant = affine.constant + times(network.output_bias[derivative.output]);
                for ((slope, &weight), &centre) in
                    affine.slopes.iter_mut().zip(linear).zip(&network.centre)
                {
                    *slope = *slope + times(weight);
                    affine.constant = affine.constant - times(weight) * Interval::point(centre);
                }
            }
            &[input] => affine.constant = affine.constant + times(linear[input]),
            _ => {}
        }
    }
    affine
}
