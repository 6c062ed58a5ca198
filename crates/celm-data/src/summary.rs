//! What was detected, and which lines were left out.

use super::block::Block;
use super::error::{data_error, setting};
use celm_base::error::Result;
use serde::Serialize;

/// Skipped rows, and runs of other lines, that are kept by number.
const LISTED: usize = 1000;
/// Those that a message spells out.
const SHOWN: usize = 10;
const DEFAULT_MAX_SKIPPED: f64 = 0.1;
/// So many rows may be skipped by default, however short the file.
const ALWAYS_TOLERATED: u64 = 3;

/// An account of one pass over a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The file's name.
    pub source: String,
    /// SHA-256 of the file's bytes, or of the headers and numbers in memory, in hex.
    pub sha256: String,
    /// The number of readable rows.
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
}

/// A data row that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// Counted from 1.
    pub line: u64,
    /// For example "`p1` is empty".
    pub reason: String,
}

impl std::fmt::Display for Summary {
    /// What was read, and how. The [`warnings`](Self::warnings) are left to the caller.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}: {} ({})",
            self.source,
            count(self.rows, "row"),
            self.detected
        )?;
        if !self.ignored.is_empty() {
            write!(f, "; passed over {}", self.ignored.join(", "))?;
        }
        Ok(())
    }
}

pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A kind of line that is not data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ignored {
    Preamble,
    Comment,
    Blank,
    Restart,
    Totals,
}

const IGNORED_WORDS: [&str; 5] = [
    "text above the table",
    "comments",
    "empty rows",
    "a repeated header",
    "totals",
];

/// Line numbers as runs, of which only the first are kept.
#[derive(Clone, Default)]
struct Lines {
    runs: Vec<[u64; 2]>,
    total: u64,
}

impl Lines {
    fn add(&mut self, [first, last]: [u64; 2]) {
        self.total += last - first + 1;
        let room = self.runs.len() < LISTED;
        match self.runs.last_mut() {
            Some(run) if run[1] + 1 == first => run[1] = last,
            _ if room => self.runs.push([first, last]),
            _ => {}
        }
    }

    fn append(&mut self, later: &Self, lines_before: u64) {
        let total = self.total + later.total;
        later
            .runs
            .iter()
            .for_each(|run| self.add(run.map(|line| line + lines_before)));
        self.total = total;
    }

    fn in_words(&self, most_runs: usize) -> String {
        let runs = &self.runs[..self.runs.len().min(most_runs)];
        let word = |&[first, last]: &[u64; 2]| {
            if first == last {
                first.to_string()
            } else {
                format!("{first}-{last}")
            }
        };
        let list = runs.iter().map(word).collect::<Vec<_>>().join(", ");
        match self.total
            - runs
                .iter()
                .map(|[first, last]| last - first + 1)
                .sum::<u64>()
        {
            0 if self.total == 1 => format!("line {list}"),
            0 => format!("lines {list}"),
            more => format!("lines {list} and {more} more"),
        }
    }
}

/// The running account, of one chunk or of all so far.
pub(super) struct Tally {
    rows: u64,
    ranges: Vec<[f64; 2]>,
    /// Depends on every value and its place, to notice a file that changes between passes.
    pub checksum: u64,
    ignored: [Lines; IGNORED_WORDS.len()],
    skipped_lines: Lines,
    skipped: Vec<Skipped>,
    /// The last line, if it was read and has no line end.
    pub unended: Option<u64>,
    /// The first row that was read as data, though it could be a summary.
    pub doubtful: Option<u64>,
    /// How many of the skipped rows have an empty cell.
    pub gaps: u64,
}

impl Tally {
    pub fn new(width: usize) -> Self {
        Self {
            rows: 0,
            ranges: vec![[f64::INFINITY, f64::NEG_INFINITY]; width],
            checksum: 0,
            ignored: Default::default(),
            skipped_lines: Lines::default(),
            skipped: Vec::new(),
            unended: None,
            doubtful: None,
            gaps: 0,
        }
    }

    pub fn ignore(&mut self, what: Ignored, line: u64) {
        self.ignored[what as usize].add([line, line]);
    }

    pub fn skip(&mut self, line: u64, reason: String) {
        self.skipped_lines.add([line, line]);
        if self.skipped.len() < LISTED {
            self.skipped.push(Skipped { line, reason });
        }
    }

    pub fn measure(&mut self, rows: &Block) {
        for row in rows.rows().filter(|row| !row[0].is_nan()) {
            self.rows += 1;
            for (&value, [low, high]) in row.iter().zip(&mut self.ranges) {
                *low = if value < *low { value } else { *low };
                *high = if value > *high { value } else { *high };
                self.checksum = self.checksum.rotate_left(5).wrapping_add(value.to_bits());
            }
        }
    }

    pub fn append(&mut self, later: Self, lines_before: u64) {
        self.rows += later.rows;
        self.checksum = self.checksum.rotate_left(5).wrapping_add(later.checksum);
        for (range, [low, high]) in self.ranges.iter_mut().zip(later.ranges) {
            *range = [range[0].min(low), range[1].max(high)];
        }
        for (lines, later) in self.ignored.iter_mut().zip(&later.ignored) {
            lines.append(later, lines_before);
        }
        self.skipped_lines
            .append(&later.skipped_lines, lines_before);
        let moved = later.skipped.into_iter().map(|row| Skipped {
            line: row.line + lines_before,
            ..row
        });
        self.skipped.extend(moved.take(LISTED - self.skipped.len()));
        self.gaps += later.gaps;
        self.doubtful = self
            .doubtful
            .or(later.doubtful.map(|line| line + lines_before));
        self.unended = later
            .unended
            .map(|line| line + lines_before)
            .or(self.unended);
    }

    /// Whether row after row failed and none was read, as with the wrong file.
    pub fn is_hopeless(&self) -> bool {
        self.rows == 0 && self.skipped_lines.total > ALWAYS_TOLERATED
    }

    /// Refuses a table with no rows, or with too many that are unreadable.
    pub fn check(&self, max_skipped: Option<f64>) -> Result<()> {
        let skipped = self.skipped_lines.total;
        let all = self.rows + skipped;
        if all == 0 {
            let comments = &self.ignored[Ignored::Comment as usize];
            return Err(data_error(match comments.total {
                0 => "there are no data rows below the header".to_owned(),
                _ => format!(
                    "there are no data rows, only comments ({})",
                    comments.in_words(SHOWN)
                ),
            }));
        }
        let share = max_skipped.unwrap_or(DEFAULT_MAX_SKIPPED);
        let tolerated = max_skipped.is_none() && skipped <= ALWAYS_TOLERATED;
        let mut reasons = self.reasons();
        if 2 * self.gaps > skipped {
            reasons += "\nhelp: if the columns are logged at different rates, allow the empty cells with `max_skipped`, or fill each with its column's last reading";
        }
        if self.rows == 0 {
            Err(data_error(format!("no row can be read:{reasons}")))
        } else if skipped as f64 > share * all as f64 && !tolerated {
            let enough = (100.0 * skipped as f64 / all as f64).ceil() / 100.0;
            Err(data_error(format!(
                "too many rows cannot be read ({skipped} of {all}):{reasons}\nhelp: to go on without them, set {}",
                setting("max_skipped", &enough.to_string())
            )))
        } else {
            Ok(())
        }
    }

    fn reasons(&self) -> String {
        let shown = self.skipped.iter().take(SHOWN);
        let mut text: String = shown
            .map(|row| format!("\n  line {}: {}", row.line, row.reason))
            .collect();
        if self.skipped.len() > SHOWN {
            text += &format!("\n  in all, {}", self.skipped_lines.in_words(5 * SHOWN));
        }
        text
    }

    /// Completes `summary`, which names the source and what was detected.
    pub fn into_summary(self, mut summary: Summary) -> Summary {
        let skipped_rows = self.skipped_lines.total;
        if skipped_rows > 0 {
            let rows = count(skipped_rows, "unreadable row");
            summary
                .warnings
                .push(format!("skipped {rows}:{}", self.reasons()));
        }
        if let Some(line) = self.unended {
            summary.warnings.push(format!(
                "line {line}, the last, has no line end, so it may be cut short; it was read as it stands"
            ));
        }
        if let Some(line) = self.doubtful {
            summary.warnings.push(format!(
                "line {line} is labelled like a summary of other rows, but was read as data; if it is a summary, start it with `#`"
            ));
        }
        for warning in &mut summary.warnings {
            *warning = format!("{}: {warning}", summary.source);
        }
        let kinds = self
            .ignored
            .iter()
            .zip(IGNORED_WORDS)
            .filter(|(lines, _)| lines.total > 0);
        Summary {
            rows: self.rows,
            ranges: if self.rows == 0 {
                vec![[0.0; 2]; self.ranges.len()]
            } else {
                self.ranges
            },
            ignored: kinds
                .map(|(lines, what)| format!("{what} ({})", lines.in_words(SHOWN)))
                .collect(),
            skipped_rows,
            skipped: self.skipped,
            ..summary
        }
    }
}
