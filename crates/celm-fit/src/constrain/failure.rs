//! The verdict and the advice for a fit that could not finish.

use super::conflict::{self, Obstacle};
use super::requirement::Requirement;
use super::{CutPoint, Failure, Task};
use crate::basis::HiddenLayer;
use celm_proof::outcome::{Proof, Verdict};
use celm_proof::verify::OUT_OF_TIME;
use std::collections::BTreeSet;
use std::time::Instant;

/// Turns the proof of the last candidate into `infeasible` or `undecided`.
pub(crate) fn explain_failure(
    proof: &mut Proof,
    task: &Task,
    pool: &HiddenLayer,
    requirements: &[Requirement],
    cut_points: &[CutPoint],
) -> Failure {
    match conflict::find(task, pool, requirements, cut_points) {
        Some(Obstacle::Conflict(conflict)) => {
            give_up(proof, "the fit stopped at the conflict");
            for &place in &conflict.constraints {
                let outcome = &mut proof.constraints[place];
                (outcome.verdict, outcome.reason) = (Verdict::Infeasible, None);
                proof
                    .conflict
                    .push(task.constraints[place].text().to_owned());
            }
            proof.verdict = Verdict::Infeasible;
            proof.reason = Some(format!(
                "no read-out of all {} neurons, with weights up to 1e{} times the output's spread, meets the conflicting constraints; drop or loosen one of them",
                pool.neurons(),
                (conflict.weight_limit.log10() - 1e-9).floor().min(12.0),
            ));
            Failure::Final
        }
        Some(Obstacle::TouchingBounds(places)) => {
            let (needed, advice) = match task.safety() > 0.0 {
                true => (
                    " and the negative `tolerance`",
                    ", or ask for less to spare",
                ),
                false => ("", ", or set `tolerance = \"auto\"` under [proof]"),
            };
            let reason = format!(
                "the bounds of {} leave no room for the device's rounding{needed}, whatever the neurons; move them apart{advice}",
                quoted(proof, &places)
            );
            blame(proof, &places, reason);
            Failure::Final
        }
        None if Instant::now() >= task.deadline => {
            give_up(proof, OUT_OF_TIME);
            Failure::Final
        }
        None => {
            let pulling = cut_points
                .iter()
                .filter(|cut_point| cut_point.multiplier > 0.0);
            let places: BTreeSet<_> = pulling
                .map(|cut_point| requirements[cut_point.requirement].constraint)
                .collect();
            let margins = places
                .iter()
                .map(|&place| proof.constraints[place].rounding_margin);
            let reason = format!(
                "no read-out of these neurons was found that meets {} with room for the device's rounding ({:.2e}); widen a narrow band, loosen a bound, or raise `keep` or `ridge` under [model]",
                quoted(proof, &places),
                margins.fold(0.0, f64::max)
            );
            blame(proof, &places, reason);
            Failure::NoRoom
        }
    }
}

fn quoted(proof: &Proof, places: &BTreeSet<usize>) -> String {
    if places.is_empty() {
        return "the constraints".into();
    }
    let texts = places
        .iter()
        .map(|&place| format!("`{}`", proof.constraints[place].text));
    texts.collect::<Vec<_>>().join(" and ")
}

fn blame(proof: &mut Proof, places: &BTreeSet<usize>, reason: String) {
    give_up(proof, "the fit stopped at other constraints");
    for &place in places {
        let outcome = &mut proof.constraints[place];
        (outcome.verdict, outcome.reason) = (Verdict::Undecided, Some(reason.clone()));
    }
    proof.reason = Some(reason);
}

/// A violation by an unfinished candidate says where the fit was stuck, and refutes nothing.
pub(crate) fn give_up(proof: &mut Proof, reason: &str) {
    for outcome in proof
        .constraints
        .iter_mut()
        .filter(|outcome| outcome.verdict != Verdict::Proved)
    {
        (outcome.verdict, outcome.reason) = (Verdict::Undecided, Some(reason.to_owned()));
        (outcome.witness, outcome.violation) = (None, None);
    }
    (proof.verdict, proof.reason, proof.one_to_one) =
        (Verdict::Undecided, Some(reason.to_owned()), false);
}
