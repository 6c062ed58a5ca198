//! What the paper's method proves, and how it gets there.

use crate::{by_paper, train_on, waves};
use celm_tests::reference::Reference;
use elm_host_trainer::paper::map_cells;
use elm_host_trainer::{Verdict, VerifyOptions, verify};

#[test]
fn every_form_binds_and_is_proved_as_relaxed() {
    let forms = [
        ("-0.5 <= y <= 1", "-0.55 <= y <= 1.05"),
        ("d(y, a) >= 0.1", "d(y, a) >= 0.05"),
        ("increasing(y, a)", "d(y, a) >= -0.05"),
        ("-3 <= d(z, a, b) <= 3", "-3.05 <= d(z, a, b) <= 3.05"),
        ("d(y, a, a, a) <= 40", "d(y, a, a, a) <= 40.05"),
        (
            "y + z - 0.1 * d(z, b) <= 1",
            "y + z - 0.1 * d(z, b) <= 1.05",
        ),
        ("y <= 2 * a + 0.1", "y - 0.05 <= 2 * a + 0.1"),
        (
            "d(y, a) >= abs(d(y, b)) + abs(z) + 1",
            "d(y, a) >= abs(d(y, b)) + abs(z) + 0.95",
        ),
        (
            "d(y, a) >= 1 where a >= 0.25 and a + b <= 0.9",
            "d(y, a) >= 0.95 where a >= 0.25 and a + b <= 0.9",
        ),
        ("y <= 0.5 where a + b = 1", "y <= 0.55 where a + b = 1"),
        (
            "2 <= y <= 3 where a = 0.1 and b = 0",
            "1.95 <= y <= 3.05 where a = 0.1 and b = 0",
        ),
    ];
    for (written, relaxed) in forms {
        let training = train_on(waves(0.0), &by_paper(&[written], 0.05), 1);
        let (model, outcome) = (&training.model, &training.proof.constraints[0]);
        assert_eq!(
            training.proof.verdict,
            Verdict::Proved,
            "{written}: {:?}",
            training.proof.reason
        );
        assert_eq!(outcome.binding, Some(true), "{written}");
        let (stored, expected) = (
            &model.constraints()[0],
            model.parse_constraint(relaxed).unwrap(),
        );
        assert!(
            stored.implies(&expected) && expected.implies(stored),
            "{}",
            stored.text()
        );
        Reference::from_json(&model.to_json()).assert_holds(relaxed);
        // The default prover shares no bound with the paper's.
        assert_eq!(
            verify(model, &VerifyOptions::default())
                .unwrap()
                .proof
                .verdict,
            Verdict::Proved
        );
    }
}

#[test]
fn it_keeps_every_neuron_has_no_linear_term_and_leaves_a_loose_bound_alone() {
    let loose = train_on(waves(0.0), &by_paper(&["y <= 1e30"], 0.05), 1);
    assert_eq!((loose.model.neurons(), loose.rounds.len()), (30, 1));
    assert_eq!(loose.proof.constraints[0].binding, Some(false));
    let json: serde_json::Value = serde_json::from_str(&loose.model.to_json()).unwrap();
    assert_eq!(
        json["linear_weights"],
        serde_json::json!([[0.0, 0.0], [0.0, 0.0]])
    );

    let free = train_on(waves(0.0), &by_paper(&[], 0.0), 1);
    assert_eq!(free.proof.verdict, Verdict::Unconstrained);
    assert_eq!(
        free.model.value(0, &[0.3, 0.4]),
        loose.model.value(0, &[0.3, 0.4])
    );
}

#[test]
fn each_round_adds_its_share_of_violating_points() {
    let training = train_on(
        waves(0.0),
        &(by_paper(&["y <= 1"], 0.01) + "paper.samples_per_round = 5"),
        1,
    );
    assert!(training.succeeded() && training.rounds.len() > 2);
    for pair in training.rounds.windows(2) {
        assert_eq!(pair[1].samples.len(), 5);
        for point in &pair[1].samples {
            assert!(pair[0].model.value(0, point) > 1.0);
            assert!(training.model.value(0, point) < 1.0 + 1e-4);
        }
    }
}

#[test]
fn one_rejection_trial_still_ends_in_a_proof() {
    let training = train_on(
        waves(0.0),
        &(by_paper(&["y <= 1"], 0.01) + "paper.rejection_trials = 1"),
        1,
    );
    assert_eq!(training.proof.verdict, Verdict::Proved);
    Reference::from_json(&training.model.to_json()).assert_holds("y <= 1.01");
}

#[test]
fn the_mean_of_plasticity_sets_the_neurons_activity() {
    let activity = |mean: f64| {
        let model = train_on(
            waves(0.0),
            &format!("{}paper.bip_mean = {mean}", by_paper(&[], 0.0)),
            1,
        )
        .model;
        let json: serde_json::Value = serde_json::from_str(&model.to_json()).unwrap();
        let number = |value: &serde_json::Value| value.as_f64().unwrap();
        let weights = &json["hidden_weights"];
        let at_middle = |j: usize| {
            number(&json["hidden_bias"][j])
                + 0.5 * (number(&weights[j][0]) + number(&weights[j][1]))
        };
        (0..30)
            .map(|j| 1.0 / (1.0 + (-at_middle(j)).exp()))
            .sum::<f64>()
            / 30.0
    };
    assert!(activity(0.05) < 0.05 && (0.1..0.2).contains(&activity(0.2)));
}

#[test]
fn a_tolerance_below_the_devices_rounding_is_made_up_for() {
    let training = train_on(waves(1e5), &by_paper(&["y <= 100001"], 1e-4), 1);
    let outcome = &training.proof.constraints[0];
    assert_eq!(outcome.verdict, Verdict::Proved, "{:?}", outcome.reason);
    assert!(outcome.rounding_margin > 1e-3 && outcome.slack >= outcome.rounding_margin);
    let with_margin = format!("y <= {}", 100_001.000_1 - outcome.rounding_margin);
    Reference::from_json(&training.model.to_json()).assert_holds(&with_margin);
}

#[test]
fn threads_do_not_change_the_bytes() {
    let settings = by_paper(&["increasing(y, a)", "-0.5 <= z <= 0.5"], 0.05);
    let [one, two] = [1, 2].map(|threads| train_on(waves(0.0), &settings, threads));
    assert!(one.succeeded());
    assert_eq!(one.model.to_bytes(), two.model.to_bytes());
}

#[test]
fn the_map_of_cells_tiles_the_domain_and_tells_the_truth() {
    let model = train_on(waves(0.0), &by_paper(&[], 0.0), 1).model;
    let cells = map_cells(&model, "y <= 0.5", 12).unwrap();
    let area = |holds| -> f64 {
        let cells = cells.iter().filter(|cell| cell.holds == holds);
        cells
            .map(|cell| {
                cell.bounds
                    .iter()
                    .map(|[low, high]| high - low)
                    .product::<f64>()
            })
            .sum()
    };
    assert!(area(Some(true)) > 0.3 && area(Some(false)) > 0.3);
    assert_eq!(area(Some(true)) + area(Some(false)) + area(None), 1.0);
    for cell in cells.iter().filter(|cell| cell.holds.is_some()) {
        for (a, b) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            assert_eq!(
                cell.holds,
                Some(model.value(0, &[cell.bounds[0][a], cell.bounds[1][b]]) <= 0.5)
            );
        }
    }
}

#[test]
fn the_ridge_may_be_left_to_cross_validation() {
    let settings = by_paper(&["y <= 1"], 0.05).replace(", ridge = 1e-3", "");
    let training = train_on(waves(0.0), &settings, 1);
    assert_eq!(
        (training.proof.verdict, training.model.neurons()),
        (Verdict::Proved, 30)
    );
    assert!(training.errors[1].held_out < 0.02, "{:?}", training.errors);
}
