//! From an estimator's parameters to a spec, and from that to a model.

use crate::model::{Model, Outcome};
use crate::rows::Rows;
use crate::work::{self, exception, refusal};
use elm_host_trainer::train::{self, TrainOptions};
use elm_host_trainer::{cli, report, spec};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple};
use std::sync::Arc;
use toml_edit::{DocumentMut, InlineTable, Value};

/// No key of a spec has values that lie deeper, and a list may hold itself.
const DEEPEST: usize = 4;
/// As for `celm train --threads`.
const MOST_THREADS: i64 = 1024;

#[pyclass(frozen, module = "celm._native")]
pub struct Spec(spec::Spec);

#[pymethods]
impl Spec {
    /// The keys become a spec's text, so that the command's own parser checks them.
    #[new]
    fn new(keys: &Bound<'_, PyMapping>) -> PyResult<Self> {
        let text = DocumentMut::from(table(keys, 0)?.into_table()).to_string();
        spec::Spec::parse(&text, "").map(Self).map_err(exception)
    }

    /// The headers of the columns that `[rows]` tests.
    fn tested_headers(&self) -> Vec<&str> {
        let names = self.0.rows.columns();
        names.map(|name| self.0.header(name)).collect()
    }

    fn train(
        &self,
        py: Python<'_>,
        data: &Rows,
        test: Option<&Rows>,
        threads: Option<i64>,
    ) -> PyResult<Training> {
        if threads.is_some_and(|threads| !(1..=MOST_THREADS).contains(&threads)) {
            let message = format!("`threads` must be from 1 to {MOST_THREADS}, or None");
            return Err(refusal(message));
        }
        let mut spec = self.0.clone();
        (spec.data, spec.test) = (Some(data.0.clone()), test.map(|rows| rows.0.clone()));
        let fit = move || train::train(&spec, &TrainOptions::default());
        let training = work::run_on(py, threads.map(|threads| threads as usize), fit)?;
        Ok(Training(Arc::new(training)))
    }
}

fn table(entries: &Bound<'_, PyMapping>, depth: usize) -> PyResult<InlineTable> {
    let entry = |item: Bound<'_, PyAny>| {
        let (key, given): (Bound<'_, PyAny>, Bound<'_, PyAny>) = item.extract()?;
        let key = key.to_string();
        let given = value(&key, &given, depth + 1)?;
        Ok((key, given))
    };
    entries.items()?.iter().map(entry).collect()
}

fn value(key: &str, given: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
    Ok(if depth > DEEPEST {
        return Err(refusal(format!("`{key}` is nested too deeply")));
    } else if given.is_instance_of::<PyBool>() {
        given.extract::<bool>()?.into()
    } else if given.is_instance_of::<PyInt>() {
        let too_large = |_| refusal(format!("`{key}` is too large"));
        given.extract::<i64>().map_err(too_large)?.into()
    } else if given.is_instance_of::<PyFloat>() {
        given.extract::<f64>()?.into()
    } else if given.is_instance_of::<PyString>() {
        given.extract::<String>()?.into()
    } else if given.is_instance_of::<PyList>() || given.is_instance_of::<PyTuple>() {
        let items = given.try_iter()?.map(|item| value(key, &item?, depth + 1));
        items.collect::<PyResult<Value>>()?
    } else if let Ok(entries) = given.cast::<PyMapping>() {
        table(entries, depth)?.into()
    } else if let Ok(plain) = given.call_method0("tolist") {
        // NumPy's arrays and scalars, as a grid search gives them.
        value(key, &plain, depth)?
    } else {
        let kind = given.get_type().name()?;
        return Err(refusal(format!(
            "`{key}` takes numbers, texts, lists and dicts, but no {kind}"
        )));
    })
}

#[pyclass(frozen, module = "celm._native")]
pub struct Training(Arc<train::Training>);

#[pymethods]
impl Training {
    fn outcome(&self) -> Outcome {
        let training = &*self.0;
        let (proof, model) = (&training.proof, &training.model);
        let mut text = cli::in_plain_words(proof, model, true);
        if proof.verdict.is_success() {
            let accuracy = training.accuracy();
            text = format!("{accuracy}: {}\n{text}", training.accuracy_in_words());
        }
        Outcome {
            json: serde_json::json!(training).to_string(),
            text,
            model: training.succeeded().then(|| Model(model.clone())),
        }
    }

    fn report(&self, py: Python<'_>) -> PyResult<String> {
        let training = Arc::clone(&self.0);
        work::run(py, move || Ok(report::render(&training)))
    }
}
