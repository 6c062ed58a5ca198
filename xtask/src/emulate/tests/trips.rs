//! Each trip makes the valves safe in the tick that finds it, and they stay so.

use super::*;
use celm_harness::TIME_LIMIT;
use elm_embedded::control::{Quantity, State, Trip};
use elm_embedded::format::checksum;
use elm_embedded::link::Reply;
use simulation::Fault;

/// Runs on for seven seconds, by when any fault is over, and returns the tick of the trip.
fn tick_of_trip(mut script: Script, fault: Option<Fault>, cause: Trip) -> u32 {
    script
        .pass(700)
        .send(Command::Stop, 5)
        .pass(5)
        .send(Command::SetPressures([100.0; 3]), 5);
    script.send(Command::Reset, 1);
    let board = Board::scripted(&image(), &script, fault.map(|fault| (fault, FAULT_TICK))).unwrap();
    let log = board
        .qemu("file:replies")
        .unwrap()
        .args(LOG_STUBS)
        .run(TIME_LIMIT)
        .unwrap();
    let mut trace = board.trace().unwrap();
    for row in &mut trace {
        // Noise decides which channel strays first.
        if let State::Tripped(Trip::TrackingError(channel)) = &mut row.state {
            *channel = 0;
        }
    }
    let first_safe = 1 + trace[1..].iter().position(is_safe).unwrap();
    let tick = trace[first_safe].tick;
    assert!(is_driven(&trace[first_safe - 1]) && trace[first_safe - 1].state == State::Tracking);
    assert!(trace[first_safe..].iter().all(is_safe));
    assert_eq!(enable_levels(&board), [false, true, false]);

    // A stall writes a row of its own, in which the loop has not yet had its say.
    let (until_reset, after_reset) = trace.split_at(trace.len() - 2);
    let tripped = &until_reset[first_safe + usize::from(fault == Some(Fault::Stall))..];
    assert!(
        tripped[0].tick == tick && tripped.iter().all(|row| row.state == State::Tripped(cause))
    );
    let lasts = cause == Trip::Checksum;
    assert_eq!(
        after_reset[0].state,
        if lasts {
            State::Tripped(cause)
        } else {
            State::Disabled
        }
    );
    assert!(
        board
            .replies()
            .unwrap()
            .iter()
            .any(|reply| matches!(reply, Reply::Refused(..)))
    );
    assert!(
        trace[trace.len() - 1]
            .lengths
            .iter()
            .all(|&length| length < 0.17),
        "the segment vents"
    );
    assert!(has_logged(&board, &log, "state: "));
    tick
}

#[test]
fn the_emergency_stop_the_sensors_and_a_stall_trip_at_once() {
    for (fault, cause) in [
        (Fault::EmergencyStop, Trip::EmergencyStop),
        (Fault::BrokenSensor, Trip::SensorRange(1)),
        (Fault::NanSensor, Trip::NotFinite(Quantity::Reading)),
        (Fault::DeadSensors, Trip::SensorFailure),
        (Fault::Stall, Trip::MissedDeadline),
    ] {
        assert_eq!(
            tick_of_trip(tracking(), Some(fault), cause),
            FAULT_TICK,
            "{fault:?}"
        );
    }
}

#[test]
fn a_nan_set_point_trips_at_once() {
    let mut script = tracking();
    script.send(Command::MoveTo([0.24, f32::NAN, 0.24]), 0);
    assert_eq!(
        tick_of_trip(script, None, Trip::NotFinite(Quantity::SetPoint)),
        FAULT_TICK
    );
}

#[test]
fn a_silent_host_trips_after_its_time_out() {
    let mut script = tracking();
    script.send(Command::Status, 150);
    let tick = tick_of_trip(script, None, Trip::SilentHost);
    assert!((99..=100).contains(&(tick - FAULT_TICK)), "{tick}");
}

#[test]
fn a_lasting_tracking_error_trips() {
    let tick = tick_of_trip(tracking(), Some(Fault::NoAir), Trip::TrackingError(0));
    assert!((300..380).contains(&(tick - FAULT_TICK)), "{tick}");
}

#[test]
fn a_flipped_bit_of_the_model_trips_within_two_seconds() {
    assert!(tick_of_trip(tracking(), Some(Fault::FlippedBit), Trip::Checksum) <= FAULT_TICK + 200);
}

#[test]
fn a_flipped_bit_of_the_activation_table_trips_within_a_second_of_boot() {
    let mut script = Script::default();
    script.send(Command::SetPressures([300.0; 3]), 0).pass(100);
    let mut board = Board::scripted(&image(), &script, None).unwrap();
    let mut elf = std::fs::read(&board.elf).unwrap();
    let row = elm_embedded::activation::table()[77]
        .map(f32::to_le_bytes)
        .concat();
    let at = elf
        .windows(row.len())
        .position(|bytes| bytes == row)
        .unwrap();
    elf[at] ^= 1;
    board.elf = board.path("damaged.elf");
    std::fs::write(&board.elf, elf).unwrap();
    let trace = board.run().unwrap();
    assert!(is_driven(&trace[50]) && is_safe(&trace[100]));
    assert_eq!(trace[100].state, State::Tripped(Trip::Checksum));
}

#[test]
fn a_model_that_slopes_the_wrong_way_trips_before_it_drives_a_valve() {
    let linear = models::linear().unwrap();
    let (mut bytes, slope) = (linear.to_bytes(), linear.slope(1, 1, &[0.24; 3]) as f32);
    let at = bytes
        .windows(4)
        .position(|word| word == slope.to_le_bytes())
        .unwrap();
    bytes[at..at + 4].copy_from_slice(&(-slope).to_le_bytes());
    let (covered, crc) = bytes.split_last_chunk_mut().unwrap();
    *crc = checksum(covered).to_le_bytes();
    let lenient = RigFile::parse(&RIG_TEMPLATE.replace("    \"d(p", "#")).unwrap();
    let trace = Board::scripted(&unchecked_image(&lenient, &bytes), &tracking(), None)
        .unwrap()
        .run()
        .unwrap();
    assert_eq!(trace[1].state, State::Tripped(Trip::Constraint(1)));
    assert!(trace.iter().all(is_safe));
}
