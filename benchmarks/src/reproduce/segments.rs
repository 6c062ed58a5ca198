//! Neumann, Rolf and Steil, section 5, on simulated data: each of five trials tests a fit to the rest.

use super::perceptron::Perceptron;
use super::{Findings, proved};
use crate::summary::{mean, spread, table};
use anyhow::{Result, ensure};
use celm_harness::models;
use elm_host_trainer::data::{Selection, Source, Table};
use nalgebra::DMatrix;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

const TRIALS: u64 = 5;
pub const PAPER_SETTINGS: &str = "model.method = \"paper\"\nproof.tolerance = 100\n";

/// A sixth trial of segment 1, at random pressures between those of the grid.
pub const OFF_GRID: &str = include_str!("../../../tests/data/bha-simulated/test.csv");

pub struct Segment {
    pub csv: &'static str,
    /// The shortest and longest length, in m.
    lengths: [f64; 2],
    /// The paper's Tables 2 and 3: training and test errors of its linear model, perceptron and ELM.
    published: [&'static str; 3],
}

pub const SEGMENTS: [Segment; 3] = [
    Segment {
        csv: elm_host_trainer::example::DATA,
        lengths: [0.16, 0.32],
        published: [
            "50.1 / 54.0",
            "43.60 ± 2.09 / 49.96 ± 1.91",
            "31.01 ± 0.11 / 39.92 ± 0.10",
        ],
    },
    Segment {
        csv: include_str!("../../../tests/data/bha-simulated/segment2.csv"),
        lengths: [0.15, 0.33],
        published: [
            "64.5 / 69.0",
            "51.04 ± 1.93 / 59.39 ± 1.86",
            "36.61 ± 0.15 / 50.13 ± 0.14",
        ],
    },
    Segment {
        csv: include_str!("../../../tests/data/bha-simulated/segment3.csv"),
        lengths: [0.16, 0.29],
        published: [
            "60.9 / 68.2",
            "55.31 ± 3.20 / 65.78 ± 3.05",
            "43.89 ± 0.06 / 58.40 ± 0.09",
        ],
    },
];

const COLUMNS: [&str; 7] = ["trial", "l1", "l2", "l3", "p1", "p2", "p3"];
/// The trial, three lengths and three pressures.
pub type Row = [f64; 7];
/// A pressure, by its number, at a row's lengths.
type Fitted = Box<dyn Fn(usize, &Row) -> f64>;
type Learner = fn(&Segment, &[Row], u64) -> Result<Fitted>;

const LEARNERS: [(&str, Learner); 4] = [
    ("Linear", linear),
    ("Perceptron", perceptron),
    ("ELM, `method = \"paper\"`", |segment, rows, seed| {
        elm(&segment.spec(PAPER_SETTINGS), rows, seed)
    }),
    ("ELM, default", |segment, rows, seed| {
        elm(&segment.spec(""), rows, seed)
    }),
];

impl Segment {
    pub fn spec(&self, settings: &str) -> String {
        let range = self.lengths;
        format!(
            r#"inputs = ["l1", "l2", "l3"]
outputs = ["p1", "p2", "p3"]
group = "trial"
constraints = ["d(p1, l1) >= 100", "d(p2, l2) >= 100", "d(p3, l3) >= 100"]
domain = {{ l1 = {range:?}, l2 = {range:?}, l3 = {range:?} }}
{settings}"#
        )
    }
}

pub fn parse(csv: &str) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let source = Source::bytes("segment", csv.as_bytes());
    Table::open(&source, &Selection::new(COLUMNS))?.read(|block| {
        rows.extend_from_slice(block.values().as_chunks().0);
        Ok(())
    })?;
    Ok(rows)
}

pub fn run(seeds: u64) -> Result<Findings> {
    let (mut lines, mut targets) = (Vec::new(), Vec::new());
    let sixth_trial = parse(OFF_GRID)?;
    for (number, segment) in (1..).zip(&SEGMENTS) {
        let (rows, mut tests) = (parse(segment.csv)?, Vec::new());
        let off_grid = if number == 1 { &sixth_trial[..] } else { &[] };
        for (place, (name, learner)) in LEARNERS.into_iter().enumerate() {
            eprintln!("segment {number}: {name}");
            // The linear model draws nothing.
            let seeds = if place == 0 { 0..1 } else { 0..seeds };
            let errors = seeds
                .map(|seed| cross_validate(segment, &rows, off_grid, learner, seed))
                .collect::<Result<Vec<_>>>()?;
            let [training, test, between] =
                [0, 1, 2].map(|kind| spread(errors.iter().map(|errors| errors[kind]), 2));
            let between = if off_grid.is_empty() { "" } else { &between };
            let published = segment.published.get(place).copied().unwrap_or_default();
            lines.push(format!(
                "{number} | {name} | {training} | {test} | {between} | {published}"
            ));
            tests.push(mean(errors.iter().map(|errors| errors[1])));
        }
        targets.push((
            format!("on segment {number}, both constrained ELMs beat the linear model"),
            tests[2].max(tests[3]) < tests[0],
        ));
    }
    let header =
        "Segment | Model | Training | Test | Off the grid | Paper's robot: training / test";
    let text = format!(
        "## Three simulated segments: mean absolute error in mbar, over {seeds} seeds\n\n{}",
        table(header, &lines)
    );
    Ok(Findings {
        text,
        plots: Vec::new(),
        targets,
    })
}

/// The paper's Eq. 13 on the training, test and off-grid rows, averaged over the folds.
fn cross_validate(
    segment: &Segment,
    rows: &[Row],
    off_grid: &[Row],
    learner: Learner,
    seed: u64,
) -> Result<[f64; 3]> {
    let fold = |trial: u64| {
        let (test, training): (Vec<Row>, Vec<Row>) =
            rows.iter().partition(|row| row[0] == (trial + 1) as f64);
        let fitted = learner(segment, &training, seed)?;
        let error =
            |row: &Row| mean((0..3).map(|output| (fitted(output, row) - row[4 + output]).abs()));
        Ok([&training, &test, off_grid].map(|rows| mean(rows.iter().map(error))))
    };
    let folds = (0..TRIALS)
        .into_par_iter()
        .map(fold)
        .collect::<Result<Vec<_>>>()?;
    Ok([0, 1, 2].map(|kind| mean(folds.iter().map(|errors| errors[kind]))))
}

fn linear(_: &Segment, rows: &[Row], _: u64) -> Result<Fitted> {
    let data = DMatrix::from_row_slice(rows.len(), COLUMNS.len(), rows.as_flattened());
    let weights = models::plane(&data.remove_column(0))?;
    ensure!(
        (0..3).all(|axis| weights[(axis, axis)] > 0.0),
        "the least-squares plane is not monotone"
    );
    Ok(Box::new(move |output, row| {
        let terms = (0..3).map(|input| weights[(input, output)] * row[1 + input]);
        weights[(3, output)] + terms.sum::<f64>()
    }))
}

fn perceptron(segment: &Segment, rows: &[Row], seed: u64) -> Result<Fitted> {
    let [low, high] = segment.lengths;
    let scaled =
        move |row: &Row| [1, 2, 3].map(|input| (2.0 * row[input] - low - high) / (high - low));
    let middle = mean(rows.iter().map(|row| row[4]));
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let networks = [0, 1, 2].map(|output| {
        let examples = rows
            .iter()
            .map(|row| (scaled(row), row[4 + output] / middle - 1.0));
        Perceptron::train(examples.collect(), output, &mut rng)
    });
    Ok(Box::new(move |output, row| {
        middle * (1.0 + networks[output].value(&scaled(row)))
    }))
}

fn elm(spec: &str, rows: &[Row], seed: u64) -> Result<Fitted> {
    let data = Source::rows(&COLUMNS, rows);
    let model = proved(spec, data, seed)?.model;
    Ok(Box::new(move |output, row| model.value(output, &row[1..4])))
}

#[test]
fn the_papers_elm_beats_the_linear_model_on_a_held_out_trial() {
    let segment = &SEGMENTS[2];
    let (test, training): (Vec<Row>, Vec<Row>) = parse(segment.csv)
        .unwrap()
        .iter()
        .partition(|row| row[0] == 1.0);
    let [linear, elm] = [0, 2].map(|place| {
        let fitted = LEARNERS[place].1(segment, &training, 0).unwrap();
        mean(test.iter().map(|row| (fitted(0, row) - row[4]).abs()))
    });
    assert!(elm < linear, "{elm} against {linear}");
}
