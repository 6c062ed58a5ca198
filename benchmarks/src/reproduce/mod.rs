//! Reruns the experiments of the two papers, and prints our figures beside theirs.

mod cell_map;
mod gaussians;
mod perceptron;
mod polynomial;
mod proof_cost;
mod segments;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use elm_host_trainer::data::Source;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, Training, train};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The experiments to run; by default, all
    experiments: Vec<Experiment>,
    /// Seeds for each experiment, in place of its own number
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=1000))]
    seeds: Option<u64>,
    /// The folder for the plots; `docs/plots` renews those of the manual
    #[arg(long, value_name = "DIR", default_value = "target/reproduce")]
    plots: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Experiment {
    /// Four Gaussians under y <= 0.4, with rejection and random sampling (10 seeds)
    Gaussians,
    /// The three simulated segments, by cross-validation over five trials (3 seeds)
    Segments,
    /// The cells and the test error of the default beside the paper's method (5 seeds)
    ProofCost,
    /// The noisy polynomial, by each solver (30 seeds)
    Polynomial,
}

/// What an experiment hands back.
struct Findings {
    /// Tables, in Markdown.
    text: String,
    /// File names and SVG.
    plots: Vec<(&'static str, String)>,
    /// Each target in words, and whether it was met.
    targets: Vec<(String, bool)>,
}

pub fn run(args: &Args) -> Result<()> {
    let chosen = match args.experiments.as_slice() {
        [] => Experiment::value_variants(),
        named => named,
    };
    std::fs::create_dir_all(&args.plots)
        .with_context(|| format!("cannot create {}", args.plots.display()))?;
    let mut missed = 0;
    for experiment in chosen {
        let seeds = |usual| args.seeds.unwrap_or(usual);
        let findings = match experiment {
            Experiment::Gaussians => gaussians::run(seeds(10)),
            Experiment::Segments => segments::run(seeds(3)),
            Experiment::ProofCost => proof_cost::run(seeds(5)),
            Experiment::Polynomial => polynomial::run(seeds(30)),
        }?;
        println!("{}", findings.text);
        for (target, met) in findings.targets {
            println!("{}: {target}", if met { "met" } else { "MISSED" });
            missed += usize::from(!met);
        }
        println!();
        for (name, svg) in findings.plots {
            let path = args.plots.join(name);
            std::fs::write(&path, svg)
                .with_context(|| format!("cannot write {}", path.display()))?;
            eprintln!("wrote {}", path.display());
        }
    }
    ensure!(missed == 0, "{missed} of the targets were missed");
    Ok(())
}

/// Trains a spec as `celm train` does, with time enough that a slow machine changes no result.
fn trained(spec: &str, data: Source, seed: u64) -> Result<Training> {
    let mut spec = Spec::parse(spec, "")?;
    spec.proof.time_limit = std::time::Duration::from_secs(3600);
    (spec.data, spec.model.seed) = (Some(data), seed);
    Ok(train(&spec, &TrainOptions::default())?)
}

/// As [`trained`], but anything short of a proof is an error.
fn proved(spec: &str, data: Source, seed: u64) -> Result<Training> {
    let training = trained(spec, data, seed)?;
    let proof = &training.proof;
    ensure!(
        training.succeeded(),
        "seed {seed} is {}: {}",
        proof.verdict,
        proof.reason.as_deref().unwrap_or_default()
    );
    Ok(training)
}
