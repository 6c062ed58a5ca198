//! The fixed keys of a spec, and tables that hold no others.

use celm_base::error::{Result, nearest};
use celm_base::text::excerpt;
use celm_base::toml::Item;

/// Every fixed key, by table. The top level is the table with no name.
const KEYS: [(&str, &[&str]); 7] = [
    (
        "",
        &[
            "data",
            "test",
            "inputs",
            "outputs",
            "group",
            "run",
            "weight",
            "constraints",
            "columns",
            "units",
            "domain",
            "scale",
            "memory",
            "accept",
            "model",
            "paper",
            "proof",
            "csv",
            "rows",
        ],
    ),
    (
        "model",
        &[
            "neurons",
            "keep",
            "refine",
            "ridge",
            "seed",
            "activation",
            "method",
            "solver",
            "loss",
        ],
    ),
    (
        "paper",
        &[
            "bip_mean",
            "samples_per_round",
            "rejection_trials",
            "sampling",
        ],
    ),
    ("rows", &["missing", "fill", "keep", "settled"]),
    ("settled", &["column", "within", "rows"]),
    ("proof", &["tolerance", "time_limit_s"]),
    (
        "csv",
        &[
            "separator",
            "decimal",
            "encoding",
            "header_line",
            "unnamed_column",
            "max_skipped",
        ],
    ),
];

/// The entries of a table, each with a known key.
pub(super) struct Section<'a>(Vec<Item<'a>>);

impl<'a> Section<'a> {
    pub fn new(table: Option<&Item<'a>>) -> Result<Self> {
        let Some(table) = table else {
            return Ok(Self(Vec::new()));
        };
        let known = KEYS
            .iter()
            .find(|(name, _)| *name == table.key)
            .map_or(&[][..], |(_, keys)| keys);
        let entries = table.entries()?;
        let Some(unknown) = entries.iter().find(|entry| !known.contains(&entry.key)) else {
            return Ok(Self(entries));
        };
        let help = misplaced(unknown.key)
            .or_else(|| {
                nearest(unknown.key, known.iter().copied())
                    .map(|key| format!("did you mean `{key}`?"))
            })
            .unwrap_or_else(|| format!("the keys here are {}", known.join(", ")));
        let within = if table.key.is_empty() {
            String::new()
        } else {
            format!(" in [{}]", table.key)
        };
        Err(unknown.key_error(format!(
            "unknown key `{}`{within}\nhelp: {help}",
            excerpt(unknown.key)
        )))
    }

    pub fn get(&self, key: &str) -> Option<&Item<'a>> {
        self.0.iter().find(|entry| entry.key == key)
    }

    /// Replaces a default with the value of `key`, if that is given.
    pub fn set<T>(
        &self,
        key: &str,
        value: &mut T,
        read: impl FnOnce(&Item<'a>) -> Result<T>,
    ) -> Result<()> {
        if let Some(item) = self.get(key) {
            *value = read(item)?;
        }
        Ok(())
    }

    pub fn entries(&self) -> &[Item<'a>] {
        &self.0
    }
}

/// Where `key` belongs, if it is the key of another table.
pub(super) fn misplaced(key: &str) -> Option<String> {
    Some(match KEYS.iter().find(|(_, keys)| keys.contains(&key))?.0 {
        "settled" => format!("`{key}` belongs inside `settled = {{ … }}`, under [rows]"),
        "model" if key == "keep" => {
            "`keep` belongs under [model] for neurons, or under [rows] for rows".to_owned()
        }
        "" => format!("`{key}` belongs at the top of the file, above the first [table]"),
        table => format!("`{key}` belongs under [{table}]"),
    })
}
