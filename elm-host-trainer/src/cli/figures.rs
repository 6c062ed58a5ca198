//! Numbers and tables for people to read.

pub use celm_base::number::counted;
use celm_base::number::{rounded, rounded_down, rounded_up, shortest_as_f32};
use elm_host_trainer::{Column, ErrorBound, Model};

/// An estimate, to about four digits.
pub fn about(value: f64) -> String {
    digits(value, 4)
}

fn digits(value: f64, count: usize) -> String {
    shortest(rounded(value, count))
}

/// The fewest digits that read back as `value`.
fn shortest(value: f64) -> String {
    let is_moderate = value == 0.0 || (1e-4..1e9).contains(&value.abs());
    if is_moderate {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// An upper bound, rounded up to `count` digits so that it stays one.
fn at_most(value: f64, count: usize) -> String {
    shortest(rounded_up(value, count))
}

/// An enclosure, rounded outward, with enough digits to tell its ends apart.
fn enclosure([low, high]: [f64; 2]) -> String {
    let offset = (low.abs().max(high.abs()) / (high - low))
        .log10()
        .clamp(0.0, 12.0);
    let count = 4 + offset as usize;
    format!(
        "{} to {}",
        shortest(rounded_down(low, count)),
        at_most(high, count)
    )
}

pub fn with_unit(number: String, column: &Column) -> String {
    if column.unit.is_empty() {
        number
    } else {
        format!("{number} {}", column.unit)
    }
}

/// For example `p1 (mbar)`.
pub fn label(column: &Column) -> String {
    if column.unit.is_empty() {
        column.name.clone()
    } else {
        format!("{} ({})", column.name, column.unit)
    }
}

/// A witness, with every digit, as a narrow violation may be missed by a rounded one.
pub fn exact_point(model: &Model, point: &[f64]) -> String {
    named_point(
        model,
        point.iter().map(|&value| match value as f32 {
            narrow if f64::from(narrow) == value => shortest_f32(narrow),
            _ => shortest(value),
        }),
    )
}

/// A place in the domain, to about a thousandth of each input's range.
pub fn rough_point(model: &Model, point: &[f64]) -> String {
    named_point(
        model,
        point
            .iter()
            .zip(model.domain())
            .map(|(&value, [low, high])| {
                digits(
                    value,
                    3 + (value.abs() / (high - low)).log10().clamp(0.0, 12.0).ceil() as usize,
                )
            }),
    )
}

fn named_point(model: &Model, values: impl Iterator<Item = String>) -> String {
    let named = model
        .inputs()
        .iter()
        .zip(values)
        .map(|(input, value)| format!("{} = {}", input.name, with_unit(value, input)));
    named.collect::<Vec<_>>().join(", ")
}

fn shortest_f32(value: f32) -> String {
    shortest(shortest_as_f32(value.into()))
}

/// Aligned columns under `titles`, indented.
pub fn table(titles: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let titles = titles.iter().map(|&title| title.to_owned()).collect();
    let rows: Vec<Vec<String>> = std::iter::once(titles).chain(rows).collect();
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| Some(row.get(column)?.chars().count()))
            .max()
            .unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .enumerate()
            .map(|(column, cell)| format!("  {cell:<0$}", width(column).min(200) + 1));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

pub fn inputs_table(model: &Model) -> String {
    let rows = model
        .inputs()
        .iter()
        .zip(model.domain())
        .map(|(input, &[low, high])| {
            vec![
                label(input),
                format!(
                    "{} to {}",
                    shortest_f32(low as f32),
                    shortest_f32(high as f32)
                ),
            ]
        });
    table(&["input", "domain"], rows)
}

/// Each output's range over the domain, and the bounds on the device's rounding.
pub fn outputs_table(model: &Model, bound: Option<&ErrorBound>) -> String {
    let ranges = model.output_range();
    let rows = model
        .outputs()
        .iter()
        .zip(ranges)
        .enumerate()
        .map(|(index, (output, range))| {
            let bounds = bound.map(|bound| {
                let slopes = bound.jacobian[index].iter().map(|&slope| at_most(slope, 2));
                [
                    at_most(bound.values[index], 2),
                    slopes.collect::<Vec<_>>().join(", "),
                ]
            });
            [label(output), enclosure(range)]
                .into_iter()
                .chain(bounds.into_iter().flatten())
                .collect()
        });
    let titles = [
        "output",
        "output range",
        "rounding bound",
        "on slopes, by input",
    ];
    table(&titles[..if bound.is_some() { 4 } else { 2 }], rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_are_rounded_outward() {
        assert_eq!(
            [0.0121, 0.012, 99.1, 1.01e-7].map(|bound| at_most(bound, 2)),
            ["0.013", "0.012", "100", "1.1e-7"]
        );
        assert_eq!(enclosure([-12.341, 799.91]), "-12.35 to 800");
        assert_eq!(
            enclosure([101_320.26, 101_330.01]),
            "101320.26 to 101330.01"
        );
        assert_eq!(enclosure([0.123_49, 5.0]), "0.1234 to 5");
    }
}
