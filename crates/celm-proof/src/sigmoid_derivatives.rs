//! Every derivative of a neuron's activity s = σ − ½ is a polynomial in s.

use crate::constraint::MAX_ORDER;

/// The highest order that anything evaluates: that of the paper's remainder.
pub const HIGHEST: usize = MAX_ORDER + 3;

/// s⁽ⁿ⁾ = Σₖ `IN_POWERS[n][k]`·sᵏ, because s′ = ¼ − s². Each entry is exact in f64.
pub const IN_POWERS: [[f64; HIGHEST + 2]; HIGHEST + 1] = {
    let mut table = [[0.0; HIGHEST + 2]; HIGHEST + 1];
    table[0][1] = 1.0;
    let mut n = 0;
    while n < HIGHEST {
        let mut k = 1;
        while k <= n + 1 {
            let term = k as f64 * table[n][k];
            table[n + 1][k - 1] += 0.25 * term;
            table[n + 1][k + 1] -= term;
            k += 1;
        }
        n += 1;
    }
    table
};
