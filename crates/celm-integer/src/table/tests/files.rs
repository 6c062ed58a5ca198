//! The file that `elm-embedded` loads.

use super::*;
use elm_embedded::counts::FileError;
use elm_embedded::format::checksum;
use elm_embedded::{LoadError, ModelFile, table::Table as Loaded};

fn example() -> (ProvedModel, Table, Vec<u8>) {
    let model = proved(
        &network(
            2,
            2,
            Scales {
                inputs: 1,
                outputs: 0,
            },
            false,
            9,
        ),
        &[],
    );
    let table = table(&model, &["x1"], None, Some(500)).unwrap();
    let file = crate::file(&model, &table).unwrap();
    (model, table, file)
}

#[test]
fn a_loaded_table_has_the_same_counts_and_scales() {
    let (model, table, mut file) = example();
    // The rest of a flash sector may follow.
    file.extend([0xFF; 9]);
    let loaded = Loaded::<2, 2>::load(&file).unwrap();
    for x in points(&table) {
        assert_eq!(loaded.counts(&[x[0], x[1]])[..], counts_at(&table, &x));
    }
    assert!(loaded.file().inputs().eq(table.interface.inputs));
    assert!(loaded.file().outputs().eq(table.interface.outputs));
    assert_eq!(loaded.file().model_sha256(), model.hash().as_bytes());
}

#[test]
fn other_files_are_refused() {
    let (model, _, file) = example();
    assert_eq!(ModelFile::parse(&file).err(), Some(LoadError::NotAModel));
    assert_eq!(
        Loaded::<2, 2>::load(&model.to_bytes()).err(),
        Some(FileError::OtherFormat)
    );
    assert_eq!(
        Loaded::<2, 1>::load(&file).err(),
        Some(FileError::OtherShape)
    );
    for place in 0..file.len() {
        let mut damaged = file.clone();
        damaged[place] ^= 1 << (place % 8);
        assert!(Loaded::<2, 2>::load(&damaged).is_err());
        assert!(Loaded::<2, 2>::load(&file[..place]).is_err());
    }
}

#[test]
fn a_malformed_axis_is_refused_even_with_a_right_crc() {
    let (_, table, file) = example();
    let end = file.len() - 4;
    let axes = end - table.payload.len()..end - 2 * table.nodes.words.len();
    let mut refused = 0;
    for (place, bit) in axes
        .clone()
        .flat_map(|place| (0..8).map(move |bit| (place, bit)))
    {
        let mut edited = file[..end].to_vec();
        edited[place] ^= 1 << bit;
        edited.extend(checksum(&edited).to_le_bytes());
        match Loaded::<2, 2>::load(&edited) {
            // A small change to the last slope leaves a valid table, which must run.
            Ok(loaded) => assert_ne!(loaded.counts(&[u16::MAX; 2]), [i32::MIN; 2]),
            Err(error) => refused += usize::from(error == FileError::Malformed),
        }
    }
    assert!(refused > 7 * axes.len(), "{refused} of {}", 8 * axes.len());
}
