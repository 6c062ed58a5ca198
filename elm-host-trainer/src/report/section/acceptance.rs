//! The limits of `[accept]`, and the errors on the `test` file.

use super::{section, table, tag, text};
use crate::report::html::{Html, html};
use crate::report::label::titled;
use crate::report::run::Run;
use celm_base::number::{about, counted, exact, percent};

pub(in crate::report) fn limits(run: &Run<'_>) -> Html {
    let training = run.training;
    if training.limits.is_empty() {
        return Html::default();
    }
    let rows = training.limits.iter().map(|each| {
        let column = run
            .model
            .outputs()
            .iter()
            .find(|column| column.name == each.output);
        let result = match each.met {
            true if training.succeeded() => tag("good", "met"),
            true => tag("plain", "met"),
            false => tag("bad", "missed"),
        };
        vec![
            text(titled(
                &each.output,
                column.map_or("", |column| &column.unit),
            )),
            text(each.measure),
            result,
            text(each.error_in_digits()),
            text(exact(each.limit)),
        ]
    });
    let judged = match training.test {
        Some(_) => "the test file",
        None => "held-out rows",
    };
    section(
        "Acceptance",
        html!(
            "<p>The spec’s limits, against the errors on {}.</p>\n",
            judged
        ),
        table(&["Output", "Measure", "Result", "Error", "Limit"], 3, rows),
    )
}

pub(in crate::report) fn test_file(run: &Run<'_>) -> Html {
    let Some(test) = &run.training.test else {
        return Html::default();
    };
    let outputs = run.model.outputs().iter().zip(&test.outputs).enumerate();
    let rows = outputs.map(|(index, (output, errors))| {
        let cells = [
            titled(&output.name, &output.unit),
            about(errors.rmse),
            percent(errors.rmse / run.output_span(index)),
            about(errors.mean_absolute),
            about(errors.worst),
            errors.worst_place(),
        ];
        cells.map(text).into()
    });
    let lead = html!(
        "<p>Errors of the device’s f32 kernel on {} of {}. The fit does not read this file.</p>\n",
        counted(test.rows, "row"),
        test.data.source
    );
    let titles = [
        "Output",
        "RMS error",
        "Of the range",
        "Mean absolute",
        "Worst",
        "On line",
    ];
    section("Test file", lead, table(&titles, 1, rows))
}
