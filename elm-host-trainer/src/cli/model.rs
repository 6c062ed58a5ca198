//! `celm inspect` and `celm import`.

use super::figures::{inputs_table, outputs_table, table, with_unit};
use super::terminal::{self, BOLD, DOUBTFUL, GOOD, typed};
use super::{Outcome, interrupt, progress};
use celm_base::number::{about, counted};
use celm_proof::model::log_names;
use elm_host_trainer::cost::{Costs, FormatCost};
use elm_host_trainer::{Column, Model, ProvedModel};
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

pub fn warn_if_unproved(model: &Model, path: &Path) {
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

/// What `celm inspect --json` prints.
pub fn as_json(model: &Model, proved: Option<&ProvedModel>) -> serde_json::Value {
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
        "costs": Costs::of(model).to_json(),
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
        "{status}\n{}, {activation} activation, {} of flash without the code\n\n{}\n{}\n{BOLD}Constraints{BOLD:#}\n",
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
    text += &costs(&Costs::of(model));
    text += &format!(
        "\n{BOLD}SHA-256 hashes{BOLD:#}\n  model  {}\n",
        model.hash()
    );
    if let Some(origin) = model.provenance() {
        text += &match (&origin.parent, origin.spec_sha256.as_str()) {
            (Some(parent), _) => format!(
                "  parent {parent}\n  data   {}\n\nTrimmed by celm {} for {}\n",
                origin.data_sha256,
                origin.tool_version,
                (origin.serial.as_ref())
                    .map_or("a unit with no serial number".into(), |serial| format!(
                        "the unit {serial:?}"
                    )),
            ),
            (None, "") => format!(
                "  JSON   {}\n\nImported by celm {}\n",
                origin.data_sha256, origin.tool_version
            ),
            (None, spec) => format!(
                "  spec   {spec}\n  data   {}\n\nTrained by celm {} with seed {}\n",
                origin.data_sha256, origin.tool_version, origin.seed
            ),
        };
    }
    text
}

fn costs(costs: &Costs) -> String {
    let rows = costs.formats().into_iter().filter_map(FormatCost::cells);
    let mut text = format!(
        "\n{BOLD}Cost of the values{BOLD:#}, modelled, with code, on a Cortex-M0+ (no FPU) and an M4F\n{}",
        table(&FormatCost::TITLES, rows)
    );
    for format in costs.formats() {
        if let Err(reason) = &format.costs {
            text += &format!("  {}: {reason}\n", format.name);
        }
    }
    text + &format!("  {}\n", costs.advice())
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
    let constraint = match model.constraints() {
        [] => " --constraint \"...\"",
        _ => "",
    };
    text += &format!(
        "It is unproved. Prove it with:\n  celm verify {0}{constraint} --out {0}\n",
        typed(&args.out)
    );
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}
