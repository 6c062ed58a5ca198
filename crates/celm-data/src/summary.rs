//! What was detected, and which lines were left out.

use super::error::count;
use super::rules::Rule;
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// Skipped rows, and ranges of other lines, that are kept by number.
pub(super) const LISTED: usize = 1000;
/// Those that a message spells out.
pub(super) const SHOWN: usize = 10;

/// An account of one pass over a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The file's name, or the names and patterns of several.
    pub source: String,
    /// SHA-256 of the file's bytes, or of the headers and numbers in memory, in hex. For several
    /// files it is that of their hashes in order, each followed by a line feed.
    pub sha256: String,
    /// The number of rows that are readable, and that no rule removed.
    pub rows: u64,
    /// The least and greatest value of each selected column. Zeros if there are no rows.
    pub ranges: Vec<[f64; 2]>,
    /// The file's form in words: encoding, separator, decimal mark and header.
    pub detected: String,
    /// The lines that are not data, in words: comments, repeated headers and the like.
    pub ignored: Vec<String>,
    /// The number of unreadable rows.
    pub skipped_rows: u64,
    /// The first thousand unreadable rows.
    pub skipped: Vec<Skipped>,
    /// What the user should check, the unreadable rows included. Each starts with the file's name.
    pub warnings: Vec<String>,
    /// The number of runs that those rows are in.
    pub runs: u64,
    /// For each key of `[rows]` that is set, the rows that it removed. `fill` removes those with
    /// nothing yet to repeat. A row counts once: first for `keep`, then `missing`, `fill` and `settled`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub removed: BTreeMap<&'static str, u64>,
    /// The number of empty cells that `fill` gave a number.
    pub filled_cells: u64,
    /// The account of each file, if there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Summary>,
}

/// A data row that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// The file's name, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Counted from 1.
    pub line: u64,
    /// For example "`p1` is empty".
    pub reason: String,
}

impl Summary {
    pub(super) fn of_several(source: String, files: Vec<Self>) -> Self {
        let (mut all, mut hash) = (Self::default(), Sha256::new());
        all.ranges.clone_from(&files[0].ranges);
        for file in &files {
            hash.update(format!("{}\n", file.sha256));
            for (range, &[low, high]) in all.ranges.iter_mut().zip(&file.ranges) {
                *range = match (all.rows, file.rows) {
                    (_, 0) => *range,
                    (0, _) => [low, high],
                    _ => [range[0].min(low), range[1].max(high)],
                };
            }
            all.rows += file.rows;
            all.runs += file.runs;
            all.skipped_rows += file.skipped_rows;
            all.filled_cells += file.filled_cells;
            for (rule, rows) in &file.removed {
                *all.removed.entry(rule).or_default() += rows;
            }
            let name = &file.source;
            let ignored = file.ignored.iter().map(|what| format!("{what} in {name}"));
            all.ignored.extend(ignored);
            let skipped = file.skipped.iter().take(LISTED - all.skipped.len());
            all.skipped.extend(skipped.map(|row| Skipped {
                file: Some(name.clone()),
                ..row.clone()
            }));
            all.warnings.extend_from_slice(&file.warnings);
        }
        Self {
            source,
            sha256: format!("{:x}", hash.finalize()),
            detected: count(files.len() as u64, "file"),
            files,
            ..all
        }
    }

    /// The account of each file, though there be only one.
    #[must_use]
    pub fn each_file(&self) -> &[Self] {
        match self.files.is_empty() {
            true => std::slice::from_ref(self),
            false => &self.files,
        }
    }

    /// What each rule did, such as "`missing` removed 4 rows, `keep` removed 0 rows". `None` if no
    /// rule is set.
    #[must_use]
    pub fn rules_in_words(&self) -> Option<String> {
        let words = Rule::ALL.into_iter().filter_map(|rule| {
            let removed = format!("removed {}", count(*self.removed.get(rule.key())?, "row"));
            Some(match rule {
                Rule::Fill => {
                    let filled = count(self.filled_cells, "cell");
                    format!("`fill` filled {filled} and {removed}")
                }
                _ => format!("`{}` {removed}", rule.key()),
            })
        });
        (!self.removed.is_empty()).then(|| words.collect::<Vec<_>>().join(", "))
    }

    fn write_line(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.source, count(self.rows, "row"))?;
        if self.runs > 1 {
            write!(f, " in {}", count(self.runs, "run"))?;
        }
        write!(f, " ({})", self.detected)?;
        if !self.ignored.is_empty() && self.files.is_empty() {
            write!(f, "; passed over {}", self.ignored.join(", "))?;
        }
        Ok(())
    }
}

impl std::fmt::Display for Summary {
    /// What was read, and how. The [`warnings`](Self::warnings) are left to the caller.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.write_line(f)?;
        for file in self.files.iter().take(SHOWN) {
            f.write_str("\n  ")?;
            file.write_line(f)?;
        }
        if self.files.len() > SHOWN {
            write!(f, "\n  and {} more", self.files.len() - SHOWN)?;
        }
        let rules = self.rules_in_words();
        rules.map_or(Ok(()), |rules| write!(f, "\n  [rows]: {rules}"))
    }
}
