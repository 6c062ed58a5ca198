//! Neumann, Rolf and Steil, section 4: four Gaussians, fitted under y ≤ 0.4.

use super::{Findings, cell_map, proved, trained};
use crate::plot::{Chart, svg};
use crate::summary::{extremes, mean, median, spread, table};
use anyhow::Result;
use elm_host_trainer::data::Source;
use elm_host_trainer::train::Training;
use plotters::prelude::SeriesLabelPosition;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

const SPEC: &str = r#"
inputs = ["x1", "x2"]
outputs = ["y"]
constraints = ["y <= 0.4"]
domain = { x1 = [-1, 1], x2 = [-1, 1] }
model = { method = "paper", neurons = 100, ridge = 1e-4 }
proof.tolerance = 0.01
"#;
/// The bound with its tolerance, which is what is proved.
const BOUND: f64 = 0.41;
const ROWS: usize = 500;
const NOISE: f64 = 0.1;
const VARIANCE: f64 = 0.2;
/// The paper's errors: training and test before the constraint, then after it.
const PAPER: [f64; 4] = [0.087, 0.090, 0.160, 0.160];
const ERRORS: [&str; 4] = [
    "Training error, before",
    "Test error, before",
    "Training error, after",
    "Test error, after",
];
/// The rounds after which the violated area is measured. Each round adds three samples.
const CHECKED_ROUNDS: [usize; 13] = [0, 1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 30, 40];
/// The paper's run ends at this round.
const COMPARED_ROUND: usize = 12;
const GRID: usize = 100;

/// One seed's data, fitted with each kind of sampling.
struct Trial {
    /// Before and after the constraint, the training and the test error.
    errors: [[f64; 2]; 2],
    rejection: Training,
    random: Training,
}

pub fn run(seeds: u64) -> Result<Findings> {
    let trials = (0..seeds).map(trial).collect::<Result<Vec<_>>>()?;
    let errors = |kind: usize| {
        trials
            .iter()
            .map(move |trial| trial.errors[kind / 2][kind % 2])
    };
    let ours = || trials.iter().map(|trial| &trial.rejection);
    let mut comparison = Vec::new();
    for (kind, (name, paper)) in ERRORS.iter().zip(PAPER).enumerate() {
        comparison.push(format!("{name} | {} | {paper:.3}", spread(errors(kind), 3)));
    }
    let iterations = ours().map(|run| (run.rounds.len() - 1) as f64);
    comparison.push(format!("Iterations | {} | 12", spread(iterations, 1)));
    comparison.push(format!("Samples | {} | 36", spread(ours().map(samples), 1)));

    let (mut sampling, mut lines) = (Vec::new(), Vec::new());
    let mut assess = |name, runs: Vec<&Training>| {
        let area = |round| mean(runs.iter().map(|run| violated_percent(run, round)));
        let point = |round| (3.0 * round as f64, area(round));
        let curve: Vec<_> = CHECKED_ROUNDS.into_par_iter().map(point).collect();
        lines.push((name, curve));
        let area = area(COMPARED_ROUND);
        let samples = median(runs.iter().copied().map(samples));
        let proved = runs.iter().filter(|run| run.succeeded()).count();
        sampling.push(format!(
            "{name} | {area:.2}% | {samples:.0} | {proved} of {seeds}"
        ));
        (area, samples)
    };
    let by_rejection = assess("Rejection", ours().collect());
    let by_chance = assess("Random", trials.iter().map(|trial| &trial.random).collect());
    let header = "Sampling | Area violated after 36 samples | Samples at the end, median | Proved";
    let text = format!(
        "## Four Gaussians under y <= 0.4: mean absolute error, over {seeds} seeds\n\n{}\n{}",
        table(" | Ours | Paper", &comparison),
        table(header, &sampling)
    );

    let [_, highest] = extremes(lines[1].1.iter().map(|point| point.1));
    let chart = Chart {
        title: format!("Where the fit exceeds {BOUND}"),
        x: ("Samples", 0.0..120.0),
        y: ("Part of the square, %", 0.0..1.1 * highest.max(1.0)),
        lines,
        dots: Vec::new(),
        legend: SeriesLabelPosition::UpperRight,
    };
    let map = cell_map::draw(&trials[0].rejection)?;

    let miss = |kind| 100.0 * (mean(errors(kind)) / PAPER[kind] - 1.0).abs();
    let [_, furthest] = extremes((0..4).map(miss));
    Ok(Findings {
        text,
        plots: vec![
            ("gaussians-cells.svg", map),
            ("gaussians-sampling.svg", svg([chart], 520)?),
        ],
        targets: vec![
            (
                format!("each error is within 15% of the paper's (the furthest by {furthest:.1}%)"),
                furthest <= 15.0,
            ),
            (
                "rejection sampling beats random sampling".into(),
                by_rejection.0 < by_chance.0 && by_rejection.1 < by_chance.1,
            ),
        ],
    })
}

fn trial(seed: u64) -> Result<Trial> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    // Training draws from stream 0 of the same seed.
    rng.set_stream(u64::MAX);
    let [training, test] =
        [(); 2].map(|()| (0..ROWS).map(|_| noisy_row(&mut rng)).collect::<Vec<_>>());
    let data = Source::rows(&["x1", "x2", "y"], &training);
    let rejection = proved(SPEC, data.clone(), seed)?;
    let random = trained(&format!("{SPEC}paper.sampling = \"random\""), data, seed)?;
    let errors = [&rejection.rounds[0].model, &rejection.model].map(|model| {
        let error = |row: &[f64; 3]| (model.value(0, &row[..2]) - row[2]).abs();
        [&training, &test].map(|rows| mean(rows.iter().map(error)))
    });
    Ok(Trial {
        errors,
        rejection,
        random,
    })
}

fn noisy_row(rng: &mut impl Rng) -> [f64; 3] {
    let [x1, x2]: [f64; 2] = [(); 2].map(|()| rng.random_range(-1.0..1.0));
    let bump = |(a, b): (f64, f64)| {
        (-((x1 - a).powi(2) + (x2 - b).powi(2)) / VARIANCE).exp()
            / (std::f64::consts::TAU * VARIANCE)
    };
    let clean: f64 = [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]
        .map(bump)
        .iter()
        .sum();
    [x1, x2, clean + NOISE * rng.sample::<f64, _>(StandardNormal)]
}

fn samples(training: &Training) -> f64 {
    let rounds = training.rounds.iter();
    rounds.map(|round| round.samples.len() as f64).sum()
}

/// After `round`, or after the last of a shorter run.
fn violated_percent(run: &Training, round: usize) -> f64 {
    let model = &run.rounds[round.min(run.rounds.len() - 1)].model;
    let along = |step: usize| (2 * step + 1) as f64 / GRID as f64 - 1.0;
    let exceeds =
        |place: usize| model.value(0, &[along(place / GRID), along(place % GRID)]) > BOUND;
    100.0 * mean((0..GRID * GRID).map(|place| f64::from(exceeds(place))))
}

#[test]
fn the_gaussians_meet_their_targets() {
    for (target, met) in run(2).unwrap().targets {
        assert!(met, "{target}");
    }
}
