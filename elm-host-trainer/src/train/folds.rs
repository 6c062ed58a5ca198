//! Deals the rows into folds for cross-validation.

use super::survey::Survey;
use super::uncertainty::is_at_levels;
use super::{Validation, Warning, WarningKind};
use crate::spec::Spec;
use celm_base::error::{Error, ErrorKind, Result};
use celm_fit::tune::{Folds, Rows, number};
use rand::Rng;

/// With fewer distinct rows than this, a held-out error is uncertain by a fifth or more.
const FEW_ROWS: usize = 15;

/// Deals the sample's `kept` rows by group or run, or else by their inputs.
pub(super) fn deal(
    spec: &Spec,
    survey: &Survey,
    (rows, kept): (Rows, &[usize]),
    rng: &mut impl Rng,
    warnings: &mut Vec<Warning>,
) -> Result<(Folds, Validation)> {
    let mut warn = |kind, message: String| warnings.push(Warning::new(kind, message));
    let (points, distinct) = rows.points();
    if distinct < 2 {
        let message = "a fit needs at least 2 rows with different inputs";
        return Err(Error::new(ErrorKind::Data, message).at(&survey.summary.source));
    }
    let (groups, count) = number(kept.iter().filter_map(|&row| survey.groups.get(row)));
    let is_grouped = count >= Folds::FEWEST;
    // Repeats in other groups are fair to hold out, however few the points.
    let meaningful = if is_grouped { kept.len() } else { distinct } >= FEW_ROWS;
    if !meaningful {
        warn(
            WarningKind::FewRows,
            format!(
                "only {distinct} rows have different inputs, which is too few for a held-out error. Check the fit against other rows, as a `test` file"
            ),
        );
    }
    // Two files alone promise no grouping. If they are logs, the warning about time says so.
    let column = spec.group.as_ref().or(spec.run.as_ref());
    if let (Some(name), false) = (column, is_grouped) {
        warn(
            WarningKind::FewGroups,
            format!(
                "fitting, choosing and scoring need a group each, and `{name}` has only {count}. Rows were held out singly instead, so the reported error may be too low"
            ),
        );
    }
    let mut folds = Folds::deal(rows, if is_grouped { &groups } else { &points }, rng);
    if !is_grouped {
        folds.keep_ends(&points);
    }
    // A gap rests at its ends, but no experiment sets it to levels.
    let inputs = spec
        .inputs
        .iter()
        .enumerate()
        .take(survey.summary.ranges.len() + spec.inputs.len() - survey.width());
    let at_levels = inputs.filter(|(input, _)| is_at_levels(&folds.rows, *input));
    let validation = Validation {
        folds: folds.count(),
        rows: 0,
        group: column.filter(|_| is_grouped).cloned(),
        by_run: is_grouped && spec.group.is_none(),
        meaningful,
        only_at_levels: at_levels.map(|(_, name)| name.clone()).collect(),
    };
    Ok((folds, validation))
}
