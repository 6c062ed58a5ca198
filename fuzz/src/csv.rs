//! Data files.

use elm_host_trainer::data::{Selection, Source, Summary, Table};
use elm_host_trainer::init::{Request, draft};
use elm_host_trainer::spec::Spec;

struct Reading {
    /// The line and the values of each row.
    rows: Vec<(u64, Vec<f64>)>,
    summary: Summary,
}

fn read(source: &Source, selection: &Selection) -> elm_host_trainer::Result<Reading> {
    let mut rows = Vec::new();
    let summary = Table::open(source, selection)?.read(|block| {
        rows.extend(
            block
                .lines()
                .iter()
                .copied()
                .zip(block.rows().map(Vec::from)),
        );
        Ok(())
    })?;
    Ok(Reading { rows, summary })
}

/// Rows are finite, in order and all accounted for; training and prediction see the same ones;
/// and whatever `celm init` drafts is a spec that reads the file.
pub fn check(bytes: &[u8]) -> bool {
    let source = Source::bytes("log", bytes);
    let selection = match bytes.len() % 4 {
        0 => Selection::new(["#2", "#1"]),
        1 => Selection::new(["y", "x"]).group("g", "g"),
        _ => Selection::new(["x", "y"]),
    };
    let Reading { rows, summary } = match read(&source, &selection) {
        Ok(reading) => reading,
        Err(error) => {
            assert!(error.to_string().starts_with("log: "), "{error}");
            return false;
        }
    };
    assert_eq!(rows.len() as u64, summary.rows);
    assert!(rows.is_sorted_by(|one, next| one.0 < next.0));
    for (value, [low, high]) in rows
        .iter()
        .flat_map(|(_, row)| row.iter().zip(&summary.ranges))
    {
        assert!(value.is_finite() && low <= value && value <= high);
    }

    let all = read(&source, &selection.keep_unreadable()).expect("it was readable");
    let (unreadable, readable): (Vec<_>, Vec<_>) =
        all.rows.into_iter().partition(|(_, row)| row[0].is_nan());
    assert_eq!(
        (readable, unreadable.len() as u64),
        (rows, summary.skipped_rows)
    );
    assert!(
        summary
            .skipped
            .iter()
            .zip(unreadable)
            .all(|(skipped, (line, _))| skipped.line == line)
    );

    if let Ok(draft) = draft(&source, &Request::new(["x"], ["#2"])) {
        let spec = Spec::parse(&draft.text, "").expect("a draft is a valid spec");
        let again = read(&source, &spec.selection()).expect("a draft reads its data");
        assert_eq!(again.summary.ranges, draft.data.ranges);
    }
    true
}

/// Several forms, each padded to every length that chooses a selection.
pub fn seeds() -> Vec<Vec<u8>> {
    let forms = [
        "x,y,g\n1,2.5,a\n-3e2,4,\"b,\"\"c\nd\"\n5,NaN,a\n7,8,a\nTotal,14.5,\n",
        "\u{feff}sep=;\r\nBench 4\r\nX;Y;g;\r\nmm;°C;-\r\n1.234,5;0,5;1\r\n# pause\r\nX;Y;g;\r\n2;(3);1\r\n",
        "#  x     y   g\n---  ---\n  1 mm   2   1\n  3 mm   \u{2212}4   2\n",
        "boot\n10:15:00.250 -> x:1,y:On,g:1\n10:15:01.250 -> y = Off x = 2.5 g = 1\n",
        "x\ty\tg\r1\t2\t3\r4\t5\t6\r7\t8\0\0\0",
        "\"x\" \"y\" \"g\"\n\"1\" 0.5 2 1\n\"2\" 1.5 3 1\n",
    ];
    let mut seeds: Vec<Vec<u8>> = (0..4)
        .flat_map(|pad| forms.map(|form| (form.to_owned() + &"\n".repeat(pad)).into()))
        .collect();
    seeds.push(
        "\u{feff}x,y,g\n1,2,3\n\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
    );
    seeds
}
