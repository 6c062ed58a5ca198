//! The `[memory]` table: which inputs have hysteresis.

use super::MAX_INPUTS;
use super::columns::keyed_by;
use celm_base::error::Result;
use celm_base::text::excerpt;
use celm_base::toml::Item;
use std::collections::{BTreeMap, BTreeSet};

/// The play operators of one input.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Plays {
    /// As many as help on held-out runs, which may be none.
    Auto,
    /// One for each width, in the input's units, in the order in which they take up a move.
    Widths(Vec<f64>),
}

impl Plays {
    /// The gaps that there must be room for.
    pub(crate) fn least_gaps(&self) -> usize {
        match self {
            Self::Auto => 1,
            Self::Widths(widths) => widths.len(),
        }
    }
}

pub(super) fn plays(
    table: Option<&Item<'_>>,
    inputs: &[String],
    log_scaled: &BTreeSet<String>,
) -> Result<BTreeMap<String, Plays>> {
    let (mut memory, mut count) = (BTreeMap::new(), inputs.len());
    for entry in keyed_by(table, inputs, "an input")? {
        if log_scaled.contains(entry.key) {
            return Err(entry.key_error(format!(
                "`{}` has a log scale, and so cannot have memory\nhelp: remove its entry here, or under [scale]",
                excerpt(entry.key)
            )));
        }
        let plays = of_input(&entry)?;
        count += plays.least_gaps();
        if count > MAX_INPUTS {
            return Err(entry.error(format!(
                "each play's gap counts as an input, which makes {count}; the limit is {MAX_INPUTS} inputs"
            )));
        }
        memory.insert(entry.key.to_owned(), plays);
    }
    Ok(memory)
}

fn of_input(entry: &Item<'_>) -> Result<Plays> {
    const SHAPE: &str = "\"auto\", or a list of widths such as [0.5, 2]";
    if entry.is("auto") {
        return Ok(Plays::Auto);
    }
    let width =
        |item: &Item<'_>| item.number("a width above 0, in the input's units", |width| width > 0.0);
    let widths: Vec<_> = entry
        .elements(SHAPE)?
        .iter()
        .map(width)
        .collect::<Result<_>>()?;
    match widths.is_empty() {
        true => Err(entry.expected(SHAPE)),
        false => Ok(Plays::Widths(widths)),
    }
}
