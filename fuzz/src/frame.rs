//! Frames on the serial link, from the bytes to the controller that obeys them.

use elm_embedded::ModelFile;
use elm_embedded::control::{Controller, SetPoint};
use elm_embedded::format::checksum;
use elm_embedded::link::{Command, Decoder, Info, Reply, Request, Server, VERSION, encode};
use elm_embedded::rig::ModelError;
use elm_host_trainer::device::{RIG_TEMPLATE, RigFile};
use elm_host_trainer::{Model, VerifyOptions, verify};
use std::sync::LazyLock;

const TICK_S: f32 = 0.01;
/// Sensor counts for lengths in the middle of the template rig's range.
const READINGS: [f32; 3] = [1900.0; 3];

/// The template rig, and a linear model that it accepts.
static MACHINE: LazyLock<(RigFile, Vec<u8>)> = LazyLock::new(|| {
    let weights = r#"{"inputs": ["l1", "l2", "l3"], "outputs": ["p1", "p2", "p3"],
        "units": {"l1": "m", "l2": "m", "l3": "m", "p1": "mbar", "p2": "mbar", "p3": "mbar"},
        "domain": [[0.16, 0.32], [0.16, 0.32], [0.16, 0.32]],
        "hidden_weights": [[1, 1, 1]], "hidden_bias": [0], "output_weights": [[1], [1], [1]],
        "linear_weights": [[4000, 0, 0], [0, 4000, 0], [0, 0, 4000]], "output_bias": [-600, -600, -600]}"#;
    let rig = RigFile::parse(RIG_TEMPLATE).expect("the template is valid");
    let mut options = VerifyOptions::default();
    options.constraints = rig
        .rig()
        .constraints
        .iter()
        .map(|&text| text.into())
        .collect();
    options.renew = true;
    let proved = Model::import_json(weights).and_then(|import| verify(&import.model, &options));
    let model = proved
        .expect("the weights are valid")
        .model
        .expect("the constraints hold");
    (rig, model.to_bytes())
});

/// No noise hides the frame after it, and no message takes a valve out of its range.
///
/// The bytes are sent as they are. Then they are read as messages, each led by its length, and
/// sent in intact frames, as no mutation would get past the CRC.
pub fn check(bytes: &[u8]) -> bool {
    let stop = request(9, Command::Stop);
    let mut decoder = Decoder::default();
    let frame = encode(&stop).expect("a request fits a frame");
    let heard = bytes
        .iter()
        .chain(&frame)
        .map(|&byte| decoder.push::<Request>(byte))
        .last();
    assert_eq!(heard, Some(Some(Ok(stop))));

    let (rig, model) = &*MACHINE;
    let mut controller = Controller::<3, 1>::new(rig.rig()).expect("the rig is valid");
    controller
        .load(&ModelFile::parse(model).expect("it is intact"))
        .expect("it suits the rig");
    let info = Info {
        simulated: true,
        watchdog_reset: false,
        rig: Ok(()),
        model: Err(ModelError::WrongShape),
    };
    let mut server = Server::new(info, &[1; 200]);
    let send = |reply: &Reply| assert!(encode(reply).is_ok(), "every reply fits a frame");
    let (mut rest, mut understood) = (bytes, true);
    while let Some((&length, after)) = rest.split_first() {
        let message;
        (message, rest) = after.split_at(after.len().min(length.into()));
        let mut is_request = false;
        for byte in framed(message) {
            let _ = decoder.push::<Reply>(byte);
            let reply = server.receive(byte, &mut controller).inspect(send);
            is_request |=
                reply.is_some_and(|reply| reply != Reply::NotUnderstood) || server.is_waiting();
        }
        understood &= is_request;
        for _ in 0..3 {
            let duties = controller.step(TICK_S, false, Some(READINGS));
            assert!(
                duties
                    .iter()
                    .flatten()
                    .all(|duty| (0.0..=1.0).contains(duty))
            );
            let mut pressures = controller
                .snapshot()
                .pressures
                .into_iter()
                .zip(&controller.rig().channels);
            assert!(
                duties.is_none()
                    || pressures.all(|(pressure, channel)| channel.pressures.contains(pressure))
            );
            server.after_tick(&controller, send);
        }
    }
    understood
}

/// A frame as `docs/link.md` specifies it.
fn framed(message: &[u8]) -> Vec<u8> {
    let mut content = [&[VERSION], message].concat();
    content.extend(checksum(&content).to_le_bytes());
    let mut encoded = vec![0; cobs::max_encoding_length(content.len())];
    let length = cobs::encode(&content, &mut encoded);
    [&[0], &encoded[..length], &[0]].concat()
}

fn request(sequence: u16, command: Command) -> Request {
    Request {
        sequence,
        command,
        wait: sequence % 2,
        sample_every: 1,
    }
}

/// A session with every command, and each of them alone.
pub fn seeds() -> Vec<Vec<u8>> {
    let commands = [
        Command::Info,
        Command::ReadRecord(96),
        Command::SetPressures([100.0, 200.0, 300.0]),
        Command::SetGains(MACHINE.0.rig().gains),
        Command::MoveTo([0.2, 0.25, 0.3]),
        Command::Hold,
        Command::PushWaypoint([SetPoint::at_rest(0.24); 3], 2.0),
        Command::Status,
        Command::Stop,
        Command::Reset,
    ];
    let message = |(sequence, command)| {
        let frame = encode(&request(sequence, command)).expect("a request fits a frame");
        let mut content = frame[1..frame.len() - 1].to_vec();
        let length = cobs::decode_in_place(&mut content).expect("it was just encoded");
        content.truncate(length - 4);
        content[0] = content.len() as u8 - 1;
        content
    };
    let mut seeds: Vec<_> = (1..).zip(commands).map(message).collect();
    seeds.push(seeds.concat());
    seeds
}
