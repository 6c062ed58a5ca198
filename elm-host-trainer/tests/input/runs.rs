//! Several files, and runs.

use crate::reading::blocks;
use elm_host_trainer::data::{Selection, Source};
use elm_host_trainer::init::{Request, draft};
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, Training, WarningKind, train};
use elm_host_trainer::{Result, Verdict};
use std::path::Path;

fn several(logs: &[&str]) -> Source {
    let named = logs.iter().zip('a'..);
    Source::several(named.map(|(log, name)| Source::bytes(&format!("{name}.csv"), log.as_bytes())))
}

/// Forty rows of y = x + x², in no order. Each run has other values of x.
fn ramp(run: u32) -> impl Iterator<Item = (f64, f64)> {
    let xs = (0..40).map(move |step| f64::from(step * 17 % 40 * 4 + run) / 160.0);
    xs.map(|x| (x, x + x * x))
}

fn write_ramp(folder: &Path, name: &str, run: u32) {
    let rows: String = ramp(run).map(|(x, y)| format!("{x},{y}\n")).collect();
    std::fs::write(folder.join(name), format!("x,y\n{rows}")).unwrap();
}

fn trained(folder: &Path, keys: &str) -> Result<Training> {
    let rest =
        "inputs = ['x']\noutputs = ['y']\nmodel = { neurons = 20, keep = 4, refine = false }";
    let spec = Spec::parse(&format!("{keys}\n{rest}"), folder)?;
    train(&spec, &TrainOptions::default())
}

#[test]
fn each_file_and_each_change_of_label_starts_a_run() {
    let source = several(&[
        "trial,x\n1,1\n1.0,2\n,3\n2,4\n1,5\n",
        "x,trial\n",
        "x;trial\n6,5;1\n",
        "x\n7\n8\n",
    ]);
    let (read, summary) = blocks(&source, &Selection::new(["x"]).run("trial", "trial")).unwrap();
    assert_eq!(read[0].values(), [1.0, 2.0, 4.0, 5.0, 6.5, 7.0, 8.0]);
    assert_eq!(read[0].runs(), [0, 0, 1, 2, 3, 4, 4]);
    assert_eq!(read[0].place(4).to_string(), "line 2 of c.csv");
    assert_eq!((summary.runs, &summary.ranges[..]), (5, &[[1.0, 8.0]][..]));
    assert_eq!(
        summary.warnings,
        [
            "a.csv: skipped 1 unreadable row:\n  line 4: its run is empty",
            "b.csv: there are no data rows below the header",
            "d.csv: there is no column `trial`, so this is one run"
        ]
    );

    let plain = several(&["x\n1\n"]);
    let error = blocks(&plain, &Selection::new(["x"]).run("trial", "trial")).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("a.csv: line 1: there is no column `trial`")
    );
    let optional = Selection::new(["x"]).run_if_present("trial", "trial");
    let (read, summary) = blocks(&plain, &optional).unwrap();
    assert!(read[0].runs().is_empty() && summary.warnings.is_empty());
}

#[test]
fn places_hold_where_files_and_blocks_end_apart() {
    let logs = [4096, 5000, 10].map(|rows| "x\n".to_owned() + &"1\n".repeat(rows));
    let source = several(&logs.each_ref().map(String::as_str));
    let (read, _) = blocks(&source, &Selection::new(["x"])).unwrap();
    let places = [(0, 4095), (1, 0), (2, 903), (2, 904)].map(|(block, row)| {
        format!(
            "{} in run {}",
            read[block].place(row),
            read[block].runs()[row]
        )
    });
    let expected = [
        "line 4097 of a.csv in run 0",
        "line 2 of b.csv in run 1",
        "line 5001 of b.csv in run 1",
        "line 2 of c.csv in run 2",
    ];
    assert_eq!(places, expected);
}

#[test]
fn a_fault_in_one_file_names_it() {
    for (second, cause) in [
        ("z\n1\n", "b.csv: line 1: there is no column `x`"),
        (
            "x\nbar\n1\n",
            "b.csv: `x` is in `bar` here and in `kPa` in a.csv",
        ),
        ("x\n1\n?\n?\n?\n?\n", "b.csv: too many rows cannot be read"),
    ] {
        let source = several(&["x\nkPa\n1\n", second]);
        let error = blocks(&source, &Selection::new(["x"])).unwrap_err();
        assert!(error.to_string().starts_with(cause), "{error}");
    }
}

#[test]
fn files_in_any_form_give_the_weights_of_one_file_with_a_run_column() {
    let folder = tempfile::Builder::new().prefix("[1]").tempdir().unwrap();
    let folder = folder.path();
    let write = |name, bytes: &[u8]| std::fs::write(folder.join(name), bytes).unwrap();
    let lines = |run| ramp(run).map(move |(x, y)| format!("{y};{run};{x}\r\n"));
    let text = |runs: std::ops::Range<u32>| {
        "y;trial;x\r\n".to_owned() + &runs.flat_map(lines).collect::<String>()
    };
    write("all.txt", text(0..3).as_bytes());
    write_ramp(folder, "0.csv", 0);
    write("1.csv", text(1..2).replace('.', ",").as_bytes());
    let wide = text(2..3).replace(';', "\t");
    write(
        "2.csv",
        &wide
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    write_ramp(folder, "check[1].csv", 3);
    write("._0.csv", b"\0\x05\x16\x07");

    let one = trained(folder, "data = 'all.txt'\nrun = 'trial'").unwrap();
    // The pattern matches the first file again, and the test file.
    let many = trained(folder, "data = ['0.csv', '*.csv']\ntest = 'check[1].csv'").unwrap();
    assert_eq!(many.proof.verdict, Verdict::Unconstrained);
    assert_eq!((many.data.rows, many.data.files.len()), (120, 3));
    assert_eq!(one.errors[0].held_out, many.errors[0].held_out);
    assert_eq!(one.errors[0].training, many.errors[0].training);
    assert!(one.validation.to_string().ends_with("3 folds by `trial`"));
    assert!(many.validation.to_string().ends_with("3 folds by file"));

    let error = trained(folder, "data = ['0.csv', '*.log']").unwrap_err();
    assert!(error.to_string().ends_with("*.log: no file matches"));
}

#[test]
fn two_runs_are_too_few_to_hold_out_and_an_outlier_is_named_with_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_ramp(folder, "a.csv", 0);
    write_ramp(folder, "b.csv", 1);
    let spoilt = std::fs::read_to_string(folder.join("b.csv")).unwrap() + "0.51,-127\n";
    std::fs::write(folder.join("b.csv"), spoilt).unwrap();
    let training = trained(folder, "data = '?.csv'").unwrap();
    assert!(training.validation.meaningful && !training.validation.by_run);
    let is_outliers = |each: &&elm_host_trainer::train::Warning| each.kind == WarningKind::Outliers;
    let warning = training.warnings.iter().find(is_outliers).unwrap();
    assert!(
        warning.lines == [42] && warning.files[0].ends_with("b.csv"),
        "{warning}"
    );

    let training = trained(
        folder,
        "data = 'a.csv'\ntest = 'b.csv'\nrows.missing = [-127]",
    )
    .unwrap();
    let test = training.test.unwrap();
    assert!(test.rmse < 0.01 && test.data.removed["missing"] == 1);
}

#[test]
fn init_lists_every_file() {
    let source = several(&["x,y\n1,2\n2,3\n", "y;x\n5;4\n"]);
    let text = draft(&source, &Request::new(["x"], ["y"])).unwrap().text;
    assert!(text.contains("data = [\"a.csv\", \"b.csv\"]") && text.contains("x = [1.0, 4.0]"));
    Spec::parse(&text, "").unwrap();
}
