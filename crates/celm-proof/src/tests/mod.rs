//! Each bound against arithmetic that shares nothing with it: exact rationals, or 256 bits.

mod cells;
mod enclosures;
mod exact;
mod intervals;
mod log_scales;
mod online;
mod polynomials;
mod random;
mod rounding;
mod searches;
mod sigmoids;
mod verdicts;
mod written_bounds;
