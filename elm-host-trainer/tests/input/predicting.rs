//! `celm predict`: kept columns, live pipes, runs and the inverse.

use crate::folder::Folder;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

/// With `m.celm`, in which y = 2·x − gap for a play of width 1. Its runs are in the column `trial`.
fn with_backlash() -> Folder {
    let folder = Folder::new();
    let network = r#"{"inputs": ["x", "g"], "outputs": ["y"], "memory": {"x": ["g"]}, "run": "trial",
        "domain": [[0, 8], [-1, 1]], "hidden_weights": [], "hidden_bias": [],
        "output_weights": [[]], "linear_weights": [[2, -1]], "output_bias": [0]}"#;
    folder.write("m.json", network);
    let script = "celm import m.json --out m.celm; celm verify m.celm --constraint 'increasing(y, x)' --out m.celm";
    folder.run(script).exits(0);
    folder
}

#[test]
fn the_state_starts_afresh_with_each_run_and_outlasts_a_bad_row() {
    let folder = with_backlash();
    folder.write(
        "log.csv",
        "trial,x,y\na,2,4\na,5,\na,n/a,0\na,4.5,8.5\nb,4.5,9\nb,9,15\n",
    );
    let run = folder
        .run("celm predict m.celm log.csv --jacobian --flags")
        .exits(0);
    assert_eq!(
        run.stdout,
        "y,d(y;x),clamped\n4.0,1.0,0\n9.0,2.0,0\n,,\n8.5,1.0,0\n9.0,1.0,0\n15.0,2.0,1\n"
    );
    let score = folder
        .run("celm score m.celm log.csv --json --max-skipped 0.5")
        .exits(0)
        .json();
    assert_eq!([&score["rows"], &score["clamped"]], [4, 1]);
    assert_eq!(score["rmse"], 0.0);

    // With no such column, the file is one run.
    let run = folder
        .run("cut -d, -f2 log.csv | celm predict m.celm -")
        .exits(0);
    assert_eq!(run.stdout, "y\n4.0\n9.0\n\"\"\n8.5\n8.5\n15.0\n");
}

#[test]
fn the_inverse_goes_on_from_each_solution_and_flags_what_is_out_of_reach() {
    let folder = with_backlash();
    folder.write("wanted.csv", "y\n4\n9\n8.5\n99\n14\n");
    let run = folder
        .run("celm predict m.celm wanted.csv --solve-for x --flags")
        .exits(0);
    assert_eq!(run.stdout, "x,clamped\n2.0,0\n5.0,0\n4.5,0\n8.0,1\n7.0,0\n");
    run.remarks("1 of 5 rows were out of reach")
        .remarks("the model's exact `y` is within");

    folder
        .run("celm predict m.celm wanted.csv --solve-for z")
        .refuses("`z` is not an input");
    let unproved =
        "celm import m.json --out u.celm >/dev/null; celm predict u.celm wanted.csv --solve-for x";
    folder.run(unproved).refuses("the model is unproved");
    let free =
        "celm verify u.celm --out u.celm >/dev/null; celm predict u.celm wanted.csv --solve-for x";
    folder.run(free).refuses("train with `increasing(y, x)`");
}

#[test]
fn kept_columns_are_clean_csv_whatever_the_form_of_the_file() {
    let folder = with_backlash();
    let clean = "note,x,y\n\"a, \"\"b\"\"\",2.5,-1\n=1+1,bad,007\n\x1b[2J,3,\n";
    let messy = "Bench 4\r\nnote;x;y\r\n\"a, \"\"b\"\"\";2,5;-1\r\n\r\n# pause\r\n=1+1;bad;007\r\n\x1b[2J;3;\r\n";
    let expected =
        "note,x,y,y_predicted\n\"a, \"\"b\"\"\",2.5,-1,5.0\n'=1+1,bad,007,\n\u{fffd}[2J,3,,5.5\n";
    for text in [clean, messy] {
        folder.write("log.csv", text);
        assert_eq!(
            folder
                .run("celm predict m.celm log.csv --keep-columns")
                .exits(0)
                .stdout,
            expected
        );
    }
}

#[test]
fn each_line_of_a_live_pipe_is_answered_before_the_next_is_written() {
    let folder = with_backlash();
    let forms = [
        ("Rig 2\ntrial,x\n", "{trial},{x}\n"),
        ("", "trial:{trial} x:{x}\r\n"),
    ];
    for (start, form) in forms {
        // A celm that waits for the end of its input would hang the test.
        let mut shell = folder.shell("timeout 120 celm predict m.celm -");
        let mut child = shell
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap);
        input.write_all(start.as_bytes()).unwrap();
        for (trial, x, answers) in [
            ("1", "2", &["y", "4.0"][..]),
            ("1", "5", &["9.0"]),
            ("2", "5", &["10.0"]),
        ] {
            let line = form.replace("{trial}", trial).replace("{x}", x);
            line.bytes()
                .for_each(|byte| input.write_all(&[byte]).unwrap());
            assert_eq!(
                lines.by_ref().take(answers.len()).collect::<Vec<_>>(),
                answers
            );
        }
        drop(input);
        assert!(lines.next().is_none() && child.wait().unwrap().success());
    }
}

#[test]
fn a_long_pipe_gives_what_the_file_gives_and_a_wrong_one_is_refused() {
    let folder = with_backlash();
    let rows =
        (0..250_000).map(|row| format!("{},{}\n", row / 7000, f64::from(row * 37 % 801) / 100.0));
    folder.write(
        "log.csv",
        "trial,x\n".to_owned() + &rows.collect::<String>().repeat(2),
    );
    let both =
        "celm predict m.celm log.csv >a; cat log.csv | celm predict m.celm - >b; cmp a b; wc -l <a";
    folder.run(both).exits(0).prints(&["500001"]);
    let endless =
        "(echo a,b; while echo 1,2; do sleep 0.001; done) | timeout 120 celm predict m.celm -";
    folder.run(endless).refuses("`x`");
}
