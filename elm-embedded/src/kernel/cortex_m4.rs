//! The sums over the neurons for three inputs, three outputs and the table, in assembly.
//!
//! Every floating-point operation is that of [`portable`], with the same operands, so the
//! results have the same bits. The gain is in loading many words with one `vldm`. No branch
//! depends on the input.
#![allow(unsafe_code, reason = "tested bit for bit against its safe twin")]

use super::{Neuron, portable};
use crate::activation::{Activation, table};
use core::arch::naked_asm;
use core::mem::MaybeUninit;

type Cubic = [f32; 4];

// The assembly relies on these layouts.
const _: () = assert!(size_of::<Neuron<3, 3>>() == 7 * 4);
const _: () = assert!(size_of_val(&table::CUBICS) == 256 * 16);

#[repr(C)]
struct Sums<const INPUTS: usize, const OUTPUTS: usize> {
    values: [f32; OUTPUTS],
    slopes: [[f32; INPUTS]; OUTPUTS],
}

/// As [`portable::sum_values`].
#[inline(always)]
pub(super) fn sum_values<const INPUTS: usize, const OUTPUTS: usize>(
    activation: Activation,
    neurons: &[Neuron<INPUTS, OUTPUTS>],
    offsets: &[f32; INPUTS],
) -> [f32; OUTPUTS] {
    // Both paths write to one place, which saves a copy.
    let mut sums = MaybeUninit::<[f32; OUTPUTS]>::uninit();
    if let (&[u0, u1, u2], 3, Activation::Table) = (offsets.as_slice(), OUTPUTS, activation) {
        let (first, out) = (neurons.as_ptr().cast(), sums.as_mut_ptr().cast());
        // SAFETY: the shape is 3 by 3, so the casts change no type.
        unsafe { values_3x3(first, neurons.len(), middle_row(), out, u0, u1, u2) };
    } else {
        sums.write(portable::sum_values(activation, neurons, offsets));
    }
    // SAFETY: either path has written every sum.
    unsafe { sums.assume_init() }
}

/// As [`portable::sum_with_slopes`].
#[inline(always)]
pub(super) fn sum_with_slopes<const INPUTS: usize, const OUTPUTS: usize>(
    activation: Activation,
    neurons: &[Neuron<INPUTS, OUTPUTS>],
    offsets: &[f32; INPUTS],
) -> ([f32; OUTPUTS], [[f32; INPUTS]; OUTPUTS]) {
    let mut sums = MaybeUninit::<Sums<INPUTS, OUTPUTS>>::uninit();
    if let (&[u0, u1, u2], 3, Activation::Table) = (offsets.as_slice(), OUTPUTS, activation) {
        let (first, out) = (neurons.as_ptr().cast(), sums.as_mut_ptr().cast());
        // SAFETY: the shape is 3 by 3, so the casts change no type.
        unsafe { slopes_3x3(first, neurons.len(), middle_row(), out, u0, u1, u2) };
    } else {
        let (values, slopes) = portable::sum_with_slopes(activation, neurons, offsets);
        sums.write(Sums { values, slopes });
    }
    // SAFETY: either path has written every sum.
    let sums = unsafe { sums.assume_init_ref() };
    (sums.values, sums.slopes)
}

/// The row for t = 0. An index saturated to 8 bits, as `ssat` leaves it, stays in the table.
#[inline(always)]
fn middle_row() -> *const Cubic {
    table::CUBICS.as_ptr().wrapping_add(128)
}

/// Issues each step for every neuron of a group before the next step. The FPU stalls when an
/// instruction needs the result of the one before.
macro_rules! interleaved {
    ($($step:literal,)*) => { concat!($(".irp n, \\group\n", $step, "\n.endr\n"),*) };
}

/// Nine neurons a turn keep the loop within the 1 KiB instruction cache of an STM32F4.
///
/// # Safety
///
/// `neurons` points to `count` neurons, `table` is [`middle_row`], and `sums` is writable.
#[unsafe(naked)]
unsafe extern "C" fn values_3x3(
    neurons: *const Neuron<3, 3>, // r0
    count: usize,                 // r1
    table: *const Cubic,          // r2
    sums: *mut [f32; 3],          // r3, gathered in s3-s5
    u0: f32,                      // s0
    u1: f32,                      // s1
    u2: f32,                      // s2
) {
    naked_asm!(
        // Under LTO the assembler is not told the target's features.
        ".fpu fpv4-sp-d16",
        // c0-c3 hold a neuron's bias and weights, and later its cubic; o0-o2 its read-out.
        ".macro celm_name n, row, t, c0, c1, c2, c3, o0, o1, o2",
        r"row\n .req \row;  t\n .req \t",
        r"c0\n .req \c0;  c1\n .req \c1;  c2\n .req \c2;  c3\n .req \c3",
        r"o0\n .req \o0;  o1\n .req \o1;  o2\n .req \o2",
        ".endm",
        "celm_name a, r4,  s6, s9,  s10, s11, s12, s13, s14, s15",
        "celm_name b, r12, s7, s16, s17, s18, s19, s20, s21, s22",
        "celm_name c, lr,  s8, s23, s24, s25, s26, s27, s28, s29",
        ".macro celm_add group:vararg",
        interleaved!(
            r"vmul.f32 c1\n, c1\n, s0;  vmul.f32 c2\n, c2\n, s1;  vmul.f32 c3\n, c3\n, s2",
            r"vadd.f32 t\n, c0\n, c1\n",
            r"vadd.f32 t\n, t\n, c2\n",
            r"vadd.f32 t\n, t\n, c3\n",
            r"vcvt.s32.f32 c0\n, t\n",
            r"vmov row\n, c0\n",
            r"ssat row\n, #8, row\n",
            r"add row\n, r2, row\n, lsl #4",
            r"vldm row\n, {{c0\n-c3\n}}",
            r"vmul.f32 c3\n, c3\n, t\n",
            r"vadd.f32 c3\n, c3\n, c2\n",
            r"vmul.f32 c3\n, c3\n, t\n",
            r"vadd.f32 c3\n, c3\n, c1\n",
            r"vmul.f32 c3\n, c3\n, t\n",
            r"vadd.f32 c3\n, c3\n, c0\n",
            r"vmul.f32 o0\n, o0\n, c3\n;  vmul.f32 o1\n, o1\n, c3\n;  vmul.f32 o2\n, o2\n, c3\n",
            r"vadd.f32 s3, s3, o0\n;  vadd.f32 s4, s4, o1\n;  vadd.f32 s5, s5, o2\n",
        ),
        ".endm",
        "push {{r4, lr}}",
        "vpush {{s16-s29}}",
        "movs r4, #0;  vmov s3, r4;  vmov s4, r4;  vmov s5, r4",
        "subs r1, #9;  blo 3f",
        "2:",
        ".rept 3",
        "vldm r0!, {{s9-s29}}",
        "celm_add a, b, c",
        ".endr",
        "subs r1, #9;  bhs 2b",
        "3:",
        "adds r1, #9;  beq 5f",
        "4:",
        "vldm r0!, {{s9-s15}}",
        "celm_add a",
        "subs r1, #1;  bne 4b",
        "5:",
        "vstm r3, {{s3-s5}}",
        "vpop {{s16-s29}}",
        "pop {{r4, pc}}",
        // Names outlive the function, and would clash with other assembly.
        ".purgem celm_name;  .purgem celm_add",
        ".irp name, row, t, c0, c1, c2, c3, o0, o1, o2",
        r".unreq \name\()a;  .unreq \name\()b;  .unreq \name\()c",
        ".endr",
    )
}

/// The twelve sums leave registers for one neuron at a time.
///
/// # Safety
///
/// As for [`values_3x3`].
#[unsafe(naked)]
unsafe extern "C" fn slopes_3x3(
    neurons: *const Neuron<3, 3>, // r0
    count: usize,                 // r1
    table: *const Cubic,          // r2
    sums: *mut Sums<3, 3>,        // r3, gathered in s3-s14
    u0: f32,                      // s0
    u1: f32,                      // s1
    u2: f32,                      // s2
) {
    naked_asm!(
        ".fpu fpv4-sp-d16",
        // Adds `factor` times the three registers that follow it to the last three.
        ".macro celm_add_scaled factor, a, b, c, x, y, z",
        r"vmul.f32 s23, \factor, \a;  vmul.f32 s24, \factor, \b;  vmul.f32 s25, \factor, \c",
        r"vadd.f32 \x, \x, s23;  vadd.f32 \y, \y, s24;  vadd.f32 \z, \z, s25",
        ".endm",
        ".macro celm_add",
        // s16 is the bias and then t, s17-s19 the weights, s20-s22 the read-out.
        "vldm r0!, {{s16-s22}}",
        "vmul.f32 s23, s17, s0;  vmul.f32 s24, s18, s1;  vadd.f32 s16, s16, s23",
        "vmul.f32 s25, s19, s2;  vadd.f32 s16, s16, s24;  vadd.f32 s16, s16, s25",
        "vcvt.s32.f32 s23, s16;  vmov r12, s23;  ssat r12, #8, r12;  add r12, r2, r12, lsl #4",
        "vldm r12, {{s23-s26}}",
        "vmul.f32 s26, s26, s16;  vadd.f32 s26, s26, s25",
        "vmul.f32 s26, s26, s16;  vadd.f32 s26, s26, s24",
        "vmul.f32 s26, s26, s16;  vadd.f32 s26, s26, s23",
        // s26 is s, and s16 becomes ¼ − s².
        "vmul.f32 s16, s26, s26;  vsub.f32 s16, s15, s16",
        "celm_add_scaled s26, s20, s21, s22, s3, s4, s5",
        "vmul.f32 s17, s16, s17;  vmul.f32 s18, s16, s18;  vmul.f32 s19, s16, s19",
        "celm_add_scaled s20, s17, s18, s19, s6, s7, s8",
        "celm_add_scaled s21, s17, s18, s19, s9, s10, s11",
        "celm_add_scaled s22, s17, s18, s19, s12, s13, s14",
        ".endm",
        "vpush {{s16-s27}}",
        "mov r12, #0",
        ".irp sum, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12, s13, s14",
        r"vmov \sum, r12",
        ".endr",
        "vmov.f32 s15, #0.25",
        "subs r1, #4;  blo 3f",
        "2:",
        "celm_add;  celm_add;  celm_add;  celm_add",
        "subs r1, #4;  bhs 2b",
        "3:",
        "adds r1, #4;  beq 5f",
        "4:",
        "celm_add",
        "subs r1, #1;  bne 4b",
        "5:",
        "vstm r3, {{s3-s14}}",
        "vpop {{s16-s27}}",
        "bx lr",
        ".purgem celm_add_scaled;  .purgem celm_add",
    )
}
