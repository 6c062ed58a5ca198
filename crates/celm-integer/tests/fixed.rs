//! The `fixed` format against references that share no code with it: the model in f64, and the
//! rounded network as read from the file's documented layout.

use celm_integer::fixed::Fixed;
use celm_integer::{Kernel, Output, Status, counts, file};
use celm_proof::model::{Column, Model, Network, Neuron, Provenance, Scales, envelope, push_gap};
use celm_proof::verify::{VerifyOptions, verify};
use elm_embedded::counts::{FileError, MAGIC};
use elm_embedded::{Activation, LoadError};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Input k runs from 10 to 1,010 + 700·k. Each neuron switches inside the domain, and its argument
/// spans up to `swing`.
fn network(inputs: usize, neurons: usize, outputs: usize, swing: f32) -> Network {
    let mut random = ChaCha8Rng::seed_from_u64((inputs * 1000 + neurons) as u64);
    let mut numbers = |count: usize, size: f32| -> Vec<f32> {
        let numbers = (0..count).map(|_| random.random_range(-size..size));
        numbers.collect()
    };
    let domain: Vec<_> = (0..inputs)
        .map(|k| [10.0, 1010.0 + 700.0 * k as f64])
        .collect();
    let mut network = Network::zero(&domain, outputs, Activation::Table);
    network.output_bias = numbers(outputs, 500.0);
    network.linear = (0..outputs).map(|_| numbers(inputs, 2e-3)).collect();
    for _ in 0..neurons {
        let weights = numbers(inputs, 8e-3 * swing / inputs as f32);
        network.neurons.push(Neuron {
            bias: numbers(1, 400.0)[0] * weights[0],
            weights,
            read_out: numbers(outputs, 3.0),
        });
    }
    network
}

fn model(network: &Network, constraints: &[&str]) -> Model {
    let columns = |letter: char, count: usize, logs: u16| -> Vec<Column> {
        let column = |n| Column::new(&format!("{letter}{n}"), "", "").with_log(logs >> n & 1 == 1);
        (0..count).map(column).collect()
    };
    let inputs = columns('x', network.inputs(), network.scales.inputs);
    let outputs = columns('y', network.outputs(), network.scales.outputs);
    let model = Model::new(&inputs, &outputs, network, &Provenance::default()).unwrap();
    if constraints.is_empty() {
        return model;
    }
    let mut options = VerifyOptions::default();
    options.renew = true;
    options.constraints = constraints.iter().map(ToString::to_string).collect();
    let verified = verify(&model, &options).unwrap();
    verified
        .model
        .unwrap_or_else(|| panic!("{:?}", verified.proof))
}

fn fixed(model: &Model, whole: &[&str]) -> Fixed {
    let whole: Vec<_> = whole.iter().map(ToString::to_string).collect();
    Fixed::new(model, &counts::inputs(model, &whole).unwrap()).unwrap()
}

/// Many counts are at an end, or past it.
fn points(fixed: &Fixed, count: usize) -> Vec<Vec<u16>> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut along = |max: u16| match random.random_range(0..8) {
        0 => 0,
        1 => random.random_range(max..=u16::MAX),
        _ => random.random_range(0..=max),
    };
    let inputs = &fixed.interface().inputs;
    let point = |_| inputs.iter().map(|x| along(x.max_count)).collect();
    (0..count).map(point).collect()
}

/// The rounded network's counts in f64, where nothing wraps but the stored bias.
fn rounded(fixed: &Fixed, x: &[u16]) -> Vec<f64> {
    let (inputs, outputs) = (x.len(), fixed.interface().outputs.len());
    let word = |k: usize| {
        let max = fixed.interface().inputs[k].max_count;
        f64::from(x[k].min(max)) * f64::from(1 << max.leading_zeros()) - 32768.0
    };
    let payload = fixed.payload();
    let mut rest = &payload[4 + 16 * inputs * outputs..];
    let mut record = |count: usize| {
        let (bias, weights) = rest
            .split_off(..4 + 4 * count.div_ceil(2))
            .unwrap()
            .split_at(4);
        let weights = weights.chunks(2).map(|w| i16::from_le_bytes([w[0], w[1]]));
        let weights: Vec<_> = weights.map(f64::from).collect();
        let sum: f64 = (0..inputs).map(|k| weights[k] * word(k)).sum();
        (i32::from_le_bytes(bias.try_into().unwrap()), sum, weights)
    };
    let lines = (0..outputs).map(|_| record(inputs));
    let mut y: Vec<_> = lines.map(|(bias, sum, _)| f64::from(bias) + sum).collect();
    for _ in 0..2 * u16::from_le_bytes([payload[2], payload[3]]) {
        let (bias, sum, weights) = record(inputs + outputs);
        let z = (f64::from(bias & !255) + sum) / 2f64.powi(16 + (bias & 255));
        for (y, read_out) in y.iter_mut().zip(&weights[inputs..]) {
            *y += read_out * (32768.0 * (z / 2.0).tanh() - 0.5);
        }
    }
    y
}

/// The largest share of its bound that an error takes: arithmetic, values, and slopes.
fn shares(model: &Model, fixed: &Fixed, points: &[Vec<u16>]) -> [f64; 3] {
    let (inputs, outputs) = (&fixed.interface().inputs, &fixed.interface().outputs);
    let mut shares = [0.0f64; 3];
    let mut note = |kind: usize, error: f64, bound: f64| {
        assert!(error.abs() <= bound, "{kind}: {error} is past {bound}");
        shares[kind] = shares[kind].max(error.abs() / bound);
    };
    for counts in points {
        let x = inputs
            .iter()
            .zip(counts)
            .map(|(x, &count)| x.quantity(count));
        let x: Vec<_> = x.collect();
        let (mut y, mut alone) = (vec![0; outputs.len()], vec![0; outputs.len()]);
        let mut jacobian = vec![0; inputs.len() * outputs.len()];
        fixed.counts_and_jacobian(counts, &mut y, &mut jacobian);
        fixed.counts(counts, &mut alone);
        assert_eq!(y, alone);
        for (i, exact) in rounded(fixed, counts).into_iter().enumerate() {
            let (output, turn) = (&outputs[i], 2f64.powi(32));
            let gap = f64::from(y[i]) - exact;
            let gap = gap - (gap / turn).round() * turn;
            note(0, gap * output.scale, fixed.arithmetic_errors()[i]);
            note(
                1,
                output.quantity(y[i]) - model.value(i, &x),
                output.error_bound,
            );
        }
        for (place, (entry, &count)) in fixed.jacobian().iter().zip(&jacobian).enumerate() {
            let exact = model.slope(place / x.len(), place % x.len(), &x);
            note(2, entry.quantity(count) - exact, entry.error_bound);
        }
    }
    shares
}

#[test]
fn the_bounds_hold_at_every_count_of_one_input_and_are_nearly_reached() {
    let every_count: Vec<_> = (0..=u16::MAX).map(|count| vec![count]).collect();
    for (neurons, swing, least) in [(1, 30.0, 0.5), (1, 9000.0, 0.3), (9, 300.0, 0.1)] {
        let model = model(&network(1, neurons, 1, swing), &[]);
        let shares = shares(&model, &fixed(&model, &[]), &every_count);
        assert!(shares.iter().all(|&share| share > least), "{shares:?}");
    }
}

#[test]
fn the_bounds_hold_for_any_shape_and_for_whole_numbers() {
    let cases: [(_, &[&str]); 6] = [
        (network(2, 0, 2, 1.0), &[]),
        (network(1, 3, 2, 0.01), &["x0"]),
        (network(2, 7, 1, 200.0), &["x1"]),
        (network(2, 70, 1, 10.0), &[]),
        (network(7, 3, 2, 2.0), &["x0", "x6"]),
        (network(12, 1, 12, 0.1), &[]),
    ];
    for (network, whole) in cases {
        let model = model(&network, &[]);
        let fixed = fixed(&model, whole);
        let [_, values, _] = shares(&model, &fixed, &points(&fixed, 2000));
        assert!(values > 0.02, "the bound is loose: {values}");
    }
}

#[test]
fn sums_that_wrap_on_the_way_and_odd_neurons_give_the_right_result() {
    // Forty equal neurons fill an i32 many times over, and thirty more take most of it back.
    let mut wrapping = network(1, 1, 1, 20.0);
    let mut opposite = wrapping.neurons[0].clone();
    opposite.read_out[0] *= -1.0;
    wrapping.neurons = [vec![wrapping.neurons[0].clone(); 40], vec![opposite; 30]].concat();
    let mut odd = network(1, 4, 2, 5.0);
    (odd.neurons[0].bias, odd.neurons[1].bias) = (1e9, -1e9);
    odd.neurons[2].weights[0] = 0.0;
    let mut constant = network(2, 0, 1, 1.0);
    constant.linear[0].fill(0.0);
    for network in [wrapping, odd, constant] {
        let model = model(&network, &[]);
        let fixed = fixed(&model, &[]);
        shares(&model, &fixed, &points(&fixed, 2000));
        assert!(fixed.interface().outputs[0].error_bound < 0.02);
    }
}

/// y0 = x0 / 1024 + 2·s((x0 − 510) / 64), which is 0.5 at the centre and has a slope of 9/1024 there.
fn rising() -> Network {
    let mut network = network(2, 0, 1, 1.0);
    (network.output_bias[0], network.linear[0]) = (0.5, vec![1.0 / 1024.0, 0.0]);
    network.neurons.push(Neuron {
        bias: 0.0,
        weights: vec![0.125, 0.0],
        read_out: vec![2.0],
    });
    network
}

#[test]
fn each_kind_of_constraint_gets_its_status() {
    let constraints = [
        "-1 <= y0 <= 2",
        "y0 >= 0.001 * x0 - 0.02 where x0 + 0.001 * x1 >= 512",
        "increasing(y0, x0)",
        "0.0009 <= d(y0, x0) <= 0.0088",
        "concave(y0, x0) where x0 >= 520",
    ];
    let model = model(&rising(), &constraints);
    for whole in [&[][..], &["x0"]] {
        let fixed = fixed(&model, whole);
        let step_back = 2.0 * fixed.arithmetic_errors()[0];
        let statuses = &fixed.interface().constraints;
        assert!(fixed.is_proved());
        assert_eq!(
            statuses[..3],
            [Status::Exact, Status::Exact, Status::Within(step_back)]
        );
        assert!(
            matches!(statuses[3], Status::Within(1e-7..1e-5)),
            "{statuses:?}"
        );
        assert!(matches!(statuses[4], Status::NotProved(_)));
    }
}

#[test]
fn a_constraint_that_rounding_breaks_is_not_called_proved() {
    // The linear weight is 200.4 units of its scale, so it is rounded down, and the slope with it.
    let mut network = rising();
    network.linear[0][1] = 200.4 / 32767.0 * 2.0 / 1700.0;
    let slope = f64::from(network.linear[0][1]);
    let text = format!("d(y0, x1) >= {}", 0.9999 * slope);
    let model = model(&network, &[&text]);
    let fixed = fixed(&model, &[]);
    let (mut y, mut jacobian) = ([0], [0; 2]);
    fixed.counts_and_jacobian(&[1, 2], &mut y, &mut jacobian);
    let shortfall = 0.9999 * slope - fixed.jacobian()[1].quantity(jacobian[1]);
    assert!(!fixed.is_proved() && shortfall > 0.0);
    let Status::Within(amount) = fixed.interface().constraints[0] else {
        panic!("{:?}", fixed.interface().constraints);
    };
    assert!((shortfall..2.0 * shortfall).contains(&amount));
    assert!(fixed.source().code.contains("NOT PROVED"));
}

#[test]
fn a_bound_that_the_arithmetic_may_cross_is_not_called_exact() {
    let top = model(&rising(), &[]).value(0, &[1010.0, 10.0]);
    let model = model(&rising(), &[&format!("y0 <= {}", top + 2e-5)]);
    let statuses = fixed(&model, &[]).interface().constraints.clone();
    assert!(
        matches!(statuses[0], Status::Within(1e-6..1e-4)),
        "{statuses:?}"
    );
}

#[test]
fn what_has_no_fixed_form_is_refused_with_the_reason() {
    let refusal_of = |model: &Model| {
        let inputs = counts::inputs(model, &[]).unwrap();
        Fixed::new(model, &inputs).unwrap_err().to_string()
    };
    let refusal = |network: &Network| refusal_of(&model(network, &[]));
    assert!(refusal(&network(1, 3, 1, 1e7)).contains("too steep"));
    for (inputs, outputs) in [(1, 0), (0, 1)] {
        let scales = Scales { inputs, outputs };
        let network = Network::zero_scaled(&[[1.0, 9.0]], 1, Activation::Table, scales);
        assert!(refusal(&network).contains("log scales"));
    }

    let mut inputs = vec![Column::new("x", "", "")];
    push_gap(&mut inputs, 0);
    let network = Network::zero(&[[0.0, 8.0], [-1.0, 1.0]], 1, Activation::Table);
    let outputs = [Column::new("y", "", "")];
    let model = Model::new(&inputs, &outputs, &network, &Provenance::default()).unwrap();
    assert!(refusal_of(&model).contains("memory"));
}

#[test]
fn a_device_runs_the_file_with_the_same_bits_and_refuses_any_other() {
    type Device<'a> = elm_embedded::fixed::Fixed<'a, 3, 2>;
    let model = model(&network(3, 5, 2, 40.0), &[]);
    let fixed = fixed(&model, &["x1"]);
    let bytes = file(&model, &fixed).unwrap();
    let device = Device::load(&bytes).unwrap();
    for x in points(&fixed, 500) {
        let (mut y, mut jacobian) = ([0; 2], [[0; 3]; 2]);
        fixed.counts_and_jacobian(&x, &mut y, jacobian.as_flattened_mut());
        let x = x.try_into().unwrap();
        assert_eq!(device.counts(&x), y);
        assert_eq!(device.counts_and_jacobian(&x), (y, jacobian));
    }
    let slopes = [(1, 0), (0, 3), (2, 0)].map(|(i, k)| device.slope(i, k));
    assert_eq!(slopes, [Some::<Output>(fixed.jacobian()[3]), None, None]);

    let other_shape = elm_embedded::fixed::Fixed::<2, 3>::load(&bytes);
    assert_eq!(other_shape.unwrap_err(), FileError::OtherShape);
    // These have a CRC that matches.
    let refusal = |body: &[u8]| Device::load(&envelope(MAGIC, body).unwrap()).unwrap_err();
    let body = &bytes[12..bytes.len() - 4];
    for length in 0..body.len() {
        assert_eq!(refusal(&body[..length]), FileError::Malformed);
    }
    assert_eq!(refusal(&[body, &[0]].concat()), FileError::Malformed);
    let mut later = body.to_vec();
    later[body.len() - fixed.payload().len()] += 1;
    assert_eq!(refusal(&later), FileError::Load(LoadError::Unproved));
}
