//! Folds, and the errors of fits on the folds that they never saw.

use super::method::Fit;
use super::survey::Survey;
use super::{Warning, WarningKind};
use crate::basis::Basis;
use crate::enforce::Task;
use crate::error::{Error, ErrorKind, Result};
use crate::fit::{Choice, FoldSet, Folds, Guide, Layer, Rows, Sums, number, pool};
use crate::spec::Spec;
use nalgebra::DMatrix;
use rand::Rng;
use rayon::prelude::*;

/// With fewer distinct rows than this, a held-out error is uncertain by a fifth or more.
const FEW_ROWS: usize = 15;

/// Deals the rows by group, or else by their inputs. Also says whether it was by group.
pub(super) fn deal(
    spec: &Spec,
    survey: &Survey,
    rows: Rows,
    rng: &mut impl Rng,
    warnings: &mut Vec<Warning>,
) -> Result<(Folds, bool)> {
    let mut warn = |kind, message| warnings.push(Warning { kind, message });
    let bits: Vec<u64> = rows
        .inputs
        .transpose()
        .iter()
        .map(|value| value.to_bits())
        .collect();
    let (points, distinct) = number(bits.chunks_exact(spec.inputs.len()));
    if distinct < Folds::FEWEST {
        let message = format!(
            "a fit needs at least {} rows with different inputs, and there are {distinct}",
            Folds::FEWEST
        );
        return Err(Error::new(ErrorKind::Data, message).at(&survey.summary.source));
    }
    if distinct < FEW_ROWS {
        warn(
            WarningKind::FewRows,
            format!(
                "only {distinct} rows have different inputs, so both the fit and its reported error are rough"
            ),
        );
    }
    let (groups, count) = number(&survey.groups);
    let is_grouped = count >= Folds::FEWEST;
    if let (Some(name), false) = (&spec.group, is_grouped) {
        warn(
            WarningKind::FewGroups,
            format!(
                "fitting, choosing and judging need a group each, and `{name}` has only {count}. Rows were held out singly instead, so the reported error may be too low"
            ),
        );
    }
    Ok((
        Folds::deal(rows, if is_grouped { &groups } else { &points }, rng),
        is_grouped,
    ))
}

/// Mean squared errors in scaled units, by output.
pub(super) struct HeldOut {
    pub rows: usize,
    pub constrained: Vec<f64>,
    pub unconstrained: Vec<f64>,
    pub linear: Vec<f64>,
}

/// `whole_pool` has the sums of each fold if every layer is the whole pool, which spares making them again.
pub(super) fn measure(
    spec: &Spec,
    task: &Task,
    folds: &Folds,
    blind: &[(usize, Choice)],
    guide: &Guide,
    whole_pool: Option<&[Sums]>,
) -> Result<HeldOut> {
    let judge = |(fold, choice): &(usize, Choice)| -> Result<(usize, [Vec<f64>; 3])> {
        let (rows, held) = (folds.without(FoldSet::NONE.with(*fold)), folds.part(*fold));
        let both = |basis: &Basis, known: Option<&[Sums]>| match known {
            Some(parts) => (
                Sums::total(parts[..*fold].iter().chain(&parts[fold + 1..])),
                parts[*fold].clone(),
            ),
            None => (Sums::new(basis, &rows), Sums::new(basis, &held)),
        };
        let errors =
            |layer: &Layer, solve: &dyn Fn(&Fit<'_>) -> Result<DMatrix<f64>>| -> Result<Vec<f64>> {
                let (sums, judging) = both(&layer.basis, whole_pool);
                Ok(judging.squared_errors(&solve(&Fit {
                    spec,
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
        let line = pool::affine(spec.inputs.len());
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
        (0..spec.outputs.len()).map(mean).collect()
    });
    Ok(HeldOut {
        rows,
        constrained,
        unconstrained,
        linear,
    })
}
