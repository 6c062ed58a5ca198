//! Each command's output and exit status.

use crate::folder::{Folder, RAMP_SPEC};
use crate::forms;
use elm_host_trainer::example;
use serde_json::json;

#[test]
fn celm_alone_proves_the_example_in_an_empty_folder() {
    let folder = Folder::new();
    let run = folder.run("celm").exits(0).prints(&[
        "simulated",
        "proved: all 3 constraints",
        "one-to-one",
        "binds;",
        "the unconstrained fit violates it by",
        "RMS error",
        "linear fit",
        "output range",
        "rounding bound",
        "bytes of flash",
        "Try next",
    ]);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    // The copy in `out` is the same example.
    folder
        .run("celm train out/segment.toml --out again --threads 1")
        .exits(0);
    assert!(folder.files("again")["model.celm"] == folder.files("out")["model.celm"]);
}

#[test]
fn the_example_spares_a_model_of_the_users_own() {
    let folder = Folder::trained();
    folder
        .run("cp out/model.celm mine; celm; cmp mine out/model.celm")
        .exits(0)
        .prints(&["Wrote out/example/model.celm"]);
}

#[test]
fn train_and_verify_print_the_promised_json() {
    let folder = Folder::with_ramp();
    let trained = folder
        .run("celm train spec.toml --json")
        .exits(0)
        .remarks("101 rows")
        .json();
    let verified = folder
        .run("celm verify out/model.celm --json")
        .exits(0)
        .json();
    for result in [&trained, &verified] {
        assert_eq!(
            (&result["verdict"], &result["neurons"]),
            (&json!("proved"), &json!(4))
        );
        assert_eq!(result["constraints"][0]["text"], "d(y, x) >= 0.5");
        assert!(result["constraints"][0]["cells"].as_u64().unwrap() >= 1);
        assert!(result["error_bound"]["jacobian"][0][0].as_f64().unwrap() > 0.0);
    }
    assert_eq!(trained["constraints"][0]["binding"], false);
    assert_eq!(verified["constraints"][0].get("binding"), None);
}

#[test]
fn seed_and_data_flags_override_the_spec() {
    let folder = Folder::trained();
    folder
        .run("mv ramp.csv moved.csv; cat moved.csv | celm train spec.toml --data - --out piped")
        .exits(0);
    folder
        .run("celm train spec.toml --data moved.csv --seed 1 --out seeded")
        .exits(0);
    let model = |name| folder.files(name)["model.celm"].clone();
    assert!(model("piped") == model("out") && model("seeded") != model("out"));
    assert_eq!(
        folder.run("celm inspect seeded/model.celm --json").json()["provenance"]["seed"],
        1
    );
}

#[test]
fn each_failure_says_what_to_do_next() {
    let folder = Folder::trained();
    let refuted = "celm verify out/model.celm --constraint '-1 <= y <= 1.5'";
    folder
        .run(refuted)
        .exits(1)
        .prints(&["refuted", "violated by", " at x = ", "Train again"]);
    let witness =
        folder.run(&format!("{refuted} --json")).exits(1).json()["constraints"][0]["witness"][0]
            .as_f64()
            .unwrap();
    assert!(witness + witness * witness > 1.49);
    // The line y = x touches this bound, which leaves no room for rounding.
    folder.write(
        "line.json",
        r#"{"inputs": ["x"], "outputs": ["y"], "domain": [[0, 1]], "hidden_weights": [[1]],
        "hidden_bias": [0], "output_weights": [[0]], "linear_weights": [[1]], "output_bias": [0]}"#,
    );
    folder
        .run("celm import line.json --out line.celm; celm verify line.celm --constraint 'y <= 1'")
        .exits(3)
        .prints(&["undecided", "near x = 1", "rounding"]);

    let before = folder.files("out");
    folder.write(
        "spec.toml",
        RAMP_SPEC.replace("0.5']", "0.5', 'y >= 1', 'y <= 9', 'y <= 0']"),
    );
    folder.run("celm train spec.toml").exits(1).prints(&[
        "infeasible",
        "one of them:\n  y >= 1\n  y <= 0\n",
        "No model was written",
    ]);
    let mut after = folder.files("out");
    assert!(after.remove("report.failed.html").is_some() && after == before);
}

#[test]
fn verify_adds_or_replaces_constraints() {
    let folder = Folder::trained();
    let stored = |flags: &str| {
        folder
            .run(&format!(
                "celm verify out/model.celm --constraint 'y <= 3' --out new.celm {flags}"
            ))
            .exits(0);
        folder.run("celm inspect new.celm --json").exits(0).json()["constraints"].clone()
    };
    assert_eq!(stored(""), json!(["d(y, x) >= 0.5", "y <= 3"]));
    assert_eq!(stored("--replace"), json!(["y <= 3"]));
    folder
        .run("celm verify out/model.celm --replace")
        .refuses("--out");
    folder
        .run("celm verify out/model.celm --constraint 'y <= 1' --out no.celm")
        .exits(1);
    assert!(!folder.path("no.celm").exists());
}

#[test]
fn onnx_goes_to_stdout_byte_for_byte_with_its_caveat() {
    let folder = Folder::trained();
    let export = "celm export out/model.celm --format onnx";
    folder
        .run(&format!("{export} > m.onnx"))
        .exits(0)
        .remarks("rounding bound does not cover");
    let model = elm_host_trainer::Model::load(folder.path("out/model.celm")).unwrap();
    assert_eq!(
        std::fs::read(folder.path("m.onnx")).unwrap(),
        elm_host_trainer::onnx::to_bytes(&model).unwrap()
    );
    folder.run(&format!("{export} --counts x")).refuses("table");
    if cfg!(target_os = "linux") {
        let on_a_terminal = folder.run(&format!("script -qec '{export}' /dev/null"));
        on_a_terminal.exits(2).prints(&["binary"]);
    }
}

#[test]
fn an_export_imports_to_the_same_predictions_and_counts_as_unproved() {
    let folder = Folder::trained();
    folder
        .run("celm export out/model.celm --format json > w.json; celm import w.json --out new.celm")
        .exits(0)
        .prints(&["unproved"]);
    let original = folder
        .run("celm predict out/model.celm ramp.csv --jacobian")
        .exits(0)
        .prints(&["y,d(y;x)\n"]);
    let imported = folder
        .run("celm predict new.celm ramp.csv --jacobian")
        .exits(0)
        .remarks("unproved");
    assert_eq!(imported.stdout, original.stdout);
    folder
        .run("celm verify new.celm --out new.celm")
        .exits(0)
        .prints(&["proved  d(y, x) >= 0.5"]);
    assert_eq!(
        folder.run("celm inspect new.celm --json").json()["proved"],
        true
    );
}

#[test]
fn the_c_export_takes_a_prefix() {
    let folder = Folder::trained();
    folder
        .run("celm export out/model.celm --format c --prefix valve")
        .exits(0)
        .prints(&["valve_"]);
    folder
        .run("celm export out/model.celm --format c --prefix 'a b'")
        .refuses("prefix");
}

#[test]
fn predict_keeps_its_rows_in_step_and_score_measures() {
    let folder = Folder::trained();
    folder.write("new.csv", "X;note\n0,5;a\n;b\n7;c\n");
    let run = folder
        .run("celm predict out/model.celm new.csv --flags")
        .exits(0)
        .remarks("line 3")
        .remarks("1 of 3 rows lay outside");
    let values: Vec<_> = run
        .stdout
        .lines()
        .skip(1)
        .map(|row| row.split(',').next().unwrap().parse::<f32>().ok())
        .collect();
    assert!(
        matches!(values[..], [Some(inside), None, Some(edge)] if (inside - 0.75).abs() < 0.02 && (edge - 2.0).abs() < 0.05)
    );
    let score = folder
        .run("celm score out/model.celm ramp.csv --json")
        .exits(0)
        .json();
    assert!(score["rows"] == 101 && score["rmse"].as_f64().unwrap() < 0.02);
    folder.write("unsure.csv", "x;y\n1,000;2\n");
    folder
        .run("celm score out/model.celm unsure.csv")
        .refuses("--decimal");
    folder
        .run("celm score out/model.celm unsure.csv --decimal ,")
        .exits(0)
        .prints(&["1 row"]);
}

#[test]
fn inspect_shows_the_hash_of_the_file() {
    use sha2::Digest;
    let folder = Folder::trained();
    let bytes = &folder.files("out")["model.celm"];
    let hash = format!("{:x}", sha2::Sha256::digest(bytes));
    folder.run("celm inspect out/model.celm").exits(0).prints(&[
        &hash,
        "0 to 1",
        "d(y, x) >= 0.5",
        "rounding bound",
    ]);
    let facts = folder.run("celm inspect out/model.celm --json").json();
    assert!(
        facts["hash"] == hash
            && facts["flash_bytes"] == bytes.len()
            && facts["domain"] == json!([[0.0, 1.0]])
    );
}

#[test]
fn init_writes_a_spec_that_trains_from_another_folder() {
    let folder = Folder::with_ramp();
    let init = "celm init ramp.csv --inputs x --outputs y --out specs/ramp.toml";
    folder
        .run(&format!("{init}; celm train specs/ramp.toml"))
        .exits(0)
        .prints(&["unconstrained"]);
    folder.run(init).refuses("exists");
    folder.run("celm init --rig").exits(0).prints(&["pwm"]);
}

#[test]
fn every_form_of_the_data_gives_the_same_weights() {
    let folder = Folder::new();
    folder.write(
        "spec.toml",
        format!(
            "{}[model]\nneurons = 8\nkeep = 'all'\nridge = 1\n",
            example::SPEC.replace("\"d(", "#")
        ),
    );
    let weights = |bytes: &[u8]| {
        folder.write("segment.csv", bytes);
        folder.run("celm train spec.toml").exits(0);
        let file = folder.files("out").remove("model.celm").unwrap();
        elm_embedded::ModelFile::parse(&file)
            .unwrap()
            .weights()
            .map(f32::to_bits)
            .collect::<Vec<_>>()
    };
    let clean = weights(example::DATA.as_bytes());
    for form in forms::all()
        .into_iter()
        .chain(forms::damaged().into_iter().map(|(form, _)| form))
    {
        assert_eq!(weights(&form.bytes), clean, "{}", form.name);
    }
}

/// Runs each `sh` block of the tutorial. One that is meant to fail ends in `# exits N`.
#[test]
fn the_tutorial_works() {
    let tutorial =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/tutorial.md"))
            .unwrap();
    let blocks: Vec<_> = tutorial
        .split("```sh\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    assert!(blocks.len() > 5);
    let folder = Folder::new();
    for block in blocks {
        let status = block
            .split_once("# exits ")
            .map_or(0, |(_, status)| status.trim().parse().unwrap());
        folder.run(block).exits(status);
    }
}

#[test]
fn commissioning_points_to_no_command_that_needs_the_repository() {
    for command in ["celm device --help", "celm init --rig"] {
        let run = Folder::new().run(command).exits(0);
        assert!(!run.prints(&["celm emulate"]).stdout.contains("xtask"));
    }
}
