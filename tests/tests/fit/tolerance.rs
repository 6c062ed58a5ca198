//! Equalities, and the tolerance that relaxes only what leaves no room.

use super::{Data, warning};
use celm_tests::reference::Reference;
use elm_host_trainer::Verdict;
use elm_host_trainer::train::{Training, WarningKind};

fn auto(constraints: &[&str]) -> String {
    format!("constraints = {constraints:?}\nproof.tolerance = 'auto'")
}

fn relaxed_by(training: &Training) -> Vec<f64> {
    training
        .proof
        .constraints
        .iter()
        .map(|each| each.relaxed_by)
        .collect()
}

#[test]
fn zero_at_zero_holds_within_its_width() {
    let truth = |x: f64| x + 0.03 * x * x;
    let data = Data::even(40, [0.0, 10.0], truth).noisy(0.2, 0);
    let training =
        data.train("constraints = ['increasing(y, x1)', 'y = 0 within 0.001 where x1 = 0']");
    assert!(training.model.value(0, &[0.0]).abs() <= 0.001);
    assert!(Data::even(101, [0.0, 10.0], truth).error_of(&training.model) < 0.1);
    assert_eq!(relaxed_by(&training), [0.0; 2]);
    assert!(
        data.refusal("constraints = ['y = 0 where x1 = 0']")
            .contains("within")
    );
}

#[test]
fn a_peak_is_relaxed_only_where_it_touches_and_by_little() {
    let truth = |x: f64| x * (-x).exp();
    let constraints = [
        "increasing(y, x1) where x1 <= 1",
        "decreasing(y, x1) where x1 >= 1",
        "y >= 0",
        "y = 0 where x1 = 0",
        "y <= 0.5",
    ];
    let training = Data::even(60, [0.0, 3.0], truth)
        .noisy(0.003, 0)
        .train(&auto(&constraints));
    let error = Data::even(101, [0.0, 3.0], truth).error_of(&training.model);
    assert!(error < 0.002, "{error}");
    let by = relaxed_by(&training);
    assert!(
        by[0] + by[1] > 0.0 && by[3] > 0.0 && by[2] == 0.0 && by[4] == 0.0,
        "{by:?}"
    );
    assert!(by.iter().all(|&by| by < 1e-4), "{by:?}");
    // The relaxed constraint is the one that is stored.
    let stored = training.model.constraints()[3].text();
    assert!(stored.contains("within") && training.proof.constraints[3].text == stored);
    assert!(
        warning(&training, WarningKind::Relaxed)
            .unwrap()
            .contains(stored)
    );
    Reference::from_json(&training.model.to_json())
        .assert_holds(&format!("abs(y) <= {} where x1 = 0", by[3]));
}

#[test]
fn a_gas_law_is_linear_in_one_input() {
    let draw = |rows, seed| {
        let rows = Data::draw(rows, 3, 0.0, seed, |_| 0.0).0.into_iter();
        let rows = rows.map(|row| [0, 1, 2].map(|input| 1.0 + 4.0 * row[input]));
        Data(rows.map(|[x, v, w]| vec![x, v, w, x * v / w]).collect())
    };
    let constraints = [
        "increasing(y, x1)",
        "increasing(y, x2)",
        "decreasing(y, x3)",
        "convex(y, x3)",
        "d(y, x1, x1) = 0",
        "y >= 0",
    ];
    // The tests share the cores, and the clock must not decide this one.
    let training = draw(400, 0).train(&format!("{}\nproof.time_limit_s = 600", auto(&constraints)));
    assert!(draw(200, 1).error_of(&training.model) < 0.03);
    assert!(warning(&training, WarningKind::PoorFit).is_none());
}

#[test]
fn a_real_conflict_is_never_relaxed_away() {
    let data = Data::even(30, [0.0, 1.0], |x| x);
    for conflict in [
        ["y = 0 where x1 = 0", "y >= 0.001"],
        ["d(y, x1) = 1", "d(y, x1) >= 1.001"],
    ] {
        let training = data.try_train(&auto(&conflict), None).unwrap();
        assert_eq!(training.proof.verdict, Verdict::Infeasible, "{conflict:?}");
        assert_eq!(training.proof.conflict, conflict);
    }
}

#[test]
fn constraints_with_room_give_the_model_that_they_give_anyway() {
    let data = Data::even(30, [0.0, 1.0], |x| x.min(0.6)).noisy(0.02, 0);
    let plain = data.train("constraints = ['increasing(y, x1)', 'y <= 0.6']");
    let automatic = data.train(&auto(&["increasing(y, x1)", "y <= 0.6"]));
    assert_eq!(relaxed_by(&automatic), [0.0; 2]);
    assert_eq!(automatic.model.to_json(), plain.model.to_json());
}
