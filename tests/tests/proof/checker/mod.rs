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

/// Checks the constraints, or the stored ones if there are none. No result depends on the limit.
fn check(file: &[u8], constraints: &[&str]) -> Result<Verdict, String> {
    let constraints: Vec<String> = constraints.iter().map(|&text| text.into()).collect();
    let end = Instant::now() + Duration::from_secs(600);
    celm_check::check(file, &constraints, end, drop).map_err(|error| error.to_string())
}

/// The prover's verdict, or `None` if it refuses the constraint.
fn prove(file: &[u8], text: &str) -> Option<elm_host_trainer::Verdict> {
    let mut options = VerifyOptions::default();
    options.constraints = vec![text.into()];
    let verified = verify(&Model::from_bytes(file).unwrap(), &options);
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
