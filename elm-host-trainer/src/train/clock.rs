//! Reports progress and keeps the time of each phase.

use super::{Phase, Timing};
use std::time::{Duration, Instant};

pub(super) struct Clock<'a> {
    progress: Option<&'a (dyn Fn(Phase) + Sync)>,
    pub timings: Vec<Timing>,
}

impl<'a> Clock<'a> {
    pub fn new(progress: Option<&'a (dyn Fn(Phase) + Sync)>) -> Self {
        Self {
            progress,
            timings: Vec::new(),
        }
    }

    pub fn time<T>(&mut self, phase: Phase, work: impl FnOnce() -> T) -> T {
        if let Some(progress) = self.progress {
            progress(phase);
        }
        let start = Instant::now();
        let result = work();
        self.add(phase, start.elapsed().as_secs_f64());
        result
    }

    /// Books a part of one phase's time under another.
    pub fn transfer(&mut self, time: Duration, from: Phase, to: Phase) {
        self.add(from, -time.as_secs_f64());
        self.add(to, time.as_secs_f64());
    }

    fn add(&mut self, phase: Phase, seconds: f64) {
        match self.timings.iter_mut().find(|timing| timing.phase == phase) {
            Some(timing) => timing.seconds = (timing.seconds + seconds).max(0.0),
            None => self.timings.push(Timing { phase, seconds }),
        }
    }
}

/// The instant `limit` from now, or in a year if that is sooner.
pub(super) fn deadline(limit: Duration) -> Instant {
    Instant::now() + limit.min(Duration::from_secs(365 * 86_400))
}
