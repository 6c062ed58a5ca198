use crate::network::{HIGH, LOW, Network};
use elm_embedded::{Activation, EvaluationError};

const ACTIVATIONS: [Activation; 2] = [Activation::Table, Activation::Micromath];

#[test]
fn corners_are_inside_and_anything_beyond_is_clamped_and_flagged() {
    let beyond = [
        [LOW.next_down(), HIGH.next_up()],
        [-1e30, 1e30],
        [f32::NEG_INFINITY, f32::INFINITY],
    ];
    for activation in ACTIVATIONS {
        let model = Network::random((3, 32, 3), activation, 24.0).load::<3, 3>();
        for index in 0..8 {
            let side = |input: usize| (index >> input) & 1;
            let corner = [0, 1, 2].map(|input| [LOW, HIGH][side(input)]);
            let inside = model.evaluate(&corner).unwrap();
            assert!(!inside.clamped && !model.values(&corner).unwrap().clamped);
            assert!(inside.values.iter().all(|value| value.is_finite()));
            assert!(inside.jacobian.as_flattened().iter().all(|s| s.is_finite()));
            for (ends, input) in beyond.iter().flat_map(|ends| [0, 1, 2].map(|k| (ends, k))) {
                let mut x = corner;
                x[input] = ends[side(input)];
                let outside = model.evaluate(&x).unwrap();
                assert!(outside.clamped && model.values(&x).unwrap().clamped);
                assert_eq!(outside.inputs, corner);
                assert_eq!(outside.values, inside.values);
                assert_eq!(outside.jacobian, inside.jacobian);
            }
        }
    }
}

#[test]
fn a_saturated_neuron_gives_half_its_read_out_and_no_slope() {
    for activation in ACTIVATIONS {
        // In table steps: a pre-activation of 1e4, one past any i32, and one near f32's end.
        for steepness in [8e4, 1e10, 1e38] {
            let mut network = Network::random((1, 1, 1), activation, 0.0);
            network.weights = vec![0.0, 0.0, 0.0, steepness, 6.0];
            let model = network.load::<1, 1>();
            for (x, value) in [(-0.5, -3.0), (1.5, 3.0)] {
                let point = model.evaluate(&[x]).unwrap();
                assert_eq!((point.values, point.jacobian), ([value], [[0.0]]));
            }
        }
    }
}

#[test]
fn nan_a_wrong_count_and_overflow_are_errors() {
    let mut network = Network::random((2, 1, 1), Activation::Table, 1.0);
    let refusal = |network: &Network, x: &[f32]| {
        let model = network.load::<3, 3>();
        assert_eq!(model.values(x).err(), model.evaluate(x).err());
        model.evaluate(x).unwrap_err()
    };
    let nan = refusal(&network, &[0.0, f32::NAN]);
    assert_eq!(nan, EvaluationError::NanInput(1));
    for x in [&[0.0][..], &[0.0; 3]] {
        assert_eq!(refusal(&network, x), EvaluationError::WrongInputCount);
    }
    network.weights[1] = f32::MAX;
    assert_eq!(refusal(&network, &[HIGH, 0.0]), EvaluationError::NotFinite);
}
