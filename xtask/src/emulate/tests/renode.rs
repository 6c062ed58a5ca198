//! The very bytes that `celm flash` writes, in Renode. It takes long to start, so each board goes
//! through all scenes in one run.

use super::*;
use celm_harness::{Pins, Renode, TIME_LIMIT};
use elm_embedded::control::{State, Trip};
use elm_host_trainer::device::{Board, Device, Ending, HoldOptions};
use std::io::Write;

const PRESSURES: [f32; 3] = [200.0, 400.0, 700.0];

#[test]
#[ignore = "needs Renode"]
fn the_nucleo_f446re() {
    go_through_all_scenes(Board::NucleoF446re, true);
}

#[test]
#[ignore = "needs Renode"]
fn the_stm32f405() {
    go_through_all_scenes(Board::Stm32f405, false);
}

fn go_through_all_scenes(board: Board, uses_external_clock: bool) {
    let further =
        "[[measured]]\nunit = \"N\"\nsensor = [[0, 0], [4095, 1]]\nvalid = [0.1, 1]\nname";
    let slow_pwm = RIG_TEMPLATE.replace("pwm_hz = 4000", "pwm_hz = 500");
    let rig = format!("{slow_pwm}{further} = \"a\"\n{further} = \"b\"\n");
    let image = board.image(Some(&RigFile::parse(&rig).unwrap()), None);
    let line = Renode::start(&image.unwrap()).unwrap();
    line.machine().forced[3..].fill(Some(2000));
    let mut bench = Bench::connect(line);

    bench.boots_disabled_and_reads_each_pin(uses_external_clock);
    bench.puts_out_pwm_until_the_emergency_stop();
    bench.trips_on_a_broken_sensor();
    bench.is_reset_by_the_watchdog_when_the_loop_stalls();
    bench.takes_uploads_into_both_slots(&slow_pwm);
    bench.closes_the_loop();
}

struct Bench {
    line: Renode,
    device: Device,
    sequence: u16,
}

fn is_off(pins: &Pins) -> bool {
    !pins.enable && pins.duties == [0.0; 3]
}

impl Bench {
    fn connect(line: Renode) -> Self {
        let device = Device::over(line.clone(), "Renode", TIME_LIMIT).unwrap();
        Self {
            line,
            device,
            sequence: 0,
        }
    }

    fn run(&self, ticks: u32) -> Pins {
        self.line.machine().run(ticks).unwrap()
    }

    fn command(&self, line: &str) -> String {
        self.line.machine().command(line).unwrap()
    }

    /// Leaves the valves driven, as no call of a `Device` does.
    fn drive(&mut self) -> Pins {
        self.device.status().unwrap();
        self.sequence += 1;
        let request = elm_embedded::link::Request {
            sequence: self.sequence,
            command: Command::SetPressures(PRESSURES),
            wait: 0,
            sample_every: 0,
        };
        self.line
            .write_all(&elm_embedded::link::encode(&request).unwrap())
            .unwrap();
        let pins = self.run(13);
        assert_eq!((pins.enable, pins.duties), (true, [0.2, 0.4, 0.7]));
        pins
    }

    /// Within a tick the valves are safe, and within another the pins are still.
    fn assert_trips(&mut self, cause: Trip) {
        assert!(is_off(&self.run(1)), "{cause}");
        // At a compare value of 0, Renode's timer leaves a pin as it was. A chip's holds it low.
        assert_eq!(self.run(1).pulses.map(|[_, period]| period), [0; 3]);
        assert_eq!(self.device.status().unwrap().state, State::Tripped(cause));
    }

    fn assert_resets(&mut self) {
        assert_eq!(self.device.reset().unwrap().state, State::Disabled);
    }

    fn boots_disabled_and_reads_each_pin(&mut self, uses_external_clock: bool) {
        let info = *self.device.info();
        assert!(info.rig.is_ok() && !info.simulated && !info.watchdog_reset);
        let health = self.device.health().unwrap();
        assert_eq!(
            (health.external_clock, health.crash),
            (uses_external_clock, None)
        );
        let hertz = self.command("rcc SystemHz");
        assert!(hertz.contains(&format!("{:#010X}", 16_000_000)), "{hertz}");

        let before = std::mem::replace(
            &mut self.line.machine().forced,
            [11, 2222, 4095, 444, 3555].map(Some),
        );
        let first = self.device.status().unwrap().tick;
        let start = self.line.machine().history.len();
        self.run(20);
        let status = self.device.status().unwrap();
        let passed = (self.line.machine().history.len() - start) as u32;
        assert!(
            passed.abs_diff(status.tick - first) <= 1,
            "100 ticks a second"
        );
        assert_eq!(
            (status.state, status.raw),
            (State::Disabled, [11.0, 2222.0, 4095.0])
        );
        assert_eq!(self.device.measurements().unwrap().raw, [444.0, 3555.0]);
        let mut machine = self.line.machine();
        assert!(
            machine
                .history
                .iter()
                .all(|pins| !pins.enable && pins.bites == 0)
        );
        machine.forced = before;
    }

    fn puts_out_pwm_until_the_emergency_stop(&mut self) {
        let pulses = self.drive().pulses;
        for ([width, period], wanted) in pulses.into_iter().zip([400, 800, 1400]) {
            assert!(
                width.abs_diff(wanted) <= 2 && period.abs_diff(2000) <= 2,
                "{pulses:?}"
            );
        }
        self.command("gpioA OnGPIO 10 true");
        self.assert_trips(Trip::EmergencyStop);
        assert_ne!(self.device.reset().unwrap().state, State::Disabled);
        self.command("gpioA OnGPIO 10 false");
        self.assert_resets();
    }

    fn trips_on_a_broken_sensor(&mut self) {
        for sensor in [1, 4] {
            self.drive();
            // The most that a pin's leakage gives through the wiring's resistor.
            let before = self.line.machine().forced[sensor].replace(125);
            self.assert_trips(Trip::SensorRange(sensor as u8));
            self.line.machine().forced[sensor] = before;
            self.assert_resets();
        }
    }

    fn is_reset_by_the_watchdog_when_the_loop_stalls(&mut self) {
        self.drive();
        // The next boot also shows that a missing external clock does not hang the firmware.
        self.command("adc Stuck true; rcc HasExternalClock false");
        let stalled = self.run(2);
        assert!(is_off(&stalled) && stalled.bites == 0, "{stalled:?}");
        assert_eq!(self.run(4).bites, 1);
        self.device = Device::over(self.line.clone(), "Renode", TIME_LIMIT).unwrap();
        assert!(self.device.info().watchdog_reset);
        assert!(!self.device.health().unwrap().external_clock);
        assert_eq!(self.device.status().unwrap().state, State::Disabled);
        assert!(is_off(&self.run(1)));
        self.command("rcc HasExternalClock true");
    }

    fn takes_uploads_into_both_slots(&mut self, rig: &str) {
        let start = self.line.machine().history.len();
        let first_word =
            |bench: &Self, slot: &str| bench.command(&format!("sysbus ReadDoubleWord {slot}"));
        let holds_a_record = |bench: &Self| {
            ["0x0800C000", "0x08008000"].map(|slot| first_word(bench, slot).contains("0x47495243"))
        };
        assert_eq!(holds_a_record(self), [true, false]);
        let other = RigFile::parse(&rig.replace("kp = 2 ", "kp = 1 ")).unwrap();
        self.device.upload(Some(&other), None).unwrap();
        assert_eq!(holds_a_record(self), [false, true]);
        assert_eq!(self.device.rig().gains.kp, 1.0);

        let (rig, model) = (RigFile::parse(rig).unwrap(), models::example().unwrap());
        self.device.upload(Some(&rig), Some(&model)).unwrap();
        assert_eq!(holds_a_record(self), [true, false]);
        assert_eq!(self.device.model_hash(), Some(model.hash()));
        assert!(!self.device.info().watchdog_reset);
        assert_eq!(self.device.status().unwrap().state, State::Disabled);
        let machine = self.line.machine();
        assert!(
            machine.history[start..]
                .iter()
                .all(|pins| !pins.enable && pins.bites == 1)
        );
    }

    /// Readings come through the converter, and the plant takes the timer's registers.
    fn closes_the_loop(&mut self) {
        const TARGET: [f32; 3] = [0.2, 0.21, 0.22];
        let mut options = HoldOptions::default();
        options.seconds = Some(2.0);
        let held = self.device.move_to(&TARGET, &options).unwrap();
        assert_eq!(held.ending, Ending::Finished);
        // The valves have only just vented, and the plant has a dead time.
        let lengths = self.line.machine().segment.lengths();
        let is_near = lengths
            .iter()
            .zip(TARGET)
            .all(|(length, wanted)| (length - wanted).abs() < 4e-3);
        assert!(is_near, "{lengths:?}");
        assert!(is_off(&self.run(1)));
    }
}
