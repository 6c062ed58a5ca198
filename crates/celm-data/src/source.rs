//! Where rows come from, and reading its bytes more than once.

use super::{MAX_LINE_BYTES, data_error, line_too_long};
use celm_base::error::{Error, Result};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// A table of data: a file, or something in memory. Cloning is cheap.
#[derive(Clone)]
pub struct Source {
    name: PathBuf,
    /// `None` for the file called `name`.
    bytes: Option<Arc<[u8]>>,
}

impl Source {
    /// A file or a pipe. The path `-` is the standard input.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self {
            name: path.into(),
            bytes: None,
        }
    }

    /// The contents of a file, which messages call `name`.
    pub fn bytes(name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self {
            name: name.into(),
            bytes: Some(bytes.into()),
        }
    }

    /// Rows of numbers under the given headers. Every value reads back to the same bits.
    pub fn rows(
        headers: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = impl AsRef<[f64]>>,
    ) -> Self {
        let quote = |header: &str| format!("\"{}\"", header.replace('"', "\"\""));
        let headers: Vec<_> = headers
            .iter()
            .map(|header| quote(header.as_ref()))
            .collect();
        let mut text = headers.join(",").into_bytes();
        for row in rows {
            for (index, value) in row.as_ref().iter().enumerate() {
                text.push(if index == 0 { b'\n' } else { b',' });
                // Writing to a vector cannot fail.
                let _ = write!(text, "{value:e}");
            }
        }
        text.push(b'\n');
        Self::bytes("rows in memory", text)
    }

    /// The file, unless the table is in memory.
    #[must_use]
    pub fn path(&self) -> Option<&Path> {
        self.bytes.is_none().then_some(&self.name)
    }

    pub(super) fn open(&self) -> Result<Store> {
        if let Some(bytes) = &self.bytes {
            return Ok(Store::Memory(Arc::clone(bytes)));
        }
        if self.name == Path::new("-") {
            return self.spool(io::stdin().lock());
        }
        let failed = |cause| self.read_error(&cause);
        let file = File::open(&self.name).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        if metadata.is_file() {
            Ok(Store::File {
                file: Mutex::new(file),
                length: metadata.len(),
            })
        } else {
            self.spool(file)
        }
    }

    /// Copies a pipe to a nameless temporary file, as it can be read only once.
    fn spool(&self, mut pipe: impl Read) -> Result<Store> {
        let failed = |cause| Error::io("keep a temporary copy of", &self.name, &cause);
        let mut file = tempfile::tempfile().map_err(failed)?;
        let mut buffer = vec![0; 1 << 16];
        let (mut length, mut line, mut line_length) = (0, 1, 0);
        loop {
            let bytes = match pipe.read(&mut buffer) {
                Ok(0) => {
                    return Ok(Store::File {
                        file: Mutex::new(file),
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

    pub(super) fn changed_error(&self) -> Error {
        data_error("the file changed while it was being read; work on a copy").at(self)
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

/// An open source. Its length is fixed, so every pass over a growing log sees the same rows.
pub(super) enum Store {
    Memory(Arc<[u8]>),
    File { file: Mutex<File>, length: u64 },
}

impl Store {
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
            Store::File { file, length } => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(self.position))?;
                (&mut *file).take(length - self.position).read(buffer)?
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}
