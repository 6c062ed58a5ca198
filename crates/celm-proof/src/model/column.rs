//! A model's inputs and outputs.

use crate::constraint::Constraint;
use celm_base::error::Result;
use elm_embedded::format::Scales;
use serde::Serialize;

/// An input or an output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Column {
    /// The name that constraints use.
    pub name: String,
    /// The unit's label, or empty.
    pub unit: String,
    /// The data column's header, or empty if it is the name.
    pub header: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) log: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) gap_of: Option<usize>,
}

impl Column {
    #[doc(hidden)]
    pub fn new(name: &str, unit: &str, header: &str) -> Self {
        let [name, unit, header] = [name, unit, header].map(String::from);
        Self {
            name,
            unit,
            header,
            ..Self::default()
        }
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_log(self, log: bool) -> Self {
        Self { log, ..self }
    }

    /// Whether it is on a log scale. A model takes and gives the user's units all the same.
    #[must_use]
    pub fn is_log(&self) -> bool {
        self.log
    }

    /// If it is the gap of a play operator: the place of the input that it belongs to.
    #[must_use]
    pub fn gap_of(&self) -> Option<usize> {
        self.gap_of
    }

    /// What a data file calls it.
    #[doc(hidden)]
    pub fn data_header(&self) -> &str {
        if self.header.is_empty() {
            &self.name
        } else {
            &self.header
        }
    }
}

pub fn names(columns: &[Column]) -> Vec<&str> {
    columns.iter().map(|column| column.name.as_str()).collect()
}

/// The names of the columns that are on a log scale.
pub fn log_names(columns: &[Column]) -> Vec<&str> {
    let logs = columns.iter().filter(|column| column.log);
    logs.map(|column| column.name.as_str()).collect()
}

pub fn scales(inputs: &[Column], outputs: &[Column]) -> Scales {
    let bits = |columns: &[Column]| {
        columns
            .iter()
            .rfold(0, |bits, column| bits << 1 | u16::from(column.log))
    };
    Scales {
        inputs: bits(inputs),
        outputs: bits(outputs),
    }
}

/// For each gap among `inputs`, the input that it belongs to.
pub fn gap_owners(inputs: &[Column]) -> Vec<usize> {
    inputs.iter().filter_map(Column::gap_of).collect()
}

/// Appends a gap to `inputs`, for a play operator on input `owner`.
pub fn push_gap(inputs: &mut Vec<Column>, owner: usize) {
    let Column { name, unit, .. } = &inputs[owner];
    let earlier = inputs.iter().filter(|x| x.gap_of == Some(owner)).count();
    let gap = Column {
        gap_of: Some(owner),
        ..Column::new(&format!("{name} gap {}", earlier + 1), unit, "")
    };
    inputs.push(gap);
}

/// Reads a constraint on these columns, with their log scales and memory.
pub fn parse_constraint(text: &str, inputs: &[Column], outputs: &[Column]) -> Result<Constraint> {
    let (scales, owners) = (scales(inputs, outputs), gap_owners(inputs));
    Constraint::parse_with_memory(text, &names(inputs), &names(outputs), scales, owners)
}
