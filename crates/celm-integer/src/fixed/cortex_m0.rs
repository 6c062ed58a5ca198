//! The values on a Cortex-M0+, for up to three inputs and outputs.
//!
//! The core has eight registers that multiply, and loads a word in a list three times as fast as a
//! signed half. So the weights are stored as whole words.
//!
//! The function takes the lifted counts, the outputs, [`words`] and the sigmoid's rows.

use super::assembly::{Assembly, list};
use super::weights::{Record, Weights};
use elm_embedded::fixed::sigmoid::{REACH, ROW_BITS};

/// More copies would put the saturated cases out of a conditional branch's reach.
pub const UNROLL: usize = 4;

// Besides these, r2 walks the words, r11 holds the rows, r12 `REACH`, and lr the end of the words.
const INPUTS: [&str; 3] = ["r0", "r1", "r3"];
const SUMS: [&str; 3] = ["r8", "r9", "r10"];
/// A bias, or the sigmoid, and then weights.
const RECORD: [&str; 4] = ["r4", "r5", "r6", "r7"];

pub fn suits(inputs: usize, outputs: usize) -> bool {
    inputs <= INPUTS.len() && outputs <= SUMS.len()
}

/// The length in bytes of the rest, and then each line and each neuron.
pub fn words(weights: &Weights) -> Vec<u32> {
    let inputs = weights.inputs();
    let widen = |record: &Record| {
        // The counts stay unsigned, so the bias takes up their offset. Its low byte is unchanged.
        let total: i32 = record.weights[..inputs].iter().map(|&w| i32::from(w)).sum();
        let bias = record.bias.wrapping_sub(total.wrapping_shl(15));
        let weights = record.weights.iter().map(|&weight| i32::from(weight));
        let words = std::iter::once(bias).chain(weights);
        words.map(i32::cast_unsigned).collect::<Vec<_>>()
    };
    let words: Vec<_> = weights.records().iter().flat_map(widen).collect();
    [vec![4 * words.len() as u32], words].concat()
}

pub fn values(inputs: usize, outputs: usize, neurons: usize) -> Assembly {
    let (reach_bits, mut code) = (REACH.ilog2(), Assembly::default());
    code.add("push {r1, r4-r7, lr}");
    code.add("mov r4, r8; mov r5, r9; mov r6, r10; mov r7, r11; push {r4-r7}");
    code.add("mov r11, r3; ldm r2!, {r4}; adds r4, r4, r2; mov lr, r4");
    code.add(format!(
        "movs r4, #1; lsls r4, r4, #{reach_bits}; mov r12, r4"
    ));
    for (k, input) in INPUTS[..inputs].iter().enumerate().rev() {
        code.add(format!("ldrh {input}, [r0, #{}]", 2 * k));
    }
    for sum in &SUMS[..outputs] {
        affine(&mut code, inputs);
        code.add(format!("mov {sum}, r5"));
    }

    code.repeat(neurons, UNROLL, "cmp r2, lr; bne 1b", |code, copy| {
        affine(code, inputs);
        code.add("asrs r5, r5, r4; add r5, r12");
        code.add(format!("lsrs r4, r5, #{}; bne 3{copy}f", reach_bits + 1));
        code.add(format!("lsrs r4, r5, #{ROW_BITS}; lsls r4, r4, #2"));
        code.add("add r4, r11; ldr r4, [r4]");
        code.add("uxth r6, r4; muls r5, r6, r5; adds r5, r5, r4; asrs r4, r5, #16");
        code.add(format!("4{copy}:; ldm r2!, {}", list(&RECORD[1..=outputs])));
        for (weight, sum) in RECORD[1..=outputs].iter().zip(SUMS) {
            code.add(format!("muls {weight}, r4, {weight}; add {sum}, {weight}"));
        }
    });

    code.add("ldr r0, [sp, #16]");
    for (low, sum) in RECORD[..outputs].iter().zip(SUMS) {
        code.add(format!("mov {low}, {sum}"));
    }
    code.add(format!("stm r0!, {}", list(&RECORD[..outputs])));
    code.add("pop {r4-r7}; mov r8, r4; mov r9, r5; mov r10, r6; mov r11, r7");
    code.add("pop {r1, r4-r7, pc}");
    // Beyond the table s is 32767, or its complement on the negative side.
    for copy in 0..neurons.min(UNROLL) {
        code.add(format!("3{copy}:; mov r4, r12"));
        code.add(format!("lsrs r4, r4, #{}; subs r4, #1", reach_bits - 15));
        code.add(format!("asrs r5, r5, #31; eors r4, r5; b 4{copy}b"));
    }
    code
}

/// Leaves the next record's bias in r4, and its sum in r5.
fn affine(code: &mut Assembly, inputs: usize) {
    code.add(format!("ldm r2!, {}", list(&RECORD[..=inputs])));
    for (weight, input) in RECORD[1..=inputs].iter().zip(INPUTS) {
        code.add(format!("muls {weight}, {input}, {weight}"));
    }
    for term in RECORD[..=inputs].iter().filter(|&&term| term != "r5") {
        code.add(format!("adds r5, r5, {term}"));
    }
}
