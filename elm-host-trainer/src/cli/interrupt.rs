//! Ctrl-C ends celm at once, except while it writes files.

use std::sync::{Mutex, PoisonError};

/// What a shell reports for Ctrl-C.
const INTERRUPTED: i32 = 130;

static WRITING: Mutex<()> = Mutex::new(());

/// Runs `write` to its end, so that no temporary file stays and a report matches its model.
pub fn deferred<T>(write: impl FnOnce() -> T) -> T {
    let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
    // Set only now: until there is something to protect, signals do what the shell arranged.
    // Failure means that it is set already, or that only a temporary file is at stake.
    let _ = ctrlc::set_handler(|| {
        let _finished = WRITING.lock();
        std::process::exit(INTERRUPTED);
    });
    write()
}
