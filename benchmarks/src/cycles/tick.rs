//! The cycles of a whole control tick, in the application itself.

use super::timing::Listing;
use crate::control_loop::worst_case::{TICK_FUNCTION, trace};
use anyhow::Result;
use elm_host_trainer::Model;

pub fn measure(model: &Model) -> Result<u64> {
    let (elf, addresses) = trace(model)?;
    Ok(Listing::of(&elf)?.count(&addresses, TICK_FUNCTION)?.worst)
}
