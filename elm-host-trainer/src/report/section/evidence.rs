//! Each constraint where it is tightest, where the unconstrained fit breaks it, and in its proof.

use super::{cells, gallery, section, slice_legend};
use crate::constraint::Derivative;
use crate::outcome::Verdict;
use crate::report::html::{Html, html};
use crate::report::label;
use crate::report::plot::Mark;
use crate::report::run::{Item, Run};
use crate::report::slice::{Drawing, Rule, Slice};

const MAX_DRAWN: usize = 8;
/// A close-up reaches this part of the domain to either side.
const CLOSE_UP: f64 = 0.05;

pub(in crate::report) fn figures(run: &Run<'_>) -> Html {
    let mut items = run.by_interest();
    items.retain(|item| !item.rules.is_empty() && (item.in_conflict || !run.is_infeasible()));
    let total = items.len();
    if total == 0 {
        return Html::default();
    }
    items.truncate(MAX_DRAWN);
    items.sort_by_key(|item| (item.outcome.verdict == Verdict::Proved, item.number));
    let mut lead = match run.is_infeasible() {
        true => slice_legend(run, &[]),
        false => slice_legend(
            run,
            &[
                ("ring", "point that the slice goes through"),
                ("cell", "proved cell"),
            ],
        ),
    };
    if total > MAX_DRAWN {
        lead += html!(
            "<p class=\"note\">{} of {} constraints are drawn: failed ones first, then binding ones.</p>\n",
            MAX_DRAWN,
            total
        );
    }
    if run.is_infeasible() {
        return section(
            "The conflict",
            lead,
            gallery(items.iter().map(|item| conflict(run, item))),
        );
    }
    section(
        "Where each constraint is tightest",
        lead,
        items.iter().map(|item| evidence(run, item)).collect(),
    )
}

fn evidence(run: &Run<'_>, item: &Item<'_>) -> Html {
    let (model, outcome, through) = (run.model, item.outcome, run.focus(item));
    let inputs = telling_inputs(run, item, &through);
    let figure = |through: &[f64], input: usize, window: [f64; 2], fit: usize, caption: &str| {
        let mut drawing = draw(
            &Slice::new(run, through, input, window, item.rules.iter()),
            item,
        );
        drawing.plot.marks.push(Mark::Ring(drawing.crossings[fit]));
        drawing
            .plot
            .figure(&format!("{caption}.{}", drawing.remark))
    };
    let at = |point: &[f64]| label::place(model, point, &[]);
    let point = match outcome.verdict {
        Verdict::Proved => "the tightest point",
        Verdict::Refuted => "the violation",
        _ => "the open point",
    };
    let (input, [low, high]) = (inputs[0], model.domain()[inputs[0]]);
    let first = figure(
        &through,
        input,
        [low, high],
        0,
        &format!("Through {point}: {}", at(&through)),
    );
    let breach = outcome
        .unconstrained
        .as_ref()
        .filter(|breach| breach.point.len() == through.len());
    let second = match (inputs.get(1), breach) {
        (None, _) => {
            let reach = CLOSE_UP * (high - low);
            let window = [
                (through[input] - reach).max(low),
                (through[input] + reach).min(high),
            ];
            figure(&through, input, window, 0, "The same, close up")
        }
        (Some(_), Some(breach)) => figure(
            &breach.point,
            input,
            [low, high],
            1,
            &format!(
                "Where the unconstrained fit is worst: {}",
                at(&breach.point)
            ),
        ),
        (Some(&other), None) => figure(
            &through,
            other,
            model.domain()[other],
            0,
            "The same point, along another input",
        ),
    };
    html!(
        "<div class=\"together\"><h3>{}. <code>{}</code></h3>\n{}</div>\n",
        item.number,
        label::clipped(&outcome.text, 160),
        gallery(
            [first, second]
                .into_iter()
                .chain(cells::figure(run, item, &through))
        ),
    )
}

/// A conflicting constraint, with the bounds that the others put on the same quantity.
fn conflict(run: &Run<'_>, item: &Item<'_>) -> Html {
    let through = run.focus(item);
    let input = telling_inputs(run, item, &through)[0];
    let is_fellow = |other: &&Item<'_>| {
        other.number == item.number || (other.in_conflict && subject(item).is_some())
    };
    let rules = run
        .items
        .iter()
        .filter(is_fellow)
        .flat_map(|other| &other.rules);
    let rules = rules.filter(|rule| subject(item).is_none() || rule.subject().is_some());
    let drawing = draw(
        &Slice::new(run, &through, input, run.model.domain()[input], rules),
        item,
    );
    let held = match label::place(run.model, &through, &[input]) {
        held if held.is_empty() => held,
        held => format!(" At {held}."),
    };
    let company = if subject(item).is_some() {
        ", with each conflicting bound on the same quantity"
    } else {
        ""
    };
    drawing
        .plot
        .figure(&format!("Constraint {}{company}.{held}", item.number))
}

/// The quantity that the constraint bounds, if there is just one.
fn subject(item: &Item<'_>) -> Option<Derivative> {
    let first = item.rules.first()?.subject();
    first.filter(|_| item.rules.iter().all(|rule| rule.subject() == first))
}

fn draw(slice: &Slice<'_>, item: &Item<'_>) -> Drawing {
    match subject(item) {
        Some(subject) => slice.quantity(subject, Vec::new()),
        None => slice.room(&item.unit),
    }
}

/// All inputs, from the best to slice along: one that the region leaves free, that the constraint
/// differentiates along, and that moves its output most.
fn telling_inputs(run: &Run<'_>, item: &Item<'_>, through: &[f64]) -> Vec<usize> {
    let (model, rule): (_, &Rule) = (run.model, &item.rules[0]);
    let first = rule.terms().next().map(|(derivative, _)| derivative);
    let merit = |input: usize| {
        let [low, high] = model.domain()[input];
        let is_free = rule
            .stretch(through, input, model.domain())
            .is_some_and(|[start, end]| end - start > 0.01 * (high - low));
        let is_along = first.is_some_and(|derivative| derivative.orders[input] > 0);
        let effect = first.map_or(0.0, |derivative| {
            model.slope(derivative.output, input, through).abs() * (high - low)
        });
        (is_free, is_along, effect)
    };
    let mut inputs: Vec<_> = (0..through.len())
        .map(|input| (input, merit(input)))
        .collect();
    inputs.sort_by(|(_, a), (_, b)| (b.0, b.1).cmp(&(a.0, a.1)).then(b.2.total_cmp(&a.2)));
    inputs.into_iter().map(|(input, _)| input).collect()
}
