//! The set-point over time: quintics that join waypoints with no jump in rate or acceleration.

use super::{Refusal, TICK_SECONDS};
use crate::rig::Limits;
use heapless::Deque;
use serde::{Deserialize, Serialize};

/// How many waypoints a controller holds, the one it is heading for included.
pub const QUEUE_LENGTH: usize = 8;

/// An f32 clock still resolves a tick to about 1% after this many seconds.
const LONGEST_SECONDS: f32 = 3600.0;
/// The peak speed of a quintic from rest to rest, in distance / duration.
const PEAK_SPEED: f32 = 1.875;
/// Its peak acceleration, in distance / duration²: 10 / √3.
const PEAK_ACCELERATION: f32 = 5.773_503;

/// Where one channel should be, and how it should be moving.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct SetPoint {
    /// The length.
    pub length: f32,
    /// Its change per second.
    pub rate: f32,
    /// The rate's change per second.
    pub acceleration: f32,
}

impl SetPoint {
    /// Standing still at `length`.
    #[must_use]
    pub const fn at_rest(length: f32) -> Self {
        Self {
            length,
            rate: 0.0,
            acceleration: 0.0,
        }
    }

    pub(super) fn is_finite(&self) -> bool {
        self.length.is_finite() && self.rate.is_finite() && self.acceleration.is_finite()
    }
}

/// A polynomial in seconds, lowest power first.
#[derive(Clone, Copy, Debug)]
struct Quintic([f32; 6]);

impl Quintic {
    fn joining(from: SetPoint, to: SetPoint, seconds: f32) -> Self {
        // What is left to make up, after coasting at the starting rate and acceleration.
        let coasted = (from.rate + 0.5 * from.acceleration * seconds) * seconds;
        let length = (to.length - from.length) - coasted;
        let rate = (to.rate - from.rate - from.acceleration * seconds) * seconds;
        let acceleration = (to.acceleration - from.acceleration) * seconds * seconds;
        let cube = seconds * seconds * seconds;
        Self([
            from.length,
            from.rate,
            0.5 * from.acceleration,
            (10.0 * length - 4.0 * rate + 0.5 * acceleration) / cube,
            (-15.0 * length + 7.0 * rate - acceleration) / (cube * seconds),
            (6.0 * length - 3.0 * rate + 0.5 * acceleration) / (cube * seconds * seconds),
        ])
    }

    /// Horner's rule, carrying two derivatives.
    #[inline]
    fn at(&self, t: f32) -> SetPoint {
        let [c0, c1, c2, c3, c4, c5] = self.0;
        let v4 = c5 * t + c4;
        let (v3, d3) = (v4 * t + c3, c5 * t + v4);
        let (v2, d2, h2) = (v3 * t + c2, d3 * t + v3, c5 * t + d3);
        let (v1, d1, h1) = (v2 * t + c1, d2 * t + v2, h2 * t + d2);
        SetPoint {
            length: v1 * t + c0,
            rate: d1 * t + v1,
            acceleration: 2.0 * (h1 * t + d1),
        }
    }
}

#[derive(Clone, Debug)]
struct Leg<const CHANNELS: usize> {
    curves: [Quintic; CHANNELS],
    seconds: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Profile<const CHANNELS: usize> {
    legs: Deque<Leg<CHANNELS>, QUEUE_LENGTH>,
    /// Seconds into the first leg.
    elapsed: f32,
    /// Where the last leg ends.
    end: [SetPoint; CHANNELS],
}

impl<const CHANNELS: usize> Profile<CHANNELS> {
    pub(super) fn resting_at(lengths: [f32; CHANNELS]) -> Self {
        Self {
            legs: Deque::new(),
            elapsed: 0.0,
            end: lengths.map(SetPoint::at_rest),
        }
    }

    pub(super) fn queued(&self) -> usize {
        self.legs.len()
    }

    /// Appends a leg that reaches `waypoint` in `seconds`.
    pub(super) fn push(
        &mut self,
        waypoint: [SetPoint; CHANNELS],
        seconds: f32,
    ) -> Result<(), Refusal> {
        if !(TICK_SECONDS..=LONGEST_SECONDS).contains(&seconds) {
            return Err(Refusal::Duration);
        }
        let mut curves = [Quintic([0.0; 6]); CHANNELS];
        for ((curve, from), to) in curves.iter_mut().zip(self.end).zip(waypoint) {
            *curve = Quintic::joining(from, to, seconds);
        }
        let leg = Leg { curves, seconds };
        self.legs.push_back(leg).or(Err(Refusal::QueueFull))?;
        self.end = waypoint;
        Ok(())
    }

    /// Replaces the queue by one smooth leg from the present set-point to rest at `target`.
    pub(super) fn move_to(
        &mut self,
        target: [f32; CHANNELS],
        limits: &Limits,
    ) -> Result<(), Refusal> {
        let now = self.now();
        let mut seconds = TICK_SECONDS;
        for (from, to) in now.iter().zip(target) {
            let distance = (to - from.length).abs();
            let braking = 2.0 * from.rate.abs() / limits.acceleration;
            let speeding_up = libm::sqrtf(PEAK_ACCELERATION * distance / limits.acceleration);
            let cruising = PEAK_SPEED * distance / limits.speed;
            seconds = seconds.max(braking + speeding_up.max(cruising));
        }
        if seconds > LONGEST_SECONDS {
            return Err(Refusal::Duration);
        }
        self.legs.clear();
        (self.elapsed, self.end) = (0.0, now);
        self.push(target.map(SetPoint::at_rest), seconds)
    }

    /// The set-point `seconds` later. If the queue runs dry, it stands still at the last waypoint.
    #[inline]
    pub(super) fn advance(&mut self, seconds: f32) -> [SetPoint; CHANNELS] {
        self.elapsed += seconds;
        while let Some(leg) = self.legs.front()
            && self.elapsed >= leg.seconds
        {
            self.elapsed -= leg.seconds;
            self.legs.pop_front();
        }
        if self.legs.is_empty() {
            self.elapsed = 0.0;
            for end in &mut self.end {
                *end = SetPoint::at_rest(end.length);
            }
        }
        self.now()
    }

    #[inline]
    fn now(&self) -> [SetPoint; CHANNELS] {
        let mut now = self.end;
        if let Some(leg) = self.legs.front() {
            for (point, curve) in now.iter_mut().zip(&leg.curves) {
                *point = curve.at(self.elapsed);
            }
        }
        now
    }
}
