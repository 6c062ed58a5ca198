//! The spec: a TOML file that names the data, the columns and the constraints.
//!
//! ```
//! use elm_host_trainer::spec::{Keep, Spec};
//!
//! let text = r#"
//!     data = "valve.csv"
//!     inputs = ["duty"]
//!     outputs = ["flow"]
//!     constraints = ["increasing(flow, duty)"]
//!     model.keep = 8
//! "#;
//! let spec = Spec::parse(text, "logs")?;
//! assert_eq!(spec.model.keep, Keep::Count(8));
//!
//! let error = Spec::parse(&text.replace("keep", "kept"), "logs").unwrap_err();
//! assert!(error.to_string().contains("did you mean `keep`?"));
//! # Ok::<(), elm_host_trainer::Error>(())
//! ```

mod accept;
mod columns;
mod keys;
mod memory;
mod parse;
mod rows;
mod sections;

pub use accept::ErrorLimits;
pub use celm_fit::settings::{
    Keep, Loss, Method, ModelSettings, PaperSettings, ProofSettings, Sampling, Solver,
};
pub use memory::Plays;

use crate::data::{Format, RowRules, Selection, Source, Table};
use celm_base::error::{Error, ErrorKind, Result};
use celm_base::text::decode_whole;
use celm_proof::constraint::Constraint;
use elm_embedded::format::{MAX_CONSTRAINTS, MAX_INPUTS, MAX_NEURONS, MAX_OUTPUTS};
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::Path;

/// The largest spec, in bytes.
pub const MAX_SPEC_BYTES: usize = 1 << 20;

/// A checked spec. Each field is the key or table of the same name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spec {
    /// The data, one file or several, found from the spec's folder. `None` leaves it to the caller.
    pub data: Option<Source>,
    /// Rows that are scored and never fitted, found from the spec's folder.
    pub test: Option<Source>,
    /// The names of the inputs.
    pub inputs: Vec<String>,
    /// The names of the outputs.
    pub outputs: Vec<String>,
    /// The column whose equal labels keep rows in one fold of the cross-validation.
    pub group: Option<String>,
    /// The column whose every change starts a run, as each file does. With no `group`, runs are
    /// the groups.
    pub run: Option<String>,
    /// The column of row weights.
    pub weight: Option<String>,
    /// What must be proved.
    pub constraints: Vec<Constraint>,
    /// The header in the data, for each name that differs from it.
    pub columns: BTreeMap<String, String>,
    /// Labels of units, by name.
    pub units: BTreeMap<String, String>,
    /// For each input, its least and greatest value. `None` stands for the data's range.
    pub domain: Vec<Option<[f64; 2]>>,
    /// The inputs and outputs that `[scale]` makes logarithmic.
    pub log_scaled: BTreeSet<String>,
    /// The inputs with hysteresis, and their play operators.
    pub memory: BTreeMap<String, Plays>,
    /// The largest acceptable errors, by output: on `test`, or else on held-out rows.
    pub accept: BTreeMap<String, ErrorLimits>,
    /// The network and how it is fitted.
    pub model: ModelSettings,
    /// Settings of [`Method::Paper`].
    pub paper: PaperSettings,
    /// Settings of the proof.
    pub proof: ProofSettings,
    /// What the data file leaves ambiguous.
    pub csv: Format,
    /// Which rows of `data` and of `test` are used.
    pub rows: RowRules,
    /// SHA-256 of the spec's bytes, in hex.
    pub sha256: String,
    /// The spec's file name, for messages.
    pub name: String,
}

impl Spec {
    /// Reads a spec file.
    ///
    /// # Errors
    /// Any unknown key or name, bad value or contradiction, with its line and column.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_SPEC_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::io("read", path, &cause))?;
        Self::from_bytes(
            &bytes,
            &path.display().to_string(),
            path.parent().unwrap_or(Path::new("")),
        )
    }

    /// Reads a spec's text. Its `data` is found from `folder`.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(text.as_bytes(), "spec", folder.as_ref())
    }

    pub(crate) fn from_bytes(bytes: &[u8], name: &str, folder: &Path) -> Result<Self> {
        if bytes.len() > MAX_SPEC_BYTES {
            return Err(Error::new(
                ErrorKind::Spec,
                "this is larger than the limit of 1 MiB for a spec",
            )
            .at(name));
        }
        // TOML knows no lone CR, and editors hide the difference.
        let text = decode_whole(bytes)
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        if text.contains('\0') {
            let message = "this is not text; a spec is a TOML file, such as `celm init` writes";
            return Err(Error::new(ErrorKind::Spec, message).at(name));
        }
        let document = celm_base::toml::Document { name, text: &text };
        parse::spec(&document, folder, format!("{:x}", Sha256::digest(bytes)))
    }

    /// The header of the column called `name`.
    #[must_use]
    pub fn header<'a>(&'a self, name: &'a str) -> &'a str {
        self.columns.get(name).map_or(name, String::as_str)
    }

    /// The inputs, then the outputs, and the weight, the group and the run if there are any, under
    /// the rules of `[rows]`.
    #[must_use]
    pub fn selection(&self) -> Selection {
        let add = |selection: Selection, name: &String| selection.column(name, self.header(name));
        let names = self.inputs.iter().chain(&self.outputs).chain(&self.weight);
        let mut selection = names.fold(Selection::default(), add).format(&self.csv);
        if let Some(name) = &self.group {
            selection = selection.group(name, self.header(name));
        }
        if let Some(name) = &self.run {
            selection = selection.run(name, self.header(name));
        }
        self.with_rules(selection)
    }

    /// With memory, the rows that the rules remove still move the state, so they stay in the table.
    pub(crate) fn with_rules(&self, selection: Selection) -> Selection {
        let selection = selection.rules(&self.rows, &self.columns);
        match self.memory.is_empty() {
            true => selection,
            false => selection.keep_left_out(),
        }
    }

    /// Opens the [`selection`](Self::selection) in `instead`, or else in the spec's own data.
    /// Among several files, those of `test` are left out.
    ///
    /// # Errors
    /// If there is neither, and as for [`Table::open`].
    pub fn open_data(&self, instead: Option<&Source>) -> Result<Table> {
        let source = instead.or(self.data.as_ref()).ok_or_else(|| {
            let message = "no data is named; add `data = \"FILE.csv\"`, or pass --data";
            Error::new(ErrorKind::Spec, message).at(&self.name)
        })?;
        match &self.test {
            Some(test) => Table::open(&source.without(test)?, &self.selection()),
            None => Table::open(source, &self.selection()),
        }
    }
}
