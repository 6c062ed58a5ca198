//! Abandons long work whose result nobody waits for, as after Ctrl-C in a Python notebook.
//!
//! The work unwinds, so no half-finished result can be mistaken for a finished one.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static FLAG: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// Makes this thread obey `flag`, for the rest of its life.
pub fn watch(flag: Arc<AtomicBool>) {
    FLAG.with(|own| _ = own.set(flag));
}

/// Unwinds, with no message, if this thread watches a flag that is set.
pub fn checkpoint() {
    if FLAG.with(|own| own.get().is_some_and(|flag| flag.load(Ordering::Relaxed))) {
        std::panic::resume_unwind(Box::new("cancelled"));
    }
}
