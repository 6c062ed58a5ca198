//! Scores the default fit on tasks with fixed splits, beside a lookup table of the same size.

mod table;

use crate::summary::{self, extremes};
use anyhow::{Context, Result, ensure};
use elm_host_trainer::data::Source;
use elm_host_trainer::score::score;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, Training, train};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::Instant;

#[derive(clap::Args)]
pub struct Args {
    /// Folders that each hold a spec.toml and a test.csv [default: all of those in CELM_DATA]
    tasks: Vec<PathBuf>,
    /// Trains with the seeds from 0 up to this number, and reports medians
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// Leaves out the lookup table
    #[arg(long)]
    no_table: bool,
    /// Prints every run as JSON
    #[arg(long)]
    json: bool,
}

/// One task, trained with one seed.
struct Run {
    training: Training,
    seconds: f64,
    test_error: f64,
    /// The largest rounding bound on a value, as a share of that output's range in the data.
    rounding: f64,
}

impl Run {
    fn new(spec: &Spec, test: &Source, seed: u64) -> Result<Self> {
        let mut options = TrainOptions::default();
        options.seed = Some(seed);
        let start = Instant::now();
        let training = train(spec, &options)?;
        let seconds = start.elapsed().as_secs_f64();
        let bounds = training
            .proof
            .error_bound
            .iter()
            .flat_map(|bound| &bound.values);
        let ranges = &training.data.ranges[spec.inputs.len()..];
        Ok(Self {
            rounding: bounds
                .zip(ranges)
                .map(|(bound, [low, high])| bound / (high - low))
                .fold(f64::NAN, f64::max),
            test_error: score(&training.model, test, &spec.csv)?.rmse,
            training,
            seconds,
        })
    }

    /// What training reported, over all outputs.
    fn held_out_error(&self) -> f64 {
        summary::root_mean_square(self.training.errors.iter().map(|errors| errors.held_out))
    }
}

fn median(runs: &[Run], figure: impl Fn(&Run) -> f64) -> f64 {
    summary::median(runs.iter().map(figure))
}

fn four_digits(value: f64) -> String {
    let decimals = (3.0 - value.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    format!("{value:.decimals$}")
}

fn default_tasks() -> Result<Vec<PathBuf>> {
    let folder = std::env::var_os("CELM_DATA")
        .context("set CELM_DATA to the folder of tasks, or name some task folders")?;
    let entries =
        std::fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut tasks = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    tasks.retain(|task| task.join("spec.toml").is_file());
    tasks.sort();
    ensure!(
        !tasks.is_empty(),
        "no folder in {} holds a spec.toml",
        folder.display()
    );
    Ok(tasks)
}

/// Prints a task's line, or returns its JSON. Also says whether every seed succeeded.
fn score_task(task: &Path, args: &Args) -> Result<(serde_json::Value, bool)> {
    let name = task
        .file_name()
        .unwrap_or(task.as_os_str())
        .to_string_lossy();
    let (spec, test) = (
        Spec::load(task.join("spec.toml"))?,
        Source::file(task.join("test.csv")),
    );
    let runs = (0..args.seeds)
        .map(|seed| Run::new(&spec, &test, seed))
        .collect::<Result<Vec<_>>>()?;
    let bytes = median(&runs, |run| run.training.model.flash_bytes() as f64);
    let domain = runs[0].training.model.domain();
    let table = match args.no_table || !spec.memory.is_empty() {
        true => None,
        false => table::test_error(&spec, domain, bytes as usize, &test)?,
    };
    let successes = runs.iter().filter(|run| run.training.succeeded()).count();
    if !args.json {
        let [best, worst] = extremes(runs.iter().map(|run| run.test_error)).map(four_digits);
        println!(
            "| {name} | {successes} of {} | {} | {best} to {worst} | {} | {} | {bytes} | {:.4}% | {:.2} | {} |",
            runs.len(),
            four_digits(median(&runs, |run| run.test_error)),
            four_digits(median(&runs, Run::held_out_error)),
            median(&runs, |run| run.training.model.neurons() as f64),
            100.0 * runs.iter().map(|run| run.rounding).fold(f64::NAN, f64::max),
            median(&runs, |run| run.seconds),
            table.map_or("none".to_owned(), four_digits),
        );
    }
    let described = runs.iter().map(|run| {
        json!({
            "test_rmse": run.test_error,
            "bytes": run.training.model.flash_bytes(),
            "seconds": run.seconds,
            "rounding_share": run.rounding,
            "training": run.training,
        })
    });
    let described = json!({
        "task": name,
        "test_rmse": median(&runs, |run| run.test_error),
        "lookup_table_rmse": table,
        "runs": described.collect::<Vec<_>>(),
    });
    Ok((described, successes == runs.len()))
}

pub fn run(args: &Args) -> Result<()> {
    let tasks = if args.tasks.is_empty() {
        default_tasks()?
    } else {
        args.tasks.clone()
    };
    if !args.json {
        println!(
            "| Task | Proved | Test RMSE | Over seeds | Reported RMSE | Neurons | Bytes | Rounding, worst | Seconds | Lookup table's RMSE |"
        );
        println!("|---|---|---|---|---|---|---|---|---|---|");
    }
    let scored = tasks
        .iter()
        .map(|task| score_task(task, args).with_context(|| format!("in {}", task.display())));
    let (described, successes): (Vec<_>, Vec<_>) = scored.collect::<Result<_>>()?;
    if args.json {
        println!("{}", serde_json::to_string_pretty(&described)?);
    }
    ensure!(!successes.contains(&false), "some runs were not proved");
    Ok(())
}
