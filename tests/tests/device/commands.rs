//! The host's commands, over a line that leads straight to a controller on the bench.

use crate::bench::{Bench, Inputs, MIDDLE, rig_file};
use crate::models;
use elm_embedded::control::{State, Trip};
use elm_embedded::link::{self, Info, ModelInfo, Reply, Server};
use elm_embedded::rig::{Gains, Range};
use elm_host_trainer::data::{Format, Source};
use elm_host_trainer::device::{
    CollectOptions, Device, Ending, Gain, HoldOptions, Trajectory, TuneOptions,
};
use std::collections::{BTreeSet, VecDeque};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;

/// Time passes only while a request waits, as on the emulated board.
struct Wire {
    bench: Bench,
    server: Server<'static>,
    to_host: VecDeque<u8>,
    ticks: u32,
    tamper: fn(u32, &mut Inputs),
    /// Damages every so many requests, and as many replies.
    garble_every: usize,
    frames: usize,
}

impl Wire {
    fn new(channels: usize, with_model: bool) -> Self {
        let bench = Bench::new(
            &rig_file(channels, &[]),
            with_model.then(|| &*models::EXAMPLE),
        );
        let model = ModelInfo {
            sha256: [0; 32],
            neurons: 0,
            domain: [Range {
                low: 0.16,
                high: 0.32,
            }; 3],
        };
        let info = Info {
            simulated: false,
            watchdog_reset: false,
            rig: Ok(()),
            model: with_model
                .then_some(model)
                .ok_or(elm_embedded::LoadError::Erased.into()),
        };
        Self {
            server: Server::new(info, bench.record),
            bench,
            to_host: VecDeque::new(),
            ticks: 0,
            tamper: |_, _| (),
            garble_every: usize::MAX,
            frames: 0,
        }
    }

    fn connect(self) -> Device {
        Device::over(self, "wire", Duration::from_secs(60)).unwrap()
    }

    fn carry(&mut self, frame: &[u8]) -> Vec<u8> {
        self.frames += 1;
        let is_garbled = self.frames.is_multiple_of(self.garble_every);
        frame[..if is_garbled {
            frame.len() / 2
        } else {
            frame.len()
        }]
            .to_vec()
    }
}

impl Write for Wire {
    fn write(&mut self, frame: &[u8]) -> io::Result<usize> {
        let mut replies = Vec::new();
        for byte in self.carry(frame) {
            replies.extend(self.server.receive(byte, &mut self.bench.controller));
        }
        while self.server.is_waiting() {
            self.ticks += 1;
            self.bench.tick(|inputs| (self.tamper)(self.ticks, inputs));
            self.server
                .after_tick(&self.bench.controller, |reply| replies.push(reply.clone()));
        }
        for reply in replies {
            let frame = link::encode(&reply).unwrap();
            let bytes = if matches!(reply, Reply::Sample(_)) {
                frame.to_vec()
            } else {
                self.carry(&frame)
            };
            self.to_host.extend(bytes);
        }
        Ok(frame.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.to_host.is_empty() {
            std::thread::sleep(Duration::from_millis(10));
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.to_host.read(buffer)
    }
}

fn hold(seconds: f64, log: Option<&Path>) -> HoldOptions {
    let mut options = HoldOptions::default();
    (options.seconds, options.log) = (Some(seconds), log.map(Path::to_owned));
    options
}

fn rows(path: &Path) -> Vec<Vec<f64>> {
    let numbers = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .skip(1)
        .map(numbers)
        .collect()
}

fn trajectory(device: &Device, text: &str) -> elm_host_trainer::Result<Trajectory> {
    Trajectory::read(
        &Source::bytes("path.csv", text.as_bytes()),
        &Format::default(),
        &device.rig(),
    )
}

/// The log of following `text`.
fn follow(wire: Wire, text: &str) -> Vec<Vec<f64>> {
    let (mut device, log) = (wire.connect(), tempfile::NamedTempFile::new().unwrap());
    let path = trajectory(&device, text).unwrap();
    let held = device.follow(&path, &hold(0.5, Some(log.path()))).unwrap();
    assert_eq!((held.ending, held.pauses), (Ending::Finished, 0));
    assert_eq!(device.status().unwrap().state, State::Disabled);
    rows(log.path())
}

const CORNERS: &str =
    "t,l1,l2,l3\n0,.2,.2,.2\n1,.22,.2,.2\n1.6,.25,.22,.2\n4,.251,.22,.2\n5,.23,.2,.2\n";

#[test]
fn a_dense_trajectory_is_followed_with_or_without_its_rates() {
    let length = |t: f64| 0.26 - 0.02 * t.cos();
    let row = |tick| {
        let t = f64::from(tick) / 100.0;
        format!("{t};{:.7};0.24;0.25;{}\n", length(t), 0.02 * t.sin())
    };
    let body: String = (0..=628).map(row).collect();
    for last_header in ["l1_rate", "other"] {
        let log = follow(
            Wire::new(3, true),
            &format!("time;L1;l2;l3;{last_header}\n{body}"),
        );
        assert!(log.len() > 670);
        for row in &log[..628] {
            assert!(
                (row[7] - length(row[0])).abs() < 3e-5 && (row[1] - row[7]).abs() < 8e-3,
                "{row:?}"
            );
        }
    }
}

#[test]
fn a_sparse_trajectory_does_not_overshoot_its_rows() {
    let log = follow(Wire::new(3, true), CORNERS);
    assert!(log.iter().all(|row| (0.19999..0.25101).contains(&row[7]) && (0.19999..0.22001).contains(&row[8])));
    assert!((log[159][7] - 0.25).abs() < 1e-6);
}

#[test]
fn lost_requests_and_replies_change_no_result() {
    let noisy = Wire {
        garble_every: 23,
        ..Wire::new(3, true)
    };
    assert_eq!(follow(noisy, CORNERS), follow(Wire::new(3, true), CORNERS));
}

#[test]
fn bad_input_is_refused_before_anything_moves_and_loses_no_log() {
    let mut device = Wire::new(3, true).connect();
    for (text, expected) in [
        ("t,l1,l2,l3\n0,.2,.2,.2\n", "two rows"),
        ("t,l1,l2\n0,.2,.2\n1,.2,.2\n", "l3"),
        (
            "t,l1,l2,l3\n0,.2,.2,.2\n0,.2,.2,.2\n",
            "line 3: the time must rise",
        ),
        (
            "t,l1,l2,l3\n0,.2,.2,.2\n1,.2,200,.2\n",
            "line 3: l2 = 200 is outside",
        ),
        (
            "t,l1,l2,l3\n0,.2,.2,.2\n1,.2,,.2\n2,.2,.2,.2\n",
            "may skip no row",
        ),
    ] {
        let error = trajectory(&device, text).unwrap_err().to_string();
        assert!(
            error.contains("path.csv") && error.contains(expected),
            "{error}"
        );
    }
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(log.path(), "earlier").unwrap();
    let options = hold(1.0, Some(log.path()));
    for (refused, expected) in [
        (
            device.hold_pressures(&[1.0, 2.0], &options),
            "each of p1, p2, p3",
        ),
        (
            device.hold_pressures(&[1.0, 2.0, 801.0], &options),
            "0 to 800 mbar",
        ),
        (device.move_to(&[0.2, f32::NAN, 0.2], &options), "l2 = NaN"),
        (device.move_to(&MIDDLE, &hold(-1.0, None)), "time to hold"),
        (
            device.move_to(&MIDDLE, &hold(1.0, Some(&log.path().join("x")))),
            "cannot write",
        ),
        (
            Wire::new(3, false).connect().move_to(&MIDDLE, &options),
            "manual pressure only",
        ),
    ] {
        assert!(
            refused.as_ref().unwrap_err().to_string().contains(expected),
            "{refused:?}"
        );
    }
    assert_eq!(device.status().unwrap().tick, 0);
    assert_eq!(std::fs::read_to_string(log.path()).unwrap(), "earlier");
}

#[test]
fn a_trip_ends_a_hold_and_the_log_leads_up_to_it() {
    let tamper = |tick, inputs: &mut Inputs| inputs.emergency_stop = tick == 55;
    let mut device = Wire {
        tamper,
        ..Wire::new(3, false)
    }
    .connect();
    let log = tempfile::NamedTempFile::new().unwrap();
    let held = device
        .hold_pressures(&[300.0; 3], &hold(9.0, Some(log.path())))
        .unwrap();
    assert_eq!(held.ending, Ending::Tripped(Trip::EmergencyStop));
    assert_eq!(
        [53, 54].map(|index| rows(log.path())[index][4]),
        [300.0, 0.0]
    );
    let refused = device
        .hold_pressures(&[300.0; 3], &hold(1.0, None))
        .unwrap_err();
    assert!(refused.to_string().contains("celm device reset"));
    assert_eq!(device.reset().unwrap().state, State::Disabled);
}

#[test]
fn collect_covers_the_grid_in_new_orders_saves_as_it_goes_and_resumes() {
    let (folder, mut device) = (tempfile::tempdir().unwrap(), Wire::new(2, false).connect());
    let (csv, interrupter) = (folder.path().join("data.csv"), device.interrupter());
    let progress = |done, all| {
        assert_eq!((rows(&csv).len(), all), (done, 32));
        interrupter.store(done == 20, Ordering::Relaxed);
    };
    let mut options = CollectOptions::default();
    (options.levels, options.trials) = (4, 2);
    options.progress = Some(&progress);
    let first = device.collect(&csv, &options).unwrap();
    assert_eq!((first.ending, first.rows), (Ending::Interrupted, 20));
    assert_eq!(device.status().unwrap().state, State::Disabled);
    assert!(
        device
            .collect(&csv, &options)
            .unwrap_err()
            .to_string()
            .contains("--resume")
    );

    std::fs::OpenOptions::new()
        .append(true)
        .open(&csv)
        .unwrap()
        .write_all(b"2,0.2")
        .unwrap();
    (options.resume, options.seed) = (true, 1);
    assert!(
        device
            .collect(&csv, &options)
            .unwrap_err()
            .to_string()
            .contains("same rig")
    );
    options.seed = 0;
    let rest = device.collect(&csv, &options).unwrap();
    assert_eq!(
        (rest.ending, rest.rows, rest.restless),
        (Ending::Finished, 32, 0)
    );

    let order = |row: &Vec<f64>| (row[3] as u32, row[4] as u32);
    let orders: Vec<_> = rows(&csv).iter().map(order).collect();
    let grids = [&orders[..16], &orders[16..]].map(BTreeSet::from_iter);
    assert!(grids[0].len() == 16 && grids[0] == grids[1] && orders[..16] != orders[16..]);
    // Friction and creep leave about a centimetre. A row taken in motion would be further off.
    for row in rows(&csv) {
        let settled = simulation::settled_lengths([row[3], row[4], 0.0].map(|p| p as f32 / 800.0));
        assert!((row[1] - f64::from(settled[0])).abs() < 0.025, "{row:?}");
    }
    let spec = elm_host_trainer::spec::Spec::load(&rest.spec).unwrap();
    assert_eq!(
        (
            spec.inputs.len(),
            spec.constraints.len(),
            spec.units["p2"].as_str()
        ),
        (2, 2, "mbar")
    );
}

#[test]
fn tune_finds_far_better_gains_from_a_cautious_start() {
    let mut device = Wire::new(3, true).connect();
    let cautious = Gains {
        kp: 0.5,
        ki: 0.3,
        lead: 0.0,
        acceleration_lead: 0.0,
        friction: 0.0,
        ..device.rig().gains
    };
    let tuned = device.tune(cautious, &TuneOptions::default()).unwrap();
    let best = tuned.best.unwrap();
    assert!(
        best.rms_error < 0.3 * tuned.trials[0].rms_error && best.gains.kp <= 2.0,
        "{tuned:?}"
    );
    assert_eq!(device.rig().gains, best.gains);

    let mut options = TuneOptions::default();
    options.candidates = vec![(Gain::Lead, vec![0.1, 0.7, 2.0])];
    let tuned = device.tune(best.gains, &options).unwrap();
    assert_eq!(
        (tuned.trials.len(), tuned.best.unwrap().gains.lead),
        (4, 0.7)
    );
}

#[test]
fn a_trip_while_tuning_puts_the_earlier_gains_back() {
    let tamper = |tick, inputs: &mut Inputs| inputs.emergency_stop = tick == 3000;
    let mut device = Wire {
        tamper,
        ..Wire::new(3, true)
    }
    .connect();
    let before = device.rig().gains;
    let tuned = device
        .tune(Gains { kp: 1.0, ..before }, &TuneOptions::default())
        .unwrap();
    assert!(tuned.ending == Ending::Tripped(Trip::EmergencyStop) && tuned.best.is_none());
    assert_eq!(device.rig().gains, before);
}

#[test]
fn a_line_with_no_controller_is_named_in_the_error() {
    let dead = Wire {
        garble_every: 1,
        ..Wire::new(3, false)
    };
    let error = Device::over(dead, "wire", Duration::ZERO).err().unwrap();
    assert!(error.to_string().starts_with("wire: no controller answers"));
}

#[test]
fn a_move_with_no_model_says_how_to_store_one() {
    let mut device = Wire::new(3, false).connect();
    let error = device.move_to(&[0.24; 3], &hold(0.1, None)).unwrap_err();
    assert!(error.to_string().contains("celm device upload"), "{error}");
}
