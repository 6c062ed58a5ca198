//! Bounds a polynomial from below on the cube |ξₖ| ≤ 1.

use super::monomials::Monomials;
use crate::sigmoid::FACTORIALS;

/// Bounds the rounding of sums of products, as a part of the summed sizes of their terms.
///
/// No term passes through more than 2^16 roundings, each of at most 2^−53: there are at most
/// 9·4096 neuron terms and under 4096 monomials.
pub const ROUNDING: f64 = 1.0 / (1u64 << 36) as f64;
/// Past this many Bernstein coefficients, it is cheaper to find only those that matter.
const MAX_BERNSTEIN: usize = 2500;

/// A lower bound.
pub struct LowerBound {
    pub value: f64,
    /// Roughly where the polynomial is lowest.
    pub at: Vec<f64>,
    /// For each variable, roughly how much of the bound's looseness is due to it.
    pub looseness: Vec<f64>,
    /// How many terms were summed to eliminate variables.
    pub terms: u64,
}

pub fn size(polynomial: &[f64]) -> f64 {
    polynomial.iter().map(|coefficient| coefficient.abs()).sum()
}

pub(crate) struct Polynomials {
    pub monomials: Monomials,
    /// Row n holds the Bernstein coefficients of ξⁿ on [−1, 1]. Each lies within ±1.
    bernstein: Vec<Vec<f64>>,
    /// The same table, transposed.
    pub bernstein_columns: Vec<Vec<f64>>,
}

impl Polynomials {
    pub fn new(variables: usize, degree: usize) -> Self {
        let choose = |n: usize, k: usize| {
            if k > n {
                0.0
            } else {
                FACTORIALS[n] / FACTORIALS[k] / FACTORIALS[n - k]
            }
        };
        // Coefficient i is the mean product of n picks from i ones and degree − i minus ones.
        let coefficient = |n: usize, i: usize| {
            let ways = (0..=n).map(|minus| {
                let sign = if minus % 2 == 0 { 1.0 } else { -1.0 };
                sign * choose(degree - i, minus) * choose(i, n - minus)
            });
            ways.sum::<f64>() / choose(degree, n)
        };
        let bernstein = (0..=degree)
            .map(|n| (0..=degree).map(|i| coefficient(n, i)).collect())
            .collect();
        Self {
            monomials: Monomials::new(variables, degree),
            bernstein,
            bernstein_columns: (0..=degree)
                .map(|i| (0..=degree).map(|n| coefficient(n, i)).collect())
                .collect(),
        }
    }

    /// Bounds `polynomial` from below, with no more effort than it takes to reach `enough`.
    pub fn lower_bound(&self, mut polynomial: Vec<f64>, enough: f64) -> LowerBound {
        let polynomial = &mut polynomial[..];
        let rounding = ROUNDING * size(polynomial);
        let variables = self.monomials.variables;
        let mut lower_bound = LowerBound {
            value: f64::NEG_INFINITY,
            at: vec![0.0; variables],
            looseness: vec![0.0; variables],
            terms: 0,
        };
        if !rounding.is_finite() {
            return lower_bound;
        }
        let free = self.drop_to_faces(polynomial, &mut lower_bound.at);
        lower_bound.value = self.term_by_term(polynomial, &free, &mut lower_bound.at) - rounding;
        if lower_bound.value >= enough {
            return lower_bound;
        }
        let degree = self.monomials.degree;
        let is_few = (degree + 1).saturating_pow(free.len() as u32) <= MAX_BERNSTEIN;
        let least = match is_few {
            true => Some(self.by_bernstein(polynomial, &free, &mut lower_bound.at)),
            false => self.by_elimination(polynomial, &free, &mut lower_bound, enough + rounding),
        };
        if let Some(least) = least {
            lower_bound.value = lower_bound.value.max(least - rounding);
        }
        for (monomial, coefficient) in self
            .monomials
            .list
            .iter()
            .zip(&*polynomial)
            .filter(|(m, _)| m.degree > 1)
        {
            for &k in &free {
                let power = f64::from(monomial.exponents[k]);
                // Elimination is exact on a first power.
                lower_bound.looseness[k] += match is_few {
                    true => coefficient.abs() * power / monomial.degree as f64,
                    false => {
                        coefficient.abs() * power * (power - 1.0) / (degree * (degree + 1)) as f64
                    }
                };
            }
        }
        lower_bound
    }

    /// Bounds `polynomial` from below, quickly and before rounding.
    pub fn rough_lower_bound(&self, polynomial: &[f64]) -> f64 {
        let all: Vec<_> = (0..self.monomials.variables).collect();
        self.term_by_term(polynomial, &all, &mut vec![0.0; all.len()])
    }

    /// Where the polynomial is monotone in a variable, its minimum lies on one face: sets the
    /// variable to that end. Returns the variables that are left.
    ///
    /// If rounding misjudges a slope's sign, that costs under 2^−40 of the terms' sizes.
    fn drop_to_faces(&self, polynomial: &mut [f64], at: &mut [f64]) -> Vec<usize> {
        let Monomials {
            list,
            linear,
            containing,
            ..
        } = &self.monomials;
        let mut free: Vec<_> = (0..at.len()).collect();
        loop {
            let before = free.len();
            free.retain(|&k| {
                let slope = polynomial[linear[k]];
                let curved = containing[k]
                    .iter()
                    .filter(|(place, _)| *place != linear[k]);
                let swing: f64 = curved
                    .map(|&(place, _)| {
                        f64::from(list[place].exponents[k]) * polynomial[place].abs()
                    })
                    .sum();
                if slope.abs() < swing {
                    return true;
                }
                at[k] = -slope.signum();
                for &(place, without) in &containing[k] {
                    let sign = if list[place].exponents[k] % 2 == 0 {
                        1.0
                    } else {
                        at[k]
                    };
                    polynomial[without] += sign * std::mem::take(&mut polynomial[place]);
                }
                false
            });
            if free.len() == before {
                return free;
            }
        }
    }

    /// Each a·ξₖ + b·ξₖ² at its minimum, and each other term at its worst.
    fn term_by_term(&self, polynomial: &[f64], free: &[usize], at: &mut [f64]) -> f64 {
        let Monomials {
            list,
            linear,
            square,
            ..
        } = &self.monomials;
        let mut lower_bound = polynomial[0];
        for &k in free {
            let (a, b) = (polynomial[linear[k]], polynomial[square[k]]);
            at[k] = if a.abs() < 2.0 * b {
                -0.5 * a / b
            } else {
                -a.signum()
            };
            lower_bound += at[k] * (a + b * at[k]);
        }
        for (monomial, &coefficient) in list.iter().zip(polynomial) {
            lower_bound += match (monomial.degree, monomial.is_even) {
                (0 | 1, _) | (2, true) => 0.0,
                (_, true) => coefficient.min(0.0),
                (_, false) => -coefficient.abs(),
            };
        }
        lower_bound
    }

    /// A polynomial is a weighted mean of its Bernstein coefficients, so the least is a lower bound.
    fn by_bernstein(&self, polynomial: &[f64], free: &[usize], at: &mut [f64]) -> f64 {
        let degree = self.monomials.degree;
        let side = degree + 1;
        let mut tensor = vec![0.0; side.pow(free.len() as u32)];
        for (monomial, coefficient) in self.monomials.list.iter().zip(polynomial) {
            tensor[free.iter().fold(0, |place, &k| {
                place * side + usize::from(monomial.exponents[k])
            })] += coefficient;
        }
        // Each pass converts the slowest axis and makes it the fastest, so the order is restored.
        let stride = tensor.len() / side;
        for _ in free {
            let mut converted = vec![0.0; tensor.len()];
            for (slice, row) in tensor.chunks(stride).zip(&self.bernstein) {
                let lines = converted
                    .chunks_mut(side)
                    .zip(slice)
                    .filter(|(_, c)| **c != 0.0);
                for (line, coefficient) in lines {
                    line.iter_mut()
                        .zip(row)
                        .for_each(|(sum, factor)| *sum += coefficient * factor);
                }
            }
            tensor = converted;
        }
        let lowest = tensor.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1));
        let (mut place, &least) = lowest.unwrap_or((0, &f64::NEG_INFINITY));
        for &k in free.iter().rev() {
            at[k] = 2.0 * (place % side) as f64 / degree as f64 - 1.0;
            place /= side;
        }
        least
    }
}
