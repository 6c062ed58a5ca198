//! The kernel against f64 arithmetic and at its edges, the on-line check, and bad model files.

mod accuracy;
mod bad_files;
mod check;
mod edges;
mod network;
