//! The default beside the paper's method, in the paper's robot setting on the simulated segment.

use celm_tests::reference::Reference;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, train};
use elm_host_trainer::{Verdict, example};

const SPEC: &str = r#"
inputs = ["l1", "l2", "l3"]
outputs = ["p1", "p2", "p3"]
group = "trial"
constraints = ["d(p1, l1) >= 100", "d(p2, l2) >= 100", "d(p3, l3) >= 100"]
domain = { l1 = [0.16, 0.32], l2 = [0.16, 0.32], l3 = [0.16, 0.32] }
model.keep = "all"
model.ridge = 1e-5
"#;
const TEST: &str = include_str!("../../data/bha-simulated/test.csv");

/// The cells of the proof and the test RMSE of a fit whose slopes are proved to be at least `floor`.
fn measure(settings: &str, floor: f64) -> (u64, f64) {
    let mut spec = Spec::parse(&format!("{SPEC}{settings}"), "").unwrap();
    spec.data = Some(example::data());
    let training = train(&spec, &TrainOptions::default()).unwrap();
    assert_eq!(training.proof.verdict, Verdict::Proved);
    let reference = Reference::from_json(&training.model.to_json());
    for (axis, outcome) in (1..).zip(&training.proof.constraints) {
        assert_eq!(outcome.text, format!("d(p{axis}, l{axis}) >= {floor}"));
        reference.assert_holds(&outcome.text);
    }
    let squares = |line: &str| {
        let row: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        [0, 1, 2].map(|output| (training.model.value(output, &row[1..4]) - row[4 + output]).powi(2))
    };
    let squares: Vec<f64> = TEST.lines().skip(1).flat_map(squares).collect();
    let cells = training
        .proof
        .constraints
        .iter()
        .map(|outcome| outcome.cells)
        .sum();
    (
        cells,
        (squares.iter().sum::<f64>() / squares.len() as f64).sqrt(),
    )
}

#[test]
fn the_default_needs_a_fifteenth_of_the_cells_at_no_more_than_two_percent_of_error() {
    let (cells, error) = measure("", 100.0);
    let (paper_cells, paper_error) = measure(
        "model.method = \"paper\"\nproof = { tolerance = 100, time_limit_s = 600 }",
        0.0,
    );
    assert!(
        15 * cells <= paper_cells,
        "{cells} cells against {paper_cells}"
    );
    assert!(
        error <= 1.02 * paper_error,
        "an error of {error} against {paper_error}"
    );
}
