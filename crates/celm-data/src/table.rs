//! An open table, and passes over its rows.

use super::block::{Block, Regrouper};
use super::error::data_error;
use super::input::Input;
use super::part::Part;
use super::pipe::MOST_HELD;
use super::source::{Opened, Store};
use super::{Selection, Source, Summary, echo, workbook};
use celm_base::error::Result;
use rayon::prelude::*;
use std::sync::{Arc, Mutex};

/// A live pipe that has had no readable row in so many lines is refused.
const MOST_LINES_BEFORE_A_ROW: usize = 100;

/// The selected columns of a source whose form has been detected. It can be read any number of
/// times, in bounded memory, on the threads of the current rayon pool.
pub struct Table {
    source: Source,
    /// One for each file. There is at least one.
    parts: Vec<Part>,
    width: usize,
}

impl Table {
    /// Detects the form of each file of `source`, and finds the selected columns in it.
    ///
    /// # Errors
    /// If one cannot be read, lacks a column or is ambiguous, or two give a column different units.
    pub fn open(source: &Source, selection: &Selection) -> Result<Self> {
        let files = source.files()?;
        let first = Input::open(&files[0], &selection.format)?;
        Self::select(source, first, &files[1..], selection)
    }

    /// Like [`open`](Self::open), but the rows of a pipe that stays open are passed on as they
    /// come. Its form is then detected from the lines up to the first row, and it can be read once.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn follow(source: &Source, selection: &Selection) -> Result<Self> {
        selection.format.check()?;
        let Some(mut pipe) = source.pipe() else {
            return Self::open(source, selection);
        };
        let of = |store| {
            let input = Input::of(source, Opened::Bytes(store), &selection.format)?;
            Self::select(source, input, &[], selection)
        };
        while pipe
            .hold_more()
            .map_err(|cause| source.read_error(&cause))?
        {
            let held = pipe.held();
            if workbook::MAGIC.iter().any(|magic| held.starts_with(magic)) {
                break;
            }
            let lines = &held[..memchr::memrchr2(b'\n', b'\r', held).map_or(0, |end| end + 1)];
            let start = of(Store::Memory(lines.into()));
            match start.and_then(|table| table.read(|_| Ok(()))) {
                Ok(summary) if summary.rows > 0 => {
                    let mut table = of(Store::Memory(lines.into()))?;
                    table.parts[0].pipe = Mutex::new(Some(pipe.release()));
                    return Ok(table);
                }
                _ if held.len() >= MOST_HELD => break,
                Err(error)
                    if memchr::memchr_iter(b'\n', lines).count() > MOST_LINES_BEFORE_A_ROW =>
                {
                    return Err(error);
                }
                _ => {}
            }
        }
        of(source.spool(pipe.into_whole())?)
    }

    /// Like [`open`](Self::open), for a caller that has looked at the first file's columns.
    #[doc(hidden)]
    pub fn select(
        source: &Source,
        first: Input,
        others: &[Source],
        selection: &Selection,
    ) -> Result<Self> {
        let mut parts = vec![Part::new(first, selection)?];
        for file in others {
            let part = Part::new(Input::open(file, &selection.format)?, selection)?;
            part.rest();
            parts.push(part);
        }
        if let (Some(error), true) = (
            &parts[0].lacks_run,
            parts.iter().all(|part| part.lacks_run.is_some()),
        ) {
            return Err(error.clone());
        }
        let table = Self {
            source: source.clone(),
            parts,
            width: selection.columns.len(),
        };
        (0..table.width).try_for_each(|column| table.check_unit(column))?;
        Ok(table)
    }

    /// The files that give a column a unit, with that unit.
    fn given_units(&self, column: usize) -> impl Iterator<Item = (&Source, &str)> {
        self.parts.iter().filter_map(move |part| {
            let unit = part.layout.columns[column].unit.as_deref()?;
            Some((&part.input.source, unit))
        })
    }

    fn check_unit(&self, column: usize) -> Result<()> {
        let mut units = self.given_units(column);
        let (first, name) = (units.next(), &self.parts[0].layout.columns[column].name);
        match first.and_then(|first| Some((first, units.find(|other| other.1 != first.1)?))) {
            Some(((file, unit), (other_file, other))) => Err(data_error(format!(
                "{other_file}: `{name}` is in `{other}` here and in `{unit}` in {file}\n\
                 help: units are not converted, so give the column the same one in every file"
            ))),
            None => Ok(()),
        }
    }

    /// The size of the files in bytes.
    #[must_use]
    pub fn bytes(&self) -> u64 {
        self.parts.iter().map(Part::bytes).sum()
    }

    /// The header of each selected column, as the first file spells it.
    pub fn headers(&self) -> impl Iterator<Item = &str> {
        let columns = &self.parts[0].layout.columns[..self.width];
        columns.iter().map(|column| column.header.as_str())
    }

    /// The name of every column, for [`Block::cells`].
    ///
    /// # Errors
    /// If the files differ in them.
    pub fn all_headers(&self) -> Result<Vec<String>> {
        let names = echo::names(&self.parts[0].layout);
        match self
            .parts
            .iter()
            .find(|part| echo::names(&part.layout) != names)
        {
            Some(other) => {
                Err(data_error("its columns are not those of the first file")
                    .at(&other.input.source))
            }
            None => Ok(names),
        }
    }

    /// The unit of each selected column, from a row of units or from its cells.
    pub fn units(&self) -> impl Iterator<Item = Option<&str>> {
        (0..self.width).map(|column| Some(self.given_units(column).next()?.1))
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
        let is_several = self.parts.len() > 1;
        let has_runs = is_several || self.parts[0].layout.run.is_some();
        let mut blocks = Regrouper::new(self.width, has_runs);
        let mut files = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            if is_several {
                blocks.start_file(Arc::new((index, part.input.source.to_string())));
            }
            files.push(part.read(&mut blocks, is_several, &mut visit)?);
        }
        let summary = match is_several {
            true => Summary::of_several(self.source.to_string(), files),
            false => files.remove(0),
        };
        if summary.rows == 0 && !self.parts[0].selection.keep_unreadable {
            let message = match summary.rules_in_words() {
                Some(rules) => format!("[rows] leaves no row: {rules}"),
                None => "there are no data rows below the headers".to_owned(),
            };
            return Err(data_error(message).at(&summary.source));
        }
        blocks.close();
        if !blocks.full.is_empty() {
            visit(blocks.full)?;
        }
        Ok(summary)
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Table({}: {})", self.source, self.parts[0].detected)
    }
}
