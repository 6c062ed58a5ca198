//! Reads named columns of numbers from a table, as loggers and spreadsheets really save it.
//!
//! The separator, decimal mark, encoding and header are detected, and a [`Format`] settles what
//! is ambiguous. Rows are streamed in [`Block`]s that depend only on the surviving rows: never on
//! the form of the file, or on the number of threads. A [`Source`] may be several files, and
//! [`RowRules`] choose among a log's rows.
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

pub use celm_data::{
    BLOCK_ROWS, Block, DecimalMark, Filter, Format, MAX_LINE_BYTES, Place, RowRules, Selection,
    Separator, Settled, Skipped, Source, Summary, Table, UnnamedColumn,
};
