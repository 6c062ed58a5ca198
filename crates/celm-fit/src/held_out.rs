//! The errors of fits on the folds that they never saw.

use crate::basis::HiddenLayer;
use crate::constrain::Task;
use crate::method::Fit;
use crate::settings::Settings;
use crate::tune::{Choice, FoldSet, Folds, Layer, NormalEquations, Penalty, pool};
use celm_base::error::Result;
use nalgebra::DMatrix;
use rayon::prelude::*;

/// Mean squared errors in scaled units, by output.
pub struct HeldOut {
    pub rows: usize,
    pub constrained: Vec<f64>,
    pub unconstrained: Vec<f64>,
    pub linear: Vec<f64>,
}

/// `whole_pool` has the sums of each fold if every layer is the whole pool, which spares making them again.
pub(crate) fn measure(
    settings: &Settings,
    task: &Task,
    folds: &Folds,
    blind: &[(usize, Choice)],
    guide: &Penalty,
    whole_pool: Option<&[NormalEquations]>,
) -> Result<HeldOut> {
    let judge = |(fold, choice): &(usize, Choice)| -> Result<(usize, [Vec<f64>; 3])> {
        let (rows, held) = (folds.without(FoldSet::NONE.with(*fold)), folds.part(*fold));
        let both = |basis: &HiddenLayer, known: Option<&[NormalEquations]>| match known {
            Some(parts) => (
                NormalEquations::total(parts[..*fold].iter().chain(&parts[fold + 1..])),
                parts[*fold].clone(),
            ),
            None => (
                NormalEquations::new(basis, &rows),
                NormalEquations::new(basis, &held),
            ),
        };
        let errors =
            |layer: &Layer, solve: &dyn Fn(&Fit<'_>) -> Result<DMatrix<f64>>| -> Result<Vec<f64>> {
                let (sums, judging) = both(&layer.basis, whole_pool);
                Ok(judging.squared_errors(&solve(&Fit {
                    settings,
                    task,
                    layer,
                    sums: &layer.with_signs(&sums, guide),
                })?))
            };
        // Searching hundreds of neurons for violations would take longer than the proof itself.
        // The guide's stiff penalty gives nearly the same error.
        let is_guided = whole_pool.is_some()
            && !guide.is_empty()
            && guide.is_quick(choice.guided.basis.features());
        let constrained = errors(&choice.guided, &|fit| match is_guided {
            true => Ok(fit.layer.guided_read_out(fit.sums, guide)),
            false => fit.sampled(),
        })?;
        let unconstrained = match task.constraints[..] {
            [] => constrained.clone(),
            _ => errors(&choice.free, &|fit| Ok(fit.free()))?,
        };
        let line = pool::affine(task.inputs.len());
        let (sums, judging) = both(&line, None);
        let linear = judging.squared_errors(&sums.solve(&sums.penalty(line.first_neuron(), 0.0)));
        Ok((held.len(), [constrained, unconstrained, linear]))
    };
    let judged = blind
        .par_iter()
        .with_max_len(1)
        .map(judge)
        .collect::<Result<Vec<_>>>()?;
    let rows: usize = judged.iter().map(|(rows, _)| rows).sum();
    let [constrained, unconstrained, linear] = [0, 1, 2].map(|kind| {
        let mean = |output: usize| {
            judged
                .iter()
                .map(|(_, errors)| errors[kind][output])
                .sum::<f64>()
                / rows as f64
        };
        (0..task.outputs.len()).map(mean).collect()
    });
    Ok(HeldOut {
        rows,
        constrained,
        unconstrained,
        linear,
    })
}
