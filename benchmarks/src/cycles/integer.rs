//! Measures the headers of the integer formats, and checks that they give the host's bits.

use super::contest::{Row, SAME_BITS, compile, random};
use super::measure::{Firmware, Measurement, Memory, Offers};
use anyhow::{Result, ensure};
use celm_harness::{Core, counts, networks};
use celm_integer::fixed::Fixed;
use celm_integer::table::{MaxError, Table};
use celm_integer::{Chip, Cost, Kernel};
use elm_embedded::Activation;
use elm_host_trainer::{Model, ProvedModel};

pub const LEVEL: &str = "-O2";
pub const CHIPS: [(Core, Chip); 2] = [
    (Core::M4F, Chip::CortexM4F),
    (Core::M0Plus, Chip::CortexM0Plus),
];
const COMPARED_POINTS: usize = 1000;
/// A table's time depends on the order of its fractions, and these points meet every order.
const TRACED_TABLE_POINTS: usize = 64;
const TRACED_NETWORK_POINTS: usize = 12;
/// How far the cost that `celm inspect` gives may be from the count.
const COST_TOLERANCE: f64 = 0.1;
/// The same for code that is all the compiler's.
pub const COMPILED_TOLERANCE: f64 = 0.2;

/// One header on one core.
pub struct Bench {
    pub core: Core,
    pub harness: Memory,
}

pub fn run() -> Result<Vec<Row>> {
    let (small, large) = (network(32)?, network(300)?);
    // Steep neurons make celm space the nodes unevenly, which is the slower kind of axis.
    let tables = [(1, 1, 40.0), (2, 1, 12.0), (3, 3, 2.0)].map(table);
    let tables = tables.into_iter().collect::<Result<Vec<_>>>()?;
    let mut rows = Vec::new();
    for (core, chip) in CHIPS {
        let bench = Bench::new(core, &small.0)?;
        if core == Core::M4F {
            rows.push(bench.network(&large, Some(chip))?);
        }
        rows.push(bench.network(&small, Some(chip))?);
        rows.push(bench.network(&small, None)?);
        for (model, table) in &tables {
            let (inputs, outputs) = (model.inputs().len(), model.outputs().len());
            let measured = bench.measure(model, table, None, &[], TRACED_TABLE_POINTS)?;
            let label = format!("celm, table, inputs: {inputs}, outputs: {outputs}");
            require_near(&label, table.cost(chip), &measured, COMPILED_TOLERANCE)?;
            let key = format!("table_{inputs}");
            rows.push(Row::new(core, &label, &key, SAME_BITS, measured)?);
        }
    }
    Ok(rows)
}

fn network(neurons: usize) -> Result<(Model, Fixed)> {
    let (model, _) = random(neurons, Activation::Table)?;
    let fixed = Fixed::new(&model, &celm_integer::counts::inputs(&model, &[])?)?;
    Ok((model, fixed))
}

fn table((inputs, outputs, steepness): (usize, usize, f64)) -> Result<(ProvedModel, Table)> {
    let weights = networks::random(inputs, 4, outputs, steepness);
    let model = networks::proved(&networks::import(&weights, Activation::Table)?, &[])?;
    let (counts, model) = (
        celm_integer::counts::inputs(&model, &[])?,
        ProvedModel::check(&model)?,
    );
    let max_error = (inputs == 3).then_some(MaxError::Share(0.01));
    let table = Table::new(&model, &counts, max_error, None)?;
    Ok((model, table))
}

impl Bench {
    pub fn new(core: Core, any_model: &Model) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let (elf, image) = (&compile(core, folder.path(), LEVEL, &[])?, &[]);
        let empty = Firmware { core, elf, image }.measure(any_model, Offers::Values)?;
        let harness = empty.memory;
        Ok(Self { core, harness })
    }

    /// The path that is tuned for `chip`, or else the portable one. The flash is that of the values.
    fn network(&self, (model, fixed): &(Model, Fixed), chip: Option<Chip>) -> Result<Row> {
        let (name, key, flags): (_, _, &[_]) = match chip {
            Some(_) => ("fixed", "fixed", &[]),
            None => ("fixed, portable C", "fixed_portable", &["-DCELM_PORTABLE"]),
        };
        let measure = |slopes| self.measure(model, fixed, slopes, flags, TRACED_NETWORK_POINTS);
        let measured = Measurement {
            jacobian: measure(Some(fixed))?.jacobian,
            ..measure(None)?
        };
        let label = format!("{} neurons: celm, {name}", model.neurons());
        if let Some(chip) = chip {
            require_near(&label, fixed.cost(chip), &measured, COST_TOLERANCE)?;
        }
        let key = format!("{key}_{}", model.neurons());
        Row::new(self.core, &label, &key, SAME_BITS, measured)
    }

    pub fn measure(
        &self,
        model: &Model,
        kernel: &dyn Kernel,
        slopes: Option<&Fixed>,
        flags: &[&str],
        traced: usize,
    ) -> Result<Measurement> {
        let folder = tempfile::tempdir()?;
        let header = celm_integer::header(model, kernel, "celm")?;
        std::fs::write(folder.path().join("model.h"), header)?;
        let mut flags = [flags, &["-DCOUNTS"]].concat();
        flags.extend(slopes.map(|_| "-DJACOBIAN"));
        let (core, image) = (self.core, &[]);
        let elf = &compile(core, folder.path(), LEVEL, &flags)?;

        let (inputs, outputs) = (model.inputs().len(), model.outputs().len());
        let points = counts::points(inputs, COMPARED_POINTS);
        let rows = counts::to_bytes(&points);
        let traced = &rows[..2 * inputs * traced];
        let (measured, records) =
            Firmware { core, elf, image }.run(&rows, traced, slopes.is_some())?;
        let expected = points.chunks(inputs).flat_map(|x| {
            let (mut y, mut jacobian) = (vec![0; outputs], vec![0; outputs * inputs]);
            match slopes {
                Some(fixed) => fixed.counts_and_jacobian(x, &mut y, &mut jacobian),
                None => kernel.counts(x, &mut y),
            }
            y.into_iter().chain(jacobian).flat_map(i32::to_le_bytes)
        });
        ensure!(
            expected.eq(records),
            "a header with {flags:?} differs from the host on {core:?}"
        );
        Ok(measured.without(self.harness))
    }
}

pub fn require_near(label: &str, cost: Cost, measured: &Measurement, tolerance: f64) -> Result<()> {
    let (cycles, flash) = (measured.values.worst, measured.memory.flash);
    let is_near = |said: usize, found: u64| (said as f64 / found as f64 - 1.0).abs() <= tolerance;
    ensure!(
        is_near(cost.cycles, cycles) && is_near(cost.flash_bytes, flash),
        "{label} takes {cycles} cycles and {flash} bytes, but celm says {cost:?}"
    );
    Ok(())
}
