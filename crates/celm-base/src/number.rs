//! Numbers for people to read. A bound is rounded outward, so that what is printed still holds.

/// Stands for a number that is not known.
pub const UNKNOWN: &str = "–";

/// An f64 has no more.
const MAX_DIGITS: usize = 17;

/// The nearest number of `count` significant digits.
pub fn rounded(value: f64, count: usize) -> f64 {
    let decimals = count.clamp(1, MAX_DIGITS) - 1;
    format!("{value:.decimals$e}").parse().unwrap_or(value)
}

/// Rounded toward +∞, so that an upper bound stays one.
fn rounded_up(value: f64, count: usize) -> f64 {
    let nearest = rounded(value, count);
    if nearest >= value {
        return nearest;
    }
    let last_digit = 10f64.powf(value.abs().log10().floor() + 1.0 - count as f64);
    rounded(value + last_digit / 2.0, count).max(value)
}

/// The fewest digits that read back as `value`.
pub fn exact(value: f64) -> String {
    // Adding zero turns −0 into 0.
    let (plain, scientific) = ((value + 0.0).to_string(), format!("{value:e}"));
    if !value.is_finite() {
        UNKNOWN.into()
    } else if (1e-4..1e7).contains(&value.abs()) || plain.len() < scientific.len() {
        plain
    } else {
        scientific
    }
}

/// The fewest digits that read back as the same f32.
pub fn exact_f32(value: f64) -> String {
    exact(format!("{:e}", value as f32).parse().unwrap_or(value))
}

/// An estimate, to `count` digits.
pub fn digits(value: f64, count: usize) -> String {
    exact(rounded(value, count))
}

/// An estimate, to three digits.
pub fn about(value: f64) -> String {
    digits(value, 3)
}

/// An upper bound, rounded up to two digits.
pub fn at_most(value: f64) -> String {
    exact(rounded_up(value, 2))
}

/// A lower bound, rounded down to three digits.
pub fn at_least(value: f64) -> String {
    exact(-rounded_up(-value, 3))
}

/// The digits that give `value` to about a thousandth of `width`.
fn digits_within(value: f64, width: f64) -> usize {
    4 + (value.abs() / width).log10().clamp(0.0, 12.0) as usize
}

/// A place in a range, to about a thousandth of its width.
pub fn within(value: f64, [low, high]: [f64; 2]) -> String {
    if value.abs() < 1e-6 * (high - low) {
        return "0".into();
    }
    digits(value, digits_within(value, high - low))
}

/// An enclosure, rounded outward, with enough digits to tell its ends apart.
pub fn enclosure([low, high]: [f64; 2]) -> String {
    let count = digits_within(low.abs().max(high.abs()), high - low);
    let [low, high] = [-rounded_up(-low, count), rounded_up(high, count)].map(exact);
    format!("{low} to {high}")
}

/// For example `0.25%`.
pub fn percent(share: f64) -> String {
    let percent = 100.0 * share;
    match percent {
        _ if !percent.is_finite() => UNKNOWN.into(),
        10.0..1e4 => format!("{percent:.0}%"),
        _ => format!("{}%", digits(percent, 2)),
    }
}

/// The least and greatest finite value; or, with none, a range that holds nothing.
pub fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| {
        [low.min(value), high.max(value)]
    })
}

/// For example `12,345`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev();
    groups
        .map(String::from_utf8_lossy)
        .collect::<Vec<_>>()
        .join(",")
}

/// For example `12,345 bytes`.
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_bounds_still_hold_and_stay_close() {
        for exponent in -300..300 {
            for mantissa in [1.0, 1.000_001, 1.249, 5.555, 9.949, 9.951, 9.999_9] {
                let value = mantissa * 10f64.powi(exponent);
                let above: f64 = at_most(value).parse().unwrap();
                let below: f64 = at_least(value).parse().unwrap();
                assert!(
                    value <= above && above <= 1.11 * value,
                    "{value:e}: {above:e}"
                );
                assert!(
                    0.989 * value <= below && below <= value,
                    "{value:e}: {below:e}"
                );
            }
        }
        assert_eq!(
            [0.0121, 0.012, 99.1, 0.0].map(at_most),
            ["0.013", "0.012", "100", "0"]
        );
    }

    #[test]
    fn a_place_keeps_the_digits_that_its_range_needs() {
        assert_eq!(within(101_322.345_6, [101_320.0, 101_330.0]), "101322.35");
        assert_eq!(within(1.234_56e-12, [1e-12, 2e-12]), "1.235e-12");
        assert_eq!(within(f64::NAN, [0.0, 0.0]), UNKNOWN);
    }

    #[test]
    fn an_enclosure_is_rounded_outward() {
        assert_eq!(enclosure([-12.341, 799.91]), "-12.35 to 800");
        assert_eq!(
            enclosure([101_320.26, 101_330.01]),
            "101320.26 to 101330.01"
        );
        assert_eq!(enclosure([0.123_49, 5.0]), "0.1234 to 5");
    }

    #[test]
    fn an_exponent_appears_only_where_it_is_shorter() {
        assert_eq!(
            [-0.0, 1e-4, 1.5e-5, 2e6, 16_777_216.0, 1.2e8].map(exact),
            ["0", "0.0001", "1.5e-5", "2000000", "16777216", "1.2e8"]
        );
    }
}
