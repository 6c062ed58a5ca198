//! Polynomials of degree 4 in a cell's own coordinates δ, each of which is within ±1.

use crate::*;

/// A polynomial in n inputs has `TERMS[n]` coefficients, one for each of the first monomials.
/// So the coefficient of δ[k] itself is at `TERMS[k]`.
pub const TERMS: [usize; 8] = [1, 5, 15, 35, 70, 126, 210, 330];

/// `[rest, k, power, degree]` stands for the monomial at index `rest`, times δ[k] to that power.
/// The former has only inputs before k. The first monomial is 1, and each power follows the last.
pub static MONOMIALS: LazyLock<Vec<[usize; 4]>> = LazyLock::new(|| {
    let mut all = vec![[0; 4]];
    for (k, rest) in (0..7).flat_map(|k| (0..TERMS[k]).map(move |rest| (k, rest))) {
        let degree = all[rest][3];
        all.extend((1..=4 - degree).map(|power| [rest, k, power, degree + power]));
    }
    all
});

/// The coefficients of the polynomial that equals g at 0, ±0.59 and ±0.95. While t is within ±1,
/// the product of its distances from those five is below 0.064.
///
/// The odd part over t is c₁ + c₃·t², and the even part less c₀, over t², is c₂ + c₄·t².
pub fn interpolate(g: impl Fn(Interval) -> Interval) -> [Interval; 5] {
    let (c0, [a, b]) = (g(exact(0.0)), [0.59, 0.95].map(exact));
    let parts = |t, up, down| [(up - down) / (t + t), (up + down - c0 - c0) / (t * (t + t))];
    let [inner, outer] = [a, b].map(|t| parts(t, g(t), g(exact(-t.low))));
    let [c3, c4] = [0, 1].map(|n| (outer[n] - inner[n]) / (b * b - a * a));
    [c0, inner[0] - c3 * a * a, inner[1] - c4 * a * a, c3, c4]
}

/// Adds Σ c[n]·tⁿ, where t = Σ slopes[k]·δ[k], by the multinomial theorem. It skips the constant.
pub fn add_powers(polynomial: &mut [Interval], c: [Interval; 5], slopes: &[Interval]) {
    let mut products = vec![ONE; polynomial.len()];
    for (index, &[rest, k, power, degree]) in zip(0..polynomial.len(), &*MONOMIALS).skip(1) {
        let before = products[if power > 1 { index - 1 } else { rest }];
        let ratio = degree as f64 / power as f64;
        products[index] = before * slopes[k] * outward(ratio, ratio);
        polynomial[index] = polynomial[index] + c[degree] * products[index];
    }
}

/// Whether a polynomial in so many inputs is shown to be at least `target` all over the cell.
///
/// Along the last input it is a weighted mean of its five Bernstein coefficients, which are
/// polynomials in the other inputs. So it is enough that each of those reaches the target.
pub fn reaches(polynomial: &[Interval], inputs: usize, target: f64) -> bool {
    let least = polynomial[0] - sum(polynomial[1..].iter().map(|term| term.size()));
    if least.low >= target || inputs == 0 || polynomial[0].low < target || least.low.is_nan() {
        return least.low >= target;
    }
    // Each coefficient puts four numbers for δ, δ², δ³ and δ⁴. Those downhill go first.
    let (first, middle) = (TERMS[inputs - 1], [0.0, -1.0 / 3.0, 0.0, 1.0]);
    let side = |s: f64| [[s, 1.0, s, 1.0], [s / 2.0, 0.0, -s / 2.0, -1.0]];
    let [down, up] = [-1.0, 1.0].map(|s| side(s * 1f64.copysign(polynomial[first].low)));
    down.iter().chain(&[middle]).chain(&up).all(|row| {
        let (mut coefficient, row) = (polynomial[..first].to_vec(), row.map(|x| outward(x, x)));
        for (&term, &[rest, _, power, _]) in zip(polynomial, &*MONOMIALS).skip(first) {
            coefficient[rest] = coefficient[rest] + row[power - 1] * term;
        }
        reaches(&coefficient, inputs - 1, target)
    })
}
