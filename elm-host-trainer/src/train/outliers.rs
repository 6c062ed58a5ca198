//! Names the rows that lie far from the rest.

use super::coordinates::Coordinates;
use super::errors::predictions;
use super::survey::Survey;
use super::{Warning, WarningKind};
use crate::data::Place;
use crate::spec::{Loss, Spec};
use celm_base::error::Result;
use celm_base::number::counted;
use celm_fit::outliers::{centre_and_spread, spikes};
use celm_proof::model::Model;
use rayon::prelude::*;
use std::collections::BTreeSet;

/// An outlier's residual is this many times the usual one, and this share of the output's spread.
const FAR: f64 = 8.0;
const SIZEABLE: f64 = 0.1;
/// Residuals in a larger share of the rows than this are a misfit, and no outliers.
const MOST: f64 = 0.1;
const LINES_IN_THE_MESSAGE: usize = 8;

pub(super) fn outliers(
    spec: &Spec,
    survey: &Survey,
    coordinates: &Coordinates,
    model: &Model,
) -> Result<Option<Warning>> {
    // A code for "no reading" is an extreme, so this finds it even outside a long file's sample.
    let extremes = survey.extremes.iter().filter(|_| !survey.is_complete());
    let rows = survey.places.iter().zip(survey.sample_rows());
    let (places, rows): (Vec<&Place>, Vec<&[f64]>) = rows
        .chain(extremes.map(|(place, row)| (place, &row[..])))
        .unzip();
    let (scaled, kept) = coordinates.rows(&rows);
    let is_robust = spec.model.loss == Loss::Robust;
    let mut found: BTreeSet<usize> = (0..rows.len())
        .filter(|row| kept.binary_search(row).is_err())
        .collect();
    if !is_robust {
        let (predicted, outputs) = (predictions(model, &rows)?, spec.outputs.len());
        let far = |output: usize| {
            let residual = |row: usize| {
                scaled.weights[row].sqrt()
                    * coordinates.residual(output, rows[row], predicted[row * outputs + output])
            };
            let residuals: Vec<f64> = (0..rows.len()).map(residual).collect();
            let (centre, noise) = centre_and_spread(&residuals);
            let limit = (FAR * noise).max(SIZEABLE);
            let far: Vec<_> = (0..rows.len())
                .filter(|&row| (residuals[row] - centre).abs() > limit)
                .collect();
            (far.len() as f64 <= MOST * rows.len() as f64).then_some(far)
        };
        let (spikes, far): (_, Vec<_>) = rayon::join(
            || spikes(&scaled),
            || (0..outputs).into_par_iter().filter_map(far).collect(),
        );
        found.extend(far.into_iter().flatten().chain(spikes));
    }
    let lines: BTreeSet<&Place> = found.into_iter().map(|row| places[row]).collect();
    if lines.is_empty() {
        return Ok(None);
    }
    let shown: Vec<_> = lines
        .iter()
        .take(LINES_IN_THE_MESSAGE)
        .map(|place| place.to_string().replacen("line ", "", 1))
        .collect();
    let message = format!(
        "{} has {}{} far from the rest: line{} {}{}. {}",
        survey.summary.source,
        if survey.is_complete() {
            ""
        } else {
            "at least "
        },
        counted(lines.len(), "row"),
        if lines.len() == 1 { "" } else { "s" },
        shown.join(", "),
        if lines.len() > shown.len() {
            " and more"
        } else {
            ""
        },
        match is_robust {
            true => "The robust loss leaves such rows out of the fit and of the reported errors",
            false =>
                "No row was dropped. If these are faulty readings, remove them, list their code as `missing` under [rows], or set `loss = \"robust\"` under [model]",
        }
    );
    Ok(Some(Warning {
        lines: lines.iter().map(|place| place.line()).collect(),
        files: lines
            .iter()
            .filter_map(|place| place.file())
            .map(str::to_owned)
            .collect(),
        ..Warning::new(WarningKind::Outliers, message)
    }))
}
