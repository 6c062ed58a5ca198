//! Constraints that cannot be met.

use crate::{assert_proved, train_surface};
use elm_host_trainer::Verdict;

const HARMLESS: [&str; 5] = [
    "y <= 1e8",
    "y >= -50",
    "d(y, b) >= -100",
    "d(y, a, b) <= 1e4",
    "y <= 90 + a where b >= 0.5",
];

#[track_caller]
fn assert_conflict(conflict: &[&str], rest: &str) {
    let constraints = [
        &HARMLESS[..2],
        &conflict[..1],
        &HARMLESS[2..],
        &conflict[1..],
    ]
    .concat();
    let training = train_surface(|a, b| a * a + b, &constraints, rest);
    assert_eq!(
        training.proof.verdict,
        Verdict::Infeasible,
        "{:?}",
        training.proof.reason
    );
    assert_eq!(training.proof.conflict, conflict);
    assert!(!training.succeeded() && !training.model.is_proved());
}

#[test]
fn two_bounds_among_harmless_ones() {
    assert_conflict(&["y >= 1", "y <= 0"], "");
}

#[test]
fn a_conflict_is_reported_as_written_whatever_the_tolerance() {
    assert_conflict(
        &["y>=1 where a<=0.3", "0 >= y where a >= 0.3"],
        "[proof]\ntolerance = 0.1",
    );
}

#[test]
fn a_slope_floor_in_a_narrow_band() {
    assert_conflict(
        &["0 <= y <= 1", "d(y, a) >= 1.1"],
        "[model]\nkeep = 'all'\nridge = 1e-3",
    );
}

#[test]
fn a_curvature_floor_in_a_narrow_band() {
    assert_conflict(&["abs(y) <= 1", "d(y, a, a) >= 20"], "");
}

#[test]
fn three_of_which_any_two_can_be_met() {
    let conflict = [
        "y >= 1 where a = 0.2",
        "increasing(y, a)",
        "y <= 0.5 where a >= 0.9",
    ];
    assert_conflict(&conflict, "");
    for spare in conflict {
        let pair: Vec<_> = conflict.into_iter().filter(|&text| text != spare).collect();
        assert_proved(&train_surface(|a, b| a * a + b, &pair, ""));
    }
}

#[test]
fn mixed_orders_and_oblique_regions() {
    assert_conflict(
        &[
            "y + d(y, a) >= 3 where a + b <= 0.7",
            "y + d(y, a) <= 2 where a - b >= 0.3",
        ],
        "",
    );
}

#[test]
fn a_band_with_no_room_for_rounding_is_undecided_not_infeasible() {
    let training = train_surface(
        |a, b| a * a + b,
        &["y <= 9", "1 <= y <= 1.00000001 where a = 0.5 and b = 0.5"],
        "",
    );
    assert_eq!(training.proof.verdict, Verdict::Undecided);
    assert!(training.proof.reason.unwrap().contains("1.00000001"));
    assert_eq!(training.proof.constraints[0].verdict, Verdict::Proved);
}

#[track_caller]
fn assert_pinch(pinch: &[&str], rest: &str) {
    let training = train_surface(|a, b| a * a + b, &[&HARMLESS, pinch].concat(), rest);
    assert_eq!(training.proof.verdict, Verdict::Undecided);
    let reason = training.proof.reason.unwrap();
    let named = format!("`{}` leave no room", pinch.join("` and `"));
    assert!(
        reason.starts_with(&format!("the bounds of {named}")),
        "{reason}"
    );
}

#[test]
fn bounds_that_touch_are_named_without_running_out_the_clock() {
    assert_pinch(&["0.5 <= y <= 0.5"], "");
    assert_pinch(&["y >= 0", "y <= 0 where a = 0 and b = 0"], "");
    assert_pinch(&["increasing(y, a)", "decreasing(y, a)"], "");
    assert_pinch(&["y <= 1 where a <= 0.5", "y >= 1 where a >= 0.5"], "");
    assert_pinch(&["0 <= y <= 1", "d(y, a) >= 1"], "");
    assert_pinch(&["0.5 <= y <= 0.5 where a + 1.37 * b = 1.013"], "");
}

#[test]
fn a_band_must_be_wider_than_twice_a_negative_tolerance() {
    let (band, spare) = ("0.5 <= y <= 0.7 where a = 0.5", "[proof]\ntolerance = ");
    assert_pinch(&[band], &format!("{spare}-0.11"));
    assert_proved(&train_surface(
        |a, b| a * a + b,
        &[band],
        &format!("{spare}-0.09"),
    ));
}

#[test]
fn a_band_that_is_narrow_but_has_room_is_proved() {
    let constraints = [
        "1 <= y <= 1.00005 where a = 0.5 and b = 0.5",
        "d(y, a) >= 0.3",
        "y <= 1.8",
    ];
    assert_proved(&train_surface(
        |a, b| a * a + b,
        &constraints,
        "[model]\nridge = 1e-2",
    ));
}

#[test]
fn the_clock_can_only_make_a_result_undecided() {
    let training = train_surface(
        |a, b| a * a + b,
        &["y <= 1"],
        "[proof]\ntime_limit_s = 1e-9",
    );
    assert_eq!(training.proof.verdict, Verdict::Undecided);
    assert!(training.proof.reason.unwrap().contains("time_limit_s") && !training.model.is_proved());
}
