//! What the paper's method says when it cannot prove.

use crate::{by_paper, train_on, waves};
use elm_host_trainer::Verdict;

fn assert_conflict(conflicting: &[&str]) {
    let harmless = ["z <= 100", "y >= -100", "d(z, a) <= 1000"];
    let training = train_on(
        waves(0.0),
        &by_paper(&[&harmless, conflicting].concat(), 0.01),
        1,
    );
    assert_eq!(
        training.proof.verdict,
        Verdict::Infeasible,
        "{:?}",
        training.proof.reason
    );
    assert_eq!(training.proof.conflict, conflicting);
    assert!(!training.model.is_proved());
}

#[test]
fn a_contradiction_is_infeasible_and_named() {
    assert_conflict(&["y >= 1", "y <= 0"]);
}

#[test]
fn so_is_one_that_no_single_point_shows() {
    assert_conflict(&[
        "y >= 1 where a = 0",
        "y <= 0 where a = 1",
        "increasing(y, a)",
    ]);
}

#[test]
fn bounds_that_only_the_tolerance_reconciles_are_not_called_infeasible() {
    let proof = train_on(waves(0.0), &by_paper(&["y >= 1", "y <= 0.99"], 0.1), 1).proof;
    assert_eq!(proof.verdict, Verdict::Undecided);
    assert!(proof.reason.unwrap().contains("bounds as written"));
}

#[test]
fn a_band_narrower_than_the_rounding_is_undecided() {
    let training = train_on(
        waves(1e5),
        &by_paper(&["100000.1 <= y <= 100000.1001"], 1e-4),
        1,
    );
    assert_eq!(training.proof.verdict, Verdict::Undecided);
    assert!(training.proof.reason.unwrap().contains("rounding"));
    assert!(!training.model.is_proved());
}

#[test]
fn the_time_limit_cuts_sampling_short() {
    let settings = by_paper(&["y <= 100"], 0.01)
        + "proof.time_limit_s = 0.05\npaper.rejection_trials = 100000000";
    let training = train_on(waves(0.0), &settings, 1);
    assert_eq!(training.proof.verdict, Verdict::Undecided);
    assert!(training.proof.reason.unwrap().contains("time_limit_s"));
    assert!(!training.model.is_proved());
}

#[test]
fn random_sampling_that_gets_nowhere_stops_and_says_so() {
    let settings =
        by_paper(&["y <= 1"], 1e-4) + "paper = { sampling = \"random\", samples_per_round = 1 }";
    let training = train_on(waves(0.0), &settings, 1);
    assert_eq!(training.proof.verdict, Verdict::Undecided);
    assert!(training.proof.reason.unwrap().contains("rejection"));
}
