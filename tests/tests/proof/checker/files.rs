//! Neither program accepts a damaged file.

use super::{BRIEF, LOG_SCALES, TWO_NEURONS, check, check_within, prove_within, resealed};
use celm_check::Verdict::{Confirmed, Violated};
use elm_embedded::format::{HEADER_LENGTH, TRAILER_LENGTH};
use elm_host_trainer::{Model, Verdict};

const FILES: [&[u8]; 2] = [TWO_NEURONS, LOG_SCALES];

fn flipped(file: &[u8], bit: usize) -> Vec<u8> {
    let mut bytes = file.to_vec();
    bytes[bit / 8] ^= 1 << (bit % 8);
    bytes
}

#[test]
fn every_flipped_bit_and_every_other_length_is_refused() {
    for file in FILES {
        assert_eq!(check(file, &[]), Ok(Confirmed));
        let flips = (0..8 * file.len()).map(|bit| flipped(file, bit));
        let cuts = (0..file.len()).map(|length| file[..length].to_vec());
        for damaged in flips.chain(cuts).chain([[file, &[0]].concat()]) {
            assert!(check(&damaged, &[]).unwrap_err().contains("bad model file"));
            assert!(Model::from_bytes(&damaged).is_err());
        }
    }
}

/// With its CRC mended, a file is either malformed or another model, whose constraints may hold.
#[test]
fn the_programs_never_contradict_each_other_on_a_forged_file() {
    let step = if std::env::var_os("CELM_SEEDS").is_some() {
        1
    } else {
        7
    };
    let mut violations = 0;
    for file in FILES {
        for bit in (8 * HEADER_LENGTH..8 * (file.len() - TRAILER_LENGTH)).step_by(step) {
            let forged = resealed(&flipped(file, bit), &[]);
            let verdicts = (
                check_within(BRIEF, &forged, &[]),
                prove_within(BRIEF, &forged, &[]),
            );
            match verdicts {
                (Ok(Confirmed), Some(Verdict::Refuted)) | (Ok(Violated), Some(Verdict::Proved)) => {
                    panic!("bit {bit} of {} bytes: {verdicts:?}", file.len())
                }
                (checked, _) => violations += usize::from(checked == Ok(Violated)),
            }
        }
    }
    assert!(violations > 10, "{violations}");
}

#[test]
fn a_further_section_is_skipped_only_if_it_is_unknown_and_not_required() {
    let with = |section: &[u8]| check(&resealed(TWO_NEURONS, section), &[]);
    assert_eq!(with(&[99, 0, 2, 0xab, 0xcd]), Ok(Confirmed));
    let (required, repeated, too_short) = ([99, 1, 0], [5, 1, 0], [99, 0, 1]);
    let (unmarked_scales, scale_of_no_column) = ([10, 0, 2, 1, 0], [10, 1, 2, 4, 0]);
    let log_of_zero = [10, 1, 2, 2, 0];
    for section in [
        &required[..],
        &repeated,
        &too_short,
        &unmarked_scales,
        &scale_of_no_column,
        &log_of_zero,
    ] {
        assert!(with(section).is_err(), "{section:?}");
    }
}
