//! The table activation. The compiler builds it; the sweep, not this derivation, bounds its error.

use super::STEPS_PER_UNIT;

const ROWS: usize = 256;
const FIRST_INDEX: i32 = -128;
const LAST_INDEX: i32 = 127;

/// Each cubic is in t itself, which saves computing the offset within a step.
pub(crate) static CUBICS: [[f32; 4]; ROWS] = build();

#[inline(always)]
pub(crate) fn centred_sigmoid(t: f32) -> f32 {
    // The conversion and the clamp both saturate: a wrapping index would flip σ.
    let row = ((t as i32).clamp(FIRST_INDEX, LAST_INDEX) - FIRST_INDEX) as usize;
    let [c0, c1, c2, c3] = CUBICS.get(row).copied().unwrap_or([f32::NAN; 4]);
    ((c3 * t + c2) * t + c1) * t + c0
}

#[allow(clippy::indexing_slicing, reason = "runs at compile time")]
const fn build() -> [[f32; 4]; ROWS] {
    // The ends are exactly ±½, so a saturated neuron has no slope however steep it is.
    let mut rows = [[-0.5, 0.0, 0.0, 0.0]; ROWS];
    rows[ROWS - 1][0] = 0.5;
    let zero = -FIRST_INDEX as usize;
    // Truncation sends all of (−1, 1) to one row, where s is odd.
    let [_, c1, _, c3] = cubic(0.0, 1.0);
    rows[zero] = [0.0, c1, 0.0, c3];
    let mut step = 1;
    while step < LAST_INDEX as usize {
        let [c0, c1, c2, c3] = cubic(step as f64 + 0.5, 0.5);
        rows[zero + step] = [c0, c1, c2, c3];
        rows[zero - step] = [-c0, c1, -c2, c3];
        step += 1;
    }
    rows
}

/// Interpolates s at the four Chebyshev points of `middle ± radius`.
const fn cubic(middle: f64, radius: f64) -> [f32; 4] {
    let (near, far) = (
        0.382_683_432_365_09 * radius,
        0.923_879_532_511_287 * radius,
    );
    let (even_near, odd_near) = even_and_odd(middle, near);
    let (even_far, odd_far) = even_and_odd(middle, far);
    let spread = far * far - near * near;
    let (a2, a3) = (
        (even_far - even_near) / spread,
        (odd_far - odd_near) / spread,
    );
    let (a0, a1) = (even_near - a2 * near * near, odd_near - a3 * near * near);

    // Shift from t − middle to t. Each coefficient absorbs the rounding of those above it.
    let c3 = a3 as f32 as f64;
    let c2 = (a2 - 3.0 * c3 * middle) as f32 as f64;
    let c1 = (a1 - (3.0 * c3 * middle + 2.0 * c2) * middle) as f32 as f64;
    let c0 = a0 - ((c3 * middle + c2) * middle + c1) * middle;
    [c0 as f32, c1 as f32, c2 as f32, c3 as f32]
}

/// Splits s(middle + offset) into even + odd · offset.
const fn even_and_odd(middle: f64, offset: f64) -> (f64, f64) {
    let (above, below) = (exact(middle + offset), exact(middle - offset));
    ((above + below) / 2.0, (above - below) / (2.0 * offset))
}

/// s(t) from the exponential's series, as no library's `exp` is `const`.
const fn exact(t: f64) -> f64 {
    let z = t / STEPS_PER_UNIT as f64;
    let (mut exp, mut term, mut n) = (1.0, 1.0, 1.0);
    while n < 80.0 {
        term *= z / n;
        exp += term;
        n += 1.0;
    }
    0.5 - 1.0 / (1.0 + exp)
}
