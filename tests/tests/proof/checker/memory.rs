//! With memory, a slope has a branch for each gap.

use super::{check, prove, resealed};
use celm_check::Verdict::{Confirmed, Violated};
use elm_host_trainer::{Model, Verdict};

/// y = x + t − 0.7·g − 0.6·h + σ(t + g), where g and h are gaps of the given inputs.
fn file(owners: &[u8]) -> Vec<u8> {
    let weights = r#"{"inputs": ["x", "t", "g", "h"], "outputs": ["y"], "output_bias": [0],
        "domain": [[0, 1], [0, 1], [-0.25, 0.25], [-0.5, 0.5]], "linear_weights": [[1, 1, -0.7, -0.6]],
        "hidden_weights": [[0, 1, 1, 0]], "hidden_bias": [0], "output_weights": [[1]]}"#;
    let plain = Model::import_json(weights).unwrap().model.to_bytes();
    resealed(&plain, &[&[11, 1, owners.len() as u8], owners].concat())
}

/// On the domain, σ′ runs from 0.173 to 0.25 and σ″ from −0.096 to 0.031.
#[test]
fn a_slope_is_confirmed_on_every_branch() {
    for (owners, form, holds, fails) in [
        // Only one gap of an input moves at a time.
        ([0, 0], "d(y, x) >= #", 0.39, 0.41),
        ([0, 0], "d(y, x) <= #", 1.01, 0.99),
        ([0, 0], "d(y, t) >= #", 1.17, 1.18),
        ([0, 1], "d(y, x) >= #", 0.47, 0.48),
        // Each input is on a branch of its own.
        ([0, 1], "d(y, x) + d(y, t) >= #", 1.04, 1.05),
        ([0, 0], "d(y, x, t) >= #", -0.1, -0.09),
        ([0, 0], "y >= #", 0.05, 0.1),
    ] {
        for (bound, expected) in [
            (holds, (Confirmed, Verdict::Proved)),
            (fails, (Violated, Verdict::Refuted)),
        ] {
            let (file, text) = (file(&owners), form.replace('#', &bound.to_string()));
            let verdicts = (
                check(&file, &[&text]).unwrap(),
                prove(&file, &text).unwrap(),
            );
            assert_eq!(verdicts, expected, "{text} with {owners:?}");
        }
    }
}

#[test]
fn both_programs_refuse_curvature_a_gap_s_name_and_a_malformed_memory() {
    for text in ["convex(y, x)", "d(y, g) <= 9", "y <= 9 where h >= 0"] {
        assert!(check(&file(&[0, 0]), &[text]).is_err(), "{text}");
        assert_eq!(prove(&file(&[0, 0]), text), None, "{text}");
    }
    for owners in [&[0, 2][..], &[0, 9], &[0, 0, 0], &[0; 5]] {
        assert!(check(&file(owners), &[]).is_err(), "{owners:?}");
        assert!(Model::from_bytes(&file(owners)).is_err(), "{owners:?}");
    }
}
