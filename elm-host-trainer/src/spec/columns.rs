//! The names of a spec's columns, and the tables that are keyed by them.

use super::keys::misplaced;
use celm_base::error::{Result, nearest};
use celm_base::text::excerpt;
use celm_base::toml::Item;
use std::collections::{BTreeMap, BTreeSet};

pub(super) fn name(item: &Item<'_>) -> Result<String> {
    let name = item.text()?;
    if name.trim().is_empty() {
        return Err(item.error("a name cannot be empty"));
    }
    if name.contains(char::is_control) {
        return Err(item.error(
            "a name cannot hold a line break or another control character\n\
             help: choose a short name, and give the header under [columns]",
        ));
    }
    Ok(name.to_owned())
}

/// The list `inputs` or `outputs`, none of which may be among `inputs`.
pub(super) fn names(list: &Item<'_>, limit: usize, inputs: &[String]) -> Result<Vec<String>> {
    let key = list.key;
    let items = list.elements("a list of names, such as [\"a\", \"b\"]")?;
    if items.is_empty() {
        return Err(list.error(format!("`{key}` needs at least one name")));
    }
    if let Some(extra) = items.get(limit) {
        return Err(extra.error(format!(
            "there are {} {key}; the limit is {limit} {key}",
            items.len()
        )));
    }
    let mut names = Vec::new();
    for item in &items {
        let name = name(item)?;
        if names.contains(&name) {
            return Err(item.error(format!("`{}` is listed twice", excerpt(&name))));
        }
        if inputs.contains(&name) {
            return Err(item.error(format!(
                "`{}` is both an input and an output",
                excerpt(&name)
            )));
        }
        names.push(name);
    }
    Ok(names)
}

/// The name of the column of row weights, which has no other job.
pub(super) fn weight(
    item: &Item<'_>,
    measured: &[String],
    group: Option<&String>,
) -> Result<String> {
    let name = name(item)?;
    if measured.contains(&name) || group == Some(&name) {
        return Err(item.error(format!(
            "`{}` is already an input, an output or the group\nhelp: give the weights a column of their own",
            excerpt(&name)
        )));
    }
    Ok(name)
}

/// The entries of `table`, each of whose keys must be one of `names`, which are `what`.
pub(super) fn keyed_by<'a>(
    table: Option<&Item<'a>>,
    names: &[String],
    what: &str,
) -> Result<Vec<Item<'a>>> {
    let Some(table) = table else {
        return Ok(Vec::new());
    };
    let entries = table.entries()?;
    let Some(unknown) = entries
        .iter()
        .find(|entry| !names.iter().any(|name| name == entry.key))
    else {
        return Ok(entries);
    };
    let near = || nearest(unknown.key, names.iter().map(String::as_str));
    let listed = || {
        names
            .iter()
            .map(|name| format!("`{}`", excerpt(name)))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let help = misplaced(unknown.key)
        .or_else(|| near().map(|name| format!("did you mean `{}`?", excerpt(name))))
        .unwrap_or_else(|| format!("the names are {}", listed()));
    Err(unknown.key_error(format!(
        "`{}` in [{}] is not {what}\nhelp: {help}",
        excerpt(unknown.key),
        table.key
    )))
}

pub(super) fn headers(
    table: Option<&Item<'_>>,
    names: &[String],
) -> Result<BTreeMap<String, String>> {
    let header = |entry: &Item<'_>| match entry.text()? {
        header if header.trim().is_empty() => {
            Err(entry.expected("a header, or a position such as \"#1\""))
        }
        header => Ok((entry.key.to_owned(), header.to_owned())),
    };
    keyed_by(
        table,
        names,
        "an input, an output or the group, nor the `weight`, the `run` or a column of [rows]",
    )?
    .iter()
    .map(header)
    .collect()
}

pub(super) fn units(
    table: Option<&Item<'_>>,
    names: &[String],
) -> Result<BTreeMap<String, String>> {
    let unit = |entry: &Item<'_>| match entry.text()? {
        unit if unit.contains(char::is_control) => {
            Err(entry.expected("a label with no control characters"))
        }
        unit => Ok((entry.key.to_owned(), unit.to_owned())),
    };
    keyed_by(table, names, "an input or an output")?
        .iter()
        .map(unit)
        .collect()
}

pub(super) fn domain(
    table: Option<&Item<'_>>,
    inputs: &[String],
    outputs: &[String],
) -> Result<Vec<Option<[f64; 2]>>> {
    let entries = table.map(Item::entries).transpose()?.unwrap_or_default();
    if let Some(entry) = entries
        .iter()
        .find(|entry| outputs.iter().any(|name| name == entry.key))
    {
        let name = excerpt(entry.key);
        return Err(entry.key_error(format!(
            "`{name}` is an output, and only inputs have a domain\nhelp: bound it with a constraint, such as \"0 <= {name} <= 1\""
        )));
    }
    let entries = keyed_by(table, inputs, "an input")?;
    let of_input = |name: &String| {
        entries
            .iter()
            .find(|entry| entry.key == name)
            .map(range)
            .transpose()
    };
    inputs.iter().map(of_input).collect()
}

/// `names` starts with the inputs, in the order of `domain`.
pub(super) fn log_scaled(
    table: Option<&Item<'_>>,
    names: &[String],
    domain: &[Option<[f64; 2]>],
) -> Result<BTreeSet<String>> {
    let mut logarithmic = BTreeSet::new();
    for entry in keyed_by(table, names, "an input or an output")? {
        if !entry.choice(&[("log", true), ("linear", false)])? {
            continue;
        }
        let given = names
            .iter()
            .zip(domain)
            .find(|(name, _)| *name == entry.key);
        if given.is_some_and(|(_, range)| range.is_some_and(|[low, _]| low <= 0.0)) {
            return Err(entry.error(format!(
                "a log scale needs positive values, but the [domain] of `{}` does not start above 0",
                excerpt(entry.key)
            )));
        }
        logarithmic.insert(entry.key.to_owned());
    }
    Ok(logarithmic)
}

fn range(entry: &Item<'_>) -> Result<[f64; 2]> {
    const SHAPE: &str = "two numbers, such as [0, 1.5]";
    let ends = entry.elements(SHAPE)?;
    let [low, high] = ends.as_slice() else {
        return Err(entry.expected(SHAPE));
    };
    let end = |item: &Item<'_>| {
        item.number("two numbers that an f32 can hold", |end| {
            end.abs() <= f64::from(f32::MAX)
        })
    };
    let (low, high) = (end(low)?, end(high)?);
    if low < high {
        Ok([low, high])
    } else {
        Err(entry.expected("a range from a smaller number to a larger one"))
    }
}
