//! An imported model with log scales, through each command.

use crate::folder::Folder;
use serde_json::json;

/// With `root.celm`: y = √x, for x from 0.01 to 1e6.
fn with_root() -> Folder {
    let folder = Folder::new();
    let weights = json!({
        "inputs": ["x"], "outputs": ["y"], "log_inputs": ["x"], "log_outputs": ["y"],
        "domain": [[0.01, 1e6]], "linear_weights": [[0.5]], "output_bias": [0],
        "hidden_weights": [], "hidden_bias": [], "output_weights": [[]],
    });
    folder.write("root.json", weights.to_string());
    let script = "celm import root.json --out root.celm
        celm verify root.celm --constraint 'y = 3 within 1e-4 where x = 9' --out root.celm";
    folder.run(script).exits(0);
    folder
}

#[test]
fn every_command_takes_and_gives_the_user_s_units() {
    let folder = with_root();
    for command in ["inspect root.celm --json", "export root.celm --format json"] {
        let facts = folder.run(&format!("celm {command}")).exits(0).json();
        assert_eq!(
            [&facts["log_inputs"], &facts["log_outputs"]],
            [&json!(["x"]), &json!(["y"])]
        );
        assert_eq!(facts["domain"][0][1], 1e6);
    }
    folder
        .run("celm inspect root.celm")
        .prints(&["x, log scale", "proved"]);

    folder.write("rows.csv", "x\n400\n0\n");
    let predicted = folder
        .run("celm predict root.celm rows.csv --jacobian --flags")
        .exits(0);
    let cells = predicted
        .stdout
        .lines()
        .skip(1)
        .flat_map(|line| line.split(','));
    let numbers: Vec<f64> = cells.map(|cell| cell.parse().unwrap()).collect();
    let expected = [20.0, 0.025, 0.0, 0.1, 5.0, 1.0];
    assert_eq!(numbers.len(), expected.len());
    for (found, expected) in numbers.into_iter().zip(expected) {
        assert!((found - expected).abs() <= 1e-6 * expected, "{found}");
    }

    let refuted = folder.run("celm verify root.celm --constraint 'y <= 8 where x <= 100'");
    refuted.exits(1).prints(&["violated by 2 at x = 100"]);
}

#[test]
fn a_form_that_cannot_be_proved_is_refused_with_the_remedy() {
    let folder = with_root();
    for (constraint, remedy) in [
        ("d(y, x) <= 6", "`d(log(y), log(x)) <= 6`"),
        ("concave(y, x)", "`concave(log(y), x)`"),
        ("y = 3 where x = 9", "`within`"),
    ] {
        folder
            .run(&format!(
                "celm verify root.celm --constraint '{constraint}'"
            ))
            .refuses(remedy);
    }
}
