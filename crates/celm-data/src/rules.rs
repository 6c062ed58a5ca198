//! The rules that choose among a log's rows.

use super::{Filter, Settled};

/// The `[rows]` table of a spec. The default keeps every readable row.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RowRules {
    /// Values that mean "no reading". A row with one in any column that is read is removed.
    pub missing: Vec<f64>,
    /// Whether an empty cell repeats the last filled cell of its column in the same run.
    /// Among rows in memory, NaN is then an empty cell.
    pub fill: bool,
    /// What must hold of a row.
    pub keep: Filter,
    /// The columns that must have settled.
    pub settled: Vec<Settled>,
}

impl RowRules {
    /// The name of the column that each comparison of `keep` reads, and then each of `settled`.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        let compared = self.keep.0.iter().map(|each| each.column.as_str());
        compared.chain(self.settled.iter().map(|each| each.column.as_str()))
    }

    pub(super) fn has(&self, rule: Rule) -> bool {
        match rule {
            Rule::Keep => !self.keep.0.is_empty(),
            Rule::Missing => !self.missing.is_empty(),
            Rule::Fill => self.fill,
            Rule::Settled => !self.settled.is_empty(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rule {
    Keep,
    Missing,
    Fill,
    Settled,
}

impl Rule {
    /// In the order in which they claim a row.
    pub const ALL: [Self; 4] = [Self::Keep, Self::Missing, Self::Fill, Self::Settled];

    pub fn key(self) -> &'static str {
        ["keep", "missing", "fill", "settled"][self as usize]
    }
}
