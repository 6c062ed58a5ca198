//! The monomials of a polynomial in several variables, and sums of neuron terms written in them.

use crate::sigmoid::FACTORIALS;
use elm_embedded::format::MAX_INPUTS;
use std::collections::HashMap;

pub(crate) type Exponents = [u8; MAX_INPUTS];

pub(crate) struct Monomial {
    pub exponents: Exponents,
    pub degree: usize,
    /// The variable by which it exceeds the latest monomial of one degree less.
    last: usize,
    /// Its factor in (ξ₁ + ξ₂ + …)^degree, an exact integer.
    multinomial: f64,
    /// Whether it is a square, and so never negative.
    pub is_even: bool,
}

/// Every monomial up to a total degree, depth first. A polynomial is a coefficient for each.
///
/// Those that come before ξₖ are just the monomials in the later variables.
pub(crate) struct Monomials {
    pub variables: usize,
    pub degree: usize,
    pub list: Vec<Monomial>,
    /// The places of ξₖ, and of ξₖ².
    pub linear: Vec<usize>,
    pub square: Vec<usize>,
    /// For each variable, the monomials that have it: their places, and those of what is left without it.
    pub containing: Vec<Vec<(usize, usize)>>,
    /// For ξₖ and each monomial after it that has no earlier variable: its power of ξₖ, and the place
    /// of what is left without it.
    pub leading: Vec<Vec<(u16, u16)>>,
    /// The least value of each monomial on the cube.
    least: Vec<f64>,
}

impl Monomials {
    /// The degree is at least 2.
    pub fn new(variables: usize, degree: usize) -> Self {
        let mut list = Vec::new();
        let mut pending = vec![([0; MAX_INPUTS], 0, 0)];
        while let Some((exponents, total, last)) = pending.pop() {
            let factorials = exponents
                .iter()
                .map(|&power: &u8| FACTORIALS[usize::from(power)]);
            let multinomial = FACTORIALS[total] / factorials.product::<f64>();
            let is_even = exponents.iter().all(|power| power % 2 == 0);
            list.push(Monomial {
                exponents,
                degree: total,
                last,
                multinomial,
                is_even,
            });
            for variable in (last..variables).filter(|_| total < degree) {
                let mut raised = exponents;
                raised[variable] += 1;
                pending.push((raised, total + 1, variable));
            }
        }
        let places: HashMap<_, _> = list
            .iter()
            .enumerate()
            .map(|(place, m)| (m.exponents, place))
            .collect();
        let with = |mut exponents: Exponents, variable: usize, power: u8| {
            exponents[variable] = power;
            places[&exponents]
        };
        let powers = |power| {
            (0..variables)
                .map(|k| with([0; MAX_INPUTS], k, power))
                .collect()
        };
        let containing = |k: usize| {
            let having = list.iter().enumerate().filter(|(_, m)| m.exponents[k] > 0);
            having
                .map(|(place, m)| (place, with(m.exponents, k, 0)))
                .collect()
        };
        let containing: Vec<Vec<_>> = (0..variables).map(containing).collect();
        let leading = |k: usize| {
            let own = containing[k]
                .iter()
                .map(|&(place, rest)| (&list[place].exponents, rest));
            own.filter(|(powers, _)| powers[..k].iter().all(|&power| power == 0))
                .map(|(powers, rest)| (powers[k].into(), rest as u16))
                .collect()
        };
        Self {
            leading: (0..variables).map(leading).collect(),
            least: list.iter().map(|m| f64::from(m.is_even) - 1.0).collect(),
            variables,
            degree,
            linear: powers(1),
            square: powers(2),
            containing,
            list,
        }
    }

    /// How far below its constant a polynomial can be, with each term at its worst. It may end early.
    #[inline]
    pub fn largest_fall(&self, polynomial: &[f64]) -> f64 {
        let fall = |(&term, least): (&f64, &f64)| if term < 0.0 { -term } else { -term * least };
        let (terms, rest) = polynomial[1..].as_chunks::<4>();
        let mut sums = [0.0; 4];
        for (terms, least) in terms.iter().zip(self.least[1..].as_chunks::<4>().0) {
            sums = std::array::from_fn(|lane| sums[lane] + fall((&terms[lane], &least[lane])));
        }
        let rest = rest.iter().zip(&self.least[1 + 4 * terms.len()..]);
        (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest.map(fall).sum::<f64>()
    }

    /// Adds Σⱼ Σₙ weights[f][n][j]·(Σₖ directions[k][j]·ξₖ)ⁿ to each polynomial f.
    pub fn add_neuron_terms(
        &self,
        polynomials: &mut [Vec<f64>],
        weights: &[Vec<Lanes>],
        directions: &[Lanes],
    ) {
        // Row n holds each neuron term's product of directions, for the latest monomial of degree n.
        let mut products = vec![[1.0; LANES]; self.degree + 1];
        for (place, monomial) in self.list.iter().enumerate() {
            let n = monomial.degree;
            if n > 0 {
                let (lower, direction) = (&products[n - 1], &directions[monomial.last]);
                products[n] = std::array::from_fn(|j| lower[j] * direction[j]);
            }
            for (polynomial, weights) in polynomials.iter_mut().zip(weights) {
                polynomial[place] += monomial.multinomial * dot(&products[n], &weights[n]);
            }
        }
    }
}

/// Ridges are summed this many at a time, so that the sums use vector instructions.
pub const LANES: usize = 32;
pub(crate) type Lanes = [f64; LANES];

#[inline(always)]
fn dot(a: &Lanes, b: &Lanes) -> f64 {
    let mut sums = [0.0; 4];
    for (a, b) in a.chunks_exact(4).zip(b.chunks_exact(4)) {
        for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
            *sum += a * b;
        }
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}
