//! A model in integers, for chips with no FPU: as a lookup table, or as a network in fixed point.
//!
//! ```
//! use elm_host_trainer::Model;
//! use elm_host_trainer::integer::{Format, IntegerModel, Options, Status};
//!
//! let model = Model::import_json(
//!     r#"{ "inputs": ["adc"], "outputs": ["level"], "domain": [[0, 1023]],
//!          "hidden_weights": [[0.01]], "hidden_bias": [-5],
//!          "output_weights": [[100]], "output_bias": [0] }"#,
//! )?.model;
//! # let mut verify = elm_host_trainer::VerifyOptions::default();
//! # (verify.renew, verify.constraints) = (true, vec!["increasing(level, adc)".into()]);
//! # let model = elm_host_trainer::verify(&model, &verify)?.model.unwrap();
//!
//! // With `increasing(level, adc)` proved:
//! let mut options = Options::default();
//! options.counts.push("adc".into());
//! options.max_error = Some("0.05".parse()?);
//! let table = IntegerModel::new(&model, Format::Table, &options)?;
//! assert_eq!(table.constraints(), [Status::Exact]);
//!
//! let level = table.outputs()[0].quantity(table.counts(&[500])?[0]);
//! assert!((level - 50.0).abs() <= 0.05);
//! assert!(table.header("celm")?.contains("celm_counts"));
//! # Ok::<(), elm_host_trainer::Error>(())
//! ```

pub use celm_integer::table::MaxError;
pub use celm_integer::{Chip, Cost, Format, Input, Output, Status};

use crate::{Error, ErrorKind, Model, Result, VerifyOptions};
use celm_integer::Kernel;
use celm_integer::fixed::Fixed;
use celm_integer::table::Table;
use celm_proof::verify::{deadline_after, prove};
use std::path::Path;
use std::sync::Arc;

/// The flags of `celm export`. Start from `Options::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// For a table: its largest distance from the model. With neither limit, it is 0.1%.
    pub max_error: Option<MaxError>,
    /// For a table: the most constant data. Given alone, it asks for the most exact table that fits.
    pub max_bytes: Option<usize>,
    /// The inputs that already are whole numbers, such as an ADC's reading. They get a scale of 1.
    pub counts: Vec<String>,
}

/// A model in an integer format. All that it says was proved in this process.
#[derive(Clone, Debug)]
pub struct IntegerModel(Arc<(Model, Integers)>);

#[derive(Debug)]
enum Integers {
    Table(Table),
    Fixed(Fixed),
}

impl IntegerModel {
    /// Converts `model`, and trusts nothing that its file claims. The result is the same on any machine.
    ///
    /// # Errors
    /// If the format cannot hold the model or meet the options. The message says why.
    pub fn new(model: &Model, format: Format, options: &Options) -> Result<Self> {
        let inputs = celm_integer::counts::inputs(model, &options.counts)?;
        let Options {
            max_error,
            max_bytes,
            ..
        } = *options;
        let integers = if format == Format::Table {
            let deadline = deadline_after(VerifyOptions::default().time_limit);
            let (proof, proved) = prove(model, model.constraints(), 0.0, deadline)?;
            let message = format!(
                "a table needs a proved model, but the verdict is {}; run `celm verify`",
                proof.verdict
            );
            let proved = proved.ok_or_else(|| Error::new(ErrorKind::Model, message))?;
            Integers::Table(Table::new(&proved, &inputs, max_error, max_bytes)?)
        } else if max_error.is_some() || max_bytes.is_some() {
            let message = "--max-error and --max-bytes are only for `--format table`";
            return Err(Error::new(ErrorKind::Spec, message));
        } else {
            Integers::Fixed(Fixed::new(model, &inputs)?)
        };
        Ok(Self(Arc::new((model.clone(), integers))))
    }

    /// The model that it was made from.
    #[must_use]
    pub fn model(&self) -> &Model {
        &self.0.0
    }

    /// What each input's counts stand for.
    #[must_use]
    pub fn inputs(&self) -> &[Input] {
        &self.kernel().interface().inputs
    }

    /// What each output's counts stand for, and their proved distance from the model.
    #[must_use]
    pub fn outputs(&self) -> &[Output] {
        &self.kernel().interface().outputs
    }

    /// What is proved of each of the model's constraints, for the integers.
    #[must_use]
    pub fn constraints(&self) -> &[Status] {
        &self.kernel().interface().constraints
    }

    /// The header's constant data, shared tables included.
    #[must_use]
    pub fn data_bytes(&self) -> usize {
        self.kernel().interface().data_bytes
    }

    /// The modelled flash and cycles of the header's `celm_counts`.
    #[must_use]
    pub fn cost(&self, chip: Chip) -> Cost {
        match &self.0.1 {
            Integers::Table(table) => table.cost(chip),
            Integers::Fixed(fixed) => fixed.cost(chip),
        }
    }

    /// The output counts that a device gives at the input counts `x`.
    pub fn counts(&self, x: &[u16]) -> Result<Vec<i32>> {
        self.require_all(x)?;
        let mut y = vec![0; self.outputs().len()];
        self.kernel().counts(x, &mut y);
        Ok(y)
    }

    /// What the counts of each slope stand for, by output and within it by input. A table has none.
    #[must_use]
    pub fn jacobian(&self) -> &[Output] {
        match &self.0.1 {
            Integers::Table(_) => &[],
            Integers::Fixed(fixed) => fixed.jacobian(),
        }
    }

    /// The counts of those slopes at `x`. For a table this is an error.
    pub fn jacobian_counts(&self, x: &[u16]) -> Result<Vec<i32>> {
        let Integers::Fixed(fixed) = &self.0.1 else {
            return Err(Error::new(
                ErrorKind::Spec,
                "a table has no Jacobian; use `--format fixed`",
            ));
        };
        self.require_all(x)?;
        let mut slopes = vec![0; fixed.jacobian().len()];
        fixed.counts_and_jacobian(x, &mut vec![0; self.outputs().len()], &mut slopes);
        Ok(slopes)
    }

    /// One C header, whose names start with `prefix`, such as `celm`.
    pub fn header(&self, prefix: &str) -> Result<String> {
        celm_integer::header(self.model(), self.kernel(), prefix)
    }

    /// The file that `elm_embedded::table` or `elm_embedded::fixed` loads.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        celm_integer::file(self.model(), self.kernel())
    }

    /// Writes that file. A failure leaves any earlier file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        celm_base::file::write_atomically(path.as_ref(), &self.to_bytes()?)
    }

    fn kernel(&self) -> &dyn Kernel {
        match &self.0.1 {
            Integers::Table(table) => table,
            Integers::Fixed(fixed) => fixed,
        }
    }

    fn require_all(&self, x: &[u16]) -> Result<()> {
        if x.len() != self.inputs().len() {
            let message = format!(
                "the model takes {} counts, not {}",
                self.inputs().len(),
                x.len()
            );
            return Err(Error::new(ErrorKind::Data, message));
        }
        Ok(())
    }
}
