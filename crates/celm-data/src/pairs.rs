//! Rewrites a serial monitor's `name:value` lines as the rows of a table.

use super::number::is_measurement;
use super::records::{first_line, is_comment};
use super::{MAX_LINE_BYTES, Separator};
use celm_base::text::cell_text;

/// No value holds it.
pub(super) const SEPARATOR: Separator = Separator::Character(b'|');
/// The lines in which names are sought, and the most names.
const SAMPLE_LINES: usize = 2000;
const MAX_NAMES: usize = 256;
/// A table may stand below many settings, so the sample must also end in pairs.
const LAST_LINES: usize = 9;

/// The names that recur, in the order of the text, if its numbers mostly stand in pairs.
pub(super) fn names(head: &[u8]) -> Option<Vec<String>> {
    let mut counts: Vec<(String, usize)> = Vec::new();
    // For each line with numbers: its first name, or `None` if a number has no name.
    let mut votes = Vec::new();
    for (line, _) in lines(head)
        .take(SAMPLE_LINES)
        .filter(|(line, _)| !is_comment(line))
    {
        let line = cell_text(line);
        // A time stamp may have a decimal comma.
        let (mut pairs, mut rest) = split(line.split_once("->").map_or(&line, |(_, text)| text));
        // Cells of a table that follow one such as `gain=3` come out as its value.
        let words = pairs.extract_if(.., |(_, value)| !is_measurement(value));
        rest.extend(words.map(|(_, value)| value));
        if rest
            .iter()
            .flat_map(|text| text.split(ends_word))
            .any(is_measurement)
        {
            votes.push(None);
            continue;
        }
        votes.extend(pairs.first().map(|(name, _)| Some((*name).to_owned())));
        for (name, _) in pairs {
            match counts.iter().position(|(known, _)| known == name) {
                Some(index) => counts[index].1 += 1,
                None if counts.len() < MAX_NAMES => counts.push((name.to_owned(), 1)),
                None => {}
            }
        }
    }
    // A name that is given once is a setting.
    counts.retain(|(_, count)| *count > 1 || votes.len() == 1);
    let names: Vec<_> = counts.into_iter().map(|(name, _)| name).collect();
    votes.retain(|vote| vote.as_ref().is_none_or(|name| names.contains(name)));
    let carries = |votes: &[Option<String>]| 2 * votes.iter().flatten().count() > votes.len();
    (carries(&votes) && carries(&votes[votes.len().saturating_sub(LAST_LINES)..])).then_some(names)
}

/// Line for line, the values under `names`. A line with none of them becomes a comment.
pub(super) fn to_table(text: &[u8], names: &[String]) -> Vec<u8> {
    let mut table = Vec::with_capacity(text.len());
    for (bytes, has_end) in lines(text) {
        let line = cell_text(bytes);
        let mut cells = vec![None; names.len()];
        for (name, value) in split(&line).0 {
            match names.iter().position(|known| known == name) {
                Some(index) if cells[index].is_none() => cells[index] = Some(value),
                // Two lines have run together, which makes the row too long.
                Some(_) => cells.push(Some(value)),
                None => {}
            }
        }
        if bytes.len() > MAX_LINE_BYTES || is_comment(bytes) || bytes.trim_ascii().is_empty() {
            table.extend_from_slice(bytes);
        } else if cells.iter().all(Option::is_none) {
            table.push(b'#');
        } else {
            let cells: Vec<_> = cells.into_iter().map(Option::unwrap_or_default).collect();
            table.extend(cells.join("|").bytes());
        }
        table.extend(has_end.then_some(b'\n'));
    }
    table
}

/// Each line, and whether it has a line end.
fn lines(mut text: &[u8]) -> impl Iterator<Item = (&[u8], bool)> {
    std::iter::from_fn(move || {
        let line = first_line(text);
        text = &text[line.length..];
        (line.length > 0).then_some((line.text, line.has_line_end()))
    })
}

fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || ",;|\"{}>".contains(letter)
}

/// A line's pairs, and the text around them. A name is a word before `:` or `=` that starts with
/// a letter, which a time stamp does not.
fn split(line: &str) -> (Vec<(&str, &str)>, Vec<&str>) {
    let (mut pairs, mut rest) = (Vec::new(), Vec::new());
    let mut end = line.len();
    for (mark, _) in line.rmatch_indices([':', '=']) {
        let before = line[..mark].trim_end_matches([' ', '"']);
        let name = before
            .rsplit(|letter| ends_word(letter) || ":=".contains(letter))
            .next();
        if let Some(name) = name.filter(|name| name.starts_with(char::is_alphabetic)) {
            let text = line[mark + 1..end].trim_start_matches([' ', '\t', '"']);
            // A comma before a digit belongs to the number.
            let is_end = |&(at, mark): &(usize, &str)| {
                mark != "," || !text[at + 1..].starts_with(|next: char| next.is_ascii_digit())
            };
            let stop = text
                .match_indices([',', ';', '|', '\t', '"', '}'])
                .find(is_end);
            let (value, after) = text.split_at(stop.map_or(text.len(), |(at, _)| at));
            pairs.push((name, value.trim_end()));
            rest.push(after);
            end = before.len() - name.len();
        }
    }
    pairs.reverse();
    rest.push(&line[..end]);
    (pairs, rest)
}
