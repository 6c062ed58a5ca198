//! The coordinates of the rounded network: for each input, the signed word that its weights multiply.

use crate::Input;
use celm_proof::interval::Interval;
use elm_embedded::fixed::network::{lift, word};

/// The size of the lowest word, which count 0 gives. No word is larger.
pub const HALF: f64 = 32768.0;

/// An input is exactly `offset + step * (word + HALF)`.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub offset: f64,
    pub step: f64,
    /// The word of the largest count.
    pub top: f64,
}

impl Axis {
    pub fn new(input: &Input) -> Self {
        let lift = lift(input.max_count);
        Self {
            offset: input.offset,
            // A power of two divides exactly.
            step: input.scale / f64::from(1 << lift),
            top: word(input.max_count, lift).into(),
        }
    }

    pub fn words(self) -> [f64; 2] {
        [-HALF, self.top]
    }

    /// The input at word 0.
    pub fn origin(self) -> Interval {
        Interval::point(self.offset) + Interval::point(self.step * HALF)
    }

    pub fn words_per_unit(self) -> Interval {
        let nearest = self.step.recip();
        Interval::new(nearest.next_down(), nearest.next_up())
    }
}
