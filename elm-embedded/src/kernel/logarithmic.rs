//! What a log scale adds before and after the network.
//!
//! Each function takes and gives copies, and leaves the work to a cold loop. So the numbers of a
//! model with no log scale stay in registers.

use crate::elementary::{exp, ln};
use crate::format::Scales;

type Jacobian<const INPUTS: usize, const OUTPUTS: usize> = [[f32; INPUTS]; OUTPUTS];

/// Takes the logarithm of each number whose bit is set in `chosen`.
#[inline(always)]
pub(super) fn logarithms<const COUNT: usize>(chosen: u16, numbers: [f32; COUNT]) -> [f32; COUNT] {
    apply(ln, chosen, numbers)
}

/// Likewise, the exponential.
#[inline(always)]
pub(super) fn exponentials<const COUNT: usize>(chosen: u16, numbers: [f32; COUNT]) -> [f32; COUNT] {
    apply(exp, chosen, numbers)
}

#[inline(always)]
fn apply<const COUNT: usize>(
    function: fn(f32) -> f32,
    chosen: u16,
    numbers: [f32; COUNT],
) -> [f32; COUNT] {
    #[cold]
    #[inline(never)]
    fn in_place(function: fn(f32) -> f32, mut chosen: u16, numbers: &mut [f32]) {
        for number in numbers {
            if chosen & 1 == 1 {
                *number = function(*number);
            }
            chosen >>= 1;
        }
    }

    if chosen == 0 {
        return numbers;
    }
    let mut copy = numbers;
    in_place(function, chosen, &mut copy);
    copy
}

/// The chain rule: a slope in the user's units is the network's, times a gain. `convert` is given
/// each slope and its gain. `x` and `y` are in the user's units.
#[cold]
#[inline(never)]
pub(super) fn convert_slopes<const INPUTS: usize, const OUTPUTS: usize>(
    scales: Scales,
    (x, y): ([f32; INPUTS], [f32; OUTPUTS]),
    mut jacobian: Jacobian<INPUTS, OUTPUTS>,
    convert: fn(f32, f32) -> f32,
) -> Jacobian<INPUTS, OUTPUTS> {
    for (i, (slopes, y)) in jacobian.iter_mut().zip(y).enumerate() {
        let above = if scales.is_log_output(i) { y } else { 1.0 };
        for (k, (slope, x)) in slopes.iter_mut().zip(x).enumerate() {
            let below = if scales.is_log_input(k) { x } else { 1.0 };
            *slope = convert(*slope, above / below);
        }
    }
    jacobian
}
