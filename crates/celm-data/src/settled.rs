//! Tells whether a column has stopped moving.

use std::collections::VecDeque;

/// A row has settled if the last `rows` readings of `column` in its run, its own included, span at
/// most `within`. The first rows of a run have too few before them, so they have not.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settled {
    /// The column's name.
    pub column: String,
    /// The most that its greatest reading may exceed its least.
    pub within: f64,
    /// The number of readings.
    pub rows: u64,
}

impl Settled {
    /// The test of these values.
    #[must_use]
    pub fn new(column: &str, within: f64, rows: u64) -> Self {
        Self {
            column: column.to_owned(),
            within,
            rows,
        }
    }
}

/// The extremes of the last readings, in constant time for each.
#[derive(Clone, Default)]
pub(super) struct Window {
    seen: u64,
    /// The readings that no later one exceeds, with their numbers; and the same of their negatives.
    peaks: [VecDeque<(u64, f64)>; 2],
}

impl Window {
    /// Adds a reading, and tells whether it has settled.
    pub fn add(&mut self, value: f64, test: &Settled) -> bool {
        self.seen += 1;
        let mut extremes = [value, -value];
        for (peaks, extreme) in self.peaks.iter_mut().zip(&mut extremes) {
            while peaks.back().is_some_and(|(_, peak)| peak <= extreme) {
                peaks.pop_back();
            }
            if peaks
                .front()
                .is_some_and(|(at, _)| self.seen - at >= test.rows)
            {
                peaks.pop_front();
            }
            peaks.push_back((self.seen, *extreme));
            *extreme = peaks[0].1;
        }
        let [high, minus_low] = extremes;
        // In binary, 1.1 − 0.6 is a little more than 0.5.
        let rounding = f64::EPSILON * (high.abs() + minus_low.abs() + test.within);
        self.seen >= test.rows && high + minus_low <= test.within + rounding
    }
}
