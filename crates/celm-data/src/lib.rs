//! Reads named columns of numbers from a table, as loggers and spreadsheets really save it.
//!
//! Programs should use `elm-host-trainer`, whose interface is stable.

mod block;
mod cells;
mod chunks;
mod decimal;
mod error;
mod format;
mod header;
mod input;
mod layout;
mod mismatch;
mod number;
mod pairs;
mod readings;
mod records;
mod rows;
mod selection;
mod source;
mod summary;
mod table;
mod text;
mod totals;
mod workbook;

pub use block::{BLOCK_ROWS, Block};
pub use error::MAX_LINE_BYTES;
pub use format::{DecimalMark, Format, Separator, UnnamedColumn};
pub use input::Input;
pub use selection::Selection;
pub use source::Source;
pub use summary::{Skipped, Summary};
pub use table::Table;
