//! The cycle model: each executed instruction costs its nominal time on its core.
//!
//! Flash wait states, load pipelining and stalls are left out. It compares code with code, and
//! is no measurement of silicon.

use anyhow::{Context, Result, ensure};
use celm_harness::{Core, output};
use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

/// The fewest and the most cycles that a call took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycles {
    pub best: u64,
    pub worst: u64,
}

struct Instruction {
    size: u32,
    cycles: u64,
}

/// A firmware's instructions and functions, by address.
pub struct Listing {
    instructions: HashMap<u32, Instruction>,
    functions: Vec<(u32, String)>,
    /// What a taken branch adds.
    refill: u64,
}

impl Listing {
    pub fn of(elf: &Path, core: Core) -> Result<Self> {
        let mut objdump = Command::new("arm-none-eabi-objdump");
        Ok(Self::parse(&output(objdump.arg("-dC").arg(elf))?, core))
    }

    fn parse(text: &str, core: Core) -> Self {
        let address = |text: &str| u32::from_str_radix(text.trim(), 16).ok();
        let function = |line: &str| {
            let (start, name) = line.strip_suffix(">:")?.split_once(" <")?;
            Some((address(start)?, name.to_owned()))
        };
        let instruction = |line: &str| {
            let (start, rest) = line.split_once(":\t")?;
            let mut fields = rest.split('\t');
            let digits = fields.next()?.bytes().filter(u8::is_ascii_hexdigit);
            let size = digits.count() as u32 / 2;
            let cycles = cost(core, fields.next()?, fields.next().unwrap_or(""));
            Some((address(start)?, Instruction { size, cycles }))
        };
        Self {
            instructions: text.lines().filter_map(instruction).collect(),
            functions: text.lines().filter_map(function).collect(),
            refill: match core {
                Core::M0Plus => 1,
                Core::M4F => 2,
            },
        }
    }

    /// Counts each call of the functions whose names contain `name`, callees included.
    ///
    /// They must be neither inlined nor tail-called. With no whole call there is no count.
    pub fn count(&self, trace: &[u32], name: &str) -> Result<Cycles> {
        let named = self
            .functions
            .iter()
            .filter(|(_, symbol)| symbol.contains(name));
        let entries: Vec<u32> = named.map(|&(address, _)| address).collect();
        let at = |address: u32| {
            let instruction = self.instructions.get(&address);
            instruction.with_context(|| format!("there is no instruction at {address:#x}"))
        };
        let mut calls = Vec::new();
        let mut open = None;
        for &[before, address, after] in trace.windows(3).filter_map(<[u32]>::first_chunk) {
            if open.is_none() && entries.contains(&address) {
                open = Some((before + at(before)?.size, 0));
            }
            if let Some((return_address, cycles)) = &mut open {
                let instruction = at(address)?;
                let branched = after != address + instruction.size;
                *cycles += instruction.cycles + self.refill * u64::from(branched);
                if after == *return_address {
                    calls.push(*cycles);
                    open = None;
                }
            }
        }
        ensure!(open.is_none(), "a call of {name} never returned");
        let extremes = calls.iter().min().zip(calls.iter().max());
        let (&best, &worst) =
            extremes.with_context(|| format!("{name} measures 0 cycles: it was never called"))?;
        Ok(Cycles { best, worst })
    }
}

/// The M0+ has the one-cycle multiplier.
fn cost(core: Core, mnemonic: &str, operands: &str) -> u64 {
    let is = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
    if core == Core::M0Plus && mnemonic == "bl" {
        2
    } else if core == Core::M0Plus && mnemonic == "pop" && operands.contains("pc") {
        2 + words_in_list(operands)
    } else if is(&["ldm", "stm", "push", "pop", "vldm", "vstm", "vpush", "vpop"]) {
        1 + words_in_list(operands)
    } else if is(&["vdiv", "vsqrt"]) {
        14
    } else if is(&["sdiv", "udiv"]) {
        7
    } else if is(&[
        "vmla", "vmls", "vnmla", "vnmls", "vfma", "vfms", "vfnma", "vfnms",
    ]) || is(&["ldrd", "strd"])
        || is(&["vldr", "vstr"]) && operands.starts_with('d')
    {
        3
    } else if is(&["ldr", "str", "vldr", "vstr"])
        || is(&["vmov"]) && operands.matches(',').count() >= 2
    {
        2
    } else {
        1
    }
}

/// For example, 3 in `{r4, r5, pc}` and 4 in `{d8-d9}`.
fn words_in_list(operands: &str) -> u64 {
    let list = operands.split(['{', '}']).nth(1).unwrap_or("");
    let number = |register: &str| register.get(1..)?.parse::<u64>().ok();
    let words = list.split(", ").map(|item| {
        let span = item.split_once('-');
        let span = span.and_then(|(first, last)| Some(number(last)? - number(first)? + 1));
        span.unwrap_or(1) * if item.starts_with('d') { 2 } else { 1 }
    });
    words.sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LISTING: &str = "\
00000100 <main>:
 100:\tf000 f87e \tbl\t200 <work>
 104:\te7fc      \tb.n\t100 <main>

00000200 <work>:
 200:\tb510      \tpush\t{r4, lr}
 202:\tee80 0a20 \tvdiv.f32\ts0, s0, s1
 206:\td1fc      \tbne.n\t202 <work+0x2>
 208:\tbd10      \tpop\t{r4, pc}
";

    #[test]
    fn instructions_cost_their_nominal_time() {
        let cases = [
            ("vmul.f32", "s0, s1, s2", 1),
            ("vmla.f32", "s0, s1, s2", 3),
            ("vsqrt.f32", "s0, s1", 14),
            ("udiv", "r0, r1, r2", 7),
            ("ldrb.w", "r0, [r1]", 2),
            ("strd", "r0, r1, [r2]", 3),
            ("vldr", "s0, [r1, #4]", 2),
            ("vldr", "d0, [r1]", 3),
            ("vmov", "r0, s0", 1),
            ("vmov", "r0, r1, d0", 2),
            ("vldmia", "r0!, {s9-s29}", 22),
            ("vpush", "{d8-d9}", 5),
            ("ldmia.w", "sp!, {r8, sl, fp, ip}", 5),
        ];
        for (mnemonic, operands, cycles) in cases {
            assert_eq!(
                cost(Core::M4F, mnemonic, operands),
                cycles,
                "{mnemonic} {operands}"
            );
        }
    }

    #[test]
    fn a_call_runs_from_entry_to_return_and_taken_branches_cost_more() {
        let once = [0x100, 0x200, 0x202, 0x206, 0x208, 0x104];
        let twice = [0x100, 0x200, 0x202, 0x206, 0x202, 0x206, 0x208, 0x104];
        let counted =
            Listing::parse(LISTING, Core::M4F).count(&[&twice[..], &once].concat(), "work");
        let best = 3 + 14 + 1 + (3 + 2);
        let worst = best + 14 + (1 + 2);
        assert_eq!(counted.unwrap(), Cycles { best, worst });
    }

    #[test]
    fn the_m0_plus_has_a_shorter_pipeline_but_slower_calls_and_returns() {
        let listing = Listing::parse(&LISTING.replace("vdiv.f32", "muls"), Core::M0Plus);
        let twice = [0x100, 0x200, 0x202, 0x206, 0x202, 0x206, 0x208, 0x104];
        let (push, taken, pop) = (3, 2, 5);
        let cycles = push + 1 + taken + 1 + 1 + pop;
        assert_eq!(listing.count(&twice, "work").unwrap().worst, cycles);
        assert_eq!(cost(Core::M0Plus, "bl", "200 <work>"), 2);
        assert_eq!(cost(Core::M0Plus, "bls.n", "200 <work>"), 1);
    }

    #[test]
    fn no_call_or_half_of_one_is_an_error() {
        let complaint = |trace: &[u32]| {
            let counted = Listing::parse(LISTING, Core::M4F).count(trace, "work");
            counted.unwrap_err().to_string()
        };
        assert!(complaint(&[]).contains("0 cycles"));
        assert!(complaint(&[0x104; 9]).contains("0 cycles"));
        assert!(complaint(&[0x100, 0x200, 0x202, 0x206]).contains("never returned"));
    }
}
