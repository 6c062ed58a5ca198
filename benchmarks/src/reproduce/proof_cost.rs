//! The default beside the paper's method in the paper's robot setting: 300 neurons, α = 1e-5.

use super::segments::{OFF_GRID, PAPER_SETTINGS, SEGMENTS, parse};
use super::{Findings, cells, proved};
use crate::summary::{median, root_mean_square, table};
use anyhow::Result;
use elm_host_trainer::example;

const SHARED_SETTINGS: &str = "model.keep = \"all\"\nmodel.ridge = 1e-5\n";

pub fn run(seeds: u64) -> Result<Findings> {
    let test = parse(OFF_GRID)?;
    let measure = |settings: &str, seed: u64| -> Result<[f64; 2]> {
        let training = proved(
            &SEGMENTS[0].spec(&format!("{SHARED_SETTINGS}{settings}")),
            example::data(),
            seed,
        )?;
        let model = &training.model;
        let errors = test.iter().flat_map(|row| {
            [0, 1, 2].map(|output| model.value(output, &row[1..4]) - row[4 + output])
        });
        Ok([cells(&training), root_mean_square(errors)])
    };
    // The default's cells and error, then the paper's.
    let mut runs = Vec::new();
    for seed in 0..seeds {
        eprintln!("proof cost: seed {seed}");
        runs.push([measure("", seed)?, measure(PAPER_SETTINGS, seed)?].concat());
    }
    let medians: Vec<f64> = (0..4)
        .map(|kind| median(runs.iter().map(|run| run[kind])))
        .collect();
    let line = |name: String, run: &[f64]| {
        [
            name,
            format!("{:.0}", run[0]),
            format!("{:.0}", run[2]),
            format!("{:.2}", run[1]),
            format!("{:.2}", run[3]),
        ]
    };
    let lines = runs
        .iter()
        .enumerate()
        .map(|(seed, run)| line(seed.to_string(), run))
        .chain([line("Median".into(), &medians)]);
    let text = format!(
        "## Segment 1, 300 neurons, ridge 1e-5: cells of the proof, and test RMSE in mbar\n\n{}",
        table(
            [
                "Seed",
                "Cells, default",
                "Cells, paper",
                "Error, default",
                "Error, paper"
            ],
            lines
        )
    );
    let (fewer, higher) = (
        medians[2] / medians[0],
        100.0 * (medians[1] / medians[3] - 1.0),
    );
    let targets = vec![
        (
            format!("the default needs at most 1/15 of the cells (1/{fewer:.0})"),
            fewer >= 15.0,
        ),
        (
            format!("its test error is at most 2% higher ({higher:+.1}%)"),
            higher <= 2.0,
        ),
    ];
    Ok(Findings {
        text,
        plots: Vec::new(),
        targets,
    })
}
