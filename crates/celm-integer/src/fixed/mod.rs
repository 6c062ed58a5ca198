//! The network in integer arithmetic.
