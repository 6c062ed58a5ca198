//! Predictions by an integer format: to the nearest counts, through its arithmetic, and back.

use super::{Options, Prediction, Summary, point_error, write_csv_with};
use crate::Result;
use crate::data::Source;
use crate::integer::{IntegerModel, Output};
use elm_embedded::EvaluationError;
use rayon::prelude::*;

impl IntegerModel {
    /// The outputs at the counts nearest to `x`, each rounded to f32. NaN is an error.
    pub fn values(&self, x: &[f32]) -> Result<Prediction> {
        self.predict(x, false)
    }

    /// As [`write_csv`](super::write_csv), in this arithmetic. A table has no Jacobian.
    pub fn write_csv(
        &self,
        data: impl Into<Source>,
        options: &Options,
        writer: impl std::io::Write,
    ) -> Result<Summary> {
        let inputs = self.inputs().len();
        if options.jacobian {
            self.jacobian_counts(&vec![0; inputs])?;
        }
        let predict = |x: &[f32]| self.predict(x, options.jacobian).ok();
        write_csv_with(self.model(), data, options, writer, |points| {
            Ok(points.par_chunks(inputs).map(predict).collect())
        })
    }

    fn predict(&self, x: &[f32], with_jacobian: bool) -> Result<Prediction> {
        if x.len() != self.inputs().len() {
            return Err(point_error(EvaluationError::WrongInputCount));
        }
        let (mut counts, mut clamped) = (Vec::new(), false);
        for (k, (&x, [low, high])) in x.iter().zip(self.model().domain()).enumerate() {
            let count = self.inputs()[k].count(x.into());
            counts.push(count.ok_or_else(|| point_error(EvaluationError::NanInput(k)))?);
            clamped |= !(*low..=*high).contains(&x.into());
        }
        let quantities = |scales: &[Output], counts: Vec<i32>| {
            let pairs = scales.iter().zip(counts);
            pairs.map(|(y, count)| y.quantity(count) as f32).collect()
        };
        let slopes = with_jacobian.then(|| self.jacobian_counts(&counts));
        Ok(Prediction {
            values: quantities(self.outputs(), self.counts(&counts)?),
            jacobian: quantities(self.jacobian(), slopes.transpose()?.unwrap_or_default()),
            clamped,
        })
    }
}
