//! Every constraint, in words and as written, with its outcome.

use super::{section, tag, text, tone};
use crate::report::html::{Html, html};
use crate::report::label;
use crate::report::run::{Item, Run};
use celm_base::number::{UNKNOWN, about, at_most, grouped};
use celm_proof::outcome::Verdict;

pub(in crate::report) fn table(run: &Run<'_>) -> Html {
    if run.items.is_empty() {
        return Html::default();
    }
    if run.is_infeasible() {
        let row = |item: &Item<'_>| {
            let (tone, status) = if item.in_conflict {
                ("bad", "in conflict")
            } else {
                ("plain", "not proved")
            };
            vec![
                html!("<span class=\"index\">{}</span>", item.number),
                statement(run, item),
                tag(tone, status),
            ]
        };
        return section(
            "Constraints",
            Html::default(),
            super::table(
                &["#", "Constraint", "Verdict"],
                3,
                run.items.iter().map(row),
            ),
        );
    }
    let titles = [
        "#",
        "Constraint",
        "Verdict",
        "Binds",
        "Margin",
        "Rounding",
        "Cells",
    ];
    let mut body = super::table(&titles, 4, run.items.iter().map(|item| row(run, item)));
    body += html!(
        "<p class=\"note\"><b>Binds</b>: the constraint changed the fit. <b>Margin</b>: by how much it holds at the \
         tightest point that a search found; an estimate, on which the proof does not rest. <b>Rounding</b>: the part of \
         the margin that is set aside for the device’s f32 arithmetic. <b>Cells</b>: the boxes on which the proof bounded it.</p>\n"
    );
    section("Constraints", Html::default(), body)
}

fn row(run: &Run<'_>, item: &Item<'_>) -> Vec<Html> {
    let outcome = item.outcome;
    let is_on_device = item
        .rules
        .iter()
        .flat_map(|rule| rule.terms())
        .all(|(derivative, _)| derivative.order() <= 1);
    let binds = match outcome.binding {
        Some(true) => "yes",
        // A fit that was cut short may not have reached the constraint.
        Some(false) if outcome.verdict == Verdict::Proved => "no",
        _ => UNKNOWN,
    };
    let rounding = match outcome.rounding_margin {
        0.0 if !is_on_device => "exact function only".into(),
        margin => item.measure(at_most(margin)),
    };
    vec![
        html!("<span class=\"index\">{}</span>", item.number),
        statement(run, item),
        tag(tone(run, outcome.verdict), &outcome.verdict.to_string()),
        text(binds),
        text(item.measure(about(outcome.slack))),
        text(rounding),
        text(grouped(outcome.cells)),
    ]
}

fn statement(run: &Run<'_>, item: &Item<'_>) -> Html {
    let mut notes = Vec::new();
    if let Some(point) = item.tightest.filter(|_| !run.is_infeasible()) {
        let finding = match item.outcome.verdict {
            Verdict::Proved => "Tightest at",
            Verdict::Refuted => "Fails at",
            _ => "Open near",
        };
        notes.push(format!(
            "{finding} {}.",
            label::place(run.model, point, &[])
        ));
    }
    if let Some(breach) = &item.outcome.unconstrained {
        notes.push(format!(
            "The unconstrained fit breaks it by {}.",
            item.measure(about(breach.violation))
        ));
    }
    html!(
        "<code>{}</code><br>{}<br><small>{}</small>",
        item.outcome.text,
        item.words,
        notes.join(" ")
    )
}
