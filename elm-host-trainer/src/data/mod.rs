//! Reads named columns of numbers from a table, as loggers and spreadsheets really save it.
//!
//! The separator, decimal mark, encoding and header are detected, and a [`Format`] settles what
//! is ambiguous. Rows are streamed in [`Block`]s that depend only on the surviving rows: never on
//! the form of the file, or on the number of threads.
//!
//! ```
//! use elm_host_trainer::data::{Selection, Source, Table};
//!
//! let log = "Bench 4\ntime;Flow;Duty\ns;L/min;%\n0;1,5;20\n1;n/a;30\n2;2,25;40\n";
//! let source = Source::bytes("log.csv", log.as_bytes());
//! let table = Table::open(&source, &Selection::new(["duty", "flow"]))?;
//! let mut values = Vec::new();
//! let summary = table.read(|block| {
//!     values.extend_from_slice(block.values());
//!     Ok(())
//! })?;
//! assert_eq!(values, [20.0, 1.5, 40.0, 2.25]);
//! assert_eq!(summary.skipped[0].line, 5);
//! # Ok::<(), elm_host_trainer::Error>(())
//! ```

mod block;
mod cells;
mod chunks;
mod decimal;
mod format;
mod guess;
mod header;
mod layout;
mod mismatch;
mod number;
mod records;
mod rows;
mod selection;
mod source;
mod summary;
mod table;
mod text;

pub use block::{BLOCK_ROWS, Block};
pub use format::{DecimalMark, Format, Separator, UnnamedColumn};
pub use selection::Selection;
pub use source::Source;
pub use summary::{Skipped, Summary};
pub use table::Table;

pub(crate) use guess::survey;
pub(crate) use text::{decode_whole, excerpt};

use crate::error::{Error, ErrorKind};

/// The longest line of a data file, in bytes.
pub const MAX_LINE_BYTES: usize = 1 << 20;

fn data_error(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Data, message)
}

fn line_too_long(line: u64) -> Error {
    data_error(format!(
        "line {line} is longer than the limit of 1 MiB per data line"
    ))
}

/// How to give a setting of [`Format`], in a spec and on the command line.
fn setting(key: &str, value: &str) -> String {
    let flag = key.replace('_', "-");
    format!("`{key} = {value}` under [csv] in the spec (or --{flag} {value})")
}
