//! Short tables, exact and noisy: the fit passes through what is exact, and is smooth between rows.

use super::{Data, warning};
use celm_tests::laws::{solve, straight_lines};
use elm_host_trainer::train::{Training, WarningKind};

const FALLING: &str = "constraints = ['decreasing(y, x1)']\n";
const CONVEX: &str = "constraints = ['decreasing(y, x1)', 'convex(y, x1)']\n";
const RISING: &str = "constraints = ['increasing(y, x1)']\n";

/// A thermistor's temperature against its resistance, at even steps of temperature.
fn thermistor(rows: usize, [low, high]: [f64; 2]) -> Data {
    let row = |share: f64| {
        let celsius = high + (low - high) * share;
        vec![
            1e4 * (3900.0 * (1.0 / (celsius + 273.15) - 1.0 / 298.15)).exp(),
            celsius,
        ]
    };
    Data(
        Data::even(rows, [0.0, 1.0], |x| x)
            .0
            .iter()
            .map(|share| row(share[0]))
            .collect(),
    )
}

#[track_caller]
fn assert_beats_lines(table: &Data, truth: &Data, spec: &str) -> Training {
    let training = table.train(spec);
    let squares = truth
        .0
        .iter()
        .map(|row| (straight_lines(&table.0, row[0]) - row[1]).powi(2));
    let lines = (squares.sum::<f64>() / truth.0.len() as f64).sqrt();
    let error = truth.error_of(&training.model);
    assert!(
        error <= lines,
        "{} rows: {error} against {lines}",
        table.0.len()
    );
    training
}

#[test]
fn a_convex_table_over_decades_never_blows_up() {
    for (rows, range) in [
        (6, [25.0, 250.0]),
        (7, [0.0, 290.0]),
        (8, [-40.0, 145.0]),
        (31, [0.0, 295.0]),
    ] {
        let table = thermistor(rows, range);
        let training = assert_beats_lines(&table, &thermistor(101, range), CONVEX);
        assert!(
            table.error_of(&training.model) < 2e-3 * (range[1] - range[0]),
            "{rows} rows"
        );
    }
}

#[test]
fn a_data_sheet_is_smooth_between_its_rows_and_a_log_scale_is_advised() {
    let training = assert_beats_lines(
        &thermistor(31, [0.0, 295.0]),
        &thermistor(101, [0.0, 295.0]),
        FALLING,
    );
    assert!(
        warning(&training, WarningKind::LogScale)
            .unwrap()
            .contains("`x1 = \"log\"`")
    );
}

#[test]
fn a_log_scale_makes_a_thermistor_easy() {
    let training = thermistor(13, [-40.0, 85.0]).train(&format!("{CONVEX}scale.x1 = 'log'"));
    assert!(thermistor(101, [-40.0, 85.0]).error_of(&training.model) < 0.02);
    assert!(
        training.model.inputs()[0].is_log() && warning(&training, WarningKind::LogScale).is_none()
    );
}

#[test]
fn a_root_at_preferred_numbers_is_followed() {
    let table = Data(
        [1.0, 2.2, 4.7, 10.0, 22.0, 47.0, 100.0, 220.0, 470.0, 1e3]
            .map(|x: f64| vec![x, x.sqrt()])
            .to_vec(),
    );
    let spec = "constraints = ['increasing(y, x1)', 'concave(y, x1)']";
    assert_beats_lines(&table, &Data::even(101, [1.0, 1e3], f64::sqrt), spec);
}

#[test]
fn two_rows_give_the_line_through_them_and_no_held_out_error() {
    let span = |x: f64| 10.0 * (x - 4.0) / 1.6;
    let training = Data::even(2, [4.0, 20.0], span).train(RISING);
    assert!(Data::even(50, [4.0, 20.0], span).error_of(&training.model) < 0.01);
    assert!(!training.validation.meaningful && training.errors[0].held_out.is_nan());
}

#[test]
fn a_step_is_passed_through() {
    for rows in [4, 10] {
        let table = Data::even(rows, [0.0, 3.0], |x| if x < 1.5 { 0.0 } else { 10.0 });
        assert!(
            table.error_of(&table.train(RISING).model) < 0.05,
            "{rows} rows"
        );
    }
}

#[test]
fn a_grid_is_passed_through() {
    let grid = |steps: u32| {
        let points = (0..steps * steps).map(|row| {
            [row % steps, row / steps].map(|step| f64::from(step) / f64::from(steps - 1))
        });
        Data(
            points
                .map(|[a, b]| vec![a, b, a * (0.3 + b).sqrt() + a * a])
                .collect(),
        )
    };
    let model = grid(4).train(RISING).model;
    assert!(grid(4).error_of(&model) < 1e-3 && grid(20).error_of(&model) < 0.01);
}

#[test]
fn noise_in_a_table_is_smoothed() {
    let truth = |x: f64| 3.0 * x + x * x;
    let error = |seed| {
        let training = Data::even(40, [0.0, 1.0], truth).noisy(0.1, seed).train("");
        Data::even(200, [0.0, 1.0], truth).error_of(&training.model)
    };
    // Passing through the rows would leave 0.08 or more.
    let mean = (0..5).map(error).sum::<f64>() / 5.0;
    assert!(mean < 0.045, "{mean}");
}

#[test]
fn a_dead_band_is_followed() {
    let truth = |x: f64| 60.0 * (x - 0.35).max(0.0);
    let spec = "constraints = ['increasing(y, x1)', 'y <= 0.05 where x1 <= 0.35']";
    let training = Data::even(200, [0.0, 1.0], truth).noisy(0.3, 0).train(spec);
    assert!(Data::even(101, [0.0, 1.0], truth).error_of(&training.model) < 0.25);
}

#[test]
fn a_ramp_between_limits_is_followed() {
    let truth = |x: f64| (2.0 * (x - 24.0)).clamp(0.0, 100.0);
    let training = Data::even(101, [0.0, 100.0], truth)
        .train("constraints = ['increasing(y, x1)', '0 <= y <= 100']");
    assert!(Data::even(301, [0.0, 100.0], truth).error_of(&training.model) < 0.3);
}

#[test]
fn repeats_at_levels_give_no_staircase_and_a_caveat() {
    let (jitter, offsets) = (
        Data::draw(400, 1, 0.02, 0, |_| 0.0).0,
        [-3.0, 2.0, -1.0, -3.5],
    );
    let row = |(row, jitter): (usize, &Vec<f64>)| {
        let x = 1.0 + 2.0 * (row % 4) as f64 + jitter[1];
        vec![x, 50.0 * x + offsets[row % 4]]
    };
    let training = Data(jitter.iter().enumerate().map(row).collect())
        .noisy(0.7, 1)
        .train(RISING);
    assert!(Data::even(101, [1.0, 7.0], |x| 50.0 * x).error_of(&training.model) < 2.87);
    assert_eq!(training.validation.only_at_levels, ["x1"]);
    assert!(elm_host_trainer::report::render(&training).contains("only at the few levels"));
}

/// `cargo xtask laws` runs the whole sweep.
#[test]
fn each_known_law_is_proved_and_none_blows_up() {
    let outcomes: Vec<_> = (0..19).map(|seed| solve(seed).unwrap()).collect();
    for outcome in &outcomes {
        assert!(
            outcome.is_proved() && !outcome.blew_up(),
            "{}",
            outcome.description
        );
    }
    let missed = outcomes
        .iter()
        .filter(|outcome| outcome.matches_lines() == Some(false));
    let missed: Vec<_> = missed.map(|outcome| &outcome.description).collect();
    assert!(missed.len() <= 1, "{missed:?}");
}
