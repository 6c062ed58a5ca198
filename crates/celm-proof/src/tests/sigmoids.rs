use super::exact::{Big, big, sigmoid};
use super::random::Random;
use crate::enclose::interpolation::Interpolation;
use crate::enclose::profile::Profile;
use crate::goal::{NeuronTerm, Span};
use crate::interval::Interval;
use crate::sigmoid::{
    Beyond, EVALUATION, FACTORIALS, IN_POWERS, MAX_PEAK_ORDER, UNDERFLOW, derivative,
    exp_of_negative, range,
};

fn arguments() -> impl Iterator<Item = f64> {
    let mut random = Random::new(2);
    let special = [
        0.0, 1e-300, -0.3466, 1.317, 2.0, 599.9, -600.1, 745.0, -1e9, 1e300,
    ];
    (0..90)
        .map(move |_| random.signed(-1.0, 1.5))
        .chain(special)
}

#[test]
fn the_exponential_is_within_its_stated_error() {
    let mut random = Random::new(3);
    // The reduced argument is largest half way between multiples of ln 2.
    let worst = (0..865)
        .step_by(9)
        .map(|k| (f64::from(k) + 0.5) * std::f64::consts::LN_2);
    for a in (0..200)
        .map(|_| random.size(-3.0, 2.77))
        .chain(worst)
        .chain([0.0, 600.0])
    {
        assert!(
            (big(exp_of_negative(a)) / big(-a).exp()).is_near(1, 0.5f64.powi(47)),
            "{a}"
        );
    }
}

#[test]
fn the_terms_of_each_derivative_add_up_to_at_most_its_size() {
    for (order, factors) in IN_POWERS.iter().enumerate() {
        assert_eq!(FACTORIALS[order], (1..=order).product::<usize>() as f64);
        for distance in [0.0, 0.3, 0.7, 2.0, 30.0] {
            let p = 1.0 / (1.0 + f64::exp(distance));
            let terms: f64 = factors
                .iter()
                .zip(1..)
                .map(|(factor, power)| factor.abs() * p.powi(power))
                .sum();
            assert!(
                terms <= Beyond::new(distance).size(order),
                "{order} {distance}"
            );
        }
    }
}

#[test]
fn derivatives_and_their_peaks_hold_at_every_order() {
    for z in arguments() {
        let exact = sigmoid(MAX_PEAK_ORDER, &big(z));
        for (order, exact) in exact.iter().enumerate() {
            let here = Beyond::new(z.abs());
            if order < IN_POWERS.len() {
                assert!(
                    exact.is_near(
                        derivative(order, z),
                        EVALUATION * here.size(order) + UNDERFLOW
                    ),
                    "{order} {z}"
                );
            }
            for nearer in [here, Beyond::new(0.8 * z.abs()), Beyond::new(0.0)] {
                assert!(
                    order == 0 || exact.abs() <= big(nearer.peak(order)),
                    "{order} {z}"
                );
            }
        }
    }
}

#[test]
fn peaks_are_nearly_reached() {
    for (order, z) in [(1, 0.0), (3, 0.0), (9, 0.0), (2, 9.0), (6, 20.0)] {
        assert!(
            Beyond::new(z).peak(order) < 1.25 * derivative(order, z).abs(),
            "{order} {z}"
        );
    }
}

#[test]
fn ranges_enclose() {
    let mut random = Random::new(4);
    for start in arguments() {
        let z = Interval::new(
            start,
            start + random.size(-3.0, 1.0) * random.below(4) as f64,
        );
        for x in [z.low, z.high, random.between(z.low, z.high)] {
            for (order, exact) in sigmoid(8, &big(x)).iter().enumerate() {
                assert!(exact.is_in(range(order, z)), "{order} {z:?} {x}");
            }
        }
    }
}

#[test]
fn an_approximation_is_within_its_error() {
    let mut random = Random::new(5);
    for degree in 2..=9 {
        let interpolation = Interpolation::new(degree);
        for case in 0..27 {
            let (order, reach) = (case % 9, random.size(-2.5, 1.0));
            // The remainder's bound is tightest at 0, and rounding counts most far from it.
            let middle = [0.0, random.signed(-1.0, 1.3), random.signed(1.0, 3.0)][case / 9];
            let slip = [1e-13 * (1.0 + middle.abs()), 1e-3 * reach][random.below(2)];
            let near = interpolation.approximate(
                order,
                Span {
                    middle,
                    reach,
                    slip,
                },
            );
            for tau in [-1.0, 1.0, random.between(-1.0, 1.0)] {
                let z = big(middle) + big(reach) * big(tau) + big(slip.copysign(tau));
                let exact = sigmoid(order, &z).pop().unwrap();
                let polynomial: Big = near
                    .coefficients
                    .iter()
                    .rfold(big(0), |sum, &c| sum * big(tau) + big(c));
                assert!(exact.is_in(near.range));
                assert!(
                    (exact - polynomial).is_near(0, near.error),
                    "degree {degree}, case {case}"
                );
            }
        }
    }
}

#[test]
fn the_remainder_is_nearly_reached() {
    for degree in [2, 4, 8] {
        let near = Interpolation::new(degree).approximate(
            0,
            Span {
                middle: 0.0,
                reach: 0.8,
                slip: 0.0,
            },
        );
        let miss = (near.coefficients.iter().sum::<f64>() - derivative(0, 0.8)).abs();
        assert!(
            miss <= near.error && near.error < 2.0 * miss,
            "{degree}: {miss} {}",
            near.error
        );
    }
}

#[test]
fn a_neuron_term_stays_above_its_profile() {
    let mut random = Random::new(16);
    for case in 0..320 {
        let (order, reach) = (case % 4, random.size(-1.0, 2.0));
        let middle = random.signed(-1.0, 1.5);
        let slip = [1e-13, random.signed(-3.0, -1.0)][case / 4 % 2];
        let factor = Interval::point(random.signed(-1.0, 1.0));
        let factor = factor.widened([0.0, 0.02][case / 8 % 2] * factor.magnitude());
        let neuron_term = NeuronTerm {
            order,
            bias: 0.0,
            weights: Vec::new(),
            factors: vec![factor],
        };
        let profile = Profile::new(
            &neuron_term,
            Span {
                middle,
                reach,
                slip: slip.abs(),
            },
        );
        let (nodes, heights) = (profile.nodes, profile.heights);
        assert!(nodes.is_sorted() && nodes[0] == -1.0 && nodes.last() == Some(&1.0));
        // A chord is furthest off at about its middle, but a long one in a tail is so near an end.
        let shares = [0.02, 0.5, 0.98].into_iter().cycle().skip(case / 16);
        for ((nodes, ends), share) in nodes.windows(2).zip(heights.windows(2)).zip(shares) {
            let between = |ends: &[f64]| ends[0] + share * (ends[1] - ends[0]);
            let height = derivative(order, middle + reach * between(nodes) + slip);
            let least = (factor.low * height).min(factor.high * height);
            assert!(
                least >= between(ends) - profile.error - 1e-15 * ends[0].abs(),
                "case {case}"
            );
        }
    }
}
