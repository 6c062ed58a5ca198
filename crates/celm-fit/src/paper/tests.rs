//! The second-order cell test against 192-bit arithmetic from another library.

use super::quadratic::Quadratic;
use super::{derivatives, taylor};
use astro_float::{BigFloat, Consts, RoundingMode};
use celm_proof::cell::{Outline, point_at};
use celm_proof::constraint::{Constraint, Inequality, Linear, Quantity};
use celm_proof::goal::Goal;
use celm_proof::interval::Interval;
use celm_proof::model::{Network, Neuron, STEPS};
use celm_proof::search::{Limits, search};
use celm_proof::sigmoid;
use celm_proof::sigmoid_derivatives::HIGHEST;
use celm_proof::verify::deadline_after;
use elm_embedded::Activation;
use num_traits::ToPrimitive;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const BITS: usize = 192;
const NEAREST: RoundingMode = RoundingMode::ToEven;
const NAMES: [&str; 6] = ["a", "b", "c", "e", "f", "g"];

fn big(number: impl Into<f64>) -> BigFloat {
    BigFloat::from_f64(number.into(), BITS)
}

/// sum + a·b.
fn add_product(sum: &BigFloat, a: &BigFloat, b: &BigFloat) -> BigFloat {
    sum.add(&a.mul(b, BITS, NEAREST), BITS, NEAREST)
}

/// σ⁽ⁿ⁾ = Σₖ (−1)ᵏ⁻¹·(k − 1)!·S(n + 1, k)·σᵏ, with Stirling's numbers of the second kind.
fn exact_derivative(order: usize, z: &BigFloat, constants: &mut Consts) -> BigFloat {
    fn stirling(n: usize, k: usize) -> f64 {
        if k == 1 || k == n {
            1.0
        } else {
            k as f64 * stirling(n - 1, k) + stirling(n - 1, k - 1)
        }
    }
    let sigma = z
        .neg()
        .exp(BITS, NEAREST, constants)
        .add(&big(1), BITS, NEAREST)
        .reciprocal(BITS, NEAREST);
    (1..=order + 1).fold(big(if order == 0 { -0.5 } else { 0.0 }), |sum, k| {
        let factor = (1..k).map(|i| -(i as f64)).product::<f64>() * stirling(order + 1, k);
        add_product(&sum, &big(factor), &sigma.powi(k, BITS, NEAREST))
    })
}

fn exact_form(network: &Network, form: &Linear, x: &[f64], constants: &mut Consts) -> BigFloat {
    let affine = |start: f32, weights: &[f32]| {
        let offset = |k: usize| big(x[k]).sub(&big(network.centre[k]), BITS, NEAREST);
        (0..x.len()).fold(big(start), |sum, k| {
            add_product(&sum, &big(weights[k]), &offset(k))
        })
    };
    form.terms().fold(big(0), |sum, (quantity, factor)| {
        let value = match quantity {
            Quantity::One => big(1),
            Quantity::Input(input) => big(x[input]),
            Quantity::Derivative(derivative) => {
                let (output, along) = (derivative.output, derivative.along().collect::<Vec<_>>());
                let linear = match along[..] {
                    [] => affine(network.output_bias[output], &network.linear[output]),
                    [input] => big(network.linear[output][input]),
                    _ => big(0),
                };
                network.neurons.iter().fold(linear, |sum, neuron| {
                    let z = affine(neuron.bias, &neuron.weights).div(&big(STEPS), BITS, NEAREST);
                    let gain = along.iter().fold(big(neuron.read_out[output]), |gain, &k| {
                        gain.mul(&big(f64::from(neuron.weights[k]) / STEPS), BITS, NEAREST)
                    });
                    add_product(&sum, &gain, &exact_derivative(along.len(), &z, constants))
                })
            }
        };
        let [above, below] =
            [factor.numer(), factor.denom()].map(|whole| big(whole.to_f64().unwrap()));
        add_product(&sum, &above.div(&below, BITS, NEAREST), &value)
    })
}

fn exact_goal(
    network: &Network,
    inequality: &Inequality,
    x: &[f64],
    constants: &mut Consts,
) -> BigFloat {
    let sum = exact_form(network, &inequality.sum, x, constants);
    inequality.absolutes.iter().fold(sum, |sum, form| {
        sum.sub(
            &exact_form(network, form, x, constants).abs(),
            BITS,
            NEAREST,
        )
    })
}

/// Gentle and steep neurons. Some come in pairs whose large read-outs cancel.
fn random_network(inputs: usize, rng: &mut impl Rng) -> Network {
    let offset = [0.0, 0.3, 1000.0][rng.random_range(0..3)];
    let mut network = Network::zero(
        &vec![[offset - 1.0, offset + 1.0]; inputs],
        2,
        Activation::Table,
    );
    let mut draw = |count: usize, most_digits: f32| -> Vec<f32> {
        let size = 10_f32.powf(rng.random_range(0.0..most_digits));
        (0..count)
            .map(|_| size * rng.random_range(-1.0..1.0))
            .collect()
    };
    (network.output_bias, network.linear) =
        (draw(2, 1.0), vec![draw(inputs, 0.1), draw(inputs, 0.1)]);
    for has_twin in [true, false] {
        let neuron = Neuron {
            bias: draw(1, 2.0)[0],
            weights: draw(inputs, 2.5),
            read_out: draw(2, 4.0),
        };
        let twin = Neuron {
            bias: neuron.bias + draw(1, 1.0)[0],
            weights: neuron.weights.clone(),
            read_out: neuron.read_out.iter().map(|weight| -weight).collect(),
        };
        network
            .neurons
            .extend([neuron].into_iter().chain(has_twin.then_some(twin)));
    }
    network
}

fn random_constraint(network: &Network, rng: &mut impl Rng) -> Constraint {
    let names = &NAMES[..network.inputs()];
    let (highest, absolutes) = (
        rng.random_range(0..=8),
        [0, 0, 1, 2, 6][rng.random_range(0..5)],
    );
    let mut term = |order: usize| {
        let along: String = (0..order)
            .map(|_| format!(", {}", names[rng.random_range(0..names.len())]))
            .collect();
        let (factor, output) = (rng.random_range(1..30), ["y", "z"][rng.random_range(0..2)]);
        if order == 0 {
            format!("{factor}e-1*{output}")
        } else {
            format!("{factor}e-1*d({output}{along})")
        }
    };
    let mut text = format!("{} + {} >= 0.1*a", term(highest), term(highest / 2));
    for index in 0..absolutes {
        text += &format!(" + abs({} - 0.{index}1)", term(highest.min(index)));
    }
    if names.len() > 1 && rng.random() {
        text += &format!(" where a - b >= {:.1}", rng.random_range(-0.5..0.5));
    }
    Constraint::parse(&text, names, &["y", "z"]).unwrap()
}

#[test]
fn no_lower_bound_is_too_high_and_no_upper_bound_too_low() {
    let (mut rng, mut constants) = (ChaCha8Rng::seed_from_u64(0), Consts::new().unwrap());
    let (mut checked, mut tight) = (0, 0);
    for case in 0..800 {
        let network = random_network([1, 2, 3, 6][case % 4], &mut rng);
        let constraint = random_constraint(&network, &mut rng);
        let outline = Outline::new(constraint.region(&network.wide_domain()).unwrap());
        let inequality = &constraint.inequalities[0];
        let goal = Goal::new(&network, inequality, &outline);
        // From the whole domain down to where only rounding is left. Many cells straddle a face.
        let radius = 10_f64.powf(-[1.0, 3.0, 14.0][case % 3] * rng.random::<f64>());
        let middle = outline.scatter(8, case as u64).swap_remove(0);
        let cell: Vec<_> = middle
            .iter()
            .map(|&x| Interval::point(x).widened(radius))
            .collect();
        let (examined, upper_bound) = (
            taylor::examine(&goal, &cell, 0.0),
            taylor::upper_bound(&goal, &cell),
        );
        let scattered = (0..4).map(|_| {
            point_at(
                &cell,
                &cell
                    .iter()
                    .map(|_| rng.random_range(-2.0..2.0))
                    .collect::<Vec<_>>(),
            )
        });
        for x in scattered.chain([examined.probe]) {
            let exact = exact_goal(&network, inequality, &x, &mut constants);
            assert!(
                exact <= big(upper_bound),
                "case {case}: {}",
                constraint.text()
            );
            let point: Vec<_> = x.iter().map(|&x| Interval::point(x)).collect();
            if outline
                .faces
                .iter()
                .all(|face| face.range(&point).low >= 0.0)
            {
                assert!(
                    big(examined.lower_bound) <= exact,
                    "case {case}: {}",
                    constraint.text()
                );
                checked += 1;
                tight += usize::from(
                    exact < big(examined.lower_bound + 0.01 * (upper_bound - examined.lower_bound)),
                );
            }
        }
    }
    assert!(
        checked > 2500 && tight > 200,
        "{checked} checked, {tight} of them near the lower bound"
    );
}

#[test]
fn derivatives_and_their_bounds_match_high_precision() {
    let (mut rng, mut constants) = (ChaCha8Rng::seed_from_u64(1), Consts::new().unwrap());
    for case in 0..2400 {
        let order = case % (HIGHEST + 1);
        let z = [2.0, 6.0, 20.0, 2.0, 800.0][case % 5] * rng.random_range(-1.0..1.0);
        let exact = exact_derivative(order, &big(z), &mut constants);
        let error = exact.sub(
            &big(derivatives::at(order, sigmoid::derivative(0, z))),
            BITS,
            NEAREST,
        );
        assert!(
            error.abs() <= big(derivatives::EVALUATION * derivatives::size(order)),
            "order {order} at {z}"
        );
        assert!(exact.abs() <= big(derivatives::size(order)));
        // Past 100 the reference's own terms cancel to nothing.
        if order > 0 && z < 100.0 {
            for around in [
                Interval::point(z),
                Interval::new(z - rng.random::<f64>(), z + rng.random::<f64>()),
            ] {
                assert!(
                    exact.abs() <= big(derivatives::largest(order, around)),
                    "order {order} at {z}"
                );
            }
        }
    }
    // `EVALUATION` assumes this of s.
    assert!(sigmoid::range(0, Interval::point(0.3)).radius() <= 1.01 * 2_f64.powi(-41));
}

/// As printed, Eq. 8 gives these two neurons a remainder of zero.
#[test]
fn opposite_read_outs_add_up_in_the_remainder() {
    let mut network = Network::zero(&[[-1.0, 1.0]], 1, Activation::Table);
    let neuron = |sign: f32| Neuron {
        bias: 0.0,
        weights: vec![sign * STEPS as f32],
        read_out: vec![sign],
    };
    network.neurons = vec![neuron(1.0), neuron(-1.0)];
    let constraint = Constraint::parse("y >= 0", &["x"], &["y"]).unwrap();
    let outline = Outline::new(constraint.region(&network.wide_domain()).unwrap());
    let goal = Goal::new(&network, &constraint.inequalities[0], &outline);
    // The polynomial is x/2, and each neuron adds max |σ‴| · 2³/6, where max |σ‴| = ⅛.
    let remainder = -0.5 - taylor::examine(&goal, &outline.cell, 0.0).lower_bound;
    assert!(
        (1.0..1.04).contains(&(remainder / (2.0 * 0.125 * 8.0 / 6.0))),
        "{remainder}"
    );
}

#[test]
fn the_lower_bound_of_a_quadratic_is_sound_and_nearly_always_exact() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let grid = || (-20..=20).map(|step| f64::from(step) / 20.0);
    let mut exact = 0;
    for _ in 0..500 {
        let [c, a, b, aa, ab, bb] = [(); 6].map(|()| rng.random_range(-1.0..1.0));
        let mut quadratic = Quadratic::affine(&[c, a, b], 0.0);
        quadratic.bends = [aa, ab, ab, bb].map(Interval::point).into();
        let value = |x: f64, y: f64| c + a * x + b * y + aa * x * x + 2.0 * ab * x * y + bb * y * y;
        let least = grid()
            .flat_map(|x| grid().map(move |y| value(x, y)))
            .fold(f64::MAX, f64::min);
        let lower_bound = quadratic.lower_bound().value;
        assert!(lower_bound <= least + 1e-14, "{lower_bound} above {least}");
        exact += usize::from(lower_bound > least - 2e-3);
    }
    assert!(exact > 375, "{exact} of 500");
}

#[test]
fn cells_are_halved_along_their_longest_side() {
    let mut network = Network::zero(&[[0.0, 1.0], [0.0, 1024.0]], 1, Activation::Table);
    // Only the first input matters, so any cleverer rule would leave the second whole.
    network.neurons = vec![Neuron {
        bias: 0.0,
        weights: vec![200.0, 0.0],
        read_out: vec![1.0],
    }];
    let constraint = Constraint::parse("y >= -0.51", &["a", "b"], &["y"]).unwrap();
    let outline = Outline::new(constraint.region(&network.wide_domain()).unwrap());
    let goal = Goal::new(&network, &constraint.inequalities[0], &outline);
    let limits = Limits {
        cells: 100_000,
        shortfalls: 1,
        deadline: deadline_after(std::time::Duration::MAX),
    };
    let found = search(&goal, 0.0, limits, &taylor::examine);
    assert!(found.open.is_none() && found.closed.len() > 8);
    for cell in found.closed {
        assert!(
            (0.49..2.01).contains(&(1024.0 * cell[0].radius() / cell[1].radius())),
            "{cell:?}"
        );
    }
}
