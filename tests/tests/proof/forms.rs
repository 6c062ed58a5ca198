//! Each form of constraint, set against the data so that it binds.

use crate::{EXAMPLE, assert_proved, train_segment, train_surface};
use celm_tests::reference::Reference;
use elm_host_trainer::train::{TrainOptions, Training, WarningKind, train};
use elm_host_trainer::{Verdict, VerifyOptions, verify};

#[track_caller]
fn assert_binds(constraint: &str, training: &Training) {
    assert_proved(training);
    assert_eq!(
        training.proof.constraints[0].binding,
        Some(true),
        "{constraint}"
    );
    // The fit that ignores it is refuted, at a point that truly violates it.
    let mut options = VerifyOptions::default();
    options.constraints = vec![constraint.to_owned()];
    let refuted = verify(&training.unconstrained, &options).unwrap().proof;
    assert_eq!(refuted.verdict, Verdict::Refuted, "{constraint}");
    let (outcome, reference) = (
        &refuted.constraints[0],
        Reference::from_json(&training.unconstrained.to_json()),
    );
    let witness = outcome.witness.as_ref().unwrap();
    assert!(
        reference.applies_at(constraint, witness),
        "{constraint} at {witness:?}"
    );
    assert!(
        (reference.slack_at(constraint, witness) / outcome.violation.unwrap() + 1.0).abs() < 1e-6
    );
}

macro_rules! binding {
    ($($name:ident: $constraint:literal,)*) => {$(
        #[test]
        fn $name() {
            assert_binds($constraint, &train_segment(&[$constraint], ""));
        }
    )*};
}

binding! {
    bounds: "0 <= p1 <= 800",
    a_slope_floor: "d(p1, l1) >= 6000",
    a_mixed_derivative: "-5e3 <= d(p1, l1, l2) <= 5e3",
    a_third_derivative: "d(p2, l2, l2, l2) <= 1e4",
    increasing: "increasing(p1, l2)",
    decreasing: "decreasing(p1, l1) where l1 >= 0.3",
    convex: "convex(p1, l1)",
    concave: "concave(p3, l3)",
    a_sum_across_outputs_and_orders: "p1 + p2 - 0.02*d(p3, l3) <= 1200",
    a_bound_that_depends_on_an_input: "p1 <= 2000*l1 + 50",
    absolute_values: "d(p1, l1) >= abs(d(p1, l2)) + abs(d(p1, l3)) + 4500",
    a_polytope: "d(p1, l1) >= 7000 where l1 >= 0.25 and l1 + l2 <= 0.55",
    a_face: "p1 <= 100 where l1 = 0.2",
    a_point: "-1 <= p1 <= 1 where l1 = 0.2 and l2 = 0.2 and l3 = 0.2",
}

#[test]
fn the_highest_order() {
    let constraint = "d(y, a, a, a, a, a, a, b, b) >= 1";
    assert_binds(
        constraint,
        &train_surface(|a, b| (3.0 * a + b).sin(), &[constraint], ""),
    );
}

#[test]
fn the_example_is_proved_one_to_one_and_a_constraint_binds() {
    assert_proved(&EXAMPLE);
    assert!(EXAMPLE.proof.one_to_one);
    assert!(
        EXAMPLE
            .proof
            .constraints
            .iter()
            .any(|c| c.binding == Some(true) && c.unconstrained.is_some())
    );
    let reference = Reference::from_json(&EXAMPLE.model.to_json());
    for (output, [low, high]) in ["p1", "p2", "p3"]
        .into_iter()
        .zip(EXAMPLE.model.output_range())
    {
        let (slack, _) = reference.least_slack(&format!("{low} <= {output} <= {high}"), 2000);
        assert!(
            (0.0..0.01 * (high - low)).contains(&slack),
            "{output}: {slack}"
        );
    }
}

fn fights_the_data(training: &Training) -> bool {
    training
        .warnings
        .iter()
        .any(|warning| warning.kind == WarningKind::ConstraintsFightData)
}

#[test]
fn flat_data_is_made_to_rise_and_curve_with_a_warning() {
    let training = train_surface(|_, _| 1.0, &["d(y, a) >= 0.5", "d(y, a, a) >= 1"], "");
    assert_proved(&training);
    assert!(fights_the_data(&training) && !fights_the_data(&EXAMPLE));
}

#[test]
#[ignore = "needs CELM_DATA"]
fn real_data_that_falls_is_made_to_rise_with_a_warning() {
    let tasks = celm_tests::tasks();
    let mut options = TrainOptions::default();
    options.data = Some(tasks.join("membrane/not-monotone.csv").into());
    let spec = elm_host_trainer::spec::Spec::load(tasks.join("membrane/spec.toml")).unwrap();
    let training = train(&spec, &options).unwrap();
    assert_proved(&training);
    assert!(fights_the_data(&training));
}

#[test]
fn a_tolerance_is_a_margin_or_a_relaxation() {
    let least_spare = |tolerance: f64| {
        let training = train_surface(
            |a, b| a + b,
            &["y <= 1"],
            &format!("[proof]\ntolerance = {tolerance}"),
        );
        assert_proved(&training);
        let spare = Reference::from_json(&training.model.to_json())
            .least_slack("y <= 1", 2000)
            .0;
        (training.model.constraints()[0].text().to_owned(), spare)
    };
    let ((as_written, spare), (relaxed, excess)) = (least_spare(-0.1), least_spare(0.1));
    assert_eq!([as_written, relaxed], ["y <= 1", "y <= 1.1"]);
    assert!(
        (0.1..0.11).contains(&spare) && (-0.1..-0.09).contains(&excess),
        "{spare} {excess}"
    );
}
