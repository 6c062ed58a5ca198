//! A model file that was edited, and whose CRC was mended, gets nothing called proved.

use crate::folder::Folder;
use elm_embedded::ModelFile;
use elm_embedded::format::checksum;
use elm_host_trainer::Model;
use elm_host_trainer::device::{RIG_TEMPLATE, RigFile};
use serde_json::json;

/// With `honest.celm`: a plane that suits the rig template, on which p1 runs from 100 to 900.
fn with_plane() -> (Folder, Vec<u8>) {
    let folder = Folder::new();
    let weights = json!({
        "inputs": ["l1", "l2", "l3"],
        "outputs": ["p1", "p2", "p3"],
        "units": {"l1": "m", "l2": "m", "l3": "m", "p1": "mbar", "p2": "mbar", "p3": "mbar"},
        "domain": vec![[0.16, 0.32]; 3],
        "hidden_weights": [],
        "hidden_bias": [],
        "output_weights": [[], [], []],
        "linear_weights": [[5000, 0, 0], [0, 5000, 0], [0, 0, 5000]],
        "output_bias": [-700, -700, -700],
    });
    folder.write("plane.json", weights.to_string());
    let slopes = [1, 2, 3].map(|n| format!("--constraint 'd(p{n}, l{n}) >= 2000'"));
    let script = format!(
        "mkdir files; celm import plane.json --out plane.celm
         celm verify plane.celm --constraint 'p1 <= 950' {} --out files/honest.celm",
        slopes.join(" ")
    );
    folder.run(&script).exits(0);
    let bytes = folder.files("files").remove("honest.celm").unwrap();
    (folder, bytes)
}

fn edited(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let at = bytes.windows(old.len()).position(|part| part == old);
    bytes[at.unwrap()..][..new.len()].copy_from_slice(new);
    let (covered, crc) = bytes.split_last_chunk_mut().unwrap();
    *crc = checksum(covered).to_le_bytes();
    bytes
}

/// Checks that the printed range is true, and that every command agrees with `is_proved`.
fn assert_shown_as(folder: &Folder, bytes: &[u8], is_proved: bool) {
    let model = Model::from_bytes(bytes).unwrap();
    assert!(model.is_proved(), "the file must claim a proof");
    folder.write("m.celm", bytes);

    let verified = folder.run("celm verify m.celm --constraint 'p1 >= 0'");
    let inspected = folder.run("celm inspect m.celm").exits(0);
    assert_eq!(inspected.stdout.starts_with("proved"), is_proved);
    for text in [verified.exits(0).stdout, inspected.stdout] {
        let row = text.lines().find(|line| line.contains("p1 (mbar)"));
        let words: Vec<_> = row.unwrap().split_whitespace().collect();
        let [low, high] = [2, 4].map(|word| words[word].parse::<f64>().unwrap());
        assert!(low <= 100.0 && 900.0 <= high, "{text}");
    }

    let facts = folder.run("celm inspect m.celm --json").exits(0).json();
    assert_eq!(facts["proved"], is_proved);
    assert_eq!(facts["error_bound"].is_null(), !is_proved);
    assert!(facts["output_range"][0][1].as_f64().unwrap() >= 900.0);

    let header = folder.run("celm export m.celm --format c").exits(0);
    assert_eq!(header.stderr.contains("is unproved"), !is_proved);
    assert_eq!(header.stdout.contains("#define CELM_PROVED 1"), is_proved);
    assert_eq!(
        header.stdout.contains("#define CELM_VALUE_ERROR_BOUNDS"),
        is_proved
    );
    let fixed = folder.run("celm export m.celm --format fixed").exits(0);
    assert_eq!(fixed.stderr.contains("is unproved"), !is_proved);

    match RigFile::parse(RIG_TEMPLATE).unwrap().image(Some(&model)) {
        Ok(_) => assert!(is_proved),
        Err(error) => assert!(
            !is_proved && error.to_string().contains("unproved"),
            "{error}"
        ),
    }
}

#[test]
fn an_honest_file_is_shown_as_proved() {
    let (folder, bytes) = with_plane();
    assert_shown_as(&folder, &bytes, true);
}

#[test]
fn an_edited_constraint_narrows_no_range_and_is_not_proved() {
    let (folder, bytes) = with_plane();
    assert_shown_as(&folder, &edited(&bytes, b"p1 <= 950", b"p1 <= 500"), false);
}

#[test]
fn an_edited_error_bound_is_not_repeated() {
    let (folder, bytes) = with_plane();
    let bounds = ModelFile::parse(&bytes).unwrap().error_bounds();
    let stored: Vec<u8> = bounds.flat_map(f32::to_le_bytes).collect();
    assert_shown_as(
        &folder,
        &edited(&bytes, &stored, &1e-20f32.to_le_bytes()),
        false,
    );
}
