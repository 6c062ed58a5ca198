use crate::network::{HIGH, LOW, Network, Random};
use elm_embedded::Activation;

const ACTIVATIONS: [Activation; 2] = [Activation::Table, Activation::Micromath];
/// Inputs, neurons and outputs.
const SHAPES: [(u8, u16, u8); 6] = [
    (1, 0, 1),
    (1, 1, 1),
    (2, 17, 3),
    (3, 300, 3),
    (7, 32, 1),
    (12, 40, 12),
];
/// For read-outs within ±1. A missing or misplaced term costs about 0.1.
const TOLERANCE: f64 = 3e-5;
const DIFFERENCE_STEP: f64 = 1e-5;

#[test]
fn values_and_slopes_match_f64() {
    for activation in ACTIVATIONS {
        for sizes in SHAPES {
            let network = Network::random(sizes, activation, 24.0);
            let model = network.load::<12, 12>();
            let mut random = Random(1);
            for _ in 0..100 {
                let x = random.numbers(model.inputs(), LOW, HIGH);
                let point = model.evaluate(&x).unwrap();
                let exact = |output, input: usize, step: f64| {
                    let mut x: Vec<f64> = x.iter().map(|&x| x.into()).collect();
                    x[input] += step;
                    network.exact(output, &x)
                };
                let require_close = |found: f32, exact: f64| {
                    let error = (f64::from(found) - exact).abs();
                    assert!(error < TOLERANCE, "{sizes:?} at {x:?}: off by {error}");
                };
                for i in 0..model.outputs() {
                    require_close(point.values[i], exact(i, 0, 0.0));
                    for k in 0..model.inputs() {
                        let rise = exact(i, k, DIFFERENCE_STEP) - exact(i, k, -DIFFERENCE_STEP);
                        require_close(point.jacobian[i][k], rise / (2.0 * DIFFERENCE_STEP));
                    }
                }
            }
        }
    }
}

#[test]
fn neither_padding_nor_the_jacobian_changes_a_bit() {
    let bits = |numbers: &[f32]| numbers.iter().map(|n| n.to_bits()).collect::<Vec<_>>();
    for activation in ACTIVATIONS {
        for steepness in [0.0, 24.0, 1e5] {
            let network = Network::random((2, 17, 3), activation, steepness);
            let (tight, padded) = (network.load::<2, 3>(), network.load::<12, 12>());
            let mut random = Random(2);
            for _ in 0..500 {
                let x = random.numbers(2, LOW - 1.0, HIGH + 1.0);
                let (small, large) = (tight.evaluate(&x).unwrap(), padded.evaluate(&x).unwrap());
                assert_eq!(bits(&small.values), bits(&large.values[..3]));
                assert_eq!(bits(&small.values), bits(&tight.values(&x).unwrap().values));
                for (small, large) in small.jacobian.iter().zip(&large.jacobian) {
                    assert_eq!(bits(small), bits(&large[..2]));
                    assert_eq!(large[2..], [0.0; 10]);
                }
                assert_eq!(large.values[3..], [0.0; 9]);
            }
        }
    }
}
