//! What each exported format takes on a chip with no FPU and on one with, and which to use.
//!
//! Flash counts code and shared tables. Cycles are modelled as in `docs/benchmarks.md`, for the
//! values at the slowest input, with gcc at `-O2`. `cargo xtask cycles` holds them to its counts.

pub use celm_integer::{Chip, Cost};

use crate::{Activation, Model};
use celm_base::number::{grouped, rounded};
use celm_integer::{fixed, table};
use serde_json::json;

/// The chips, in the order of [`FormatCost::costs`].
pub const CHIPS: [Chip; 2] = [Chip::CortexM0Plus, Chip::CortexM4F];

/// Past this, an estimate of a table would be slow and rough.
const MAX_TABLE_INPUTS: usize = 3;

/// The costs of the formats of `celm export`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Costs {
    /// `--format table`, at its default of 0.1%. Its flash is estimated from a coarse grid.
    pub table: FormatCost,
    /// `--format fixed`.
    pub fixed: FormatCost,
    /// `--format c`, with the software floats that a chip with no FPU needs.
    pub c: FormatCost,
}

/// The cost of one format.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FormatCost {
    /// What `--format` calls it.
    pub name: &'static str,
    /// One for each of [`CHIPS`], or the reason why there is none.
    pub costs: Result<[Cost; 2], String>,
}

impl Costs {
    /// Takes about a tenth of a second at most, as it builds and proves nothing.
    #[must_use]
    pub fn of(model: &Model) -> Self {
        let table = match model.inputs().len() > MAX_TABLE_INPUTS && model.memory().is_empty() {
            true => Err(format!(
                "with more than {MAX_TABLE_INPUTS} inputs, only `celm export` can tell whether one fits"
            )),
            false => table::estimate(model, CHIPS).map_err(|error| error.to_string()),
        };
        let fixed = fixed::estimate(model, CHIPS).map_err(|error| error.to_string());
        let c = match model.activation() {
            Activation::Table => Ok(CHIPS.map(|chip| in_floats(model, chip))),
            _ => Err("it covers only the table activation".to_owned()),
        };
        let named = |name, costs| FormatCost { name, costs };
        Self {
            table: named("table", table),
            fixed: named("fixed", fixed),
            c: named("c", c),
        }
    }

    /// The three formats, fastest first.
    #[must_use]
    pub fn formats(&self) -> [&FormatCost; 3] {
        [&self.table, &self.fixed, &self.c]
    }

    /// The format to use on `chip`, if any can hold the model.
    ///
    /// A table is the fastest, so it wins unless it takes more flash than the network would. That is
    /// `c` on a chip with an FPU, as it is the more exact, and otherwise `fixed`.
    #[must_use]
    pub fn best(&self, chip: Chip) -> Option<&FormatCost> {
        let flash = |format: &FormatCost| Some(format.on(chip)?.flash_bytes);
        let networks = match chip {
            Chip::CortexM4F => [&self.c, &self.fixed],
            _ => [&self.fixed, &self.c],
        };
        let network = networks.into_iter().find(|format| format.costs.is_ok());
        let most = network.and_then(flash).unwrap_or(usize::MAX);
        flash(&self.table)
            .filter(|&flash| flash <= most)
            .map(|_| &self.table)
            .or(network)
    }

    /// One sentence that says which format to use.
    #[must_use]
    pub fn advice(&self) -> String {
        match CHIPS.map(|chip| self.best(chip).map(|format| format.name)) {
            [Some(without), Some(with)] if without == with => {
                format!("Use --format {with}, with or without an FPU.")
            }
            [Some(without), Some(with)] => {
                format!("Use --format {without} without an FPU, and --format {with} with one.")
            }
            _ => "No header can hold this model; elm-embedded runs its file.".to_owned(),
        }
    }

    /// The key `costs` of `celm inspect --json`.
    #[must_use]
    pub fn to_json(&self) -> serde_json::Value {
        let on = |chip: Chip| {
            let mut formats = json!({ "use": self.best(chip).map(|format| format.name) });
            for format in self.formats() {
                let cost =
                    |cost: Cost| json!({ "flash_bytes": cost.flash_bytes, "cycles": cost.cycles });
                formats[format.name] = format.on(chip).map(cost).into();
            }
            formats
        };
        json!({ "cortex_m0plus": on(Chip::CortexM0Plus), "cortex_m4f": on(Chip::CortexM4F) })
    }
}

impl FormatCost {
    /// The headings of [`Self::cells`].
    #[doc(hidden)]
    pub const TITLES: [&str; 5] = [
        "format",
        "M0+ flash",
        "M0+ cycles",
        "M4F flash",
        "M4F cycles",
    ];

    /// The cost on one chip, if the format can hold the model.
    #[must_use]
    pub fn on(&self, chip: Chip) -> Option<Cost> {
        let place = CHIPS.iter().position(|&each| each == chip)?;
        Some(self.costs.as_ref().ok()?[place])
    }

    /// A row for people, to two digits.
    #[doc(hidden)]
    pub fn cells(&self) -> Option<Vec<String>> {
        let about = |count: usize| grouped(rounded(count as f64, 2) as u64);
        let costs = self.costs.as_ref().ok()?.iter();
        let figures =
            costs.flat_map(|cost| [about(cost.flash_bytes) + " bytes", about(cost.cycles)]);
        Some([self.name.to_owned()].into_iter().chain(figures).collect())
    }
}

/// `celm_values` of the f32 header, fitted to counts of several shapes.
fn in_floats(model: &Model, chip: Chip) -> Cost {
    let (inputs, outputs, neurons) = (model.inputs().len(), model.outputs().len(), model.neurons());
    let logs = model
        .inputs()
        .iter()
        .chain(model.outputs())
        .filter(|column| column.is_log())
        .count();
    let total = |counts: &[usize], each: &[usize]| -> usize {
        counts.iter().zip(each).map(|(a, b)| a * b).sum()
    };
    // Each figure goes with the count in the same place below.
    let (cycles, code) = match chip {
        Chip::CortexM4F => ([4, 17, 2, 63, 21, 4], [39, 24, 14, 261, 269]),
        _ => ([0, 248, 75, 2848, 938, 258], [2028, 41, 76, 948, 475]),
    };
    let (columns, linear) = (inputs + outputs, inputs * outputs);
    let sigmoid = size_of_val(elm_embedded::activation::table());
    let weights = 4 * (3 * inputs + outputs + linear + neurons * (1 + columns));
    let has_neurons = usize::from(neurons > 0);
    Cost {
        flash_bytes: weights
            + has_neurons * sigmoid
            + total(&[1, columns, linear, logs, has_neurons], &code),
        cycles: total(
            &[1, columns, linear, logs, neurons, neurons * columns],
            &cycles,
        ),
    }
}
