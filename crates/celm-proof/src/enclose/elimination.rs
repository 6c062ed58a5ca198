//! Bounds a polynomial in many variables by eliminating one variable at a time.
//!
//! Along one variable, a polynomial is a weighted mean of its Bernstein coefficients, which are
//! polynomials in the others. So it is at least the least of them. That loses nothing on a term that
//! is linear in each variable, and those are the terms that a bound term by term overrates most.

use super::polynomial::{LowerBound, Polynomials};

/// Past this many terms in all, the cell is split instead, which also shrinks the polynomial's error.
const MAX_TERMS: u64 = 1 << 20;

struct Elimination<'a> {
    polynomials: &'a Polynomials,
    free: &'a [usize],
    enough: f64,
    whole: &'a mut LowerBound,
}

impl Polynomials {
    /// A lower bound of at least `enough`, if one is found. `whole` is the bound that fell short, and
    /// only the `free` variables, in rising order, have terms.
    ///
    /// The caller allows for the rounding. No step raises the summed size of the terms, as the
    /// factors lie within ±1. Each of at most 12 steps errs by under 2^−48 of that size, or by under
    /// 2^−40 if it was a drop to a face, and the last sum by under 2^−41. That is less than `ROUNDING`.
    pub(super) fn by_elimination(
        &self,
        polynomial: &[f64],
        free: &[usize],
        whole: &mut LowerBound,
        enough: f64,
    ) -> Option<f64> {
        let mut room = vec![0.0; polynomial.len() * free.len()];
        let mut elimination = Elimination {
            polynomials: self,
            free,
            enough,
            whole,
        };
        elimination.least(polynomial, 0, &mut room)
    }
}

impl Elimination<'_> {
    /// For a polynomial from which the first `done` free variables are gone.
    fn least(&mut self, polynomial: &[f64], done: usize, room: &mut [f64]) -> Option<f64> {
        let monomials = &self.polynomials.monomials;
        self.whole.terms += polynomial.len() as u64;
        let bound = polynomial[0] - monomials.largest_fall(polynomial);
        if bound >= self.enough {
            return Some(bound);
        }
        let &variable = self.free.get(done)?;
        // The value at the middle is the constant.
        if polynomial[0] < self.enough || self.whole.terms > MAX_TERMS {
            return None;
        }
        let (first, degree) = (monomials.linear[variable], monomials.degree);
        let (coefficient, room) = room.split_at_mut(first);
        let mut least = f64::INFINITY;
        for turn in 0..=degree {
            // The lower end goes first, so that a failure shows early.
            let place = match polynomial[first] > 0.0 {
                true => turn,
                false => degree - turn,
            };
            let factors = &self.polynomials.bernstein_columns[place];
            coefficient.copy_from_slice(&polynomial[..first]);
            for (&(power, rest), term) in
                monomials.leading[variable].iter().zip(&polynomial[first..])
            {
                coefficient[usize::from(rest)] += factors[usize::from(power)] * term;
            }
            self.whole.at[variable] = factors[1];
            least = least.min(self.least(coefficient, done + 1, room)?);
        }
        Some(least)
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
    fn elimination_comes_near_the_minimum_and_never_passes_it() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let (polynomials, mut reached) = (Polynomials::new(5, 4), 0);
        for _ in 0..40 {
            let list = polynomials.monomials.list.iter();
            let draw = list.map(|m| random.random_range(-1.0..1.0) * 0.4_f64.powi(m.degree as i32));
            let polynomial: Vec<f64> = draw.collect();
            let least = least_on_grid(&polynomials, &polynomial);
            let plain = polynomials.rough_lower_bound(&polynomial).min(least - 1e-3);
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
