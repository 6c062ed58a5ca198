//! Row weights, outliers, and the losses other than the squared one.

use super::{Data, warning};
use elm_host_trainer::data::Source;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{Accuracy, TrainOptions, Training, WarningKind, train};

const RISING: &str = "constraints = ['increasing(y, x1)']\n";

fn warming(x: f64) -> f64 {
    20.0 + 40.0 * (x + 0.05).sqrt()
}

fn with_dropout(rows: usize, row: usize, code: f64) -> Data {
    let mut data = Data::even(rows, [0.0, 1.0], warming).noisy(0.3, 2);
    data.0[row][1] = code;
    data
}

fn outlier_lines(training: &Training) -> &[u64] {
    let found = training
        .warnings
        .iter()
        .find(|each| each.kind == WarningKind::Outliers);
    found.map_or(&[], |warning| &warning.lines)
}

#[test]
fn a_dropout_is_fitted_but_named_and_the_fit_is_called_poor() {
    for (rows, row, code) in [(30, 14, -127.0), (300, 160, -9999.0)] {
        let training = with_dropout(rows, row, code).train(RISING);
        assert_eq!(outlier_lines(&training), [row as u64 + 2]);
        assert_eq!(training.accuracy(), Accuracy::Poor);
    }
    // Here no constraint keeps the fit from following it.
    assert_eq!(outlier_lines(&with_dropout(30, 0, -127.0).train("")), [2]);
}

#[test]
fn the_robust_loss_ignores_dropouts() {
    for (rows, codes, limit) in [
        (30, &[(14, -127.0)][..], 0.3),
        (300, &[(160, -9999.0), (161, -9999.0), (7, 1e9)], 0.1),
    ] {
        let mut data = Data::even(rows, [0.0, 1.0], warming).noisy(0.3, 2);
        codes.iter().for_each(|&(row, code)| data.0[row][1] = code);
        let training = data.train(&format!("{RISING}model.loss = 'robust'"));
        let error = Data::even(101, [0.0, 1.0], warming).error_of(&training.model);
        assert!(
            error < limit && training.errors[0].held_out < 0.6,
            "{error}"
        );
        assert_eq!(outlier_lines(&training).len(), codes.len());
    }
}

#[test]
fn a_dropout_outside_the_sample_of_a_long_log_is_found_and_can_be_ignored() {
    let data = with_dropout(100_000, 77_777, -1e6);
    assert_eq!(outlier_lines(&data.train("")), [77_779]);
    let robust = data.train("model.loss = 'robust'");
    assert!(Data::even(101, [0.0, 1.0], warming).error_of(&robust.model) < 0.03);
}

#[test]
fn the_relative_loss_serves_the_small_values() {
    let truth = |x: f64| (6.0 * x).exp();
    let noise = Data::even(300, [0.0, 1.0], |_| 1.0).noisy(0.05, 0);
    let data = Data(
        noise
            .0
            .iter()
            .map(|row| vec![row[0], row[1] * truth(row[0])])
            .collect(),
    );
    let [squared, relative] = ["squared", "relative"].map(|loss| {
        let model = data.train(&format!("model.loss = '{loss}'")).model;
        let shares = (0..=50)
            .map(|step| f64::from(step) / 50.0)
            .map(|x| model.value(0, &[x]) / truth(x) - 1.0);
        shares.map(f64::abs).fold(0.0, f64::max)
    });
    assert!(
        relative < 0.05 && relative < 0.5 * squared,
        "{relative} {squared}"
    );
}

#[test]
fn the_worst_case_loss_finds_the_minimax_line() {
    // The line of least largest error from x² on [0, 1] is x − 1/8. Least squares misses by 1/6.
    let data = Data::even(201, [0.0, 1.0], |x| x * x);
    let model = data
        .train("model = { loss = 'worst', neurons = 1, ridge = 300 }")
        .model;
    let errors = data
        .0
        .iter()
        .map(|row| (model.value(0, &row[..1]) - row[1]).abs());
    let worst = errors.fold(0.0, f64::max);
    assert!((0.12..0.145).contains(&worst), "{worst}");
}

fn weighted(rows: &[[f64; 3]]) -> elm_host_trainer::Result<Training> {
    let mut options = TrainOptions::default();
    options.data = Some(Source::rows(&["x", "y", "w"], rows));
    train(
        &Spec::parse("inputs = ['x']\noutputs = ['y']\nweight = 'w'", ".")?,
        &options,
    )
}

#[test]
fn a_weight_counts_as_repeats_and_zero_as_no_row() {
    let pair = |step: i32| {
        [
            [f64::from(step), f64::from(step), 3.0],
            [f64::from(step), f64::from(step) + 4.0, 1.0],
        ]
    };
    let mut rows: Vec<_> = (0..20).flat_map(pair).collect();
    let model = weighted(&rows).unwrap().model;
    assert!((model.value(0, &[10.0]) - 11.0).abs() < 1e-3);
    rows.insert(7, [500.0, -1e6, 0.0]);
    assert_eq!(weighted(&rows).unwrap().model.to_json(), model.to_json());
    rows[7][2] = -1.0;
    let message = weighted(&rows).unwrap_err().to_string();
    assert!(message.contains("line 9: `w` is -1"), "{message}");
}

#[test]
fn a_log_output_is_fitted_in_its_logarithm_and_must_be_positive() {
    let mut data = Data::even(20, [1.0, 100.0], |x| 3.0 * x.powi(3));
    let spec = format!("{RISING}scale = {{ x1 = 'log', y = 'log' }}");
    let training = data.train(&spec);
    assert!((training.model.value(0, &[2.0]) / 24.0 - 1.0).abs() < 1e-4);
    assert!(warning(&training, WarningKind::PoorFit).is_none());
    data.0[3][1] = 0.0;
    assert!(data.refusal(&spec).contains("line 5: `y` is 0"));
}
