//! Units, offsets and domains.

use super::{Data, RISING, hill, warning};
use elm_host_trainer::train::WarningKind;

fn log() -> Data {
    Data::draw(300, 2, 0.03, 0, hill)
}

#[test]
fn one_log_in_pa_bar_and_mpa_gives_the_same_model() {
    let pascal = log().with(0, |x| 1e5 + 4e5 * x).with(2, |y| 3e5 + 1e5 * y);
    let [pascal, others @ ..] = [1.0, 1e5, 1e6].map(|unit| {
        let spec = format!("constraints = ['d(y, x1) >= 0.1', 'y <= {}']", 5e5 / unit);
        (
            unit,
            pascal
                .with(0, |x| x / unit)
                .with(2, |y| y / unit)
                .train(&spec)
                .model,
        )
    });
    for (unit, model) in others {
        assert_eq!(model.neurons(), pascal.1.neurons());
        for row in &log().0 {
            let x = 1e5 + 4e5 * row[0];
            let difference =
                unit * model.value(0, &[x / unit, row[1]]) - pascal.1.value(0, &[x, row[1]]);
            assert!(difference.abs() < 30.0, "{difference} Pa of a range of 3e5");
        }
    }
}

#[test]
fn offsets_and_tiny_spans_fit_normally() {
    let fresh = Data::draw(1000, 2, 0.03, 1, hill);
    let plain = fresh.error_of(&log().train(RISING).model);
    type Change = fn(f64) -> f64;
    let changes: [(usize, Change, f64); 4] = [
        (0, |x| 101_320.0 + 10.0 * x, 1.0),
        (0, |x| 1e-12 + 1e-12 * x, 1.0),
        (2, |y| 101_325.0 + 3.0 * y, 3.0),
        (2, |y| 1.3e-12 + 3e-13 * y, 3e-13),
    ];
    for (column, change, scale) in changes {
        let training = log().with(column, change).train(RISING);
        assert!(fresh.with(column, change).error_of(&training.model) / scale < 1.05 * plain);
    }
}

#[test]
fn a_constant_input_is_an_error_that_names_it() {
    let changes: [fn(f64) -> f64; 3] = [|_| 6.0, |_| 0.0, |x| 6.0 + 2e-15 * (x - 0.5)];
    for change in changes {
        for rest in ["", "domain.x2 = [0, 10]"] {
            let message = log().with(1, change).refusal(rest);
            assert!(message.contains("`x2` is constant"), "{message}");
        }
    }
}

#[test]
fn a_column_past_f32_is_an_error_that_names_it() {
    assert!(
        log()
            .with(2, |y| 1e200 * y)
            .refusal("")
            .contains("`y` runs from")
    );
    assert!(
        log()
            .with(0, |x| 1e-200 * x)
            .refusal("")
            .contains("`x1` runs from")
    );
}

#[test]
fn a_constant_output_is_fitted_with_a_warning() {
    let training = log().with(2, |_| 42.0).train("");
    assert!((training.model.value(0, &[0.3, 0.6]) - 42.0).abs() < 1e-5);
    assert!(
        warning(&training, WarningKind::ConstantOutput)
            .unwrap()
            .contains("`y`")
    );
}

#[test]
fn rows_outside_the_domain_are_left_out_and_reported() {
    let mut glitched = log();
    glitched.0.insert(5, vec![-9999.0, 0.5, 1e6]);
    let training = glitched.train("domain.x1 = [0, 1]");
    let message = warning(&training, WarningKind::OutsideDomain).unwrap();
    assert!(
        message.contains("1 of 301 rows") && message.contains("line 7, where `x1` is -9999"),
        "{message}"
    );
    let clean = log().train("domain.x1 = [0, 1]");
    assert_eq!(
        training.model.value(0, &[0.4, 0.4]),
        clean.model.value(0, &[0.4, 0.4])
    );
}

#[test]
fn a_domain_that_misses_most_rows_is_an_error() {
    assert!(
        log()
            .with(0, |x| 1000.0 * x)
            .refusal("domain.x1 = [0, 1]")
            .contains("check the units")
    );
}

#[test]
fn a_wide_domain_costs_no_accuracy_and_gets_a_warning() {
    let fresh = Data::draw(1000, 2, 0.03, 1, hill);
    let training = log().train(&format!("{RISING}domain.x1 = [-2, 20]"));
    assert!(fresh.error_of(&training.model) < 0.04);
    assert!(
        warning(&training, WarningKind::SparseDomain)
            .unwrap()
            .contains("`x1`")
    );
}

#[test]
fn a_region_outside_the_data_is_an_error() {
    assert!(
        log()
            .refusal("constraints = ['y >= 0 where x1 >= 2']")
            .contains("excludes the whole domain")
    );
}
