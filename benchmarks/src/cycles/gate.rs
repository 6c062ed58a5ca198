//! Fails the run when a count misses its target, or rises above the recorded one.

use anyhow::{Context, Result, ensure};
use celm_harness::root;
use std::collections::BTreeMap;

const RECORD: &str = "benchmarks/src/cycles/recorded.json";
const ALLOWED_RISE_PERCENT: u64 = 3;
const TARGETS: [(&str, u64); 13] = [
    ("m0_table_1", 45),
    ("m0_table_2", 80),
    ("m0_table_3", 190),
    ("m0_fixed_32", 1_250),
    ("m0_fixed_portable_32", 1_950),
    ("fixed_32", 620),
    ("fixed_32_jacobian", 1_150),
    ("fixed_300", 4_900),
    ("fixed_300_jacobian", 9_900),
    ("c_export_32", 1_450),
    ("values_300", 11_500),
    ("jacobian_300", 19_000),
    ("tick", 4_000),
];

/// Modelled cycles, by name.
pub type Counts = BTreeMap<String, u64>;

pub fn target(name: &str) -> Option<u64> {
    let found = TARGETS.iter().find(|(key, _)| *key == name);
    found.map(|&(_, target)| target)
}

pub fn record(counts: &Counts) -> Result<()> {
    let text = serde_json::to_string_pretty(counts)? + "\n";
    std::fs::write(root().join(RECORD), text).context(RECORD)
}

pub fn check(counts: &Counts) -> Result<()> {
    let text = std::fs::read_to_string(root().join(RECORD)).context(RECORD)?;
    for (name, _) in TARGETS {
        ensure!(counts.contains_key(name), "{name} was not measured");
    }
    compare(counts, &serde_json::from_str(&text).context(RECORD)?)
}

fn compare(counts: &Counts, recorded: &Counts) -> Result<()> {
    ensure!(
        counts.keys().eq(recorded.keys()),
        "{RECORD} lists other counts than were measured; run `cargo xtask cycles --record`"
    );
    for ((name, &count), &before) in counts.iter().zip(recorded.values()) {
        ensure!(count > 0, "{name} measures 0 cycles");
        ensure!(
            count * 100 <= before * (100 + ALLOWED_RISE_PERCENT),
            "{name} rose from {before} to {count} cycles, more than {ALLOWED_RISE_PERCENT}%. \
             If that is meant, run `cargo xtask cycles --record`"
        );
        if let Some(target) = target(name) {
            ensure!(
                count <= target,
                "{name} takes {count} cycles, over its target of {target}"
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rise_a_missed_target_and_a_missing_or_zero_count_are_red() {
        let tick = |cycles| Counts::from([("tick".into(), cycles)]);
        let complaint = |counts, before| compare(&counts, &tick(before)).unwrap_err().to_string();
        compare(&tick(1030), &tick(1000)).unwrap();
        assert!(complaint(tick(1031), 1000).contains("rose from 1000"));
        assert!(complaint(tick(4001), 4000).contains("target"));
        assert!(complaint(tick(0), 1000).contains("0 cycles"));
        assert!(complaint(Counts::new(), 1000).contains("other counts"));
    }
}
