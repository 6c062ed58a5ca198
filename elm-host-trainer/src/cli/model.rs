//! `celm inspect`, `celm export` and `celm import`.

use super::figures::{inputs_table, outputs_table, with_unit};
use super::terminal::{self, BOLD, DOUBTFUL, GOOD, typed};
use super::{Outcome, interrupt, progress};
use celm_base::number::{about, counted};
use celm_proof::model::log_names;
use elm_host_trainer::{Column, Model, ProvedModel, c_export};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  celm inspect out/model.celm")]
pub struct InspectArgs {
    /// The model file
    model: PathBuf,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  celm export out/model.celm --format c > model.h")]
pub struct ExportArgs {
    /// The model file
    model: PathBuf,
    /// What to print
    #[arg(long)]
    format: ExportFormat,
    /// With --format c: what the header's names start with
    #[arg(long, value_name = "NAME", default_value = "celm")]
    prefix: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ExportFormat {
    /// The weights in the data's units, as `celm import` reads them
    Json,
    /// One C99 header with the values and the Jacobian
    C,
}

#[derive(clap::Args)]
#[command(after_help = "\
The model counts as unproved until `celm verify --out` has proved it.

Example:
  celm import weights.json --out imported.celm")]
pub struct ImportArgs {
    /// JSON in the form that `celm export --format json` prints
    weights: PathBuf,
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
}

/// Proves the model afresh, or says why it counts as unproved and what to do about it.
fn check(model: &Model, path: &Path) -> Result<ProvedModel, String> {
    progress::show("proving", |_| ProvedModel::check(model))
        .map_err(|why| format!("{why}; run `celm verify {0} --out {0}`", typed(path)))
}

/// Loads a model to be used, with a warning if its file does not even claim a proof.
pub fn load(path: &Path) -> elm_host_trainer::Result<Model> {
    let model = Model::load(path)?;
    if !model.is_proved() {
        warn_if_unproved(&model, path);
    }
    Ok(model)
}

/// Saves a model that has no report. One that is there may have been signed, so it is not removed.
pub fn save(model: &Model, path: &Path) -> elm_host_trainer::Result<()> {
    interrupt::deferred(|| model.save(path))?;
    let report = path.with_file_name("report.html");
    let is_stale = |page: String| !page.contains(&model.hash());
    if path.ends_with("model.celm") && std::fs::read_to_string(&report).is_ok_and(is_stale) {
        terminal::warn(format_args!(
            "{} describes the model that was there before",
            report.display()
        ));
    }
    Ok(())
}

fn warn_if_unproved(model: &Model, path: &Path) {
    if let Err(why) = check(model, path) {
        terminal::warn(format_args!("{} is unproved: {why}", path.display()));
    }
}

pub fn inspect(args: &InspectArgs) -> Outcome {
    let model = Model::load(&args.model)?;
    let checked = check(&model, &args.model);
    if args.json {
        terminal::print_json(&as_json(&model, checked.as_ref().ok()))?;
    } else {
        terminal::print(&in_words(&model, &checked))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn as_json(model: &Model, proved: Option<&ProvedModel>) -> serde_json::Value {
    let names = |columns: &[Column]| {
        columns
            .iter()
            .map(|each| each.name.clone())
            .collect::<Vec<_>>()
    };
    let labels = |label: fn(&Column) -> &str| {
        let columns = model
            .inputs()
            .iter()
            .chain(model.outputs())
            .filter(|each| !label(each).is_empty());
        columns
            .map(|each| (each.name.clone(), json!(label(each))))
            .collect::<serde_json::Map<_, _>>()
    };
    json!({
        "proved": proved.is_some(),
        "proved_revision": model.proved_revision(),
        "inputs": names(model.inputs()),
        "outputs": names(model.outputs()),
        "log_inputs": log_names(model.inputs()),
        "log_outputs": log_names(model.outputs()),
        "memory": model.memory(),
        "units": labels(|column| &column.unit),
        "columns": labels(|column| &column.header),
        "domain": model.domain(),
        "output_range": model.output_range(),
        "constraints": model.constraints().iter().map(|each| each.text()).collect::<Vec<_>>(),
        "error_bound": proved.and_then(|model| model.error_bound()),
        "neurons": model.neurons(),
        "activation": model.activation(),
        "flash_bytes": model.flash_bytes(),
        "hash": model.hash(),
        "provenance": model.provenance(),
    })
}

fn in_words(model: &Model, checked: &Result<ProvedModel, String>) -> String {
    let (status, bound) = match checked {
        Ok(proved) => (
            format!("{GOOD}proved{GOOD:#}, afresh from this file"),
            proved.error_bound(),
        ),
        Err(why) => (format!("{DOUBTFUL}unproved{DOUBTFUL:#}: {why}"), None),
    };
    let activation = format!("{:?}", model.activation()).to_lowercase();
    let mut text = format!(
        "{status}\n{}, {activation} activation, {} of flash\n\n{}\n{}\n{BOLD}Constraints{BOLD:#}\n",
        counted(model.neurons(), "neuron"),
        counted(model.flash_bytes(), "byte"),
        inputs_table(model),
        outputs_table(model, bound),
    );
    text.extend(
        model
            .constraints()
            .iter()
            .map(|each| format!("  {}\n", each.text())),
    );
    if model.constraints().is_empty() {
        text += "  none\n";
    }
    text += &format!(
        "\n{BOLD}SHA-256 hashes{BOLD:#}\n  model  {}\n",
        model.hash()
    );
    if let Some(origin) = model.provenance() {
        text += &match origin.spec_sha256.as_str() {
            "" => format!(
                "  JSON   {}\n\nImported by celm {}\n",
                origin.data_sha256, origin.tool_version
            ),
            spec => format!(
                "  spec   {spec}\n  data   {}\n\nTrained by celm {} with seed {}\n",
                origin.data_sha256, origin.tool_version, origin.seed
            ),
        };
    }
    text
}

pub fn export(args: &ExportArgs) -> Outcome {
    let model = Model::load(&args.model)?;
    warn_if_unproved(&model, &args.model);
    terminal::print_plain(&match args.format {
        ExportFormat::Json => model.to_json(),
        ExportFormat::C => c_export::header_with_prefix(&model, &args.prefix)?,
    })?;
    Ok(ExitCode::SUCCESS)
}

pub fn import(args: &ImportArgs) -> Outcome {
    let import = Model::import(&args.weights)?;
    for key in &import.ignored_keys {
        terminal::warn(format_args!(
            "{}: the key {key:?} means nothing to celm",
            args.weights.display()
        ));
    }
    let model = &import.model;
    save(model, &args.out)?;
    let neurons = counted(model.neurons(), "neuron");
    let mut text = format!(
        "Wrote {} ({neurons}). Rounding to f32 moves its outputs by up to about:\n",
        args.out.display()
    );
    for (output, &rounding) in model.outputs().iter().zip(&import.rounding) {
        text += &format!(
            "  {}  {}\n",
            output.name,
            with_unit(about(rounding), output)
        );
    }
    text += &format!(
        "It is unproved. Prove it with:\n  celm verify {0} --constraint \"...\" --out {0}\n",
        typed(&args.out)
    );
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}
