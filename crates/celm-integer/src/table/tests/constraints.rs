//! What is claimed of each constraint is true of the integers.

use super::*;
use crate::Status;
use crate::table::claims::Claims;

/// The least and greatest slope between neighbouring counts.
fn slopes(table: &Table, output: usize, along: usize) -> [f64; 2] {
    let (input, unit) = (
        table.interface.inputs[along],
        table.interface.outputs[output].scale,
    );
    let inner = points(table)
        .into_iter()
        .filter(|x| x[along] < input.max_count);
    celm_base::number::extent(inner.map(|mut x| {
        let before = counts_at(table, &x)[output];
        x[along] += 1;
        (f64::from(counts_at(table, &x)[output]) - f64::from(before)) * unit / input.scale
    }))
}

/// A steep step between two flats, where moving nodes by their errors would turn them back.
fn step(inputs: usize, scales: Scales) -> Network {
    let mut network =
        Network::zero_scaled(&vec![[0.5, 40.5]; inputs], 1, Activation::Table, scales);
    let sign = |k: usize| if k == 1 { -1.0 } else { 1.0 };
    let steepness = |k| if scales.is_log_input(k) { 40.0 } else { 5.0 };
    network.neurons.push(Neuron {
        bias: 3.0,
        weights: (0..inputs)
            .map(|k| sign(k) * steepness(k) / inputs as f32)
            .collect(),
        read_out: vec![1.0],
    });
    network.linear[0] = (0..inputs).map(|k| sign(k) * 1e-5).collect();
    network
}

#[test]
fn directions_and_bounds_hold_exactly_at_any_size() {
    let logs = Scales {
        inputs: 1,
        outputs: 1,
    };
    for (inputs, scales) in [
        (1, Scales::LINEAR),
        (2, Scales::LINEAR),
        (3, Scales::LINEAR),
        (1, logs),
        (2, logs),
    ] {
        let (bound, [low, high]) = match scales == logs {
            true => ("0.606 <= y0 <= 1.65", [0.606, 1.65]),
            false => ("abs(y0) <= 0.501", [-0.501, 0.501]),
        };
        let all = [
            bound,
            "increasing(y0, x0)",
            "decreasing(y0, x1)",
            "d(y0, x2) >= 0",
        ];
        let model = proved(&step(inputs, scales), &all[..=inputs]);
        for bytes in [16, 60, 400] {
            let table = table(&model, &[], None, Some(bytes)).unwrap();
            assert_eq!(table.interface.constraints, vec![Status::Exact; inputs + 1]);
            for along in 0..inputs {
                let [least, most] = slopes(&table, 0, along);
                assert!(if along == 1 {
                    most <= 0.0
                } else {
                    least >= 0.0
                });
            }
            assert!(
                points(&table)
                    .iter()
                    .all(|x| (low..=high).contains(&value_at(&table, 0, x)))
            );
            tightness(&model, &table);
        }
    }
}

#[test]
fn a_bound_on_a_slope_holds_as_far_as_is_claimed() {
    let model = proved(&step(1, Scales::LINEAR), &["5e-6 <= d(y0, x0) <= 0.157"]);
    let statuses = [1e-2, 1e-3, 2e-5].map(|share| {
        let table = within(&model, share);
        let [least, most] = slopes(&table, 0, 0);
        let shortfall = (5e-6 - least).max(most - 0.157);
        match table.interface.constraints[0] {
            Status::Exact => assert!(shortfall <= 0.0),
            Status::Direction(Some(amount)) => {
                assert!(least >= 0.0 && (0.99 * amount..=amount).contains(&shortfall))
            }
            ref other => panic!("{other:?}"),
        }
        table.interface.constraints[0] == Status::Exact
    });
    assert!(statuses[0]);
}

#[test]
fn one_word_out_of_line_is_noticed() {
    let texts = [
        "increasing(y0, x0)",
        "y0 >= -0.501",
        "d(y0, x0) >= -1e-3",
        "d(y0, x0) - d(y0, x1) >= 0",
    ];
    let model = proved(&step(2, Scales::LINEAR), &texts);
    let mut table = within(&model, 1e-2);
    let stride = table.nodes.grid.strides[0];
    // Beside the corner where the output is highest, a node falls to below all others.
    let word = table.nodes.words.len() - 2 * stride;
    table.nodes.words[word] = 0;
    table.nodes.scales[0] = crate::table::grid::Scale::spanning([-0.51, 0.5]);
    let claims = Claims {
        model: &model,
        nodes: &table.nodes,
        distances: &[1.0],
    };
    for constraint in model.constraints() {
        let status = claims.status(constraint);
        assert!(
            matches!(status, Status::Within(amount) if amount > 1e-3),
            "{status:?}"
        );
    }
}

#[test]
fn other_constraints_fail_by_no_more_than_is_claimed() {
    let mut network = network(2, 2, Scales::LINEAR, true, 5);
    for neuron in &mut network.neurons {
        (neuron.weights[1], neuron.read_out[1]) = (neuron.weights[0] / 2.0, neuron.read_out[0]);
    }
    (network.linear, network.output_bias) = (vec![vec![1e-4, 0.0]; 2], vec![1e-3, 0.0]);
    let texts = [
        "d(y0, x0) >= 1.99 * abs(d(y0, x1))",
        "y0 >= y1",
        "y0 <= 3 + x0 where x0 + x1 <= 30",
        "increasing(y1, x1) where 10 <= x0 <= 20",
        "d(y0, x0, x1) <= 1",
    ];
    let model = proved(&network, &texts);
    let table = within(&model, 1e-2);
    let allowed = |index: usize| match table.interface.constraints[index] {
        Status::Exact => 0.0,
        Status::Within(amount) => amount,
        ref other => panic!("{other:?}"),
    };
    let [mut dominance, mut order] = [0.0f64; 2];
    let step = table.interface.inputs[0].scale;
    for x in points(&table)
        .into_iter()
        .filter(|x| !x.contains(&u16::MAX))
    {
        let at = |along: [u16; 2]| value_at(&table, 0, &[x[0] + along[0], x[1] + along[1]]);
        let [first, second] = [[1, 0], [0, 1]].map(|along| (at(along) - at([0, 0])) / step);
        dominance = dominance.max(1.99 * second.abs() - first);
        order = order.max(value_at(&table, 1, &x) - at([0, 0]));
    }
    assert!(
        dominance > 0.5 * allowed(0) && dominance <= allowed(0) + 1e-9,
        "{dominance} {}",
        allowed(0)
    );
    assert!(order <= allowed(1));
    assert_eq!(allowed(2), 0.0);
    assert!(slopes(&table, 1, 1)[0] >= 0.0 || allowed(3) > 0.0);
    assert!(matches!(
        table.interface.constraints[4],
        Status::NotProved(_)
    ));
}

#[test]
fn convexity_is_claimed_just_where_the_counts_have_it() {
    let mut claimed = Vec::new();
    for (scales, bias) in [
        (Scales::LINEAR, -40.0),
        (
            Scales {
                inputs: 1,
                outputs: 0,
            },
            40.0,
        ),
    ] {
        let mut network = Network::zero_scaled(&[[0.5, 40.5]], 1, Activation::Table, scales);
        let (weight, height) = if bias < 0.0 {
            (0.5, 100.0)
        } else {
            (3.0, -100.0)
        };
        network.neurons.push(Neuron {
            bias,
            weights: vec![weight],
            read_out: vec![height],
        });
        let model = proved(&network, &["convex(y0, x0)"]);
        for share in [3e-2, 1e-3, 1e-5] {
            let table = within(&model, share);
            let counts: Vec<_> = points(&table)
                .iter()
                .map(|x| i64::from(counts_at(&table, x)[0]))
                .collect();
            let is_convex = counts.windows(2).map(|pair| pair[1] - pair[0]).is_sorted();
            assert_eq!(
                table.interface.constraints[0] == Status::Exact,
                is_convex,
                "{share}"
            );
            claimed.push(is_convex);
        }
    }
    assert!(
        claimed.contains(&true) && claimed.contains(&false),
        "{claimed:?}"
    );
}
