//! The top of the page: the verdict, the accuracy, where a run failed, and the warnings.

use super::{section, tone};
use crate::report::html::{Html, html};
use crate::report::label;
use crate::report::run::{Item, Run};
use crate::train::Accuracy;
use celm_base::number::{about, at_least, counted, extent, percent};
use celm_proof::outcome::Verdict;

/// Past this many, failed constraints are left to the table.
const MAX_FAILURES: usize = 6;

pub(in crate::report) fn verdict(run: &Run<'_>) -> Html {
    let (training, proof) = (run.training, &run.training.proof);
    let total = run.items.len();
    let failed = run
        .items
        .iter()
        .filter(|item| item.outcome.verdict != Verdict::Proved)
        .count();
    let mut meaning = match proof.verdict {
        Verdict::Proved if total == 1 => {
            "The constraint holds at every point of its region.".into()
        }
        Verdict::Proved => format!("All {total} constraints hold at every point of their regions."),
        Verdict::Unconstrained => {
            "The spec has no constraints. Only the bound on the device’s rounding is proved.".into()
        }
        Verdict::Refuted => "The last candidate violates a constraint.".into(),
        Verdict::Infeasible => "No model of this kind can meet the constraints.".into(),
        _ if failed == 0 => "The proof could not be finished.".into(),
        _ => format!(
            "{failed} of {} could not be proved.",
            counted(total, "constraint")
        ),
    };
    if proof.one_to_one {
        meaning += " The map is one-to-one: different inputs give different outputs.";
    }
    if !proof.verdict.is_success() {
        meaning += " No model was written.";
    }
    let warnings = match training.warnings.len() + reader_warnings(run).count() {
        0 => Html::default(),
        count => html!(
            " <a href=\"#warnings\">See {}.</a>",
            counted(count, "warning")
        ),
    };
    html!(
        "<p class=\"kicker\">celm training report · {} · {}</p>\n<h1>{}</h1>\n\
         <div class=\"verdict {}\"><strong>{}</strong><p>{}{}</p></div>\n{}{}",
        training.data.source,
        counted(training.data.rows, "row"),
        label::title(run.model),
        tone(run, proof.verdict),
        proof.verdict.to_string(),
        meaning,
        warnings,
        accuracy(run),
        key_figures(run),
    )
}

fn accuracy(run: &Run<'_>) -> Html {
    if run.is_infeasible() {
        return Html::default();
    }
    let (training, accuracy) = (run.training, run.training.accuracy());
    let tone = match accuracy {
        Accuracy::Accepted if training.succeeded() => "good",
        Accuracy::NotAccepted => "bad",
        Accuracy::Poor => "doubtful",
        _ => "plain",
    };
    let mut meaning = training.accuracy_in_words();
    if training.proof.verdict.is_success() && !training.succeeded() {
        meaning += " No model was written: any `model.celm` and `report.html` in this folder are from an earlier run.";
    }
    html!(
        "<div class=\"verdict {}\"><strong>{}</strong><p>{}</p></div>\n",
        tone,
        accuracy.to_string(),
        Html::prose(&meaning)
    )
}

fn key_figures(run: &Run<'_>) -> Html {
    let (training, model) = (run.training, run.model);
    let Some(bound) = training
        .proof
        .error_bound
        .as_ref()
        .filter(|_| training.succeeded())
    else {
        return Html::default();
    };
    let worst_share = |sizes: Vec<f64>| {
        percent(
            extent(
                sizes
                    .iter()
                    .enumerate()
                    .map(|(output, size)| size / run.output_span(output)),
            )[1],
        )
    };
    let of_range = if model.outputs().len() == 1 {
        "of the output’s range"
    } else {
        "of range, worst output"
    };
    let binding = run
        .items
        .iter()
        .filter(|item| item.outcome.binding == Some(true))
        .count();
    let errors = (0..model.outputs().len()).map(|output| training.judged_errors(output)[0]);
    let share = worst_share(errors.collect());
    let error = match (&training.test, training.validation.meaningful) {
        (Some(_), _) => ("Test RMS error", share, of_range.into()),
        (None, true) => ("Held-out RMS error", share, of_range.into()),
        (None, false) => (
            "Held-out RMS error",
            "unknown".into(),
            "too few rows".into(),
        ),
    };
    let figures = [
        (
            "Constraints",
            run.items.len().to_string(),
            format!("{binding} changed the fit"),
        ),
        error,
        (
            "Rounding bound",
            worst_share(bound.values.clone()),
            of_range.into(),
        ),
        (
            "Model file",
            counted(model.flash_bytes(), "byte"),
            counted(model.neurons(), "neuron"),
        ),
    ];
    let figures = figures
        .iter()
        .map(|(name, figure, note)| html!("<div>{}<b>{}</b>{}</div>", name, figure, note));
    html!("<div class=\"key\">{}</div>\n", figures.collect::<Html>())
}

pub(in crate::report) fn failure(run: &Run<'_>) -> Html {
    let proof = &run.training.proof;
    if proof.verdict.is_success() {
        return Html::default();
    }
    let mut body = if run.is_infeasible() {
        conflict(run)
    } else {
        unproved(run)
    };
    let mut reasons: Vec<_> = proof.reason.iter().collect();
    for reason in run
        .items
        .iter()
        .filter(|_| !run.is_infeasible())
        .flat_map(|item| &item.outcome.reason)
    {
        if !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    for reason in reasons.into_iter().take(MAX_FAILURES) {
        body += html!("<p><b>Why:</b> {}</p>\n", Html::sentence(reason));
    }
    body += html!(
        "<p class=\"note\">Any <code>model.celm</code> and <code>report.html</code> in this folder are from an earlier run.</p>\n"
    );
    section("Where it failed", Html::default(), body)
}

fn conflict(run: &Run<'_>) -> Html {
    let texts = &run.training.proof.conflict;
    let entry = |text: &String| match run.items.iter().find(|item| item.outcome.text == *text) {
        Some(item) => html!(
            "<li value=\"{}\"><code>{}</code><br>{}</li>\n",
            item.number,
            text,
            item.words
        ),
        None => html!("<li><code>{}</code></li>\n", text),
    };
    let advice = match texts.len() {
        0 => return Html::default(),
        1 => "This constraint cannot be met. Loosen it, or limit it with `where`.",
        _ => "These constraints conflict, with none to spare. Loosen or remove one of them.",
    };
    html!(
        "<p>{}</p>\n<ol>\n{}</ol>\n",
        Html::prose(advice),
        texts.iter().map(entry).collect::<Html>()
    )
}

fn unproved(run: &Run<'_>) -> Html {
    let failed: Vec<_> = run
        .items
        .iter()
        .filter(|item| item.outcome.verdict != Verdict::Proved)
        .collect();
    let entry = |item: &&Item<'_>| {
        let outcome = item.outcome;
        let finding = match (item.tightest, outcome.violation) {
            (Some(witness), Some(size)) => {
                format!(
                    "It fails by at least {} at {}.",
                    item.measure(at_least(size)),
                    label::exact_place(run.model, witness)
                )
            }
            (Some(near), None) if outcome.slack < 0.0 => format!(
                "The last candidate breaks it by about {} at {}.",
                item.measure(about(-outcome.slack)),
                label::place(run.model, near, &[]),
            ),
            (Some(near), None) => format!(
                "The proof stopped after {}, near {}, where the margin is about {}.",
                counted(outcome.cells, "cell"),
                label::place(run.model, near, &[]),
                item.measure(about(outcome.slack)),
            ),
            (None, _) => String::new(),
        };
        html!(
            "<li value=\"{}\"><code>{}</code><br>{}</li>\n",
            item.number,
            outcome.text,
            finding
        )
    };
    let mut list = html!(
        "<ol>\n{}</ol>\n",
        failed
            .iter()
            .take(MAX_FAILURES)
            .map(entry)
            .collect::<Html>()
    );
    if failed.len() > MAX_FAILURES {
        list += html!(
            "<p>The table of constraints has the other {}.</p>\n",
            (failed.len() - MAX_FAILURES)
        );
    }
    list
}

pub(in crate::report) fn warnings(run: &Run<'_>) -> Html {
    let of_fit = run
        .training
        .warnings
        .iter()
        .map(|warning| capitalised(&warning.message));
    // The reader's start with the file's name, which keeps its case.
    let entries = of_fit
        .chain(reader_warnings(run).cloned())
        .map(|message| html!("<li>{}</li>\n", Html::sentence(&message)));
    let entries: Html = entries.collect();
    if entries.is_empty() {
        return entries;
    }
    section(
        "Warnings",
        Html::default(),
        html!("<ul id=\"warnings\">\n{}</ul>\n", entries),
    )
}

fn reader_warnings<'a>(run: &Run<'a>) -> impl Iterator<Item = &'a String> {
    let of_test = run
        .training
        .test
        .iter()
        .flat_map(|test| &test.data.warnings);
    run.training.data.warnings.iter().chain(of_test)
}

fn capitalised(message: &str) -> String {
    let mut characters = message.chars();
    characters
        .next()
        .map(|first| first.to_ascii_uppercase())
        .into_iter()
        .chain(characters)
        .collect()
}
