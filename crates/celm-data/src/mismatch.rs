//! Explains why a header does not give the selected columns.

use super::error::{data_error, setting};
use super::readings::Header;
use super::selection::{Match, Selection};
use super::text::likely_encoding;
use celm_base::error::{Error, Result, nearest};
use celm_base::text::excerpt;

/// Explains the first selected column that `header` does not give.
pub(super) fn check(header: &Header, selection: &Selection, head: &[u8]) -> Result<()> {
    let place = header
        .line
        .map_or(String::new(), |line| format!("line {line}: "));
    let mut taken: Vec<(usize, &str)> = Vec::new();
    for (order, wanted) in selection.all().enumerate() {
        let (name, text) = (excerpt(&wanted.name), excerpt(&wanted.header));
        let index = match wanted.find(&header.names) {
            Match::Named(index) | Match::Position(index) => index,
            Match::Missing => return Err(missing(header, &name, &wanted.header, selection, head)),
            Match::Twice(first, second) => {
                return Err(data_error(format!(
                    "{place}`{text}` is ambiguous: it matches columns {} and {}\n\
                     help: choose by position, with `{name} = \"#{0}\"` under [columns] in the spec",
                    first + 1,
                    second + 1,
                )));
            }
        };
        // The group may well be an input too.
        let twin = taken
            .iter()
            .find(|(other, _)| *other == index && order < selection.columns.len());
        if let Some((_, other)) = twin {
            let (other, column) = (excerpt(other), index + 1);
            return Err(data_error(format!(
                "{place}`{other}` and `{name}` are both column {column}"
            )));
        }
        taken.push((index, &wanted.name));
    }
    Ok(())
}

fn missing(header: &Header, name: &str, text: &str, selection: &Selection, head: &[u8]) -> Error {
    const LISTED: usize = 24;
    let shown = excerpt(text);
    if header.line.is_none() && header.names.iter().all(String::is_empty) {
        return data_error(format!(
            "no line names a column `{shown}`; the rows have {} cells and no header\n\
             help: add a header, or give each column's position, as in `{name} = \"#1\"` under [columns] in the spec",
            header.names.len()
        ));
    }
    let names = || {
        header
            .names
            .iter()
            .map(|name| name.trim())
            .filter(|name| !name.is_empty())
    };
    let mut list: Vec<_> = names()
        .take(LISTED)
        .map(|name| format!("`{}`", excerpt(name)))
        .collect();
    list.extend((names().count() > LISTED).then(|| "…".to_owned()));
    let list = list.join(", ");
    let mut message = match header.line {
        Some(line) => format!("line {line}: there is no column `{shown}`; the header has {list}"),
        None => format!("there is no column `{shown}`; the lines name {list}"),
    };
    let free = || names().filter(|name| selection.all().all(|each| each.header != *name));
    let longer = free().find(|name| name.to_lowercase().starts_with(&text.to_lowercase()));
    let near = longer.or_else(|| nearest(text, free())).map(excerpt);
    let mark = names()
        .next()
        .filter(|_| names().count() == 1)
        .and_then(|only| only.matches([':', '~', '^', '!', '&', '@']).next());
    if let Some(near) = &near {
        message += &format!(
            "\nhelp: did you mean `{near}`? Use that name, or put `{name} = \"{near}\"` under [columns] in the spec"
        );
    }
    let bytes = &head[header.start..header.end];
    let is_garbled = names().any(|name| name.contains(['\u{fffd}', '\0']));
    if let Some(label) = selection.format.encoding.as_ref().filter(|_| is_garbled) {
        message += &format!("\nhelp: the header is not in {label}, as `encoding` says it is");
    } else if std::str::from_utf8(bytes).is_err() {
        let likely = setting(
            "encoding",
            &format!("\"{}\"", likely_encoding(bytes).name()),
        );
        message += &format!(
            "\nhelp: the header is not UTF-8 and was read as Latin-1; if it looks wrong, try {likely}"
        );
    } else if let Some(mark) = mark {
        message += &format!(
            "\nhelp: if that is several columns, set {}",
            setting("separator", &format!("\"{mark}\""))
        );
    } else if near.is_none()
        && header.line.is_some()
        && selection
            .all()
            .all(|each| each.find(&header.names) == Match::Missing)
    {
        message += &format!(
            "\nhelp: if the header is on another line, set {}",
            setting("header_line", "N")
        );
    }
    data_error(message)
}
