//! The text of a drafted spec.

use super::names::{Choice, Named};
use super::trends::Trend;
use crate::data::{DecimalMark, Format, Summary, UnnamedColumn};
use celm_base::text::excerpt;

const GROUP_WORDS: [&str; 9] = [
    "trial",
    "run",
    "group",
    "batch",
    "session",
    "sweep",
    "cycle",
    "experiment",
    "test",
];

const SETTINGS: &str = r#"
# The defaults usually serve.
# [model]
# keep = "auto"    # or a number of neurons; auto is the fewest, up to 32, that fit about as well
# seed = 0
#
# [proof]
# time_limit_s = 60
"#;

pub(super) fn spec(
    paths: &[String],
    choice: &Choice,
    data: &Summary,
    trends: &[Trend],
    logs: &[bool],
    format: &Format,
) -> String {
    let list = |columns: &[Named]| {
        columns
            .iter()
            .map(|each| quoted(&each.name))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut lines = vec![
        format!(
            "# A spec for `celm train`, drafted from {} rows ({}).",
            data.rows, data.detected
        ),
        match &paths.iter().map(|path| quoted(path)).collect::<Vec<_>>()[..] {
            [path] => format!("data = {path}    # relative to this file"),
            paths => format!(
                "data = [{}]    # relative to this file; each is a run",
                paths.join(", ")
            ),
        },
        format!("inputs = [{}]", list(&choice.inputs)),
        format!("outputs = [{}]", list(&choice.outputs)),
        String::new(),
        "# A column that labels runs or trials keeps each of them whole while errors are measured."
            .into(),
        group(choice),
        String::new(),
    ];
    lines.extend(constraints(choice, &data.ranges, trends));

    let measured = || choice.inputs.iter().chain(&choice.outputs);
    let wide = measured().zip(logs).filter(|(_, is_log)| **is_log);
    table(
        &mut lines,
        "# [scale]    # these span decades, so a log scale may fit them much better",
        wide.map(|(each, _)| format!("# {} = \"log\"", key(&each.name))),
    );
    let renamed = measured()
        .chain(&choice.group)
        .filter(|each| each.name != each.header);
    let headers = renamed.map(|each| format!("{} = {}", key(&each.name), quoted(&each.header)));
    table(
        &mut lines,
        "[columns]    # short names for the headers",
        headers,
    );
    let units = measured().map(|each| match &each.unit {
        Some(unit) => format!("{} = {}", key(&each.name), quoted(unit)),
        None => format!("# {} = \"\"", key(&each.name)),
    });
    table(
        &mut lines,
        "[units]    # labels for reports, and checked against a rig",
        units,
    );
    let domain = choice.inputs.iter().zip(&data.ranges).map(|(each, &[low, high])| match key(&each.name) {
        key if low.abs().max(high.abs()) > f64::from(f32::MAX) => format!("# {key} runs from {low:?} to {high:?}, which no f32 holds: give it a range"),
        key if low < high => format!("{key} = [{low:?}, {high:?}]"),
        key => format!("# {key} is always {low:?}, so nothing can be learnt from it: remove it from `inputs`"),
    });
    table(
        &mut lines,
        "[domain]    # where the proof holds; these are the data's ranges",
        domain,
    );
    table(&mut lines, "[csv]", csv(format).into_iter().flatten());
    lines.join("\n") + "\n" + SETTINGS
}

fn table(lines: &mut Vec<String>, title: &str, entries: impl Iterator<Item = String>) {
    let mut entries = entries.peekable();
    if entries.peek().is_some() {
        lines.extend([String::new(), title.to_owned()].into_iter().chain(entries));
    }
}

fn group(choice: &Choice) -> String {
    if let Some(group) = &choice.group {
        return format!("group = {}", quoted(&group.name));
    }
    let is_likely = |header: &&String| {
        GROUP_WORDS
            .iter()
            .any(|word| header.to_lowercase().starts_with(word))
    };
    format!(
        "# group = {}",
        quoted(&excerpt(
            choice
                .unused
                .iter()
                .find(is_likely)
                .map_or("trial", String::as_str)
        ))
    )
}

fn constraints(choice: &Choice, ranges: &[[f64; 2]], trends: &[Trend]) -> Vec<String> {
    let mut lines = vec![
        "# What must hold on the whole domain. Uncomment only what physics guarantees.".into(),
        "constraints = [".into(),
    ];
    lines.push(match trends {
        [] => "    # The data supports no monotone direction.".to_owned(),
        _ => "    # Directions that the data supports:".to_owned(),
    });
    for trend in trends {
        let word = if trend.increasing {
            "increasing"
        } else {
            "decreasing"
        };
        let (output, input) = (
            &choice.outputs[trend.output].name,
            &choice.inputs[trend.input].name,
        );
        lines.push(format!("    # \"{word}({output}, {input})\","));
    }
    lines.push("    #".into());
    lines
        .push("    # Other forms: d(y, x) >= 0.5, convex(y, x), y <= 2*x + 1 where x >= 3.".into());
    for (output, [low, high]) in choice.outputs.iter().zip(&ranges[choice.inputs.len()..]) {
        lines.push(format!(
            "    # In the data, {} runs from {low:?} to {high:?}.",
            output.name
        ));
    }
    lines.push("]".into());
    lines
}

fn csv(format: &Format) -> [Option<String>; 6] {
    let mark = |mark| if mark == DecimalMark::Comma { "," } else { "." };
    let side = |side| {
        if side == UnnamedColumn::First {
            "first"
        } else {
            "last"
        }
    };
    [
        format
            .separator
            .map(|separator| format!("separator = {}", quoted(&separator.to_string()))),
        format
            .decimal
            .map(|decimal| format!("decimal = \"{}\"", mark(decimal))),
        format
            .encoding
            .as_ref()
            .map(|label| format!("encoding = {}", quoted(label))),
        format
            .header_line
            .map(|line| format!("header_line = {line}")),
        format
            .unnamed_column
            .map(|unnamed| format!("unnamed_column = \"{}\"", side(unnamed))),
        format
            .max_skipped
            .map(|share| format!("max_skipped = {share:?}")),
    ]
}

fn quoted(text: &str) -> String {
    toml_edit::Value::from(text).to_string()
}

fn key(name: &str) -> String {
    toml_edit::Key::new(name).to_string()
}
