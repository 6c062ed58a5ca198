//! The checker reads constraints as the manual says, and as the prover does.

use super::{LOG_SCALES, TWO_NEURONS, check, prove};
use celm_check::Verdict::{Confirmed, NotConfirmed, Violated};
use elm_host_trainer::{Model, Verdict};

/// Sweeps the number `#` through each form, so that a misreading moves the turning point.
#[test]
fn each_form_turns_from_true_to_false_where_the_prover_says() {
    let plain = [
        "pressure <= #",
        "# ≥ `pressure` ≥ -.5e1",
        "pressure - 2*(100 - -load/4) + +3. <= #",
        "1000 - # - 10 <= pressure/2*3",
        "pressure == 380 within # where length = 0.2 and load = 2",
        "pressure = 300 within # where 20*length + load = 6",
        "abs(pressure - 400) + abs(load - 1) <= #",
        "-#*1E+3 <= d (pressure, length, length) <= 1e9",
        "d(pressure, length, load) >= -#",
        "d(pressure, length, length, length, length, length, length, load, load) <= #*1e10",
        "pressure <= # where abs(length - 0.2) + abs(load - 2)/50 <= 0.03",
        "pressure >= # where 0.25 >= length >= 0.15 and load >= 10*length",
    ];
    let logarithmic = [
        "y <= #",
        "2*y - 1 >= -# + 30",
        "y = 20 within #",
        "log(y) <= log(R)/2 - 3 + #/100",
        "T <= 20 where R >= #*100",
        "T <= 20 + #/10 where log(R) + t >= 9",
        "d(T, log(R)) <= -#",
        "concave(T, log(R)) where R <= #*100",
        "d(T, R, t) >= 0 where R >= 100 + #*100 and t = 0.5",
    ];
    let forms = plain.map(|form| (TWO_NEURONS, form)).into_iter();
    for (file, form) in forms.chain(logarithmic.map(|form| (LOG_SCALES, form))) {
        let mut seen = Vec::new();
        for number in (0..40).map(|step| 1.3 * 1.2f64.powi(step)) {
            let text = form.replace('#', &number.to_string());
            let expected = match prove(file, &text) {
                Some(Verdict::Proved) => Confirmed,
                Some(Verdict::Refuted) => Violated,
                _ => continue,
            };
            assert_eq!(check(file, &[&text]), Ok(expected), "{text}");
            seen.push(expected);
        }
        assert!(
            seen.contains(&Confirmed) && seen.contains(&Violated),
            "{form}: {seen:?}"
        );
    }
}

#[test]
fn what_the_language_forbids_is_refused_by_both() {
    for text in [
        "",
        "T",
        "T < 500",
        "T <= 500 >= -600",
        "-600 <= T <= 500 <= 600",
        "T <= 5_00",
        "T <= 2t",
        "T <= (500",
        "T <= 1/0",
        "T*t <= 500",
        "T = 0",
        "U <= 500",
        "d(T) <= 500",
        "d(t, R) <= 500",
        "d(T, t, t, t, t, t, t, t, t, t) <= 500",
        "increasing(T, t, t)",
        "increasing(y, t) and T <= 500",
        "abs(T) >= 0",
        "abs(abs(T) - 1) <= 500",
        "T <= 500 where abs(t - 0.5) >= 0.1",
        "T <= 500 where T >= 0",
        "T <= 500 where t >= 2",
        "T <= 500 where t = 0.5 within 0.1",
        "T <= 500 wheret >= 0",
        "log(T) <= 500",
        "y <= 0",
        "y <= 2*R",
        "d(T, R) <= -5",
        "d(T, R, log(R)) >= 0",
        "convex(y, t)",
    ] {
        assert!(check(LOG_SCALES, &[text]).is_err(), "{text}");
        assert_eq!(prove(LOG_SCALES, text), None, "{text}");
    }
    assert_eq!(check(LOG_SCALES, &["T <= 1e999"]), Ok(NotConfirmed));
}

#[test]
fn a_name_in_backticks_is_read_whole() {
    let weights = r#"{"inputs": ["a", "a`b", "d"], "outputs": ["y [m]"], "hidden_weights": [[0, 0, 0]],
        "domain": [[0, 1], [0, 1], [0, 1]], "hidden_bias": [0], "output_weights": [[0]],
        "linear_weights": [[1, -1, 1]], "output_bias": [0]}"#;
    let file = Model::import_json(weights).unwrap().model.to_bytes();
    for (input, expected) in [("`a`", Confirmed), ("`a``b`", Violated), ("d", Confirmed)] {
        assert_eq!(
            check(&file, &[&format!("d(`y [m]`, {input}) >= 0")]),
            Ok(expected)
        );
    }
}
