//! Input counts for the headers of the integer formats.

use rand::{Rng, SeedableRng};

/// `count` seeded rows of `inputs` counts. Up to eight corners come first, and after them one count
/// in eight is at an end, or below 1,024.
pub fn points(inputs: usize, count: usize) -> Vec<u16> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let along = |place: usize| match (place / inputs, random.random_range(0..24)) {
        (corner @ 0..8, _) => [0, u16::MAX][corner >> (place % inputs) & 1],
        (_, 0) => 0,
        (_, 1) => u16::MAX,
        (_, 2) => random.random_range(0..1024),
        _ => random.random(),
    };
    (0..inputs * count).map(along).collect()
}

/// Counts as firmware stores them.
pub fn to_bytes(counts: &[u16]) -> Vec<u8> {
    let bytes = counts.iter().flat_map(|count| count.to_le_bytes());
    bytes.collect()
}
