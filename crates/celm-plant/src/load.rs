//! A weight that hangs from the segment and keeps changing, and the cell that measures it. Newtons.

use crate::noise::Noise;
use crate::segment::counts;
use elm_embedded::control::TICK_HZ;

const HEAVIEST: f32 = 40.0;
/// Each period starts with a ramp to a new random weight, and then holds it.
const PERIOD_TICKS: u32 = 6 * TICK_HZ;
const SLOW_PERIOD_TICKS: u32 = 60 * TICK_HZ;
const RAMP_TICKS: u32 = 2 * TICK_HZ;
const CELL_SPAN: (f32, f32) = (-10.0, 50.0);
const CELL_NOISE: f32 = 0.1;

/// A load of 0 to 40 N that keeps moving to new levels.
#[derive(Clone, Debug)]
pub struct ChangingLoad {
    from: f32,
    to: f32,
    tick: u32,
    noise: Noise,
}

impl ChangingLoad {
    /// It starts at zero. `seed` chooses the levels and the cell's noise.
    #[must_use]
    pub fn new(seed: u32) -> Self {
        Self {
            from: 0.0,
            to: 0.0,
            tick: 0,
            // Not the stream of the length sensors.
            noise: Noise::new(!seed),
        }
    }

    /// Advances one tick, and returns the load. It changes every six seconds.
    pub fn step(&mut self) -> f32 {
        self.advance(PERIOD_TICKS)
    }

    /// As [`Self::step`], but it changes once a minute, so that the segment can settle under it.
    pub fn step_slowly(&mut self) -> f32 {
        self.advance(SLOW_PERIOD_TICKS)
    }

    fn advance(&mut self, period: u32) -> f32 {
        if self.tick == 0 {
            (self.from, self.to) = (self.to, HEAVIEST * self.noise.uniform().abs());
        }
        let share = (self.tick as f32 / RAMP_TICKS as f32).min(1.0);
        self.tick = Some(self.tick + 1)
            .filter(|&next| next < period)
            .unwrap_or(0);
        self.from + (self.to - self.from) * share * share * (3.0 - 2.0 * share)
    }

    /// What the load cell's converter reads at `load`.
    pub fn reading(&mut self, load: f32) -> f32 {
        counts(load + CELL_NOISE * self.noise.gaussian(), CELL_SPAN)
    }
}
