//! Uploads and calibration, from the host to the emulator.

use crate::bench::{rig_file, rig_text};
use crate::models::{self, plane, proved};
use elm_embedded::control::State;
use elm_embedded::link::{self, Command, Decoder, Reply, Request, Upload};
use elm_embedded::rig::Gains;
use elm_host_trainer::Model;
use elm_host_trainer::device::{Device, EmulateOptions, Emulator, Fault, RigFile};
use simulation::reading_at_length;
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

fn board(options: &EmulateOptions) -> Emulator {
    let image = rig_file(3, &[]).image(Some(&proved(&plane(3), 2000)));
    Emulator::new(&image.unwrap(), options)
}

fn connect(line: impl Read + Write + Send + 'static) -> Device {
    Device::over(line, "emulator", PATIENCE).unwrap()
}

/// A line on which `meddle` sees each request, and may put other bytes in place of its reply.
struct Meddled<Meddler> {
    board: Emulator,
    to_host: VecDeque<u8>,
    meddle: Meddler,
}

impl<Meddler: FnMut(Command) -> Option<Vec<u8>> + Send + 'static> Meddled<Meddler> {
    fn connect(meddle: Meddler) -> Device {
        let (board, to_host) = (board(&EmulateOptions::default()), VecDeque::new());
        connect(Self {
            board,
            to_host,
            meddle,
        })
    }
}

impl<Meddler: FnMut(Command) -> Option<Vec<u8>>> Write for Meddled<Meddler> {
    fn write(&mut self, frame: &[u8]) -> io::Result<usize> {
        let mut decoder = Decoder::default();
        let request = frame.iter().find_map(|&byte| decoder.push::<Request>(byte));
        self.board.write_all(frame)?;
        let mut reply = [0; 1024];
        let length = self.board.read(&mut reply)?;
        let other = (self.meddle)(request.unwrap().unwrap().command);
        self.to_host
            .extend(other.as_deref().unwrap_or(&reply[..length]));
        Ok(frame.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<Meddler> Read for Meddled<Meddler> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.to_host.is_empty() {
            std::thread::sleep(Duration::from_millis(10));
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.to_host.read(buffer)
    }
}

#[test]
fn what_an_upload_does_not_name_stays() {
    let mut device = connect(board(&EmulateOptions::default()));
    let (hash, newer) = (device.model_hash(), proved(&plane(3), 3000));
    let held = |device: &Device| {
        (
            device.rig().pwm_hz,
            device.rig().gains.kp,
            device.model_hash(),
        )
    };
    device
        .upload(Some(&rig_file(3, &[("4000", "250")])), None)
        .unwrap();
    assert_eq!(held(&device), (250, 2.0, hash));

    // Gains that are only being tried are not stored by the way.
    let gains = Gains {
        kp: 0.5,
        ..device.rig().gains
    };
    device.set_gains(gains).unwrap();
    device.upload(None, Some(&newer)).unwrap();
    assert_eq!(held(&device), (250, 2.0, Some(newer.hash())));
    device.store_gains(gains).unwrap();
    assert_eq!(held(&device), (250, 0.5, Some(newer.hash())));

    let narrower = rig_file(2, &[]);
    let error = device
        .upload(Some(&narrower), None)
        .unwrap_err()
        .to_string();
    assert!(error.contains("--no-model"), "{error}");
    device.upload_without_model(&narrower).unwrap();
    assert_eq!(held(&device), (4000, 2.0, None));
}

#[test]
fn a_forged_model_is_refuted_before_a_byte_of_it_is_sent() {
    let mut device = Meddled::connect(|command| {
        assert!(!matches!(command, Command::Upload(_)));
        None
    });
    let forged = Model::from_bytes(&models::wrong_slope()).unwrap();
    let error = device.upload(None, Some(&forged)).unwrap_err().to_string();
    assert!(error.contains("refuted"), "{error}");
}

#[test]
fn only_a_disabled_controller_takes_an_upload() {
    let mut driven = board(&EmulateOptions::default());
    let command = Command::SetPressures([300.0; 3]);
    let request = Request {
        sequence: 0,
        command,
        wait: 0,
        sample_every: 0,
    };
    driven.write_all(&link::encode(&request).unwrap()).unwrap();
    let mut options = EmulateOptions::default();
    options.fault = Some((Fault::EmergencyStop, 0));
    for (board, cause) in [
        (driven, "only while it is disabled"),
        (board(&options), "emergency stop"),
    ] {
        let mut device = connect(board);
        let error = device.upload_without_model(&rig_file(1, &[])).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_ne!(device.status().unwrap().state, State::Disabled);
    }
}

#[test]
fn an_upload_outlasts_lost_replies_even_the_last() {
    let mut is_repeat = true;
    let mut device = Meddled::connect(move |command| match command {
        Command::Upload(Upload::Begin | Upload::Write(0, _) | Upload::Finish(_)) => {
            is_repeat = !is_repeat;
            (!is_repeat).then(Vec::new)
        }
        _ => None,
    });
    device.upload_without_model(&rig_file(1, &[])).unwrap();
    assert_eq!(device.rig().channels.len(), 1);
}

#[test]
fn firmware_from_before_uploads_still_answers_and_is_named_as_the_cause() {
    let mut device = Meddled::connect(|command| {
        let is_new = matches!(
            command,
            Command::Health | Command::ReadModel(_) | Command::Upload(_)
        );
        // Twice, as after a repeated request.
        is_new.then(|| link::encode(&Reply::NotUnderstood).unwrap().repeat(2))
    });
    assert!(!device.health().unwrap().takes_uploads);
    assert_eq!(device.status().unwrap().state, State::Disabled);
    let error = device.upload(Some(&rig_file(3, &[])), None).unwrap_err();
    assert!(error.to_string().contains("`celm flash`"), "{error}");
}

#[test]
fn two_readings_calibrate_a_sensor_and_change_nothing_else() {
    let wrong = rig_file(1, &[("[4095, 0.40]", "[4095, 0.80]")]);
    let board = Emulator::new(&wrong.image(None).unwrap(), &EmulateOptions::default());
    let length = board.lengths()[0];
    let mut device = connect(board);
    let points = [
        [device.reading("l1").unwrap(), length],
        [reading_at_length(0.3), 0.3],
    ];
    let right = wrong.calibrated("l1", points).unwrap();
    device.upload(Some(&right), None).unwrap();
    let sensor = device.rig().channels[0].sensor;
    assert!(
        (sensor.at(reading_at_length(0.2)) - 0.2).abs() < 3e-4,
        "{sensor:?}"
    );

    let saved = tempfile::tempdir().unwrap();
    let path = saved.path().join("rig.toml");
    right.save(&path).unwrap();
    let (before, after) = (rig_text(1, &[]), std::fs::read_to_string(&path).unwrap());
    assert_eq!(
        before
            .lines()
            .zip(after.lines())
            .filter(|(old, new)| old != new)
            .count(),
        1
    );
    assert_eq!(
        RigFile::load(path).unwrap().rig().channels[0].sensor,
        sensor
    );

    for (name, points, cause) in [
        ("l9", points, "it has l1"),
        ("l1", [[800.0, 0.16], [830.0, 0.3]], "differ by less"),
        ("l1", [[800.0, 0.2], [3000.0, 0.2]], "two different"),
        ("l1", [[f32::NAN, 0.2], [3000.0, 0.3]], "finite"),
    ] {
        let error = wrong.calibrated(name, points).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_valid_range_that_a_broken_wire_can_reach_is_named() {
    assert!(rig_file(3, &[]).blind_to_broken_wire().is_empty());
    let reaching_down = rig_file(1, &[("[0.14, 0.35]", "[0.105, 0.35]")]);
    let reversed = rig_file(
        1,
        &[("[[0, 0.10], [4095, 0.40]]", "[[0, 0.355], [4095, 0.1]]")],
    );
    for rig in [reaching_down, reversed] {
        assert_eq!(rig.blind_to_broken_wire(), ["l1"]);
    }
}
