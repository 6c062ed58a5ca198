//! Evaluates a model, proved or not, on rows from the host. It drives nothing.
//!
//! The flash after the firmware holds a model file and then, from the next whole word, the neurons
//! as the kernel reads them: the largest networks do not fit in RAM. Rows come from the
//! semihosted file `rows`, as little-endian f32. For each, stdout gets a status word, the values
//! and the Jacobian.
#![no_std]
#![no_main]

use cortex_m_rt::{ExceptionFrame, entry, exception};
use elm_embedded::format::{MAX_INPUTS, MAX_OUTPUTS};
use elm_embedded::kernel::{Kernel, Neuron};
use elm_embedded::{Evaluation, ModelFile};
use semihosting::io::{self, Read, Write};
use semihosting::{eprintln, fs::File, process::exit};

const IMAGE_START: usize = 0x0801_0000;
const IMAGE_LENGTH: usize = 960 * 1024;

const INSIDE: u32 = 0;
const CLAMPED: u32 = 1;
const NO_RESULT: u32 = 2;

#[entry]
fn main() -> ! {
    #[allow(unsafe_code)]
    // SAFETY: this is flash, which nothing writes while the firmware runs.
    let image = unsafe { core::slice::from_raw_parts(IMAGE_START as *const u8, IMAGE_LENGTH) };
    let file = ModelFile::parse_prefix(image).unwrap_or_else(|cause| fail(cause));
    let rest = &image[file.bytes().len().next_multiple_of(4)..];
    let replayed = match file.shape() {
        shape if shape.inputs <= 3 && shape.outputs <= 3 => replay::<3, 3>(&file, rest),
        _ => replay::<MAX_INPUTS, MAX_OUTPUTS>(&file, rest),
    };
    replayed.unwrap_or_else(|cause| fail(cause));
    exit(0)
}

fn replay<const INPUTS: usize, const OUTPUTS: usize>(
    file: &ModelFile<'_>,
    flash: &[u8],
) -> io::Result<()> {
    let (kernel, neurons) = load::<INPUTS, OUTPUTS>(file, flash);
    let inputs = usize::from(file.shape().inputs);
    let outputs = usize::from(file.shape().outputs);
    let (mut rows, mut stdout) = (File::open(c"rows")?, io::stdout()?);
    for _ in 0..rows.metadata()?.len() / (4 * inputs as u64) {
        let mut row = [[0; 4]; INPUTS];
        rows.read_exact(row[..inputs].as_flattened_mut())?;
        let x = &row.map(f32::from_le_bytes)[..inputs];

        let mut record = [[0; 4]; 1 + MAX_OUTPUTS * (1 + MAX_INPUTS)];
        record[0] = NO_RESULT.to_le_bytes();
        if let Ok(point) = kernel.evaluate(neurons, x) {
            require_same_values(&kernel, neurons, x, &point);
            record[0] = if point.clamped { CLAMPED } else { INSIDE }.to_le_bytes();
            let slopes = point.jacobian[..outputs].iter();
            let slopes = slopes.flat_map(|slopes| &slopes[..inputs]);
            let numbers = point.values[..outputs].iter().chain(slopes);
            for (slot, number) in record[1..].iter_mut().zip(numbers) {
                *slot = number.to_le_bytes();
            }
        }
        stdout.write_all(record[..1 + outputs * (1 + inputs)].as_flattened())?;
    }
    Ok(())
}

/// Decodes the file as any firmware does, and checks that `flash` holds those very neurons.
#[allow(unsafe_code)]
fn load<'a, const INPUTS: usize, const OUTPUTS: usize>(
    file: &ModelFile<'_>,
    flash: &'a [u8],
) -> (Kernel<INPUTS, OUTPUTS>, &'a [Neuron<INPUTS, OUTPUTS>]) {
    // SAFETY: a neuron is `repr(C)` and all f32, so any bytes are one.
    let (_, neurons, _) = unsafe { flash.align_to() };
    let mut stored = flash.chunks_exact(size_of::<Neuron<INPUTS, OUTPUTS>>());
    let kernel = Kernel::load(file, |neuron| {
        // SAFETY: for the same reason it has no padding.
        let (_, decoded, _) = unsafe { core::slice::from_ref(&neuron).align_to::<u8>() };
        if stored.next() != Some(decoded) {
            fail("the neurons in flash are not those of the model file");
        }
    });
    let kernel = kernel.unwrap_or_else(|cause| fail(cause));
    (kernel, &neurons[..usize::from(file.shape().neurons)])
}

/// The values alone take another path through the kernel, which must give the same bits.
fn require_same_values<const INPUTS: usize, const OUTPUTS: usize>(
    kernel: &Kernel<INPUTS, OUTPUTS>,
    neurons: &[Neuron<INPUTS, OUTPUTS>],
    x: &[f32],
    point: &Evaluation<INPUTS, OUTPUTS>,
) {
    let alone = kernel.values(neurons, x);
    let alone = alone.map(|alone| (alone.values.map(f32::to_bits), alone.clamped));
    if alone != Ok((point.values.map(f32::to_bits), point.clamped)) {
        fail("the values differ with and without the Jacobian");
    }
}

fn fail(cause: impl core::fmt::Display) -> ! {
    eprintln!("{cause}");
    exit(1)
}

#[allow(unsafe_code)]
#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    fail(format_args!("hard fault at {:#x}", frame.pc()))
}
