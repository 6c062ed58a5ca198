//! Thumb assembly as the body of a naked C function. It is written for the model's very shape.

/// One instruction or label for each line.
#[derive(Default)]
pub struct Assembly(Vec<String>);

impl Assembly {
    /// Adds instructions, which `;` separates.
    pub fn add(&mut self, instructions: impl AsRef<str>) {
        let instructions = instructions.as_ref().split(';').map(str::trim);
        self.0.extend(instructions.map(String::from));
    }

    /// Runs `body` `total` times, from `unroll` copies or fewer. It is told which copy it writes.
    ///
    /// `again` branches back to label 1 until the work is done, which takes [`turns`] turns. The
    /// first turn skips copies, so that the last ends on time.
    pub fn repeat(
        &mut self,
        total: usize,
        unroll: usize,
        again: &str,
        body: impl Fn(&mut Self, usize),
    ) {
        if total <= unroll {
            return (0..total).for_each(|copy| body(self, copy));
        }
        let skipped = turns(total, unroll) * unroll - total;
        if skipped > 0 {
            self.add("b 2f");
        }
        self.add("1:");
        for copy in 0..unroll {
            if copy == skipped {
                self.add("2:");
            }
            body(self, copy);
        }
        self.add(again);
    }

    /// A C statement.
    pub fn statement(&self) -> String {
        let lines = self.0.iter().map(|line| format!("\n        \"{line}\\n\""));
        let lines: String = lines.collect();
        format!("__asm__(\n        \".syntax unified\\n\"{lines});")
    }
}

pub fn turns(total: usize, unroll: usize) -> usize {
    total.div_ceil(unroll)
}

/// The operand of `ldm` or `stm`. The registers must be in ascending order.
pub fn list(registers: &[&str]) -> String {
    format!("{{{}}}", registers.join(", "))
}
