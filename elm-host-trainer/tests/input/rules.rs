//! The rules of `[rows]`.

use crate::reading::{blocks, values};
use elm_host_trainer::data::{Selection, Source, Summary};
use elm_host_trainer::spec::Spec;

const NAMES: &str = "inputs = ['x']\noutputs = ['y']\n";

fn selection(rest: &str) -> Selection {
    let spec = Spec::parse(&format!("{NAMES}{rest}"), "");
    spec.unwrap().selection()
}

/// The `x` of each row that `rules` leave.
fn kept(log: &str, rules: &str) -> (Vec<f64>, Summary) {
    let (values, summary) = values(log, &selection(rules)).unwrap();
    (values.into_iter().step_by(2).collect(), summary)
}

#[test]
fn a_code_removes_its_row_and_is_no_unreadable_row() {
    let log = "x,y,spare\n1,-127,0\n2,5,-127\n-9999,5,0\n4,-127.00,0\n5,-127,0\n6,-127.5,0\n";
    let (xs, summary) = kept(log, "rows.missing = [-127, -9999]");
    assert_eq!(xs, [2.0, 6.0]);
    assert_eq!((summary.removed["missing"], summary.skipped_rows), (4, 0));
    assert_eq!(summary.ranges, [[2.0, 6.0], [-127.5, 5.0]]);
    // A code has no unit, and is no state of a switch.
    for cells in [["3 mV", "4 mV"], ["On", "Off"]] {
        let log = format!("x,y\n1,{}\n2,-127\n3,{}\n", cells[0], cells[1]);
        assert_eq!(kept(&log, "rows.missing = -127").0, [1.0, 3.0]);
    }
}

#[test]
fn fill_repeats_a_reading_but_not_across_a_run_or_a_dropout() {
    let log = "run,x,y\na,1,\n,2,20\n,3,\n,,40\n,5,-127\n,6,\n,7,70\nb,8,\n,9,90\n";
    let rules = "run = 'run'\n[rows]\nfill = 'previous'\nmissing = [-127]";
    let (read, summary) = values(log, &selection(rules)).unwrap();
    assert_eq!(read, [2., 20., 3., 20., 3., 40., 7., 70., 9., 90.]);
    assert_eq!(
        summary.rules_in_words().unwrap(),
        "`missing` removed 2 rows, `fill` filled 2 cells and removed 2 rows"
    );
    // No line has both, and the header comes again.
    let log = "x,y\n1,\n,10\nx,y\n2,\n,20\n";
    assert_eq!(kept(log, "rows.fill = 'previous'").0, [1.0, 2.0, 2.0]);
    assert_eq!(
        kept("x:1\ny:1\nx:2\ny:2\n", "rows.fill = 'previous'").0,
        [1.0, 2.0, 2.0]
    );
}

#[test]
fn keep_compares_numbers_and_texts() {
    let log = "Time [s],mode,state,x,y\n9,2,Auto,1,1\n10,2.0,auto ,2,1\n11,3,auto,3,1\n12,2,,4,1\n13,2,\"a and b\",5,1\n";
    for (keep, xs) in [
        ("mode = 2 and `Time [s]` >= 10", &[2.0, 4.0, 5.0][..]),
        ("t>10 AND t<=12", &[3.0, 4.0]),
        ("state = 'auto' and mode != 3", &[1.0, 2.0]),
        ("state != 'auto'", &[4.0, 5.0]),
        ("state == 'a and b'", &[5.0]),
        ("x < 2.5e0 and x > -1", &[1.0, 2.0]),
    ] {
        let columns = if keep.starts_with('t') {
            "columns.t = 'Time [s]'"
        } else {
            ""
        };
        let (read, summary) = kept(log, &format!("rows.keep = \"{keep}\"\n{columns}"));
        assert_eq!(read, xs, "{keep}");
        assert_eq!(summary.removed["keep"], 5 - xs.len() as u64);
    }
}

#[test]
fn rows_that_are_not_wanted_need_not_be_readable() {
    let log = format!("mode,x,y\n{}2,1,1\n2,2,?\n?,3,1\n", "1,0,---\n".repeat(20));
    let (xs, summary) = kept(&log, "rows.keep = 'mode = 2'");
    assert_eq!((xs, summary.removed["keep"]), (vec![1.0], 20));
    let lines: Vec<_> = summary.skipped.iter().map(|row| row.line).collect();
    assert_eq!(lines, [23, 24]);
}

#[test]
fn settled_agrees_with_a_search_of_every_window() {
    // Long enough to span chunks. The readings are tenths, which binary cannot hold.
    let tenths = |row: usize| (row / 37 * 5 % 11 + row * row % 7 / 2) as i32;
    let (count, run) = (30_000, |row: usize| row / 1000 % 2);
    let line = |row| format!("{},{row},1,{}\n", run(row), f64::from(tenths(row)) / 10.0);
    let log = "run,x,y,p\n".to_owned() + &(0..count).map(line).collect::<String>();
    let is_settled = |&row: &usize| {
        let window = || (row - 19..=row).map(tenths);
        row % 1000 >= 19 && window().max().unwrap() - window().min().unwrap() <= 2
    };
    let expected: Vec<_> = (0..count)
        .filter(is_settled)
        .map(|row| row as f64)
        .collect();
    let rules = "run = 'run'\nrows.settled = { column = 'p', within = 0.2, rows = 20 }";
    let (xs, summary) = kept(&log, rules);
    assert!(expected.len() > 5000 && xs == expected);
    assert_eq!(summary.removed["settled"], (count - xs.len()) as u64);
}

#[test]
fn rows_that_are_left_out_can_stay_in_their_places() {
    let log = "x,y\n1,1\n2,-127\n3,?\n,4\n5\n6,9\n7,7\n";
    let rules = selection("[rows]\nmissing = [-127]\nkeep = 'y < 8'");
    let source = Source::bytes("log", log.as_bytes());
    let (read, summary) = blocks(&source, &rules.clone().keep_left_out()).unwrap();
    assert_eq!(
        format!("{:?}", read[0].values()),
        "[1.0, 1.0, 2.0, NaN, 3.0, NaN, NaN, 4.0, NaN, NaN, 6.0, 9.0, 7.0, 7.0]"
    );
    let used: Vec<_> = (0..7).filter(|&row| !read[0].is_left_out(row)).collect();
    assert_eq!(used, [0, 6]);
    assert_eq!(summary, blocks(&source, &rules).unwrap().1);
    let (read, _) = blocks(&source, &rules.keep_unreadable()).unwrap();
    assert!(read[0].values()[2..12].iter().all(|value| value.is_nan()));
}

#[test]
fn a_bad_rule_is_refused_with_its_cause() {
    for (rule, cause) in [
        ("keep = 'x > 1 or y > 1'", "expected `and` at `or y > 1`"),
        ("keep = 'x > 1 and'", "the name of a column at the end"),
        ("keep = '1 < x'", "the name of a column at `1 < x`"),
        ("keep = 'mode = auto'", "a text in single quotes at `auto`"),
        ("keep = \"t > '10:15'\"", "a number after `>`"),
        ("keep = \"mode = 'auto\"", "a closing quote"),
        ("keep = 'x'", "expected =, !="),
        ("missing = ['n/a']", "a list of numbers"),
        ("fill = 'previus'", "did you mean \"previous\"?"),
        ("settled = 3", "like { column"),
        ("settled = { column = 'p', rows = 3 }", "like { column"),
        (
            "settled = { column = 'p', within = 1, rows = 1 }",
            "from 2 to",
        ),
        ("within = 1", "inside `settled"),
    ] {
        let error = Spec::parse(&format!("{NAMES}[rows]\n{rule}"), "").unwrap_err();
        let error = error.to_string();
        assert!(
            error.starts_with("spec:4:") && error.contains(cause),
            "{error}"
        );
    }
    for (keep, cause) in [
        ("x > 5", "[rows] leaves no row: `keep` removed 2 rows"),
        ("mode = 1", "there is no column `mode`"),
    ] {
        let rules = selection(&format!("rows.keep = '{keep}'"));
        let error = values("x,y\n1,1\n2,2\n", &rules).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn texts_among_rows_in_memory_are_read_as_in_a_file() {
    let log = "x,y,mode\n1,0,Auto\n2,0,hand\n3,0,\n4,0,auto\n";
    let rows = [[1., 0., 0.], [2., 0., 1.], [3., 0., -1.], [4., 0., 2.]];
    let labels = [(2, ["Auto", "hand", "auto"].map(String::from).to_vec())];
    let source = Source::labelled_rows(&["x", "y", "mode"], rows, labels.into());
    let read = |rules: &str| {
        let mut xs = Vec::new();
        let table = elm_host_trainer::data::Table::open(&source, &selection(rules))?;
        let summary = table.read(|block| {
            xs.extend(block.rows().map(|row| row[0]));
            Ok(())
        });
        summary.map(|_| xs)
    };
    for rules in [
        "rows.keep = \"mode = 'auto'\"",
        "rows = { keep = \"mode = 'hand'\", fill = 'previous' }",
    ] {
        assert_eq!(read(rules).unwrap(), kept(log, rules).0);
    }
    // The numbers that stand for the texts are never compared.
    let error = read("rows.keep = 'mode >= 0'").unwrap_err().to_string();
    assert!(error.contains("`mode` is `Auto`"), "{error}");
}
