//! Runs a lookup table from `celm export --format table --binary`, with no floating point.
//!
//! ```
//! use elm_embedded::table::Table;
//!
//! // An invented valve, from its opening to its flow, with `increasing(flow, opening)` proved.
//! static FILE: &[u8] = include_bytes!("../../doc/valve.table");
//!
//! // The table is read in place. A damaged file, or one of another shape, is refused.
//! let table = Table::<1, 1>::load(FILE)?;
//! let [flow] = table.counts(&[32_768]);
//! assert!(table.counts(&[32_769]) >= [flow]);
//!
//! let output = table.file().outputs().next().unwrap();
//! assert!((output.quantity(flow) - 11.0).abs() <= output.error_bound);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! # Arithmetic
//!
//! Each input becomes a position on its axis, with 16 bits for the cell and 16 for the fraction of
//! it. The result starts from the cell's lowest corner and steps along each axis in turn, largest
//! fraction first. Each corner weighs the gap between two fractions, and the weights add up to
//! 65,536. So the sum fits 32 bits, and nothing is rounded. The count is that sum less 2³¹.

use crate::counts::{File, FileError, Format};

/// The most inputs that a table may have.
pub const MAX_INPUTS: usize = 8;

/// A little-endian u16.
type Word = [u8; 2];

/// A table with exactly these numbers of inputs and outputs. It borrows its file.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a, const INPUTS: usize, const OUTPUTS: usize> {
    file: File<'a>,
    axes: [Axis<'a>; INPUTS],
    nodes: &'a [Word],
}

impl<'a, const INPUTS: usize, const OUTPUTS: usize> Table<'a, INPUTS, OUTPUTS> {
    /// Checks the file at the start of `bytes`.
    pub fn load(bytes: &'a [u8]) -> Result<Self, FileError> {
        let file = File::parse(bytes, Format::Table)?;
        if file.inputs().len() != INPUTS || file.outputs().len() != OUTPUTS {
            return Err(FileError::OtherShape);
        }
        let mut axes = [Axis::default(); INPUTS];
        let nodes = split(file.payload(), OUTPUTS, &mut axes).ok_or(FileError::Malformed)?;
        let mut pairs = axes.iter().zip(file.inputs());
        let agree =
            pairs.all(|(axis, input)| axis.max_count == input.max_count && axis.is_continuous());
        (agree.then_some(Self { file, axes, nodes })).ok_or(FileError::Malformed)
    }

    /// The output counts, as `celm_counts` in the C header gives them.
    ///
    /// A count past an input's largest is taken as that.
    #[must_use]
    pub fn counts(&self, x: &[u16; INPUTS]) -> [i32; OUTPUTS] {
        let mut y = [0; OUTPUTS];
        interpolate(&self.axes, self.nodes, x, &mut y);
        y
    }

    /// The file, which has the offsets, scales and error bounds.
    #[must_use]
    pub fn file(&self) -> &File<'a> {
        &self.file
    }
}

/// As [`Table::counts`], for a host that learns the shape as it runs.
#[doc(hidden)]
pub fn run(payload: &[u8], x: &[u16], y: &mut [i32]) -> Option<()> {
    let mut axes = [Axis::default(); MAX_INPUTS];
    let axes = axes.get_mut(..x.len())?;
    let nodes = split(payload, y.len(), axes)?;
    interpolate(axes, nodes, x, y);
    Some(())
}

/// A count is stretched by some bits, and then falls into a segment of `1 << shift`.
#[derive(Clone, Copy, Debug, Default)]
struct Axis<'a> {
    max_count: u16,
    stretch: u8,
    shift: u8,
    /// The words from one node to the next.
    stride: u16,
    /// In each segment the position is a line. This is its value at 1, modulo 2³². Its value at 0
    /// is a multiple of the segment's length, so the low bits are its slope.
    lines: &'a [[u8; 4]],
}

impl Axis<'_> {
    #[inline(always)]
    fn slope(&self, line: u32) -> u32 {
        line & ((1 << self.shift) - 1)
    }

    #[inline(always)]
    fn on_line(&self, line: u32, stretched: u32) -> u32 {
        line.wrapping_add(self.slope(line).wrapping_mul(stretched.wrapping_sub(1)))
    }

    #[inline(always)]
    fn position(&self, count: u16) -> u32 {
        let stretched = u32::from(count.min(self.max_count)) << self.stretch;
        let line = self.lines.get((stretched >> self.shift) as usize);
        let line = u32::from_le_bytes(line.copied().unwrap_or_default());
        self.on_line(line, stretched)
    }

    /// Whether each line starts where the one before it ends, the first at 0.
    fn is_continuous(&self) -> bool {
        let mut reached = 0;
        self.lines.iter().zip(0u32..).all(|(&line, segment)| {
            let (line, start) = (u32::from_le_bytes(line), reached);
            reached += u64::from(self.slope(line)) << self.shift;
            u64::from(self.on_line(line, segment << self.shift)) == start
        }) && reached <= u32::MAX.into()
    }
}

/// Fills `axes`, and returns the nodes if they are as many as the axes need.
fn split<'a>(payload: &'a [u8], outputs: usize, axes: &mut [Axis<'a>]) -> Option<&'a [Word]> {
    let mut rest = payload;
    for axis in axes.iter_mut() {
        let (&[low, high, stretch @ ..16, shift @ ..=16], after) = rest.split_first_chunk()? else {
            return None;
        };
        (axis.max_count, axis.stretch, axis.shift) =
            (u16::from_le_bytes([low, high]), stretch, shift);
        let top = u16::try_from(u32::from(axis.max_count) << stretch).ok()?;
        let lines;
        (lines, rest) = after.split_at_checked(4 * ((u32::from(top) >> shift) as usize + 1))?;
        axis.lines = lines.as_chunks().0;
    }
    let mut words = outputs;
    for axis in axes.iter_mut().rev() {
        axis.stride = words.try_into().ok()?;
        words = words.checked_mul((axis.position(axis.max_count) >> 16) as usize + 2)?;
    }
    (axes.len() <= MAX_INPUTS && words.checked_mul(2)? == rest.len()).then_some(rest.as_chunks().0)
}

/// Loading has checked that every index is in range.
#[inline(always)]
fn word(words: &[Word], index: usize) -> u32 {
    let found = words.get(index).copied().unwrap_or_default();
    u16::from_le_bytes(found).into()
}

#[inline(always)]
fn interpolate(axes: &[Axis<'_>], nodes: &[Word], x: &[u16], y: &mut [i32]) {
    // Each step holds a fraction above a stride. They are kept in falling order, and end with a 0.
    let (mut steps, mut corner) = ([0u32; MAX_INPUTS + 1], 0);
    for (known, (axis, &count)) in axes.iter().zip(x).enumerate() {
        let position = axis.position(count);
        corner += (position >> 16) as usize * usize::from(axis.stride);
        let mut step = position << 16 | u32::from(axis.stride);
        for other in steps.iter_mut().take(known + 1) {
            (*other, step) = (step.max(*other), step.min(*other));
        }
    }
    y.fill(i32::MIN);
    let mut above = 1 << 16;
    for step in steps.into_iter().take(axes.len() + 1) {
        let weight = above - (step >> 16);
        for (output, sum) in y.iter_mut().enumerate() {
            *sum = sum.wrapping_add_unsigned(weight * word(nodes, corner + output));
        }
        above = step >> 16;
        corner += (step & 0xFFFF) as usize;
    }
}
