//! The wording that the reader's errors share.

use celm_base::error::{Error, ErrorKind};

/// The longest line of a data file, in bytes.
pub const MAX_LINE_BYTES: usize = 1 << 20;

pub(super) fn data_error(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Data, message)
}

pub(super) fn line_too_long(line: u64) -> Error {
    data_error(format!(
        "line {line} is longer than the limit of 1 MiB per data line"
    ))
}

/// How to give a setting of [`Format`](crate::Format), in a spec and on the command line.
pub(super) fn setting(key: &str, value: &str) -> String {
    let flag = key.replace('_', "-");
    format!("`{key} = {value}` under [csv] in the spec (or --{flag} {value})")
}

/// For example "1200 rows". A file's own numbers may have commas, so these have none.
pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
