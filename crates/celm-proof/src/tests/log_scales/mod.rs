//! Log scales, against the function in the user's units: 256 bits, and divided differences.

mod device;
mod files;
mod language;
mod numbers;
mod verdicts;

use super::exact::{Big, big, sigmoid};
use super::random::Random;
use crate::model::{Model, Network, Scales};
use crate::verify::{Verification, VerifyOptions, verify};
use serde_json::{Value, json};

/// The derivative of an output `along` some inputs, or its value. It uses no chain rule.
fn reference(network: &Network, output: usize, along: &[usize], x: &[Big]) -> Big {
    if let Some((&input, rest)) = along.split_first() {
        let step = (x[input].abs() + big(f64::from(x[input] == big(0)))) * big(1e-16);
        let [above, below] = [1, -1].map(|sign| {
            let mut x = x.to_vec();
            x[input] = x[input].clone() + big(sign) * step.clone();
            reference(network, output, rest, &x)
        });
        return (above - below) / (big(2) * step);
    }
    let offset = |(k, x): (usize, &Big)| {
        let u = if network.scales.is_log_input(k) {
            x.ln()
        } else {
            x.clone()
        };
        u - big(network.centre[k])
    };
    let offsets: Vec<_> = x.iter().enumerate().map(offset).collect();
    let affine = |bias: f32, weights: &[f32]| {
        let terms = weights.iter().zip(&offsets);
        big(bias) + terms.map(|(&w, u)| big(w) * u.clone()).sum()
    };
    let neurons = network.neurons.iter().map(|neuron| {
        let z = affine(neuron.bias, &neuron.weights) / big(8);
        big(neuron.read_out[output]) * sigmoid(0, &z).remove(0)
    });
    let v = affine(network.output_bias[output], &network.linear[output]) + neurons.sum();
    if network.scales.is_log_output(output) {
        v.exp()
    } else {
        v
    }
}

fn exactly<Number: Copy + Into<f64>>(x: &[Number]) -> Vec<Big> {
    x.iter().copied().map(big).collect()
}

/// Two inputs and two outputs, of which those with a bit in `case` have a log scale.
fn random_network(random: &mut Random, case: u16) -> Network {
    let scales = Scales {
        inputs: case & 3,
        outputs: case >> 2 & 3,
    };
    let mut network = random.network(2, 2, usize::from(case % 5));
    let mut domain = network.wide_domain();
    for input in (0..2).filter(|&input| scales.is_log_input(input)) {
        let middle = random.size(-9.0, 9.0);
        let ratio = libm::exp(0.5 * (domain[input][1] - domain[input][0]));
        domain[input] = [middle / ratio, middle * ratio];
    }
    let Network { domain, centre, .. } =
        Network::zero_scaled(&domain, 2, network.activation, scales);
    // This keeps the exponentials within f32.
    let read_outs = network
        .neurons
        .iter_mut()
        .flat_map(|neuron| &mut neuron.read_out);
    read_outs
        .chain(network.linear.iter_mut().flatten())
        .for_each(|weight| *weight *= 0.1);
    Network {
        domain,
        scales,
        centre,
        ..network
    }
}

/// y from x on [0.5, 2000] and t on [−1, 1], with the network's `slopes` and no neuron.
fn weights(logs: &str, slopes: [f64; 2]) -> Value {
    let named = |name: &'static str| Vec::from_iter(logs.contains(name).then_some(name));
    json!({
        "inputs": ["x", "t"], "outputs": ["y"], "domain": [[0.5, 2000], [-1, 1]],
        "log_inputs": named("x"), "log_outputs": named("y"),
        "hidden_weights": [], "hidden_bias": [], "output_weights": [[]],
        "linear_weights": [slopes], "output_bias": [0],
    })
}

fn import(weights: &Value) -> Model {
    Model::import_json(&weights.to_string()).unwrap().model
}

fn prove(model: &Model, constraints: &[&str]) -> Verification {
    let options = VerifyOptions {
        constraints: constraints.iter().map(|&text| text.into()).collect(),
        renew: true,
        ..VerifyOptions::default()
    };
    verify(model, &options).unwrap()
}
