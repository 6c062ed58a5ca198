//! The checks of the fuzz targets, on seeded mutations of their seeds.

#[path = "../../fuzz/src/lib.rs"]
mod checks;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const MUTANTS: usize = 4000;

fn mutant(seeds: &[Vec<u8>], random: &mut impl Rng) -> Vec<u8> {
    let mut bytes = seeds.choose(random).unwrap().clone();
    for _ in 0..random.random_range(1..=3) {
        let start = random.random_range(0..=bytes.len());
        let end = bytes.len().min(start + random.random_range(0..6));
        let donor = seeds.choose(random).unwrap();
        let replacement = match random.random_range(0..5) {
            0 => Vec::new(),
            1 => (start..end).map(|_| random.random()).collect(),
            2 => bytes[start..end].iter().map(|byte| byte ^ 1).collect(),
            3 => bytes[start..end].repeat(random.random_range(2..40)),
            _ => donor
                .iter()
                .skip(random.random_range(0..donor.len()))
                .take(random.random_range(1..20))
                .copied()
                .collect(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

fn survives_mutation(name: &str) {
    let target = checks::TARGETS
        .into_iter()
        .find(|target| target.name == name)
        .unwrap();
    let seeds = (target.seeds)();
    for seed in &seeds {
        assert!((target.check)(seed), "refused: {}", seed.escape_ascii());
    }
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let is_accepted = |bytes: &Vec<u8>| {
        std::panic::catch_unwind(|| (target.check)(bytes))
            .unwrap_or_else(|_| panic!("on {}", bytes.escape_ascii()))
    };
    let accepted = (0..MUTANTS)
        .map(|_| mutant(&seeds, &mut random))
        .filter(is_accepted)
        .count();
    // Both outcomes must be common, or the mutations test little.
    assert!(
        (MUTANTS / 50..MUTANTS - MUTANTS / 50).contains(&accepted),
        "{accepted} accepted"
    );
}

#[test]
fn specs() {
    survives_mutation("spec");
}

#[test]
fn constraints() {
    survives_mutation("constraint");
}

#[test]
fn data_files() {
    survives_mutation("csv");
}

#[test]
fn model_files() {
    survives_mutation("model");
}

#[test]
fn serial_frames() {
    survives_mutation("frame");
}
