//! Reports progress and keeps the time of each phase.

use serde::Serialize;
use std::time::{Duration, Instant};

/// A step of training. It displays as a few words for a progress line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// Reading the data.
    Reading,
    /// Drawing the pool of neurons.
    HiddenLayer,
    /// Summing products of features over the rows.
    Gram,
    /// Choosing and refining neurons, and choosing the ridge.
    Selection,
    /// Measuring errors on held-out rows.
    Validation,
    /// Fitting the read-out under the constraints.
    ReadOut,
    /// Proving the constraints.
    Proof,
    /// Choosing the play operators of `[memory]`.
    Memory,
}

impl std::fmt::Display for Phase {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Reading => "reading the data",
            Self::HiddenLayer => "drawing neurons",
            Self::Gram => "summing the rows",
            Self::Selection => "choosing neurons",
            Self::Validation => "measuring errors",
            Self::ReadOut => "fitting and proving",
            Self::Proof => "proving",
            Self::Memory => "choosing the memory",
        })
    }
}

/// The wall time of one phase.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// What was done.
    pub phase: Phase,
    /// How long it took in all.
    pub seconds: f64,
}

pub struct Clock<'a> {
    progress: Option<&'a (dyn Fn(Phase) + Sync)>,
    pub timings: Vec<Timing>,
    /// Whether time, and no count, ended the search or a proof, so that more may give a better model.
    pub(crate) was_cut: bool,
}

impl<'a> Clock<'a> {
    pub fn new(progress: Option<&'a (dyn Fn(Phase) + Sync)>) -> Self {
        Self {
            progress,
            timings: Vec::new(),
            was_cut: false,
        }
    }

    pub fn time<T>(&mut self, phase: Phase, work: impl FnOnce() -> T) -> T {
        celm_base::cancel::checkpoint();
        if let Some(progress) = self.progress {
            progress(phase);
        }
        let start = Instant::now();
        let result = work();
        self.add(phase, start.elapsed().as_secs_f64());
        result
    }

    /// Whether `moment` has come. The caller then leaves work undone, which is noted.
    pub(crate) fn cuts_at(&mut self, moment: Instant) -> bool {
        let has_come = Instant::now() >= moment;
        self.was_cut |= has_come;
        has_come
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
