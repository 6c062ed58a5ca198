use super::{Big, Random, big};
use crate::constraint::logarithm::ln;
use crate::constraint::{LN_WIDTH, exactly, network_domain};
use crate::interval::Interval;
use crate::model::Scales;
use crate::sigmoid::exp;

#[test]
fn the_logarithm_of_a_rational_is_enclosed_tightly() {
    let mut random = Random::new(31);
    let edges = [
        1.0,
        2.0,
        0.5,
        1f64.next_up(),
        1f64.next_down(),
        2f64.next_down(),
        5e-324,
        f64::MAX,
    ];
    let mut numbers = edges.map(exactly).to_vec();
    for reach in [0.01, 0.5, 3.0, 300.0].repeat(40) {
        numbers.push(exactly(random.size(-reach, reach)) / exactly(random.size(-reach, reach)));
    }
    for x in numbers {
        let [low, high] = ln(&x).unwrap().each_ref().map(Big::of_ratio);
        let exact = Big::of_ratio(&x).ln();
        assert!(
            low <= exact && exact <= high && high - low < big(LN_WIDTH),
            "{x}"
        );
    }
    assert!(ln(&exactly(0)).is_none() && ln(&exactly(-1)).is_none());
}

#[test]
fn a_domain_is_rounded_outward() {
    let (mut random, scales) = (
        Random::new(32),
        Scales {
            inputs: 1,
            outputs: 0,
        },
    );
    for _ in 0..50 {
        let x = random.size(-30.0, 30.0);
        let [low, high] = network_domain(&[[x, x]], scales).unwrap()[0];
        assert!(big(x).ln().is_in(Interval::new(low, high)) && high == low.next_up());
    }
}

#[test]
fn the_exponential_is_enclosed() {
    let mut random = Random::new(33);
    let arguments: Vec<_> = (0..200).map(|_| random.signed(-3.0, 2.7)).collect();
    for a in arguments
        .into_iter()
        .chain([0.0, 600.0, -600.0, 601.0, -601.0, 900.0, -900.0])
    {
        let range = exp(Interval::point(a));
        assert!(big(a).exp().is_in(range), "{a}");
        assert!(a.abs() > 600.0 || range.high < range.low * (1.0 + 1e-8));
    }
}
