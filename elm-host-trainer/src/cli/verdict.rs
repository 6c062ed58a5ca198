//! A proof's outcome in words, with what to do about a failure.

use super::figures::{exact_point, rough_point};
use super::terminal::{BAD, BOLD, DOUBTFUL};
use anstyle::Style;
use celm_base::number::{about, counted};
use elm_host_trainer::{ConstraintOutcome, Model, Proof, Verdict};

/// `success` is the style of a proof that went through: a poor fit is never green.
fn styled(verdict: Verdict, success: Style, width: usize) -> String {
    let style = match verdict {
        Verdict::Proved | Verdict::Unconstrained => success,
        Verdict::Refuted | Verdict::Infeasible => BAD,
        _ => DOUBTFUL,
    };
    format!("{style}{verdict:width$}{style:#}")
}

/// The headline and each constraint's verdict, with no styles.
pub fn in_plain_words(proof: &Proof, model: &Model, is_training: bool) -> String {
    let text = headline(proof, BOLD, is_training) + &constraints(proof, model, BOLD);
    anstream::adapter::strip_str(text.trim_end()).to_string()
}

/// The verdict and what it means. `is_training` says whose the model is, which decides the advice.
pub fn headline(proof: &Proof, success: Style, is_training: bool) -> String {
    let total = counted(proof.constraints.len(), "constraint");
    let count = |verdict| {
        proof
            .constraints
            .iter()
            .filter(|each| each.verdict == verdict)
            .count()
    };
    let meaning = match proof.verdict {
        Verdict::Proved if proof.constraints.len() == 1 => {
            "the constraint holds at every point of its region".into()
        }
        Verdict::Proved => format!("all {total} hold at every point of their regions"),
        Verdict::Unconstrained => {
            "there are no constraints, so only the rounding bound is proved".into()
        }
        Verdict::Refuted if proof.constraints.len() == 1 => {
            "the model violates the constraint".into()
        }
        Verdict::Refuted => format!("the model violates {} of {total}", count(Verdict::Refuted)),
        Verdict::Infeasible => "no model of this kind can meet the constraints".into(),
        _ => "the proof could be neither finished nor refuted".into(),
    };
    let mut text = format!("{}: {meaning}.\n", styled(proof.verdict, success, 0));
    if !proof.conflict.is_empty() {
        text += match proof.conflict.len() {
            1 => "This one cannot be met. Loosen it, or limit it with `where`:\n",
            _ => "These conflict, with none to spare. Loosen or remove one of them:\n",
        };
        text.extend(
            proof
                .conflict
                .iter()
                .map(|constraint| format!("  {constraint}\n")),
        );
    }
    if let Some(reason) = &proof.reason {
        text += &format!("Why: {reason}\n");
    }
    if proof.verdict == Verdict::Refuted {
        text += match is_training {
            true => {
                "Loosen the bound, limit it with `where`, or give the fit more neurons with `keep`.\n"
            }
            false => {
                "Train again with the constraint in the spec, or loosen it, or limit it with `where`.\n"
            }
        };
    }
    if proof.one_to_one {
        text += "The map is one-to-one: different inputs in the domain give different outputs.\n";
    }
    text
}

/// Each constraint's verdict, and below it the details.
pub fn constraints(proof: &Proof, model: &Model, success: Style) -> String {
    // With no model to speak of, the conflict says it all.
    if proof.constraints.is_empty() || proof.verdict == Verdict::Infeasible {
        return String::new();
    }
    let width = proof
        .constraints
        .iter()
        .map(|each| each.verdict.to_string().len())
        .max()
        .unwrap_or(0);
    let mut text = format!("\n{BOLD}Constraints{BOLD:#}\n");
    for outcome in &proof.constraints {
        text += &format!(
            "  {}  {}\n",
            styled(outcome.verdict, success, width),
            outcome.text
        );
        text.extend(
            details(outcome, proof, model)
                .iter()
                .map(|line| format!("  {:width$}  {line}\n", "")),
        );
    }
    text
}

fn details(outcome: &ConstraintOutcome, proof: &Proof, model: &Model) -> Vec<String> {
    let mut lines = Vec::new();
    let cells = counted(outcome.cells, "cell");
    if let Some(witness) = &outcome.witness {
        let size = outcome
            .violation
            .map_or(String::new(), |size| format!(" by {}", about(size)));
        lines.push(format!("violated{size} at {}", exact_point(model, witness)));
    } else if outcome.verdict == Verdict::Proved {
        let binds = match outcome.binding {
            Some(true) => "binds; ",
            Some(false) => "does not bind; ",
            None => "",
        };
        lines.push(format!(
            "{binds}holds by about {} at its tightest; {cells}",
            about(outcome.slack)
        ));
    } else if !outcome.near.is_empty() {
        lines.push(format!(
            "open near {}, after {cells}",
            rough_point(model, &outcome.near)
        ));
    }
    let is_said = |reason: &&String| {
        proof
            .reason
            .as_ref()
            .is_some_and(|said| said.contains(*reason))
    };
    lines.extend(
        outcome
            .reason
            .as_ref()
            .filter(|reason| !is_said(reason))
            .cloned(),
    );
    if let Some(breach) = &outcome.unconstrained {
        let (size, place) = (about(breach.violation), rough_point(model, &breach.point));
        lines.push(format!(
            "the unconstrained fit violates it by {size} at {place}"
        ));
    }
    lines
}
