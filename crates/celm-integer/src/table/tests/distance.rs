//! The proved distance holds, and is tight.

use super::*;
use crate::table::distance::prove;
use crate::table::enclose::{Encloser, pairs};
use celm_proof::interval::Interval;

fn all_scales() -> [Scales; 4] {
    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(inputs, outputs)| Scales { inputs, outputs })
}

#[test]
fn no_error_is_past_the_bound_and_some_come_near_it() {
    for (seed, scales) in (0..).zip(all_scales()) {
        for (inputs, outputs, share) in [(1, 1, 1e-4), (1, 2, 1e-3), (2, 2, 1e-2), (3, 1, 4e-2)] {
            let model = proved(&network(inputs, outputs, scales, false, seed), &[]);
            let table = within(&model, share);
            assert!(
                tightness(&model, &table) > 0.7,
                "{inputs} inputs, {scales:?}"
            );
            for (output, [low, high]) in table.interface.outputs.iter().zip(model.output_range()) {
                assert!(output.error_bound <= share * (high - low));
            }
        }
    }
}

#[test]
fn the_bound_holds_for_any_words_and_any_effort() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for seed in 0..16 {
        let (inputs, scales) = (1 + seed as usize / 4, all_scales()[seed as usize % 4]);
        let model = proved(&network(inputs, 1, scales, false, seed), &[]);
        let mut table = table(&model, &[], None, Some(20 << inputs.min(3))).unwrap();
        for word in &mut table.nodes.words {
            *word = word.saturating_add_signed(random.random_range(-300..300));
        }
        table.payload = crate::table::payload(&table.nodes);
        // With no effort, the bound is that of whole cells.
        for enough in [f64::MAX, 1e-9]
            .into_iter()
            .take(if inputs > 2 { 1 } else { 2 })
        {
            let bound = prove(&Encloser::new(model.network()), &table.nodes, &[enough])[0];
            table.interface.outputs[0].error_bound = bound;
            assert!(
                tightness(&model, &table) > 0.8 || enough == f64::MAX,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn second_derivatives_enclose_differences_of_the_slope() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for (seed, scales) in (0..40).zip(all_scales().into_iter().cycle()) {
        let model = proved(&network(2, 1, scales, false, seed), &[]);
        let width = [1e-2, 1.0, 10.0][seed as usize % 3];
        let cell = [0; 2]
            .map(|_| random.random_range(0.5..30.0))
            .map(|low| Interval::new(low, low + width));
        let enclosed = Encloser::new(model.network())
            .second_derivatives(&cell)
            .remove(0);
        for _ in 0..50 {
            let x = cell.map(|side| random.random_range(side.low + 1e-4..side.high - 1e-4));
            for ([k, l], range) in pairs(2).zip(&enclosed) {
                let slope = |by: f64| {
                    model.slope(0, k, &[0, 1].map(|m| x[m] + if m == l { by } else { 0.0 }))
                };
                let found = (slope(1e-4) - slope(-1e-4)) / 2e-4;
                assert!(
                    range.low - 1e-10 <= found && found <= range.high + 1e-10,
                    "{found} {range:?}"
                );
            }
        }
    }
}

#[test]
fn a_spike_between_the_samples_is_found() {
    let mut network = Network::zero(&[[0.0, 1.0]], 1, Activation::Table);
    network.linear[0][0] = 1.0;
    // Two steep steps that cancel, but for about six counts.
    network.neurons = Vec::from(
        [(0.2001, 0.01), (0.2002, -0.01)].map(|(at, height)| Neuron {
            bias: -4e6 * at,
            weights: vec![4e6],
            read_out: vec![height],
        }),
    );
    let model = proved(&network, &[]);
    let coarse = table(&model, &[], None, Some(8)).unwrap();
    assert!(tightness(&model, &coarse) > 0.9 && coarse.interface.outputs[0].error_bound > 4e-3);
}

#[test]
fn large_weights_that_cancel_cost_nothing() {
    let mut network = network(2, 1, Scales::LINEAR, false, 3);
    let plain = within(&proved(&network, &[]), 1e-2);
    for factor in [1e4, -1e4] {
        let read_out = vec![factor];
        network.neurons.push(Neuron {
            read_out,
            ..network.neurons[0].clone()
        });
    }
    let model = proved(&network, &[]);
    let table = within(&model, 1e-2);
    assert!(tightness(&model, &table) > 0.7);
    assert!(table.interface.data_bytes <= plain.interface.data_bytes * 5 / 4);
}

#[test]
fn whole_inputs_keep_their_scale_and_are_clamped() {
    for high in [1.5, 7.0, 255.0, 1023.0, 2100.0, 40_000.5, 65_535.0] {
        let mut network = network(1, 1, Scales::LINEAR, false, 4);
        (network.domain[0], network.centre[0]) = ([-0.5, high], high / 2.0);
        network
            .neurons
            .iter_mut()
            .for_each(|neuron| neuron.weights[0] *= 80.0 / high);
        let model = proved(&network, &[]);
        let table = table(&model, &["x0"], None, None).unwrap();
        let input = table.interface.inputs[0];
        assert_eq!(
            (input.offset, input.scale, input.max_count),
            (0.0, 1.0, high as u16)
        );
        tightness(&model, &table);
        assert_eq!(
            counts_at(&table, &[u16::MAX]),
            counts_at(&table, &[input.max_count])
        );
    }
}
