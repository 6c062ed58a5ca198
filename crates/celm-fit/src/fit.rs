//! The steps from rows to a verdict: rank candidates, prove the best that can be, and refit for validation.

use crate::clock::{Clock, Phase};
use crate::constrain::{self, Task};
use crate::held_out::{self, FoldModels};
use crate::method::{self, Fit};
use crate::paper::Round;
use crate::probes::Probes;
use crate::relax;
use crate::settings::Settings;
pub use crate::short_list::SumEveryRow;
use crate::short_list::{ShortList, Winner};
use crate::tune::{Candidate, Folds, Layer, MOST_KEPT, Query, Size, Tuner};
use celm_base::error::Result;
use celm_proof::model::Model;
use celm_proof::outcome::Proof;
use celm_proof::verify::{OUT_OF_TIME, deadline_after};
use rand::Rng;
use std::time::Instant;

/// The part of the time limit that the search leaves for proofs, and the least that the refits get.
const AFTER_SEARCH: f64 = 0.4;
const REFITS: f64 = 0.25;

/// The model, and all that is needed to judge it.
pub struct Fitted {
    pub proof: Proof,
    /// Proved if the verdict is a success; else the last candidate, unproved.
    pub model: Model,
    pub layer: Layer,
    /// With the paper's method, its rounds.
    pub rounds: Vec<Round>,
    /// What the same settings give with no constraints.
    pub unconstrained: Model,
    /// For each constraint, by how much that fit violates it at the rows, in output spreads.
    pub violations: Vec<f64>,
    pub folds: Vec<FoldModels>,
    /// Refits on parts of the rows.
    pub ensemble: Vec<Model>,
    /// The factor by which the error exceeds that of the best candidate, which could not be proved.
    pub forgone: f64,
    /// The factor by which the last neurons under the default cap still lowered the error.
    pub last_gain: f64,
    /// Whether the clock ended the search or a proof, so that more time may give a better model.
    pub was_cut: bool,
}

pub fn fit(
    settings: &Settings,
    task: &Task,
    folds: &Folds,
    every_row: Option<SumEveryRow<'_>>,
    clock: &mut Clock<'_>,
    rng: &mut impl Rng,
) -> Result<Fitted> {
    let (rows, overrides) = (&folds.rows, method::overrides(settings));
    let pool = &clock.time(Phase::HiddenLayer, || {
        method::draw_pool(settings, rows, rng)
    });
    let end_of_search = task.leaving(AFTER_SEARCH);
    let tuner = &clock.time(Phase::Gram, || {
        Tuner::new(folds, pool, overrides, end_of_search, rng)
    });
    let task = &Task {
        centre: tuner.extent.middle.clone(),
        ..task.clone()
    };
    let probes = &Probes::new(task, rows, &tuner.extent);
    let (penalty, seeker) = (&probes.penalty(), &|query: &Query<'_>| probes.worst(query));
    let shapes = &method::shape_neurons(settings, penalty, pool);
    let ranking = clock.time(Phase::Selection, || {
        tuner.rank(penalty, seeker, shapes.neurons())
    });
    let [first, mut free_layer] = clock.time(Phase::Selection, || tuner.best_layers(&ranking));
    clock.was_cut |= ranking.was_cut;
    clock.cuts_at(end_of_search);

    let fit = Fit {
        settings,
        task,
        rows,
        penalty,
        shapes,
    };
    let list = ShortList {
        fit,
        tuner,
        ranking: &ranking,
        pool,
        every_row,
    };
    let (winner, mut unnarrowed) = relax::prove(&list, &first, clock)?;
    let Winner {
        mut task,
        mut enforced,
        layer,
        rounds,
        simpler_than,
        forgone,
        drops_leaning,
        error,
        ..
    } = winner;
    // A proved model is not given up for want of the time to measure its error.
    if enforced.proof.verdict.is_success() && Instant::now() < task.deadline {
        let least = deadline_after(task.time_limit.mul_f64(REFITS));
        task.deadline = task.deadline.max(least);
    }
    unnarrowed.deadline = task.deadline;

    let fit = Fit {
        task: &unnarrowed,
        ..fit
    };
    let (folds, ensemble) = clock.time(Phase::Validation, || {
        // The refits go the way that the model went.
        let admits = |candidate: &Candidate| {
            simpler_than
                .iter()
                .all(|other| candidate.is_simpler_than(other))
        };
        let unleaned = drops_leaning.then(|| ranking.without_leaning());
        let ranking = unleaned.as_ref().unwrap_or(&ranking);
        held_out::refit(
            fit,
            folds,
            &layer,
            error,
            &tuner.blind_layers(ranking, &admits, task.deadline),
        )
    })?;

    let unconstrained = match task.constraints[..] {
        [] => task.model(&layer.basis, &enforced.read_out)?,
        _ => {
            let sums = fit.free().sums(&mut free_layer);
            let read_out = fit.free_read_out(&free_layer, &sums);
            let model = task.model(&free_layer.basis, &read_out)?;
            let breaches = constrain::breaches(&task, &model)?;
            for (outcome, breach) in enforced.proof.constraints.iter_mut().zip(breaches) {
                // A constraint also changes the fit by steering the choice of neurons.
                *outcome.binding.get_or_insert(false) |= breach.is_some();
                outcome.unconstrained = breach;
            }
            model
        }
    };
    for (outcome, &by) in enforced.proof.constraints.iter_mut().zip(&task.relaxed_by) {
        outcome.relaxed_by = by;
    }
    // Work that the clock cut short may have changed a reported error.
    if Instant::now() >= task.deadline && enforced.proof.verdict.is_success() {
        constrain::give_up(&mut enforced.proof, OUT_OF_TIME);
        enforced.model = task.model(&layer.basis, &enforced.read_out)?;
    }
    let is_capped = overrides.size == Size::Auto && layer.basis.neurons() == MOST_KEPT;
    Ok(Fitted {
        violations: constrain::violations_at(&task, &unconstrained, &rows.inputs)?,
        proof: enforced.proof,
        model: enforced.model,
        layer,
        rounds,
        unconstrained,
        folds,
        ensemble,
        forgone,
        was_cut: clock.was_cut,
        last_gain: if is_capped {
            (0.5 * ranking.last_gain()).exp()
        } else {
            1.0
        },
    })
}
