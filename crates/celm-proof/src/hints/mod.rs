//! Guesses that make a proof quicker. No bound rests on them: a bad one only costs time.

pub mod descent;
pub mod multipliers;
