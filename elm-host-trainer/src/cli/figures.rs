//! Quantities, points and tables for people to read.

use celm_base::number::{at_most, digits, enclosure, exact, exact_f32, within};
use elm_host_trainer::score::Score;
use elm_host_trainer::{Column, ErrorBound, Model};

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

/// For example `R (Ω), log scale`.
fn with_scale(column: &Column) -> String {
    label(column) + if column.is_log() { ", log scale" } else { "" }
}

/// A witness, with every digit, as a narrow violation may be missed by a rounded one.
pub fn exact_point(model: &Model, point: &[f64]) -> String {
    let shown = |&value: &f64| match f64::from(value as f32) == value {
        true => exact_f32(value),
        false => exact(value),
    };
    named_point(model, point.iter().map(shown))
}

/// A place in the domain, to about a thousandth of each input's range, or of its value on a log scale.
pub fn rough_point(model: &Model, point: &[f64]) -> String {
    let places = point.iter().zip(model.domain()).zip(model.inputs());
    let shown = places.map(|((&value, &[low, high]), input)| match input.is_log() {
        true => within(value, [0.0, value.min(high - low)]),
        false => within(value, [low, high]),
    });
    named_point(model, shown)
}

fn named_point(model: &Model, values: impl Iterator<Item = String>) -> String {
    let named = model
        .inputs()
        .iter()
        .zip(values)
        .map(|(input, value)| format!("{} = {}", input.name, with_unit(value, input)));
    named.collect::<Vec<_>>().join(", ")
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
    let inputs = model.inputs().iter().zip(model.domain());
    let rows =
        inputs.map(|(input, range)| vec![with_scale(input), range.map(exact_f32).join(" to ")]);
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
                let slopes = bound.jacobian[index].iter().map(|&slope| at_most(slope));
                [
                    at_most(bound.values[index]),
                    slopes.collect::<Vec<_>>().join(", "),
                ]
            });
            [with_scale(output), enclosure(range)]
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

pub fn score_table(model: &Model, score: &Score) -> String {
    let outputs = model.outputs().iter().zip(&score.outputs);
    let rows = outputs.map(|(output, errors)| {
        let [rms, mean, worst] =
            [errors.rmse, errors.mean_absolute, errors.worst].map(|error| digits(error, 4));
        vec![
            label(output),
            rms,
            mean,
            format!("{worst} on line {}", errors.worst_place()),
        ]
    });
    table(&["output", "RMSE", "mean absolute", "worst"], rows)
}
