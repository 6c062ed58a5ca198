//! `celm predict` and `celm score`.

use super::data_flags::DataFlags;
use super::export::{Arithmetic, IntegerFlags};
use super::figures::score_table;
use super::terminal;
use super::{Outcome, model, progress};
use celm_base::number::{counted, digits};
use elm_host_trainer::data::Source;
use elm_host_trainer::{predict, score};
use std::io::{IsTerminal, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "\
Prints CSV with one row for each data row, empty where that is unreadable. Each number reads back
to the same f32.

Examples:
  celm predict out/model.celm new.csv > predictions.csv
  celm predict out/model.celm new.csv --jacobian --flags
  celm predict out/model.celm wanted.csv --solve-for duty --keep-columns
  tail -n +1 -f log.csv | celm predict out/model.celm -")]
pub struct PredictArgs {
    /// The model file
    model: PathBuf,
    /// A file with the model's inputs; - is the standard input
    data: PathBuf,
    /// Add a column d(y;x) for each output y and input x
    #[arg(long)]
    jacobian: bool,
    /// Add a column that marks the rows that were clamped to the domain, or are out of reach
    #[arg(long)]
    flags: bool,
    /// Repeat the data's columns before the results
    #[arg(long)]
    keep_columns: bool,
    /// Print the value of this input that gives the output in the data. Needs a proved direction
    #[arg(long, value_name = "INPUT", conflicts_with_all = ["jacobian", "format"])]
    solve_for: Option<String>,
    /// With --solve-for: the output to meet, if several have a direction in that input
    #[arg(long, value_name = "OUTPUT", requires = "solve_for")]
    from: Option<String>,
    /// The arithmetic to run
    #[arg(long, default_value = "c")]
    format: Arithmetic,
    #[command(flatten)]
    integer_flags: IntegerFlags,
    #[command(flatten)]
    data_flags: DataFlags,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  celm score out/model.celm test.csv")]
pub struct ScoreArgs {
    /// The model file
    model: PathBuf,
    /// A file with the model's inputs and outputs; - is the standard input
    data: PathBuf,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// The arithmetic to run
    #[arg(long, default_value = "c")]
    format: Arithmetic,
    #[command(flatten)]
    integer_flags: IntegerFlags,
    #[command(flatten)]
    data_flags: DataFlags,
}

pub fn predict(args: &PredictArgs) -> Outcome {
    let model = model::load(&args.model)?;
    let integers = args
        .integer_flags
        .convert(&model, &args.model, args.format)?;
    let options = predict::Options {
        jacobian: args.jacobian,
        flags: args.flags,
        format: args.data_flags.format(),
        keep_columns: args.keep_columns,
    };
    let solver = |input: &String| predict::Solver::new(&model, input, args.from.as_deref());
    let solver = args.solve_for.as_ref().map(solver).transpose();
    let solver = solver.map_err(|error| error.at(args.model.display()))?;
    let data = Source::file(&args.data);
    let write = || match (&solver, &integers) {
        (Some(solver), _) => predict::write_solutions(&model, solver, data, &options, stdout()),
        (_, Some(integers)) => integers.write_csv(data, &options, stdout()),
        _ => predict::write_csv(&model, data, &options, stdout()),
    };
    // On a terminal the rows are their own progress.
    let summary = if stdout().is_terminal() {
        write()
    } else {
        progress::show("predicting", |_| write())
    }?;
    if let Some(data) = &summary.data {
        terminal::note(format_args!("read {data}"));
    }
    if let Some(solver) = &solver {
        terminal::note(solver.guarantee());
    }
    summary.warnings().iter().for_each(terminal::warn);
    Ok(ExitCode::SUCCESS)
}

pub fn score(args: &ScoreArgs) -> Outcome {
    let model = model::load(&args.model)?;
    let integers = args
        .integer_flags
        .convert(&model, &args.model, args.format)?;
    let (source, format) = (Source::file(&args.data), args.data_flags.format());
    let score = progress::show("scoring", |_| match &integers {
        Some(integers) => integers.score(&source, &format),
        None => score::score(&model, &source, &format),
    })?;
    terminal::account_for(&score.data);
    if score.clamped > 0 {
        terminal::warn(format_args!(
            "clamped {} to the model's domain, as the device would",
            counted(score.clamped, "row")
        ));
    }
    if args.json {
        terminal::print_json(&score)?;
        return Ok(ExitCode::SUCCESS);
    }
    let table = score_table(&model, &score);
    let mut text = format!("Errors on {}\n{table}", counted(score.rows, "row"));
    if score.outputs.len() > 1 {
        text += &format!("RMSE over all outputs: {}\n", digits(score.rmse, 4));
    }
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}
