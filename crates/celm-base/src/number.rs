//! Rounds numbers for people to read.

/// An f64 has no more.
const MAX_DIGITS: usize = 17;

/// The nearest number of `count` significant digits.
pub fn rounded(value: f64, count: usize) -> f64 {
    let decimals = count.clamp(1, MAX_DIGITS) - 1;
    format!("{value:.decimals$e}").parse().unwrap_or(value)
}

/// Rounded toward +∞, so that an upper bound stays one.
pub fn rounded_up(value: f64, count: usize) -> f64 {
    let nearest = rounded(value, count);
    if nearest >= value {
        return nearest;
    }
    let last_digit = 10f64.powf(value.abs().log10().floor() + 1.0 - count as f64);
    rounded(value + last_digit / 2.0, count).max(value)
}

/// Rounded toward −∞, so that a lower bound stays one.
pub fn rounded_down(value: f64, count: usize) -> f64 {
    0.0 - rounded_up(-value, count)
}

/// The number of fewest digits that reads back as the same f32.
pub fn shortest_as_f32(value: f64) -> f64 {
    format!("{:e}", value as f32).parse().unwrap_or(value)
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
