//! Values and slopes of each output along each input.

use super::{gallery, rows_shown, section, slice_legend};
use crate::report::html::{Html, html};
use crate::report::label;
use crate::report::run::{Item, Run};
use crate::report::slice::Slice;
use celm_proof::constraint::Derivative;

const MAX_PAIRS: usize = 12;

/// An output along an input.
struct Pair<'a> {
    output: usize,
    input: usize,
    /// The constraint whose tightest point the slice goes through.
    anchor: Option<&'a Item<'a>>,
    /// The lowest are drawn.
    rank: (bool, usize),
}

pub(in crate::report) fn slices(run: &Run<'_>) -> Html {
    let mut pairs = pairs(run);
    let total = pairs.len();
    pairs.sort_by_key(|pair| pair.rank);
    pairs.truncate(MAX_PAIRS);
    pairs.sort_by_key(|pair| (pair.output, pair.input));

    let has_one_input = run.model.inputs().len() == 1;
    let mut lead = slice_legend(
        run,
        if has_one_input {
            &[("dot", "data")]
        } else {
            &[]
        },
    );
    let mut notes = Vec::new();
    if has_one_input {
        notes.push(format!("The dots are {}.", rows_shown(run, dots(run))));
    }
    if run.has_both_fits()
        && run
            .items
            .iter()
            .flat_map(|item| &item.rules)
            .any(|rule| rule.subject().is_none())
    {
        notes.push(
            "A bound that depends on other outputs or slopes is drawn for this model’s.".into(),
        );
    }
    if total > MAX_PAIRS {
        notes.push(format!("{MAX_PAIRS} of the {total} pairs of output and input are drawn: the constrained ones, then the steepest of each output."));
    }
    if !notes.is_empty() {
        lead += html!("<p class=\"note\">{}</p>\n", notes.join(" "));
    }
    section(
        "Values and slopes",
        lead,
        gallery(pairs.iter().flat_map(|pair| figures(run, pair))),
    )
}

fn pairs<'a>(run: &'a Run<'a>) -> Vec<Pair<'a>> {
    let (model, items) = (run.model, run.by_interest());
    let first_to_name = |is_wanted: &dyn Fn(Derivative) -> bool| {
        let names = |item: &&&Item<'_>| {
            item.rules
                .iter()
                .flat_map(|rule| rule.terms())
                .any(|(derivative, _)| is_wanted(derivative))
        };
        items.iter().find(names).copied()
    };
    let (mut pairs, typical) = (Vec::new(), run.coordinates(&run.typical));
    for output in 0..model.outputs().len() {
        let effect = |(input, [low, high]): (usize, &[f64; 2])| {
            (
                input,
                model.network().slope(output, input, &typical).abs() * (high - low),
            )
        };
        let mut inputs: Vec<_> = run.network_domain.iter().enumerate().map(effect).collect();
        inputs.sort_by(|a, b| b.1.total_cmp(&a.1));
        let on_value = first_to_name(&|derivative| derivative == Derivative::new(output, &[]));
        for (place, (input, _)) in inputs.into_iter().enumerate() {
            let on_slope = first_to_name(&|derivative| {
                derivative.output == output && derivative.orders[input] > 0
            });
            pairs.push(Pair {
                output,
                input,
                anchor: on_slope.or(on_value),
                rank: (on_slope.is_none(), place),
            });
        }
    }
    pairs
}

/// The number of rows to draw beside each output of a model with one input.
fn dots(run: &Run<'_>) -> usize {
    const MAX_DOTS: usize = 4000;
    run.training
        .sample
        .inputs
        .len()
        .min(MAX_DOTS / run.model.outputs().len())
}

/// With one input, values and slopes side by side; with more, one above the other.
fn figures(
    run: &Run<'_>,
    &Pair {
        output,
        input,
        anchor,
        ..
    }: &Pair<'_>,
) -> Vec<Html> {
    let (model, sample) = (run.model, &run.training.sample);
    let through = anchor.map_or_else(|| run.typical.clone(), |item| run.focus(item));
    let (value, slope) = (
        Derivative::new(output, &[]),
        Derivative::new(output, &[input]),
    );
    // Without a model, only bounds that do not depend on one can be drawn.
    let rules = run
        .items
        .iter()
        .flat_map(|item| &item.rules)
        .filter(|rule| !run.is_infeasible() || rule.subject().is_some());
    let rules = rules.filter(|rule| rule.names(&value) || rule.names(&slope));
    let slice = Slice::new(run, &through, input, run.network_domain[input], rules);
    let slopes = slice.quantity(slope, Vec::new());
    if through.len() == 1 {
        let rows: Vec<_> = sample
            .inputs
            .iter()
            .zip(&sample.outputs)
            .map(|(x, y)| (x[0], y[output]))
            .collect();
        let values = slice.quantity(value, super::thinned(&rows, dots(run)).copied().collect());
        let name = label::short_name(&model.outputs()[output]);
        return vec![
            values
                .plot
                .figure(&format!("{name}, with the data.{}", values.remark)),
            slopes
                .plot
                .figure(&format!("The slope of {name}.{}", slopes.remark)),
        ];
    }
    let values = slice.quantity(value, Vec::new());
    let reason = match anchor {
        None => "Through a typical row".into(),
        Some(item) if run.is_infeasible() => format!("In the region of constraint {}", item.number),
        Some(item) => format!("Where constraint {} is tightest", item.number),
    };
    let caption = format!(
        "{reason}: {}.{}{}",
        label::place(model, &through, &[input]),
        values.remark,
        slopes.remark
    );
    vec![html!(
        "<figure>{}{}<figcaption>{}</figcaption></figure>\n",
        values.plot.svg(),
        slopes.plot.svg(),
        caption
    )]
}
