//! The running account of one file's lines.

use super::error::{count, data_error, setting};
use super::rules::{RowRules, Rule};
use super::summary::{LISTED, SHOWN, Skipped, Summary};
use celm_base::error::Result;

const DEFAULT_MAX_SKIPPED: f64 = 0.1;
/// So many rows may be skipped by default, however short the file.
const ALWAYS_TOLERATED: u64 = 3;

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

/// Line numbers as ranges, of which only the first are kept.
#[derive(Clone, Default)]
struct Lines {
    spans: Vec<[u64; 2]>,
    total: u64,
}

impl Lines {
    fn add(&mut self, line: u64) {
        self.total += 1;
        let room = self.spans.len() < LISTED;
        match self.spans.last_mut() {
            Some(span) if span[1] + 1 == line => span[1] = line,
            _ if room => self.spans.push([line, line]),
            _ => {}
        }
    }

    fn in_words(&self, most_spans: usize) -> String {
        let spans = &self.spans[..self.spans.len().min(most_spans)];
        let word = |&[first, last]: &[u64; 2]| {
            if first == last {
                first.to_string()
            } else {
                format!("{first}-{last}")
            }
        };
        let list = spans.iter().map(word).collect::<Vec<_>>().join(", ");
        match self.total
            - spans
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

#[derive(Default)]
pub(super) struct Tally {
    /// The rows that are used. The ranges, the runs and the last line are of those.
    rows: u64,
    ranges: Vec<[f64; 2]>,
    pub runs: u64,
    last_line: u64,
    /// Depends on every value and its place, to notice a file that changes between passes.
    pub checksum: u64,
    pub filled_cells: u64,
    pub removed: [u64; Rule::ALL.len()],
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
            ranges: vec![[f64::INFINITY, f64::NEG_INFINITY]; width],
            ..Self::default()
        }
    }

    pub fn ignore(&mut self, what: Ignored, line: u64) {
        self.ignored[what as usize].add(line);
    }

    pub fn skip(&mut self, line: u64, reason: impl FnOnce() -> String) {
        self.skipped_lines.add(line);
        if self.skipped.len() < LISTED {
            let (file, reason) = (None, reason());
            self.skipped.push(Skipped { file, line, reason });
        }
    }

    #[inline]
    pub fn measure(&mut self, row: &[f64], line: u64) {
        (self.rows, self.last_line) = (self.rows + 1, line);
        for (&value, [low, high]) in row.iter().zip(&mut self.ranges) {
            *low = if value < *low { value } else { *low };
            *high = if value > *high { value } else { *high };
            self.checksum = self.checksum.rotate_left(5).wrapping_add(value.to_bits());
        }
    }

    fn readable(&self) -> u64 {
        self.rows + self.removed.iter().sum::<u64>()
    }

    pub fn is_empty(&self) -> bool {
        self.readable() + self.skipped_lines.total == 0
    }

    /// Whether row after row failed and none was read, as with the wrong file.
    pub fn is_hopeless(&self) -> bool {
        self.readable() == 0 && self.skipped_lines.total > ALWAYS_TOLERATED
    }

    /// Refuses a table with no rows, or with too many that are unreadable.
    pub fn check(&self, max_skipped: Option<f64>) -> Result<()> {
        let skipped = self.skipped_lines.total;
        let all = self.readable() + skipped;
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
            reasons += "\nhelp: if the columns are logged at different rates, set `fill = \"previous\"` under [rows] in the spec to repeat each column's last reading, or allow the empty cells with `max_skipped`";
        }
        if self.readable() == 0 {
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
    pub fn into_summary(self, mut summary: Summary, rules: &RowRules) -> Summary {
        let skipped_rows = self.skipped_lines.total;
        if skipped_rows > 0 {
            let rows = count(skipped_rows, "unreadable row");
            summary
                .warnings
                .push(format!("skipped {rows}:{}", self.reasons()));
        }
        if let Some(line) = self.unended.filter(|&line| line == self.last_line) {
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
            runs: self.runs,
            filled_cells: self.filled_cells,
            removed: (Rule::ALL.into_iter().zip(self.removed))
                .filter(|(rule, _)| rules.has(*rule))
                .map(|(rule, rows)| (rule.key(), rows))
                .collect(),
            skipped: self.skipped,
            ..summary
        }
    }
}
