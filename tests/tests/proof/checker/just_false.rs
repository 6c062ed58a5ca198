//! Neither program accepts a constraint that fails, at a known point, by very little.
//!
//! `CELM_SEEDS=2000` gives the whole run.

use super::networks::Network;
use super::{BRIEF, check_within, prove_within};
use celm_check::Verdict::{Confirmed, Violated};
use elm_host_trainer::Verdict;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The left sides. `xn` is the last input.
const LEFT_SIDES: [&str; 10] = [
    "y0",
    "0 - y1",
    "d(y0, x0)",
    "0 - d(y1, xn)",
    "d(y0, x0, xn)",
    "0 - d(y1, x0, x0)",
    "d(y1, xn, x0, xn)",
    "y0 - 2*y1 + 0.5*d(y0, xn) - 0.1*x0",
    "d(y0, x0) - abs(d(y0, xn)) - 0.5*abs(y1 + 2)",
    "d(y1, x0, x0) - abs(d(y0, x0))",
];
const POINTS: usize = 400;

/// A network and a constraint that fails by `shortfall` times the size of its left side.
/// With a negative shortfall, it holds wherever the reference looked.
fn case(seed: u64, shortfall: f64) -> (Network, String) {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let network = Network::draw(random);
    let (reference, last) = (&network.reference, network.reference.domain.len() - 1);
    let ([low, high], [last_low, last_high]) = (reference.domain[0], reference.domain[last]);
    let cut = low + (high - low) * random.random_range(0.2..0.8);
    let slant = (high - low) / (last_high - last_low);
    let in_user_units = if network.log_input { cut.exp() } else { cut };
    let (region, written_region) = match random.random_range(0..6) {
        0 => [cut, in_user_units]
            .map(|cut| format!(" where x0 <= {cut}"))
            .into(),
        1 => [cut, in_user_units]
            .map(|cut| format!(" where {cut} <= x0"))
            .into(),
        2 => {
            let through = cut + slant * (last_low + last_high) / 2.0;
            let region = format!(" where x0 + {slant}*x{last} <= {through}");
            (region.clone(), network.with_logs(&region))
        }
        _ => Default::default(),
    };

    // A shape has no bound to move, so the network is tilted instead.
    let shapes = [
        ("increasing(y0, x0)", "d(y0, x0)", 1.0),
        ("convex(y0, x0)", "d(y0, x0, x0) - d(y0, x0)", -1.0),
    ];
    let can_be_convex = network.log_input && !network.log_output;
    let shape = random
        .random_bool(0.2)
        .then(|| shapes[usize::from(can_be_convex)]);
    let left = LEFT_SIDES[random.random_range(0..LEFT_SIDES.len())];
    let left = shape
        .map_or(left, |shape| shape.1)
        .replace("xn", &format!("x{last}"));
    let extreme = |relation| {
        reference
            .least_slack(&format!("{left} {relation} 0"), POINTS)
            .0
    };
    let size = extreme(">=").abs() + extreme("<=").abs();
    let claim = format!("{left} >= 0{region}");
    let (least, point) = reference.least_slack(&claim, POINTS);

    let Some((shape, _, sign)) = shape else {
        let bound = least + shortfall * size;
        let text = match left == "y0" && network.log_output {
            true => format!("y0 >= {}", bound.exp()),
            false => network.with_logs(&format!("{left} >= {bound}")),
        };
        return (network, text + &written_region);
    };
    // The tilt is rounded to f32, so it may have to grow before the constraint truly fails.
    let tilts = (0..).map(|n| network.tilted(-sign * (least + shortfall * size * 2f64.powi(n))));
    let fails =
        |tilted: &Network| tilted.reference.slack_at(&claim, &point) < -0.5 * shortfall * size;
    let tilted = tilts
        .take(30)
        .find(|tilted| shortfall < 0.0 || fails(tilted));
    (tilted.unwrap(), format!("{shape}{written_region}"))
}

fn both_verdicts((network, text): &(Network, String)) -> (celm_check::Verdict, Verdict) {
    let file = network.model.to_bytes();
    (
        check_within(BRIEF, &file, &[text]).unwrap(),
        prove_within(BRIEF, &file, &[text]).unwrap(),
    )
}

#[test]
fn neither_program_accepts_a_constraint_that_is_just_false() {
    let seeds: u64 = std::env::var("CELM_SEEDS").map_or(100, |count| count.parse().unwrap());
    let (mut violated, mut confirmed_when_loosened) = (0, 0);
    for seed in 0..seeds {
        let just_false = case(seed, 0.1f64.powi(3 + (seed % 7) as i32));
        let (checked, proved) = both_verdicts(&just_false);
        assert_ne!(checked, Confirmed, "seed {seed}: {}", just_false.1);
        assert_ne!(proved, Verdict::Proved, "seed {seed}: {}", just_false.1);
        violated += u64::from(checked == Violated);

        // This shows that the constraint was only just false, and that the checker can say yes.
        let loosened = case(seed, -2e-3);
        match both_verdicts(&loosened) {
            (Confirmed, Verdict::Refuted) | (Violated, Verdict::Proved) => {
                panic!("the programs disagree on seed {seed}: {}", loosened.1)
            }
            (checked, _) => confirmed_when_loosened += u64::from(checked == Confirmed),
        }
    }
    println!("of {seeds}: {violated} violated, {confirmed_when_loosened} confirmed when loosened");
    assert!(violated.min(confirmed_when_loosened) * 10 >= seeds * 9);
}
