//! Errors beside the baselines, the fit against the data, and residuals.

use super::{gallery, rows_shown, section, table, text, thinned};
use crate::predict::Predictor;
use crate::report::html::{Html, html};
use crate::report::label::{axis_title, short_name, titled};
use crate::report::plot::{Axis, MODEL, Mark, Plot, Point};
use crate::report::run::Run;
use celm_base::number::{about, extent, percent};

/// The dots of one kind of plot, over all outputs.
const MAX_DOTS: usize = 4500;

/// A sampled row, and what the device predicts for it.
struct Row<'a> {
    inputs: &'a [f64],
    measured: &'a [f64],
    predicted: Vec<f32>,
}

pub(in crate::report) fn errors(run: &Run<'_>) -> Html {
    if run.is_infeasible() {
        return Html::default();
    }
    let rows = predictions(run);
    let validation = &run.training.validation;
    let (source, mut body) = match validation.meaningful {
        true => (validation.to_string(), baselines(run)),
        false => (
            "the fitted rows, which flatter the model".into(),
            on_fitted_rows(run),
        ),
    };
    body += html!(
        "<p class=\"note\">The plots show {}, as fitted, with predictions by the device’s f32 kernel. A pattern in the \
         residuals is something that the model misses; a trend along the file is drift.</p>\n",
        rows_shown(run, rows.len()),
    );
    body += (0..run.model.outputs().len())
        .map(|output| gallery(figures(run, &rows, output)))
        .collect();
    let subject = if run.training.proof.verdict.is_success() {
        "Accuracy"
    } else {
        "Accuracy of the last candidate"
    };
    let lead = html!(
        "<p>Root-mean-square errors on {}.{}</p>\n",
        Html::prose(&source),
        validation
            .caveat()
            .map(|caveat| html!(" {}", Html::prose(&caveat)))
            .unwrap_or_default()
    );
    section(subject, lead, body)
}

fn on_fitted_rows(run: &Run<'_>) -> Html {
    let outputs = run.model.outputs().iter().zip(&run.training.errors);
    let rows = outputs.map(|(output, errors)| {
        vec![
            text(titled(&output.name, &output.unit)),
            text(about(errors.training)),
        ]
    });
    table(&["Output", "On fitted rows"], 1, rows)
}

fn baselines(run: &Run<'_>) -> Html {
    let outputs = run
        .model
        .outputs()
        .iter()
        .zip(&run.training.errors)
        .enumerate();
    let rows = outputs.map(|(index, (output, errors))| {
        let compared = [errors.held_out, errors.unconstrained, errors.linear];
        let bar = |error: f64, class: &str| {
            let width = (100.0 * error / extent(compared)[1]).clamp(0.0, 100.0) as usize;
            html!(
                "{}<span class=\"bar\"><i class=\"{}\" style=\"width:{}%\"></i></span>",
                about(error),
                class,
                width
            )
        };
        vec![
            text(titled(&output.name, &output.unit)),
            bar(errors.held_out, "model"),
            bar(errors.unconstrained, "unconstrained"),
            bar(errors.linear, "linear"),
            text(percent(errors.held_out / run.output_span(index))),
            text(about(errors.training)),
        ]
    });
    table(
        &[
            "Output",
            if run.training.proof.verdict.is_success() {
                "This model"
            } else {
                "Last candidate"
            },
            "Unconstrained fit",
            "Linear fit",
            "Of the range",
            "On fitted rows",
        ],
        1,
        rows,
    )
}

fn predictions<'a>(run: &Run<'a>) -> Vec<Row<'a>> {
    let sample = &run.training.sample;
    let Ok(predictor) = Predictor::new(run.model) else {
        return Vec::new();
    };
    let all: Vec<_> = sample.inputs.iter().zip(&sample.outputs).collect();
    let row = |&(inputs, measured): &(&'a Vec<f64>, &'a Vec<f64>)| {
        let narrow: Vec<_> = inputs.iter().map(|&x| x as f32).collect();
        Some(Row {
            inputs,
            measured,
            predicted: predictor.values(&narrow).ok()?.values,
        })
    };
    thinned(&all, MAX_DOTS / run.model.outputs().len())
        .filter_map(row)
        .collect()
}

fn figures(run: &Run<'_>, rows: &[Row<'_>], output: usize) -> [Html; 3] {
    let column = &run.model.outputs()[output];
    let name = short_name(column);
    let title = |kind: &str| titled(&format!("{kind} {name}"), &column.unit);
    let pairs: Vec<Point> = rows
        .iter()
        .map(|row| (row.predicted[output].into(), row.measured[output]))
        .collect();
    let [low, high] = extent(
        pairs
            .iter()
            .flat_map(|&(predicted, measured)| [predicted, measured]),
    );
    let residuals: Vec<_> = pairs
        .iter()
        .map(|(predicted, measured)| measured - predicted)
        .collect();
    let largest = extent(residuals.iter().map(|residual| residual.abs()))[1];

    let against = |title: String, places: Vec<f64>| {
        let x = Axis::new(title, extent(places.iter().copied()));
        let dots = Mark::Dots(
            places.into_iter().zip(residuals.iter().copied()).collect(),
            MODEL,
        );
        let marks = vec![dots, Mark::Guide(vec![(x.low, 0.0), (x.high, 0.0)])];
        Plot {
            x,
            y: Axis::new(titled("residual", &column.unit), [-largest, largest]),
            marks,
        }
    };
    let by_size = match run.model.inputs() {
        [only] => against(
            axis_title(only),
            rows.iter().map(|row| row.inputs[0]).collect(),
        ),
        _ => against(
            title("predicted"),
            pairs.iter().map(|(predicted, _)| *predicted).collect(),
        ),
    };
    let shares = (0..rows.len()).map(|index| 100.0 * (index as f64 + 0.5) / rows.len() as f64);
    let by_order = against("place in the file (%)".into(), shares.collect());
    let agreement = Plot {
        x: Axis::new(title("predicted"), [low, high]),
        y: Axis::new(title("measured"), [low, high]),
        marks: vec![
            Mark::Dots(pairs, MODEL),
            Mark::Guide(vec![(low, low), (high, high)]),
        ],
    };
    [
        agreement.figure(&format!("{name}: the fit against the data.")),
        by_size.figure(&format!(
            "Measured less predicted; largest {}.",
            about(largest)
        )),
        by_order.figure("The same, row by row."),
    ]
}
