//! `celm export`, and the flags with which `predict` and `score` run what it exports.

use super::figures::{table, with_unit};
use super::{Outcome, interrupt, model, progress, terminal};
use celm_base::number::{at_most, counted};
use celm_base::text::excerpt;
use elm_host_trainer::integer::{self, IntegerModel, MaxError, Status};
use elm_host_trainer::{Model, c_export, onnx};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "\
`celm inspect` gives the flash and cycles of each format, and says which to use.

Examples:
  celm export out/model.celm --format c > model.h
  celm export out/model.celm --format table --counts adc --max-error 0.05 > model.h
  celm export out/model.celm --format fixed --binary model.fixed
  celm export out/model.celm --format onnx > model.onnx")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// What to print
    #[arg(long)]
    format: Format,
    /// What a C header's names start with
    #[arg(long, value_name = "NAME", default_value = "celm")]
    prefix: String,
    /// With table or fixed: write the file that elm-embedded loads, and print no header
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    #[command(flatten)]
    integer: IntegerFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// The weights in the data's units, as `celm import` reads them
    Json,
    /// One C header with the values and the Jacobian, in f32
    C,
    /// One C header with an integer lookup table
    Table,
    /// One C header with the network in integer arithmetic
    Fixed,
    /// An ONNX file, for other runtimes. The rounding bound does not cover them
    Onnx,
}

/// The arithmetic of `predict` and `score`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Arithmetic {
    /// f32, as in the model file and the C header
    #[value(alias = "f32")]
    C,
    /// The lookup table that `celm export` makes with the same flags
    Table,
    /// The integer network that `celm export` makes with the same flags
    Fixed,
}

#[derive(clap::Args)]
#[command(next_help_heading = "With --format table or fixed")]
pub struct IntegerFlags {
    /// This input already is a whole number, such as an ADC's reading: give it a scale of 1
    #[arg(long, value_name = "INPUT")]
    counts: Vec<String>,
    /// A table's largest distance from the model, in the output's units or as in 0.1%, the default
    #[arg(long, value_name = "E", allow_hyphen_values = true)]
    max_error: Option<MaxError>,
    /// A table's largest size. Given alone, it asks for the most exact table that fits
    #[arg(long, value_name = "N")]
    max_bytes: Option<usize>,
}

impl IntegerFlags {
    /// `model` in an integer format, if that is asked for. What is proved of it goes to stderr.
    pub fn convert(
        &self,
        model: &Model,
        path: &Path,
        arithmetic: Arithmetic,
    ) -> Result<Option<IntegerModel>, Box<dyn std::error::Error>> {
        let format = match arithmetic {
            Arithmetic::Table => integer::Format::Table,
            Arithmetic::Fixed => integer::Format::Fixed,
            Arithmetic::C
                if self.counts.is_empty()
                    && self.max_error.is_none()
                    && self.max_bytes.is_none() =>
            {
                return Ok(None);
            }
            Arithmetic::C => return Err(
                "--counts, --max-error and --max-bytes need `--format table` or `--format fixed`"
                    .into(),
            ),
        };
        let mut options = integer::Options::default();
        (options.max_error, options.max_bytes) = (self.max_error, self.max_bytes);
        options.counts.clone_from(&self.counts);
        let converted = progress::show("proving", |_| IntegerModel::new(model, format, &options));
        let converted = converted.map_err(|error| error.at(path.display()))?;
        describe(&converted);
        Ok(Some(converted))
    }
}

fn describe(integers: &IntegerModel) {
    let model = integers.model();
    let outputs = model.outputs().iter().zip(integers.outputs());
    let bounds = outputs.map(|(column, output)| {
        vec![
            excerpt(&column.name),
            with_unit(at_most(output.error_bound), column),
        ]
    });
    let mut text = format!(
        "the integers take {} of data\n{}",
        counted(integers.data_bytes(), "byte"),
        table(&["output", "proved distance from the model"], bounds)
    );
    let statuses = model.constraints().iter().zip(integers.constraints());
    text.extend(
        statuses
            .map(|(constraint, status)| format!("  `{}` {status}\n", excerpt(constraint.text()))),
    );
    terminal::note(text.trim_end());
    if integers
        .constraints()
        .iter()
        .any(|status| matches!(status, Status::NotProved(_)))
    {
        terminal::warn("not every constraint is proved of the integers");
    }
}

pub fn run(args: &Args) -> Outcome {
    let model = Model::load(&args.model)?;
    let arithmetic = match args.format {
        Format::Table => Arithmetic::Table,
        Format::Fixed => Arithmetic::Fixed,
        Format::Json | Format::C | Format::Onnx if args.binary.is_none() => Arithmetic::C,
        _ => return Err("--binary needs `--format table` or `--format fixed`; elm-embedded runs the model file itself in f32".into()),
    };
    // Both faults are found before the work.
    celm_base::c::Prefix::new(&args.prefix)?;
    if args
        .binary
        .as_deref()
        .is_some_and(|path| Model::load(path).is_ok())
    {
        return Err("--binary would replace a model file; give it another name".into());
    }
    let integers = args.integer.convert(&model, &args.model, arithmetic)?;
    model::warn_if_unproved(&model, &args.model);
    match (integers, &args.binary) {
        (Some(integers), Some(path)) => interrupt::deferred(|| integers.save(path))?,
        (Some(integers), None) => terminal::print_plain(&integers.header(&args.prefix)?)?,
        (None, _) if args.format == Format::Onnx => {
            let file = onnx::to_bytes(&model).map_err(|error| error.at(args.model.display()))?;
            terminal::print_bytes(&file)?;
            terminal::note(onnx::CAVEAT);
        }
        (None, _) => {
            terminal::print_plain(&match args.format {
                Format::Json => model.to_json(),
                _ => c_export::header_with_prefix(&model, &args.prefix)?,
            })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
