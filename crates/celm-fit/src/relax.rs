//! `tolerance = "auto"`: relaxes the constraints that leave no room, each by about the least that
//! can be proved.

use crate::clock::Clock;
use crate::constrain::{Failure, Task, touching};
use crate::short_list::{ShortList, Winner};
use crate::tune::Layer;
use celm_base::error::Result;
use celm_base::number::rounded;
use celm_proof::constraint::Constraint;
use celm_proof::outcome::Verdict;
use num_traits::ToPrimitive;

/// The widest and the narrowest relaxation, as parts of a constraint's scale.
const WIDEST: f64 = 0.01;
const NARROWEST: f64 = 2e-7;
/// A narrower relaxation may raise the error by this share, beside what the width itself is worth.
const TOLERATED: f64 = 0.05;

/// The size of a constraint's largest term, if each output moved by its range across the domain.
fn scale(task: &Task, constraint: &Constraint) -> f64 {
    let forms = constraint.inequalities.iter().flat_map(|each| each.forms());
    let sizes = forms
        .flat_map(|form| form.derivatives())
        .map(|(derivative, factor)| {
            let widths = derivative
                .along()
                .map(|input| 2.0 * task.scaling.half_width(input));
            let range = task.scaling.output_range[derivative.output];
            factor.to_f64().unwrap_or(0.0).abs() * range / widths.product::<f64>()
        });
    sizes.fold(0.0, f64::max)
}

/// The widest relaxation of each constraint, as a short number.
fn widest(task: &Task) -> Vec<f64> {
    // Rounding to two digits adds at most a twentieth.
    let widest = |constraint| rounded(0.95 * WIDEST * scale(task, constraint), 2);
    task.constraints.iter().map(widest).collect()
}

/// Proves the short list; under the automatic tolerance, with the relaxations that it needs.
///
/// The second result is the task before any was narrowed. Narrowing suits one layer alone, and costs
/// it little, so refits on other rows take that one.
pub(crate) fn prove(
    list: &ShortList<'_>,
    first: &Layer,
    clock: &mut Clock<'_>,
) -> Result<(Winner, Task)> {
    let mut task = list.fit.task.clone();
    let with_task = |winner: Winner| {
        let task = winner.task.clone();
        (winner, task)
    };
    if !list.fit.settings.auto_tolerance {
        return Ok(with_task(list.prove(&task, first, clock)?));
    }
    let widest = widest(&task);
    let Some(relaxed_by) = touching(&task, &widest)? else {
        // The constraints conflict, which the fit goes on to certify. An equality needs some width.
        let pairs = task.constraints.iter().zip(&widest);
        let least = pairs.map(|(each, widest)| {
            f64::from(each.is_exact_equality()) * rounded(NARROWEST * widest, 1)
        });
        task.relax(least.collect());
        return Ok(with_task(list.prove(&task, first, clock)?));
    };
    task.relax(relaxed_by.clone());
    let mut winner = list.prove(&task, first, clock)?;
    if winner.enforced.failure == Some(Failure::NoRoom) {
        // Bounds that all but touch show only in the fit.
        let outcomes = winner.enforced.proof.constraints.iter();
        let is_stuck =
            outcomes.map(|each| each.verdict != Verdict::Proved && each.binding == Some(true));
        let wider = is_stuck.enumerate().map(|(place, is_stuck)| {
            if is_stuck {
                widest[place]
            } else {
                relaxed_by[place]
            }
        });
        task = winner.task.clone();
        task.relax(wider.collect());
        if task.relaxed_by != relaxed_by {
            winner = list.prove(&task, first, clock)?;
        }
    }
    let (mut winner, task) = with_task(winner);
    for (place, &widest) in widest.iter().enumerate() {
        // By tenths for as long as that works, and then once by a third.
        for (divisor, tries) in [(10.0, usize::MAX), (3.0, 1)] {
            for _ in 0..tries {
                match narrowed(list, &winner, place, divisor, widest, clock)? {
                    Some(narrower) => winner = narrower,
                    None => break,
                }
            }
        }
    }
    Ok((winner, task))
}

/// The winner's neurons under a narrower relaxation, unless that cannot be proved or ruins the fit.
fn narrowed(
    list: &ShortList<'_>,
    winner: &Winner,
    place: usize,
    divisor: f64,
    widest: f64,
    clock: &mut Clock<'_>,
) -> Result<Option<Winner>> {
    let (mut task, mut relaxed_by) = (winner.task.clone(), winner.task.relaxed_by.clone());
    let (constraint, share) = (
        &winner.task.constraints[place],
        WIDEST * relaxed_by[place] / widest,
    );
    if !winner.is_proved() || share.is_nan() || share <= NARROWEST {
        return Ok(None);
    }
    relaxed_by[place] = match share / divisor > NARROWEST || constraint.is_exact_equality() {
        true => rounded(relaxed_by[place] / divisor, 2),
        false => 0.0,
    };
    task.relax(relaxed_by);
    let narrower = list.retry(&task, winner, clock)?;
    // A band on a derivative lets the function stray less than one on its value does.
    let derivatives = constraint
        .inequalities
        .iter()
        .flat_map(|each| each.derivatives());
    let order = derivatives
        .map(|derivative| derivative.order())
        .min()
        .unwrap_or(0);
    let worth = share / 4_f64.powi(order as i32);
    let is_cheap = narrower.error.sqrt() <= (1.0 + TOLERATED) * winner.error.sqrt() + worth;
    Ok((narrower.is_proved() && is_cheap).then_some(narrower))
}
