//! The controller's own code on the host, with simulated flash, sensors and valves.

mod terminal;

pub use terminal::PortLink;

use super::{ERASED, NEURONS};
use celm_plant::{ChangingLoad, Segment, pressure_at_duty, reading_at_length};
use elm_embedded::control::{Controller, State, TICK_HZ, TICK_SECONDS};
use elm_embedded::link::{
    self, CHANNELS, Firmware, Flash, Reply, SLOT_BYTES, Server, Slot, Uploader,
};
use sha2::{Digest, Sha256};
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::time::Duration;

/// Where `celm emulate` puts its port by default, and where [`find_port`](super::find_port) looks.
pub const EMULATED_PORT: &str = "out/emulated.port";

const FAULT_TICKS: u64 = 5 * TICK_HZ as u64;
/// Nothing is wired to the second measured input, which reads the middle of its range.
const SPARE_READING: f32 = 2048.0;

/// Something that goes wrong with the simulated machine, for five seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The emergency stop is pressed.
    EmergencyStop,
    /// The wire of the second sensor breaks, so it reads zero.
    BrokenSensor,
    /// The air supply fails.
    NoAir,
}

/// How the simulated machine behaves. Start from `EmulateOptions::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EmulateOptions {
    /// Chooses the sensors' noise, and the levels of the load.
    pub seed: u32,
    /// Hangs a changing load on the segment. The first measured input reads it.
    pub load: bool,
    /// What goes wrong, and after how many simulated seconds.
    pub fault: Option<(Fault, u32)>,
    /// Behind a port, too, lets time pass only while a request waits, so that runs repeat exactly.
    pub lockstep: bool,
}

/// A controller that drives a simulated segment.
///
/// It is a stream for [`Device::over`](super::Device::over), on which time passes only while a
/// request waits. [`Self::serve`] puts it behind a serial port.
pub struct Emulator {
    options: EmulateOptions,
    flash: Sectors,
    running: Running,
    segment: Segment,
    load: ChangingLoad,
    duties: Option<[f32; CHANNELS]>,
    /// Unlike the controller's count, this goes on across a restart.
    ticks: u64,
    to_host: VecDeque<u8>,
}

/// All that a restart loses.
struct Running {
    controller: Controller<'static, CHANNELS, NEURONS>,
    server: Server<'static>,
    uploader: Uploader<NEURONS>,
}

impl Running {
    fn boot(flash: &Sectors) -> Self {
        let mut firmware = Firmware::new(|bytes| Sha256::digest(bytes).into());
        (firmware.simulated, firmware.health.takes_uploads) = (true, true);
        // A controller borrows its names from flash for good. That costs one sector per upload.
        let slot = flash.read(Slot::in_use(flash)).to_vec().leak();
        let mut controller = Controller::default();
        Self {
            server: firmware.boot(&mut controller, slot),
            controller,
            uploader: Uploader::default(),
        }
    }
}

impl Emulator {
    /// Boots from `settings`, as [`RigFile::image`](super::RigFile::image) makes them.
    #[must_use]
    pub fn new(settings: &[u8], options: &EmulateOptions) -> Self {
        let mut flash = Sectors([(); 2].map(|()| vec![ERASED; SLOT_BYTES]));
        flash.program(Slot::First, 0, settings);
        let mut emulator = Self {
            options: options.clone(),
            running: Running::boot(&flash),
            flash,
            segment: Segment::new(options.seed),
            load: ChangingLoad::new(options.seed),
            duties: None,
            ticks: 0,
            to_host: VecDeque::new(),
        };
        // The first request should find readings, as it would on a real board.
        emulator.tick();
        emulator
    }

    /// The segment's true lengths, which its sensors show late and with noise.
    #[must_use]
    pub fn lengths(&self) -> [f32; CHANNELS] {
        self.segment.lengths()
    }

    fn tick(&mut self) {
        let fault = self.options.fault.and_then(|(fault, seconds)| {
            let since = self
                .ticks
                .checked_sub(u64::from(seconds) * u64::from(TICK_HZ))?;
            (since < FAULT_TICKS).then_some(fault)
        });
        self.ticks += 1;
        let load = match (self.options.load, self.running.controller.state()) {
            (false, _) => 0.0,
            // As an operator would change it during `collect`.
            (true, State::Manual) => self.load.step_slowly(),
            (true, _) => self.load.step(),
        };
        let duties = self.duties.filter(|_| fault != Some(Fault::NoAir));
        let pressures = duties.unwrap_or_default().map(pressure_at_duty);
        self.segment.step_loaded(pressures, load);
        let mut readings = self.segment.measured().map(reading_at_length);
        if fault == Some(Fault::BrokenSensor) {
            readings[1] = 0.0;
        }

        let Running {
            controller, server, ..
        } = &mut self.running;
        controller.measure_inputs(Some([self.load.reading(load), SPARE_READING]));
        let emergency_stop = fault == Some(Fault::EmergencyStop);
        self.duties = controller.step(TICK_SECONDS, emergency_stop, Some(readings));
        server.after_tick(controller, |reply| send(&mut self.to_host, reply));
    }

    fn receive(&mut self, byte: u8) {
        let Running {
            controller,
            server,
            uploader,
        } = &mut self.running;
        let store = |step: &_| uploader.step(&mut self.flash, step);
        if let Some(reply) = server.receive_storing(byte, controller, store) {
            send(&mut self.to_host, &reply);
        }
        if uploader.has_switched() {
            (self.running, self.duties) = (Running::boot(&self.flash), None);
            self.tick();
        }
        while self.running.server.is_waiting() {
            self.tick();
        }
    }
}

fn send(to_host: &mut VecDeque<u8>, reply: &Reply) {
    to_host.extend(link::encode(reply).unwrap_or_default());
}

impl Write for Emulator {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        bytes.iter().for_each(|&byte| self.receive(byte));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Emulator {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.to_host.is_empty() {
            std::thread::sleep(Duration::from_secs(1) / TICK_HZ);
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.to_host.read(buffer)
    }
}

struct Sectors([Vec<u8>; 2]);

impl Flash for Sectors {
    fn read(&self, slot: Slot) -> &[u8] {
        &self.0[slot as usize]
    }

    fn erase(&mut self, slot: Slot) {
        self.0[slot as usize].fill(ERASED);
    }

    fn program(&mut self, slot: Slot, offset: usize, bytes: &[u8]) {
        for (cell, byte) in self.0[slot as usize][offset..].iter_mut().zip(bytes) {
            *cell &= byte;
        }
    }
}
