//! A model as a lookup table, or in fixed point.

use crate::model::Model;
use crate::rows::{Results, walk};
use crate::work::{self, exception};
use elm_host_trainer::integer::{Format, IntegerModel, Options, Status};
use pyo3::prelude::*;

#[pyclass(frozen, module = "celm._native")]
pub struct Integers(IntegerModel);

#[pymethods]
impl Integers {
    #[new]
    fn new(
        py: Python<'_>,
        model: &Model,
        is_table: bool,
        counts: Vec<String>,
        max_error: Option<&str>,
        max_bytes: Option<usize>,
    ) -> PyResult<Self> {
        let (model, mut options) = (model.0.clone(), Options::default());
        options.max_error = max_error.map(str::parse).transpose().map_err(exception)?;
        (options.counts, options.max_bytes) = (counts, max_bytes);
        let format = if is_table {
            Format::Table
        } else {
            Format::Fixed
        };
        work::run(py, move || IntegerModel::new(&model, format, &options)).map(Self)
    }

    fn header(&self, py: Python<'_>, prefix: String) -> PyResult<String> {
        let integers = self.0.clone();
        work::run(py, move || integers.header(&prefix))
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        self.0.to_bytes().map_err(exception)
    }

    #[getter]
    fn data_bytes(&self) -> usize {
        self.0.data_bytes()
    }

    #[getter]
    fn error_bounds(&self) -> Vec<f64> {
        self.0.outputs().iter().map(|y| y.error_bound).collect()
    }

    /// For each constraint: its text, what is proved of it, and whether anything is.
    #[getter]
    fn constraints(&self) -> Vec<(&str, String, bool)> {
        let texts = self.0.model().constraints().iter().map(|each| each.text());
        let describe = |(text, status): (_, &Status)| {
            let is_proved = !matches!(status, Status::NotProved(_));
            (text, status.to_string(), is_proved)
        };
        texts.zip(self.0.constraints()).map(describe).collect()
    }

    fn predict(&self, py: Python<'_>, x: &[u8]) -> PyResult<Results> {
        walk(py, (x, self.0.inputs().len()), &[], |_, x| {
            let point = self.0.values(x)?;
            Ok((point.values, point.clamped))
        })
    }
}
