//! An open table, and passes over its rows.

use super::block::{Block, Regrouper};
use super::chunks::{Chunks, shorten_erased_tail};
use super::layout::Layout;
use super::rows::Parser;
use super::source::Store;
use super::summary::{Ignored, Summary, Tally};
use super::{DecimalMark, Format, MAX_LINE_BYTES, Selection, Source};
use super::{data_error, decimal, header, text};
use celm_base::error::Result;
use encoding_rs::Encoding;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use std::io::Read;
use std::sync::OnceLock;

/// Chunks in flight at once: about 2 MiB of text, which bounds the memory of a pass.
const BATCH_CHUNKS: usize = 16;
/// The text in which the header is sought. It holds a line that is past the limit.
const HEAD_BYTES: usize = MAX_LINE_BYTES + (256 << 10);

/// The selected columns of a source whose form has been detected. It can be read any number of
/// times, in bounded memory, on the threads of the current rayon pool.
pub struct Table {
    text: Text,
    selection: Selection,
    layout: Layout,
    detected: String,
    /// The SHA-256 and the checksum of the first pass.
    first_pass: OnceLock<(String, u64)>,
}

/// An open source, and its encoding.
struct Text {
    source: Source,
    store: Store,
    encoding: Option<&'static Encoding>,
}

impl Text {
    /// Also gives the head of the text.
    fn open(source: &Source, format: &Format) -> Result<(Self, Vec<u8>)> {
        format.check()?;
        let store = source.open()?;
        let failed = |cause| source.read_error(&cause);
        let mut head = Vec::new();
        store
            .reader()
            .take(8)
            .read_to_end(&mut head)
            .map_err(failed)?;
        let encoding = text::encoding_of(&head, format).map_err(|error| error.at(source))?;
        head.clear();
        let mut reader = text::reader(&store, encoding, None).take(HEAD_BYTES as u64);
        reader.read_to_end(&mut head).map_err(failed)?;
        drop(reader);
        // With no line before it, a run of zeros is no tail.
        if memchr::memchr2(b'\n', b'\r', &head).is_some() {
            shorten_erased_tail(&mut head);
        }
        Ok((
            Self {
                source: source.clone(),
                store,
                encoding,
            },
            head,
        ))
    }

    /// The text from the first row on.
    fn chunks<'a>(
        &'a self,
        layout: &Layout,
        hash: Option<&'a mut Sha256>,
    ) -> Result<impl Iterator<Item = Result<Vec<u8>>> + Send + use<'a>> {
        let failed = |cause| self.source.read_error(&cause);
        let reader = text::reader(&self.store, self.encoding, hash);
        let chunks = Chunks::new(reader, layout.offset, layout.separator).map_err(failed)?;
        Ok(chunks.map(move |chunk| chunk.map_err(failed)))
    }
}

impl Table {
    /// Detects the form of `source` and finds the selected columns in it.
    ///
    /// # Errors
    /// If it cannot be read, lacks a column, or is ambiguous.
    pub fn open(source: &Source, selection: &Selection) -> Result<Self> {
        Self::open_with(source, &selection.format, |_| Ok(selection.clone()))
    }

    /// Like [`open`](Self::open), for a caller that selects from the head of the text.
    #[doc(hidden)]
    pub fn open_with(
        source: &Source,
        format: &Format,
        select: impl FnOnce(&[u8]) -> Result<Selection>,
    ) -> Result<Self> {
        let (text, head) = Text::open(source, format)?;
        let detect = || {
            let selection = select(&head)?;
            if selection.columns.is_empty() {
                return Err(data_error("no column is selected"));
            }
            let mut layout = Layout::new(&head, header::find(&head, &selection)?, &selection)?;
            if format.decimal.is_none() {
                layout.spelling = decimal::detect(&layout, text.chunks(&layout, None)?)?;
            }
            Ok((selection, layout))
        };
        let (selection, layout) = detect().map_err(|error| error.at(source))?;
        let detected = describe(&layout, text.encoding, &head);
        Ok(Self {
            text,
            selection,
            layout,
            detected,
            first_pass: OnceLock::new(),
        })
    }

    /// The size of the file in bytes.
    #[must_use]
    pub fn bytes(&self) -> u64 {
        self.text.store.length()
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
    pub fn read_batches(&self, mut visit: impl FnMut(Vec<Block>) -> Result<()>) -> Result<Summary> {
        let (layout, source) = (&self.layout, &self.text.source);
        let mut hash = self.first_pass.get().is_none().then(Sha256::new);
        let mut chunks = self.text.chunks(layout, hash.as_mut())?;
        let mut next_batch = || {
            chunks
                .by_ref()
                .take(BATCH_CHUNKS)
                .collect::<Result<Vec<_>>>()
        };
        let parser = Parser::new(layout, &self.selection);
        let mut blocks = Regrouper::new(layout.columns.len());
        let mut tally = Tally::new(layout.columns.len());
        (1..layout.header.line.unwrap_or(layout.first_line))
            .for_each(|line| tally.ignore(Ignored::Preamble, line));
        let mut line = layout.first_line;
        let mut batch = next_batch()?;
        while !batch.is_empty() {
            let parse = || {
                batch
                    .par_iter()
                    .map(|chunk| parser.parse(chunk))
                    .collect::<Vec<_>>()
            };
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
        }
        drop(chunks);
        let digest = || format!("{:x}", hash.unwrap_or_default().finalize());
        let (sha256, checksum) = self.first_pass.get_or_init(|| (digest(), tally.checksum));
        if *checksum != tally.checksum {
            return Err(source.changed_error());
        }
        Ok(tally.into_summary(Summary {
            source: source.to_string(),
            sha256: sha256.clone(),
            detected: self.detected.clone(),
            warnings: layout.warnings.clone(),
            ..Summary::default()
        }))
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Table({}: {})", self.text.source, self.detected)
    }
}

fn describe(layout: &Layout, encoding: Option<&'static Encoding>, head: &[u8]) -> String {
    let is_utf8 = std::str::from_utf8(&head[..layout.offset]).is_ok();
    let mut parts = vec![
        encoding
            .map_or(if is_utf8 { "UTF-8" } else { "Latin-1" }, Encoding::name)
            .to_owned(),
        format!("separated by {}", layout.separator.in_words()),
        match layout.spelling.mark {
            DecimalMark::Point => "decimal point".to_owned(),
            DecimalMark::Comma => "decimal comma".to_owned(),
        },
        layout.header.line.map_or("no header".to_owned(), |line| {
            format!("header on line {line}")
        }),
    ];
    parts.extend(layout.units_line.map(|first| match layout.first_line - 1 {
        last if last > first => format!("units on lines {first}-{last}"),
        _ => format!("units on line {first}"),
    }));
    parts.join(", ")
}
