//! The pseudoinverse, annealing and the swarm.

use crate::{train_on, waves};
use elm_host_trainer::Verdict;
use elm_host_trainer::paper::{Recipe, regress};
use elm_host_trainer::spec::Solver;

fn settings(solver: &str, seed: u64) -> String {
    format!("model = {{ solver = \"{solver}\", neurons = 12, keep = \"all\", seed = {seed} }}")
}

#[test]
fn each_solver_nears_least_squares_in_its_own_way() {
    let [pinv, annealing, swarm] =
        ["pinv", "annealing", "swarm"].map(|solver| train_on(waves(0.0), &settings(solver, 0), 1));
    let ridge = train_on(
        waves(0.0),
        "model = { neurons = 12, keep = \"all\", ridge = 0 }",
        1,
    );
    for output in 0..2 {
        let least = pinv.errors[output].training;
        assert!((least / ridge.errors[output].training - 1.0).abs() < 1e-2);
        for search in [&annealing, &swarm] {
            assert_eq!(search.proof.verdict, Verdict::Unconstrained);
            assert!(search.model.error_bound().is_some());
            let errors = &search.errors[output];
            assert!(
                least < errors.training && errors.training < 0.6 * errors.linear,
                "{errors:?} against {least}"
            );
            assert_ne!(errors.held_out, pinv.errors[output].held_out);
        }
    }
}

#[test]
fn the_seed_alone_decides_the_model() {
    for solver in ["pinv", "annealing", "swarm"] {
        let model = |seed, threads| train_on(waves(0.0), &settings(solver, seed), threads).model;
        let first = model(0, 1);
        assert_eq!(first.to_bytes(), model(0, 2).to_bytes(), "{solver}");
        assert_ne!(
            first.value(0, &[0.3, 0.4]),
            model(1, 1).value(0, &[0.3, 0.4]),
            "{solver}"
        );
    }
}

#[test]
fn with_more_neurons_than_rows_the_pseudoinverse_interpolates() {
    let inputs: Vec<Vec<f64>> = (0..5)
        .map(|row| (0..50).map(|input| f64::from(row * input).sin()).collect())
        .collect();
    let targets = [3.0, -1.0, 4.0, 1.0, -5.0];
    let recipe = Recipe::Classic {
        neurons: 40,
        solver: Solver::Pinv,
    };
    let fitted = regress(recipe, &inputs, &targets, &inputs, 0).unwrap();
    assert!(
        fitted
            .iter()
            .zip(targets)
            .all(|(y, target)| (y - target).abs() < 1e-8),
        "{fitted:?}"
    );
}

#[test]
fn a_constant_target_is_fitted_by_every_recipe() {
    let inputs: Vec<_> = (0..9).map(|row| vec![f64::from(row) / 9.0]).collect();
    let classic = [Solver::Qp, Solver::Pinv, Solver::Annealing, Solver::Swarm]
        .map(|solver| Recipe::Classic { neurons: 3, solver });
    for recipe in classic.into_iter().chain([Recipe::Default]) {
        assert_eq!(
            regress(recipe, &inputs, &[2.0; 9], &[vec![0.5]], 0).unwrap(),
            [2.0],
            "{recipe:?}"
        );
    }
}

#[test]
fn bad_rows_are_refused_by_place() {
    let good = vec![vec![0.0], vec![0.5], vec![1.0]];
    let refusal = |inputs: &[Vec<f64>], targets: &[f64], queries: &[Vec<f64>]| {
        regress(Recipe::Default, inputs, targets, queries, 0)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&[], &[], &[]).contains("at least 3 rows"));
    assert!(refusal(&good, &[0.0; 2], &[]).contains("2 targets"));
    assert!(refusal(&good, &[0.0, f64::NAN, 0.0], &[]).contains("targets[1]"));
    assert!(refusal(&good, &[0.0; 3], &[vec![0.0, 1.0]]).contains("queries[0]"));
    assert!(refusal(&[vec![], vec![], vec![]], &[0.0; 3], &[]).contains("inputs[0]"));
    let none = Recipe::Classic {
        neurons: 0,
        solver: Solver::Pinv,
    };
    assert!(regress(none, &good, &[0.0; 3], &[], 0).is_err());
}
