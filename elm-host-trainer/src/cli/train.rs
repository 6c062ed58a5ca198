//! `celm train`, and `celm` alone.

use super::data_flags::{self, DataFlags};
use super::summary::summary;
use super::terminal::{self, BOLD, typed};
use super::{Outcome, interrupt, progress};
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{Phase, Saved, TrainOptions, Training, train};
use elm_host_trainer::{Model, example, report};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const OUT: &str = "out";

#[derive(clap::Args)]
#[command(after_help = "\
Writes DIR/model.celm and DIR/report.html. A run that is not proved, or misses a limit under
[accept], leaves both alone and writes DIR/report.failed.html.

Examples:
  celm train spec.toml
  celm train spec.toml --data monday.csv --out monday --json")]
pub struct Args {
    /// The TOML file that names the data, the columns and the constraints
    spec: PathBuf,
    /// Read this data instead of the spec's; repeat it for several files; - is the standard input
    #[arg(long, value_name = "FILE")]
    data: Vec<PathBuf>,
    /// The folder to write to
    #[arg(long, value_name = "DIR", default_value = OUT)]
    out: PathBuf,
    /// Use this seed instead of the spec's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The number of threads, which changes the model only if time runs short [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
}

pub fn run(args: &Args) -> Outcome {
    let mut spec = Spec::load(&args.spec)?;
    spec.csv = args.flags.format().or(&spec.csv);
    spec.data = data_flags::source(&args.data).or(spec.data);
    spec.model.seed = args.seed.unwrap_or(spec.model.seed);
    let (training, saved) = train_and_save(&spec, args.threads, &args.out)?;
    if args.json {
        terminal::print_json(&training)?;
    } else {
        terminal::print(&summary(&training, &saved))?;
    }
    Ok(ExitCode::from(training.exit_code()))
}

pub fn run_example() -> Outcome {
    terminal::print(&format!(
        "{BOLD}The built-in example: a simulated pneumatic segment{BOLD:#}\n\
         Three lengths in, three pressures out. The data is simulated, not measured.\n\n"
    ))?;
    let spec = example::spec();
    let out = &example_folder(&spec);
    let (training, saved) = train_and_save(&spec, None, out)?;
    let mut text = summary(&training, &saved);
    if let Some(model) = &saved.model {
        let spec = interrupt::deferred(|| example::save(out))?;
        let (model, data, spec) = (
            typed(model),
            typed(&spec.with_extension("csv")),
            typed(&spec),
        );
        // Cargo sets this for the programs that it runs.
        let is_cargo_run =
            std::env::var_os("CARGO_PKG_NAME").is_some_and(|name| name == env!("CARGO_PKG_NAME"));
        let celm = if is_cargo_run {
            "cargo run --release --"
        } else {
            "celm"
        };
        text += &format!(
            "\n{BOLD}Try next{BOLD:#}\n  \
             Open {} in a browser, then:\n  \
             {celm} verify {model} --constraint \"p1 <= 500\"\n  \
             {celm} predict {model} {data} --jacobian\n  \
             {celm} train {spec}    # after editing its constraints\n  \
             {celm} init YOUR.csv --inputs a,b --outputs y > spec.toml\n",
            saved.report.display()
        );
    }
    terminal::print(&text)?;
    Ok(ExitCode::from(training.exit_code()))
}

/// Someone who types `celm` in search of help must not lose the model that they trained.
fn example_folder(example: &Spec) -> PathBuf {
    let out = PathBuf::from(OUT);
    let is_foreign = |model: Model| {
        model
            .provenance()
            .is_none_or(|origin| origin.spec_sha256 != example.sha256)
    };
    if !Model::load(out.join("model.celm")).is_ok_and(is_foreign) {
        return out;
    }
    terminal::note("out/model.celm is another model, so the example goes into out/example");
    out.join("example")
}

fn train_and_save(
    spec: &Spec,
    threads: Option<u16>,
    out: &Path,
) -> Result<(Training, Saved), Box<dyn std::error::Error>> {
    if out.is_file() {
        return Err(format!(
            "{} is a file; --out names the folder for model.celm and report.html",
            out.display()
        )
        .into());
    }
    report::check_folder(out)?;
    let training = progress::show("reading the data", |rename| {
        let on_phase = |phase: Phase| rename(phase.to_string());
        let options = TrainOptions {
            threads: threads.map(usize::from),
            progress: Some(&on_phase),
            ..TrainOptions::default()
        };
        train(spec, &options)
    })?;
    terminal::account_for(&training.data);
    if let Some(test) = &training.test {
        terminal::account_for(&test.data);
    }
    training.warnings.iter().for_each(terminal::warn);
    let saved = interrupt::deferred(|| training.save(out))?;
    Ok((training, saved))
}
