//! Averages ticks into samples, and falls quiet soon after the host does.

use super::{CHANNELS, Request, Sample};
use crate::control::{Controller, TICK_HZ};

#[derive(Clone, Debug, Default)]
pub(super) struct Sampler {
    every: u8,
    ticks_left: u32,
    count: u8,
    means: Sample,
}

impl Sampler {
    pub(super) fn renew(&mut self, request: &Request) {
        if request.sample_every != self.every || self.ticks_left == 0 {
            (self.every, self.count) = (request.sample_every, 0);
        }
        self.ticks_left = u32::from(request.wait) + TICK_HZ;
    }

    pub(super) fn add<const NEURONS: usize>(
        &mut self,
        tick: u32,
        controller: &Controller<'_, CHANNELS, NEURONS>,
    ) -> Option<Sample> {
        self.ticks_left = self.ticks_left.checked_sub(1).filter(|_| self.every > 0)?;
        if self.count == 0 {
            self.means = Sample::default();
        }
        self.count += 1;
        let (means, snapshot) = (&mut self.means, controller.snapshot());
        // A running mean, unlike a sum, returns a constant signal exactly.
        for (means, values) in [
            (&mut means.lengths[..], &snapshot.lengths[..]),
            (&mut means.set_points, &snapshot.set_points),
            (&mut means.errors, &snapshot.errors),
            (&mut means.pressures, &snapshot.pressures),
            (&mut means.measured, &controller.measurements().values),
        ] {
            for (mean, value) in means.iter_mut().zip(values) {
                *mean += (value - *mean) / f32::from(self.count);
            }
        }
        means.flags |= snapshot.flags;
        means.tick = tick;
        if self.count < self.every {
            return None;
        }
        self.count = 0;
        Some(self.means)
    }
}
