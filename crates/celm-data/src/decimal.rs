//! Finds a file's decimal mark from the numbers that can be read only one way.

use super::cells::Cells;
use super::chunks::Chunk;
use super::error::{data_error, setting};
use super::layout::Layout;
use super::number::{Spelling, Unreadable};
use super::records::{is_comment, records};
use super::{DecimalMark, Separator};
use celm_base::error::{Error, Result};
use celm_base::text::{cell_text, excerpt};
use std::collections::BTreeSet;

const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
/// So many cells settle the matter, whatever a damaged one says.
const ENOUGH_VOTES: u64 = 200;

#[derive(Default)]
struct Evidence {
    /// For each of [`MARKS`]: selected cells that only it can read.
    votes: [u64; 2],
    /// The same, in the other columns.
    bystanders: [u64; 2],
    /// For each mark: a cell such as `1,234.5` shows the other one grouping thousands.
    grouped: [bool; 2],
    /// The first cell that both can read, differently.
    ambiguous: Option<(u64, String)>,
    /// The columns with such a cell, and those with a whole number below 1000. A column with
    /// grouped thousands often has both, and one with three decimals does not.
    ambiguous_columns: BTreeSet<usize>,
    small_whole_columns: BTreeSet<usize>,
}

/// Reads `chunks`, the text below the header, only as far as it takes to be sure.
pub(super) fn detect(
    layout: &Layout,
    chunks: impl Iterator<Item = Result<Chunk>>,
) -> Result<Spelling> {
    let mut evidence = Evidence::default();
    let mut next_line = layout.first_line;
    'file: for chunk in chunks {
        let chunk = chunk?.text;
        for (line, record) in records(&chunk, layout.separator, next_line) {
            next_line = line + record.lines;
            let has_mark = memchr::memchr2(b'.', b',', record.text).is_some();
            let is_early = line < layout.first_line + ENOUGH_VOTES;
            if (has_mark || is_early) && !is_comment(record.text) {
                evidence.add_row(layout, record.text, line);
            }
            if evidence.votes.iter().sum::<u64>() >= ENOUGH_VOTES {
                break 'file;
            }
        }
        // Between commas, a decimal comma needs quotes, and is too rare to search a file for.
        if layout.separator == Separator::COMMA || evidence.votes != [0, 0] {
            break;
        }
    }
    evidence.conclude(layout.separator)
}

impl Evidence {
    fn add_row(&mut self, layout: &Layout, record: &[u8], line: u64) {
        for (index, cell) in Cells::new(record, layout.separator).enumerate() {
            let cell = &*cell;
            let column = layout.columns.iter().find(|column| column.cell == index);
            let unit = column.map_or("", |column| &column.suffix);
            match (
                MARKS.map(|mark| Spelling::certain(mark).read(cell, unit)),
                column,
            ) {
                ([Ok(point), Ok(comma)], Some(_)) if point == comma => {
                    self.small_whole_columns
                        .extend((point.abs() < 1000.0).then_some(index));
                }
                ([Ok(_), Ok(_)], Some(_)) => {
                    self.ambiguous_columns.insert(index);
                    self.ambiguous
                        .get_or_insert_with(|| (line, cell_text(cell).into_owned()));
                }
                ([Ok(_), Err(Unreadable::NotANumber)], _) => self.vote(0, cell, column.is_some()),
                ([Err(Unreadable::NotANumber), Ok(_)], _) => self.vote(1, cell, column.is_some()),
                _ => {}
            }
        }
    }

    fn vote(&mut self, mark: usize, cell: &[u8], selected: bool) {
        let shows_grouping = cell.contains(&b",."[mark]);
        if selected {
            self.votes[mark] += 1;
            self.grouped[mark] |= shows_grouping;
        } else if !shows_grouping {
            self.bystanders[mark] += 1;
        }
    }

    fn conclude(self, separator: Separator) -> Result<Spelling> {
        let votes = if self.votes == [0, 0] {
            self.bystanders
        } else {
            self.votes
        };
        let winner = usize::from(votes[1] > votes[0]);
        if let (Some((line, cell)), [0, 0]) = (&self.ambiguous, votes) {
            // Points are the rule, except where semicolons or bare hundreds suggest otherwise.
            let doubtful = cell.contains(',')
                || separator == Separator::SEMICOLON
                || (separator == Separator::TAB
                    && !self
                        .ambiguous_columns
                        .is_disjoint(&self.small_whole_columns));
            if doubtful {
                return Err(ambiguity(*line, cell));
            }
        }
        let unanimous = votes[1 - winner] == 0;
        let quoted_thousands = separator == Separator::COMMA && winner == 0 && votes[0] > 0;
        let grouped = unanimous && (self.grouped[winner] || quoted_thousands);
        Ok(Spelling {
            mark: MARKS[winner],
            grouped,
        })
    }
}

pub(super) fn ambiguity(line: u64, cell: &str) -> Error {
    let (fraction, thousands) = if cell.contains(',') {
        ("\",\"", "\".\"")
    } else {
        ("\".\"", "\",\"")
    };
    data_error(format!(
        "line {line}: `{}` is ambiguous: its mark may start a fraction or group thousands\n\
         help: for a fraction, set {}; for thousands, set it to {thousands}",
        excerpt(cell.trim()),
        setting("decimal", fraction),
    ))
}
