//! The control law and the set-point's profile, in closed loop with the simulated segment.

use crate::bench::{Bench, Controller, MIDDLE, rig_file};
use crate::models;
use elm_embedded::control::{QUEUE_LENGTH, Refusal, SetPoint, State, TICK_SECONDS};
use simulation::Segment;

/// The first set-point, over the next `ticks`.
fn set_points(bench: &mut Bench, ticks: usize) -> Vec<f64> {
    let next = |_| {
        bench.run(1);
        f64::from(bench.controller.snapshot().set_points[0])
    };
    (0..ticks).map(next).collect()
}

/// Differences over a tenth of a second, as those of one tick drown in rounding.
fn rates(values: &[f64]) -> Vec<f64> {
    values
        .windows(11)
        .map(|span| (span[10] - span[0]) / 0.1)
        .collect()
}

fn peak(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |peak, value| value.abs().max(peak))
}

#[test]
fn a_plain_move_is_smooth_keeps_to_its_limits_and_arrives() {
    for (acceleration, limit) in [("acceleration = 0.05", 0.05), ("acceleration = 0.5", 0.5)] {
        let mut bench = Bench::tracking(&[("\nacceleration = 0.05", &format!("\n{acceleration}"))]);
        let target = [0.28, 0.25, 0.23];
        bench.controller.move_to(target).unwrap();
        let path = set_points(&mut bench, 1000);
        let (speed, acceleration) = (
            peak(&rates(&path)) / 0.05,
            peak(&rates(&rates(&path))) / limit,
        );
        assert!(
            (0.95..1.001).contains(&speed.max(acceleration)),
            "{speed} {acceleration}"
        );
        assert_eq!(bench.controller.snapshot().set_points, target);
        assert!(bench.distance_to(&target) < 2e-3);
    }
}

#[test]
fn a_move_that_replaces_another_makes_no_jump() {
    let mut bench = Bench::tracking(&[]);
    bench.controller.move_to([0.29; 3]).unwrap();
    let mut path = set_points(&mut bench, 120);
    bench.controller.move_to([0.21; 3]).unwrap();
    path.extend(set_points(&mut bench, 900));
    // A jump of the rate would show as 0.3 m/s² or more.
    assert!(peak(&rates(&rates(&path))) < 0.08);
    assert_eq!(bench.controller.snapshot().set_points, [0.21; 3]);
}

#[test]
fn waypoints_with_rates_reproduce_a_curve_between_them() {
    let curve = |t: f32| SetPoint {
        length: 0.26 - 0.02 * (2.0 * t).cos(),
        rate: 0.04 * (2.0 * t).sin(),
        acceleration: 0.08 * (2.0 * t).cos(),
    };
    let mut bench = Bench::tracking(&[]);
    for index in 1..=QUEUE_LENGTH {
        bench
            .controller
            .push_waypoint([curve(index as f32 * 0.333); 3], 0.333)
            .unwrap();
    }
    assert_eq!(
        bench.controller.push_waypoint([curve(0.0); 3], 1.0),
        Err(Refusal::QueueFull)
    );
    let path = set_points(&mut bench, 400);
    // The first leg starts from rest, not with the curve's acceleration.
    for (tick, length) in path.iter().enumerate().take(260).skip(34) {
        let wanted = curve((tick + 1) as f32 * TICK_SECONDS).length;
        assert!((length - f64::from(wanted)).abs() < 1e-6, "tick {tick}");
    }
    assert_eq!(path[399], f64::from(curve(8.0 * 0.333).length));
}

#[test]
fn an_unreachable_set_point_is_flagged_and_winds_nothing_up() {
    for unreachable in [[0.345; 3], [0.145; 3], [0.345, 0.24, 0.145]] {
        let after = |seconds: u32| {
            let mut bench = Bench::tracking(&[("tracking_error = 0.02", "tracking_error = 1")]);
            bench.controller.move_to(unreachable).unwrap();
            bench.run(100 * seconds);
            let snapshot = *bench.controller.snapshot();
            assert!(snapshot.flags.saturated && snapshot.flags.clamped);
            assert!(
                snapshot
                    .pressures
                    .iter()
                    .all(|pressure| (0.0..=800.0).contains(pressure))
            );
            bench.controller.move_to(MIDDLE).unwrap();
            bench.run(1000);
            assert!(
                bench.distance_to(&MIDDLE) < 3e-3,
                "{unreachable:?} for {seconds} s"
            );
            snapshot
        };
        let (soon, late) = (after(30), after(600));
        for (channel, wanted) in unreachable.into_iter().enumerate() {
            let drift = (late.integrals[channel] - soon.integrals[channel]).abs();
            if wanted == 0.24 {
                // This channel can still regulate, and hunts within the 88 mbar of its friction.
                assert!(drift < 100.0, "{soon:?} {late:?}");
            } else {
                // Unchecked, the integral would gain 50 mbar or more each second.
                assert!([0.0, 800.0].contains(&late.pressures[channel]));
                assert!(drift < 1.0, "{soon:?} {late:?}");
            }
        }
    }
}

#[test]
fn pressures_keep_to_the_rate_limit_but_venting_does_not() {
    let mut bench = Bench::tracking(&[("pressure_rate = 8000", "pressure_rate = 300")]);
    bench
        .controller
        .push_waypoint([SetPoint::at_rest(0.255); 3], TICK_SECONDS)
        .unwrap();
    for tick in 0..600 {
        if tick == 300 {
            bench.controller.set_pressures([0.0, 800.0, 400.0]).unwrap();
        }
        let before = bench.controller.snapshot().pressures;
        bench.run(1);
        let now = bench.controller.snapshot();
        assert!((0..3).all(|i| (now.pressures[i] - before[i]).abs() < 3.001));
        assert!(now.flags.rate_limited || tick % 300 > 5);
    }
    assert_eq!(
        bench.regulators.each_ref().map(|pin| pin.level()),
        [0, 3200, 1600]
    );
    bench.controller.stop();
    bench.run(1);
    assert!(bench.is_safe());
}

#[test]
fn one_controller_serves_rigs_of_one_two_and_three_channels() {
    for channels in 1..=3 {
        let model = models::proved(&models::plane(channels), 2000);
        let mut bench = Bench::new(&rig_file(channels, &[]), Some(&model));
        let target = std::array::from_fn(|i| if i < channels { 0.23 } else { f32::NAN });
        bench.controller.move_to(target).unwrap();
        for _ in 0..2000 {
            bench.controller.keep_alive();
            bench.tick(|inputs| inputs.readings.as_mut().unwrap()[channels..].fill(f32::NAN));
        }
        assert_eq!(bench.controller.state(), State::Tracking);
        assert!(bench.distance_to(&target[..channels]) < 2e-3);
        assert!(
            bench.regulators[channels..]
                .iter()
                .all(|pin| pin.level() == 0)
        );
    }
}

#[test]
fn a_refused_command_changes_nothing() {
    assert_eq!(
        Controller::default().set_pressures([0.0; 3]),
        Err(Refusal::NoRig)
    );
    let mut bench = Bench::new(&rig_file(3, &[]), None);
    let controller = &mut bench.controller;
    assert_eq!(controller.move_to(MIDDLE), Err(Refusal::NoModel));
    assert_eq!(
        controller.set_pressures([0.0, 800.1, 0.0]),
        Err(Refusal::OutOfRange(1))
    );
    assert_eq!(controller.state(), State::Disabled);

    let mut bench = Bench::tracking(&[]);
    let (controller, waypoint) = (&mut bench.controller, MIDDLE.map(SetPoint::at_rest));
    assert_eq!(
        controller.move_to([0.24, 0.24, 0.36]),
        Err(Refusal::OutOfRange(2))
    );
    assert_eq!(
        controller.push_waypoint(waypoint, 0.0),
        Err(Refusal::Duration)
    );
    assert_eq!(
        (controller.state(), controller.queued()),
        (State::Tracking, 0)
    );
    controller.stop();
    assert_eq!(
        controller.push_waypoint(waypoint, 1.0),
        Err(Refusal::NotTracking)
    );
    assert_eq!(controller.state(), State::Disabled);
}

#[test]
fn the_segment_has_its_stated_dead_time_friction_and_noise() {
    let mut segment = Segment::new(1);
    (0..500).for_each(|_| segment.step([43.0; 3]));
    assert_eq!(
        segment.lengths(),
        [0.1577; 3],
        "below the friction of 44 mbar"
    );
    (0..5).for_each(|_| segment.step([800.0; 3]));
    assert_eq!(segment.lengths(), [0.1577; 3], "within the dead time");
    segment.step([800.0; 3]);
    assert!(segment.lengths()[0] > 0.1577);

    (0..10_000).for_each(|_| segment.step([800.0; 3]));
    let load = 1.0f64 - 0.055;
    let strain = 0.7 * (2.0 * load.powf(1.5)).tanh() / 2f64.tanh() + 0.3 * load;
    assert!((f64::from(segment.lengths()[0]) - (0.1577 + 0.1686 * strain)).abs() < 1e-5);
    let square = |_| {
        segment.step([800.0; 3]);
        f64::from(segment.measured()[1] - segment.lengths()[1]).powi(2)
    };
    let noise = ((0..20_000).map(square).sum::<f64>() / 20_000.0).sqrt();
    assert!((noise / (1.01e-3 * (0.5 + strain)) - 1.0).abs() < 0.02);
}
