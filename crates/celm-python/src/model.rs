//! A model, and all that the commands do with one.

use crate::rows::{Results, Rows, walk};
use crate::work::{self, exception, refusal, time_limit};
use elm_host_trainer::predict::{Predictor, Solver, State};
use elm_host_trainer::trim::{TrimOptions, trim};
use elm_host_trainer::{self as celm, Column, ProvedModel, VerifyOptions, c_export, cli, onnx};
use pyo3::prelude::*;
use serde_json::json;
use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Instant;

/// A verdict as JSON and in words, and the model if one came of it.
#[pyclass(frozen, get_all, module = "celm._native")]
pub struct Outcome {
    pub json: String,
    pub text: String,
    pub model: Option<Model>,
}

#[pyclass(frozen, module = "celm._native")]
#[derive(Clone)]
pub struct Model(pub celm::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        celm::Model::from_bytes(file).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        celm::Model::load(path).map(Self).map_err(exception)
    }

    /// Also gives how far rounding moved each output, and the keys that were ignored.
    #[staticmethod]
    fn from_json(py: Python<'_>, text: String) -> PyResult<(Self, Vec<f64>, Vec<String>)> {
        let import = work::run(py, move || celm::Model::import_json(&text))?;
        Ok((Self(import.model), import.rounding, import.ignored_keys))
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.to_bytes(),)
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn to_onnx(&self) -> PyResult<Vec<u8>> {
        onnx::to_bytes(&self.0).map_err(exception)
    }

    fn to_c(&self, py: Python<'_>, prefix: String) -> PyResult<String> {
        let model = self.0.clone();
        work::run(py, move || c_export::header_with_prefix(&model, &prefix))
    }

    /// The name and the header of each measured input.
    #[getter]
    fn inputs(&self) -> Vec<(&str, &str)> {
        names_and_headers(self.0.measured_inputs())
    }

    #[getter]
    fn outputs(&self) -> Vec<(&str, &str)> {
        names_and_headers(self.0.outputs())
    }

    #[getter]
    fn run(&self) -> Option<&str> {
        self.0.provenance()?.run.as_deref()
    }

    /// Why the file's claim of a proof does not stand, if it does not.
    fn doubt(&self, py: Python<'_>) -> PyResult<Option<String>> {
        let model = self.0.clone();
        let doubt = work::run(py, move || Ok(ProvedModel::check(&model).err()))?;
        Ok(doubt.map(|why| why.to_string()))
    }

    fn inspect(&self, py: Python<'_>) -> PyResult<String> {
        let model = self.0.clone();
        work::run(py, move || {
            let proved = ProvedModel::check(&model).ok();
            Ok(cli::inspection(&model, proved.as_ref()).to_string())
        })
    }

    fn predict(
        &self,
        py: Python<'_>,
        x: &[u8],
        starts: Vec<usize>,
        jacobian: bool,
    ) -> PyResult<Results> {
        let predictor = Predictor::new(&self.0).map_err(exception)?;
        let is_static = self.0.memory().is_empty();
        let compute = |state: &mut State, x: &mut [f32]| {
            let point = match is_static && !jacobian {
                true => predictor.values(x)?,
                false => predictor.advance(state, x)?,
            };
            let numbers = if jacobian {
                point.jacobian
            } else {
                point.values
            };
            Ok((numbers, point.clamped))
        };
        walk(py, (x, self.0.measured_inputs().len()), &starts, compute)
    }

    /// In each row of `x`, the wanted output stands in the place of the unknown input.
    fn solve(
        &self,
        py: Python<'_>,
        x: &[u8],
        starts: Vec<usize>,
        input: usize,
        output: Option<String>,
    ) -> PyResult<Results> {
        let (model, inputs) = (self.0.clone(), self.0.measured_inputs());
        let name = inputs[input].name.clone();
        let solver = work::run(py, move || Solver::new(&model, &name, output.as_deref()))?;
        let predictor = Predictor::new(&self.0).map_err(exception)?;
        let has_memory = !self.0.memory().is_empty();
        walk(py, (x, inputs.len()), &starts, |state, x| {
            let solution = solver.solve(state, x, x[input])?;
            if has_memory {
                x[input] = solution.input;
                predictor.advance(state, x)?;
            }
            Ok((vec![solution.input], solution.clamped))
        })
    }

    fn verify(
        &self,
        py: Python<'_>,
        constraints: Vec<String>,
        renew: bool,
        replace: bool,
        seconds: f64,
    ) -> PyResult<Outcome> {
        let (model, mut options) = (self.0.clone(), VerifyOptions::default());
        (options.renew, options.replace) = (renew, replace);
        (options.constraints, options.time_limit) = (constraints, time_limit(seconds)?);
        let verification = work::run(py, move || celm::verify(&model, &options))?;
        Ok(Outcome {
            json: json!(verification.proof).to_string(),
            text: cli::in_plain_words(&verification.proof, &self.0, false),
            model: verification.model.map(Self),
        })
    }

    /// The second checker's account, whose last line is its answer.
    fn check(
        &self,
        py: Python<'_>,
        constraints: Vec<String>,
        seconds: f64,
    ) -> PyResult<Vec<String>> {
        let (file, end) = (self.to_bytes(), Instant::now() + time_limit(seconds)?);
        let account = work::run(py, move || {
            let lines = RefCell::new(Vec::new());
            let say = |line| lines.borrow_mut().push(line);
            let answer = celm_check::check(&file, &constraints, end, say);
            Ok(answer.map(|_| lines.take()).map_err(|why| why.to_string()))
        })?;
        account.map_err(refusal)
    }

    fn trim(
        &self,
        py: Python<'_>,
        rows: &Rows,
        serial: Option<String>,
        seconds: f64,
    ) -> PyResult<Outcome> {
        let (parent, data, mut options) = (self.0.clone(), rows.0.clone(), TrimOptions::default());
        (options.serial, options.time_limit) = (serial, time_limit(seconds)?);
        let trim = work::run(py, move || trim(&parent, &data, &options))?;
        Ok(Outcome {
            json: json!(trim).to_string(),
            text: cli::in_plain_words(&trim.proof, &self.0, false),
            model: trim.model.map(Self),
        })
    }
}

fn names_and_headers(columns: &[Column]) -> Vec<(&str, &str)> {
    let pairs = columns.iter().map(|each| (&*each.name, each.data_header()));
    pairs.collect()
}

/// A failure leaves any earlier file as it was.
#[pyfunction]
pub fn write(path: PathBuf, contents: &[u8]) -> PyResult<()> {
    celm_base::file::write_atomically(&path, contents).map_err(exception)
}
