//! Runs one contender in the harness of `boards/testing/bench`.

use super::timing::{Cycles, Listing};
use anyhow::{Context, Result, ensure};
use celm_harness::IMAGE_START;
use celm_harness::{Core, Qemu, output, to_bytes, to_numbers};
use elm_host_trainer::Model;
use elm_host_trainer::predict::Predictor;
use rand::{Rng, SeedableRng};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(120);
/// The domain's corners come first.
const TRACED_POINTS: usize = 12;
const COMPARED_POINTS: usize = 1000;
const PAINT: u8 = 0xA5;

/// What a firmware takes, in bytes.
#[derive(Clone, Copy, Default)]
pub struct Memory {
    pub flash: u64,
    /// Static data, and the stack at its deepest.
    pub ram: u64,
}

/// What a contender does besides giving values inside the domain.
#[derive(Clone, Copy, PartialEq)]
pub enum Offers {
    Values,
    Jacobian,
    JacobianAndClamp,
}

pub struct Measurement {
    pub values: Cycles,
    pub jacobian: Option<Cycles>,
    pub memory: Memory,
    /// The largest difference from the host's kernel, as a fraction of that number's range.
    pub difference: f64,
}

/// A contender in its harness, with `image` in the flash after it.
#[derive(Clone, Copy)]
pub struct Firmware<'a> {
    pub core: Core,
    pub elf: &'a Path,
    pub image: &'a [u8],
}

impl Firmware<'_> {
    /// Counts its cycles, and compares its results with those of `model`.
    pub fn measure(self, model: &Model, offers: Offers) -> Result<Measurement> {
        let points = points(model)?;
        let mut traced = points[..TRACED_POINTS].to_vec();
        if offers == Offers::JacobianAndClamp {
            traced.extend([[-1e30; 3], [f32::INFINITY; 3]]);
        }
        let has_jacobian = offers != Offers::Values;
        let [rows, traced] = [&points, &traced].map(|points| to_bytes(points.as_flattened()));
        let (mut measured, records) = self.run(&rows, &traced, has_jacobian)?;
        measured.difference = difference(model, &points, &to_numbers(&records), has_jacobian)?;
        Ok(measured)
    }

    /// The cycles at the rows `traced`, and what it prints for `rows`, which is not yet compared.
    pub fn run(
        self,
        rows: &[u8],
        traced: &[u8],
        has_jacobian: bool,
    ) -> Result<(Measurement, Vec<u8>)> {
        let Self { core, elf, image } = self;
        let (stack_limit, stack_room) = stack(core);
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("paint"), vec![PAINT; stack_room])?;
        std::fs::write(folder.path().join("image"), image)?;
        let emulator = |rows: &[u8]| -> Result<Qemu> {
            std::fs::write(folder.path().join("rows"), rows)?;
            let qemu = Qemu::with_core(core, elf)?.in_folder(folder.path());
            let qemu = qemu.load(Path::new("paint"), stack_limit);
            Ok(match image {
                [] => qemu,
                _ => qemu.load(Path::new("image"), IMAGE_START),
            })
        };
        let printed = emulator(rows)?.run(TIME_LIMIT)?;
        let (records, stack) = printed.split_last_chunk().context("no stack depth")?;
        let stack = u32::from_le_bytes(*stack);
        ensure!(
            (1..stack_room).contains(&(stack as usize)),
            "the stack left its painted room"
        );
        let mut memory = static_memory(elf)?;
        memory.flash += image.len() as u64;
        memory.ram += u64::from(stack);

        let trace = emulator(traced)?.trace(TIME_LIMIT)?;
        let listing = Listing::of(elf, core)?;
        let jacobian = has_jacobian.then(|| listing.count(&trace, "measured_jacobian"));
        let measured = Measurement {
            values: listing.count(&trace, "measured_values")?,
            jacobian: jacobian.transpose()?,
            memory,
            difference: 0.0,
        };
        Ok((measured, records.to_vec()))
    }
}

impl Measurement {
    /// With the memory of an empty harness taken off.
    pub fn without(mut self, harness: Memory) -> Self {
        self.memory.flash = self.memory.flash.saturating_sub(harness.flash);
        self.memory.ram = self.memory.ram.saturating_sub(harness.ram);
        self
    }
}

/// Where the stack's room starts, and its length. The harnesses have the same numbers.
fn stack(core: Core) -> (u32, usize) {
    match core {
        Core::M0Plus => (0x2000_2000, 8 * 1024),
        Core::M4F => (0x2001_4000, 48 * 1024),
    }
}

fn difference(model: &Model, points: &[[f32; 3]], found: &[f32], slopes: bool) -> Result<f64> {
    const RECORD: usize = 3 + 9;
    ensure!(found.len() == points.len() * RECORD, "results are missing");
    ensure!(
        found.iter().all(|number| number.is_finite()),
        "a result is not finite"
    );
    let predictor = Predictor::new(model)?;
    let mut expected = Vec::new();
    for x in points {
        let prediction = predictor.evaluate(x)?;
        expected.extend(prediction.values.into_iter().chain(prediction.jacobian));
    }
    let differences = (0..if slopes { RECORD } else { 3 }).map(|column| {
        let (mut low, mut high, mut worst) = (f32::MAX, f32::MIN, 0.0f32);
        for (found, &expected) in found.iter().zip(&expected).skip(column).step_by(RECORD) {
            (low, high) = (low.min(expected), high.max(expected));
            worst = worst.max((found - expected).abs());
        }
        f64::from(worst / (high - low))
    });
    Ok(differences.fold(0.0, f64::max))
}

/// The ends of each input's range, as the kernel has them.
pub fn domain(model: &Model) -> Result<[[f32; 2]; 3]> {
    let bytes = model.to_bytes();
    let ranges = elm_embedded::ModelFile::parse(&bytes)?
        .inputs()
        .map(|x| [x.low, x.high]);
    let ranges = ranges.collect::<Vec<_>>().try_into();
    ranges.ok().context("the benchmark takes three inputs")
}

fn points(model: &Model) -> Result<Vec<[f32; 3]>> {
    let domain = domain(model)?;
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let points = (0..COMPARED_POINTS).map(|index| match index {
        0..8 => [0, 1, 2].map(|k| domain[k][(index >> k) & 1]),
        _ => domain.map(|[low, high]| random.random_range(low..high)),
    });
    Ok(points.collect())
}

fn static_memory(elf: &Path) -> Result<Memory> {
    let table = output(Command::new("arm-none-eabi-size").arg(elf))?;
    let mut sizes = table
        .split_whitespace()
        .filter_map(|word| word.parse::<u64>().ok());
    let mut next = || sizes.next().context("cannot read the firmware's size");
    let (text, data, bss) = (next()?, next()?, next()?);
    Ok(Memory {
        flash: text + data,
        ram: data + bss,
    })
}
