//! Rows of numbers, a few thousand at a time.

/// Rows in every [`Block`] but the last.
pub const BLOCK_ROWS: usize = 4096;

/// Consecutive rows of the selected columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub(super) width: usize,
    pub(super) first_row: u64,
    pub(super) values: Vec<f64>,
    pub(super) groups: Vec<u64>,
    pub(super) lines: Vec<u64>,
}

impl Block {
    pub(super) fn with_capacity(width: usize, first_row: u64, rows: usize) -> Self {
        Self {
            width,
            first_row,
            values: Vec::with_capacity(rows * width),
            groups: Vec::new(),
            lines: Vec::with_capacity(rows),
        }
    }

    /// The number of rows.
    #[must_use]
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether there are no rows. No block that a [`Table`](super::Table) yields is empty.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The number of selected columns.
    #[must_use]
    pub fn width(&self) -> usize {
        self.width
    }

    /// How many rows came in earlier blocks.
    #[must_use]
    pub fn first_row(&self) -> u64 {
        self.first_row
    }

    /// Row after row, in the order of the selection. All are finite, except that an unreadable
    /// row is all NaN under [`Selection::keep_unreadable`](super::Selection::keep_unreadable).
    #[must_use]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// [`values`](Self::values), a row at a time.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width.max(1))
    }

    /// A hash of each row's group label, in which `1` equals `1.0`. Empty if there is no group.
    #[must_use]
    pub fn groups(&self) -> &[u64] {
        &self.groups
    }

    /// Each row's line in the file, counted from 1.
    #[must_use]
    pub fn lines(&self) -> &[u64] {
        &self.lines
    }
}

/// Cuts rows into blocks of [`BLOCK_ROWS`], so that sums do not depend on how they arrived.
pub(super) struct Regrouper {
    open: Block,
    pub full: Vec<Block>,
}

impl Regrouper {
    pub fn new(width: usize) -> Self {
        Self {
            open: Block::with_capacity(width, 0, BLOCK_ROWS),
            full: Vec::new(),
        }
    }

    /// Appends `rows`, whose line numbers count from `lines_before`.
    pub fn push(&mut self, rows: &Block, lines_before: u64) {
        let width = rows.width;
        let mut start = 0;
        while start < rows.len() {
            let end = rows.len().min(start + BLOCK_ROWS - self.open.len());
            let open = &mut self.open;
            open.values
                .extend_from_slice(&rows.values[start * width..end * width]);
            open.groups
                .extend_from_slice(rows.groups.get(start..end).unwrap_or_default());
            open.lines.extend(
                rows.lines[start..end]
                    .iter()
                    .map(|line| line + lines_before),
            );
            if open.len() == BLOCK_ROWS {
                self.close();
            }
            start = end;
        }
    }

    pub fn close(&mut self) {
        if !self.open.is_empty() {
            let next_row = self.open.first_row + self.open.len() as u64;
            let next = Block::with_capacity(self.open.width, next_row, BLOCK_ROWS);
            self.full.push(std::mem::replace(&mut self.open, next));
        }
    }
}
