//! The default beside the paper's method in the paper's robot setting: 300 neurons, α = 1e-5.

use super::segments::{OFF_GRID, PAPER_SETTINGS, SEGMENTS, parse};
use super::{Findings, proved};
use crate::summary::{median, root_mean_square, table};
use anyhow::Result;
use elm_host_trainer::example;
use elm_host_trainer::train::Training;

const SHARED_SETTINGS: &str = "model.keep = \"all\"\nmodel.ridge = 1e-5\n";

pub fn run(seeds: u64) -> Result<Findings> {
    let test = parse(OFF_GRID)?;
    let measure = |settings: &str, seed: u64| -> Result<[f64; 2]> {
        let spec = SEGMENTS[0].spec(&format!("{SHARED_SETTINGS}{settings}"));
        let Training { model, proof, .. } = proved(&spec, example::data(), seed)?;
        let cells = proof.constraints.iter().map(|outcome| outcome.cells as f64);
        let errors = test.iter().flat_map(|row| {
            [0, 1, 2].map(|output| model.value(output, &row[1..4]) - row[4 + output])
        });
        Ok([cells.sum(), root_mean_square(errors)])
    };
    // The cells and then the error, each of the default and of the paper's method.
    let line = |name: &str, [cells, paper_cells, error, paper_error]: [f64; 4]| {
        format!("{name} | {cells:.0} | {paper_cells:.0} | {error:.2} | {paper_error:.2}")
    };
    let (mut runs, mut lines) = (Vec::new(), Vec::new());
    for seed in 0..seeds {
        eprintln!("proof cost: seed {seed}");
        let (default, paper) = (measure("", seed)?, measure(PAPER_SETTINGS, seed)?);
        let run = [default[0], paper[0], default[1], paper[1]];
        lines.push(line(&seed.to_string(), run));
        runs.push(run);
    }
    let medians = [0, 1, 2, 3].map(|kind| median(runs.iter().map(|run| run[kind])));
    lines.push(line("Median", medians));
    let header = "Seed | Cells, default | Cells, paper | Error, default | Error, paper";
    let text = format!(
        "## Segment 1, 300 neurons, ridge 1e-5: cells of the proof, and test RMSE in mbar\n\n{}",
        table(header, &lines)
    );
    let fewer = medians[1] / medians[0];
    let higher = 100.0 * (medians[2] / medians[3] - 1.0);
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
