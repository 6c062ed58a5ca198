//! What `celm train` prints: is the model proved, is it accurate enough, and then the figures.

use super::figures::{label, outputs_table, score_table, table};
use super::terminal::{BAD, BOLD, DOUBTFUL, GOOD};
use super::verdict;
use celm_base::number::{about, counted, exact};
use elm_host_trainer::Verdict;
use elm_host_trainer::train::{Accuracy, Saved, Training};

pub fn summary(training: &Training, saved: &Saved) -> String {
    let (proof, model, accuracy) = (&training.proof, &training.model, training.accuracy());
    let success = if accuracy.is_inadequate() { BOLD } else { GOOD };
    let mut text = verdict::headline(proof, success, true);
    if proof.verdict != Verdict::Infeasible {
        let style = match accuracy {
            Accuracy::Accepted if training.succeeded() => GOOD,
            Accuracy::NotAccepted => BAD,
            Accuracy::Poor => DOUBTFUL,
            _ => BOLD,
        };
        text += &format!(
            "{style}{accuracy}{style:#}: {}\n",
            training.accuracy_in_words()
        );
        text += &verdict::constraints(proof, model, success);
        text += &(limits(training) + &test(training) + &errors(training));
    }
    if let Some(rules) = training.data.rules_in_words() {
        let rows = counted(training.data.rows, "row");
        text += &format!("\n{BOLD}Rules{BOLD:#} left {rows}: {rules}\n");
    }
    for (input, widths) in &training.settings.memory {
        let widths: Vec<_> = widths.iter().map(|&width| exact(width)).collect();
        text += &format!(
            "\n{BOLD}Memory{BOLD:#} of {input}: plays of widths [{}]\n",
            widths.join(", ")
        );
    }
    let report = saved.report.display();
    let Some(path) = &saved.model else {
        return text + &format!("\nNo model was written. {report} shows where it failed.\n");
    };
    text += &format!(
        "\n{BOLD}On the device, in f32{BOLD:#}\n{}",
        outputs_table(model, proof.error_bound.as_ref())
    );
    let (neurons, flash) = (
        counted(model.neurons(), "neuron"),
        counted(model.flash_bytes(), "byte"),
    );
    text + &format!(
        "\nWrote {} ({neurons}, {flash} of flash without the code) and {report}\n",
        path.display()
    )
}

fn limits(training: &Training) -> String {
    if training.limits.is_empty() {
        return String::new();
    }
    let rows = training.limits.iter().map(|each| {
        let met = if each.met { "met" } else { "missed" };
        let limit = format!("{} = {}", each.measure, exact(each.limit));
        vec![
            each.output.clone(),
            limit,
            each.error_in_digits(),
            met.into(),
        ]
    });
    format!(
        "\n{BOLD}Limits{BOLD:#}\n{}",
        table(&["output", "limit", "error"], rows)
    )
}

fn test(training: &Training) -> String {
    let Some(test) = &training.test else {
        return String::new();
    };
    format!(
        "\n{BOLD}Test error{BOLD:#} on {} of {}\n{}",
        counted(test.rows, "row"),
        test.data.source,
        score_table(&training.model, test)
    )
}

fn errors(training: &Training) -> String {
    let outputs = training.model.outputs().iter().zip(&training.errors);
    let fit = match training.proof.verdict.is_success() {
        true => "this model",
        false => "last candidate",
    };
    let (rows, table) = if training.validation.meaningful {
        let rows = outputs.map(|(output, errors)| {
            let figures = [errors.held_out, errors.unconstrained, errors.linear].map(about);
            std::iter::once(label(output)).chain(figures).collect()
        });
        let titles = ["output", fit, "unconstrained fit", "linear fit"];
        (training.validation.to_string(), table(&titles, rows))
    } else {
        let rows = outputs.map(|(output, errors)| vec![label(output), about(errors.training)]);
        (
            "the fitted rows, which flatter the model".into(),
            table(&["output", fit], rows),
        )
    };
    // Without a test file, the headline has said it.
    let caveat = training.test.as_ref().and(training.validation.caveat());
    let caveat = caveat.map_or(String::new(), |caveat| format!("  {caveat}\n"));
    format!("\n{BOLD}RMS error{BOLD:#} on {rows}\n{table}{caveat}")
}
