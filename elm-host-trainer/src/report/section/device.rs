//! What the model costs on the device, and how far its f32 results can stray.

use super::{section, table, text};
use crate::Activation;
use crate::cost::{Costs, FormatCost};
use crate::report::html::{Html, html};
use crate::report::label::{short_name, titled};
use crate::report::run::Run;
use celm_base::number::{at_most, counted, percent};

/// With more inputs, the bounds on slopes get a table of their own, with a row for each input.
const MAX_SLOPE_COLUMNS: usize = 4;

pub(in crate::report) fn rounding(run: &Run<'_>) -> Html {
    let (model, proof) = (run.model, &run.training.proof);
    let Some(bound) = proof.error_bound.as_ref().filter(|_| !run.is_infeasible()) else {
        return Html::default();
    };
    let lead = html!(
        "<p>The model file takes <b>{}</b> of flash, for {} with the <code>{}</code> activation; the code that runs it is \
         extra. For every input in the domain, the device’s f32 results are within these bounds of the exact function. \
         They are derived, not observed. A slope’s bound is in units of the output per unit of the input.</p>\n",
        counted(model.flash_bytes(), "byte"),
        counted(model.neurons(), "neuron"),
        if model.activation() == Activation::Table {
            "table"
        } else {
            "micromath"
        },
    );
    let is_narrow = model.inputs().len() <= MAX_SLOPE_COLUMNS;
    let slope_titles: Vec<_> = model
        .inputs()
        .iter()
        .map(|input| format!("Slope along {}", short_name(input)))
        .collect();
    let mut titles = vec!["Output", "Value", "Of the range"];
    titles.extend(
        slope_titles
            .iter()
            .map(String::as_str)
            .filter(|_| is_narrow),
    );
    let rows = model
        .outputs()
        .iter()
        .zip(&bound.values)
        .zip(&bound.jacobian)
        .enumerate();
    let rows = rows.map(|(index, ((output, &value), slopes))| {
        let header = if output.header.is_empty() {
            html!("")
        } else {
            html!(" <small>column <code>{}</code></small>", output.header)
        };
        let name = html!("{}{}", titled(&output.name, &output.unit), header);
        let slopes = slopes
            .iter()
            .filter(|_| is_narrow)
            .map(|&slope| text(at_most(slope)));
        [
            name,
            text(at_most(value)),
            text(percent(value / run.output_span(index))),
        ]
        .into_iter()
        .chain(slopes)
        .collect()
    });
    let mut body = table(&titles, 1, rows);
    if !is_narrow {
        for (outputs, slopes) in model.outputs().chunks(6).zip(bound.jacobian.chunks(6)) {
            let names: Vec<_> = outputs
                .iter()
                .map(|output| format!("of {}", short_name(output)))
                .collect();
            let titles: Vec<_> = ["Slope along"]
                .into_iter()
                .chain(names.iter().map(String::as_str))
                .collect();
            let rows = model.inputs().iter().enumerate().map(|(index, input)| {
                let bounds = slopes.iter().map(|slopes| text(at_most(slopes[index])));
                [text(titled(&input.name, &input.unit))]
                    .into_iter()
                    .chain(bounds)
                    .collect()
            });
            body += table(&titles, 1, rows);
        }
    }
    section(
        if run.training.proof.verdict.is_success() {
            "On the device"
        } else {
            "Rounding of the last candidate"
        },
        lead,
        body,
    )
}

pub(in crate::report) fn costs(run: &Run<'_>) -> Html {
    if !run.training.succeeded() {
        return Html::default();
    }
    let costs = Costs::of(run.model);
    let lead = html!(
        "<p>What the values take in each format of <code>celm export</code>, code and shared tables included, on a \
         Cortex-M0+, which has no FPU, and on a Cortex-M4F. Cycles are modelled, not measured on a chip. A table’s flash \
         is an estimate for its default of 0.1%. <b>{}</b></p>\n",
        costs.advice()
    );
    let rows = costs.formats().into_iter().filter_map(FormatCost::cells);
    let rows = rows.map(|cells| cells.into_iter().map(text).collect());
    let refusal = |format: &FormatCost| {
        let reason = format.costs.as_ref().err()?;
        Some(html!("<p><code>{}</code>: {}.</p>\n", format.name, reason))
    };
    let mut body = table(&FormatCost::TITLES, 1, rows);
    body += costs.formats().into_iter().filter_map(refusal).collect();
    section("Flash and cycles", lead, body)
}
