//! Runs the library without the GIL, and turns its errors into exceptions.

use elm_host_trainer::{Error, ErrorKind, Result};
use pyo3::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

pyo3::import_exception!(celm._results, CelmError);
pyo3::import_exception!(celm._results, FileError);

const BETWEEN_LOOKS_AT_SIGNALS: Duration = Duration::from_millis(50);
/// As a program's main thread has, on which the command does this work.
const STACK_BYTES: usize = 8 << 20;

pub fn exception(error: Error) -> PyErr {
    match error.kind() {
        ErrorKind::Io => FileError::new_err(error.to_string()),
        _ => refusal(error),
    }
}

pub fn refusal(message: impl ToString) -> PyErr {
    CelmError::new_err(message.to_string())
}

pub fn time_limit(seconds: f64) -> PyResult<Duration> {
    let is_valid = (0.0..=1e9).contains(&seconds);
    let limit = is_valid.then(|| Duration::from_secs_f64(seconds));
    limit.ok_or_else(|| refusal("`time_limit_s` must be a number of seconds, from 0 to 1e9"))
}

/// Does `work` on one thread for each core. Ctrl-C raises at once, and abandons the work.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> PyResult<T> {
    run_on(py, None, work)
}

/// As [`run`], with a number of threads.
pub fn run_on<T: Send + 'static>(
    py: Python<'_>,
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let cancelled = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&cancelled);
    // Never the global pool: a process that `multiprocessing` forks would have none of its threads.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .stack_size(STACK_BYTES)
        .start_handler(move |_| celm_base::cancel::watch(Arc::clone(&flag)))
        .build()
        .map_err(|cause| refusal(format!("cannot start threads: {cause}")))?;
    let (sender, mut receiver) = mpsc::channel();
    pool.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(work))));
    loop {
        let waiting = &mut receiver;
        if let Ok(ending) = py.detach(move || waiting.recv_timeout(BETWEEN_LOOKS_AT_SIGNALS)) {
            let result = ending.unwrap_or_else(|panic| resume_unwind(panic));
            return result.map_err(exception);
        }
        py.check_signals()
            .inspect_err(|_| cancelled.store(true, Ordering::Relaxed))?;
    }
}
