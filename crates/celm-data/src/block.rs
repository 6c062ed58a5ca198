//! Rows of numbers, a few thousand at a time.

use std::collections::VecDeque;
use std::sync::Arc;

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
    pub(super) runs: Vec<u32>,
    /// The rows that are left out, in order.
    pub(super) left_out: Vec<u16>,
    /// If the table has several files: each of them that is here, with the index of its first row.
    pub(super) files: Vec<(usize, File)>,
    pub(super) cells: Vec<Vec<String>>,
}

/// A file's place among several, and its name.
pub(super) type File = Arc<(usize, String)>;

impl Block {
    pub(super) fn with_capacity(width: usize, first_row: u64, rows: usize) -> Self {
        Self {
            width,
            first_row,
            values: Vec::with_capacity(rows * width),
            lines: Vec::with_capacity(rows),
            ..Self::default()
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

    /// Row after row, in the order of the selection. All are finite, except in rows that are
    /// [left out](Self::is_left_out).
    #[must_use]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// [`values`](Self::values), without the rest.
    #[doc(hidden)]
    #[must_use]
    pub fn into_values(self) -> Vec<f64> {
        self.values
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

    /// Each row's line in its file, counted from 1.
    #[must_use]
    pub fn lines(&self) -> &[u64] {
        &self.lines
    }

    /// The file and the line of the row at `index`.
    #[must_use]
    pub fn place(&self, index: usize) -> Place {
        let file = self.files.iter().rfind(|(first, _)| *first <= index);
        Place {
            file: file.map(|(_, file)| Arc::clone(file)),
            line: self.lines[index],
        }
    }

    /// Each row's run, counted from 0 through all blocks and files. Empty if the table has one
    /// file, and that has no column of runs.
    #[must_use]
    pub fn runs(&self) -> &[u32] {
        &self.runs
    }

    /// Whether the row at `index` is unreadable, or removed by a rule. Such rows are here only under
    /// [`keep_unreadable`](super::Selection::keep_unreadable) or
    /// [`keep_left_out`](super::Selection::keep_left_out).
    #[must_use]
    pub fn is_left_out(&self, index: usize) -> bool {
        u16::try_from(index).is_ok_and(|index| self.left_out.binary_search(&index).is_ok())
    }

    /// The text of all the cells of each row, under
    /// [`keep_cells`](super::Selection::keep_cells). Otherwise empty.
    #[must_use]
    pub fn cells(&self) -> &[Vec<String>] {
        &self.cells
    }

    /// The rows that are not left out, with more columns before column `at`. `values` has those
    /// for every row.
    #[doc(hidden)]
    #[must_use]
    pub fn with_columns(&self, at: usize, values: &[f64]) -> Self {
        let added = values.len() / self.len();
        let mut block = Self::with_capacity(self.width + added, self.first_row, self.len());
        let mut files = self.files.iter().peekable();
        for (index, row) in self.rows().enumerate() {
            while let Some((_, file)) = files.next_if(|(first, _)| *first == index) {
                block.files.push((block.len(), Arc::clone(file)));
            }
            if !self.is_left_out(index) {
                let parts = [&row[..at], &values[index * added..][..added], &row[at..]];
                block.values.extend(parts.into_iter().flatten());
                block.lines.push(self.lines[index]);
                block.groups.extend(self.groups.get(index));
                block.runs.extend(self.runs.get(index));
            }
        }
        block
    }
}

/// Where a row stands. It displays as "line 7", or as "line 7 of b.csv" among several files, and
/// sorts in the order of reading.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    file: Option<File>,
    line: u64,
}

impl Place {
    /// The file's name, if the table has several.
    #[must_use]
    pub fn file(&self) -> Option<&str> {
        self.file.as_ref().map(|file| file.1.as_str())
    }

    /// The line in that file, counted from 1.
    #[must_use]
    pub fn line(&self) -> u64 {
        self.line
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "line {}", self.line)?;
        self.file().map_or(Ok(()), |file| write!(f, " of {file}"))
    }
}

/// Cuts rows into blocks of [`BLOCK_ROWS`], so that sums do not depend on how they arrived.
pub(super) struct Regrouper {
    open: Block,
    pub full: Vec<Block>,
    /// The text of the rows that are about to be pushed, if it is kept.
    pub cells: VecDeque<Vec<String>>,
    has_runs: bool,
    /// The runs that have begun.
    runs: u32,
}

impl Regrouper {
    pub fn new(width: usize, has_runs: bool) -> Self {
        Self {
            open: Block::with_capacity(width, 0, BLOCK_ROWS),
            full: Vec::new(),
            cells: VecDeque::new(),
            has_runs,
            runs: 0,
        }
    }

    pub fn start_file(&mut self, file: File) {
        self.open.files.push((self.open.len(), file));
    }

    pub fn start_run(&mut self) {
        self.runs = self.runs.wrapping_add(1);
    }

    #[inline]
    pub fn push(&mut self, values: &[f64], group: Option<u64>, line: u64, is_left_out: bool) {
        let open = &mut self.open;
        if is_left_out {
            open.left_out.push(open.len() as u16);
        }
        if self.has_runs {
            open.runs.push(self.runs.wrapping_sub(1));
        }
        if let Some(group) = group {
            open.groups.push(group);
        }
        open.values.extend(values.iter().copied());
        open.lines.push(line);
        if let Some(cells) = self.cells.pop_front() {
            open.cells.push(cells);
        }
        if open.len() == BLOCK_ROWS {
            self.close();
        }
    }

    /// As [`Self::push`] for each of some rows that are used, and have no group.
    pub fn push_all(&mut self, mut values: &[f64], mut lines: &[u64]) {
        while !lines.is_empty() {
            let open = &mut self.open;
            let count = lines.len().min(BLOCK_ROWS - open.len());
            let (own_values, own_lines);
            (own_values, values) = values.split_at(count * open.width);
            (own_lines, lines) = lines.split_at(count);
            open.values.extend_from_slice(own_values);
            open.lines.extend_from_slice(own_lines);
            open.cells
                .extend(self.cells.drain(..count.min(self.cells.len())));
            if self.has_runs {
                open.runs.resize(open.len(), self.runs.wrapping_sub(1));
            }
            if open.len() == BLOCK_ROWS {
                self.close();
            }
        }
    }

    pub fn close(&mut self) {
        if !self.open.is_empty() {
            let next_row = self.open.first_row + self.open.len() as u64;
            let mut next = Block::with_capacity(self.open.width, next_row, BLOCK_ROWS);
            let file = self.open.files.last();
            next.files
                .extend(file.map(|(_, file)| (0, Arc::clone(file))));
            self.full.push(std::mem::replace(&mut self.open, next));
        }
    }
}
