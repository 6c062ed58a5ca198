//! Pins the last bit of many bounds, on seeded networks that no fit has touched.
//!
//! The allowances for the prover's own rounding are far wider than any error that a test can
//! provoke, so the other tests would not notice the loss of one. These fail if one is dropped or
//! changed. After a deliberate change, check the allowances against the written argument, and
//! then renew the fingerprints.

use super::random::{Random, by_hand, outline, parse};
use crate::constraint::Constraint;
use crate::enclose::interpolation::Interpolation;
use crate::enclose::profile::Profile;
use crate::enclose::relaxation;
use crate::enclose::{Encloser, examine};
use crate::goal::{Goal, NeuronTerm, Span};
use crate::interval::Interval;
use crate::model::{Network, sha256};
use crate::rounding::online_check;
use crate::rounding::tracked::Tracked;
use crate::rounding::{Rounding, activate};
use crate::sigmoid;
use elm_embedded::Activation;

fn fingerprint(numbers: &[f64]) -> String {
    let bytes: Vec<_> = numbers
        .iter()
        .flat_map(|number| number.to_le_bytes())
        .collect();
    sha256(&bytes)[..16].to_owned()
}

/// Random cases, then ones in which all underflows, and ones with no neuron at all.
fn cases(random: &mut Random) -> Vec<(Network, Constraint)> {
    let mut cases = Vec::new();
    for case in 0..48 {
        let network = random.network([1, 2, 3, 5][case % 4], 2, case % 3);
        let constraint = random.constraint(
            &network,
            case % 5,
            [0, 0, 0, 1, 2, 7, 0][case % 7],
            case / 16,
        );
        cases.push((network, constraint));
    }
    let many = format!("y0 >= abs(x1 + 0.1){}", " + abs(3*x0 - 0.2)".repeat(5));
    for text in [
        "increasing(y0, x0)",
        "convex(y0, x0)",
        "y0 >= 0.1*x0 where x0 + 0.3*x1 >= 0.1",
        &many,
    ] {
        for neurons in [
            &[(3.0, &[2.0, 1.0][..], -700.0)],
            &[(3.0, &[2.0, 1.0][..], -440.0)],
            &[][..],
        ] {
            let network = by_hand(&[0.0, 0.0], neurons);
            cases.push((network.clone(), parse(&network, text)));
        }
    }
    cases
}

/// Protects the allowances in one neuron's term: for the rounding of its argument, for evaluating
/// σ and its derivatives, and for their underflow far from zero.
#[test]
fn a_neurons_term_keeps_its_rounding_allowances() {
    let mut random = Random::new(17);
    let (interpolation, mut numbers) = (Interpolation::new(5), Vec::new());
    for middle in [0.0, 0.7, -3.0, 12.0, -455.0, 700.0] {
        for (order, reach) in
            (0..5).flat_map(|order| [1e-9, 0.3, 3.0, 40.0].map(|reach| (order, reach)))
        {
            let span = Span {
                middle,
                reach,
                slip: random.size(-15.0, -11.0),
            };
            let (near, range) = (
                interpolation.approximate(order, span),
                sigmoid::range(order, span.range()),
            );
            let factors = vec![Interval::new(2.0, 2.001)];
            let profile = Profile::new(
                &NeuronTerm {
                    order,
                    bias: 0.0,
                    weights: Vec::new(),
                    factors,
                },
                span,
            );
            numbers.extend([
                near.error,
                near.noise,
                range.low,
                range.high,
                profile.error,
                profile.heights[3],
            ]);
        }
    }
    assert_eq!(fingerprint(&numbers), "452a0af7868214c4");
}

/// Protects what each kind of enclosure subtracts, for its own f64 sums, from a cell's lower
/// bound. Without it, a constraint that fails by a rounding error could be proved.
#[test]
fn a_cells_lower_bound_keeps_its_rounding_allowances() {
    let (mut random, mut numbers) = (Random::new(18), Vec::new());
    for (network, constraint) in cases(&mut random) {
        let outline = outline(&network, &constraint);
        let goal = Goal::new(&network, &constraint.inequalities[0], &outline);
        for cell in [outline.cell.clone(), random.cell(&outline.cell, -2.0)] {
            let coarse = Encloser::new(cell.len(), 2).examine(&goal, &cell, f64::INFINITY);
            let (best, hasty) = (
                examine(&goal, &cell, f64::INFINITY),
                examine(&goal, &cell, coarse.lower_bound),
            );
            numbers.extend([
                coarse.lower_bound,
                coarse.noise,
                best.lower_bound,
                best.noise,
                hasty.lower_bound,
                goal.range(&cell).high,
            ]);
            if goal.affine.len() == 1 {
                numbers.push(relaxation::examine(&goal, &cell, f64::INFINITY).lower_bound);
            }
        }
    }
    assert_eq!(fingerprint(&numbers), "7f1989ed67fe296a");
}

/// Protects every term of the f32 error bound that a model file stores, and the margin and the
/// factors of the device's on-line check. Real errors stay well below the bound, so measuring
/// them would not show that a small term is missing.
#[test]
fn the_f32_error_bound_keeps_every_term() {
    let mut numbers = Vec::new();
    for (network, constraint) in cases(&mut Random::new(19)).into_iter().step_by(3) {
        let (rounding, inequality) = (
            Rounding::derive(&network).unwrap(),
            &constraint.inequalities[0],
        );
        let bound = rounding.error_bound();
        numbers.extend([bound.values, bound.jacobian.concat()].concat());
        numbers.push(online_check::margin(inequality, &rounding, &network.domain));
        let steps = online_check::steps(
            0,
            inequality,
            &outline(&network, &constraint).exact,
            &network,
        );
        numbers.extend(steps.iter().map(|step| f64::from(step.factor)));
    }
    for (t, error) in [(3.0, 0.1), (127.0, 0.0), (-200.0, 127.0), (9000.0, 1.0)] {
        numbers.push(
            activate(
                Activation::Table,
                Tracked {
                    error,
                    ..Tracked::constant(t)
                },
            )
            .error,
        );
    }
    assert_eq!(fingerprint(&numbers), "2511ea11dde55d4d");
}
