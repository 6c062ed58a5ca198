//! Each constraint where it is tightest, where the unconstrained fit breaks it, and in its proof.

use super::{cells, gallery, section, slice_legend};
use crate::report::html::{Html, html};
use crate::report::label;
use crate::report::plot::Mark;
use crate::report::rule::Rule;
use crate::report::run::{Item, Run};
use crate::report::slice::{Drawing, Slice};
use celm_proof::constraint::Derivative;
use celm_proof::outcome::Verdict;

const MAX_DRAWN: usize = 8;
/// A close-up reaches this part of the domain to either side.
const CLOSE_UP: f64 = 0.05;

pub(in crate::report) fn figures(run: &Run<'_>) -> Html {
    let mut items = run.by_interest();
    items.retain(|item| !item.rules.is_empty() && (item.in_conflict || !run.is_infeasible()));
    if items.is_empty() {
        return Html::default();
    }
    if run.is_infeasible() {
        return conflict(run, &items);
    }
    let mut lead = slice_legend(
        run,
        &[
            ("ring", "point that the slice goes through"),
            ("cell", "proved cell"),
        ],
    );
    if items.len() > MAX_DRAWN {
        lead += html!(
            "<p class=\"note\">{} of {} constraints are drawn: failed ones first, then binding ones.</p>\n",
            MAX_DRAWN,
            items.len()
        );
    }
    items.truncate(MAX_DRAWN);
    items.sort_by_key(|item| (item.outcome.verdict == Verdict::Proved, item.number));
    let body = items.iter().map(|item| evidence(run, item));
    section("Where each constraint is tightest", lead, body.collect())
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
    let (input, [low, high]) = (inputs[0], run.network_domain[inputs[0]]);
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
    let centre = run.coordinates(&through);
    let second = match (inputs.get(1), breach) {
        (None, _) => {
            let reach = CLOSE_UP * (high - low);
            let window = [
                (centre[input] - reach).max(low),
                (centre[input] + reach).min(high),
            ];
            figure(&through, input, window, 0, "The same, close up")
        }
        (Some(&other), Some(breach)) => {
            // Along the same input, a breach on nearly the same line would repeat the first plot.
            let is_beside = |&held: &usize| {
                let [low, high] = run.network_domain[held];
                (run.coordinates(&breach.point)[held] - centre[held]).abs()
                    <= CLOSE_UP * (high - low)
            };
            let along = if inputs[1..].iter().all(is_beside) {
                other
            } else {
                input
            };
            let caption = format!(
                "Where the unconstrained fit is worst: {}",
                at(&breach.point)
            );
            figure(&breach.point, along, run.network_domain[along], 1, &caption)
        }
        (Some(&other), None) => figure(
            &through,
            other,
            run.network_domain[other],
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

/// The conflicting constraints, with those that bound the same quantity in one plot.
fn conflict(run: &Run<'_>, items: &[&Item<'_>]) -> Html {
    let mut groups: Vec<Vec<&Item<'_>>> = Vec::new();
    for &item in items {
        match groups
            .iter_mut()
            .find(|group| subject(item).is_some() && subject(group[0]) == subject(item))
        {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    let figure = |group: &Vec<&Item<'_>>| {
        let through = run
            .common_point(group)
            .unwrap_or_else(|| run.focus(group[0]));
        let input = dividing_input(run, group, &through);
        let rules = group.iter().flat_map(|item| &item.rules);
        let drawing = draw(
            &Slice::new(run, &through, input, run.network_domain[input], rules),
            group[0],
        );
        let numbers: Vec<_> = group.iter().map(|item| item.number.to_string()).collect();
        let mut caption = format!(
            "Constraint{} {}",
            if group.len() > 1 { "s" } else { "" },
            numbers.join(", ")
        );
        if through.len() > 1 {
            caption += &format!(", at {}", label::place(run.model, &through, &[input]));
        }
        drawing
            .plot
            .figure(&format!("{caption}.{}", drawing.remark))
    };
    let mut note = "Where the red is darker, a lower bound lies above an upper bound.".to_owned();
    if groups.len() > MAX_DRAWN {
        note += &format!(" {MAX_DRAWN} of {} quantities are drawn.", groups.len());
    }
    let lead = html!("{}<p class=\"note\">{}</p>\n", slice_legend(run, &[]), note);
    section(
        "The conflict",
        lead,
        gallery(groups.iter().take(MAX_DRAWN).map(figure)),
    )
}

/// The input along which a slice crosses the regions of the most of `group`.
fn dividing_input(run: &Run<'_>, group: &[&Item<'_>], through: &[f64]) -> usize {
    let centre = run.coordinates(through);
    let missed = |&input: &usize| {
        let stretches = group
            .iter()
            .map(|item| item.rules[0].stretch(&centre, input, &run.network_domain));
        stretches.filter(Option::is_none).count()
    };
    telling_inputs(run, group[0], through)
        .into_iter()
        .min_by_key(missed)
        .unwrap_or(0)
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
    let (network, rule): (_, &Rule) = (run.model.network(), &item.rules[0]);
    let through = &run.coordinates(through);
    let first = rule.terms().next().map(|(derivative, _)| derivative);
    let merit = |input: usize| {
        let [low, high] = run.network_domain[input];
        let is_free = rule
            .stretch(through, input, &run.network_domain)
            .is_some_and(|[start, end]| end - start > 0.01 * (high - low));
        let is_along = first.is_some_and(|derivative| derivative.orders[input] > 0);
        let effect = first.map_or(0.0, |derivative| {
            network.slope(derivative.output, input, through).abs() * (high - low)
        });
        (is_free, is_along, effect)
    };
    let mut inputs: Vec<_> = (0..through.len())
        .map(|input| (input, merit(input)))
        .collect();
    inputs.sort_by(|(_, a), (_, b)| (b.0, b.1).cmp(&(a.0, a.1)).then(b.2.total_cmp(&a.2)));
    inputs.into_iter().map(|(input, _)| input).collect()
}
