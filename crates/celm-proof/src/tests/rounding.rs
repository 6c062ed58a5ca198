use super::exact::{At, Big, big, sigmoid};
use super::random::{Random, by_hand, model};
use crate::constraint::Derivative;
use crate::interval::Interval;
use crate::model::Network;
use crate::rounding::tracked::Tracked;
use crate::rounding::{Rounding, activate, follow_kernel};
use elm_embedded::{Activation, ModelFile};

pub type Device = elm_embedded::Model<3, 2, 24>;

fn assert_covers(tracked: Tracked, computed: f32, exact: &Big) {
    assert!(
        (tracked.low..=tracked.high).contains(&computed),
        "{computed} is outside {tracked:?}"
    );
    assert!(
        exact.is_near(computed, tracked.bound()),
        "{computed} is too far off for {tracked:?}"
    );
}

/// A range, a member of it, and an exact number at the full error from that member.
fn operand(random: &mut Random, least: f64, most: f64) -> (Tracked, f32, Big) {
    let mut pick = || {
        [0.0, 1.0, -1.0]
            .get(random.below(12))
            .map_or(random.signed(least, most) as f32, |&x| x)
    };
    let (member, other) = (pick(), pick());
    let other = [member, other][random.below(2)];
    let off = random.signed(-9.0, 0.0) * random.size(least, most) * random.below(2) as f64;
    let range = Tracked::exact(member.min(other), member.max(other));
    (
        Tracked {
            error: off.abs(),
            ..range
        },
        member,
        big(member) + big(off),
    )
}

#[test]
fn each_operation_covers_its_f32_twin() {
    let mut random = Random::new(11);
    for (least, most) in [(-0.5, 0.5), (-3.0, 3.0), (-24.0, -18.0), (-44.0, -37.0)] {
        for _ in 0..600 {
            let ((a, x, exact_x), (b, y, exact_y)) = (
                operand(&mut random, least, most),
                operand(&mut random, least, most),
            );
            assert_covers(a.plus(b), x + y, &(exact_x.clone() + exact_y.clone()));
            assert_covers(a.times(b), x * y, &(exact_x.clone() * exact_y.clone()));
            assert_covers(a.squared(), x * x, &(exact_x.clone() * exact_x.clone()));
            assert_covers(a.negated(), -x, &(big(0) - exact_x.clone()));
            assert_covers(a.abs(), x.abs(), &exact_x.abs());
            assert_covers(a.hull(b), x, &exact_x);
            assert_covers(a.hull(b), y, &exact_y);
        }
    }
}

#[test]
fn an_overflow_is_never_forgotten() {
    let huge = Tracked::exact(1.0, f32::MAX);
    for overflowed in [
        huge.plus(huge),
        huge.times(huge),
        Tracked::constant(1e30).squared(),
    ] {
        let vanished = overflowed.times(Tracked::ZERO);
        for later in [
            overflowed,
            vanished,
            vanished.hull(huge),
            huge.hull(vanished),
            activate(Activation::Table, vanished),
        ] {
            assert_eq!(later.bound(), f64::INFINITY);
        }
    }
    let mut network = by_hand(&[0.0], &[(0.0, &[1e37], 0.0)]);
    assert!(Rounding::derive(&network).is_some());
    network.domain[0][1] = 10.0;
    assert!(Rounding::derive(&network).is_none());
}

#[test]
fn the_activation_is_covered_with_its_argument_off_by_the_full_error() {
    let mut random = Random::new(12);
    for activation in [Activation::Table, Activation::Micromath] {
        let edges = [126.0, -126.99, 127.0, -127.0, 130.0, -300.0];
        for t in (0..60)
            .map(|_| random.signed(-1.0, 2.3) as f32)
            .collect::<Vec<_>>()
            .into_iter()
            .chain(edges)
        {
            for off in [0.0, random.signed(-5.0, 1.5), -2.0 * f64::from(t)] {
                let s = activate(
                    activation,
                    Tracked {
                        error: off.abs(),
                        ..Tracked::constant(t)
                    },
                );
                assert_covers(
                    s,
                    activation.centred_sigmoid(t),
                    &sigmoid(0, &((big(t) + big(off)) / big(8)))[0],
                );
            }
        }
    }
}

/// The largest error that was seen, as a part of its bound.
fn assert_kernel_covered(network: &Network, random: &mut Random) -> f64 {
    let bytes = model(network).to_bytes();
    let device = Device::from_unproved_file(&ModelFile::parse(&bytes).unwrap()).unwrap();
    let bound = Rounding::derive(network).unwrap().error_bound();
    let domain: Vec<_> = network
        .wide_domain()
        .iter()
        .map(|&[low, high]| Interval::new(low, high))
        .collect();
    let mut closest = 0f64;
    for _ in 0..12 {
        let x: Vec<_> = random
            .point(&domain)
            .into_iter()
            .map(|x| x as f32)
            .collect();
        let wide: Vec<f64> = x.iter().map(|&x| x.into()).collect();
        let (result, exact) = (device.evaluate(&x).unwrap(), At::new(network, &wide, 1));
        let here = follow_kernel(network, &x.iter().map(|&x| [x, x]).collect::<Vec<_>>());
        for (place, tracked) in here.into_iter().enumerate() {
            let (output, entry) = (place / (1 + x.len()), place % (1 + x.len()));
            let (computed, whole, along) = match entry.checked_sub(1) {
                None => (result.values[output], bound.values[output], vec![]),
                Some(input) => (
                    result.jacobian[output][input],
                    bound.jacobian[output][input],
                    vec![input],
                ),
            };
            let exact = exact.derivative(&Derivative::new(output, &along));
            assert_covers(tracked, computed, &exact);
            assert!(exact.is_near(computed, whole) && tracked.error <= whole);
            if entry == 0 {
                closest =
                    closest.max((f64::from(computed) - network.value(output, &wide)).abs() / whole);
            }
        }
    }
    closest
}

#[test]
fn the_kernel_stays_within_the_derived_bound_and_comes_near_it() {
    let mut random = Random::new(13);
    let mut closest = 0f64;
    for case in 0..30 {
        let mut network = random.network(1 + case % 3, 1 + case % 2, [0, 1, 1, 2, 5][case % 5]);
        network.activation = [Activation::Table, Activation::Micromath][case / 15];
        closest = closest.max(assert_kernel_covered(&network, &mut random));
    }
    assert!(closest > 0.5, "{closest}");
}

#[test]
fn the_subtraction_of_the_centre_is_exact_only_near_it() {
    let mut network = by_hand(&[1.0], &[]);
    network.centre[0] = 0.7;
    let error = |cell| follow_kernel(&network, &[cell])[0].error;
    assert_eq!(error([0.36, 1.39]), 0.0);
    assert!(
        [[0.34, 1.0], [0.5, 1.41], [-1.0, -0.5]]
            .into_iter()
            .all(|cell| error(cell) > 0.0)
    );
}
