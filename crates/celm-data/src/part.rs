//! One file of a table, and a pass over its rows.

use super::block::{Block, Regrouper};
use super::chunks::Chunk;
use super::error::data_error;
use super::input::Input;
use super::layout::Layout;
use super::parsed::Parsed;
use super::pipe::Pipe;
use super::rows::Parser;
use super::selection::Match;
use super::sieve::Sieve;
use super::source::Opened;
use super::tally::{Ignored, Tally};
use super::{BLOCK_ROWS, Selection, Summary, decimal, echo, mismatch};
use celm_base::error::{Error, Result};
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use std::sync::{Mutex, OnceLock, PoisonError};

/// Chunks in flight at once: about 2 MiB of text, which bounds the memory of a pass.
const BATCH_CHUNKS: usize = 8;

pub(super) struct Part {
    pub input: Input,
    /// It has a run only if this file has the column.
    pub selection: Selection,
    pub layout: Layout,
    pub detected: String,
    /// What to say if no other file has the column of runs either.
    pub lacks_run: Option<Error>,
    /// A live pipe, of which the input has only the start. The first pass takes it.
    pub pipe: Mutex<Option<Pipe>>,
    /// The SHA-256 and the checksum of the first pass.
    first_pass: OnceLock<(String, u64)>,
}

impl Part {
    pub fn new(input: Input, selection: &Selection) -> Result<Self> {
        let source = input.source.clone();
        Self::detect(input, selection).map_err(|error| error.at(source))
    }

    fn detect(mut input: Input, asked: &Selection) -> Result<Self> {
        if asked.columns.is_empty() {
            return Err(data_error("no column is selected"));
        }
        let mut selection = asked.clone();
        let run = selection.run.take();
        let header = input.header(&selection)?;
        selection.run = run.filter(|run| run.find(&header.names) != Match::Missing);
        mismatch::check(&header, &selection, &input.head)?;
        let lacks_run = mismatch::check(&header, asked, &input.head).err();
        let lacks_run = lacks_run.filter(|_| asked.needs_run);
        let mut layout = Layout::new(&input.head, header, &selection)?;
        if let (Opened::Bytes(store), None) = (&input.opened, selection.format.decimal) {
            layout.spelling = decimal::detect(&layout, input.chunks(store, &layout, None)?)?;
        }
        let warnings = &mut layout.warnings;
        warnings.extend(input.sheet.iter().flat_map(|sheet| sheet.warning.clone()));
        if let (Some(run), Some(_)) = (&asked.run, &lacks_run) {
            let name = celm_base::text::excerpt(&run.header);
            warnings.push(format!("there is no column `{name}`, so this is one run"));
        }
        let detected = input.describe(&layout);
        input.head = Vec::new();
        Ok(Self {
            lacks_run: lacks_run.map(|error| error.at(&input.source)),
            input,
            selection,
            layout,
            detected,
            pipe: Mutex::default(),
            first_pass: OnceLock::new(),
        })
    }

    pub fn bytes(&self) -> u64 {
        match &self.input.opened {
            Opened::Bytes(store) => store.length(),
            Opened::Numbers(numbers) => size_of_val(numbers.values.as_slice()) as u64,
        }
    }

    pub fn rest(&self) {
        if let Opened::Bytes(store) = &self.input.opened {
            store.rest();
        }
    }

    /// Adds the rows to `blocks`. Those of the last batch stay there, so that a short file is
    /// refused before `visit` has seen any of it.
    pub fn read(
        &self,
        blocks: &mut Regrouper,
        is_one_of_several: bool,
        visit: &mut dyn FnMut(Vec<Block>) -> Result<()>,
    ) -> Result<Summary> {
        let (layout, selection, source) = (&self.layout, &self.selection, &self.input.source);
        let mut hash = self.first_pass.get().is_none().then(Sha256::new);
        let tally = match &self.input.opened {
            Opened::Bytes(store) => {
                let parser = Parser::new(layout, selection);
                let parse = |chunk: &Chunk| {
                    let mut parsed = parser.parse(chunk);
                    if selection.keep_cells {
                        parsed.cells = echo::of_text(layout, chunk, &parsed.row_lines);
                    }
                    parsed
                };
                let pipe = self
                    .pipe
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .take();
                if let Some(pipe) = pipe {
                    let chunks = self.input.chunks_of(pipe, layout, hash.as_mut())?;
                    self.follow(chunks.map(|chunk| Ok(parse(&chunk?))), blocks, visit)?
                } else {
                    self.pass(
                        self.input.chunks(store, layout, hash.as_mut())?,
                        parse,
                        blocks,
                        visit,
                    )?
                }
            }
            Opened::Numbers(numbers) => {
                hash.iter_mut().for_each(|hash| numbers.hash(hash));
                let (bounds, fills) = (&numbers.bounds, selection.rules.fill);
                let starts = (0..bounds.len() - 1).step_by(BLOCK_ROWS);
                let chunks =
                    starts.map(|start| &bounds[start..bounds.len().min(start + BLOCK_ROWS + 1)]);
                let parse = |bounds: &&[usize]| {
                    let mut parsed = Parsed::from_numbers(layout, fills, numbers, bounds);
                    if selection.keep_cells {
                        parsed.cells = echo::of_numbers(layout, numbers, bounds);
                    }
                    parsed
                };
                self.pass(chunks.map(Ok), parse, blocks, visit)?
            }
        };
        let (mut warnings, max_skipped) = (layout.warnings.clone(), selection.format.max_skipped);
        if is_one_of_several {
            self.rest();
        }
        if is_one_of_several && tally.is_empty() {
            warnings.push("there are no data rows below the header".into());
        } else if !selection.keep_unreadable || max_skipped.is_some() || tally.is_hopeless() {
            tally.check(max_skipped).map_err(|error| error.at(source))?;
        }
        let digest = || format!("{:x}", hash.unwrap_or_default().finalize());
        let (sha256, checksum) = self.first_pass.get_or_init(|| (digest(), tally.checksum));
        if *checksum != tally.checksum {
            return Err(
                data_error("the file changed while it was being read; work on a copy").at(source),
            );
        }
        let summary = Summary {
            source: source.to_string(),
            sha256: sha256.clone(),
            detected: self.detected.clone(),
            warnings,
            ..Summary::default()
        };
        Ok(tally.into_summary(summary, &selection.rules))
    }

    /// Reads one batch of chunks, parses the one before, and hands on the one before that, all at once.
    fn pass<Chunk: Send + Sync>(
        &self,
        mut chunks: impl Iterator<Item = Result<Chunk>> + Send,
        parse: impl Fn(&Chunk) -> Parsed + Sync,
        blocks: &mut Regrouper,
        visit: &mut dyn FnMut(Vec<Block>) -> Result<()>,
    ) -> Result<Tally> {
        let mut next_batch = || -> Result<Vec<_>> { chunks.by_ref().take(BATCH_CHUNKS).collect() };
        let (mut sieve, mut line) = (self.sieve(), self.layout.first_line);
        let mut hand_on = |parsed: Vec<Parsed>| -> Result<()> {
            // The last rows wait until the whole file is known to be sound.
            if !blocks.full.is_empty() && !parsed.is_empty() {
                visit(std::mem::take(&mut blocks.full))?;
            }
            for chunk in parsed {
                line = self.sift(&mut sieve, chunk, line, blocks)?;
            }
            Ok(())
        };
        let (mut next, mut parsed) = (next_batch(), Vec::new());
        while let Some(batch) = next.as_mut().ok().filter(|batch| !batch.is_empty()) {
            let (batch, earlier) = (std::mem::take(batch), std::mem::take(&mut parsed));
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = next_batch());
                scope
                    .spawn(|_| parsed = batch.into_par_iter().map(|chunk| parse(&chunk)).collect());
                hand_on(earlier)
            })?;
        }
        hand_on(parsed)?;
        next?;
        Ok(sieve.tally)
    }

    /// Hands on each chunk's rows before it waits for the next.
    fn follow(
        &self,
        chunks: impl Iterator<Item = Result<Parsed>>,
        blocks: &mut Regrouper,
        visit: &mut dyn FnMut(Vec<Block>) -> Result<()>,
    ) -> Result<Tally> {
        let (mut sieve, mut line) = (self.sieve(), self.layout.first_line);
        for chunk in chunks {
            line = self.sift(&mut sieve, chunk?, line, blocks)?;
            blocks.close();
            visit(std::mem::take(&mut blocks.full))?;
        }
        Ok(sieve.tally)
    }

    fn sieve(&self) -> Sieve<'_> {
        let layout = &self.layout;
        let mut sieve = Sieve::new(layout, &self.selection);
        (1..layout.header.line.unwrap_or(layout.first_line))
            .for_each(|line| sieve.tally.ignore(Ignored::Preamble, line));
        sieve
    }

    /// Takes the chunk that starts on `line`, and gives the line after it.
    fn sift(
        &self,
        sieve: &mut Sieve<'_>,
        mut chunk: Parsed,
        line: u64,
        blocks: &mut Regrouper,
    ) -> Result<u64> {
        let end = line + u64::from(chunk.lines);
        if let Some(fatal) = &chunk.fatal {
            return Err(fatal.at_line(end).at(&self.input.source));
        }
        blocks.cells = std::mem::take(&mut chunk.cells).into();
        sieve.sift(chunk, line, blocks);
        Ok(end)
    }
}
