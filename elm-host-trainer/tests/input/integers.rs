//! `export`, `predict`, `score` and `inspect` with the integer formats.

use super::folder::Folder;
use elm_embedded::{fixed::Fixed, table::Table};

/// The numbers in one column of what `predict` printed.
fn column(printed: &str, place: usize) -> Vec<f32> {
    let cells = printed
        .lines()
        .skip(1)
        .map(|line| line.split(',').nth(place).unwrap());
    cells.map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn predict_gives_what_the_exported_files_compute() {
    let folder = Folder::trained();
    folder.write("new.csv", "x\n-1\n0\n0.3\n0.77\n1\n");
    for (format, flags) in [("table", "--max-error 1%"), ("fixed", "")] {
        let flags = format!("out/model.celm --format {format} {flags}");
        let exported = folder
            .run(&format!("celm export {flags} --binary file"))
            .exits(0);
        assert_eq!(exported.remarks("proved distance").stdout, "");
        let bytes = std::fs::read(folder.path("file")).unwrap();
        let (table, fixed) = (Table::<1, 1>::load(&bytes), Fixed::<1, 1>::load(&bytes));
        assert_eq!(
            [table.is_ok(), fixed.is_ok()],
            [format == "table", format == "fixed"]
        );
        let file = table
            .as_ref()
            .map_or_else(|_| *fixed.as_ref().unwrap().file(), |table| *table.file());
        let (input, output) = (
            file.inputs().next().unwrap(),
            file.outputs().next().unwrap(),
        );
        let expected = [-1.0f32, 0.0, 0.3, 0.77, 1.0].map(|x| {
            let x = [input.count(x.into()).unwrap()];
            let [y] = table.as_ref().map_or_else(
                |_| fixed.as_ref().unwrap().counts(&x),
                |table| table.counts(&x),
            );
            output.quantity(y) as f32
        });
        let printed = folder
            .run(&format!("celm predict {flags} new.csv --flags"))
            .exits(0);
        assert_eq!(column(&printed.stdout, 0), expected);
        assert_eq!(column(&printed.stdout, 1), [1.0, 0.0, 0.0, 0.0, 0.0]);
    }
    let slopes = folder.run("celm predict out/model.celm new.csv --format fixed --jacobian");
    assert!((column(&slopes.exits(0).stdout, 1)[2] - 1.6).abs() < 0.05);
}

#[test]
fn score_shows_the_error_that_will_ship() {
    let folder = Folder::trained();
    let worst = |flags: &str| {
        let run = folder.run(&format!(
            "celm score out/model.celm ramp.csv --json {flags}"
        ));
        run.exits(0).json()["outputs"][0]["worst"].as_f64().unwrap()
    };
    // The best straight line through x + x² errs by an eighth.
    assert!((worst("--format table --max-bytes 4") - 0.125).abs() < 0.01);
    assert!(worst("--format table") <= worst("") + 0.0021);
    assert!((worst("--format fixed") - worst("--format c")).abs() < 0.004);
}

#[test]
fn a_header_says_what_is_proved() {
    let run = Folder::trained().run("celm export out/model.celm --format table --prefix left");
    run.exits(0)
        .prints(&[
            "\"d(y, x) >= 0.5\" holds exactly.",
            "void left_counts(",
            "LEFT_DATA_BYTES",
        ])
        .remarks("`d(y, x) >= 0.5` holds exactly");
}

#[test]
fn inspect_and_the_report_count_the_code_and_say_what_to_use() {
    let folder = Folder::trained();
    let advice = "Use --format table, with or without an FPU.";
    folder
        .run("celm inspect out/model.celm")
        .exits(0)
        .prints(&["M0+ cycles", advice]);
    assert!(
        std::fs::read_to_string(folder.path("out/report.html"))
            .unwrap()
            .contains(advice)
    );
    let facts = folder.run("celm inspect out/model.celm --json").json();
    let costs = &facts["costs"]["cortex_m0plus"];
    let [table, fixed, c] =
        ["table", "fixed", "c"].map(|name| costs[name]["cycles"].as_u64().unwrap());
    assert!(table <= 45 && table < fixed && 10 * fixed < c, "{costs}");
    assert!(costs["c"]["flash_bytes"].as_u64().unwrap() > 4096 && costs["use"] == "table");
}

#[test]
fn what_a_format_cannot_do_is_refused() {
    let folder = Folder::trained();
    let before = folder.files("out");
    for (flags, cause) in [
        (
            "export --format table --max-error 0",
            "must be a positive number",
        ),
        (
            "export --format table --max-error -1%",
            "must be a positive number",
        ),
        ("export --format table --max-error 1e-9", "16 bits"),
        ("export --format table --max-bytes 3", "takes 4 bytes"),
        ("export --format table --counts y", "no input `y`"),
        ("export --format table --prefix A", "prefix"),
        (
            "export --format fixed --max-bytes 100",
            "only for `--format table`",
        ),
        ("export --format c --counts x", "need `--format table`"),
        ("export --format c --binary file", "--binary needs"),
        (
            "export --format table --binary out/model.celm",
            "would replace a model",
        ),
        ("predict --format table --jacobian", "no Jacobian"),
        (
            "predict --format table --solve-for x",
            "cannot be used with",
        ),
    ] {
        let data = if flags.starts_with("predict") {
            "ramp.csv"
        } else {
            ""
        };
        folder
            .run(&format!("celm {flags} out/model.celm {data}"))
            .refuses(cause);
    }
    assert_eq!(folder.files("out"), before);

    let gap = r#"{"inputs": ["x", "x gap 1"], "outputs": ["y"], "domain": [[0, 1], [-0.25, 0.25]],
        "memory": {"x": ["x gap 1"]}, "hidden_weights": [], "hidden_bias": [],
        "output_weights": [[]], "linear_weights": [[1, -1]], "output_bias": [0]}"#;
    folder.write("gap.json", gap);
    folder.run("celm import gap.json --out gap.celm").exits(0);
    for format in ["table", "fixed"] {
        folder
            .run(&format!("celm export gap.celm --format {format}"))
            .refuses("keeps no state");
    }
    folder
        .run("celm inspect gap.celm")
        .exits(0)
        .prints(&["keeps no state", "Use --format c,"]);
}
