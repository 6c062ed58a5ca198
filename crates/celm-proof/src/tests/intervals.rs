use super::random::Random;
use crate::constraint::exactly;
use crate::interval::Interval;
use num_rational::BigRational;
use num_traits::Signed;

const INFINITY: f64 = f64::INFINITY;

fn contains(range: Interval, exact: &BigRational) -> bool {
    (range.low == -INFINITY || range.low.is_finite() && exactly(range.low) <= *exact)
        && (range.high == INFINITY || range.high.is_finite() && *exact <= exactly(range.high))
}

/// Every interval with these ends, paired with finite members of it.
fn intervals(ends: &[f64]) -> Vec<(Interval, Vec<BigRational>)> {
    let pairs = ends
        .iter()
        .flat_map(|&low| ends.iter().map(move |&high| (low, high)));
    let proper = pairs.filter(|&(low, high)| low < high || low == high && low.is_finite());
    let members = |low: f64, high: f64| {
        [low, high]
            .map(|end| exactly(end.clamp(-f64::MAX, f64::MAX)))
            .to_vec()
    };
    proper
        .map(|(low, high)| (Interval::new(low, high), members(low, high)))
        .collect()
}

#[test]
fn sums_and_products_enclose_on_every_kind_of_end() {
    let extreme = intervals(&[-INFINITY, -1e-170, 0.0, 5e-324, f64::MAX, INFINITY]);
    let ordinary = intervals(&[-7.3, -0.1, 0.0, 1.0, 1.1, 1e17 / 3.0]);
    for all in [extreme, ordinary] {
        for ((a, xs), (b, ys)) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            for (x, y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
                let product = BigRational::new_raw(x.numer() * y.numer(), x.denom() * y.denom());
                let (left, right, common) = (
                    x.numer() * y.denom(),
                    y.numer() * x.denom(),
                    product.denom(),
                );
                assert!(contains(*a * *b, &product), "{a:?} * {b:?}");
                assert!(
                    contains(
                        *a + *b,
                        &BigRational::new_raw(&left + &right, common.clone())
                    ),
                    "{a:?} + {b:?}"
                );
                assert!(
                    contains(*a - *b, &BigRational::new_raw(left - right, common.clone())),
                    "{a:?} - {b:?}"
                );
            }
        }
    }
}

#[test]
fn random_operations_enclose_and_are_tight() {
    let mut random = Random::new(1);
    for _ in 0..200 {
        let (x, y) = (random.signed(-9.0, 9.0), random.signed(-9.0, 9.0));
        let (a, b) = (Interval::point(x), Interval::point(y));
        let (sum, product) = ([a, b].into_iter().sum::<Interval>(), a * b);
        assert!(contains(sum, &(exactly(x) + exactly(y))) && sum.high <= sum.low.next_up());
        assert!(
            contains(product, &(exactly(x) * exactly(y)))
                && product.high == product.low.next_up().next_up()
        );

        let range = Interval::new(x.min(y), x.max(y));
        assert!((range.low..=range.high).contains(&range.middle()));
        for end in [x, y] {
            assert!((exactly(end) - exactly(range.middle())).abs() <= exactly(range.radius()));
            assert!(contains(range.abs(), &exactly(end.abs())));
        }
        assert_eq!(
            range.mignitude(),
            if x * y < 0.0 {
                0.0
            } else {
                x.abs().min(y.abs())
            }
        );
        assert_eq!(range.magnitude(), x.abs().max(y.abs()));
    }
}

#[test]
fn what_vanishes_stays_exactly_zero() {
    let (tenth, zero) = (Interval::point(0.1), Interval::ZERO);
    assert_eq!(
        [tenth - tenth, tenth * zero, zero * Interval::ENTIRE],
        [zero; 3]
    );
    assert_eq!(Interval::ONE * tenth, tenth);
    for sign in [Interval::new(0.0, 2.0), Interval::new(-2.0, 0.0)] {
        assert_eq!((sign * sign).low, 0.0);
    }
}

#[test]
fn nonsense_becomes_every_real() {
    for (low, high) in [
        (f64::NAN, 1.0),
        (1.0, f64::NAN),
        (2.0, 1.0),
        (INFINITY, INFINITY),
        (-INFINITY, -INFINITY),
    ] {
        assert_eq!(Interval::new(low, high), Interval::ENTIRE);
    }
    assert_eq!(Interval::ENTIRE.low, -INFINITY);
    assert_eq!(
        Interval::new(0.0, 2.0).meet(Interval::new(1.0, 3.0)),
        Interval::new(1.0, 2.0)
    );
    assert_eq!(Interval::ONE.widened(0.5), Interval::new(0.5, 1.5));
}

#[test]
fn a_decimal_is_enclosed_by_its_neighbours() {
    let ten = exactly(10);
    for exponent in [-400, -320, -30, -1, 0, 23, 308, 400] {
        for digits in [-7, -3, -1, 1, 3, 7] {
            let number = exactly(digits) * ten.pow(exponent);
            let range = Interval::enclosing(&number);
            assert!(contains(range, &number));
            assert!(exponent >= 308 || range.high <= range.low.next_up());
        }
    }
    assert_eq!(Interval::enclosing(&exactly(0.25)), Interval::point(0.25));
}
