use super::*;
use crate::constraint::Constraint;
use celm_base::error::Result;

/// R, S and y have a log scale; t and T do not.
fn parse(text: &str) -> Result<Constraint> {
    let scales = Scales {
        inputs: 0b101,
        outputs: 0b10,
    };
    Constraint::parse_scaled(text, &["R", "t", "S"], &["T", "y"], scales)
}

#[test]
fn bare_columns_are_restated_in_logarithms() {
    for (bare, restated) in [
        ("decreasing(y, R)", "d(log(y), log(R)) <= 0"),
        ("5*d(y, t) >= 0", "increasing(log(y), t)"),
        ("convex(T, R)", "d(T, log(R), log(R)) >= d(T, log(R))"),
        ("d(T, R, t, S) >= 0", "d(T, log(R), t, log(S)) >= 0"),
        (
            "y <= 1 where 1 <= R and S >= 0",
            "log(y) <= 0 where log(R) >= 0",
        ),
    ] {
        let (a, b) = (parse(bare).unwrap(), parse(restated).unwrap());
        assert_eq!(
            (a.inequalities, a.conditions),
            (b.inequalities, b.conditions),
            "{bare}"
        );
    }
}

#[test]
fn a_bound_is_rounded_inward_and_a_region_outward() {
    let band = parse("2 <= y <= 7 where 3 <= R <= 5").unwrap();
    let sums = band.inequalities.iter().map(|inequality| &inequality.sum);
    let constants = sums
        .chain(&band.conditions)
        .map(|form| Big::of_ratio(&form.constant()));
    let [low, high, start, end] = constants.collect::<Vec<_>>().try_into().unwrap();
    assert!(big(0) - low > big(2).ln() && high < big(7).ln());
    assert!(big(0) - start < big(3).ln() && end > big(5).ln());
}

#[test]
fn a_form_that_cannot_be_proved_is_refused_with_one_that_can() {
    for (text, nearest) in [
        ("d(T, R) <= -5", "d(T, log(R)) <= -5"),
        (
            "d(y, t) = 0 within 1 where R = 2",
            "d(log(y), t) = 0 within 1 where R = 2",
        ),
        ("convex(y, R)", "convex(log(y), R)"),
        ("T <= 2*R", "T <= 2*log(R)"),
        ("y + log(y) <= 3", "log(y) + log(y) <= 3"),
        (
            "d(T, R) >= 2*d(T, log(R))",
            "d(T, log(R)) >= 2*d(T, log(R))",
        ),
        ("d(T, R) + d(T, S) >= 0", "d(T, log(R)) + d(T, log(S)) >= 0"),
        ("y >= 1 where R + t <= 3", "y >= 1 where log(R) + t <= 3"),
    ] {
        let message = parse(text).map(drop).map_err(|error| error.to_string());
        assert!(
            message
                .as_ref()
                .is_err_and(|message| message.contains(&format!("is `{nearest}`"))),
            "{message:?}"
        );
        assert!(parse(nearest).is_ok(), "{nearest}");
    }
    for (text, cause) in [
        (
            "y <= 0",
            "character 1: `y` has a log scale and is always positive",
        ),
        (
            "T >= 0 where R = 0",
            "character 14: `R` has a log scale and is always positive",
        ),
        ("d(T, log(t)) >= 0", "character 10: `t` has no log scale"),
        ("d(T, R, log(R)) >= 0", "always or never"),
        ("ln(y) >= 0", "`log` is the natural logarithm"),
        ("log(2*y) >= 0", "expected the name"),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_range_of_a_log_input_is_empty_just_when_it_is_as_written() {
    let domain = [[0.5, 2000.0], [-1.0, 1.0], [1.0, 2.0]];
    for (region, has_points) in [
        ("R = 5", true),
        ("R >= 2000", true),
        ("R <= 0.5 and S = 2", true),
        ("R >= 2000.000000000000000000000000000000000001", false),
        ("log(R) >= 7.7", false),
    ] {
        let checked = parse(&format!("T >= 0 where {region}"))
            .unwrap()
            .check_region(&domain);
        assert_eq!(checked.is_ok(), has_points, "{region}");
    }
}

#[test]
fn a_tolerance_applies_in_the_logarithms() {
    for (text, relaxed) in [
        (
            "increasing(y, R) where R <= 5",
            "d(log(y), log(R)) >= -0.01 where R <= 5",
        ),
        (
            "concave(T, R)",
            "d(T, log(R), log(R)) - d(T, log(R)) <= 0.01",
        ),
        ("d(T, R) = 0", "d(T, log(R)) = 0 within 0.01"),
        ("d(T, log(R)) <= -5", "d(T, log(R)) <= -4.99"),
        ("1 <= y <= 100", "0.99004983 <= y <= 101.00502"),
        ("y >= 0", "y >= 0"),
        ("y = 100 where R = 1", "y = 100 within 1.00502 where R = 1"),
    ] {
        assert_eq!(
            parse(text).unwrap().relaxed(0.01).unwrap(),
            parse(relaxed).unwrap()
        );
    }
}

#[test]
fn the_words_follow_the_written_form() {
    for (text, words) in [
        ("convex(T, R)", "T never curves downward along R"),
        ("2 <= y <= 7", "y lies between 2 and 7"),
        (
            "d(T, log(R)) <= -5",
            "The slope of T along log(R) is at most -5",
        ),
        ("log(y) <= 2*log(R)", "log(y) is at most 2 times log(R)"),
    ] {
        assert_eq!(
            parse(text).unwrap().in_words(),
            format!("{words}, everywhere in the domain.")
        );
    }
}
