//! s(z) = σ(z) − ½ in fixed point. The compiler builds the table; a sweep bounds its error.
//!
//! Arguments and results count in 2⁻¹⁶. Row n is a line for 2,048 arguments from 2048·n − 2²⁰ on.
//! Its low half is the slope, and the whole word is the intercept, modulo 2³².

/// [`sigmoid`] plus half a count is within this many counts of s(z), for every real z from half a
/// count below its argument to one count above.
pub const SIGMOID_ERROR: f64 = 1.6;
/// Likewise for `STEEPEST` less the [`square`] of that, and s′(z).
pub const STEEPNESS_ERROR: f64 = 2.6;
/// s′(0) = ¼, in counts.
pub const STEEPEST: i32 = 1 << 14;
/// The table covers the arguments from minus this up to it, which is ±16.
pub const REACH: u32 = 1 << 20;
/// The low bits of an argument, which do not pick its row.
pub const ROW_BITS: u32 = 11;

const ROW_COUNT: usize = (2 * REACH as usize) >> ROW_BITS;

/// The first and the last are flat, and give the ends of an i16.
pub static ROWS: [u32; ROW_COUNT] = build();

/// s(z), less half a count.
#[inline(always)]
#[must_use]
pub fn sigmoid(z: i32) -> i16 {
    let place = z.cast_unsigned().wrapping_add(REACH);
    match ROWS.get((place >> ROW_BITS) as usize) {
        Some(&row) => (row.wrapping_add((row & 0xFFFF).wrapping_mul(place)) >> 16) as i16,
        None if z < 0 => i16::MIN,
        None => i16::MAX,
    }
}

/// s², from which s′ = ¼ − s² follows.
#[inline(always)]
#[must_use]
pub fn square(s: i16) -> i32 {
    (i32::from(s) * i32::from(s)) >> 16
}

#[allow(clippy::indexing_slicing, reason = "runs at compile time")]
const fn build() -> [u32; ROW_COUNT] {
    // No library's `exp` is `const`, so e^z goes from e^−16 in steps of half a row.
    const FIRST_POWER: f64 = 1.125_351_747_192_591_2e-7;
    const HALF_ROW: f64 = 1.015_747_708_586_685_7;
    const WIDTH: i64 = 1 << ROW_BITS;
    const fn in_full_words(power: f64) -> f64 {
        (0.5 - 1.0 / (1.0 + power)) * (1u64 << 32) as f64
    }
    const fn nearest(number: f64) -> i64 {
        (number + 0.5_f64.copysign(number)) as i64
    }

    let (mut rows, mut power, mut n) = ([0; ROW_COUNT], FIRST_POWER, 0);
    while n < ROW_COUNT {
        let (left, middle) = (in_full_words(power), in_full_words(power * HALF_ROW));
        power *= HALF_ROW * HALF_ROW;
        let right = in_full_words(power);
        let slope = nearest((right - left) / WIDTH as f64);
        // Half way between the chord and the curve. An argument stands for a quarter count more.
        let height = 0.25 * (left + right) + 0.5 * middle + 0.25 * slope as f64;
        let first = n as i64 * WIDTH;
        let intercept = height - (slope * (first + WIDTH / 2)) as f64;
        let mut row = (nearest((intercept - slope as f64) / 65536.0) << 16) + slope;
        // A line that left the range of an i32 would flip the sign of s.
        if row + slope * (first + WIDTH - 1) > i32::MAX as i64 {
            row -= 1 << 16;
        } else if row + slope * first < i32::MIN as i64 {
            row += 1 << 16;
        }
        rows[n] = row as u32;
        n += 1;
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    /// s rises, and s′ turns only at 0, so the ends of each span and 0 are the worst points.
    #[test]
    fn every_argument_is_within_the_bounds() {
        let reach = REACH.cast_signed();
        let (mut worst_value, mut worst_steepness) = (0.0f64, 0.0f64);
        // Beyond the table the results are constant, so the ends of an i32 stand for the rest.
        for z in (-reach - 1..=reach).chain([i32::MIN, i32::MAX]) {
            let s = sigmoid(z);
            for offset in [-0.5, 0.0, 1.0] {
                let exact = 0.5 * libm::tanh((f64::from(z) + offset) / 131_072.0);
                let steepness = f64::from(STEEPEST - square(s));
                worst_value = worst_value.max((f64::from(s) + 0.5 - 65536.0 * exact).abs());
                worst_steepness =
                    worst_steepness.max((steepness - 65536.0 * (0.25 - exact * exact)).abs());
            }
        }
        let found = [worst_value, worst_steepness];
        for (worst, bound) in found.into_iter().zip([SIGMOID_ERROR, STEEPNESS_ERROR]) {
            assert!((0.9 * bound..0.999 * bound).contains(&worst), "{found:?}");
        }
    }

    #[test]
    fn the_end_rows_are_those_of_saturation() {
        assert_eq!([ROWS[0], ROWS[ROW_COUNT - 1]], [0x8000_0000, 0x7FFF_0000]);
    }
}
