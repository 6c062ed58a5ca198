//! Frames, and the controller's end of the link.

use crate::bench::{Bench, MIDDLE};
use elm_embedded::LoadError;
use elm_embedded::control::{SetPoint, State, Trip};
use elm_embedded::link::{self, Command, Decoder, FrameError, Info, Reply, Request, Server};
use rand::{Rng, SeedableRng};

const INFO: Info = Info {
    simulated: true,
    watchdog_reset: false,
    rig: Ok(()),
    model: Err(elm_embedded::rig::ModelError::Load(LoadError::Erased)),
};

fn request(sequence: u16, command: Command, wait: u16) -> Request {
    Request {
        sequence,
        command,
        wait,
        sample_every: 0,
    }
}

fn decode(bytes: &[u8]) -> Vec<Result<Request, FrameError>> {
    let mut decoder = Decoder::default();
    bytes
        .iter()
        .filter_map(|&byte| decoder.push(byte))
        .collect()
}

fn feed(server: &mut Server<'_>, bench: &mut Bench, bytes: &[u8]) -> Vec<Reply> {
    bytes
        .iter()
        .filter_map(|&byte| server.receive(byte, &mut bench.controller))
        .collect()
}

#[test]
fn the_bytes_of_the_documented_frame_are_pinned() {
    let message = request(7, Command::SetPressures([200.0, 400.0, 0.0]), 10);
    let frame = link::encode(&message).unwrap();
    let hex = frame
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect::<Vec<_>>()
        .join(" ");
    assert!(
        include_str!("../../../docs/link.md").contains(&hex),
        "{hex}"
    );
    assert_eq!(decode(&frame), [Ok(message)]);
}

#[test]
fn a_frame_survives_any_noise_half_frame_or_flipped_bit_before_it() {
    let message = request(
        u16::MAX,
        Command::PushWaypoint(MIDDLE.map(SetPoint::at_rest), 0.1),
        300,
    );
    let frame = link::encode(&message).unwrap().to_vec();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let noise = (0..600).map(|length| (0..length).map(|_| random.random()).collect());
    let halves =
        (2..frame.len() - 1).flat_map(|cut| [frame[..cut].to_vec(), frame[cut..].to_vec()]);
    let flips = (0..8 * frame.len()).map(|bit| {
        let mut damaged = frame.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        damaged
    });
    for before in noise.chain(halves).chain(flips).chain([vec![1; 10_000]]) {
        let decoded = decode(&[before.as_slice(), &frame].concat());
        assert_eq!(
            decoded.into_iter().flatten().collect::<Vec<_>>(),
            [message],
            "{before:?}"
        );
    }
}

#[test]
fn another_version_and_an_unknown_message_are_answered_but_not_obeyed() {
    let mut bench = Bench::tracking(&[]);
    let mut server = Server::new(INFO, &[]);
    let trailing = link::encode(&(request(1, Command::Stop, 0), 9u8)).unwrap();
    // Version 2 of a stop. No byte is zero, so COBS only adds the length.
    let mut content = vec![2, 1, 3, 1, 1];
    content.extend(elm_embedded::format::checksum(&content).to_le_bytes());
    let later = [&[0, 10], content.as_slice(), &[0]].concat();
    assert_eq!(decode(&later), [Err(FrameError::Version(2))]);
    for frame in [trailing.as_slice(), &later] {
        assert_eq!(feed(&mut server, &mut bench, frame), [Reply::NotUnderstood]);
    }
    assert_eq!(bench.controller.state(), State::Tracking);
}

#[test]
fn a_repeated_request_is_answered_again_but_carried_out_once() {
    let mut bench = Bench::tracking(&[]);
    let mut server = Server::new(INFO, &[]);
    let waypoint = Command::PushWaypoint(MIDDLE.map(SetPoint::at_rest), 5.0);
    let frame = link::encode(&request(1, waypoint, 2)).unwrap();
    let mut replies = Vec::new();
    for due in [0, 1] {
        assert_eq!(feed(&mut server, &mut bench, &frame), []);
        bench.run(1);
        server.after_tick(&bench.controller, |reply| replies.push(reply.clone()));
        assert_eq!(replies.len(), due);
    }
    assert_eq!(feed(&mut server, &mut bench, &frame), replies);
    assert_eq!(bench.controller.queued(), 1);
}

#[test]
fn a_waypoint_is_queued_once_though_another_host_speaks_before_its_repeat() {
    let mut bench = Bench::tracking(&[]);
    let mut server = Server::new(INFO, &[]);
    let waypoint = Command::PushWaypoint(MIDDLE.map(SetPoint::at_rest), 60.0);
    for (sequence, command, ticks_before, queued) in [
        (1, waypoint, 0, 1),
        (900, Command::Status, 0, 1),
        (901, waypoint, 0, 2),
        (1, waypoint, 15, 2),
        (2, waypoint, 0, 3),
        // Long after, the numbers have come round again.
        (1, waypoint, 1000, 4),
    ] {
        for _ in 0..ticks_before {
            bench.run(1);
            server.after_tick(&bench.controller, |_| ());
        }
        let frame = link::encode(&request(sequence, command, 0)).unwrap();
        let replies = feed(&mut server, &mut bench, &frame);
        assert!(matches!(replies[..], [Reply::Status(number, _)] if number == sequence));
        assert_eq!(bench.controller.queued(), queued, "request {sequence}");
    }
}

#[test]
fn a_host_cannot_undo_a_stop_that_it_has_not_seen() {
    let mut bench = Bench::tracking(&[]);
    let mut server = Server::new(INFO, &[]);
    let drive = Command::SetPressures([100.0; 3]);
    for (sequence, command, state) in [
        (1, drive, State::Manual),
        (900, Command::Stop, State::Disabled),
        (1, drive, State::Disabled),
        (2, Command::MoveTo(MIDDLE), State::Disabled),
        (3, Command::Hold, State::Disabled),
        (4, Command::Status, State::Disabled),
        (5, drive, State::Manual),
    ] {
        let frame = link::encode(&request(sequence, command, 0)).unwrap();
        assert_eq!(feed(&mut server, &mut bench, &frame).len(), 1);
        assert_eq!(bench.controller.state(), state, "request {sequence}");
    }
}

#[test]
fn noise_does_not_pass_for_a_host() {
    let mut bench = Bench::tracking(&[]);
    let mut server = Server::new(INFO, &[]);
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    for _ in 0..101 {
        assert_eq!(
            feed(&mut server, &mut bench, &random.random::<[u8; 115]>()),
            []
        );
        bench.tick(|_| ());
    }
    assert_eq!(bench.controller.state(), State::Tripped(Trip::SilentHost));
}
