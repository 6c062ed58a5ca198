//! Reads named columns of numbers from a table, as loggers and spreadsheets really save it.
//!
//! Programs should use `elm-host-trainer`, whose interface is stable.

mod block;
mod cells;
mod chunks;
mod column;
mod decimal;
mod echo;
mod error;
mod filter;
mod format;
mod header;
mod input;
mod labels;
mod layout;
mod mismatch;
mod number;
mod pairs;
mod parsed;
mod part;
mod pipe;
mod readings;
mod records;
mod rows;
mod rules;
mod selection;
mod settled;
mod sieve;
mod source;
mod summary;
mod table;
mod tally;
mod text;
mod totals;
mod workbook;

pub use block::{BLOCK_ROWS, Block, Place};
pub use error::MAX_LINE_BYTES;
pub use filter::Filter;
pub use format::{DecimalMark, Format, Separator, UnnamedColumn};
pub use input::Input;
pub use rules::RowRules;
pub use selection::Selection;
pub use settled::Settled;
pub use source::Source;
pub use summary::{Skipped, Summary};
pub use table::Table;
