use super::exact::{big, slack};
use super::random::{by_hand, model, parse};
use crate::model::{Claim, Model, Network};
use crate::outcome::{Proof, Verdict};
use crate::verify::{VerifyOptions, deadline_after, prove, verify};
use std::time::Duration;

fn options(constraints: &[&str]) -> VerifyOptions {
    let constraints = constraints.iter().map(|&text| text.into()).collect();
    VerifyOptions {
        constraints,
        time_limit: Duration::from_secs(600),
        ..VerifyOptions::default()
    }
}

/// Also holds any witness against 256 bits.
fn proof(network: &Network, text: &str) -> Proof {
    let proof = verify(&model(network), &options(&[text])).unwrap().proof;
    let outcome = &proof.constraints[0];
    assert!(outcome.verdict == proof.verdict && outcome.cells >= 1);
    assert_eq!(proof.reason.is_some(), proof.verdict == Verdict::Undecided);
    if let Some((witness, violation)) = outcome.witness.as_ref().zip(outcome.violation) {
        let fails = |inequality| slack(network, inequality, witness) <= big(-violation * 0.999);
        assert!(
            violation > 0.0 && parse(network, text).inequalities.iter().any(fails),
            "{text}"
        );
    }
    proof
}

fn renewed(model: &Model, constraints: &[&str], replace: bool) -> Option<Model> {
    verify(
        model,
        &VerifyOptions {
            renew: true,
            replace,
            ..options(constraints)
        },
    )
    .unwrap()
    .model
}

#[test]
fn a_narrow_dip_is_refuted_and_its_shallower_twin_proved() {
    for inputs in 1..=3 {
        let direction = &[6e4, -3e4, 2e4][..inputs];
        // The steps lie 1e-4 of the domain apart, and the dip is all but `depth` deep.
        let dip = |depth: f32| {
            by_hand(
                &[0.0; 3][..inputs],
                &[(-depth, direction, 12_351.0), (depth, direction, 12_339.0)],
            )
        };
        let deep = proof(&dip(1.2), "y0 >= -1");
        assert_eq!(deep.verdict, Verdict::Refuted, "{inputs} inputs");
        assert!(deep.constraints[0].violation.unwrap() > 0.15);
        assert_eq!(
            proof(&dip(0.8), "y0 >= -1").verdict,
            Verdict::Proved,
            "{inputs} inputs"
        );
    }
}

#[test]
fn the_verdict_turns_at_the_bound_and_at_the_rounding_margin() {
    // The slope is greatest at 0, where it is exactly 1.
    let network = by_hand(&[0.0], &[(1.0, &[4.0], 0.0)]);
    let reason = |text| proof(&network, text).reason.unwrap();
    assert_eq!(
        proof(&network, "0 <= d(y0, x0) <= 1.00001").verdict,
        Verdict::Proved
    );
    assert!(reason("0 <= d(y0, x0) <= 1.00000005").contains("holds for the exact function"));
    assert!(reason("0 <= d(y0, x0) <= 1").contains("too near"));
    assert_eq!(
        proof(&network, "0 <= d(y0, x0) <= 0.99999999").verdict,
        Verdict::Refuted
    );
    // The third derivative is least there, at −8. No device computes it, so it needs no margin.
    assert_eq!(
        proof(&network, "d(y0, x0, x0, x0) >= -8.0001").verdict,
        Verdict::Proved
    );
    assert_eq!(
        proof(&network, "d(y0, x0, x0, x0) >= -7.9999999").verdict,
        Verdict::Refuted
    );
}

#[test]
fn a_region_s_edge_is_exact() {
    let network = by_hand(&[1.0, 1.0], &[]);
    for (text, verdict) in [
        ("y0 <= 0.50001 where x0 + x1 <= 0.5", Verdict::Proved),
        ("y0 <= 0.49999 where x0 + x1 <= 0.5", Verdict::Refuted),
        ("y0 <= 0.3 where x0 = 0.1 and x1 = 0.2", Verdict::Undecided),
        ("y0 <= 0.29 where x0 = 0.1 and x1 = 0.2", Verdict::Refuted),
        (
            "y0 <= 0.29 where x0 + x1 = 0.3 and x0 - 2*x1 = 0.1",
            Verdict::Refuted,
        ),
        ("0.299 <= y0 <= 0.301 where x0 + x1 = 0.3", Verdict::Proved),
        // False just outside the region, by less than f64 can tell.
        (
            "x0 + d(y0, x0, x0) <= 0.1 where x0 <= 0.1",
            Verdict::Undecided,
        ),
        ("convex(y0, x0)", Verdict::Proved),
    ] {
        assert_eq!(proof(&network, text).verdict, verdict, "{text}");
    }
}

#[test]
fn a_safety_margin_must_be_met_too() {
    let network = by_hand(&[1.0], &[]);
    let constraints = [parse(&network, "y0 <= 2")];
    let verdict = |safety| {
        prove(
            &model(&network),
            &constraints,
            safety,
            deadline_after(Duration::MAX),
        )
        .unwrap()
        .0
        .verdict
    };
    assert_eq!(
        [verdict(0.999), verdict(1.0), verdict(1.001)],
        [Verdict::Proved, Verdict::Undecided, Verdict::Undecided]
    );
}

#[test]
fn out_of_time_or_out_of_range_is_undecided() {
    let steep = model(&by_hand(
        &[0.0],
        &[(1.0, &[50.0], 3.0), (-1.0, &[50.0], 2.0)],
    ));
    let hurried = VerifyOptions {
        time_limit: Duration::ZERO,
        renew: true,
        ..options(&["y0 <= 0.3"])
    };
    let late = verify(&steep, &hurried).unwrap();
    assert!(late.model.is_none() && late.proof.reason.unwrap().contains("out of time"));

    let huge = by_hand(&[3e38, 3e38], &[]);
    assert!(
        proof(&huge, "convex(y0, x0)")
            .reason
            .unwrap()
            .contains("overflow")
    );
    assert_eq!(
        verify(&model(&huge), &options(&[])).unwrap().proof.verdict,
        Verdict::Undecided
    );
}

#[test]
fn only_a_success_is_saved_and_it_keeps_or_replaces_the_stored_constraints() {
    let texts = |model: &Model| {
        model
            .constraints()
            .iter()
            .map(|c| c.text().to_owned())
            .collect::<Vec<_>>()
    };
    let imported = model(&by_hand(&[1.0], &[]));
    let first = renewed(&imported, &["y0 <= 2"], false).unwrap();
    assert!(!imported.is_proved() && first.is_proved());
    assert_eq!(
        texts(&renewed(&first, &["y0 >= -2", "y0 <= 2"], false).unwrap()),
        ["y0 <= 2", "y0 >= -2"]
    );
    assert_eq!(
        texts(&renewed(&first, &["y0 >= -2"], true).unwrap()),
        ["y0 >= -2"]
    );
    assert!(
        renewed(&first, &["y0 >= -2", "y0 <= 0"], false).is_none()
            && renewed(&first, &["y0 <= 1"], false).is_none()
    );

    let proof = |model, given| verify(model, &options(given)).unwrap().proof;
    assert_eq!(proof(&imported, &[]).verdict, Verdict::Unconstrained);
    assert_eq!(proof(&first, &[]).constraints[0].text, "y0 <= 2");
    assert_eq!(proof(&first, &["y0 >= -2"]).constraints.len(), 1);
    assert!(proof(&first, &["d(y0, x0) >= 0.5"]).one_to_one);
    assert!(!proof(&first, &["d(y0, x0) >= 1.5"]).one_to_one && !proof(&first, &[]).one_to_one);
    assert!(
        verify(&first, &options(&["y0 <= 2"; 257]))
            .unwrap_err()
            .to_string()
            .contains("256")
    );
}

#[test]
fn nothing_that_a_file_claims_is_trusted() {
    let honest = renewed(
        &model(&by_hand(&[1.0], &[(1.0, &[2.0], 0.0)])),
        &["y0 <= 2"],
        false,
    )
    .unwrap();
    let (constraints, steps, error_bound) = (
        honest.constraints(),
        honest.steps(),
        honest.error_bound().unwrap(),
    );
    let verdict = |claim: Claim<'_>| {
        verify(&honest.claiming(&claim).unwrap(), &options(&[]))
            .unwrap()
            .proof
            .verdict
    };
    assert_eq!(
        verdict(Claim {
            constraints,
            steps,
            error_bound
        }),
        Verdict::Proved
    );
    assert_eq!(
        verdict(Claim {
            constraints,
            steps: &[],
            error_bound
        }),
        Verdict::Undecided
    );
    let mut smaller = error_bound.clone();
    smaller.jacobian[0][0] *= 0.5;
    assert_eq!(
        verdict(Claim {
            constraints,
            steps,
            error_bound: &smaller
        }),
        Verdict::Undecided
    );
    let constraints = &[honest.parse_constraint("y0 <= 1").unwrap()];
    assert_eq!(
        verdict(Claim {
            constraints,
            steps,
            error_bound
        }),
        Verdict::Refuted
    );
}

#[test]
fn the_worse_side_of_a_band_speaks_for_it_even_with_more_slack() {
    let network = by_hand(&[1.0], &[]);
    // The first side needs no margin, and holds by 1e-9. The second holds by 1e-8, which is too little.
    let within = "d(y0, x0, x0) - 1e-9 + y0 <= y0 <= 1.00000001";
    assert_eq!(proof(&network, within).verdict, Verdict::Undecided);
    let both = proof(&network, "-1.00000001 <= y0 <= 0.5");
    assert_eq!(both.verdict, Verdict::Refuted);
    let sum = proof(&network, "y0 >= -2").constraints[0].cells
        + proof(&network, "y0 <= 2").constraints[0].cells;
    assert_eq!(proof(&network, "-2 <= y0 <= 2").constraints[0].cells, sum);
}

#[test]
fn a_violation_is_found_behind_a_wide_stretch_within_the_margin() {
    let dip = by_hand(&[0.0], &[(-1.0, &[6e4], 12_351.0), (1.0, &[6e4], 12_339.0)]);
    assert_eq!(proof(&dip, "y0 >= -1e-7").verdict, Verdict::Refuted);
}

#[test]
fn a_sliver_of_a_region_is_searched() {
    let sliver =
        "y0 >= 0 where x1 - 0.3*x0 >= 0.1 and x1 - 0.3000001*x0 <= 0.10000001 and x0 <= 0.5";
    assert_eq!(
        proof(&by_hand(&[-1.0, 0.0], &[]), sliver).verdict,
        Verdict::Refuted
    );
}

#[test]
fn an_equality_is_proved_only_as_a_band() {
    let line = by_hand(&[2.0], &[]);
    let verdict = |text| proof(&line, text).verdict;
    assert_eq!(
        verdict("y0 = 1 within 1e-5 where x0 = 0.5"),
        Verdict::Proved
    );
    assert_eq!(verdict("d(y0, x0) == 2.01 within 0.01001"), Verdict::Proved);
    assert_eq!(
        verdict("d(y0, x0) == 2.01 within 0.00999"),
        Verdict::Refuted
    );
    // Not even where it is true, and no rounding is involved.
    let refusal = verify(&model(&line), &options(&["d(y0, x0, x0) = 0"])).unwrap_err();
    assert!(refusal.to_string().contains("`within`"), "{refusal}");
}
