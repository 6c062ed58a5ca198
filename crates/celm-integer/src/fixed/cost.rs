//! What `celm_counts` takes on a chip. `cargo xtask cycles` holds these formulas to its counts.

use super::{Fixed, cortex_m0, cortex_m4, source};
use crate::{Chip, Cost};

/// A count that is `once + per_line * outputs + per_neuron * neurons`.
struct Terms {
    once: usize,
    per_line: usize,
    per_neuron: usize,
}

impl Fixed {
    /// Modelled as in `docs/benchmarks.md`. Portable C is estimated for gcc at `-O2`.
    pub fn cost(&self, chip: Chip) -> Cost {
        let (inputs, outputs) = (self.weights.inputs(), self.weights.lines.len());
        let (neurons, weights) = (2 * self.weights.pairs(), inputs + outputs);
        let (pairs, words) = (inputs.div_ceil(2), weights.div_ceil(2));
        let terms = |once, per_line, per_neuron| Terms {
            once,
            per_line,
            per_neuron,
        };
        let mut data_bytes = self.interface.data_bytes;
        // The code holds `copies` of a neuron, and each turn of the loop takes `branch` cycles more.
        let (cycles, code, copies, branch) = match chip {
            Chip::CortexM0Plus if cortex_m0::suits(inputs, outputs) => {
                data_bytes = source::cortex_m0_data_bytes(&self.weights);
                let cycles = terms(66 + 2 * inputs, 5 + 3 * inputs, 16 + 3 * weights);
                let code = terms(72, 6 + 4 * inputs, 40 + 4 * weights);
                (cycles, code, cortex_m0::UNROLL, 3)
            }
            Chip::CortexM4F if cortex_m4::Plan::new(inputs, outputs, neurons).is_some() => {
                let per_neuron = 7 + words + pairs + outputs;
                let cycles = terms(38 + 3 * inputs, 3 + 2 * pairs, per_neuron);
                let code = terms(40 + 6 * inputs, 4 + 4 * pairs, 20 + 4 * (pairs + outputs));
                (cycles, code, cortex_m4::UNROLL, 4)
            }
            Chip::CortexM0Plus => {
                let cycles = terms(30 + 6 * inputs, 4 + 5 * inputs, 7 + 8 * weights);
                let code = terms(40 + 8 * inputs, 8 + 8 * inputs, 50 + 11 * weights);
                (cycles, code, 1, 3)
            }
            Chip::CortexM4F => {
                let cycles = terms(30 + 6 * inputs, 3 + 2 * inputs, 2 + 5 * weights);
                let code = terms(40 + 8 * inputs, 8 + 8 * inputs, 50 + 10 * weights);
                (cycles, code, 1, 4)
            }
        };
        let total = |of: &Terms, neurons| of.once + of.per_line * outputs + of.per_neuron * neurons;
        let clamped = self.interface.inputs.iter();
        let clamped = clamped.filter(|input| input.max_count < u16::MAX).count();
        Cost {
            flash_bytes: data_bytes + total(&code, neurons.min(copies)) + 20 * clamped,
            cycles: total(&cycles, neurons) + branch * neurons.div_ceil(copies) + 10 * clamped,
        }
    }
}
