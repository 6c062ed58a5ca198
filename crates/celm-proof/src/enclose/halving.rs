//! Bounds a polynomial in many variables by halving its cube.
//!
//! Term by term, each of the many mixed terms counts at its worst. They shrink fast as the cube is
//! halved, and to halve a polynomial costs a small part of expanding the neuron terms again.

use super::polynomial::{LowerBound, Polynomials};

/// Past this many, the cell is split instead, which also shrinks the polynomial's error.
const MAX_HALVINGS: u64 = 64;

impl Polynomials {
    /// A lower bound of at least `enough`, if one is found. `whole` is the bound that fell short.
    ///
    /// Each piece is either bounded or replaced by its two halves, so the bounded ones cover the cube.
    /// The caller allows for the rounding on the way to a piece. No step raises the summed size of
    /// the terms, each halving errs by under 2^−48 of it, and each of at most 12 drops to a face by
    /// under 2^−40. With [`MAX_HALVINGS`] of the former, that is less than `ROUNDING`.
    pub(super) fn by_halving(
        &self,
        polynomial: Vec<f64>,
        whole: &mut LowerBound,
        enough: f64,
    ) -> Option<f64> {
        let next =
            |polynomial: &[f64], bound: &LowerBound| self.seek_variable(polynomial, bound, enough);
        let mut open = vec![(next(&polynomial, whole)?, polynomial)];
        let mut least = f64::INFINITY;
        while let Some((variable, piece)) = open.pop() {
            whole.halvings += 1;
            if whole.halvings > MAX_HALVINGS {
                return None;
            }
            for (mut half, middle) in [(piece.clone(), -0.5), (piece, 0.5)] {
                self.restrict(&mut half, variable, middle);
                let bound = self.on_cube(&mut half, enough, 0);
                if bound.value >= enough {
                    least = least.min(bound.value);
                } else {
                    open.push((next(&half, &bound)?, half));
                }
            }
        }
        Some(least)
    }

    /// The variable to halve, unless that looks hopeless. This only guesses.
    ///
    /// The bound's looseness falls with the square of the width, along each variable that it is due to.
    fn seek_variable(&self, polynomial: &[f64], bound: &LowerBound, enough: f64) -> Option<usize> {
        let (value, looseness) = (
            self.monomials.value(polynomial, &bound.at),
            &bound.looseness,
        );
        let squares: f64 = looseness.iter().map(|part| part * part).sum();
        let variables = looseness.iter().sum::<f64>().powi(2) / squares;
        let pieces = libm::pow((value - bound.value) / (value - enough), 0.5 * variables);
        let loosest = (0..looseness.len()).max_by(|&a, &b| looseness[a].total_cmp(&looseness[b]));
        loosest.filter(|_| value > enough && pieces < 2.0 * MAX_HALVINGS as f64)
    }

    /// Puts `middle` + ξₖ/2 for ξₖ, by Horner's rule. `middle` is ±½, so each product is exact, and a
    /// term passes through at most twice the degree of sums.
    fn restrict(&self, polynomial: &mut [f64], k: usize, middle: f64) {
        for line in &self.monomials.lines[k] {
            let mut factor = 1.0;
            for (power, &place) in line.iter().enumerate() {
                for pair in line[power..].windows(2).rev() {
                    polynomial[pair[0]] += middle * polynomial[pair[1]];
                }
                polynomial[place] *= factor;
                factor *= 0.5;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::enclose::polynomial::{ROUNDING, size};
    use rand::{Rng, SeedableRng};

    /// Each monomial is worked out from its exponents, on a grid that has every corner.
    fn least_on_grid(polynomials: &Polynomials, polynomial: &[f64]) -> f64 {
        let variables = polynomials.monomials.variables as u32;
        let value = |index: usize| -> f64 {
            let terms = polynomials.monomials.list.iter().zip(polynomial);
            let terms = terms.map(|(monomial, &coefficient)| {
                (0..variables).fold(coefficient, |product, k| {
                    let x = [-1.0, -0.3, 0.4, 1.0_f64][index >> (2 * k) & 3];
                    product * x.powi(monomial.exponents[k as usize].into())
                })
            });
            terms.sum()
        };
        (0..4_usize.pow(variables))
            .map(value)
            .fold(f64::MAX, f64::min)
    }

    #[test]
    fn halving_comes_near_the_minimum_and_never_passes_it() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let (polynomials, mut reached) = (Polynomials::new(5, 4), 0);
        for _ in 0..40 {
            let list = polynomials.monomials.list.iter();
            let draw = list.map(|m| random.random_range(-1.0..1.0) * 0.4_f64.powi(m.degree as i32));
            let polynomial: Vec<f64> = draw.collect();
            let least = least_on_grid(&polynomials, &polynomial);
            let plain = polynomials
                .on_cube(&mut polynomial.clone(), f64::INFINITY, 0)
                .value;
            for share in [-0.1, -1e-9, 1e-10, 0.01, 0.2] {
                let enough = least - share * (least - plain);
                let bound = polynomials.lower_bound(polynomial.clone(), enough).value;
                assert!(
                    bound <= least - 0.99 * ROUNDING * size(&polynomial),
                    "{bound} is above {least}"
                );
                reached += usize::from(share == 0.2 && bound >= enough);
            }
        }
        assert!(reached >= 30, "{reached}");
    }
}
