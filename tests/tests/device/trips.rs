//! Each trip reaches safe valves in the tick that finds it, stays, and clears only on command.

use crate::bench::{Bench, Inputs, MIDDLE, rig_file};
use elm_embedded::control::{Quantity, Refusal, SetPoint, State, Trip};

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

fn assert_trips_and_recovers(mut bench: Bench, cause: Trip) {
    assert_eq!(bench.controller.state(), State::Tripped(cause));
    assert!(bench.is_safe());
    assert_eq!(bench.controller.snapshot().integrals, [0.0; 3]);

    bench.controller.stop();
    assert_eq!(
        bench.controller.move_to(MIDDLE),
        Err(Refusal::Tripped(cause))
    );
    assert_eq!(
        bench.controller.set_pressures([100.0; 3]),
        Err(Refusal::Tripped(cause))
    );
    bench.tick(|inputs| inputs.emergency_stop = true);
    bench.run(300);
    assert_eq!(
        bench.controller.state(),
        State::Tripped(cause),
        "the first cause stays"
    );
    assert!(bench.is_safe());

    bench.controller.reset();
    bench.run(10);
    assert_eq!(bench.controller.state(), State::Disabled);
    assert!(bench.is_safe());
    bench.controller.move_to(MIDDLE).unwrap();
    bench.run(1200);
    assert!(bench.distance_to(&MIDDLE) < 2e-3, "{cause}");
}

fn assert_one_tick_trips(cause: Trip, tamper: impl FnOnce(&mut Inputs)) {
    let mut bench = Bench::tracking(&[]);
    bench.tick(tamper);
    assert_trips_and_recovers(bench, cause);
}

#[test]
fn the_emergency_stop() {
    assert_one_tick_trips(Trip::EmergencyStop, |inputs| inputs.emergency_stop = true);
    let mut bench = Bench::new(&rig_file(3, &[]), None);
    for _ in 0..2 {
        bench.tick(|inputs| inputs.emergency_stop = true);
        assert_eq!(
            bench.controller.state(),
            State::Tripped(Trip::EmergencyStop)
        );
        bench.controller.reset();
    }
}

#[test]
fn a_sensor_out_of_range_not_finite_or_dead() {
    let reading = |channel: usize, value| {
        move |inputs: &mut Inputs| inputs.readings.as_mut().unwrap()[channel] = value
    };
    for channel in 0..3 {
        for value in [0.0, 4095.0] {
            assert_one_tick_trips(Trip::SensorRange(channel as u8), reading(channel, value));
        }
        for value in NOT_FINITE {
            assert_one_tick_trips(Trip::NotFinite(Quantity::Reading), reading(channel, value));
        }
    }
    assert_one_tick_trips(Trip::SensorFailure, |inputs| inputs.readings = None);
}

#[test]
fn a_bad_sensor_shows_while_disabled_and_trips_before_any_air() {
    let mut bench = Bench::new(&rig_file(3, &[]), None);
    bench.tick(|inputs| inputs.readings = Some([7.0; 3]));
    assert_eq!(bench.controller.state(), State::Disabled);
    assert_eq!(bench.controller.snapshot().raw, [7.0; 3]);
    bench.controller.set_pressures([100.0; 3]).unwrap();
    bench.tick(|inputs| inputs.readings = Some([7.0; 3]));
    assert_eq!(
        bench.controller.state(),
        State::Tripped(Trip::SensorRange(0))
    );
    assert!(bench.is_safe());
}

#[test]
fn a_bad_or_late_time_step() {
    for seconds in NOT_FINITE.into_iter().chain([0.0, -0.01]) {
        assert_one_tick_trips(Trip::NotFinite(Quantity::TimeStep), |inputs| {
            inputs.seconds = seconds
        });
    }
    assert_one_tick_trips(Trip::MissedDeadline, |inputs| inputs.seconds = 0.02);
}

#[test]
fn a_set_point_that_is_not_finite() {
    let cause = Trip::NotFinite(Quantity::SetPoint);
    let rest = SetPoint::at_rest(0.24);
    for bad in NOT_FINITE {
        for place in 0..6 {
            let mut bench = Bench::tracking(&[]);
            let controller = &mut bench.controller;
            let answer = match place {
                0 => controller.move_to([0.24, bad, 0.24]),
                1 => controller.set_pressures([bad, 0.0, 0.0]),
                2 => controller.push_waypoint([rest, rest, SetPoint::at_rest(bad)], 1.0),
                3 => controller.push_waypoint([rest, SetPoint { rate: bad, ..rest }, rest], 1.0),
                4 => controller.push_waypoint(
                    [SetPoint {
                        acceleration: bad,
                        ..rest
                    }; 3],
                    1.0,
                ),
                _ => controller.push_waypoint([rest; 3], bad),
            };
            assert_eq!(answer, Err(Refusal::Tripped(cause)));
            bench.run(1);
            assert_trips_and_recovers(bench, cause);
        }
    }
}

#[test]
fn a_finite_set_point_that_overflows() {
    let mut bench = Bench::tracking(&[]);
    let wild = SetPoint {
        rate: 3e38,
        ..SetPoint::at_rest(0.24)
    };
    bench.controller.push_waypoint([wild; 3], 1.0).unwrap();
    bench.run(1);
    assert_trips_and_recovers(bench, Trip::NotFinite(Quantity::Output));
}

#[test]
fn a_tracking_error_trips_only_if_it_lasts() {
    let mut bench = Bench::tracking(&[]);
    let stuck = |bench: &mut Bench| {
        bench.controller.keep_alive();
        bench.tick(|inputs| inputs.readings = Some([1911.0, 1911.0, 1500.0]));
    };
    (0..100).for_each(|_| stuck(&mut bench));
    bench.run(1000);
    (0..295).for_each(|_| stuck(&mut bench));
    assert_eq!(bench.controller.state(), State::Tracking);
    (0..7).for_each(|_| stuck(&mut bench));
    assert_trips_and_recovers(bench, Trip::TrackingError(2));
}

#[test]
fn a_silent_host_trips_unless_the_time_out_is_off() {
    let mut bench = Bench::tracking(&[]);
    bench.controller.keep_alive();
    (0..99).for_each(|_| bench.tick(|_| ()));
    assert_eq!(bench.controller.state(), State::Tracking);
    (0..2).for_each(|_| bench.tick(|_| ()));
    assert_trips_and_recovers(bench, Trip::SilentHost);

    let mut bench = Bench::tracking(&[("host_timeout = 1", "host_timeout = \"off\"")]);
    (0..5000).for_each(|_| bench.tick(|_| ()));
    assert_eq!(bench.controller.state(), State::Tracking);
}
