//! A lookup table with integer nodes.
