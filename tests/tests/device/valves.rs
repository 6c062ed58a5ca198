//! PWM channels of any resolution, and pins that fail.

use crate::bench::{Bench, Pin};
use elm_embedded::control::{State, Trip, ValveError, Valves};

#[test]
fn closed_is_truly_off_and_full_truly_on() {
    for full in [1, 255, 65535] {
        let (pwm, enable) = (Pin::new(full), Pin::new(1));
        let mut valves = Valves::new([pwm.clone()], enable.clone()).unwrap();
        assert_eq!((pwm.level(), enable.level()), (0, 0));
        for (duty, level) in [(1.0, full), (0.0, 0), (0.2, full / 5), (1.0, full)] {
            valves.drive(&[duty]).unwrap();
            assert_eq!((pwm.level(), enable.level()), (level, 1));
        }
        valves.make_safe().unwrap();
        assert_eq!((pwm.level(), enable.level()), (0, 0));
    }
}

#[test]
fn a_maximum_duty_of_zero_is_refused_and_the_rest_left_safe() {
    let (good, enable) = (Pin::new(255), Pin::new(1));
    let refused = Valves::new([Pin::new(0), good.clone()], enable.clone()).err();
    assert_eq!(refused, Some(ValveError::NoResolution));
    assert_eq!((good.level(), enable.level()), (0, 0));
}

#[test]
fn a_bad_duty_makes_the_valves_safe() {
    for duty in [f32::NAN, f32::INFINITY, -0.01, 1.01] {
        let (pwm, enable) = (Pin::new(255), Pin::new(1));
        let mut valves = Valves::new([pwm.clone(), Pin::new(255)], enable.clone()).unwrap();
        valves.drive(&[0.5, 0.5]).unwrap();
        assert_eq!(valves.drive(&[0.5, duty]), Err(ValveError::BadDuty));
        assert_eq!((pwm.level(), enable.level()), (0, 0));
    }
}

#[test]
fn whichever_pin_fails_the_others_go_safe_in_that_tick() {
    for broken in 0..4 {
        let mut bench = Bench::tracking(&[]);
        let pins: Vec<_> = bench
            .regulators
            .iter()
            .chain([&bench.enable])
            .cloned()
            .collect();
        pins[broken].break_down();
        bench.run(1);
        assert_eq!(bench.controller.state(), State::Tripped(Trip::ValveFailure));
        assert!((0..4).all(|index| index == broken || pins[index].level() == 0));
    }
}
