//! Reads named columns of numbers from a table, as loggers and spreadsheets really save it.
//!
//! Programs should use `elm-host-trainer`, whose interface is stable.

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

pub use guess::survey;

use celm_base::error::{Error, ErrorKind};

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
