//! Times a whole process, from its start to its end, and watches its memory.

use anyhow::{Context, Result, ensure};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const LOOK_EVERY: Duration = Duration::from_millis(4);

pub struct Measured {
    pub seconds: f64,
    /// The most resident memory, where the system says.
    pub megabytes: Option<f64>,
    /// What the process printed.
    pub json: serde_json::Value,
}

/// Linux's high-water mark, which holds any peak between two looks.
fn peak_megabytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024e-6)
}

pub fn measure(command: &mut Command) -> Result<Measured> {
    let start = Instant::now();
    let child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let child = child.with_context(|| format!("cannot start {command:?}"))?;
    let (process, has_ended) = (child.id(), AtomicBool::new(false));
    let (output, seconds, megabytes) = std::thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            let mut peak = None;
            while !has_ended.load(Ordering::Relaxed) {
                peak = peak_megabytes(process).or(peak);
                std::thread::sleep(LOOK_EVERY);
            }
            peak
        });
        let output = child.wait_with_output();
        let seconds = start.elapsed().as_secs_f64();
        has_ended.store(true, Ordering::Relaxed);
        (output, seconds, watcher.join().ok().flatten())
    });
    let output = output?;
    ensure!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(Measured {
        seconds,
        megabytes,
        json: serde_json::from_slice(&output.stdout)?,
    })
}
