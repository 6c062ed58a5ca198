//! Salazar et al., section 4: a noisy polynomial of degree 50, from the 50 powers of x.

use super::Findings;
use crate::plot::{Chart, svg};
use crate::summary::{extremes, median, root_mean_square, table};
use anyhow::Result;
use elm_host_trainer::paper::{Recipe, regress};
use elm_host_trainer::spec::Solver;
use plotters::prelude::SeriesLabelPosition;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::time::Instant;

const DEGREE: i32 = 50;
const POINTS: usize = 400;
const TRAINING_POINTS: usize = 280;
/// Each radius of the noise, and the paper's best error there.
const RADII: [(f64, f64); 2] = [(0.1, 0.020), (0.3, 0.036)];

/// A name, a recipe, and the highest power of x among the inputs.
type Method = (&'static str, Recipe, i32);

const fn classic(solver: Solver) -> Recipe {
    let neurons = 15;
    Recipe::Classic { neurons, solver }
}

const METHODS: [Method; 6] = [
    ("Pseudoinverse", classic(Solver::Pinv), DEGREE),
    ("Annealing", classic(Solver::Annealing), DEGREE),
    ("Swarm", classic(Solver::Swarm), DEGREE),
    ("Cross-validated ridge", classic(Solver::Qp), DEGREE),
    ("Default", Recipe::Default, DEGREE),
    ("Default, from x alone", Recipe::Default, 1),
];
/// The paper's Table 1, for the first three methods: error and seconds, for each radius.
const PUBLISHED: [[&str; 2]; 3] = [
    ["0.020, 0.017 s", "0.066, 0.019 s"],
    ["0.035, 3.7 s", "0.041, 6.7 s"],
    ["0.025, 0.40 s", "0.036, 4.3 s"],
];
/// Places in `METHODS`.
const DEFAULT: usize = 4;
const RIDGE: usize = 3;
const DRAWN: [usize; 3] = [RIDGE, 0, DEFAULT];

#[derive(Clone, Copy)]
struct Point {
    x: f64,
    clean: f64,
    noisy: f64,
}

pub fn run(seeds: u64) -> Result<Findings> {
    let (mut lines, mut targets) = (Vec::new(), Vec::new());
    for (side, (radius, best)) in RADII.into_iter().enumerate() {
        for (place, method @ (name, ..)) in METHODS.iter().enumerate() {
            eprintln!("polynomial, r = {radius}: {name}");
            let runs = (0..seeds)
                .map(|seed| measure(method, radius, seed))
                .collect::<Result<Vec<_>>>()?;
            let [error, seconds] = [0, 1].map(|kind| median(runs.iter().map(|run| run[kind])));
            let [_, worst] = extremes(runs.iter().map(|run| run[0]));
            let published = PUBLISHED.get(place).map_or("", |row| row[side]);
            lines.push(format!(
                "{radius} | {name} | {error:.4} | {worst:.3} | {:.1} | {published}",
                1e3 * seconds
            ));
            if place == RIDGE || place == DEFAULT {
                let claim = format!("at r = {radius}, \"{name}\" is at or below the paper's best");
                targets.push((format!("{claim}, {best:.3} ({error:.4})"), error <= best));
            }
        }
    }
    let header = "r | Method | Median error | Worst error | Median ms | Paper";
    let text = format!(
        "## The noisy polynomial: test RMSE against the clean curve, over {seeds} seeds\n\n{}",
        table(header, &lines)
    );
    Ok(Findings {
        text,
        plots: vec![("polynomial.svg", svg([chart(RADII[1].0)?], 760)?)],
        targets,
    })
}

/// A random polynomial on −1 to 1, scaled to span 0 to 1, in random order: training points first.
fn points(radius: f64, seed: u64) -> Vec<Point> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    // The fit draws from stream 0 of the same seed.
    rng.set_stream(u64::MAX);
    let coefficients: Vec<f64> = (0..=DEGREE).map(|_| rng.random_range(-1.0..1.0)).collect();
    let places = (0..POINTS).map(|step| 2.0 * step as f64 / (POINTS - 1) as f64 - 1.0);
    let curve: Vec<_> = places
        .map(|x| (x, coefficients.iter().fold(0.0, |sum, c| sum * x + c)))
        .collect();
    let [low, high] = extremes(curve.iter().map(|&(_, y)| y));
    let point = |&(x, y): &(f64, f64)| {
        let clean = (y - low) / (high - low);
        Point {
            x,
            clean,
            noisy: clean + radius * rng.random_range(-1.0..1.0),
        }
    };
    let mut points: Vec<_> = curve.iter().map(point).collect();
    points.shuffle(&mut rng);
    points
}

fn predict(method: &Method, training: &[Point], queries: &[Point], seed: u64) -> Result<Vec<f64>> {
    let &(_, recipe, highest) = method;
    let powers = |point: &Point| (1..=highest).map(|power| point.x.powi(power)).collect();
    let [inputs, queries]: [Vec<Vec<f64>>; 2] =
        [training, queries].map(|points| points.iter().map(powers).collect());
    let targets: Vec<f64> = training.iter().map(|point| point.noisy).collect();
    Ok(regress(recipe, &inputs, &targets, &queries, seed)?)
}

/// The test error, and the seconds that fitting and predicting took.
fn measure(method: &Method, radius: f64, seed: u64) -> Result<[f64; 2]> {
    let points = points(radius, seed);
    let (training, test) = points.split_at(TRAINING_POINTS);
    let start = Instant::now();
    let predicted = predict(method, training, test, seed)?;
    let seconds = start.elapsed().as_secs_f64();
    Ok([
        root_mean_square(predicted.iter().zip(test).map(|(y, point)| y - point.clean)),
        seconds,
    ])
}

/// The fits of seed 0.
fn chart(radius: f64) -> Result<Chart> {
    let points = points(radius, 0);
    let (training, mut sorted) = (&points[..TRAINING_POINTS], points.clone());
    sorted.sort_by(|a, b| a.x.total_cmp(&b.x));
    let curve = |values: Vec<f64>| sorted.iter().map(|point| point.x).zip(values).collect();
    let mut lines = Vec::new();
    for method @ (name, ..) in DRAWN.map(|place| &METHODS[place]) {
        lines.push((*name, curve(predict(method, training, &sorted, 0)?)));
    }
    let clean = sorted.iter().map(|point| point.clean);
    lines.push(("Clean curve", curve(clean.collect())));
    Ok(Chart {
        title: format!("Fits to one noisy polynomial, r = {radius}"),
        x: ("x", -1.0..1.0),
        y: ("y", -0.35..1.35),
        lines,
        dots: training
            .iter()
            .map(|point| (point.x, point.noisy))
            .collect(),
        legend: SeriesLabelPosition::UpperMiddle,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_matches_the_papers_best_under_heavy_noise() {
        let (radius, best) = RADII[1];
        let error =
            median((0..30).map(|seed| measure(&METHODS[DEFAULT], radius, seed).unwrap()[0]));
        assert!(error <= best, "{error}");
    }
}
