//! Too few rows, repeated rows, and constraints that leave little or no room.

use super::{Data, RISING, hill, warning};
use celm_tests::reference::Reference;
use elm_host_trainer::train::{Training, WarningKind};

/// Finite errors, and values that stay near the data's.
#[track_caller]
fn assert_sane(training: &Training) {
    let errors = &training.errors[0];
    assert!(
        [
            errors.held_out,
            errors.linear,
            errors.unconstrained,
            errors.training
        ]
        .iter()
        .all(|error| error.is_finite())
    );
    let [low, high] = *training.data.ranges.last().unwrap();
    for row in Data::draw(200, training.model.inputs().len(), 0.0, 9, |_| 0.0).0 {
        let point: Vec<f64> = training
            .model
            .domain()
            .iter()
            .zip(row)
            .map(|([low, high], share)| low + share * (high - low))
            .collect();
        assert!((training.model.value(0, &point) - 0.5 * (low + high)).abs() < 10.0 * (high - low));
    }
}

#[test]
fn five_rows_give_a_sane_model() {
    let data = Data::draw(5, 2, 0.05, 0, hill);
    for settings in [
        "",
        "model.keep = 'all'",
        "model.keep = 20",
        "model.ridge = 0",
        "model = { keep = 'all', ridge = 0 }",
    ] {
        for constraints in ["", RISING] {
            let training = data.train(&format!("{constraints}{settings}"));
            assert_sane(&training);
            assert!(warning(&training, WarningKind::FewRows).is_some());
        }
    }
}

#[test]
fn fewer_rows_than_inputs_give_a_sane_model() {
    assert_sane(&Data::draw(4, 8, 0.05, 0, hill).train(RISING));
}

#[test]
fn one_row_is_an_error() {
    assert!(
        Data::draw(1, 2, 0.0, 0, hill)
            .refusal("")
            .contains("at least 2 rows")
    );
}

#[test]
fn repeated_rows_do_not_flatter_the_error() {
    let once = Data::draw(80, 2, 0.2, 0, hill);
    let training = Data(vec![once.0; 6].concat()).train("");
    assert_sane(&training);
    assert!(training.errors[0].held_out > 0.17);
}

#[test]
fn a_ridge_of_zero_is_sane() {
    let training = Data::draw(300, 2, 0.05, 0, hill).train(&format!("{RISING}model.ridge = 0"));
    assert_sane(&training);
    assert!(training.errors[0].held_out < 0.07);
}

#[test]
fn an_input_given_twice_is_harmless() {
    let rows = Data::draw(200, 1, 0.02, 0, |x| x[0] * x[0]).0;
    let training = Data(
        rows.iter()
            .map(|row| vec![row[0], 2.0 * row[0], row[1]])
            .collect(),
    )
    .train(RISING);
    assert_sane(&training);
    assert!(training.errors[0].held_out < 0.025);
}

#[test]
fn a_bound_that_never_binds_changes_nothing() {
    let data = Data::draw(200, 2, 0.1, 0, hill);
    for others in ["", "'d(y, x1) >= 0.5', "] {
        let plain = data.train(&format!("constraints = [{others}]"));
        for bound in [
            "y <= 1e8",
            "y >= -1e30",
            "d(y, x2) <= 1e8",
            "-1e30 <= d(y, x1, x2) <= 1e30",
        ] {
            let bounded = data.train(&format!("constraints = [{others}'{bound}']"));
            assert_eq!(
                bounded.proof.constraints.last().unwrap().binding,
                Some(false)
            );
            assert!(data.0.iter().all(|row| bounded.model.value(0, &row[..2]) == plain.model.value(0, &row[..2])), "{bound}");
        }
    }
}

#[test]
fn neurons_are_kept_for_constraints_where_there_is_no_data() {
    let data = Data::draw(200, 1, 0.01, 0, |x| x[0]);
    let training =
        data.train("constraints = ['y <= 1.3', 'increasing(y, x1)']\ndomain.x1 = [0, 3]");
    assert!(training.errors[0].held_out < 0.012);
    Reference::from_json(&training.model.to_json()).assert_holds("y <= 1.3");
}

#[test]
fn a_failed_run_leaves_the_earlier_model_alone() {
    let (data, folder) = (
        Data::draw(60, 2, 0.1, 0, hill),
        tempfile::tempdir().unwrap(),
    );
    let saved = data.train(RISING).save(folder.path()).unwrap();
    let read =
        || [saved.model.as_ref().unwrap(), &saved.report].map(|path| std::fs::read(path).unwrap());
    let before = read();
    let failed = data
        .try_train("constraints = ['y >= 1', 'y <= 0']", None)
        .unwrap();
    let written = failed.save(folder.path()).unwrap();
    assert!(!failed.model.is_proved() && written.model.is_none());
    assert!(written.report.ends_with("report.failed.html") && written.report.exists());
    assert!(read() == before);
}

#[test]
fn neurons_are_exchanged_for_a_shape_that_they_cannot_take() {
    let data = Data::draw(200, 1, 0.05, 0, |x| x[0] * x[0]);
    let training = data.train("constraints = ['d(y, x1, x1, x1, x1) >= 50']\nmodel = { refine = false, keep = 1 }\nproof.time_limit_s = 600");
    let errors = &training.errors[0];
    assert_eq!(training.model.neurons(), 1);
    assert!(errors.held_out < 1.5 * errors.training, "{errors:?}");
}
