//! Three coupled bellows with dead time, lags, dry friction and creep. Metres, mbar and seconds.

use crate::noise::Noise;
use elm_embedded::control::TICK_SECONDS;

/// The supply: the regulators cannot deliver more.
pub const FULL_PRESSURE: f32 = 800.0;
const REGULATOR_SPAN: f32 = 1000.0;
const DELAY_TICKS: usize = 5;
const PRESSURE_LAG: f32 = 0.15;
/// As a fraction of full pressure.
const FRICTION: f32 = 0.055;
/// A newton of load stretches each bellows as this fraction of full pressure does.
const PULL_PER_NEWTON: f32 = 0.005;
const CREEP: f32 = 0.09;
const CREEP_LAG: f32 = 5.0;
const STIFFENING: f32 = 2.0;
const SHORTEST: f32 = 0.1577;
const STROKE: f32 = 0.1686;
const LENGTH_LAG: f32 = 0.5;
const SENSOR_LAG: f32 = 0.1;
const NOISE: f32 = 1.01e-3;
const SENSOR_SPAN: (f32, f32) = (0.10, 0.40);
const FULL_READING: f32 = 4095.0;

/// What a regulator is asked for at a duty from 0 to 1.
#[must_use]
pub fn pressure_at_duty(duty: f32) -> f32 {
    duty * REGULATOR_SPAN
}

/// The counts of a 12-bit converter.
#[must_use]
pub fn reading_at_length(length: f32) -> f32 {
    counts(length, SENSOR_SPAN)
}

pub(crate) fn counts(value: f32, (lowest, highest): (f32, f32)) -> f32 {
    let fraction = (value - lowest) / (highest - lowest);
    libm::roundf(fraction.clamp(0.0, 1.0) * FULL_READING)
}

/// The lengths at these fractions of full pressure, with no friction or creep.
#[must_use]
pub fn settled_lengths(loads: [f32; 3]) -> [f32; 3] {
    lengths_at_strains(loads.map(strain))
}

fn strain(load: f32) -> f32 {
    let curve = libm::tanhf(STIFFENING * load * libm::sqrtf(load)) / libm::tanhf(STIFFENING);
    0.7 * curve + 0.3 * load
}

fn lengths_at_strains(strains: [f32; 3]) -> [f32; 3] {
    let mean = strains.iter().sum::<f32>() / 3.0;
    let shape = |strain| mean + 0.75 * (strain - mean) * (1.25 - 0.6 * mean);
    strains.map(|strain| SHORTEST + STROKE * shape(strain))
}

/// A first-order lag, exact for an input that is constant over each tick.
#[derive(Clone, Debug)]
struct Lag {
    share: f32,
    outputs: [f32; 3],
}

impl Lag {
    fn new(seconds: f32, start: f32) -> Self {
        Self {
            share: -libm::expm1f(-TICK_SECONDS / seconds),
            outputs: [start; 3],
        }
    }

    fn follow(&mut self, inputs: [f32; 3]) -> [f32; 3] {
        for (output, input) in self.outputs.iter_mut().zip(inputs) {
            *output += self.share * (input - *output);
        }
        self.outputs
    }
}

/// The segment, with its regulators and sensors.
#[derive(Clone, Debug)]
pub struct Segment {
    /// The commands on their way, oldest first, as fractions of full pressure.
    delayed: [[f32; 3]; DELAY_TICKS],
    pressure: Lag,
    /// The pressure that the bellows have yielded to, which friction keeps behind.
    held: [f32; 3],
    memory: Lag,
    length: Lag,
    sensor: Lag,
    measured: [f32; 3],
    noise: Noise,
}

impl Segment {
    /// Vented and at rest. `seed` chooses the sensors' noise.
    #[must_use]
    pub fn new(seed: u32) -> Self {
        Self {
            delayed: [[0.0; 3]; DELAY_TICKS],
            pressure: Lag::new(PRESSURE_LAG, 0.0),
            held: [0.0; 3],
            memory: Lag::new(CREEP_LAG, 0.0),
            length: Lag::new(LENGTH_LAG, SHORTEST),
            sensor: Lag::new(SENSOR_LAG, SHORTEST),
            measured: [SHORTEST; 3],
            noise: Noise::new(seed),
        }
    }

    /// Advances one tick, with these pressures commanded.
    pub fn step(&mut self, commands: [f32; 3]) {
        self.step_loaded(commands, 0.0);
    }

    /// As [`Self::step`], with a load of `newtons` hanging from the segment.
    pub fn step_loaded(&mut self, commands: [f32; 3], newtons: f32) {
        let arrived = self.delayed[0];
        self.delayed.copy_within(1.., 0);
        self.delayed[DELAY_TICKS - 1] = commands.map(|p| (p / FULL_PRESSURE).clamp(0.0, 1.0));
        for (held, pressure) in self.held.iter_mut().zip(self.pressure.follow(arrived)) {
            let pressure = pressure + PULL_PER_NEWTON * newtons;
            *held = held.max(pressure - FRICTION).min(pressure + FRICTION);
        }
        let memory = self.memory.follow(self.held);
        let load = |i: usize| (1.0 - CREEP) * self.held[i] + CREEP * memory[i];
        let strains = core::array::from_fn(|i| strain(load(i)));
        let sensed = self
            .sensor
            .follow(self.length.follow(lengths_at_strains(strains)));
        self.measured = core::array::from_fn(|i| {
            sensed[i] + NOISE * (0.5 + strains[i]) * self.noise.gaussian()
        });
    }

    /// The true lengths.
    #[must_use]
    pub fn lengths(&self) -> [f32; 3] {
        self.length.outputs
    }

    /// The lengths as the sensors show them: lagged and noisy.
    #[must_use]
    pub fn measured(&self) -> [f32; 3] {
        self.measured
    }
}
