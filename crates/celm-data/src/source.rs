//! Where rows come from, and reading its bytes more than once.

use super::error::{MAX_LINE_BYTES, data_error, line_too_long};
use super::pipe::Pipe;
use celm_base::error::{Error, Result};
use glob::{MatchOptions, Pattern};
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// A table of data: a file, something in memory, or several of those. Cloning is cheap.
#[derive(Clone)]
pub struct Source {
    name: PathBuf,
    contents: Contents,
}

#[derive(Clone)]
enum Contents {
    File,
    Bytes(Arc<[u8]>),
    Numbers(Arc<Numbers>),
    /// A glob, whose folder is escaped.
    Pattern(String),
    Several(Arc<[Source]>),
}

/// Rows in memory, which need not be as long as the header.
pub(super) struct Numbers {
    pub headers: Vec<String>,
    pub values: Vec<f64>,
    /// Where each row starts in `values`, and where the last one ends.
    pub bounds: Vec<usize>,
    /// For each column of text, by its place: the labels that its values count among.
    pub labels: BTreeMap<usize, Vec<String>>,
}

impl Numbers {
    /// The text that `value` stands for, if its column holds text.
    pub fn label(&self, column: usize, value: f64) -> Option<&str> {
        let label = self.labels.get(&column)?.get(value as usize);
        Some(label.filter(|_| value >= 0.0).map_or("", String::as_str))
    }

    /// Stands in for the bytes of a file.
    pub fn hash(&self, hash: &mut Sha256) {
        hash.update(self.headers.join("\0"));
        for label in self.labels.values().flatten() {
            hash.update(format!("\0{label}"));
        }
        self.values
            .iter()
            .for_each(|value| hash.update(value.to_le_bytes()));
    }
}

impl Source {
    /// A file or a pipe. The path `-` is the standard input.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self {
            name: path.into(),
            contents: Contents::File,
        }
    }

    /// The contents of a file, which messages call `name`.
    pub fn bytes(name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self {
            name: name.into(),
            contents: Contents::Bytes(bytes.into()),
        }
    }

    /// Rows of numbers under the given headers. Messages count the headers as line 1.
    pub fn rows(
        headers: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = impl AsRef<[f64]>>,
    ) -> Self {
        Self::labelled_rows(headers, rows, BTreeMap::new())
    }

    /// As [`rows`](Self::rows), with columns of text for groups, runs and comparisons.
    ///
    /// `labels` has the texts of each such column, under its place. The column's numbers then
    /// count among those texts from 0, and any other number is an empty cell.
    pub fn labelled_rows(
        headers: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = impl AsRef<[f64]>>,
        labels: BTreeMap<usize, Vec<String>>,
    ) -> Self {
        let headers = headers.iter().map(|name| name.as_ref().into()).collect();
        let (mut values, mut bounds) = (Vec::new(), vec![0]);
        for row in rows {
            values.extend_from_slice(row.as_ref());
            bounds.push(values.len());
        }
        Self {
            name: "rows in memory".into(),
            contents: Contents::Numbers(Arc::new(Numbers {
                headers,
                values,
                bounds,
                labels,
            })),
        }
    }

    /// The files that `pattern` matches from `folder`, in the order of their names. It may hold
    /// `*`, `?`, `[a-z]` and `**`. The name of a file that exists is never taken for a pattern.
    pub fn matching(folder: impl AsRef<Path>, pattern: impl AsRef<Path>) -> Self {
        let (folder, pattern) = (folder.as_ref(), pattern.as_ref());
        let name = folder.join(pattern);
        if name.exists() || !pattern.to_string_lossy().contains(['*', '?', '[']) {
            return Self::file(name);
        }
        let glob = Path::new(&Pattern::escape(&folder.to_string_lossy())).join(pattern);
        let contents = Contents::Pattern(glob.to_string_lossy().into_owned());
        Self { name, contents }
    }

    /// One source after another. Each starts a run, and may have its own form and order of columns.
    pub fn several(sources: impl IntoIterator<Item = Self>) -> Self {
        let sources: Arc<[Self]> = sources.into_iter().collect();
        let mut names: Vec<_> = sources.iter().take(4).map(Self::to_string).collect();
        match sources.len() {
            0 => names.push("an empty list".into()),
            1 => return sources[0].clone(),
            2..=4 => {}
            count => names[3] = format!("and {} more", count - 3),
        }
        Self {
            name: names.join(", ").into(),
            contents: Contents::Several(sources),
        }
    }

    /// Each single source that this one stands for. A file that is named twice comes once.
    ///
    /// # Errors
    /// If there is none, or a pattern is malformed or matches no file.
    pub fn files(&self) -> Result<Vec<Self>> {
        let mut files = Vec::new();
        match &self.contents {
            Contents::Several(sources) => {
                for source in sources.iter() {
                    files.extend(source.files()?);
                }
            }
            Contents::Pattern(pattern) => {
                // Hidden files are the droppings of editors and of macOS.
                let mut options = MatchOptions::new();
                options.require_literal_leading_dot = true;
                let malformed = |cause: glob::PatternError| {
                    data_error(format!("this is no file, and no pattern: {}", cause.msg)).at(self)
                };
                for path in glob::glob_with(pattern, options).map_err(malformed)? {
                    let path = path.map_err(|at| Error::io("list", at.path(), at.error()))?;
                    files.extend((!path.is_dir()).then(|| Self::file(path)));
                }
            }
            _ => return Ok(vec![self.clone()]),
        }
        let mut seen = HashSet::new();
        files.retain(|file| file.identity().is_none_or(|path| seen.insert(path)));
        match files.is_empty() {
            true => Err(data_error("no file matches").at(self)),
            false => Ok(files),
        }
    }

    /// This source without the files of `other`, unless it has none besides.
    ///
    /// # Errors
    /// As for [`files`](Self::files).
    pub fn without(&self, other: &Self) -> Result<Self> {
        let taken: HashSet<_> = other.files()?.iter().filter_map(Self::identity).collect();
        let is_free = |file: &Self| file.identity().is_none_or(|path| !taken.contains(&path));
        let (free, shared): (Vec<_>, Vec<_>) = self.files()?.into_iter().partition(is_free);
        Ok(match free.is_empty() || shared.is_empty() {
            true => self.clone(),
            false => Self::several(free),
        })
    }

    fn identity(&self) -> Option<PathBuf> {
        self.path()?.canonicalize().ok()
    }

    /// The file, if the table is one file.
    #[must_use]
    pub fn path(&self) -> Option<&Path> {
        matches!(self.contents, Contents::File).then_some(&self.name)
    }

    pub(super) fn open(&self) -> Result<Opened> {
        Ok(match &self.contents {
            Contents::Numbers(numbers) => Opened::Numbers(Arc::clone(numbers)),
            Contents::Bytes(bytes) => Opened::Bytes(Store::Memory(Arc::clone(bytes))),
            Contents::File => Opened::Bytes(self.open_file()?),
            _ => return Err(data_error("one file is needed here").at(self)),
        })
    }

    /// The source as a pipe, if it is one.
    pub(super) fn pipe(&self) -> Option<Pipe> {
        match self.path()? {
            path if path == Path::new("-") => Some(Pipe::new(io::stdin())),
            path if path.is_file() || path.is_dir() => None,
            path => File::open(path).ok().map(Pipe::new),
        }
    }

    fn open_file(&self) -> Result<Store> {
        if self.name == Path::new("-") {
            return self.spool(io::stdin().lock());
        }
        let failed = |cause| self.read_error(&cause);
        let file = File::open(&self.name).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        if metadata.is_file() {
            Ok(Store::File {
                file: Mutex::new(Some(file)),
                path: Some(self.name.clone()),
                length: metadata.len(),
            })
        } else {
            self.spool(file)
        }
    }

    /// Copies a pipe to a nameless temporary file, as it can be read only once.
    pub(super) fn spool(&self, mut pipe: impl Read) -> Result<Store> {
        let failed = |cause| Error::io("keep a temporary copy of", &self.name, &cause);
        let mut file = tempfile::tempfile().map_err(failed)?;
        let mut buffer = vec![0; 1 << 16];
        let (mut length, mut line, mut line_length) = (0, 1, 0);
        loop {
            let bytes = match pipe.read(&mut buffer) {
                Ok(0) => {
                    return Ok(Store::File {
                        file: Mutex::new(Some(file)),
                        path: None,
                        length,
                    });
                }
                Ok(count) => &buffer[..count],
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                Err(cause) => return Err(self.read_error(&cause)),
            };
            line += memchr::memchr_iter(b'\n', bytes).count() as u64;
            line_length = match memchr::memrchr2(b'\n', b'\r', bytes) {
                Some(end) => bytes.len() - end,
                None => line_length + bytes.len(),
            };
            // An endless line must not fill the disk. UTF-16 takes twice the bytes.
            if line_length > 4 * MAX_LINE_BYTES {
                return Err(line_too_long(line).at(self));
            }
            file.write_all(bytes).map_err(failed)?;
            length += bytes.len() as u64;
        }
    }

    pub(super) fn read_error(&self, cause: &io::Error) -> Error {
        Error::io("read", &self.name, cause)
    }
}

impl<P: AsRef<Path> + ?Sized> From<&P> for Source {
    fn from(path: &P) -> Self {
        Self::file(path.as_ref())
    }
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        Self::file(path)
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.path() {
            Some(path) if path == Path::new("-") => f.write_str("standard input"),
            _ => self.name.display().fmt(f),
        }
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Source").field(&self.name).finish()
    }
}

pub(super) enum Opened {
    Bytes(Store),
    Numbers(Arc<Numbers>),
}

/// A source's bytes. Their length is fixed, so every pass over a growing log sees the same rows.
pub(super) enum Store {
    Memory(Arc<[u8]>),
    File {
        file: Mutex<Option<File>>,
        /// Where to open it again. A pipe's copy has no name.
        path: Option<PathBuf>,
        length: u64,
    },
}

impl Store {
    /// Closes the file until it is next read, as a process may hold only so many open.
    pub fn rest(&self) {
        if let Self::File {
            file,
            path: Some(_),
            ..
        } = self
        {
            *file.lock().unwrap_or_else(PoisonError::into_inner) = None;
        }
    }

    pub fn length(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { length, .. } => *length,
        }
    }

    pub fn reader(&self) -> StoreReader<'_> {
        StoreReader {
            store: self,
            position: 0,
        }
    }
}

pub(super) struct StoreReader<'a> {
    store: &'a Store,
    position: u64,
}

impl Read for StoreReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.store {
            Store::Memory(bytes) => (&bytes[self.position as usize..]).read(buffer)?,
            Store::File { file, path, length } => {
                let mut open = file.lock().unwrap_or_else(PoisonError::into_inner);
                let file = match &mut *open {
                    Some(file) => file,
                    closed => closed.insert(File::open(path.clone().unwrap_or_default())?),
                };
                file.seek(SeekFrom::Start(self.position))?;
                file.take(length - self.position).read(buffer)?
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}
