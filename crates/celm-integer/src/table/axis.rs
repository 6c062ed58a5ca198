//! Where the nodes lie along one input. `elm_embedded::table` computes positions from [`Axis::lines`].

use crate::Input;
use crate::counts::enclose;
use celm_proof::interval::Interval;

/// A position counts cells in this many parts.
const CELL: u64 = 1 << 16;

/// A count is stretched by some bits, and then falls into a segment of `1 << shift`.
///
/// The last node lies a little past the largest count, by less than one cell.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Axis {
    pub input: Input,
    pub stretch: u32,
    pub shift: u32,
    runs: Vec<Run>,
    /// Those that some count falls in.
    pub cells: usize,
}

/// Whole segments that are cut into equal cells. It starts at a node.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Run {
    /// A stretched count.
    start: u64,
    first_cell: u64,
    /// By how much the position rises with each stretched count. It is from 1 to below `1 << shift`.
    slope: u64,
}

impl Axis {
    /// An axis of runs, each given as `[segments, cells]`, if the device can compute it.
    ///
    /// The last run reaches the largest count, and may get fewer cells.
    pub fn new(input: Input, stretch: u32, shift: u32, plan: &[[usize; 2]]) -> Option<Self> {
        let (&[_, last_cells], before) = plan.split_last()?;
        let (mut runs, mut start, mut first_cell) = (Vec::new(), 0, 0);
        let steepest = (1 << shift) - 1;
        for &[segments, cells] in before {
            let (length, rise) = ((segments as u64) << shift, cells as u64 * CELL);
            let slope = rise / length;
            (slope * length == rise && (1..=steepest).contains(&slope)).then_some(())?;
            runs.push(Run {
                start,
                first_cell,
                slope,
            });
            (start, first_cell) = (start + length, first_cell + cells as u64);
        }
        let top = u64::from(input.max_count) << stretch;
        let length = top.checked_sub(start)?;
        let narrowest = (last_cells as u64 * CELL - 1).checked_div(length);
        let slope = narrowest.unwrap_or(1).min(steepest);
        runs.push(Run {
            start,
            first_cell,
            slope,
        });
        let end = ((top >> shift) + 1) << shift;
        let fits = top < CELL && first_cell * CELL + slope * (end - start) <= u32::MAX.into();
        let cells = (first_cell + slope * length / CELL + 1) as usize;
        fits.then_some(Self {
            input,
            stretch,
            shift,
            runs,
            cells,
        })
    }

    /// An axis of at most `cells` equal cells.
    pub fn even(input: Input, cells: usize) -> Option<Self> {
        // With no stretch the last node is placed best, but each count has at most one cell.
        let stretch = match cells <= input.max_count.into() {
            true => 0,
            false => input.max_count.leading_zeros(),
        };
        (cells < CELL as usize).then(|| Self::new(input, stretch, u16::BITS, &[[1, cells]]))?
    }

    pub fn segments(&self) -> usize {
        (usize::from(self.input.max_count) << self.stretch >> self.shift) + 1
    }

    pub fn is_even(&self) -> bool {
        self.shift == u16::BITS
    }

    /// For each segment, the position at 1 of its line, modulo 2³². The low bits are its slope.
    pub fn lines(&self) -> Vec<u32> {
        let line = |segment: usize| {
            let start = (segment as u64) << self.shift;
            let run = self.runs[self.runs.partition_point(|run| run.start <= start) - 1];
            (run.first_cell * CELL + run.slope).wrapping_sub(run.slope * run.start) as u32
        };
        (0..self.segments()).map(line).collect()
    }

    fn run(&self, cell: usize) -> Run {
        self.runs[self
            .runs
            .partition_point(|run| run.first_cell <= cell as u64)
            - 1]
    }

    /// By how much the position rises with each count in a cell.
    pub fn slope(&self, cell: usize) -> u64 {
        self.run(cell).slope << self.stretch
    }

    /// Encloses the count at `fraction` of the way through a cell. The fraction has at most 20 bits.
    pub fn count(&self, cell: usize, fraction: f64) -> Interval {
        let run = self.run(cell);
        let whole = run.start * run.slope + (cell as u64 - run.first_cell) * CELL;
        // Only the division rounds.
        let count = (whole as f64 + fraction * CELL as f64) / self.slope(cell) as f64;
        Interval::new(count.next_down().max(0.0), count.next_up())
    }

    /// The same in the user's units.
    pub fn place(&self, cell: usize, fraction: f64) -> Interval {
        enclose(
            self.input.offset,
            self.input.scale,
            self.count(cell, fraction),
        )
    }

    /// Encloses the reciprocal of a cell's width, in the user's units.
    pub fn per_width(&self, cell: usize) -> Interval {
        let cells = self.slope(cell) as f64 / CELL as f64 / self.input.scale;
        Interval::new(cells.next_down(), cells.next_up())
    }
}
