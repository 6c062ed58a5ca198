//! An open table, and passes over its rows.

use super::block::{Block, Regrouper};
use super::error::data_error;
use super::input::Input;
use super::layout::Layout;
use super::rows::{Parsed, Parser};
use super::source::Opened;
use super::summary::{Ignored, Summary, Tally};
use super::{BLOCK_ROWS, Selection, Source, decimal, mismatch};
use celm_base::error::Result;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use std::sync::OnceLock;

/// Chunks in flight at once: about 2 MiB of text, which bounds the memory of a pass.
const BATCH_CHUNKS: usize = 16;

/// The selected columns of a source whose form has been detected. It can be read any number of
/// times, in bounded memory, on the threads of the current rayon pool.
pub struct Table {
    input: Input,
    selection: Selection,
    layout: Layout,
    detected: String,
    /// The SHA-256 and the checksum of the first pass.
    first_pass: OnceLock<(String, u64)>,
}

impl Table {
    /// Detects the form of `source` and finds the selected columns in it.
    ///
    /// # Errors
    /// If it cannot be read, lacks a column, or is ambiguous.
    pub fn open(source: &Source, selection: &Selection) -> Result<Self> {
        Self::select(Input::open(source, &selection.format)?, selection.clone())
    }

    /// Like [`open`](Self::open), for a caller that has looked at the input's columns.
    #[doc(hidden)]
    pub fn select(mut input: Input, selection: Selection) -> Result<Self> {
        let detect = || {
            if selection.columns.is_empty() {
                return Err(data_error("no column is selected"));
            }
            let header = input.header(&selection)?;
            mismatch::check(&header, &selection, &input.head)?;
            let mut layout = Layout::new(&input.head, header, &selection)?;
            if let (Opened::Bytes(store), None) = (&input.opened, selection.format.decimal) {
                layout.spelling = decimal::detect(&layout, input.chunks(store, &layout, None)?)?;
            }
            layout
                .warnings
                .extend(input.sheet.iter().flat_map(|sheet| sheet.warning.clone()));
            Ok(layout)
        };
        let layout = detect().map_err(|error| error.at(&input.source))?;
        let detected = input.describe(&layout);
        input.head = Vec::new();
        Ok(Self {
            input,
            selection,
            layout,
            detected,
            first_pass: OnceLock::new(),
        })
    }

    /// The size of the file in bytes.
    #[must_use]
    pub fn bytes(&self) -> u64 {
        match &self.input.opened {
            Opened::Bytes(store) => store.length(),
            Opened::Numbers(numbers) => size_of_val(numbers.values.as_slice()) as u64,
        }
    }

    /// The header of each selected column, as the file spells it.
    pub fn headers(&self) -> impl Iterator<Item = &str> {
        self.layout
            .columns
            .iter()
            .map(|column| column.header.as_str())
    }

    /// The unit of each selected column, from a row of units or from its cells.
    pub fn units(&self) -> impl Iterator<Item = Option<&str>> {
        self.layout
            .columns
            .iter()
            .map(|column| column.unit.as_deref())
    }

    /// Passes every block to `visit`, in order.
    ///
    /// # Errors
    /// Those of `visit`; an ambiguous or overlong line; no rows, or too many that are unreadable.
    pub fn read(&self, mut visit: impl FnMut(&Block) -> Result<()>) -> Result<Summary> {
        self.read_batches(|blocks| blocks.iter().try_for_each(&mut visit))
    }

    /// Runs `map` on the blocks side by side, and passes its results to `fold` in their order.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn map_fold<T: Send>(
        &self,
        map: impl Fn(&Block) -> T + Sync,
        mut fold: impl FnMut(T) -> Result<()>,
    ) -> Result<Summary> {
        self.read_batches(|blocks| {
            let results: Vec<T> = blocks.par_iter().map(&map).collect();
            results.into_iter().try_for_each(&mut fold)
        })
    }

    /// Passes the blocks to `visit` in order, several at a time. How many come at once depends on
    /// the form of the file, so a result that must not should depend on the blocks alone.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_batches(&self, visit: impl FnMut(Vec<Block>) -> Result<()>) -> Result<Summary> {
        let (layout, source) = (&self.layout, &self.input.source);
        let mut hash = self.first_pass.get().is_none().then(Sha256::new);
        let parser = Parser::new(layout, &self.selection);
        let tally = match &self.input.opened {
            Opened::Bytes(store) => {
                let chunks = self.input.chunks(store, layout, hash.as_mut())?;
                self.pass(chunks, |chunk| parser.parse(chunk), visit)?
            }
            Opened::Numbers(numbers) => {
                hash.iter_mut().for_each(|hash| numbers.hash(hash));
                let (values, bounds) = (&numbers.values, &numbers.bounds);
                let starts = (0..bounds.len() - 1).step_by(BLOCK_ROWS);
                let chunks =
                    starts.map(|start| &bounds[start..bounds.len().min(start + BLOCK_ROWS + 1)]);
                self.pass(
                    chunks.map(Ok),
                    |bounds| parser.select(values, bounds),
                    visit,
                )?
            }
        };
        let digest = || format!("{:x}", hash.unwrap_or_default().finalize());
        let (sha256, checksum) = self.first_pass.get_or_init(|| (digest(), tally.checksum));
        if *checksum != tally.checksum {
            return Err(
                data_error("the file changed while it was being read; work on a copy").at(source),
            );
        }
        Ok(tally.into_summary(Summary {
            source: source.to_string(),
            sha256: sha256.clone(),
            detected: self.detected.clone(),
            warnings: layout.warnings.clone(),
            ..Summary::default()
        }))
    }

    /// Parses one batch of chunks while the next is being read.
    fn pass<Chunk: Send + Sync>(
        &self,
        mut chunks: impl Iterator<Item = Result<Chunk>> + Send,
        parse: impl Fn(&Chunk) -> Parsed + Sync,
        mut visit: impl FnMut(Vec<Block>) -> Result<()>,
    ) -> Result<Tally> {
        let (layout, source) = (&self.layout, &self.input.source);
        let mut next_batch = || -> Result<Vec<_>> { chunks.by_ref().take(BATCH_CHUNKS).collect() };
        let mut blocks = Regrouper::new(layout.columns.len());
        let mut tally = Tally::new(layout.columns.len());
        (1..layout.header.line.unwrap_or(layout.first_line))
            .for_each(|line| tally.ignore(Ignored::Preamble, line));
        let mut line = layout.first_line;
        let mut batch = next_batch()?;
        loop {
            let parse = || batch.par_iter().map(&parse).collect::<Vec<_>>();
            let (next, parsed) = rayon::join(&mut next_batch, parse);
            for chunk in parsed {
                if let Some(fatal) = &chunk.fatal {
                    return Err(fatal.at_line(line + chunk.lines).at(source));
                }
                blocks.push(&chunk.rows, line);
                tally.append(chunk.tally, line);
                line += chunk.lines;
            }
            batch = next?;
            if batch.is_empty() {
                blocks.close();
                let max_skipped = self.selection.format.max_skipped;
                if !self.selection.keep_unreadable || max_skipped.is_some() || tally.is_hopeless() {
                    tally.check(max_skipped).map_err(|error| error.at(source))?;
                }
            }
            if !blocks.full.is_empty() {
                visit(std::mem::take(&mut blocks.full))?;
            }
            if batch.is_empty() {
                return Ok(tally);
            }
        }
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Table({}: {})", self.input.source, self.detected)
    }
}
