//! Arrays, which cross as the bytes of their f64 numbers, row after row.

use crate::work::exception;
use elm_host_trainer::Result;
use elm_host_trainer::data::Source;
use elm_host_trainer::predict::State;
use pyo3::prelude::*;
use std::collections::BTreeMap;

/// Rows between two looks at Ctrl-C.
const BATCH_ROWS: usize = 1 << 14;

fn numbers(bytes: &[u8]) -> impl Iterator<Item = f64> {
    let (words, _) = bytes.as_chunks();
    words.iter().map(|&word| f64::from_ne_bytes(word))
}

/// Named columns, to be fitted or scored.
#[pyclass(frozen, module = "celm._native")]
pub struct Rows(pub Source);

#[pymethods]
impl Rows {
    #[new]
    fn new(headers: Vec<String>, values: &[u8], labels: BTreeMap<usize, Vec<String>>) -> Self {
        let rows = values.chunks(size_of::<f64>() * headers.len());
        let rows = rows.map(|row| Vec::from_iter(numbers(row)));
        Self(Source::labelled_rows(&headers, rows, labels))
    }
}

/// The results of all rows as f32, and the positions of the rows that were clamped.
pub type Results = (Vec<u8>, Vec<usize>);

/// Gives `compute` each row in turn, with a state that is new at each of the sorted `starts`.
pub fn walk(
    py: Python<'_>,
    (values, width): (&[u8], usize),
    starts: &[usize],
    compute: impl Fn(&mut State, &mut [f32]) -> Result<(Vec<f32>, bool)> + Sync,
) -> PyResult<Results> {
    let (mut results, mut clamped) = (Vec::new(), Vec::new());
    let (mut state, mut x) = (State::default(), Vec::new());
    let mut rows = values.chunks(size_of::<f64>() * width).enumerate();
    while rows.len() > 0 {
        let batch = || {
            for (position, row) in rows.by_ref().take(BATCH_ROWS) {
                if starts.binary_search(&position).is_ok() {
                    state = State::default();
                }
                x.clear();
                x.extend(numbers(row).map(|number| number as f32));
                let (result, is_clamped) = compute(&mut state, &mut x)
                    .map_err(|error| error.at(format_args!("row {position}")))?;
                results.extend(result.into_iter().flat_map(f32::to_ne_bytes));
                clamped.extend(is_clamped.then_some(position));
            }
            Ok(())
        };
        py.detach(batch).map_err(exception)?;
        py.check_signals()?;
    }
    Ok((results, clamped))
}
