//! The ways to read a line as a header: one for each separator that the file might use.

use super::cells::{filled_width, texts};
use super::number::is_measurement;
use super::records::{first_line, first_record, is_comment, is_rule, records};
use super::{Format, Separator, pairs};

/// Rows below a possible header by which it is judged.
pub(super) const TRIAL_ROWS: usize = 40;
/// Lines of units and the like, between the header and the rows.
pub(super) const MAX_SUBHEADERS: usize = 3;

/// A line that may name the columns.
#[derive(Clone, Debug)]
pub(super) struct Header {
    /// Empty texts if the file has no header.
    pub names: Vec<String>,
    /// How many of them are numbers.
    pub numbers: usize,
    /// `None` if the file has no header.
    pub line: Option<u64>,
    pub is_comment: bool,
    /// The separator of the rows.
    pub separator: Separator,
    /// Where the header starts, in bytes.
    pub start: usize,
    /// Where the text below it starts, in bytes and in lines.
    pub end: usize,
    pub next_line: u64,
}

impl Header {
    /// Names that stand in no line of text, though messages may count them as one.
    pub fn given(names: Vec<String>, line: Option<u64>) -> Self {
        Self {
            names,
            numbers: 0,
            line,
            is_comment: false,
            separator: pairs::SEPARATOR,
            start: 0,
            end: 0,
            next_line: line.unwrap_or(0) + 1,
        }
    }

    /// The lines below it that are not empty, a comment or a rule.
    pub fn rows_below<'a>(&self, head: &'a [u8]) -> impl Iterator<Item = Sample> + use<'a> {
        let (separator, mut end) = (self.separator, self.end);
        records(&head[end..], separator, self.next_line).filter_map(move |(line, record)| {
            end += record.length;
            let is_row = !is_comment(record.text) && !is_rule(record.text);
            let cells = is_row.then(|| texts(record.text, separator))?;
            (filled_width(&cells) > 0).then(|| Sample {
                line,
                cells,
                starts_quoted: record.text.starts_with(b"\""),
                next: (end, line + record.lines),
            })
        })
    }
}

/// A line near the top of the table.
pub(super) struct Sample {
    pub line: u64,
    pub cells: Vec<String>,
    pub starts_quoted: bool,
    /// Where the text below it starts, in bytes and in lines.
    pub next: (usize, u64),
}

/// The separators to try, the likeliest first.
pub(super) fn separators(head: &[u8], format: &Format) -> Vec<Separator> {
    use Separator::{Aligned, Character, Spaces};
    // Excel's hint.
    let hint = first_line(head).text.strip_prefix(b"sep=");
    let hint = hint.and_then(|mark| std::str::from_utf8(mark).ok()?.parse().ok());
    match format.separator.or(hint) {
        Some(only) => vec![only],
        None => [&b",;\t|".map(Character)[..], &[Spaces, Aligned]].concat(),
    }
}

/// Each reading of the line with this number, which is `start` bytes into `head`.
pub(super) fn readings(
    head: &[u8],
    start: usize,
    line: u64,
    separators: &[Separator],
) -> Vec<Header> {
    let mut readings = Vec::new();
    for &separator in separators {
        let record = first_record(&head[start..], separator);
        // NumPy, gnuplot and MATLAB scripts write the header as a comment.
        let text = record.text.trim_ascii_start();
        let marks = text.iter().take_while(|byte| b"#%/".contains(byte)).count();
        let uncommented = (marks > 0).then(|| text[marks..].trim_ascii_start());
        for text in std::iter::once(record.text).chain(uncommented) {
            let names = texts(text, separator);
            let header = Header {
                numbers: names.iter().filter(|name| is_measurement(name)).count(),
                names,
                line: Some(line),
                is_comment: is_comment(record.text),
                separator,
                start,
                end: start + record.length,
                next_line: line + record.lines,
            };
            // Names with spaces in them may stand over numbers only one space apart.
            let tight = (separator == Separator::Aligned && separators.len() > 1).then(|| Header {
                separator: Separator::Spaces,
                ..header.clone()
            });
            readings.extend(std::iter::once(header).chain(tight));
        }
    }
    readings
}
