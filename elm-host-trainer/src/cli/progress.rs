//! One line that shows what long work is doing, on a terminal only.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// Work that ends sooner shows nothing.
const REDRAW: Duration = Duration::from_millis(250);
const WIDTH: usize = 40;

/// Runs `work`, which may rename its step. The line is gone before this returns.
pub fn show<T>(step: &str, work: impl FnOnce(&(dyn Fn(String) + Sync)) -> T) -> T {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    if !std::io::stderr().is_terminal() || is_dumb {
        return work(&drop);
    }
    std::thread::scope(|scope| {
        let (sender, steps) = channel();
        scope.spawn(move || draw(step.to_owned(), &steps));
        work(&|step| drop(sender.send(step)))
    })
}

fn draw(mut step: String, steps: &Receiver<String>) {
    let start = Instant::now();
    let write = |line: &str| drop(write!(std::io::stderr(), "\r{line:WIDTH$}\r"));
    loop {
        match steps.recv_timeout(REDRAW) {
            Ok(next) => step = next,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if start.elapsed() >= REDRAW {
            write(&format!("  {step}... {} s", start.elapsed().as_secs()));
        }
    }
    if start.elapsed() >= REDRAW {
        write("");
    }
}
