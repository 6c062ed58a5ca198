//! Builds and measures each contender, and checks that all compute the same function.

use super::baselines::{EMLEARN_VERSION, Layers, emlearn_headers, lookup_table};
use super::measure::{Contender, Measurement, Memory};
use anyhow::{Context, Result, ensure};
use celm_harness::c;
use celm_harness::networks;
use elm_embedded::Activation;
use elm_host_trainer::{Model, c_export};
use std::path::Path;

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
    let large = networks::proved(&networks::import(&weights, Activation::Table)?)?;
    let micromath = networks::proved(&networks::import(&weights, Activation::Micromath)?)?;
    let layers = Layers::new(&weights)?;
    let rust_harness = in_rust("empty", &[], &large, Offers::Values)?.memory;
    let rust = |bin, image: &[u8], model, offers| -> Result<Measurement> {
        Ok(without(
            rust_harness,
            in_rust(bin, image, model, offers).context(bin)?,
        ))
    };
    let kernel = |bin, model| {
        rust(
            bin,
            &Model::to_bytes(model),
            model,
            Offers::JacobianAndClamp,
        )
    };

    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("model.h"), c_export::header(&large)?)?;
    std::fs::write(folder.path().join("network.h"), layers.for_emlearn())?;
    let include = format!("-I{}", emlearn_headers()?.display());
    let (emlearn_level, emlearn) = best_in_c(
        folder.path(),
        &["-DEMLEARN", &include],
        &large,
        Offers::Values,
    )?;
    let export_flags = ["-DEXPORT", "-std=c99", "-ffp-contract=off"];
    let (export_level, export) = best_in_c(
        folder.path(),
        &export_flags,
        &large,
        Offers::JacobianAndClamp,
    )?;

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
        // Our code, and no other, must give the very bits of the host.
        rows.push(Row {
            label: label.to_owned(),
            keys,
            is_ours: tolerance == 0.0,
            measured,
        });
        Ok(())
    };
    add(
        "300 neurons: celm",
        "values_300",
        0.0,
        constant_time(kernel("celm_300", &large)?)?,
    )?;
    add(
        &format!("300 neurons: celm, C export, {export_level}"),
        "c_export_300",
        0.0,
        export,
    )?;
    add(
        "300 neurons: celm, micromath",
        "micromath_300",
        0.0,
        kernel("celm_300", &micromath)?,
    )?;
    let plain = rust(
        "plain_libm",
        &layers.for_plain_rust(),
        &large,
        Offers::Jacobian,
    )?;
    add(
        "300 neurons: plain Rust, libm",
        "libm_300",
        SAME_NETWORK,
        plain,
    )?;
    let label = format!("300 neurons: emlearn {EMLEARN_VERSION}, {emlearn_level}");
    add(&label, "emlearn_300", SAME_NETWORK, emlearn)?;
    add(
        "32 neurons: celm",
        "values_32",
        0.0,
        constant_time(kernel("celm_32", small)?)?,
    )?;
    for side in LOOKUP_SIDES {
        let table = rust("lookup", &lookup_table(small, side)?, small, Offers::Values)?;
        let label = format!("32 neurons: lookup table, {side}x{side}x{side}");
        add(&label, &format!("lookup_{side}"), SAME_SHAPE, table)?;
    }
    Ok(rows)
}

/// What a contender does besides giving values inside the domain.
#[derive(Clone, Copy, PartialEq)]
enum Offers {
    Values,
    Jacobian,
    JacobianAndClamp,
}

fn measure(elf: &Path, image: &[u8], model: &Model, offers: Offers) -> Result<Measurement> {
    let contender = Contender {
        elf,
        image,
        has_jacobian: offers != Offers::Values,
        clamps: offers == Offers::JacobianAndClamp,
    };
    contender.measure(model)
}

fn in_rust(bin: &str, image: &[u8], model: &Model, offers: Offers) -> Result<Measurement> {
    measure(
        &celm_harness::build("bench", &["--bin", bin])?,
        image,
        model,
        offers,
    )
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
    for cycles in [Some(measured.values), measured.jacobian]
        .into_iter()
        .flatten()
    {
        ensure!(
            cycles.best == cycles.worst,
            "the kernel's time depends on its input: {cycles:?}"
        );
    }
    Ok(measured)
}
