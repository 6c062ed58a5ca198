//! Times the trainer as a whole process, beside NumPy and beside the paper's method.

mod data;
mod measure;

use anyhow::Result;
use celm_harness::{Tool, install, install_wheel, root};
use elm_host_trainer::Model;
use elm_host_trainer::data::{Format, Source};
use elm_host_trainer::score::score;
use measure::{Measured, measure};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The phases that processes report, and the heading of each.
const PHASES: [(&str, &str); 7] = [
    ("reading", "Reading"),
    ("hidden_layer", "Hidden layer"),
    ("gram", "Gram"),
    ("selection", "Selection"),
    ("validation", "Validation"),
    ("read_out", "QP"),
    ("proof", "Proof"),
];
const TEST_ROWS: u64 = 20_000;
const ROBOT: &str = "model = { keep = \"all\", ridge = 1e-5 }\n";
const PAPER: &str = "model = { method = \"paper\", ridge = 1e-5 }\nproof = { tolerance = 100, time_limit_s = 600 }\n";

#[derive(clap::Args)]
pub struct Args {
    /// The rows of the long log. The longest has ten times as many
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u64).range(100..=1_000_000_000))]
    rows: u64,
    /// Runs each case this often, in turns, and reports the run of median time
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Times this binary, in place of a fresh release build
    #[arg(long)]
    celm: Option<PathBuf>,
    /// Prints the results as JSON
    #[arg(long)]
    json: bool,
}

struct Case {
    name: String,
    command: Command,
    /// Where its model is written, if that is to be scored.
    model: Option<PathBuf>,
    runs: Vec<Measured>,
}

impl Case {
    fn new(name: &str, command: Command) -> Self {
        Self {
            name: name.into(),
            command,
            model: None,
            runs: Vec::new(),
        }
    }

    fn median(&self) -> &Measured {
        let mut runs: Vec<&Measured> = self.runs.iter().collect();
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        runs[runs.len() / 2]
    }

    fn phase(&self, key: &str) -> Option<f64> {
        let timings = self.median().json["timings"].as_array()?;
        timings.iter().find(|timing| timing["phase"] == key)?["seconds"].as_f64()
    }

    fn phases_in_all(&self) -> f64 {
        PHASES.iter().filter_map(|(key, _)| self.phase(key)).sum()
    }

    fn megabytes(&self) -> Option<f64> {
        self.runs
            .iter()
            .filter_map(|run| run.megabytes)
            .reduce(f64::max)
    }

    fn test_error(&self, test: &Path) -> Result<Option<f64>> {
        let Some(model) = &self.model else {
            return Ok(self.median().json["test_rmse"].as_f64());
        };
        let (model, test) = (Model::load(model)?, Source::file(test));
        Ok(Some(score(&model, &test, &Format::default())?.rmse))
    }
}

fn release_binary() -> Result<PathBuf> {
    let target = root().join("target");
    let mut build = celm_harness::cargo(".");
    build.args(["build", "--release", "--package", "elm-host-trainer"]);
    celm_harness::run(build.arg("--target-dir").arg(&target))?;
    Ok(target.join(format!("release/celm{}", std::env::consts::EXE_SUFFIX)))
}

/// The baseline script, with NumPy installed beside the data and free to use every core.
fn numpy(folder: &Path) -> Result<Command> {
    let packages = folder.join("python");
    if !packages.join("numpy").exists() {
        install(&[Tool::Pip])?;
        install_wheel("numpy", &packages)?;
    }
    let mut command = Command::new("python3");
    command
        .env("PYTHONPATH", packages)
        .arg(root().join("benchmarks/src/bench/baseline.py"));
    for (name, _) in std::env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("OPENBLAS_") || name.ends_with("_NUM_THREADS"))
        {
            command.env_remove(name);
        }
    }
    Ok(command)
}

fn cases(args: &Args, folder: &Path, test: &Path) -> Result<[Case; 6]> {
    let celm = args.celm.clone().map_or_else(release_binary, Ok)?;
    let train = |name: &str, spec: PathBuf, out: &str| {
        let mut command = Command::new(&celm);
        command.arg("train").arg(spec).args(["--json", "--out"]);
        command.arg(folder.join(out));
        Case::new(name, command)
    };
    let log = |rows| data::log(folder, "log", rows, 1);
    let on_log = |rows: u64| -> Result<Case> {
        let out = format!("log-{rows}");
        let mut case = train(&format!("celm, {rows} rows"), data::log_spec(folder)?, &out);
        case.command.arg("--data").arg(log(rows)?);
        case.model = Some(folder.join(out).join("model.celm"));
        Ok(case)
    };
    let on_segment = |name, out, settings| {
        data::segment_spec(folder, out, settings).map(|spec| train(name, spec, out))
    };
    let mut baseline = numpy(folder)?;
    baseline.arg(log(args.rows)?).arg(test);
    Ok([
        Case::new(&format!("NumPy, {} rows", args.rows), baseline),
        on_log(args.rows)?,
        on_log(10 * args.rows)?,
        on_segment("Segment, defaults", "defaults", "")?,
        on_segment("Segment, 300 neurons", "robot", ROBOT)?,
        on_segment("Segment, the paper's method", "paper", PAPER)?,
    ])
}

fn print_table(cases: &[Case], test: &Path) -> Result<()> {
    let cell = |value: Option<f64>, decimals: usize| {
        value.map_or(String::new(), |value| format!("{value:.decimals$}"))
    };
    let headings = PHASES.map(|(_, heading)| heading).join(" | ");
    println!("| Case | Seconds | {headings} | Report and rest | MB | Test RMSE |");
    println!("{}|", "|---".repeat(PHASES.len() + 5));
    for case in cases {
        let (seconds, phases) = (
            case.median().seconds,
            PHASES.map(|(key, _)| cell(case.phase(key), 3)).join(" | "),
        );
        let (memory, error) = (cell(case.megabytes(), 0), cell(case.test_error(test)?, 3));
        println!(
            "| {} | {seconds:.3} | {phases} | {:.3} | {memory} | {error} |",
            case.name,
            seconds - case.phases_in_all()
        );
    }
    Ok(())
}

pub fn run(args: &Args) -> Result<()> {
    let folder = root().join("target/bench");
    std::fs::create_dir_all(&folder)?;
    let test = data::log(&folder, "test", TEST_ROWS, 0)?;
    let mut cases = cases(args, &folder, &test)?;
    for turn in 1..=args.repeats {
        eprintln!("turn {turn} of {}", args.repeats);
        for case in &mut cases {
            case.runs.push(measure(&mut case.command)?);
        }
    }
    let [_, long, longest, _, robot, paper] = cases.each_ref().map(|case| case.median().seconds);
    // NumPy is not charged for starting Python or for scoring.
    let numpy = cases[0].phases_in_all() / long;
    let (tenfold, paper) = (longest / long, paper / robot);
    if args.json {
        let described = cases.iter().map(|case| {
            let Measured { seconds, json, .. } = case.median();
            Ok(json!({"case": case.name, "seconds": seconds, "timings": json["timings"], "megabytes": case.megabytes(), "test_rmse": case.test_error(&test)?}))
        });
        let all = json!({
            "cases": described.collect::<Result<Vec<_>>>()?,
            "numpy_over_celm": numpy,
            "longest_over_long": tenfold,
            "paper_over_default": paper,
        });
        println!("{all:#}");
    } else {
        print_table(&cases, &test)?;
        println!("\nNumPy's phases over our whole run: {numpy:.2} times");
        println!("Ten times the rows over the long log: {tenfold:.2} times");
        println!("The paper's method over the default, with 300 neurons: {paper:.2} times");
    }
    Ok(())
}
