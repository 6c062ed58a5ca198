//! Builds and measures each contender in f32, and checks that all compute the same function.

use super::baselines::{EMLEARN_VERSION, Layers, emlearn_headers, lookup_table};
use super::measure::{Firmware, Measurement, Offers};
use anyhow::{Context, Result, ensure};
use celm_harness::{Core, build, c, networks};
use elm_embedded::Activation;
use elm_host_trainer::{Model, c_export};
use std::path::{Path, PathBuf};

/// Our code, and no other, must give the very bits of the host.
pub const SAME_BITS: f64 = 0.0;
/// Of a result's range. Another sigmoid and another order of sums stay well within it.
const SAME_NETWORK: f64 = 1e-4;
/// Of a result's range. A table that was read wrongly would be far beyond it.
const SAME_SHAPE: f64 = 0.1;
const LOOKUP_SIDES: [usize; 3] = [9, 17, 33];
const C_LEVELS: [&str; 2] = ["-O2", "-O3"];

pub struct Row {
    pub core: Core,
    pub label: String,
    /// The JSON keys of the two counts.
    pub keys: [String; 2],
    /// Only our own code is held to the recorded counts.
    pub is_gated: bool,
    pub measured: Measurement,
}

impl Row {
    /// Fails if the results differ from the host's by more than `tolerance`.
    pub fn new(
        core: Core,
        label: &str,
        key: &str,
        tolerance: f64,
        measured: Measurement,
    ) -> Result<Self> {
        let difference = measured.difference;
        ensure!(
            difference <= tolerance,
            "{label} differs from the host by {difference:e} of a range"
        );
        let key = match core {
            Core::M0Plus => format!("m0_{key}"),
            Core::M4F => key.to_owned(),
        };
        let jacobian = match key.strip_prefix("values") {
            Some(size) => format!("jacobian{size}"),
            None => format!("{key}_jacobian"),
        };
        Ok(Self {
            core,
            label: label.to_owned(),
            keys: [key, jacobian],
            is_gated: tolerance == SAME_BITS,
            measured,
        })
    }

    pub fn counts(&self) -> impl Iterator<Item = (String, u64)> {
        let cycles = [Some(self.measured.values), self.measured.jacobian];
        let pairs = self.keys.iter().zip(cycles);
        pairs.filter_map(|(key, cycles)| Some((key.clone(), cycles?.worst)))
    }
}

/// A 3-`neurons`-3 network. It is random, as weights hardly affect a count.
pub fn random(neurons: usize, activation: Activation) -> Result<(Model, Layers)> {
    let weights = networks::random(3, neurons, 3, 2.0);
    let model = networks::proved(&networks::import(&weights, activation)?, &[])?;
    Ok((model, serde_json::from_value(weights)?))
}

/// The contenders in Rust, on the Cortex-M4F. `small` has 32 neurons.
pub fn in_rust(small: &Model) -> Result<Vec<Row>> {
    let (large, layers) = random(300, Activation::Table)?;
    let (micromath, _) = random(300, Activation::Micromath)?;
    let whole = |bin: &str, image: &[u8], model: &Model, offers| {
        let (core, elf) = (Core::M4F, &build("bench", &["--bin", bin])?);
        let measured = Firmware { core, elf, image }.measure(model, offers);
        measured.with_context(|| bin.to_owned())
    };
    let harness = whole("empty", &[], &large, Offers::Values)?.memory;
    let run = |bin, image: Vec<u8>, model, offers| -> Result<Measurement> {
        Ok(whole(bin, &image, model, offers)?.without(harness))
    };
    let kernel = |bin, model| run(bin, Model::to_bytes(model), model, Offers::JacobianAndClamp);

    let mut rows = Vec::new();
    let mut add = |label: &str, key: &str, tolerance, measured| -> Result<()> {
        rows.push(Row::new(Core::M4F, label, key, tolerance, measured)?);
        Ok(())
    };
    let ours = constant_time(kernel("celm_300", &large)?)?;
    add("300 neurons: celm", "values_300", SAME_BITS, ours)?;
    let (label, ours) = (
        "300 neurons: celm, micromath",
        kernel("celm_300", &micromath)?,
    );
    add(label, "micromath_300", SAME_BITS, ours)?;
    let (label, image) = ("300 neurons: plain Rust, libm", layers.for_plain_rust());
    let plain = run("plain_libm", image, &large, Offers::Jacobian)?;
    add(label, "libm_300", SAME_NETWORK, plain)?;
    let ours = constant_time(kernel("celm_32", small)?)?;
    add("32 neurons: celm", "values_32", SAME_BITS, ours)?;
    for side in LOOKUP_SIDES {
        let table = run("lookup", lookup_table(small, side)?, small, Offers::Values)?;
        let label = format!("32 neurons: lookup table, {side}x{side}x{side}");
        add(&label, &format!("lookup_{side}"), SAME_SHAPE, table)?;
    }
    Ok(rows)
}

/// The f32 C export and emlearn, each at the optimisation level that gives its values soonest.
pub fn in_c(core: Core, neurons: usize) -> Result<Vec<Row>> {
    let (model, layers) = random(neurons, Activation::Table)?;
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("model.h"), c_export::header(&model)?)?;
    std::fs::write(folder.path().join("network.h"), layers.for_emlearn())?;
    let run = |level, flags: &[&str], offers| {
        let (elf, image) = (&compile(core, folder.path(), level, flags)?, &[]);
        Firmware { core, elf, image }.measure(&model, offers)
    };
    let best = |name: &str, key: &str, tolerance, flags: &[&str], offers| {
        let mut results = Vec::new();
        for level in C_LEVELS {
            results.push((level, run(level, flags, offers)?));
        }
        let best = results.into_iter().min_by_key(|(_, of)| of.values.worst);
        let (level, measured) = best.context("no optimisation level")?;
        let measured = measured.without(run(level, &[], Offers::Values)?.memory);
        let label = format!("{neurons} neurons: {name}, {level}");
        Row::new(
            core,
            &label,
            &format!("{key}_{neurons}"),
            tolerance,
            measured,
        )
    };
    let flags = ["-DEXPORT", "-DJACOBIAN", "-std=c99", "-ffp-contract=off"];
    let (name, offers) = ("celm, C export", Offers::JacobianAndClamp);
    let export = best(name, "c_export", SAME_BITS, &flags, offers)?;
    let include = format!("-I{}", emlearn_headers()?.display());
    let (name, flags) = (
        format!("emlearn {EMLEARN_VERSION}"),
        ["-DEMLEARN", &include],
    );
    let emlearn = best(&name, "emlearn", SAME_NETWORK, &flags, Offers::Values)?;
    Ok(vec![export, emlearn])
}

/// Builds `bench.c` with the headers in `folder`, and returns its ELF file.
pub fn compile(core: Core, folder: &Path, level: &str, flags: &[&str]) -> Result<PathBuf> {
    celm_harness::run(c::for_core(core, "bench.c", folder)?.arg(level).args(flags))?;
    Ok(folder.join("program"))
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
