use super::text::push_number;
use super::*;
use crate::data::BLOCK_ROWS;
use serde_json::json;

/// Output i is (i + 1)·(2a + b), for a and b in [−4, 4].
fn plane(outputs: &[&str], size: f64) -> Model {
    let factors = (1..=outputs.len()).map(|i| i as f64 * size);
    let weights = json!({
        "inputs": ["a", "b"], "outputs": outputs, "domain": [[-4, 4], [-4, 4]],
        "hidden_weights": [[0, 0]], "hidden_bias": [0],
        "output_weights": vec![[0]; outputs.len()], "output_bias": vec![0; outputs.len()],
        "linear_weights": factors.map(|factor| [2.0 * factor, factor]).collect::<Vec<_>>(),
    });
    Model::import_json(&weights.to_string()).unwrap().model
}

fn predict(model: &Model, data: &str, everything: bool) -> (String, Summary) {
    let options = Options {
        jacobian: everything,
        flags: everything,
        ..Options::default()
    };
    let (source, mut text) = (Source::bytes("log.csv", data.as_bytes()), Vec::new());
    let summary = write_csv(model, source, &options, &mut text).unwrap();
    (String::from_utf8(text).unwrap(), summary)
}

#[test]
fn each_data_row_gets_a_row_and_clamping_a_flag_and_a_warning() {
    let data = "b,note,a\n1,x,0.5\n,x,1\n0,x,1e300\n";
    let (text, summary) = predict(&plane(&["y", "z"], 1.0), data, true);
    let expected = "y,z,d(y;a),d(y;b),d(z;a),d(z;b),clamped\n\
                    2.0,4.0,2.0,1.0,4.0,2.0,0\n\
                    ,,,,,,\n\
                    8.0,16.0,2.0,1.0,4.0,2.0,1\n";
    assert_eq!(text, expected);
    let warnings = summary.warnings();
    assert!(warnings[0].contains("line 3"), "{warnings:?}");
    assert!(warnings[1].contains("1 of 3 rows") && warnings[1].ends_with("line 4"));
}

#[test]
fn a_lone_empty_cell_is_no_blank_line() {
    let (text, _) = predict(&plane(&["y"], 1.0), "a,b\n1,1\nNaN,1\n0,1\n", false);
    assert_eq!(text, "y\n3.0\n\"\"\n1.0\n");
}

#[test]
fn rows_keep_their_order_across_blocks() {
    let numbers = (0..2 * BLOCK_ROWS + 7).map(|row| row as f32 / 4096.0);
    let data: String = numbers.clone().map(|b| format!("0,{b}\n")).collect();
    let (text, _) = predict(&plane(&["y"], 1.0), &format!("a,b\n{data}"), false);
    assert!(
        text.lines()
            .skip(1)
            .map(|y| y.parse::<f32>().unwrap())
            .eq(numbers)
    );
}

#[test]
fn an_overflow_is_an_empty_row_and_a_warning() {
    let (text, summary) = predict(&plane(&["y"], 1e38), "a,b\n0,1\n4,4\n", false);
    assert_eq!(text, "y\n1e38\n\"\"\n");
    assert!(summary.warnings()[0].contains("overflow f32 are empty, the first on line 3"));
}

#[test]
fn hostile_names_stay_text() {
    let names = ["=1+1", "@a", "-x,\"y\"", "</script>", "*/ x"];
    let (text, _) = predict(&plane(&names, 1.0), "a,b\n0,0\n", false);
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let expected = ["'=1+1", "'@a", "'-x,\"y\"", "</script>", "*/ x"];
    assert_eq!(reader.headers().unwrap(), &expected[..]);
}

#[test]
fn numbers_read_back_directly_and_through_f64() {
    // The shortest digits of this one round to its neighbour when they go through f64.
    let awkward = 7.038531e-26;
    let spread = (0..f32::INFINITY.to_bits())
        .step_by(99_991)
        .map(f32::from_bits);
    for number in spread.chain([awkward, -0.0, f32::MAX]) {
        let mut text = String::new();
        push_number(&mut text, number);
        let read = [text.parse().unwrap(), text.parse::<f64>().unwrap() as f32];
        assert_eq!(read.map(f32::to_bits), [number.to_bits(); 2], "{text}");
    }
}

#[test]
fn a_closed_pipe_is_quiet_but_a_full_disk_or_a_missing_column_is_an_error() {
    let write = |data: &str, writer: &mut dyn Write| {
        let source = Source::bytes("log.csv", data.as_bytes());
        write_csv(&plane(&["y"], 1.0), source, &Options::default(), writer)
    };
    let (_, mut closed) = io::pipe().unwrap();
    assert!(write("a,b\n1,1\n", &mut closed).unwrap().data.is_none());
    let full = write("a,b\n1,1\n", &mut &mut [0; 3][..]).unwrap_err();
    assert_eq!(full.kind(), ErrorKind::Io);
    let mut text = Vec::new();
    let missing = write("a,c\n1,1\n", &mut text).unwrap_err();
    assert!(missing.kind() == ErrorKind::Data && text.is_empty());
}
