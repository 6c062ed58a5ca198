//! Builds and measures each contender, and checks that all compute the same function.

use super::baselines::{EMLEARN_VERSION, Layers, emlearn_headers, lookup_table};
use super::measure::{Measurement, Memory, Offers, measure};
use anyhow::{Context, Result, ensure};
use celm_harness::{build, c, networks};
use elm_embedded::Activation;
use elm_host_trainer::{Model, c_export};
use std::path::Path;

/// Our code, and no other, must give the very bits of the host.
const SAME_BITS: f64 = 0.0;
/// Of a result's range. Another sigmoid and another order of sums stay well within it.
const SAME_NETWORK: f64 = 1e-4;
/// Of a result's range. A table that was read wrongly would be far beyond it.
const SAME_SHAPE: f64 = 0.1;
const LOOKUP_SIDES: [usize; 3] = [9, 17, 33];
const C_LEVELS: [&str; 2] = ["-O2", "-O3"];

pub struct Row {
    pub label: String,
    /// The JSON keys of the two counts.
    keys: [String; 2],
    /// Only our own code is held to the recorded counts.
    pub is_ours: bool,
    pub measured: Measurement,
}

impl Row {
    pub fn counts(&self) -> impl Iterator<Item = (String, u64)> {
        let cycles = [Some(self.measured.values), self.measured.jacobian];
        let pairs = self.keys.iter().zip(cycles);
        pairs.filter_map(|(key, cycles)| Some((key.clone(), cycles?.worst)))
    }
}

/// `small` has 32 neurons. The larger network is random, as weights hardly affect a count.
pub fn run(small: &Model) -> Result<Vec<Row>> {
    let weights = networks::random(3, 300, 3, 2.0);
    let proved = |activation| networks::proved(&networks::import(&weights, activation)?, &[]);
    let (large, micromath) = (proved(Activation::Table)?, proved(Activation::Micromath)?);
    let layers: Layers = serde_json::from_value(weights)?;
    let firmware = |bin| build("bench", &["--bin", bin]);
    let harness = measure(&firmware("empty")?, &[], &large, Offers::Values)?.memory;
    let in_rust = |bin, image: Vec<u8>, model, offers| -> Result<Measurement> {
        let measured = measure(&firmware(bin)?, &image, model, offers).context(bin)?;
        Ok(without(harness, measured))
    };
    let kernel = |bin, model| in_rust(bin, Model::to_bytes(model), model, Offers::JacobianAndClamp);

    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("model.h"), c_export::header(&large)?)?;
    std::fs::write(folder.path().join("network.h"), layers.for_emlearn())?;
    let in_c = |flags: &[&str], offers| best_in_c(folder.path(), flags, &large, offers);

    let mut rows = Vec::new();
    let mut add = |label: &str, key: &str, tolerance: f64, measured: Measurement| {
        let difference = measured.difference;
        ensure!(
            difference <= tolerance,
            "{label} differs from the host by {difference:e} of a range"
        );
        let keys = match key.strip_prefix("values") {
            Some(size) => [key.to_owned(), format!("jacobian{size}")],
            None => [key.to_owned(), format!("{key}_jacobian")],
        };
        rows.push(Row {
            label: label.to_owned(),
            keys,
            is_ours: tolerance == SAME_BITS,
            measured,
        });
        Ok(())
    };
    let ours = constant_time(kernel("celm_300", &large)?)?;
    add("300 neurons: celm", "values_300", SAME_BITS, ours)?;
    let flags = ["-DEXPORT", "-std=c99", "-ffp-contract=off"];
    let (level, export) = in_c(&flags, Offers::JacobianAndClamp)?;
    let label = format!("300 neurons: celm, C export, {level}");
    add(&label, "c_export_300", SAME_BITS, export)?;
    let (label, ours) = (
        "300 neurons: celm, micromath",
        kernel("celm_300", &micromath)?,
    );
    add(label, "micromath_300", SAME_BITS, ours)?;
    let (label, image) = ("300 neurons: plain Rust, libm", layers.for_plain_rust());
    let plain = in_rust("plain_libm", image, &large, Offers::Jacobian)?;
    add(label, "libm_300", SAME_NETWORK, plain)?;
    let include = format!("-I{}", emlearn_headers()?.display());
    let (level, emlearn) = in_c(&["-DEMLEARN", &include], Offers::Values)?;
    let label = format!("300 neurons: emlearn {EMLEARN_VERSION}, {level}");
    add(&label, "emlearn_300", SAME_NETWORK, emlearn)?;
    let ours = constant_time(kernel("celm_32", small)?)?;
    add("32 neurons: celm", "values_32", SAME_BITS, ours)?;
    for side in LOOKUP_SIDES {
        let table = in_rust("lookup", lookup_table(small, side)?, small, Offers::Values)?;
        let label = format!("32 neurons: lookup table, {side}x{side}x{side}");
        add(&label, &format!("lookup_{side}"), SAME_SHAPE, table)?;
    }
    Ok(rows)
}

/// The optimisation level that gives the values soonest, and its measurement.
fn best_in_c(
    folder: &Path,
    flags: &[&str],
    model: &Model,
    offers: Offers,
) -> Result<(&'static str, Measurement)> {
    let in_c = |level, flags: &[&str], offers| {
        celm_harness::run(c::for_stm32("bench.c", folder)?.arg(level).args(flags))?;
        measure(&folder.join("program"), &[], model, offers)
    };
    let mut results = Vec::new();
    for level in C_LEVELS {
        let harness = in_c(level, &[], Offers::Values)?.memory;
        results.push((level, without(harness, in_c(level, flags, offers)?)));
    }
    let best = results
        .into_iter()
        .min_by_key(|(_, measured)| measured.values.worst);
    best.context("no optimisation level")
}

fn without(harness: Memory, mut measured: Measurement) -> Measurement {
    measured.memory.flash = measured.memory.flash.saturating_sub(harness.flash);
    measured.memory.ram = measured.memory.ram.saturating_sub(harness.ram);
    measured
}

fn constant_time(measured: Measurement) -> Result<Measurement> {
    for cycles in std::iter::once(measured.values).chain(measured.jacobian) {
        ensure!(
            cycles.best == cycles.worst,
            "the kernel's time depends on its input: {cycles:?}"
        );
    }
    Ok(measured)
}
