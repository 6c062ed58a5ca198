//! The `[accept]` table: how accurate the model must be.

use super::columns::keyed_by;
use celm_base::error::Result;
use celm_base::text::excerpt;
use celm_base::toml::Item;
use std::collections::BTreeMap;

const SHAPE: &str = "{ rms = 0.05, worst = 0.2 }";

/// The largest acceptable errors of one output, in its own units. Start from `default()`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ErrorLimits {
    /// On the root-mean-square error.
    pub rms: Option<f64>,
    /// On the largest absolute error.
    pub worst: Option<f64>,
}

pub(super) fn limits(
    table: Option<&Item<'_>>,
    outputs: &[String],
) -> Result<BTreeMap<String, ErrorLimits>> {
    let entries = keyed_by(table, outputs, "an output")?;
    if let Some(table) = table.filter(|_| entries.is_empty()) {
        return Err(table.key_error(format!(
            "[accept] sets no limit, so it would accept any model\nhelp: add a line such as `NAME = {SHAPE}`, or remove it"
        )));
    }
    let named = |entry: &Item<'_>| Ok((entry.key.to_owned(), of_output(entry)?));
    entries.iter().map(named).collect()
}

fn of_output(entry: &Item<'_>) -> Result<ErrorLimits> {
    let given = entry.entries().ok().filter(|given| !given.is_empty());
    let mut limits = ErrorLimits::default();
    for item in given.ok_or_else(|| entry.expected(format!("one limit or both, as in {SHAPE}")))? {
        let limit = match item.key {
            "rms" => &mut limits.rms,
            "worst" => &mut limits.worst,
            key => {
                return Err(item.key_error(format!(
                    "unknown limit `{}` in [accept]\nhelp: the limits are rms and worst",
                    excerpt(key)
                )));
            }
        };
        *limit = Some(
            item.number("a number in the output's units, 0 or more", |limit| {
                limit >= 0.0
            })?,
        );
    }
    Ok(limits)
}
