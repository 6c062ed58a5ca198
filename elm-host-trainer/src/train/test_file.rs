//! The spec's `test` file, which is scored and never fitted.

use super::{Training, Warning, WarningKind};
use crate::Verdict;
use crate::data::{Selection, Source, Summary, Table};
use crate::score::{Score, score_table};
use crate::spec::Spec;
use celm_base::error::Result;
use celm_base::number::{about, counted};

pub(super) struct TestFile<'a> {
    source: &'a Source,
    table: Table,
}

/// Reads the whole file, so that a bad one costs no fit. It needs no group, run or weights.
pub(super) fn open(spec: &Spec) -> Result<Option<TestFile<'_>>> {
    let Some(source) = &spec.test else {
        return Ok(None);
    };
    let add =
        |selection: Selection, name: &String| selection.column_or_name(name, spec.header(name));
    let names = spec.inputs.iter().chain(&spec.outputs);
    let mut selection = names.fold(Selection::default(), add).format(&spec.csv);
    if let Some(name) = &spec.run {
        selection = selection.run_if_present(name, spec.header(name));
    }
    let selection = spec.with_rules(selection);
    let read =
        Table::open(source, &selection).and_then(|table| table.read(|_| Ok(())).map(|_| table));
    let table = read.map_err(|error| error.at("the `test` file"))?;
    Ok(Some(TestFile { source, table }))
}

pub(super) fn score(file: &TestFile<'_>, training: &mut Training) -> Result<()> {
    if training.proof.verdict != Verdict::Infeasible {
        let score = score_table(&training.model, &file.table, file.source)?;
        let doubts = doubts(&score, training);
        training.warnings.extend(doubts);
        training.test = Some(score);
    }
    Ok(())
}

fn doubts(score: &Score, training: &Training) -> Vec<Warning> {
    let (mut warnings, name) = (Vec::new(), &score.data.source);
    let mut warn = |kind, message: String| warnings.push(Warning::new(kind, message));
    let fitted = training.data.each_file();
    let is_fitted = |test: &&Summary| fitted.iter().any(|file| file.sha256 == test.sha256);
    if let Some(Summary { source: name, .. }) = score.data.each_file().iter().find(is_fitted) {
        warn(
            WarningKind::TestFile,
            format!(
                "the test file {name} is the data that was fitted, so its errors say nothing of other rows"
            ),
        );
    }
    if score.clamped > 0 {
        warn(
            WarningKind::TestFile,
            format!(
                "the test file {name} has {} outside the domain, scored at its edge as the device would",
                counted(score.clamped, "row")
            ),
        );
    }
    for (index, errors) in score.outputs.iter().enumerate() {
        let spread = standard_deviation(training.sample.outputs.iter().map(|row| row[index]));
        if training.sample.output_span(index) > 0.0 && errors.rmse > spread {
            warn(
                WarningKind::PoorFit,
                format!(
                    "the RMS error of `{}` on {name} is {}, more than its standard deviation of {} in the data. Check that both files have the same units and come from the same plant",
                    errors.output,
                    about(errors.rmse),
                    about(spread)
                ),
            );
        }
    }
    warnings
}

fn standard_deviation(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
}
