//! The second answer of a run: is the model accurate enough?

use crate::folder::{Folder, RAMP_SPEC};
use elm_host_trainer::report::render;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{Accuracy, TrainOptions, train};

const GREEN: &str = "\x1b[32m";
/// The ramp, but for line 3, which is 0.3 too high.
const CHECK: &str = "y,x\n0.3125,0.25\n1.05,0.5\n1.3125,0.75\n";
/// The ramp in other units.
const UNLIKE: &str = "x,y\n0.25,3.125\n0.5,7.5\n";

fn add(folder: &Folder, keys: &str, test: &str) {
    folder.write("spec.toml", format!("{keys}\n{RAMP_SPEC}"));
    folder.write("check.csv", test);
}

fn page(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.path(name)).unwrap()
}

#[test]
fn the_test_file_is_scored_as_on_the_device_and_never_fitted() {
    let folder = Folder::trained();
    let weights = || {
        folder
            .run("celm export out/model.celm --format json")
            .json()
    };
    let before = weights();
    add(&folder, "test = 'check.csv'", CHECK);
    let trained = folder.run("celm train spec.toml --json").exits(0).json();
    assert_eq!(weights()["output_weights"], before["output_weights"]);
    assert_eq!(trained.get("accepted"), None);
    let scored = folder.run("celm score out/model.celm check.csv --json");
    assert_eq!(trained["test"], scored.json());
    folder.run("celm train spec.toml").exits(0).prints(&[
        "\nno limits given: On 3 rows of check.csv, the RMS error of `y` is 0.17",
        "% of its range",
        "on line 3",
    ]);
    assert!(page(&folder, "out/report.html").contains("<h2>Test file</h2>"));
}

#[test]
fn a_missed_limit_writes_no_model_and_nothing_green() {
    let folder = Folder::trained();
    let before = folder.files("out");
    add(
        &folder,
        "test = 'check.csv'\naccept.y = { rms = 0.2, worst = 0.25 }",
        CHECK,
    );
    let result = folder.run("celm train spec.toml --json").exits(1).json();
    assert!(result["verdict"] == "proved" && result["accepted"] == false);
    assert!(result["limits"][0]["met"] == true && result["limits"][1]["met"] == false);
    let run = folder.run("CLICOLOR_FORCE=1 celm train spec.toml").exits(1);
    let run = run.prints(&["not accepted", "worst = 0.25", "No model was written"]);
    assert!(!run.stdout.contains(GREEN));
    let failed = page(&folder, "out/report.failed.html");
    assert!(failed.contains("<strong>not accepted") && !failed.contains(" good\""));
    let mut after = folder.files("out");
    assert!(after.remove("report.failed.html").is_some() && after == before);

    add(&folder, "test = 'check.csv'\naccept.y.worst = 0.35", CHECK);
    let run = folder.run("CLICOLOR_FORCE=1 celm train spec.toml").exits(0);
    run.prints(&[&format!("{GREEN}proved"), &format!("{GREEN}accepted")]);
    assert!(page(&folder, "out/report.html").contains(" good\"><strong>accepted"));
}

#[test]
fn without_a_test_file_the_limits_are_on_held_out_rows() {
    let folder = Folder::with_ramp();
    for (limit, status) in [("0.1", 0), ("1e-12", 1)] {
        add(&folder, &format!("accept.y.rms = {limit}"), "");
        let result = folder
            .run("celm train spec.toml --json")
            .exits(status)
            .json();
        assert_eq!(result["accepted"], status == 0);
        assert_eq!(
            result["limits"][0]["error"],
            result["errors"][0]["held_out"]
        );
    }
}

#[test]
fn infeasible_constraints_leave_nothing_to_accept() {
    let folder = Folder::with_ramp();
    add(&folder, "test = 'check.csv'\naccept.y.rms = 99", CHECK);
    let spec = page(&folder, "spec.toml").replace("0.5']", "0.5', 'y >= 1', 'y <= 0']");
    folder.write("spec.toml", spec);
    let result = folder.run("celm train spec.toml --json").exits(1).json();
    assert!(result["verdict"] == "infeasible" && result["accepted"] == false);
}

#[test]
fn a_poor_fit_is_never_green_unless_its_limits_are_met() {
    let folder = Folder::with_ramp();
    add(&folder, "test = 'check.csv'", UNLIKE);
    let run = folder.run("CLICOLOR_FORCE=1 celm train spec.toml").exits(0);
    assert!(!run.prints(&["poor fit"]).stdout.contains(GREEN));
    let report = page(&folder, "out/report.html");
    assert!(report.contains("<strong>poor fit") && !report.contains(" good\""));

    add(&folder, "test = 'check.csv'\naccept.y.rms = 99", UNLIKE);
    let run = folder.run("celm train spec.toml").exits(0);
    run.prints(&["\naccepted: "]).remarks("standard deviation");
}

#[test]
fn a_bad_test_file_is_refused_before_the_data_is_read() {
    let folder = Folder::new();
    let late_fault = format!("x,y\n{}{}", "1,2\n".repeat(50), "1,oops\n".repeat(50));
    for test in ["", "x,y\n", "x,z\n1,2\n", &late_fault] {
        add(&folder, "test = 'check.csv'", test);
        folder
            .run("celm train spec.toml")
            .refuses("the `test` file: check.csv");
    }
}

#[test]
fn a_doubtful_test_file_is_warned_of() {
    let folder = Folder::with_ramp();
    for (name, doubt) in [
        ("ramp", "the data that was fitted"),
        ("check", "1 row outside the domain"),
    ] {
        add(&folder, &format!("test = '{name}.csv'"), "x,y\n1e39,2\n");
        folder.run("celm train spec.toml").exits(0).remarks(doubt);
    }
}

#[test]
fn a_held_out_error_is_shown_only_for_what_it_can_tell() {
    let folder = Folder::with_ramp();
    let spec = Spec::load(folder.path("spec.toml")).unwrap();
    let mut training = train(&spec, &TrainOptions::default()).unwrap();
    assert_eq!(training.accuracy(), Accuracy::NoLimits);
    training.errors[0].held_out = 0.0777;
    training.validation.only_at_levels = vec!["<x>".into()];
    let (words, report) = (training.accuracy_in_words(), render(&training));
    assert!(words.contains("0.0777") && words.contains("levels of `<x>`"));
    assert!(report.contains("0.0777") && report.contains("levels of <code>&lt;x&gt;"));

    training.validation.meaningful = false;
    for text in [training.accuracy_in_words(), render(&training)] {
        assert!(
            text.contains("too few rows") && !text.contains("0.0777") && !text.contains("3.9%")
        );
    }
}
