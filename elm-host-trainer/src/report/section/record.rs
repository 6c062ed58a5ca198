//! The end of the page: what is and is not promised, what it rests on, and room to sign.

use super::section;
use crate::report::html::{Html, html};
use crate::report::run::Run;
use celm_base::number::{about, counted, grouped};

pub(in crate::report) fn limits(run: &Run<'_>) -> Html {
    if !run.training.succeeded() {
        return Html::default();
    }
    let has_constraints = !run.items.is_empty();
    let proved = [
        has_constraints.then_some("Each constraint holds as written at every real point of its region, for the exact function of the numbers in the model file. Sampling plays no part in the proof."),
        Some("For every f32 input in the domain, the device’s values and slopes are within the rounding bounds of the exact function."),
        has_constraints.then_some("Constraints on values and slopes hold with those bounds to spare, so the numbers that the device computes obey them too."),
    ];
    let not_covered = [
        Some("The plant. The proof is about the model: it does not show that the data is right, or that the machine behaves like the model."),
        Some("Inputs outside the domain. The device clamps them to it and flags them."),
        has_constraints.then_some("Second and higher derivatives of the device’s results. They are proved for the exact function only."),
        has_constraints.then_some("Small steps. Between two nearby inputs, an increasing f32 output may step back by twice its rounding bound."),
        Some("The errors, margins and plots on this page. They are estimates."),
    ];
    let list = |entries: &[Option<&str>]| {
        entries
            .iter()
            .flatten()
            .map(|entry| html!("<li>{}</li>\n", entry))
            .collect::<Html>()
    };
    let body = html!(
        "<div class=\"halves\"><div><h3>Proved</h3><ul>\n{}</ul></div>\n<div><h3>Not covered</h3><ul>\n{}</ul></div></div>\n",
        list(&proved),
        list(&not_covered),
    );
    section("The guarantee and its limits", Html::default(), body)
}

/// The hashes and the signatures share a printed page.
pub(in crate::report) fn signed(run: &Run<'_>) -> Html {
    html!(
        "<div class=\"together\">{}{}</div>\n",
        provenance(run),
        sign_off(run)
    )
}

fn provenance(run: &Run<'_>) -> Html {
    let (training, data, settings) = (run.training, &run.training.data, &run.training.settings);
    let hash = |hex: &str| html!("<code class=\"hash\">{}</code>", hex);
    let mut facts = vec![
        (
            "Data",
            html!("{}, {}", data.source, counted(data.rows, "row")),
        ),
        ("Read as", Html::prose(&data.detected)),
    ];
    facts.extend(data.files.iter().map(|file| {
        let (rows, form) = (counted(file.rows, "row"), Html::prose(&file.detected));
        ("File", html!("{}, {} ({})", file.source, rows, form))
    }));
    if data.runs > 1 {
        facts.push(("Runs", html!("{}", grouped(data.runs))));
    }
    let test_rules = training
        .test
        .as_ref()
        .and_then(|test| test.data.rules_in_words());
    for (title, rules) in [
        ("Row rules", data.rules_in_words()),
        ("Row rules, test file", test_rules),
    ] {
        facts.extend(rules.map(|rules| (title, Html::prose(&rules))));
    }
    if !data.ignored.is_empty() {
        facts.push(("Passed over", Html::prose(&data.ignored.join(", "))));
    }
    facts.push((
        "Unreadable rows",
        html!(
            "{}",
            if data.skipped_rows == 0 {
                "none".into()
            } else {
                grouped(data.skipped_rows)
            }
        ),
    ));
    facts.push((
        "Fit",
        html!(
            "{} from a pool of {}{}; ridge {}; seed {}; celm {}",
            counted(training.model.neurons(), "neuron"),
            grouped(settings.pool as u64),
            if settings.refined { ", refined" } else { "" },
            about(settings.ridge),
            settings.seed.to_string(),
            env!("CARGO_PKG_VERSION"),
        ),
    ));
    facts.push(("Data SHA-256", hash(&data.sha256)));
    let test = training.test.as_ref();
    facts.extend(test.map(|test| ("Test SHA-256", hash(&test.data.sha256))));
    facts.extend(
        training
            .model
            .provenance()
            .map(|provenance| ("Spec SHA-256", hash(&provenance.spec_sha256))),
    );
    facts.push((
        "Model SHA-256",
        if training.succeeded() {
            hash(&training.model.hash())
        } else {
            html!("no model was written")
        },
    ));
    let facts = facts
        .iter()
        .map(|(name, value)| html!("<dt>{}</dt><dd>{}</dd>\n", name, value));
    let mut body = html!("<dl>\n{}</dl>\n", facts.collect::<Html>());
    if training.succeeded() {
        body += html!(
            "<p>To check the proof again, from the model file alone, run this in its folder:</p>\n\
             <pre>celm verify model.celm     # proves it afresh; must say “{}” and exit with 0\n\
             celm inspect model.celm    # must show the model’s hash above</pre>\n",
            training.proof.verdict.to_string(),
        );
    }
    section("Record", Html::default(), body)
}

fn sign_off(run: &Run<'_>) -> Html {
    if !run.training.succeeded() {
        return Html::default();
    }
    let line = |role: &str| {
        html!(
            "<div class=\"signature\"><span>{}</span><span>Date</span><span>Signature</span></div>\n",
            role
        )
    };
    section(
        "Sign-off",
        Html::default(),
        ["Prepared by", "Approved by"]
            .map(line)
            .into_iter()
            .collect(),
    )
}
