//! The reader gives the clean file's rows, and accounts for every other line.

use crate::forms;
use elm_host_trainer::data::{BLOCK_ROWS, Block, Selection, Source, Summary, Table};
use elm_host_trainer::{Result, example};
use rand::{Rng, SeedableRng};
use std::io::Write;

pub fn blocks(source: &Source, selection: &Selection) -> Result<(Vec<Block>, Summary)> {
    let mut blocks = Vec::new();
    let summary = Table::open(source, selection)?.read_batches(|batch| {
        blocks.extend(batch);
        Ok(())
    })?;
    Ok((blocks, summary))
}

pub fn values(bytes: impl AsRef<[u8]>, selection: &Selection) -> Result<(Vec<f64>, Summary)> {
    let (blocks, summary) = blocks(&Source::bytes("log.csv", bytes.as_ref()), selection)?;
    Ok((
        blocks.iter().flat_map(Block::values).copied().collect(),
        summary,
    ))
}

/// Compares with the standard library's reading of the clean file.
fn assert_example_rows(form: &forms::Form) -> Summary {
    let rows = example::DATA.lines().skip(1).map(|line| line.split(','));
    let clean: Vec<f64> = rows
        .flat_map(|row| row.skip(1))
        .map(|cell| cell.parse().unwrap())
        .collect();
    let selection = example::spec().selection();
    let (read, summary) = blocks(&Source::bytes(form.name, &form.bytes[..]), &selection).unwrap();
    assert!(
        read[0].values() == clean,
        "{summary} {:?}",
        summary.warnings
    );
    assert!(
        read[0].groups() == blocks(&example::data(), &selection).unwrap().0[0].groups(),
        "{summary}"
    );
    summary
}

#[test]
fn every_form_gives_the_clean_rows() {
    for form in forms::all() {
        let summary = assert_example_rows(&form);
        assert_eq!(summary.skipped, [], "{}", form.name);
        assert_eq!(
            summary.warnings.len(),
            usize::from(form.name == "no last line end"),
            "{:?}",
            summary.warnings
        );
    }
}

#[test]
fn a_damaged_row_is_skipped_and_reported_by_line() {
    for (form, line) in forms::damaged() {
        let summary = assert_example_rows(&form);
        assert_eq!(
            (summary.skipped_rows, summary.skipped[0].line),
            (1, line),
            "{}",
            form.name
        );
        assert!(
            summary.warnings[0].contains(&format!("line {line}: ")),
            "{:?}",
            summary.warnings
        );
    }
}

#[test]
fn the_summary_says_what_was_detected_and_passed_over() {
    let log = b"Bench 4\r\nT \xb0C;y\r\n\xb0C;V\r\n1,5;2\r\n# pause\r\n\r\nT \xb0C;y\r\n2,5;3";
    let selection = Selection::new(["t °c", "y"]);
    let (read, summary) = values(log, &selection).unwrap();
    assert_eq!(read, [1.5, 2.0, 2.5, 3.0]);
    assert_eq!(
        summary.to_string(),
        "log.csv: 2 rows (Latin-1, separated by semicolons, decimal comma, header on line 2, units on line 3); \
         passed over text above the table (line 1), comments (line 5), empty rows (line 6), a repeated header (line 7)"
    );
    assert!(summary.warnings[0].contains("line 8, the last, has no line end"));
    assert_eq!(summary.ranges, [[1.5, 2.5], [2.0, 3.0]]);
    let table = Table::open(&Source::bytes("log.csv", &log[..]), &selection).unwrap();
    assert_eq!(table.units().collect::<Vec<_>>(), [Some("°C"), Some("V")]);
}

#[test]
fn the_hash_is_of_the_raw_bytes() {
    use sha2::Digest;
    for form in forms::all() {
        assert_eq!(
            assert_example_rows(&form).sha256,
            format!("{:x}", sha2::Sha256::digest(&form.bytes)),
            "{}",
            form.name
        );
    }
}

#[test]
fn a_file_cut_at_any_byte_never_yields_a_wrong_row_in_silence() {
    let text = "x,y,z\n1.25,20.5,300\n\"2.25\",\"21.5\",\"301\"\n3.25,22.5,302\n4.25,23.5,303\n";
    let whole = values(text, &Selection::new(["x", "y"])).unwrap().0;
    for length in 20..text.len() {
        let (read, summary) = values(&text[..length], &Selection::new(["x", "y"])).unwrap();
        assert!(whole.starts_with(&read), "cut at {length}: {read:?}");
        assert_eq!(
            summary.warnings.is_empty(),
            text[..length].ends_with('\n'),
            "cut at {length}"
        );
    }
}

#[test]
fn predictions_get_one_row_for_each_data_row() {
    let selection = Selection::new(["x"]).keep_unreadable();
    let (read, summary) = values(
        "x,y\nn/a,1\n1,1\n\n# note\n,2\noops\nx,y\n2,2\n3",
        &selection,
    )
    .unwrap();
    let read: Vec<_> = read
        .iter()
        .map(|value| value.is_finite().then_some(*value))
        .collect();
    assert_eq!(read, [None, Some(1.0), None, None, Some(2.0), None]);
    assert_eq!((summary.rows, summary.skipped_rows), (2, 4));
    let hopeless = values("x,y\n,1\n,2\n,3\n,4\n", &selection).unwrap_err();
    assert!(hopeless.to_string().contains("no row can be read"));
}

#[test]
fn rows_in_memory_read_as_a_file_of_them_does() {
    let rows: [&[f64]; 6] = [
        &[1.0, -0.0, 7.0],
        &[2.0, f64::NAN, 7.0],
        &[3.0, 0.1],
        &[4.0, 1e-300, 8.5],
        &[5.0, 1.0, 8.5, 9.0],
        &[f64::INFINITY, 2.0, 7.0],
    ];
    let text = "t,x,g\n1,-0,7\n2,NaN,7\n3,0.1\n4,1e-300,8.5\n5,1,8.5,9\ninf,2,7\n";
    let memory = Source::rows(&["t", "x", "g"], rows);
    let file = Source::bytes("rows in memory", text.as_bytes());
    let all = Selection::new(["X"]).group("g", "#3");
    for selection in [
        all.clone(),
        all.keep_unreadable(),
        Selection::new(["t", "x", "g"]),
        Selection::new(["gg"]),
    ] {
        let read = |source| {
            let read = blocks(source, &selection).map_err(|error| error.to_string());
            format!(
                "{:?}",
                read.map(|(blocks, summary)| (blocks, summary.ranges, summary.warnings))
            )
        };
        assert_eq!(read(&memory), read(&file));
    }
    let hash = |value| {
        blocks(&Source::rows(&["x"], [[value]]), &Selection::new(["x"]))
            .unwrap()
            .1
            .sha256
    };
    assert_ne!(hash(1.0), hash(2.0));
    let none = blocks(&Source::rows(&["x"], [[0.0]; 0]), &Selection::new(["x"]));
    assert!(none.unwrap_err().to_string().contains("no data rows"));
}

/// Long enough for several batches, with records and CRLFs across the edges of chunks.
#[test]
fn blocks_and_lines_depend_on_neither_form_nor_threads() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let rows: Vec<[f64; 2]> = (0..60_000)
        .map(|_| [random.random(), random.random_range(-1e9..1e9)])
        .collect();
    let (mut messy, mut lines, mut line) = (String::from("note;x;y\r\n"), Vec::new(), 2);
    for [x, y] in &rows {
        let breaks = random.random_range(0..3);
        if random.random_bool(0.01) {
            messy += "\"cut\r\n";
            line += 1;
        }
        messy += &format!("\"a;{}b\";{x};{y}\r\n", "\r\n".repeat(breaks)).replace('.', ",");
        lines.push(line);
        line += 1 + breaks as u64;
    }
    let selection = Selection::new(["x", "y"]);
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let read = |source: Source| pool.install(|| blocks(&source, &selection)).unwrap().0;
        let (clean, messy) = (
            read(Source::rows(&["x", "y"], &rows)),
            read(Source::bytes("messy", messy.as_bytes())),
        );
        for blocks in [&clean, &messy] {
            assert!(
                blocks
                    .iter()
                    .map(Block::values)
                    .eq(rows.as_flattened().chunks(2 * BLOCK_ROWS))
            );
        }
        assert!(messy.iter().flat_map(Block::lines).eq(&lines));
    }
}

#[test]
fn a_growing_log_reads_the_same_twice_and_an_edited_one_is_refused() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(b"x\n1\n2\n").unwrap();
    let table = Table::open(&Source::file(file.path()), &Selection::new(["x"])).unwrap();
    let first = table.read(|_| Ok(())).unwrap();
    file.write_all(b"3\n").unwrap();
    assert_eq!(table.read(|_| Ok(())).unwrap(), first);
    std::fs::write(file.path(), "x\n2\n1\n").unwrap();
    assert!(
        table
            .read(|_| Ok(()))
            .unwrap_err()
            .to_string()
            .contains("changed while")
    );
}
