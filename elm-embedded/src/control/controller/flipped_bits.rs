//! Flips each bit of a loaded model in turn, while the controller tracks.

use super::{Controller, Loaded, Mode, Monitor};
use crate::activation::Activation;
use crate::check::{Operation, Term};
use crate::control::{State, TICK_HZ, TICK_SECONDS};
use crate::format::Scales;
use crate::kernel::{Kernel, Neuron};
use crate::memory::Memory;
use crate::model::Model;
use crate::rig::{Channel, Gains, Limits, Line, Range, Rig};

type Network = Model<3, 3, 32>;

const READINGS: Option<[f32; 3]> = Some([0.5; 3]);

fn network() -> Network {
    // The first slope is not negative.
    let mut terms = [Term::ZERO; 128];
    (terms[0].factor, terms[0].then) = (1.0, Operation::REQUIRE);
    let neuron = Neuron {
        bias: 0.1,
        weights: [3.0, 1.0, 2.0],
        read_out: [0.01; 3],
    };
    Model {
        kernel: Kernel {
            inputs: 3,
            outputs: 3,
            activation: Activation::Table,
            scales: Scales::LINEAR,
            low: [0.0; 3],
            high: [1.0; 3],
            centre: [0.5; 3],
            linear: [[0.5, 0.0, 0.0], [0.0, 0.5, 0.0], [0.0, 0.0, 0.5]],
            bias: [0.5; 3],
        },
        neurons: [neuron; 32],
        neuron_count: 32,
        terms,
        term_count: 1,
    }
}

fn tracking() -> Controller<'static, 3, 32> {
    let (identity, unit) = (
        Line {
            slope: 1.0,
            offset: 0.0,
        },
        Range {
            low: 0.0,
            high: 1.0,
        },
    );
    let channel = Channel {
        sensor: identity,
        valid_lengths: unit,
        pressures: unit,
        duty: identity,
        ..Channel::default()
    };
    let rig = Rig {
        channels: [channel; 3].into(),
        pwm_hz: 1000,
        gains: Gains {
            friction_rate: 1.0,
            ..Gains::default()
        },
        limits: Limits {
            pressure_rate: 1.0,
            speed: 1.0,
            acceleration: 1.0,
            tracking_error: 1.0,
            tracking_time: 1.0,
            host_timeout: None,
        },
        ..Rig::default()
    };
    let mut controller = Controller::new(rig).unwrap();
    controller.model = Loaded::Plain(network());
    controller.monitor = Monitor::new(&controller.model);
    assert_eq!(controller.step(TICK_SECONDS, false, READINGS), None);
    controller.hold().unwrap();
    controller
}

fn loaded<'a>(controller: &'a mut Controller<'_, 3, 32>) -> &'a mut Network {
    match &mut controller.model {
        Loaded::Plain(model) => model,
        _ => unreachable!(),
    }
}

/// Flips bit number `bit` of the fields, taken end to end. False if there are not that many.
fn flip(model: &mut Network, mut bit: u32) -> bool {
    let mut mask = |width: u32| {
        let inside = (bit < width).then(|| 1u64 << bit);
        bit = bit.wrapping_sub(width);
        inside.unwrap_or(0)
    };
    let kernel = &mut model.kernel;
    let mut numbers: heapless::Vec<&mut f32, 512> = heapless::Vec::new();
    numbers.extend(
        kernel
            .low
            .iter_mut()
            .chain(&mut kernel.high)
            .chain(&mut kernel.centre),
    );
    numbers.extend(
        kernel
            .linear
            .as_flattened_mut()
            .iter_mut()
            .chain(&mut kernel.bias),
    );
    for neuron in &mut model.neurons {
        numbers.extend([&mut neuron.bias]);
        numbers.extend(neuron.weights.iter_mut().chain(&mut neuron.read_out));
    }
    for term in &mut model.terms {
        numbers.extend([&mut term.factor]);
        term.operand ^= mask(16) as u16;
        for byte in [&mut term.then.0, &mut term.constraint] {
            *byte ^= mask(8) as u8;
        }
    }
    for number in numbers {
        *number = f32::from_bits(number.to_bits() ^ mask(32) as u32);
    }
    let sizes = [&mut model.neuron_count, &mut model.term_count];
    for count in sizes
        .into_iter()
        .chain([&mut kernel.inputs, &mut kernel.outputs])
    {
        *count ^= mask(usize::BITS) as usize;
    }
    kernel.scales.inputs ^= mask(16) as u16;
    kernel.scales.outputs ^= mask(16) as u16;
    if mask(1) == 1 {
        kernel.activation = Activation::Micromath;
    }
    bit > u32::MAX / 2
}

#[test]
fn every_flipped_bit_of_the_model_trips_within_two_seconds() {
    let mut clean = tracking();
    for bit in 0.. {
        // Each flip comes at another phase of the rolling CRC.
        assert!(clean.step(TICK_SECONDS, false, READINGS).is_some());
        let mut controller = clean.clone();
        if !flip(loaded(&mut controller), bit) {
            assert!(bit > 15_000, "the sweep ended at bit {bit}");
            break;
        }
        let safe =
            (0..2 * TICK_HZ).any(|_| controller.step(TICK_SECONDS, false, READINGS).is_none());
        assert!(
            safe && matches!(controller.mode, Mode::Tripped(_)),
            "bit {bit}"
        );
    }
}

#[test]
fn a_change_to_a_general_model_or_to_its_memory_is_found() {
    let memory =
        |width: f32| Memory::new([[0.0, 1.0], [-width, width]].into_iter(), [0].into_iter());
    let general = |bias, width| {
        let mut model = Model::EMPTY;
        model.neurons[31].weights[11] = bias;
        Loaded::<3, 32>::General(model, memory(width).unwrap())
    };
    for (later, intact) in [
        (general(1.0, 0.25), true),
        (general(2.0, 0.25), false),
        (general(1.0, 0.5), false),
    ] {
        let mut monitor = Monitor::new(&general(1.0, 0.25));
        assert_eq!((0..TICK_HZ).all(|_| monitor.advance(&later)), intact);
    }
}

#[test]
fn a_reset_does_not_bring_a_corrupt_model_back() {
    let mut controller = tracking();
    loaded(&mut controller).neurons[7].bias = 0.2;
    assert!((0..2 * TICK_HZ).any(|_| controller.step(TICK_SECONDS, false, READINGS).is_none()));
    controller.reset();
    controller.hold().unwrap();
    assert_eq!(controller.step(TICK_SECONDS, false, READINGS), None);
    assert_eq!(
        controller.state(),
        State::Tripped(crate::control::Trip::Checksum)
    );
}
