//! A controller wired to the simulated segment through mock pins.

use crate::models;
use celm_plant::ChangingLoad;
use elm_embedded::ModelFile;
use elm_embedded::control::{Sensors, State, TICK_SECONDS, Valves};
use elm_embedded::rig::Record;
use elm_host_trainer::Model;
use elm_host_trainer::device::{RIG_TEMPLATE, RigFile};
use embedded_hal::{digital, pwm};
use simulation::{Segment, pressure_at_duty, reading_at_length};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::Relaxed};

pub type Controller = elm_embedded::control::Controller<'static, 3, 32>;

pub const MIDDLE: [f32; 3] = [0.24; 3];

/// A PWM channel, or with a `full` of 1 an output pin. Clones share the pin.
#[derive(Clone)]
pub struct Pin {
    full: u16,
    level: Arc<AtomicU16>,
    broken: Arc<AtomicBool>,
}

impl Pin {
    /// It starts fully on, so that a test sees who turns it off.
    pub fn new(full: u16) -> Self {
        Self {
            full,
            level: Arc::new(full.into()),
            broken: Arc::default(),
        }
    }

    pub fn level(&self) -> u16 {
        self.level.load(Relaxed)
    }

    pub fn break_down(&self) {
        self.broken.store(true, Relaxed);
    }

    fn set<Error>(&self, level: u16, error: Error) -> Result<(), Error> {
        assert!(level <= self.full);
        if self.broken.load(Relaxed) {
            return Err(error);
        }
        self.level.store(level, Relaxed);
        Ok(())
    }
}

impl pwm::ErrorType for Pin {
    type Error = pwm::ErrorKind;
}

impl pwm::SetDutyCycle for Pin {
    fn max_duty_cycle(&self) -> u16 {
        self.full
    }

    fn set_duty_cycle(&mut self, duty: u16) -> Result<(), Self::Error> {
        self.set(duty, pwm::ErrorKind::Other)
    }
}

impl digital::ErrorType for Pin {
    type Error = digital::ErrorKind;
}

impl digital::OutputPin for Pin {
    fn set_low(&mut self) -> Result<(), Self::Error> {
        self.set(0, digital::ErrorKind::Other)
    }

    fn set_high(&mut self) -> Result<(), Self::Error> {
        self.set(1, digital::ErrorKind::Other)
    }
}

/// What a tick is given, which a test may tamper with.
pub struct Inputs {
    pub seconds: f32,
    pub emergency_stop: bool,
    pub readings: Option<[f32; 3]>,
    pub measured: Option<[f32; 2]>,
}

impl Sensors<3> for Inputs {
    fn read(&mut self) -> Option<[f32; 3]> {
        self.readings
    }

    fn read_measured(&mut self) -> Option<[f32; 2]> {
        self.measured
    }
}

/// The default rig file, cut to `channels` channels, with each `(from, to)` replaced.
pub fn rig_text(channels: usize, edits: &[(&str, &str)]) -> String {
    let mut text = RIG_TEMPLATE.to_owned();
    for number in channels + 1..=3 {
        let start = text
            .find(&format!("[[channel]]\nlength = \"l{number}\""))
            .unwrap();
        let length = text[start..].find("\n\n").unwrap();
        text.replace_range(start..start + length, "");
        text = text.replace(&format!("\"d(p{number}, l{number}) >= 2000\","), "");
    }
    for (from, to) in edits {
        assert!(text.contains(from), "{from}");
        text = text.replace(from, to);
    }
    text
}

pub fn rig_file(channels: usize, edits: &[(&str, &str)]) -> RigFile {
    RigFile::parse(&rig_text(channels, edits)).unwrap()
}

pub struct Bench {
    pub controller: Controller,
    /// The rig record that it booted from.
    pub record: &'static [u8],
    pub segment: Segment,
    pub load: Option<ChangingLoad>,
    pub regulators: [Pin; 3],
    pub enable: Pin,
    valves: Valves<Pin, Pin, 3>,
}

impl Bench {
    /// Boots from a flash image as the firmware does, and runs one tick.
    pub fn new(rig: &RigFile, model: Option<&Model>) -> Self {
        let image = rig.image(model).unwrap().leak();
        let (record, rest) = Record::decode(image).unwrap();
        let mut controller = Controller::default();
        controller.set_record(record).unwrap();
        if model.is_some() {
            controller
                .load(&ModelFile::parse_prefix(rest).unwrap())
                .unwrap();
        }
        let (regulators, enable) = ([4000; 3].map(Pin::new), Pin::new(1));
        let mut bench = Self {
            controller,
            record: &image[..image.len() - rest.len()],
            segment: Segment::new(0),
            load: None,
            valves: Valves::new(regulators.clone(), enable.clone()).unwrap(),
            regulators,
            enable,
        };
        assert!(bench.is_safe());
        bench.run(1);
        assert_eq!(bench.controller.state(), State::Disabled);
        bench
    }

    /// Settled at [`MIDDLE`] under the trained model.
    pub fn tracking(edits: &[(&str, &str)]) -> Self {
        let mut bench = Self::new(&rig_file(3, edits), Some(&models::EXAMPLE));
        bench.controller.move_to(MIDDLE).unwrap();
        bench.run(1000);
        assert_eq!(bench.controller.state(), State::Tracking);
        assert!(bench.enable.level() == 1 && bench.regulators.iter().all(|pin| pin.level() > 0));
        bench
    }

    pub fn is_safe(&self) -> bool {
        self.enable.level() == 0 && self.regulators.iter().all(|pin| pin.level() == 0)
    }

    /// One tick, in which the host is not heard.
    pub fn tick(&mut self, tamper: impl FnOnce(&mut Inputs)) {
        let duty = |pin: &Pin| f32::from(pin.level() * self.enable.level()) / f32::from(pin.full);
        let pressures = self.regulators.each_ref().map(duty).map(pressure_at_duty);
        let newtons = self.load.as_mut().map_or(0.0, ChangingLoad::step);
        self.segment.step_loaded(pressures, newtons);
        let mut inputs = Inputs {
            seconds: TICK_SECONDS,
            emergency_stop: false,
            readings: Some(self.segment.measured().map(reading_at_length)),
            measured: self.load.as_mut().map(|load| [load.reading(newtons), 0.0]),
        };
        tamper(&mut inputs);
        self.controller.tick(
            inputs.seconds,
            inputs.emergency_stop,
            &mut inputs,
            &mut self.valves,
        );
    }

    pub fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.controller.keep_alive();
            self.tick(|_| ());
        }
    }

    /// The largest distance of a true length from `target`.
    pub fn distance_to(&self, target: &[f32]) -> f32 {
        let pairs = self.segment.lengths().into_iter().zip(target);
        pairs
            .map(|(length, wanted)| (length - wanted).abs())
            .fold(0.0, f32::max)
    }
}
