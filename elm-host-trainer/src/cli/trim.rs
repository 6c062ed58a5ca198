//! `celm trim`.

use super::data_flags::DataFlags;
use super::figures::{label, table};
use super::terminal::{self, BOLD, GOOD};
use super::{Outcome, model, progress, verdict, verify};
use celm_base::number::{counted, digits};
use elm_host_trainer::Model;
use elm_host_trainer::data::Source;
use elm_host_trainer::trim::{Trim, TrimOptions, trim};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

#[derive(clap::Args)]
#[command(after_help = "\
Three to ten rows will do, spread over each output's range. MODEL2 is written only if it is proved.

Example:
  celm trim out/model.celm unit-42.csv --serial V-0042 --out unit-42.celm")]
pub struct Args {
    /// The model of the design
    model: PathBuf,
    /// One unit's inputs and outputs; - is the standard input
    data: PathBuf,
    /// The model file to write
    #[arg(long, value_name = "MODEL2")]
    out: PathBuf,
    /// The unit's serial number, which the file records
    #[arg(long, value_name = "TEXT")]
    serial: Option<String>,
    /// Give up as undecided after so long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = verify::seconds)]
    time_limit_s: Duration,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
}

pub fn run(args: &Args) -> Outcome {
    if let Ok(out) = args.out.canonicalize()
        && [&args.model, &args.data]
            .iter()
            .any(|input| input.canonicalize().is_ok_and(|input| input == out))
    {
        let name = args.out.display();
        return Err(format!("{name} is read by this trim; give --out a file of its own").into());
    }
    let parent = model::load(&args.model)?;
    let mut options = TrimOptions::default();
    options.serial.clone_from(&args.serial);
    options.format = args.flags.format();
    options.time_limit = args.time_limit_s;
    let data = Source::file(&args.data);
    let trim = progress::show("trimming", |_| trim(&parent, &data, &options))?;
    terminal::account_for(&trim.data);
    trim.warnings.iter().for_each(terminal::warn);
    let (proof, out) = (&trim.proof, args.out.display());
    let ending = match &trim.model {
        Some(trimmed) => {
            model::save(trimmed, &args.out)?;
            format!("Wrote {out}")
        }
        None => format!("{out} was not written."),
    };
    if args.json {
        terminal::print_json(&trim)?;
    } else {
        terminal::print(&format!(
            "{}{}{}\n{ending}\n",
            verdict::headline(proof, GOOD, false),
            verdict::constraints(proof, &parent, GOOD),
            figures(&parent, &trim)
        ))?;
    }
    Ok(ExitCode::from(proof.verdict.exit_code()))
}

fn figures(parent: &Model, trim: &Trim) -> String {
    let outputs = || parent.outputs().iter().zip(&trim.outputs);
    let corrections = outputs().map(|(output, each)| {
        let name = match output.is_log() {
            true => format!("log({})", output.name),
            false => label(output),
        };
        let note = if each.limited {
            "limited by the constraints"
        } else {
            ""
        };
        vec![
            name,
            digits(each.gain, 5),
            digits(each.offset, 5),
            note.into(),
        ]
    });
    let errors = outputs().map(|(output, each)| {
        let (before, after) = (&each.before, &each.after);
        let errors = [before.rmse, after.rmse, before.worst, after.worst];
        let errors = errors.map(|error| digits(error, 3));
        std::iter::once(label(output)).chain(errors).collect()
    });
    format!(
        "\n{BOLD}Trim{BOLD:#}\n{}\n{BOLD}Errors{BOLD:#} on the {} that it was fitted to, which flatter it\n{}",
        table(&["output", "gain", "offset"], corrections),
        counted(trim.data.rows, "row"),
        table(
            &["output", "RMS before", "after", "worst before", "after"],
            errors
        ),
    )
}
