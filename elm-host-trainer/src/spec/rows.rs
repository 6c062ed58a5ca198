//! The table `[rows]`.

use super::columns;
use super::keys::Section;
use crate::data::{RowRules, Settled};
use celm_base::error::Result;
use celm_base::toml::Item;

/// The longest window of `settled`, which bounds its memory.
const MOST_SETTLING_ROWS: u64 = 1_000_000;

pub(super) fn rules(table: Option<&Item<'_>>) -> Result<RowRules> {
    let (section, mut rules) = (Section::new(table)?, RowRules::default());
    section.set("missing", &mut rules.missing, |item| {
        let code = |code: &Item<'_>| code.number("a list of numbers, such as [-127]", |_| true);
        one_or_more(item).iter().map(code).collect()
    })?;
    section.set("fill", &mut rules.fill, |item| {
        item.choice(&[("previous", true), ("none", false)])
    })?;
    section.set("keep", &mut rules.keep, |item| {
        item.text()?.parse().map_err(|error| item.error(error))
    })?;
    section.set("settled", &mut rules.settled, |item| {
        one_or_more(item).iter().map(settled).collect()
    })?;
    Ok(rules)
}

/// The elements of a list, or else the item itself.
pub(super) fn one_or_more<'a>(item: &Item<'a>) -> Vec<Item<'a>> {
    item.elements("").unwrap_or_else(|_| vec![item.clone()])
}

fn settled(item: &Item<'_>) -> Result<Settled> {
    let incomplete = || item.expected("like { column = \"p\", within = 0.5, rows = 20 }");
    item.entries().map_err(|_| incomplete())?;
    let section = Section::new(Some(item))?;
    let get = |key| section.get(key).ok_or_else(incomplete);
    Ok(Settled::new(
        &columns::name(get("column")?)?,
        get("within")?.number("a number, 0 or more", |within| within >= 0.0)?,
        get("rows")?.whole_number("a whole number from 2 to 1,000,000", 2..=MOST_SETTLING_ROWS)?,
    ))
}
