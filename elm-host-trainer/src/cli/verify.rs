//! `celm verify`.

use super::figures::outputs_table;
use super::terminal::{self, BOLD, GOOD};
use super::{Outcome, progress, verdict};
use elm_host_trainer::{Model, VerifyOptions, verify};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  celm verify out/model.celm
  celm verify out/model.celm --constraint \"0 <= p1 <= 800 where l1 <= 0.25\"
  celm verify imported.celm --constraint \"increasing(y, x)\" --out proved.celm")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Prove this instead of the stored constraints; it may be repeated
    #[arg(long = "constraint", value_name = "TEXT", allow_hyphen_values = true)]
    constraints: Vec<String>,
    /// If the given and the stored constraints are all proved, save the model with both sets
    #[arg(long, value_name = "MODEL2")]
    out: Option<PathBuf>,
    /// Drop the stored constraints from the saved model
    #[arg(long, requires = "out")]
    replace: bool,
    /// Give up as undecided after so long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    time_limit_s: Duration,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds: &f64| (0.0..=1e9).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected a number of seconds, from 0 to 1e9")
}

pub fn run(args: &Args) -> Outcome {
    let model = Model::load(&args.model)?;
    let mut options = VerifyOptions::default();
    options.constraints.clone_from(&args.constraints);
    options.renew = args.out.is_some();
    options.replace = args.replace;
    options.time_limit = args.time_limit_s;
    let verification = progress::show("proving", |_| verify(&model, &options))?;
    let proof = &verification.proof;
    let mut text =
        verdict::headline(proof, GOOD, false) + &verdict::constraints(proof, &model, GOOD);
    if proof.verdict.is_success() {
        let outputs = outputs_table(&model, proof.error_bound.as_ref());
        text += &format!("\n{BOLD}On the device, in f32{BOLD:#}\n{outputs}");
    }
    match (&args.out, &verification.model) {
        (Some(out), Some(proved)) => {
            super::model::save(proved, out)?;
            text += &format!("\nWrote {}\n", out.display());
        }
        (Some(out), None) => text += &format!("\n{} was not written.\n", out.display()),
        (None, _) => {}
    }
    if args.json {
        terminal::print_json(proof)?;
    } else {
        terminal::print(&text)?;
    }
    Ok(ExitCode::from(proof.verdict.exit_code()))
}
