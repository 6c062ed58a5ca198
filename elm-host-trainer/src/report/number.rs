//! Numbers for people to read. A bound is rounded outward, so that what is printed still holds.

pub(super) use celm_base::number::{counted, grouped};
use celm_base::number::{rounded, rounded_down, rounded_up, shortest_as_f32};

/// Stands for a number that is not known.
pub(super) const UNKNOWN: &str = "–";

/// An estimate, to three digits.
pub(super) fn about(value: f64) -> String {
    digits(value, 3)
}

pub(super) fn digits(value: f64, count: usize) -> String {
    exact(rounded(value, count))
}

/// The fewest digits that read back as `value`.
pub(super) fn exact(value: f64) -> String {
    if !value.is_finite() {
        UNKNOWN.into()
    } else if value == 0.0 || (1e-4..1e7).contains(&value.abs()) {
        (value + 0.0).to_string()
    } else {
        format!("{value:e}")
    }
}

/// The fewest digits that read back as the same f32.
pub(super) fn exact_f32(value: f64) -> String {
    exact(shortest_as_f32(value))
}

/// An upper bound, rounded up to two digits.
pub(super) fn at_most(value: f64) -> String {
    exact(rounded_up(value, 2))
}

/// A lower bound, rounded down to three digits.
pub(super) fn at_least(value: f64) -> String {
    exact(rounded_down(value, 3))
}

/// A place in a range, to about a thousandth of its width.
pub(super) fn within(value: f64, [low, high]: [f64; 2]) -> String {
    if value.abs() < 1e-6 * (high - low) {
        return "0".into();
    }
    let offset = (value.abs() / (high - low)).log10().clamp(0.0, 12.0);
    digits(value, 4 + offset as usize)
}

pub(super) fn percent(share: f64) -> String {
    let percent = 100.0 * share;
    match percent {
        _ if !percent.is_finite() => UNKNOWN.into(),
        10.0..1e4 => format!("{percent:.0}%"),
        _ => format!("{}%", digits(percent, 2)),
    }
}

/// The least and greatest finite value; or, with none, a range that holds nothing.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| {
        [low.min(value), high.max(value)]
    })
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
}
