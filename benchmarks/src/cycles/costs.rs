//! Holds the costs that `celm inspect` gives to counts, on shapes besides those of the contest.

use super::contest::compile;
use super::integer::{Bench, CHIPS, COMPILED_TOLERANCE, LEVEL, require_near};
use super::measure::{Firmware, Measurement};
use anyhow::{Context, Result};
use celm_harness::{networks, to_bytes};
use celm_integer::{Chip, counts, fixed::Fixed};
use elm_embedded::Activation;
use elm_host_trainer::cost::{Costs, FormatCost};
use elm_host_trainer::{Model, c_export};

/// Inputs, neurons, outputs, and whether the first input and the first output have log scales.
const SHAPES: [(usize, usize, usize, bool); 4] = [
    (1, 8, 1, false),
    (2, 8, 1, true),
    (7, 6, 1, false),
    (6, 16, 4, false),
];
/// Software floats are slow to trace.
const TRACED_POINTS: usize = 3;

pub fn check(any_model: &Model) -> Result<()> {
    CHIPS
        .into_iter()
        .try_for_each(|(core, chip)| check_on(&Bench::new(core, any_model)?, chip))
}

fn check_on(bench: &Bench, chip: Chip) -> Result<()> {
    for (inputs, neurons, outputs, has_logs) in SHAPES {
        let mut weights = networks::random(inputs, neurons, outputs, 2.0);
        if has_logs {
            weights["domain"][0] = serde_json::json!([0.5, 2.0]);
            weights["log_inputs"] = vec![weights["inputs"][0].clone()].into();
            weights["log_outputs"] = vec![weights["outputs"][0].clone()].into();
        }
        let model = networks::proved(&networks::import(&weights, Activation::Table)?, &[])?;
        let compare = |format: &FormatCost, measured| {
            let label = format!(
                "{} for {inputs}-{neurons}-{outputs} on {chip:?}",
                format.name
            );
            let cost = format.on(chip).context("a format has no cost")?;
            require_near(&label, cost, &measured, COMPILED_TOLERANCE)
        };
        let costs = Costs::of(&model);
        compare(&costs.c, in_floats(bench, &model)?)?;
        if !has_logs {
            let fixed = Fixed::new(&model, &counts::inputs(&model, &[])?)?;
            compare(
                &costs.fixed,
                bench.measure(&model, &fixed, None, &[], TRACED_POINTS)?,
            )?;
        }
    }
    Ok(())
}

fn in_floats(bench: &Bench, model: &Model) -> Result<Measurement> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("model.h"), c_export::header(model)?)?;
    let flags = ["-DEXPORT", "-std=c99", "-ffp-contract=off"];
    let (core, image) = (bench.core, &[]);
    let elf = &compile(core, folder.path(), LEVEL, &flags)?;
    let point = |point: usize| {
        let share = (point as f64 + 0.3) / TRACED_POINTS as f64;
        let domain = model.domain().iter();
        domain.map(move |[low, high]| (low + share * (high - low)) as f32)
    };
    let rows = to_bytes(&(0..TRACED_POINTS).flat_map(point).collect::<Vec<_>>());
    let (measured, _) = Firmware { core, elf, image }.run(&rows, &rows, false)?;
    Ok(measured.without(bench.harness))
}
