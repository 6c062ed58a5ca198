//! The flags of every command that reads a data file.

use elm_host_trainer::data::{DecimalMark, Format, Separator, Source, UnnamedColumn};
use std::path::PathBuf;

/// The files and patterns on a command line, if there are any.
pub fn source(paths: &[PathBuf]) -> Option<Source> {
    let sources = paths.iter().map(|path| Source::matching("", path));
    (!paths.is_empty()).then(|| Source::several(sources))
}

#[derive(clap::Args)]
#[command(next_help_heading = "If the data file is ambiguous")]
pub struct DataFlags {
    /// What stands between cells: one mark, tab, spaces or aligned
    #[arg(long, value_name = "MARK")]
    separator: Option<Separator>,
    /// The decimal mark: . or ,
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// The encoding, such as shift_jis or windows-1251
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// The line that names the columns, counted from 1
    #[arg(long, value_name = "N")]
    header_line: Option<u64>,
    /// Where the extra cell is, if rows are one longer than the header: first or last
    #[arg(long, value_name = "SIDE")]
    unnamed_column: Option<UnnamedColumn>,
    /// The share of rows that may be unreadable [default: 0.1]
    #[arg(long, value_name = "SHARE")]
    max_skipped: Option<f64>,
}

impl DataFlags {
    pub fn format(&self) -> Format {
        let mut format = Format::default();
        format.separator = self.separator;
        format.decimal = self.decimal;
        format.encoding.clone_from(&self.encoding);
        format.header_line = self.header_line;
        format.unnamed_column = self.unnamed_column;
        format.max_skipped = self.max_skipped;
        format
    }
}
