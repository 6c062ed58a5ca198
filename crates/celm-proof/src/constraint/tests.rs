//! Tests of the language.

use super::simplex::feasible_point;
use super::*;
use num_traits::Signed;
use rand::{Rng, SeedableRng};

const DOMAIN: [[f64; 2]; 3] = [[0.0, 1.0]; 3];

fn try_parse(text: &str) -> Result<Constraint> {
    Constraint::parse(text, &["a", "b", "Length `1` [m]"], &["y", "z", "d"])
}

fn parse(text: &str) -> Constraint {
    try_parse(text).unwrap()
}

#[test]
fn different_spellings_mean_the_same() {
    for (left, right) in [
        ("increasing(y, a)", "0 <= d(y,a)"),
        ("concave(z, b)", "d(z, b, b) ≤ −0"),
        ("d(y, a, b) >= 1", "d(y, b, a) - 1 >= 0"),
        (
            "y + z - 2*d(z, a) <= 1.5e3",
            "(y + z)/1 <= 2*(750 + d(z, a))",
        ),
        ("y >= 0.1 + 0.2", "y >= .3"),
        ("0 <= y <= 8", "8 >= y >= 0"),
        ("y = 0 within 0.01", "-0.01 <= y <= 0.01"),
        (
            "d(y, a) == z + 1 within 1/4",
            "z + 0.75 <= d(y, a) <= z + 1.25",
        ),
        ("y = 1", "1 <= y <= 1"),
        ("abs(y) = 0 within 2", "abs(y) <= 2"),
        ("y >= 2*abs(z)", "y - abs(z*2) >= --0"),
        (
            "d(d, `Length ``1`` [m]`) >= d",
            "d(d, \"Length `1` [m]\") >= d",
        ),
        ("y >= 0 where a = 1", "y >= 0 where 2*a <= 2 and a >= 1"),
        (
            "y >= 0 where abs(a - b) <= 1",
            "y >= 0 where a - b <= 1 and b - a <= 1",
        ),
    ] {
        let (a, b) = (parse(left), parse(right));
        assert_eq!(
            (a.inequalities, a.conditions),
            (b.inequalities, b.conditions),
            "{left}"
        );
    }
    assert_eq!(quote_name("Length `1` [m]"), "`Length ``1`` [m]`");
}

#[test]
fn a_fault_is_named_and_pointed_at() {
    let nested = |depth| format!("{}y{} >= 0", "(".repeat(depth), ")".repeat(depth));
    assert!(
        try_parse(&nested(64)).is_ok() && try_parse("d(y, a, a, a, a, b, b, b, b) >= 0").is_ok()
    );
    for (text, place, cause) in [
        ("y > 0", 3, "`>=`"),
        ("0 < y", 3, "`<=`"),
        ("y = 1 within -1", 14, "not negative"),
        ("y = 1 within a", 14, "takes a number"),
        ("y <= 1 within 2", 8, "follows an equality"),
        ("y = 1 where a = 0 within 2", 19, "before any `where`"),
        ("y = z = 1", 9, "two sides"),
        ("abs(y) = 1 within 0.5", 1, "smaller side"),
        ("increasng(y, a)", 1, "`increasing`"),
        ("d(y, aa) >= 0", 6, "did you mean `a`"),
        ("d(a, y) >= 0", 3, "is an input"),
        ("y * z >= 0", 5, "not linear"),
        ("1 / y >= 0", 5, "not linear"),
        ("y >= 1/0", 8, "zero"),
        ("abs(y) >= 1", 1, "smaller side"),
        ("abs(abs(y) - 1) <= 1", 5, "inside `abs`"),
        ("0 <= y >= 1", 8, "same way"),
        ("y - y >= a", 1, "nothing about an output"),
        ("y >= 0 where z >= 0", 14, "inputs only"),
        ("y >= 0 and z >= 0", 8, "on its own"),
        ("y >= 0,5", 7, "decimal mark"),
        ("y >= 2 a", 8, "`*`"),
        ("y <= 1e39", 1, "limit"),
        ("y <= 1e999999999", 6, "too large"),
        ("y <= 1.2.3", 6, "malformed"),
        ("", 1, "expected"),
        ("d(y, a, a, a, a, a, a, a, a, a) >= 0", 30, "order 8"),
        (&nested(100_000), 65, "64 levels"),
    ] {
        let message = try_parse(text).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("character {place}: ")) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn an_empty_region_is_refused_however_narrowly_it_misses() {
    let has_points = |region: &str| {
        parse(&format!("y >= 0 where {region}"))
            .check_region(&DOMAIN)
            .is_ok()
    };
    for (region, expected) in [
        ("a >= 1", true),
        ("a >= 1.00000000000000000001", false),
        ("a + b <= 0.3 and a >= 0.1 and b >= 0.2", true),
        (
            "a + b <= 0.29999999999999999999 and a >= 0.1 and b >= 0.2",
            false,
        ),
        ("a - b >= 0.1 and b - 2*a >= -0.2", true),
        ("a - b >= 0.1 and b - 2*a >= -0.09", false),
    ] {
        assert_eq!(has_points(region), expected, "{region}");
    }
}

#[test]
fn the_simplex_agrees_with_a_grid_of_all_vertices() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let bounds = Region::whole(&[[-1.0, 2.0]; 2]).bounds;
    for _ in 0..300 {
        let mut factor = |most: i32| random.random_range(-most..=most);
        let faces: Vec<_> = (0..4).map(|_| [factor(1), factor(1), factor(2)]).collect();
        let linear = |face: &[i32; 3]| {
            let mut sum = Linear::default();
            for (quantity, &factor) in [Quantity::Input(0), Quantity::Input(1), Quantity::One]
                .into_iter()
                .zip(face)
            {
                sum.add_term(quantity, exactly(factor));
            }
            sum
        };
        // With factors of ±1, every vertex lies on the grid of halves.
        let mut halves = (-2..=4).flat_map(|a| (-2..=4).map(move |b| (a, b)));
        let expected =
            halves.any(|(a, b)| faces.iter().all(|[p, q, r]| p * a + q * b + 2 * r >= 0));
        let found = feasible_point(&faces.iter().map(linear).collect::<Vec<_>>(), &bounds);
        assert_eq!(found.is_some(), expected, "{faces:?}");
        if let Some(x) = found {
            assert!(
                x.iter()
                    .zip(&bounds)
                    .all(|(x, [low, high])| low <= x && x <= high)
            );
            assert!(!faces.iter().any(|&[p, q, r]| {
                (exactly(p) * &x[0] + exactly(q) * &x[1] + exactly(r)).is_negative()
            }));
        }
    }
}

#[test]
fn a_tolerance_moves_each_bound_outward() {
    for (text, tolerance, relaxed) in [
        ("d(y, a) >= 100", 100.0, "d(y, a) >= 0"),
        ("0.4 >= y where a <= 0.5", 0.01, "0.41 >= y where a <= 0.5"),
        ("0 <= y <= 2*a", 0.5, "-0.5 <= y <= 2*a + 0.5"),
        ("y >= abs(z)", 1.0, "y >= abs(z) - 1"),
        (
            "concave(y, b) where a = 0",
            2.0,
            "d(y, b, b) <= 2 where a = 0",
        ),
        ("y >= 1", -1.0, "y >= 1"),
        (
            "y = 0 where a = 0",
            1e-7,
            "y = 0 within 0.0000001 where a = 0",
        ),
        ("d(y, a) == z within 0.1", 0.2, "d(y, a) == z within 0.3"),
        ("y = 1 within 1/3", 1.0, "y = 1 within 4/3"),
    ] {
        assert_eq!(parse(text).relaxed(tolerance).unwrap().text(), relaxed);
    }
}

#[test]
fn an_equality_is_exact_until_it_has_a_width() {
    assert!(parse("y = 1").is_exact_equality() && parse("y == 1 within 0").is_exact_equality());
    assert!(!parse("y = 1").relaxed(1e-9).unwrap().is_exact_equality());
    assert!(!parse("y >= 1 where a = 0").is_exact_equality());
    assert!(parse("y = 1").relaxed(f64::NAN).is_err());
}

#[test]
fn implication_is_claimed_only_where_it_holds() {
    for (premise, conclusion) in [
        ("d(y, a) >= 100", "2*d(y, a) >= 150"),
        ("d(y, a) >= abs(d(y, b)) + 5", "increasing(y, a)"),
        ("0 <= y <= 1", "y <= 1"),
        ("y >= 0 where a <= 0.5", "y >= 0 where a <= 0.4 and b = 0"),
        ("abs(y) <= 1", "abs(-2*y) <= 3"),
    ] {
        assert!(parse(premise).implies(&parse(conclusion)), "{premise}");
        assert!(!parse(conclusion).implies(&parse(premise)), "{conclusion}");
    }
    assert!(parse("0 <= y <= 1").follows_from(&[parse("y <= 1"), parse("y >= 0")]));
    assert!(
        !parse("y >= 0").implies(&parse("z >= 0")) && !parse("y >= 0").implies(&parse("y <= 0"))
    );
}

#[test]
fn one_to_one_needs_strict_dominance_everywhere_on_inputs_of_their_own() {
    let holds = |second: &str| {
        let texts = ["d(y, b) >= abs(d(y, a)) + 1", second];
        is_one_to_one(
            &texts.map(|text| Constraint::parse(text, &["a", "b"], &["y", "z"]).unwrap()),
            2,
            2,
        )
    };
    assert!(holds("2*d(z, a) - 1 >= 3*abs(d(z, b))"));
    for weaker in [
        "d(z, a) >= abs(d(z, b))",
        "d(z, a) >= 1",
        "d(z, a) >= 0.9*abs(d(z, b)) + 1",
        "d(z, a) >= abs(d(z, b) - 5) + 1",
        "d(z, a) >= abs(d(y, b)) + 1",
        "d(z, a) >= abs(d(z, b)) + 1 where a <= 0.5",
        "d(z, b) >= abs(d(z, a)) + 1",
    ] {
        assert!(!holds(weaker), "{weaker}");
    }
}

#[test]
fn constraints_read_as_sentences() {
    for (text, words) in [
        (
            "decreasing(y, a)",
            "y never rises as a rises, everywhere in the domain.",
        ),
        (
            "0 <= y <= 800 where a = 0",
            "y lies between 0 and 800, where a = 0.",
        ),
        (
            "y <= 4*a + 50",
            "y is at most 4 times a plus 50, everywhere in the domain.",
        ),
        (
            "d(y, a) >= abs(d(y, b)) + 1",
            "The slope of y along a is at least the size of the slope of y along b plus 1, everywhere in the domain.",
        ),
    ] {
        assert_eq!(parse(text).in_words(), words);
    }
}
