//! Errors in the user's units, in the arithmetic of the device.

use super::OutputErrors;
use super::coordinates::Coordinates;
use crate::predict::Predictor;
use celm_base::error::Result;
use celm_fit::fit::Fitted;
use celm_fit::held_out::FoldModels;
use celm_proof::model::Model;
use rayon::prelude::*;

/// What the device gives at each row: one value for each output, row after row.
pub(super) fn predictions(model: &Model, rows: &[&[f64]]) -> Result<Vec<f64>> {
    let (predictor, inputs) = (Predictor::new(model)?, model.inputs().len());
    let of_rows = |rows: &[&[f64]]| {
        let (mut x, mut all) = (Vec::new(), Vec::new());
        for row in rows {
            x.splice(.., row[..inputs].iter().map(|&x| x as f32));
            match predictor.values(&x) {
                Ok(point) => all.extend(point.values.into_iter().map(f64::from)),
                // An unproved candidate may overflow.
                Err(_) => all.extend(model.outputs().iter().map(|_| f64::INFINITY)),
            }
        }
        all
    };
    Ok(rows.par_chunks(1024).flat_map_iter(of_rows).collect())
}

/// Running sums for one output.
#[derive(Clone, Copy, Default)]
struct Tally {
    squares: f64,
    weight: f64,
    worst: f64,
}

impl Tally {
    /// NaN with no rows.
    fn rms(self) -> f64 {
        (self.squares / self.weight).sqrt()
    }
}

/// The errors of each output, and beside them the unconstrained fit's training error.
pub(super) fn measure(
    fitted: &Fitted,
    rows: &[&[f64]],
    coordinates: &Coordinates,
) -> Result<Vec<(OutputErrors, f64)>> {
    let (inputs, outputs) = (fitted.model.inputs().len(), fitted.model.outputs());
    let tally = |parts: &mut dyn Iterator<Item = (&Model, Vec<&[f64]>)>| -> Result<_> {
        let mut tallies = vec![Tally::default(); outputs.len()];
        for (model, rows) in parts {
            for (row, predicted) in rows
                .iter()
                .zip(predictions(model, &rows)?.chunks(outputs.len()))
            {
                let weight = coordinates.given_weight(row);
                for ((tally, predicted), measured) in
                    tallies.iter_mut().zip(predicted).zip(&row[inputs..])
                {
                    let error = (predicted - measured).abs();
                    tally.squares += weight * error * error;
                    tally.weight += weight;
                    tally.worst = tally.worst.max(error);
                }
            }
        }
        Ok(tallies)
    };
    let held_out = |model: fn(&FoldModels) -> &Model| {
        let own = |fold: &FoldModels| fold.rows.iter().map(|&row| rows[row]).collect();
        tally(&mut fitted.folds.iter().map(|fold| (model(fold), own(fold))))
    };
    let training = |model| tally(&mut std::iter::once((model, rows.to_vec())));
    let (constrained, free) = (
        held_out(|fold| &fold.constrained)?,
        held_out(|fold| &fold.unconstrained)?,
    );
    let (linear, own, frees) = (
        held_out(|fold| &fold.linear)?,
        training(&fitted.model)?,
        training(&fitted.unconstrained)?,
    );
    let of_output = |output: usize| {
        let errors = OutputErrors {
            output: outputs[output].name.clone(),
            held_out: constrained[output].rms(),
            held_out_worst: if fitted.folds.is_empty() {
                f64::NAN
            } else {
                constrained[output].worst
            },
            unconstrained: free[output].rms(),
            linear: linear[output].rms(),
            training: own[output].rms(),
        };
        (errors, frees[output].rms())
    };
    Ok((0..outputs.len()).map(of_output).collect())
}
