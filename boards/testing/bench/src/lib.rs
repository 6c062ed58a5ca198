//! The harness of the device benchmark, for functions of three inputs and three outputs.
//!
//! Points come from the semihosted file `rows`. For each, stdout gets the values and the Jacobian,
//! or zeros where that is not offered. The last word is the deepest that the stack has been.
#![no_std]

use core::hint::black_box;
use elm_embedded::{Model, ModelFile};
use semihosting::io::{self, Read, Write};
use semihosting::{fs::File, process::exit};

const IMAGE_START: usize = 0x0801_0000;
const IMAGE_LENGTH: usize = 960 * 1024;
/// The host paints the RAM between these before the firmware starts.
const STACK: core::ops::Range<usize> = 0x2001_4000..0x2002_0000;
const PAINT: u32 = 0xA5A5_A5A5;

/// A point, or the values there.
pub type Vector = [f32; 3];

/// One way to compute the function.
pub trait Contender {
    /// The outputs at `x`.
    fn values(&self, x: &Vector) -> Vector;

    /// The outputs and the Jacobian, if it is offered.
    fn with_jacobian(&self, _: &Vector) -> Option<(Vector, [Vector; 3])> {
        None
    }
}

impl<const NEURONS: usize> Contender for Model<3, 3, NEURONS> {
    fn values(&self, x: &Vector) -> Vector {
        let point = Model::values(self, x).unwrap_or_else(|_| fail());
        // The flag is part of the work.
        black_box(point.clamped);
        point.values
    }

    fn with_jacobian(&self, x: &Vector) -> Option<(Vector, [Vector; 3])> {
        let point = self.evaluate(x).ok()?;
        black_box(point.clamped);
        Some((point.values, point.jacobian))
    }
}

/// The flash after the firmware, which the host fills, as `T`: a byte, or arrays of f32.
#[allow(unsafe_code)]
fn image<T>() -> &'static [T] {
    // SAFETY: nothing writes this flash, its start is aligned, and any bytes are a `T`.
    unsafe { core::slice::from_raw_parts(IMAGE_START as *const T, IMAGE_LENGTH / size_of::<T>()) }
}

/// The numbers that the host has put in flash.
#[must_use]
pub fn numbers() -> &'static [f32] {
    image()
}

/// Runs the model file that the host has put in flash.
pub fn run_model<const NEURONS: usize>() -> ! {
    let mut model = Model::<3, 3, NEURONS>::EMPTY;
    match ModelFile::parse_prefix(image()).and_then(|file| model.replace(&file)) {
        Ok(()) => run(&model),
        Err(_) => fail(),
    }
}

/// Runs `contender` on every point, and exits.
pub fn run<C: Contender>(contender: &C) -> ! {
    report(contender).unwrap_or_else(|_| fail());
    exit(0)
}

fn report(contender: &impl Contender) -> io::Result<()> {
    let (mut rows, mut stdout) = (File::open(c"rows")?, io::stdout()?);
    let mut row = [[0; 4]; 3];
    while rows.read_exact(row.as_flattened_mut()).is_ok() {
        let x = row.map(f32::from_le_bytes);
        let values = measured_values(black_box(contender), black_box(&x));
        let both = black_box(measured_jacobian(black_box(contender), black_box(&x)));
        let jacobian = both.unwrap_or_default().1;
        for number in values.iter().chain(jacobian.as_flattened()) {
            stdout.write_all(&number.to_le_bytes())?;
        }
    }
    stdout.write_all(&stack_depth().to_le_bytes())
}

#[inline(never)]
fn measured_values(contender: &impl Contender, x: &Vector) -> Vector {
    contender.values(x)
}

#[inline(never)]
fn measured_jacobian(contender: &impl Contender, x: &Vector) -> Option<(Vector, [Vector; 3])> {
    contender.with_jacobian(x)
}

#[allow(unsafe_code)]
fn stack_depth() -> usize {
    // SAFETY: these are aligned words of RAM, and the search stops at the first one in use.
    let used = |&address: &usize| unsafe { (address as *const u32).read_volatile() } != PAINT;
    STACK.end - STACK.step_by(4).find(used).unwrap_or(STACK.end)
}

fn fail() -> ! {
    exit(1)
}

/// Prints nothing, as formatting would add to every contender's flash.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    fail()
}
