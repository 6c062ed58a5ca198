//! Deals the rows into folds for cross-validation.

use super::survey::Survey;
use super::{Warning, WarningKind};
use crate::spec::Spec;
use celm_base::error::{Error, ErrorKind, Result};
use celm_fit::tune::{Folds, Rows, number};
use rand::Rng;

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
    let mut warn = |kind, message: String| warnings.push(Warning::new(kind, message));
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
