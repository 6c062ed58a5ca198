//! What instruments, loggers and people write is read as they meant it, or refused with the cause.

use crate::reading::values;
use elm_host_trainer::data::{RowRules, Selection, Source, Summary};
use elm_host_trainer::init::{Request, draft};

const ROWS: u32 = 12;

/// A line for each row: x is its number from 1, and y is 2x + 0.5.
fn lines(line: impl Fn(u32, f64) -> String) -> String {
    (1..=ROWS)
        .map(|x| line(x, 2.0 * f64::from(x) + 0.5) + "\n")
        .collect()
}

fn clean() -> Vec<f64> {
    (1..=ROWS)
        .map(f64::from)
        .flat_map(|x| [x, 2.0 * x + 0.5])
        .collect()
}

/// The comma-separated text, with each separator, encoding and line end.
fn saved_again(text: &str) -> Vec<Vec<u8>> {
    let german = text.replace(',', ";").replace('.', ",");
    let mut files = Vec::new();
    for text in [
        text.into(),
        text.replace(',', ";"),
        text.replace(',', "\t"),
        german,
    ] {
        let wide = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        files.push(wide.encode_utf16().flat_map(u16::to_le_bytes).collect());
        files.push(
            text.replace('\n', "\r")
                .chars()
                .map(|letter| letter as u8)
                .collect(),
        );
        files.push(text.into_bytes());
    }
    files
}

#[track_caller]
fn reads_as(text: &str, columns: &[&str], expected: &[f64]) -> Summary {
    let read = |file: Vec<u8>| {
        let (read, summary) = values(file, &Selection::new(columns)).unwrap();
        assert_eq!(read, expected, "{summary}\n{text}");
        summary
    };
    let mut summaries: Vec<_> = saved_again(text).into_iter().map(read).collect();
    assert!(
        summaries
            .iter()
            .all(|each| each.warnings.len() == summaries[0].warnings.len())
    );
    summaries.swap_remove(2)
}

#[track_caller]
fn reads_cleanly(text: &str, columns: &[&str]) -> Summary {
    let summary = reads_as(text, columns, &clean());
    assert_eq!(summary.warnings, [""; 0], "{text}");
    summary
}

#[track_caller]
fn is_refused(text: &str, causes: &[&str]) {
    for file in saved_again(text) {
        let message = values(file, &Selection::new(["x", "y"]))
            .unwrap_err()
            .to_string();
        let message = message.replace(',', ".");
        assert!(
            causes.iter().all(|cause| message.contains(cause)),
            "{message}"
        );
    }
}

#[track_caller]
fn init_offers(text: &str, columns: &str) {
    for file in saved_again(text) {
        let error = draft(&Source::bytes("log", file), &Request::default()).unwrap_err();
        assert!(
            error.to_string().ends_with(&format!("are {columns}")),
            "{error}"
        );
    }
}

#[test]
fn a_prefix_beside_a_bare_number_is_refused_with_both_cells() {
    is_refused(
        "x,y\n1,47.5k\n2,2.2k\n3,680\n",
        &["line 4", "`680`", "`47.5k`"],
    );
    is_refused("x,y\n1,40%\n2,0.5\n3,60%\n", &["line 3", "`0.5`", "`40%`"]);
    let late = format!("x,y\n{}2,680\n", "1,1.5 kOhm\n".repeat(300));
    is_refused(&late, &["line 302", "`680`"]);
    reads_as("x,y\n0,0\n1,5 mV\n2,7 mV\n", &["y"], &[0.0, 5.0, 7.0]);
    let rare = reads_as("x,y\n1,1.2k\n2,680\n3,470\n", &["y"], &[680.0, 470.0]);
    assert_eq!(rare.skipped[0].line, 2);
}

#[test]
fn a_setting_called_max_is_data() {
    for labels in [
        ["10%", "80%", "max"],
        ["min", "mean", "max"],
        ["low", "Average", "Max:"],
    ] {
        for (name, index) in [
            ("in turn", (|x| (x - 1) % 3) as fn(u32) -> u32),
            ("in blocks", |x| (x - 1) / 4),
        ] {
            let rows = lines(|x, y| format!("{},{x},{y}", labels[index(x) as usize]));
            let text = format!("{name},x,y\n{rows}");
            reads_cleanly(&text, &["x", "y"]);
            let summed = reads_cleanly(
                &format!("{text}\nTotal,78,162\n# Saved by rig B\n"),
                &["x", "y"],
            );
            assert!(summed.to_string().contains("totals (line 15)"), "{summed}");
        }
    }
}

#[test]
fn a_row_that_may_be_a_summary_is_read_with_a_warning() {
    for labels in [
        ["low", "mid", "max"],
        ["1", "mean", "2"],
        ["a", "total", "b"],
    ] {
        let text = format!("id,x\n{},1\n{},2\n{},3\n", labels[0], labels[1], labels[2]);
        let summary = reads_as(&text, &["x"], &[1.0, 2.0, 3.0]);
        assert!(summary.warnings[0].contains("labelled like a summary"));
    }
    reads_as(
        "id,x\n1,1\nTotal,1\n2,2\nTotal,2\nMin,1\nMax,2\n",
        &["x"],
        &[1.0, 2.0],
    );
}

/// The reader takes 128 KiB at a time.
#[test]
fn summaries_are_found_wherever_a_chunk_ends() {
    for rows in (128 << 10) / 8 - 6..(128 << 10) / 8 + 2 {
        let text = format!(
            "id,x\n{}Mean,2.5\nMin,2.5\nMax,2.5\n",
            "run,2.5\n".repeat(rows)
        );
        let (_, summary) = values(text, &Selection::new(["x"])).unwrap();
        assert_eq!((summary.rows, summary.warnings.len()), (rows as u64, 0));
    }
}

#[test]
fn without_a_header_no_leading_row_is_lost() {
    let notes = ["Points,12", "Interval,2e-06", "Channel,CH2", "Unit,V"];
    let beside = lines(|x, y| format!("{},,{x},{y},", notes.get(x as usize - 1).unwrap_or(&",")));
    reads_cleanly(&beside, &["#4", "#5"]);
    init_offers(&beside, "`#4`, `#5`");
    let infinite =
        lines(|x, y| format!("{x},{y},{}", if x < 4 { "inf,nan,-inf" } else { "1,2,3" }));
    reads_cleanly(&infinite, &["#1", "#2"]);
    let remarks = lines(|x, y| format!("{x},{y}{}", if x < 3 { ",warming,up,now" } else { "" }));
    reads_cleanly(&format!("Bench B\n{remarks}"), &["#1", "#2"]);

    let rows = lines(|x, y| format!("{x},{y},7"));
    for first in ["NaN,0.5,7", "0,,inf", "nan,nan,nan"] {
        let missing = reads_as(&format!("{first}\n{rows}"), &["#1", "#2"], &clean());
        assert_eq!(missing.skipped[0].line, 1, "{first}");
    }
    let doubt = reads_as(&rows.replacen(",7", ",cold", 1), &["#1", "#2"], &clean());
    assert!(doubt.warnings[0].contains("header_line = 1"));
    reads_cleanly(&format!("Rate,50,50\nx,error,z\n{rows}"), &["#1", "#2"]);
}

#[test]
fn a_serial_monitors_pairs_are_columns() {
    let forms: [fn(u32, f64) -> String; 6] = [
        |x, y| format!("x:{x},y:{y}"),
        |x, y| format!("09:41:{x:02}.125 -> x:{x},y:{y}"),
        |x, y| format!("[2024-03-01T09:41:{x:02}] x = {x} y = {y}"),
        |x, y| format!("x: {x} °C, y: {y} V, state: ok"),
        |x, y| format!("{{\"x\":{x},\"y\":{y}}}"),
        |x, y| {
            if x % 2 == 0 {
                format!("x:{x},y:{y}")
            } else {
                format!("y:{y},x:{x}")
            }
        },
    ];
    for (index, form) in forms.into_iter().enumerate() {
        let text = format!("Booting\nBaud: 9600\n{}", lines(form));
        assert!(
            reads_cleanly(&text, &["x", "y"])
                .detected
                .contains("`name:value`")
        );
        init_offers(&text, if index == 5 { "`y`, `x`" } else { "`x`, `y`" });
    }
    let damaged = format!("5,y:3\n{}x:1,y:2 x:3,y:4\nx:1,y:nan\n", lines(forms[0]));
    let skipped = reads_as(&damaged, &["x", "y"], &clean()).skipped;
    assert!(
        skipped.iter().map(|row| row.line).eq([1, 14, 15]),
        "{skipped:?}"
    );
    is_refused(
        &lines(|x, y| format!("x:{x},yy:{y}")),
        &["did you mean `yy`?"],
    );
}

#[test]
fn pairs_in_a_table_or_above_it_leave_it_a_table() {
    let noted = lines(|x, y| format!("gain=3,{x},{y},range:{x}"));
    reads_cleanly(&format!("a,x,y,b\n{noted}"), &["x", "y"]);
    let settings = "Gain: 2\nOffset: 0\n".repeat(20);
    reads_cleanly(
        &format!("{settings}x,y\n{}", lines(|x, y| format!("{x},{y}"))),
        &["x", "y"],
    );
}

#[test]
fn a_scopes_units_may_have_settings_beside_them() {
    for end in ["", ",", ",,"] {
        let rows = lines(|x, y| format!("{},{x},{y}{end}", x - 1));
        let text = format!("N,x,y,Start,Step,\nSequence,Volt,Amp,-2.5e-03,4.0e-06\n{rows}");
        assert!(
            reads_cleanly(&text, &["x", "y"])
                .detected
                .contains("units on line 2")
        );
        init_offers(&text, "`N`, `x`, `y`");
    }
}

#[test]
fn init_sees_past_a_preamble_and_an_empty_first_column() {
    let preamble = "Logger file,\nChannels,2,\nSamples,12,12\nDelta,0.1,0.1\n***End***,,\n";
    let text = format!(
        "{preamble}Time,x,y,Remark\n{}",
        lines(|x, y| format!(",{x},{y}"))
    );
    init_offers(&text, "`x`, `y`");
    reads_as(&text, &["x", "y"], &clean());
}

#[test]
fn on_is_1_and_off_is_0_with_a_note() {
    let text = "pump,valve\nOff,TRUE\nON,false\noff,True\n";
    let summary = reads_as(text, &["pump", "valve"], &[0.0, 1.0, 1.0, 0.0, 0.0, 1.0]);
    let note = "in `pump`, On is 1 and Off is 0; in `valve`, True is 1 and False is 0";
    assert!(summary.to_string().contains(note), "{summary}");
    init_offers(text, "`pump`, `valve`");
    let heater = reads_as("x,set\n1,Off\n2,40\n3,60\n", &["set"], &[40.0, 60.0]);
    assert_eq!(heater.skipped[0].line, 2);
}

#[test]
fn channels_at_two_rates_are_named_as_the_cause() {
    let rows = lines(|x, y| format!("{x},{y}\n{x}.5,"));
    init_offers(&format!("x,y\n{rows}"), "`x`, `y`");
    is_refused(
        &format!("x,y\n{rows}"),
        &["different rates", "`fill = ", "`max_skipped = 0.5`"],
    );
    let mut rules = RowRules::default();
    rules.fill = true;
    let held = clean()
        .chunks(2)
        .flat_map(|row| [row[0], row[1], row[0] + 0.5, row[1]])
        .collect::<Vec<_>>();
    reads_by(&format!("x,y\n{rows}"), &rules, &held);
}

#[track_caller]
fn reads_by(text: &str, rules: &RowRules, expected: &[f64]) {
    let selection = Selection::new(["x", "y"]).rules(rules, &Default::default());
    for file in saved_again(text) {
        let (read, summary) = values(file, &selection).unwrap();
        assert_eq!(
            (&read[..], summary.warnings.len()),
            (expected, 0),
            "{summary}"
        );
    }
}

#[test]
fn rows_with_a_code_for_no_reading_leave_the_clean_ones() {
    let rows = lines(|x, y| format!("{x},{y}\n{x}.5,-127"));
    let mut rules = RowRules::default();
    rules.missing = vec![-127.0];
    reads_by(&format!("x,y\n{rows}"), &rules, &clean());
}
