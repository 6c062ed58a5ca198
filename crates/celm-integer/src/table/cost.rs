//! What a table's `celm_counts` takes on a chip, fitted to counts of gcc's code at `-O2`.

use super::grid::Grid;
use crate::{Chip, Cost};

pub(super) fn cost(grid: &Grid, chip: Chip) -> Cost {
    let (inputs, outputs) = (grid.axes.len(), grid.outputs);
    let uneven = grid.axes.iter().filter(|axis| !axis.is_even()).count();
    let clamped = grid
        .axes
        .iter()
        .filter(|axis| axis.input.max_count < u16::MAX)
        .count();
    let (comparisons, products) = (inputs * (inputs - 1) / 2, (inputs + 1) * outputs);
    let counts = [1, inputs, uneven, clamped, comparisons, products];
    let (cycles, bytes) = match chip {
        Chip::CortexM0Plus => ([8, 12, 9, 7, 12, 6], [16, 18, 20, 16, 20, 10]),
        Chip::CortexM4F => ([6, 7, 6, 4, 9, 5], [12, 18, 18, 10, 18, 10]),
    };
    let total = |each: [usize; 6]| super::grid::dot(&counts, &each);
    Cost {
        flash_bytes: grid.bytes() + total(bytes),
        cycles: total(cycles),
    }
}
