//! `celm-check`, against the prover, the device's kernel and the plain f64 reference.

mod files;
mod just_false;
mod language;
mod memory;
mod networks;
mod rounding;

use celm_check::Verdict;
use elm_embedded::format::{TRAILER_LENGTH, checksum};
use elm_host_trainer::{Model, VerifyOptions, verify};
use std::time::{Duration, Instant};

const TWO_NEURONS: &[u8] = include_bytes!("../../../golden/two_neurons.v1.celm");
const LOG_SCALES: &[u8] = include_bytes!("../../../golden/log_scales.v1.celm");

/// For a test that a late answer would fail. No result depends on it.
const AMPLE: Duration = Duration::from_secs(600);
/// For a test that only a wrong answer fails. A constraint that all but holds along a whole
/// surface of many inputs takes more cells than either program can examine.
const BRIEF: Duration = Duration::from_millis(500);

/// Checks the constraints, or the stored ones if there are none.
fn check(file: &[u8], constraints: &[&str]) -> Result<Verdict, String> {
    check_within(AMPLE, file, constraints)
}

fn check_within(limit: Duration, file: &[u8], constraints: &[&str]) -> Result<Verdict, String> {
    let constraints: Vec<String> = constraints.iter().map(|&text| text.into()).collect();
    let end = Instant::now() + limit;
    celm_check::check(file, &constraints, end, drop).map_err(|error| error.to_string())
}

/// The prover's verdict, or `None` if it refuses the constraint.
fn prove(file: &[u8], text: &str) -> Option<elm_host_trainer::Verdict> {
    prove_within(AMPLE, file, &[text])
}

fn prove_within(limit: Duration, file: &[u8], texts: &[&str]) -> Option<elm_host_trainer::Verdict> {
    let mut options = VerifyOptions::default();
    options.constraints = texts.iter().map(|&text| text.into()).collect();
    options.time_limit = limit;
    let verified = verify(&Model::from_bytes(file).ok()?, &options);
    verified.ok().map(|each| each.proof.verdict)
}

/// Appends sections, and mends the length and the CRC.
fn resealed(file: &[u8], more: &[u8]) -> Vec<u8> {
    let mut bytes = [&file[..file.len() - TRAILER_LENGTH], more].concat();
    let length = (bytes.len() + TRAILER_LENGTH) as u32;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    bytes.extend(checksum(&bytes).to_le_bytes());
    bytes
}

#[test]
fn the_example_is_confirmed() {
    let file = crate::EXAMPLE.model.to_bytes();
    assert_eq!(check(&file, &[]), Ok(Verdict::Confirmed));
}
