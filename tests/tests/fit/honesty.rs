//! What training says of its own result.

use super::{Data, hill, warning};
use elm_host_trainer::train::WarningKind;

#[test]
fn the_reported_error_includes_the_devices_rounding_of_a_time_stamp() {
    // An f32 near 1.7e9 moves in steps of 128.
    let data = Data::draw(400, 1, 0.05, 0, |x| 100.0 * x[0]).with(0, |x| 1.7e9 + 4000.0 * x);
    let training = data.train("");
    let ratio = training.errors[0].held_out / data.error_of(&training.model);
    assert!(
        training.errors[0].held_out > 0.5 && (0.9..1.1).contains(&ratio),
        "{ratio}"
    );
}

#[test]
fn the_baseline_is_what_training_without_constraints_reports() {
    let data = Data::draw(200, 2, 0.02, 0, hill);
    let (free, wrong) = (
        data.train(""),
        data.train("constraints = ['decreasing(y, x1)']"),
    );
    assert_eq!(wrong.errors[0].unconstrained, free.errors[0].held_out);
    assert!(warning(&wrong, WarningKind::PoorFit).is_some());
}

#[test]
fn a_constrained_fit_is_never_worse_than_the_best_constant() {
    for (rows, constraints) in [
        (9, "'decreasing(y, x1)', 'convex(y, x1)'"),
        (150, "'decreasing(y, x1)', 'concave(y, x1)'"),
    ] {
        let data = Data::even(rows, [1.0, 1e3], f64::ln);
        let mean = data.0.iter().map(|row| row[1]).sum::<f64>() / rows as f64;
        let variance = data
            .0
            .iter()
            .map(|row| (row[1] - mean).powi(2))
            .sum::<f64>()
            / rows as f64;
        let training = data.train(&format!("constraints = [{constraints}]"));
        assert!(data.error_of(&training.model) < 1.02 * variance.sqrt());
    }
}

#[test]
fn the_cap_on_neurons_is_named_when_it_is_the_cause() {
    let wavy = Data::draw(1500, 2, 0.0, 0, |x| (25.0 * x[0] * x[1]).sin());
    let training = wavy.train("");
    assert!(
        warning(&training, WarningKind::NeuronCap)
            .unwrap()
            .contains("32")
    );
}

#[test]
fn the_band_is_wide_only_where_there_are_no_rows() {
    let data = Data::draw(120, 1, 0.05, 0, |x| (5.0 * x[0]).sin());
    let training = data.train("domain.x1 = [0, 3]");
    let [inside, outside] = [0.5, 3.0].map(|x| training.uncertainty(0, &[x]).unwrap());
    assert!(
        0.003 < inside && inside < 0.06 && outside > 5.0 * inside,
        "{inside} {outside}"
    );
    assert!(
        warning(&training, WarningKind::Uncertain)
            .unwrap()
            .contains("x1 = ")
    );
    assert!(warning(&data.train(""), WarningKind::Uncertain).is_none());
}
