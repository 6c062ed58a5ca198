use super::*;
use crate::outcome::{ConstraintOutcome, Verdict};
use crate::tests::random::model;

fn outcome(model: &Model, text: &str) -> ConstraintOutcome {
    prove(model, &[text]).proof.constraints.remove(0)
}

#[test]
fn a_bound_that_is_only_just_false_is_never_proved() {
    // y = x², on a domain whose centre makes that exact.
    let mut weights = weights("xy", [2.0, 0.0]);
    weights["domain"][0] = json!([0.0009765625, 1024]);
    let square = import(&weights);
    for (text, verdict) in [
        ("y <= 25.001 where x <= 5", Verdict::Proved),
        ("y <= 25.0000001 where x <= 5", Verdict::Undecided),
        ("y <= 25 where x <= 5", Verdict::Undecided),
        (
            "y <= 24.99999999999999999999 where x <= 5",
            Verdict::Undecided,
        ),
        ("y <= 24.999999999 where x <= 5", Verdict::Refuted),
        ("y >= 24.999 where 2*x >= 10", Verdict::Proved),
        ("y >= 25 where x >= 5", Verdict::Undecided),
        ("y >= 25.000000001 where x >= 5", Verdict::Refuted),
        ("y = 25 within 0.001 where x = 5", Verdict::Proved),
        ("abs(y - 25.0011) <= 0.001 where x = 5", Verdict::Refuted),
        ("0 <= y <= 1048600 where x >= -1", Verdict::Proved),
        ("0 <= y <= 1048575.999", Verdict::Refuted),
        ("log(y) <= 2*log(x) + 1e-4", Verdict::Proved),
        ("log(y) <= 2*log(x) - 1e-10", Verdict::Refuted),
        ("increasing(y, x)", Verdict::Proved),
        ("increasing(y, t)", Verdict::Proved),
        ("decreasing(y, x)", Verdict::Refuted),
        ("concave(log(y), x)", Verdict::Proved),
    ] {
        assert_eq!(outcome(&square, text).verdict, verdict, "{text}");
    }
}

#[test]
fn points_and_amounts_are_in_the_user_s_units() {
    let square = import(&weights("xy", [2.0, 0.0]));
    let near = |found: f64, expected: f64| (found / expected - 1.0).abs() < 1e-5;
    for (text, x, violation) in [
        ("y <= 20 where x <= 5", 5.0, 5.0),
        ("3*y >= 1", 0.5, 0.25),
        ("y <= 1e6", 2000.0, 3e6),
        ("decreasing(y, x) where x = 0.7", 0.7, 1.4),
        ("convex(log(y), x) where x = 10", 10.0, 0.02),
    ] {
        let outcome = outcome(&square, text);
        assert_eq!(
            (outcome.witness.unwrap()[0], outcome.near[0]),
            (x, x),
            "{text}"
        );
        assert!(
            near(outcome.violation.unwrap(), violation) && near(outcome.slack, -violation),
            "{text}"
        );
    }
    assert!(near(outcome(&square, "y >= -1").slack, 1.25));
    let [low, high] = square.output_range()[0];
    assert!((0.249..0.25).contains(&low) && (4e6..4.01e6).contains(&high));
}

#[test]
fn each_sign_of_a_derivative_gets_the_verdict_of_divided_differences() {
    let mut random = Random::new(37);
    let mut seen = [0; 2];
    for case in 1..64 {
        let network = random_network(&mut random, case);
        let model = model(&network);
        let order = if network.scales.is_log_output(0) {
            1
        } else {
            1 + random.below(3)
        };
        let along: Vec<_> = (0..order).map(|_| random.below(2)).collect();
        let names: String = along.iter().map(|input| format!(", x{input}")).collect();
        let [a, b] = [0, 1].map(|input| {
            let [low, high] = network.domain[input];
            f64::from(low + (high - low) * random.size(-2.0, -0.1) as f32)
        });
        let exact = reference(&network, 0, &along, &exactly(&[a, b]));
        for (relation, sign) in [(">=", 1), ("<=", -1)] {
            let text = format!("d(y0{names}) {relation} 0 where x0 = {a:.70} and x1 = {b:.70}");
            let (outcome, slack) = (outcome(&model, &text), big(sign) * exact.clone());
            // The differences are off by far less than this.
            let size = along
                .iter()
                .fold(1e-20, |size, &input| size / [a, b][input].abs());
            match outcome.verdict {
                Verdict::Proved => assert!(slack >= big(-size), "{text}"),
                Verdict::Refuted => {
                    assert_eq!(outcome.witness, Some(vec![a, b]));
                    assert!(slack <= big(size - outcome.violation.unwrap()), "{text}");
                }
                _ => continue,
            }
            assert!(
                slack.is_near(outcome.slack, 1e-3 * outcome.slack.abs() + size),
                "{text}"
            );
            seen[usize::from(outcome.verdict == Verdict::Proved)] += 1;
        }
    }
    assert!(seen.iter().all(|&count| count > 40), "{seen:?}");
}

#[test]
fn convexity_along_a_log_input_is_decided_at_its_threshold() {
    // x²·y″ = σ″ − σ′ − slope = −2σ²(1 − σ) − slope, which is least, −8/27 − slope, at x = 2.
    let with_slope = |slope: f64| {
        let mut weights = weights("x", [slope, 0.0]);
        weights["hidden_weights"] = json!([[1, 0]]);
        weights["hidden_bias"] = json!([0]);
        weights["output_weights"] = json!([[1]]);
        import(&weights)
    };
    let convex = with_slope(-8.0 / 27.0 - 1e-7);
    assert_eq!(outcome(&convex, "convex(y, x)").verdict, Verdict::Proved);
    assert_eq!(
        outcome(&convex, "convex(y, log(x))").verdict,
        Verdict::Refuted
    );

    let dented = with_slope(-8.0 / 27.0 + 1e-7);
    let witness = outcome(&dented, "convex(y, x)").witness.unwrap();
    assert!((witness[0] - 2.0).abs() < 0.01);
    assert!(reference(dented.network(), 0, &[0, 0], &exactly(&witness)) < big(0));
}
