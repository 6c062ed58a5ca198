//! Networks and inequalities in `astro-float`'s arithmetic.

use crate::constraint::{Derivative, Inequality, Linear, Quantity};
use crate::interval::Interval;
use crate::model::Network;
use astro_float::{BigFloat, Consts, Radix, RoundingMode};
use num_rational::BigRational;
use std::cell::RefCell;

const BITS: usize = 256;
const NEAREST: RoundingMode = RoundingMode::ToEven;

thread_local!(static CONSTANTS: RefCell<Consts> = RefCell::new(Consts::new().unwrap()));

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct Big(BigFloat);

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl std::ops::$name for Big {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(BigFloat::$method(&self.0, &other.0, BITS, NEAREST))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl std::iter::Sum for Big {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(big(0), |sum, term| sum + term)
    }
}

pub fn big(number: impl Into<f64>) -> Big {
    Big(BigFloat::from_f64(number.into(), BITS))
}

impl Big {
    pub fn of_ratio(ratio: &BigRational) -> Self {
        let read = |digits: String| {
            CONSTANTS
                .with_borrow_mut(|c| Self(BigFloat::parse(&digits, Radix::Dec, BITS, NEAREST, c)))
        };
        read(ratio.numer().to_string()) / read(ratio.denom().to_string())
    }

    pub fn exp(&self) -> Self {
        CONSTANTS.with_borrow_mut(|constants| Self(self.0.exp(BITS, NEAREST, constants)))
    }

    pub fn ln(&self) -> Self {
        CONSTANTS.with_borrow_mut(|constants| Self(self.0.ln(BITS, NEAREST, constants)))
    }

    pub fn abs(&self) -> Self {
        Self(self.0.abs())
    }

    pub fn is_in(&self, range: Interval) -> bool {
        self.is_at_least(range.low) && (range.high == f64::INFINITY || *self <= big(range.high))
    }

    pub fn is_at_least(&self, lower_bound: f64) -> bool {
        lower_bound == f64::NEG_INFINITY || *self >= big(lower_bound)
    }

    pub fn is_near(&self, number: impl Into<f64>, error: f64) -> bool {
        (self.clone() - big(number)).abs() <= big(error)
    }
}

/// σ − ½ and its derivatives up to `order`, from the Taylor coefficients of σ′ = σ − σ².
pub fn sigmoid(order: usize, z: &Big) -> Vec<Big> {
    // Far to the right even 256 bits would cancel.
    if *z > big(40) {
        let mirrored = sigmoid(order, &(big(0) - z.clone()))
            .into_iter()
            .zip([-1, 1].into_iter().cycle());
        return mirrored.map(|(value, sign)| value * big(sign)).collect();
    }
    let power = if *z < big(-1e5) { big(0) } else { z.exp() };
    let mut series = vec![power.clone() / (big(1) + power)];
    for n in 0..order {
        let square: Big = (0..=n)
            .map(|i| series[i].clone() * series[n - i].clone())
            .sum();
        series.push((series[n].clone() - square) / big(n as u32 + 1));
    }
    let mut factorial = big(1);
    series[0] = series[0].clone() - big(0.5);
    for (n, term) in series.iter_mut().enumerate().skip(1) {
        factorial = factorial * big(n as u32);
        *term = term.clone() * factorial.clone();
    }
    series
}

/// A network at one point.
pub struct At<'a> {
    network: &'a Network,
    x: Vec<f64>,
    heights: Vec<Vec<Big>>,
}

impl<'a> At<'a> {
    pub fn new(network: &'a Network, x: &[f64], order: usize) -> Self {
        let mut at = Self {
            network,
            x: x.to_vec(),
            heights: Vec::new(),
        };
        let neurons = network.neurons.iter();
        at.heights = neurons
            .map(|n| sigmoid(order, &(at.affine(n.bias, &n.weights) / big(8))))
            .collect();
        at
    }

    fn affine(&self, bias: f32, weights: &[f32]) -> Big {
        let terms = weights.iter().zip(&self.x).zip(&self.network.centre);
        big(bias)
            + terms
                .map(|((&w, &x), &centre)| big(w) * (big(x) - big(centre)))
                .sum()
    }

    pub fn derivative(&self, derivative: &Derivative) -> Big {
        let (network, output) = (self.network, derivative.output);
        let along: Vec<_> = derivative.along().collect();
        let neurons = network
            .neurons
            .iter()
            .zip(&self.heights)
            .map(|(neuron, heights)| {
                let start = big(neuron.read_out[output]) * heights[along.len()].clone();
                along.iter().fold(start, |product, &input| {
                    product * big(neuron.weights[input]) / big(8)
                })
            });
        neurons.sum::<Big>()
            + match along[..] {
                [] => self.affine(network.output_bias[output], &network.linear[output]),
                [input] => big(network.linear[output][input]),
                _ => big(0),
            }
    }

    pub fn form(&self, form: &Linear) -> Big {
        let value = |quantity| match quantity {
            Quantity::One => big(1),
            Quantity::Input(input) => big(self.x[input]),
            Quantity::Derivative(derivative) => self.derivative(&derivative),
        };
        form.terms()
            .map(|(quantity, factor)| Big::of_ratio(factor) * value(quantity))
            .sum()
    }
}

/// By how much `inequality` holds at `x`.
pub fn slack(network: &Network, inequality: &Inequality, x: &[f64]) -> Big {
    let at = At::new(
        network,
        x,
        inequality.derivatives().map(|d| d.order()).max().unwrap(),
    );
    at.form(&inequality.sum)
        - inequality
            .absolutes
            .iter()
            .map(|term| at.form(term).abs())
            .sum()
}
