//! The values and the Jacobian with the DSP instructions of a Cortex-M4, if the registers suffice.
//!
//! Both functions take the lifted counts, the outputs, the records' words and the middle of
//! [`rows`]. The second also takes the Jacobian and its words. No branch depends on the input.

use super::assembly::{Assembly, list, turns};
use elm_embedded::fixed::sigmoid::{ROW_BITS, ROWS};

/// Neurons in a turn of the loop, which then fits the 1 KiB instruction cache of an STM32F4.
pub const UNROLL: usize = 8;

/// r0 holds a neuron's argument and then its sigmoid, r1 counts, r2 walks the words, and r3 holds
/// the rows. These are left.
const FREE: [&str; 10] = [
    "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "lr",
];
/// The words that the prologue pushes. The lowest is the outputs' address.
const SAVED: usize = 10;
const PROLOGUE: &str = "push {r1, r4-r11, lr}";
const EPILOGUE: &str = "pop {r1, r4-r11, pc}";

/// The sigmoid's rows for `smlabb`, which multiplies by the signed low half of the argument. Each
/// intercept takes up the upper half, which is constant along its row.
pub fn rows() -> Vec<u32> {
    let fold = |(n, &row): (u32, &u32)| {
        let place = n << ROW_BITS;
        let upper = place.wrapping_sub(i32::from(place as i16).cast_unsigned());
        row.wrapping_add((row & 0xFFFF).wrapping_mul(upper))
    };
    (0..).zip(&ROWS).map(fold).collect()
}

/// What each register holds while the neurons are summed.
pub struct Plan {
    inputs: usize,
    neurons: usize,
    /// Two inputs each.
    words: &'static [&'static str],
    sums: &'static [&'static str],
    /// A bias, and then two weights each.
    record: &'static [&'static str],
    spare: Option<&'static str>,
}

impl Plan {
    /// `neurons` is even.
    pub fn new(inputs: usize, outputs: usize, neurons: usize) -> Option<Self> {
        let mut free: &[_] = &FREE;
        Some(Self {
            inputs,
            neurons,
            words: free.split_off(..inputs.div_ceil(2))?,
            sums: free.split_off(..outputs)?,
            record: free.split_off(..1 + (inputs + outputs).div_ceil(2))?,
            spare: free.first().copied(),
        })
    }

    pub fn values(&self) -> Assembly {
        let mut code = Assembly::default();
        code.add(PROLOGUE);
        self.sum(&mut code, self.neurons, UNROLL, Self::add_neuron);
        code.add("ldr r0, [sp]");
        store(&mut code, self.sums);
        code.add(EPILOGUE);
        code
    }

    /// The sums of the values and the slopes do not fit the registers together. So a first pass
    /// pushes the squares of each pair of sigmoids, and a second pops them, down to a negative word.
    pub fn jacobian(&self) -> Option<Assembly> {
        let (entries, pairs) = (self.inputs * self.sums.len(), self.neurons / 2);
        let first = self.spare.filter(|_| entries <= FREE.len())?;
        let mut code = Assembly::default();
        code.add(format!("{PROLOGUE}; mvn r1, #0; push {{r1}}"));
        self.sum(&mut code, pairs, UNROLL / 2, |plan, code| {
            plan.add_neuron(code);
            code.add(format!("smultt {first}, r0, r0"));
            plan.add_neuron(code);
            code.add(format!("smultt r0, r0, r0; pkhtb r0, r0, {first}, asr #16"));
            code.add("push {r0}");
        });
        code.add(format!("movw r2, #{}; add r2, sp", 4 * (pairs + 1)));
        code.add("ldr r0, [r2]");
        store(&mut code, self.sums);

        // Now r0 holds the squares, and r2 walks back from the end of the Jacobian's words.
        let (sums, rest) = FREE.split_at(entries);
        let weights = [&["r1", "r3"], rest].concat();
        code.add(format!("ldr r2, [r2, #{}]", 4 * (SAVED + 1)));
        load(&mut code, sums);
        code.add(format!("movw r0, #{}", pairs * entries));
        code.add("add r2, r2, r0, lsl #2; pop {r0}");
        code.repeat(pairs, UNROLL / 2, "cmp r0, #0; bge 1b", |code, _| {
            for sums in sums.rchunks(weights.len()) {
                code.add(match &weights[..sums.len()] {
                    [one] => format!("ldr {one}, [r2, #-4]!"),
                    several => format!("ldmdb r2!, {}", list(several)),
                });
                for (sum, weight) in sums.iter().zip(&weights) {
                    code.add(format!("smlad {sum}, {weight}, r0, {sum}"));
                }
            }
            code.add("pop {r0}");
        });
        code.add(format!("ldr r0, [sp, #{}]", 4 * SAVED));
        store(&mut code, sums);
        code.add(EPILOGUE);
        Some(code)
    }

    /// Reads the inputs, starts each sum with its line, and runs `step` so many times.
    fn sum(
        &self,
        code: &mut Assembly,
        steps: usize,
        unroll: usize,
        step: impl Fn(&Self, &mut Assembly),
    ) {
        for (pair, word) in self.words.iter().enumerate() {
            code.add(format!("ldrh {word}, [r0, #{}]", 4 * pair));
            if 2 * pair + 1 < self.inputs {
                code.add(format!("ldrh r1, [r0, #{}]", 4 * pair + 2));
                code.add(format!("orr {word}, {word}, r1, lsl #16"));
            }
            code.add(format!("eor {word}, {word}, #0x80008000"));
        }
        for sum in self.sums {
            load(code, &self.record[..=self.words.len()]);
            self.affine(code, sum);
        }
        code.add(format!("movw r1, #{}", turns(steps, unroll)));
        code.repeat(steps, unroll, "subs r1, #1; bne 1b", |code, _| {
            step(self, code);
        });
    }

    fn affine(&self, code: &mut Assembly, sum: &str) {
        let mut start = self.record[0];
        for (pair, (word, weights)) in self.words.iter().zip(&self.record[1..]).enumerate() {
            let is_whole = 2 * pair + 1 < self.inputs;
            let multiply = if is_whole { "smlad" } else { "smlabb" };
            code.add(format!("{multiply} {sum}, {weights}, {word}, {start}"));
            start = sum;
        }
    }

    /// Leaves the sigmoid in the upper half of r0. Only the row's number is clamped: the end rows
    /// are flat, so the argument's low half does not matter there.
    fn add_neuron(&self, code: &mut Assembly) {
        let (bias, row_count_bits) = (self.record[0], ROWS.len().ilog2());
        load(code, self.record);
        self.affine(code, "r0");
        code.add(format!("asr r0, r0, {bias}"));
        code.add(format!(
            "ssat {bias}, #{row_count_bits}, r0, asr #{ROW_BITS}"
        ));
        code.add(format!("ldr {bias}, [r3, {bias}, lsl #2]"));
        code.add(format!("smlabb r0, {bias}, r0, {bias}"));
        for (place, sum) in (self.inputs..).zip(self.sums) {
            let (weights, half) = (self.record[1 + place / 2], ["b", "t"][place % 2]);
            code.add(format!("smlat{half} {sum}, r0, {weights}, {sum}"));
        }
    }
}

/// From r2, which moves on. The 32-bit `ldm` and `stm` take two registers or more.
fn load(code: &mut Assembly, registers: &[&str]) {
    code.add(match registers {
        [one] => format!("ldr {one}, [r2], #4"),
        several => format!("ldm r2!, {}", list(several)),
    });
}

/// To r0.
fn store(code: &mut Assembly, registers: &[&str]) {
    code.add(match registers {
        [one] => format!("str {one}, [r0]"),
        several => format!("stm r0!, {}", list(several)),
    });
}
