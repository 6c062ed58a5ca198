//! Each warning comes when it should, and only then.

use super::{Data, RISING, hill, warning};
use celm_tests::tasks;
use elm_host_trainer::data::Source;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, WarningKind, train};
use rand::SeedableRng;
use rand::seq::SliceRandom;

/// A smooth path through both inputs.
fn trajectory() -> Data {
    let noise = Data::draw(600, 1, 0.05, 0, |_| 0.0).0;
    let row = |(step, noise): (i32, Vec<f64>)| {
        let x = [0.05, 0.031].map(|rate| 0.5 + 0.5 * (rate * f64::from(step)).sin());
        vec![x[0], x[1], hill(&x) + noise[1]]
    };
    Data((0..).zip(noise).map(row).collect())
}

#[test]
fn a_log_in_time_needs_a_group() {
    let mut data = trajectory();
    assert!(
        warning(&data.train(""), WarningKind::TimeOrdered)
            .unwrap()
            .contains("`group`")
    );
    data.0
        .shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(0));
    assert!(data.train("").warnings.is_empty());
}

#[test]
fn a_sorted_table_is_no_log() {
    let mut data = Data::draw(200, 1, 0.05, 0, |x| x[0].sqrt());
    data.0.sort_by(|a, b| a[0].total_cmp(&b[0]));
    assert!(data.train("").warnings.is_empty());
}

#[test]
fn groups_are_held_out_whole() {
    // Each stretch has an offset of its own, which neighbouring rows would give away.
    let offsets = Data::draw(12, 1, 0.3, 1, |_| 0.0).0;
    let train_with = |group: &str, stretches: usize| {
        let row = |step: usize| {
            [
                step as f64,
                offsets[step / 50][1],
                (step * stretches / 600) as f64,
            ]
        };
        let mut options = TrainOptions::default();
        options.data = Some(Source::rows(&["x", "y", "stretch"], (0..600).map(row)));
        train(
            &Spec::parse(&format!("inputs = ['x']\noutputs = ['y']\n{group}"), ".").unwrap(),
            &options,
        )
        .unwrap()
    };
    let (grouped, ungrouped) = (train_with("group = 'stretch'", 12), train_with("", 12));
    assert!(grouped.errors[0].held_out > 3.0 * ungrouped.errors[0].held_out);
    assert_eq!(
        grouped.validation.to_string(),
        "600 held-out rows, from 5 folds by `stretch`"
    );
    assert!(warning(&grouped, WarningKind::TimeOrdered).is_none());
    assert!(warning(&train_with("group = 'stretch'", 2), WarningKind::FewGroups).is_some());
}

#[test]
fn constraints_that_fight_flat_data_are_proved_with_their_cost() {
    for noise in [0.0, 0.01] {
        let flat = Data::draw(100, 1, noise, 0, |_| 1.0);
        let training = flat
            .train("constraints = ['d(y, x1) >= 0.5', 'd(y, x1, x1) >= 1']\ndomain.x1 = [0, 1]");
        let message = warning(&training, WarningKind::ConstraintsFightData).unwrap();
        assert!(
            message.contains("`d(y, x1) >= 0.5`") && message.contains("held-out error of `y`"),
            "{message}"
        );
        // The best curve is x/2 + x²/2 about its mean, whose spread is 0.29.
        assert!(training.errors[0].held_out < 0.33);
        assert!(
            training
                .proof
                .constraints
                .iter()
                .all(|outcome| outcome.unconstrained.is_some())
        );
    }
}

#[test]
fn true_constraints_do_not_fight() {
    for noise in [0.0, 0.02, 0.3] {
        assert!(
            Data::draw(150, 2, noise, 0, hill)
                .train(RISING)
                .warnings
                .is_empty()
        );
    }
}

#[test]
#[ignore = "needs CELM_DATA"]
fn a_wrong_constraint_on_real_data_fights() {
    let folder = tasks();
    let mut options = TrainOptions::default();
    options.data = Some(Source::file(folder.join("membrane/not-monotone.csv")));
    let training = train(
        &Spec::load(folder.join("membrane/spec.toml")).unwrap(),
        &options,
    )
    .unwrap();
    assert!(training.succeeded());
    assert!(
        warning(&training, WarningKind::ConstraintsFightData)
            .unwrap()
            .contains("d(pressure_Pa, height_mm) >= 10")
    );
}

#[test]
fn a_tolerance_says_what_it_relaxed() {
    let training =
        Data::draw(60, 2, 0.1, 0, hill).train("constraints = ['y <= 1']\nproof.tolerance = 0.25");
    assert!(
        warning(&training, WarningKind::Relaxed)
            .unwrap()
            .contains("`y <= 1` became `y <= 1.25`")
    );
}
