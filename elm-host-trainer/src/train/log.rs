//! The rows to fit, in order, with the gaps of any play operators after the measured inputs.

use crate::data::{Block, Summary, Table};
use crate::predict::History;
use celm_base::error::Result;

pub(super) struct Log<'a> {
    pub table: &'a Table,
    /// With `[memory]`, the table also has the rows that are not fitted, as they move the state.
    pub memory: Option<Gaps>,
}

/// The play operators, in the state in which a run starts.
pub(super) struct Gaps {
    pub history: History,
    pub measured: usize,
}

impl Log<'_> {
    /// As [`Table::read_batches`].
    pub fn read_batches(&self, mut visit: impl FnMut(Vec<Block>) -> Result<()>) -> Result<Summary> {
        let Some(Gaps { history, measured }) = &self.memory else {
            return self.table.read_batches(visit);
        };
        let mut history = history.clone();
        let mut with_gaps = |block: &Block| {
            let points = history.points(block).numbers;
            let rows = points.chunks_exact(points.len() / block.len());
            let gaps: Vec<f64> = rows
                .flat_map(|row| &row[*measured..])
                .map(|&gap| gap.into())
                .collect();
            block.with_columns(*measured, &gaps)
        };
        self.table
            .read_batches(|blocks| visit(blocks.iter().map(&mut with_gaps).collect()))
    }
}
