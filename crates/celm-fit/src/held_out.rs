//! Models that are fitted without some of the rows: to be scored on those, and to show how far
//! the rows pin the model.

use crate::method::Fit;
use crate::tune::{FoldSet, Folds, Layer, NormalEquations, pool};
use celm_base::error::Result;
use celm_proof::model::Model;
use rayon::prelude::*;

/// Unproved models that neither fitted one fold's rows nor were chosen by them.
pub struct FoldModels {
    /// The places of those rows.
    pub rows: Vec<usize>,
    pub constrained: Model,
    pub unconstrained: Model,
    pub linear: Model,
}

/// A fold, all the folds that its layers never saw, and those: with the constraints, and without.
type Blind = (usize, FoldSet, [Layer; 2]);

/// The models for each validating fold, and an ensemble with a member for every fold.
/// `error` is the training error of the `chosen` layer.
pub(crate) fn refit(
    fit: Fit<'_>,
    folds: &Folds,
    chosen: &Layer,
    error: f64,
    blind: &[Blind],
) -> Result<(Vec<FoldModels>, Vec<Model>)> {
    let task = fit.task;
    let of_fold = |(fold, held, [layer, free]): &Blind| {
        let rows = &folds.without(*held);
        let fit = Fit { rows, ..fit };
        let constrained = fit.sampled(fit.shaped(layer), error)?;
        let line = pool::affine(task.inputs.len());
        let sums = NormalEquations::new(&line, rows);
        Ok(FoldModels {
            rows: folds.members(*fold),
            unconstrained: match task.constraints[..] {
                [] => constrained.clone(),
                _ => {
                    let mut free = free.clone();
                    let sums = fit.free().sums(&mut free);
                    task.model(&free.basis, &fit.free_read_out(&free, &sums))?
                }
            },
            constrained,
            linear: task.model(&line, &sums.solve(&sums.penalty(line.first_neuron(), 0.0)))?,
        })
    };
    let each = blind.par_iter().with_max_len(1);
    let models: Vec<_> = each.map(of_fold).collect::<Result<_>>()?;
    // Where the search could not afford a fold, the chosen neurons get a new read-out without it.
    let others = if models.is_empty() {
        0..0
    } else {
        models.len()..folds.count()
    };
    let others = others.into_par_iter().map(|fold| {
        let rows = &folds.without(FoldSet::NONE.with(fold));
        Fit { rows, ..fit }.sampled(chosen.clone(), error)
    });
    let mut ensemble: Vec<_> = others.collect::<Result<_>>()?;
    ensemble.extend(models.iter().map(|fold| fold.constrained.clone()));
    Ok((models, ensemble))
}
