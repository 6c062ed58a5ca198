//! Names of columns, derivatives and points, as plain text.

use celm_base::number::{exact, within};
use celm_proof::constraint::Derivative;
use celm_proof::model::{Column, Model, names};

/// Longer names are cut in headings and plots. Tables give them in full.
const NAME_LENGTH: usize = 24;

/// Cuts the middle out of a long text, as similar names tend to differ at their ends.
pub(super) fn clipped(text: &str, length: usize) -> String {
    let count = text.chars().count();
    if count <= length {
        return text.to_owned();
    }
    let tail = length.saturating_sub(1) / 2;
    let head = text.chars().take(length / 2);
    head.chain(['…'])
        .chain(text.chars().skip(count - tail))
        .collect()
}

pub(super) fn short_name(column: &Column) -> String {
    clipped(&column.name, NAME_LENGTH)
}

/// For example `p1, p2 from l1, l2`.
pub(super) fn title(model: &Model) -> String {
    let list = |columns: &[Column], noun: &str| match names(columns).join(", ") {
        all if all.chars().count() > 2 * NAME_LENGTH && columns.len() > 1 => {
            format!("{} {noun}", columns.len())
        }
        all => clipped(&all, 2 * NAME_LENGTH),
    };
    format!(
        "{} from {}",
        list(model.outputs(), "outputs"),
        list(model.inputs(), "inputs")
    )
}

/// For example `p1 (mbar)`.
pub(super) fn titled(name: &str, unit: &str) -> String {
    match unit {
        "" => name.to_owned(),
        _ => format!("{name} ({unit})"),
    }
}

pub(super) fn axis_title(column: &Column) -> String {
    titled(&short_name(column), &column.unit)
}

/// For example `5 mbar`.
pub(super) fn measure(number: String, unit: &str) -> String {
    match unit {
        "" => number,
        _ => format!("{number}\u{a0}{unit}"),
    }
}

/// The network's derivative as a constraint spells it, such as `d(p1, l1)` or `d(T, log(R))`.
pub(super) fn derivative(model: &Model, of: &Derivative) -> String {
    let spelt = |column: &Column| match column.is_log() {
        true => format!("log({})", short_name(column)),
        false => short_name(column),
    };
    let output = spelt(&model.outputs()[of.output]);
    let along: Vec<_> = of
        .along()
        .map(|input| spelt(&model.inputs()[input]))
        .collect();
    match along.is_empty() {
        true => output,
        false => format!("d({output}, {})", along.join(", ")),
    }
}

/// For example `mbar/m`. Empty unless every column involved has a unit, and no log scale.
pub(super) fn unit(model: &Model, of: &Derivative) -> String {
    if model.outputs()[of.output].is_log() || of.along().any(|k| model.inputs()[k].is_log()) {
        return String::new();
    }
    let mut unit = model.outputs()[of.output].unit.clone();
    for (input, order) in model
        .inputs()
        .iter()
        .zip(of.orders)
        .filter(|(_, order)| *order > 0)
    {
        if unit.is_empty() || input.unit.is_empty() {
            return String::new();
        }
        let is_compound = input.unit.contains(['/', ' ', '*', '·', '^', '²', '³']);
        unit += &if is_compound {
            format!("/({})", input.unit)
        } else {
            format!("/{}", input.unit)
        };
        unit.extend(
            "²³⁴⁵⁶⁷⁸"
                .chars()
                .zip(2..)
                .find(|(_, power)| *power == order)
                .map(|(sign, _)| sign),
        );
    }
    unit
}

/// A place in the domain, without the inputs in `free`.
pub(super) fn place(model: &Model, point: &[f64], free: &[usize]) -> String {
    let values = point
        .iter()
        .zip(model.inputs().iter().zip(model.domain()))
        // On a log scale the digits that matter are the number's own.
        .map(|(&x, (input, &range))| {
            within(
                x,
                if input.is_log() {
                    [0.0, x.min(range[1] - range[0])]
                } else {
                    range
                },
            )
        });
    named(model, values, free)
}

/// A point with every digit, as a rounded one may miss a narrow violation.
pub(super) fn exact_place(model: &Model, point: &[f64]) -> String {
    named(model, point.iter().map(|&x| exact(x)), &[])
}

fn named(model: &Model, values: impl Iterator<Item = String>, free: &[usize]) -> String {
    let fixed = model
        .inputs()
        .iter()
        .zip(values)
        .enumerate()
        .filter(|(index, _)| !free.contains(index));
    let equations = fixed.map(|(_, (input, value))| {
        format!(
            "{}\u{a0}=\u{a0}{}",
            short_name(input),
            measure(value, &input.unit)
        )
    });
    equations.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_both_ends() {
        assert_eq!(clipped("Δp of bellows 3", 15), "Δp of bellows 3");
        assert_eq!(clipped("Δp of bellows 3", 8), "Δp o…s 3");
    }
}
