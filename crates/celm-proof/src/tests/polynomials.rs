use super::random::Random;
use crate::enclose::monomials::{LANES, Monomials};
use crate::enclose::polynomial::Polynomials;

fn value(monomials: &Monomials, polynomial: &[f64], at: &[f64]) -> f64 {
    let terms = monomials
        .list
        .iter()
        .zip(polynomial)
        .map(|(monomial, coefficient)| {
            at.iter()
                .zip(monomial.exponents)
                .fold(*coefficient, |term, (x, power)| term * x.powi(power.into()))
        });
    terms.sum()
}

#[test]
fn a_sum_of_neuron_terms_is_multiplied_out() {
    let mut random = Random::new(6);
    for (variables, degree) in [(1, 9), (3, 5), (7, 3)] {
        let monomials = Monomials::new(variables, degree);
        let mut lanes = |count| {
            (0..count)
                .map(|_| [(); LANES].map(|()| random.between(-1.0, 1.0)))
                .collect::<Vec<_>>()
        };
        let (directions, weights) = (lanes(variables), [lanes(degree + 1)]);
        let mut polynomials = [vec![0.0; monomials.list.len()]];
        monomials.add_neuron_terms(&mut polynomials, &weights, &directions);

        let at: Vec<_> = (0..variables).map(|_| random.between(-1.0, 1.0)).collect();
        let neuron_terms = (0..LANES).map(|j| {
            let tau: f64 = directions
                .iter()
                .zip(&at)
                .map(|(direction, x)| direction[j] * x)
                .sum();
            weights[0]
                .iter()
                .rfold(0.0, |sum, weight| sum * tau + weight[j])
        });
        assert!(
            (neuron_terms.sum::<f64>() - value(&monomials, &polynomials[0], &at)).abs() < 1e-10
        );
    }
}

#[test]
fn no_lower_bound_is_above_the_polynomial() {
    let mut random = Random::new(7);
    for (variables, degree) in [(1, 2), (1, 5), (2, 3), (3, 4), (6, 3)] {
        let polynomials = Polynomials::new(variables, degree);
        let monomials = &polynomials.monomials;
        for _ in 0..240 / variables {
            // Sparse and fading polynomials are the ones whose lower bounds are tight.
            let (fade, density) = (random.size(-1.0, 0.2), 1 + random.below(4));
            let coefficient = |degree: usize| {
                f64::from(random.below(density) == 0)
                    * random.between(-1.0, 1.0)
                    * fade.powi(degree as i32)
            };
            let polynomial: Vec<_> = monomials
                .list
                .iter()
                .map(|monomial| monomial.degree)
                .map(coefficient)
                .collect();
            let lower_bounds = [f64::NEG_INFINITY, f64::INFINITY]
                .map(|enough| polynomials.lower_bound(polynomial.clone(), enough));
            let mut points: Vec<_> = lower_bounds
                .iter()
                .map(|lower_bound| lower_bound.at.clone())
                .collect();
            points.extend((0..24).map(|_| {
                (0..variables)
                    .map(|_| random.between(-1.3, 1.3).clamp(-1.0, 1.0))
                    .collect()
            }));
            for point in points {
                let there = value(monomials, &polynomial, &point);
                assert!(
                    lower_bounds
                        .iter()
                        .all(|lower_bound| lower_bound.value <= there),
                    "{polynomial:?} at {point:?}"
                );
                assert!(polynomials.rough_lower_bound(&polynomial) <= there + 1e-12);
            }
        }
    }
}

#[test]
fn lower_bounds_are_tight_where_they_can_be() {
    let polynomials = Polynomials::new(1, 3);
    for (polynomial, least) in [
        ([1.0, -1.0, 1.0, 0.0], 0.75),
        ([0.0, 4.0, 0.5, -1.0], -2.5),
        // (1 + ξ)³ − ξ² is neither monotone nor small, and least at an end.
        ([1.0, 3.0, 2.0, 1.0], -1.0),
    ] {
        let lower_bound = polynomials
            .lower_bound(polynomial.to_vec(), f64::INFINITY)
            .value;
        assert!(
            lower_bound < least && lower_bound > least - 1e-9,
            "{polynomial:?}: {lower_bound}"
        );
    }
    for broken in [f64::NAN, f64::INFINITY] {
        assert_eq!(
            polynomials
                .lower_bound(vec![1.0, broken, 0.0, 0.0], 0.0)
                .value,
            f64::NEG_INFINITY
        );
    }
}
