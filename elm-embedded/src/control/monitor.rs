//! A rolling CRC of the loaded model and the activation table: a slice each tick.

use super::loaded::Loaded;
use crate::activation::table::CUBICS;
use crate::check::Term;
use crate::format::{MAX_INPUTS, Scales};
use crate::kernel::{Kernel, Neuron};
use crate::memory::{Memory, Slot};
use crate::model::Model;

const TABLE_TICKS: usize = 64;
const NEURON_TICKS: usize = 16;
const STEP_TICKS: usize = 16;
const NEURONS_FROM: usize = TABLE_TICKS;
const STEPS_FROM: usize = NEURONS_FROM + NEURON_TICKS;
const DOMAIN_AT: usize = STEPS_FROM + STEP_TICKS;
const LINEAR_AT: usize = DOMAIN_AT + 1;
/// A pass takes under a second. A bit that flips just behind the cursor is found in the next.
const PASS_TICKS: usize = LINEAR_AT + 1;
const _: () = assert!(PASS_TICKS <= super::TICK_HZ as usize);

type Table = [[f32; 4]; 256];

/// The compiler computes this, so a table that is already corrupt at boot is found too.
#[allow(clippy::indexing_slicing, reason = "runs at compile time")]
const TABLE_CRC: Crc = {
    let (numbers, mut crc, mut index) = (CUBICS.as_flattened(), Crc::START, 0);
    while index < numbers.len() {
        crc = crc.word(numbers[index].to_bits());
        index += 1;
    }
    crc
};

/// A 32-bit CRC with the polynomial x³² + x¹⁵ + 1, most significant bit first.
///
/// The polynomial's period is (2²¹ − 1)(2¹¹ − 1) bits, so it finds any one or two flipped bits,
/// and any burst of up to 32. With so few terms a word costs two shifts, and there is no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Crc(u32);

impl Crc {
    const START: Self = Self(u32::MAX);

    #[inline(always)]
    const fn word(self, word: u32) -> Self {
        // v·x³² ≡ v·(x¹⁵ + 1). The 15 bits that overflow are folded in first.
        let v = self.0 ^ word;
        let v = v ^ (v >> 17);
        Self(v ^ (v << 15))
    }

    #[inline(always)]
    fn floats(self, numbers: &[f32]) -> Self {
        numbers.iter().fold(self, |crc, x| crc.word(x.to_bits()))
    }

    #[inline(always)]
    fn count(self, count: usize) -> Self {
        self.word(count as u32 ^ (count as u64 >> 32) as u32)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Monitor {
    expected: Crc,
    running: Crc,
    cursor: usize,
    /// The verdict of the latest whole pass.
    intact: bool,
}

impl Monitor {
    pub(super) const WITHOUT_MODEL: Self = Self {
        expected: TABLE_CRC,
        running: Crc::START,
        cursor: 0,
        intact: true,
    };

    /// `model` has just come from a file whose own CRC held.
    pub(super) fn new<const CHANNELS: usize, const NEURONS: usize>(
        model: &Loaded<CHANNELS, NEURONS>,
    ) -> Self {
        let slices = NEURONS_FROM..PASS_TICKS;
        Self {
            expected: slices.fold(TABLE_CRC, |crc, cursor| add_loaded(crc, model, cursor)),
            ..Self::WITHOUT_MODEL
        }
    }

    /// Reads the next slice, and says whether memory was intact in the latest whole pass.
    #[inline]
    pub(super) fn advance<const CHANNELS: usize, const NEURONS: usize>(
        &mut self,
        model: &Loaded<CHANNELS, NEURONS>,
    ) -> bool {
        // The compiler may assume that neither changes, which is the very thing in question.
        let (table, model) = core::hint::black_box((&CUBICS, model));
        self.advance_over(table, model)
    }

    #[inline]
    fn advance_over<const CHANNELS: usize, const NEURONS: usize>(
        &mut self,
        table: &Table,
        model: &Loaded<CHANNELS, NEURONS>,
    ) -> bool {
        self.running = if self.cursor < TABLE_TICKS {
            let part = (self.cursor, TABLE_TICKS);
            add_share(self.running, table, part, |crc, row| crc.floats(row))
        } else {
            add_loaded(self.running, model, self.cursor)
        };
        self.cursor += 1;
        if self.cursor >= PASS_TICKS {
            self.intact = self.running == self.expected;
            (self.running, self.cursor) = (Crc::START, 0);
        }
        self.intact
    }
}

#[inline(always)]
fn add_loaded<const CHANNELS: usize, const NEURONS: usize>(
    crc: Crc,
    model: &Loaded<CHANNELS, NEURONS>,
    cursor: usize,
) -> Crc {
    match model {
        Loaded::Absent => crc,
        Loaded::Plain(model) => add_model(crc, model, cursor),
        Loaded::General(model, memory) => add_model(add_memory(crc, memory, cursor), model, cursor),
    }
}

#[inline(never)]
fn add_memory(crc: Crc, memory: &Memory<MAX_INPUTS>, cursor: usize) -> Crc {
    if cursor != DOMAIN_AT {
        return crc;
    }
    let add_slot = |crc: Crc, slot: &Slot| {
        let Slot {
            owner,
            step,
            domain,
            ends,
        } = slot;
        crc.word((*owner).into())
            .word(step.to_bits())
            .floats(domain)
            .floats(ends)
    };
    memory
        .slots()
        .fold(crc.count(memory.measured_inputs()), add_slot)
}

/// The patterns name every field, so that a new one cannot be forgotten.
fn add_model<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize>(
    crc: Crc,
    model: &Model<INPUTS, OUTPUTS, NEURONS>,
    cursor: usize,
) -> Crc {
    let Model {
        kernel,
        neurons,
        neuron_count,
        terms,
        term_count,
    } = model;
    let Kernel {
        inputs,
        outputs,
        activation,
        scales: Scales {
            inputs: log_inputs,
            outputs: log_outputs,
        },
        low,
        high,
        centre,
        linear,
        bias,
    } = kernel;
    match cursor {
        ..STEPS_FROM => {
            let part = (cursor.wrapping_sub(NEURONS_FROM), NEURON_TICKS);
            add_share(crc, neurons, part, add_neuron)
        }
        STEPS_FROM..DOMAIN_AT => {
            // Left to itself, the compiler folds the index into each load, at two cycles apiece.
            let index = core::hint::black_box(cursor - STEPS_FROM);
            add_share(crc, terms, (index, STEP_TICKS), add_term)
        }
        DOMAIN_AT => {
            let crc = crc.count(*inputs).count(*outputs).word(*activation as u32);
            let crc = crc.word(u32::from(*log_inputs) | u32::from(*log_outputs) << 16);
            crc.floats(low).floats(high).floats(centre)
        }
        _ => {
            let crc = crc.count(*neuron_count).count(*term_count);
            crc.floats(linear.as_flattened()).floats(bias)
        }
    }
}

#[inline(always)]
fn add_neuron<const INPUTS: usize, const OUTPUTS: usize>(
    crc: Crc,
    neuron: &Neuron<INPUTS, OUTPUTS>,
) -> Crc {
    let Neuron {
        bias,
        weights,
        read_out,
    } = neuron;
    crc.word(bias.to_bits()).floats(weights).floats(read_out)
}

#[inline(always)]
fn add_term(crc: Crc, term: &Term) -> Crc {
    let Term {
        factor,
        operand,
        then,
        constraint,
    } = term;
    let packed = u32::from(*operand) | u32::from(then.0) << 16 | u32::from(*constraint) << 24;
    crc.word(packed).word(factor.to_bits())
}

/// Adds part `index` of `items`, cut into `parts`.
#[inline(always)]
fn add_share<Item, const COUNT: usize>(
    crc: Crc,
    items: &[Item; COUNT],
    (index, parts): (usize, usize),
    add: impl Fn(Crc, &Item) -> Crc,
) -> Crc {
    let size = COUNT.div_ceil(parts);
    let rest = items.get(index.wrapping_mul(size)..).unwrap_or_default();
    match rest.get(..size) {
        // The length is a constant here, so the loop unrolls.
        Some(share) => share.iter().fold(crc, add),
        None if COUNT.is_multiple_of(parts) => crc,
        None => rest.iter().fold(crc, add),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shifts_compute_the_stated_crc() {
        const STATED: crc::Algorithm<u32> = crc::Algorithm {
            poly: 1 << 15 | 1,
            ..crc::CRC_32_MPEG_2
        };
        let reference = crc::Crc::<u32>::new(&STATED);
        let mut digest = reference.digest();
        for number in CUBICS.as_flattened() {
            digest.update(&number.to_be_bytes());
        }
        assert_eq!(TABLE_CRC.0, digest.finalize());
    }

    #[test]
    fn every_flipped_bit_of_the_table_is_found_within_two_passes() {
        let no_model = &Loaded::<1, 1>::Absent;
        let mut clean = Monitor::WITHOUT_MODEL;
        for bit in 0..size_of::<Table>() * 8 {
            // Each flip comes at another phase of the pass.
            assert!(clean.advance(no_model));
            let (mut monitor, mut table) = (clean.clone(), CUBICS);
            let number = &mut table.as_flattened_mut()[bit / 32];
            *number = f32::from_bits(number.to_bits() ^ 1 << (bit % 32));
            let found = (0..2 * PASS_TICKS).any(|_| !monitor.advance_over(&table, no_model));
            assert!(found, "bit {bit}");
        }
    }
}
